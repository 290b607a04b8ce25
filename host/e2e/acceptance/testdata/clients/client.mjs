import { readFileSync } from "node:fs";

const headers = { "Content-Type": "application/json", Authorization: "Bearer re_1" };
for (const url of process.argv.slice(2)) {
  const response = await fetch(url, { method: "POST", headers, body: readFileSync("letter.json") });
  console.log(response.status, (await response.text()).trim());
}
