// Does the benchmark's steps in playwright-core, and prints how long that took from launch to quit.
import { chromium } from "playwright-core";

const [executablePath, steps] = process.argv.slice(2);
const start = performance.now();
// As under Greenroom, no name resolves, so the browser's own requests go nowhere.
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
const page = await browser.newPage();
for (const { Action, Target, Value } of JSON.parse(steps)) {
  const control = () => page.getByRole(Target.Role, { name: Target.Name });
  await {
    goto: () => page.goto(Value),
    click: () => control().click(),
    fill: () => control().fill(Value),
    select: () => control().selectOption(Value),
    check: () => control().check(),
    expect_text: () => page.getByText(Value).waitFor(),
  }[Action]();
}
await browser.close();
console.log(`${performance.now() - start}ms`);
