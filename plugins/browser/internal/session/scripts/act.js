// Getting a control ready for real input. A function that cannot says why, with a word that the plugin knows.

function hits(el, x, y) {
  let top = document.elementFromPoint(x, y);
  for (let inner; top && (inner = rootOf(top)?.elementFromPoint(x, y)) && inner !== top;) top = inner;
  if (!top) return false;
  if (within(top, el)) return true;
  // Slotted text answers as its host.
  if (rootOf(top) && within(el, top) && el.querySelector('slot')) return true;
  // A link in a label does not work its control.
  return [...labelsOf(el), looseLabel(el)].some((label) => label && within(top, label)) && !top.closest('a[href]');
}

function pointOn(el, surface) {
  for (const box of [surface, ...surface.children].flatMap((part) => [...part.getClientRects()]).slice(0, 8)) {
    const left = Math.max(box.left, 0), right = Math.min(box.right, innerWidth);
    const top = Math.max(box.top, 0), bottom = Math.min(box.bottom, innerHeight);
    if (right <= left || bottom <= top) continue;
    for (const [across, down] of [[0.5, 0.5], [0.05, 0.5], [0.95, 0.5], [0.5, 0.15], [0.5, 0.85]]) {
      const x = left + (right - left) * across, y = top + (bottom - top) * down;
      if (hits(el, x, y)) return { x, y };
    }
  }
}

const shifts = (animation) => animation.effect.getKeyframes().some((frame) =>
  Object.keys(frame).some((name) => /^(transform|translate|scale|top|left|right|bottom|margin|height|width|maxHeight)/.test(name)));

// While a click is aimed, a press that lands elsewhere is kept from the page, and the step tries again.
let aimed = null;
let missed = false;
function guard(event) {
  if (!aimed || !event.isTrusted) return;
  if (event.type === 'pointerdown') missed = !hits(aimed, event.clientX, event.clientY);
  if (!missed) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}
for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) addEventListener(type, guard, true);

function mark() {
  actedAt = performance.now() - 1;
}

// aim returns where in the frame to press. A control in a frame may be out of view without knowing, so it scrolls.
function aim(id) {
  const el = known.get(id);
  const surface = el?.isConnected && surfaceOf(el);
  if (!surface) return { why: 'gone' };
  if (isDisabled(el)) return { why: 'disabled' };
  if (document.getAnimations().some((one) => finite(one) && within(surface, one.effect.target) && shifts(one))) return { why: 'moving' };
  let point = window === window.top && pointOn(el, surface);
  for (const block of ['center', 'end', 'start']) {
    if (point) break;
    surface.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    point = pointOn(el, surface);
  }
  if (!point) return { why: 'covered' };
  [aimed, missed] = [el, false];
  mark();
  return { ...point, scroll: Math.round(scrollY) };
}

// through turns a point in a frame into one in this, its parent.
function through(id, x, y) {
  const el = known.get(id);
  if (!el?.isConnected) return { why: 'gone' };
  const box = el.getBoundingClientRect(), style = getComputedStyle(el), scale = box.width / el.offsetWidth;
  x = box.left + (el.clientLeft + parseFloat(style.paddingLeft) + x) * scale;
  y = box.top + (el.clientTop + parseFloat(style.paddingTop) + y) * scale;
  return hits(el, x, y) ? { x, y, scroll: Math.round(scrollY) } : { why: 'covered' };
}

// landed waits for the tasks that the input has queued, such as a form's submission.
async function landed() {
  const why = aimed && missed ? 'covered' : '';
  aimed = null;
  await new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });
  return { why };
}

function focusOn(id) {
  const el = known.get(id);
  if (!el?.isConnected) return { why: 'gone' };
  if (isDisabled(el)) return { why: 'disabled' };
  mark();
  el.focus();
  return within(el.getRootNode().activeElement, el) ? {} : { why: 'unfocused' };
}

function announce(el) {
  el.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  el.dispatchEvent(new Event('change', { bubbles: true }));
}

// prepare selects a field's text, to be typed over. A field that has a picker is set at once, as by its picker.
function prepare(id, text) {
  const el = known.get(id);
  if (el?.readOnly) return { why: 'readonly' };
  const { why } = focusOn(id);
  if (why) return { why };
  if (el instanceof HTMLInputElement && /^(date|time|datetime-local|month|week|color|range|number)$/.test(el.type)) {
    const trial = el.cloneNode();
    trial.value = text;
    if (trial.value.toLowerCase() !== text.toLowerCase()) return { why: 'format' };
    if (el.type !== 'number') {
      el.value = text;
      announce(el);
      return { set: true };
    }
  }
  if (isEditor(el)) getSelection().selectAllChildren(el);
  else el.select();
  return { byKey: el.maxLength === 1 };
}

function optionsOf(id) {
  return [...known.get(id)?.options ?? []].slice(0, maxControls)
    .map((option, index) => ({ id: index, name: clip(option.label), aliases: [clip(option.value)], hidden: !offered(option) }));
}

function choose(id, index) {
  const { why } = focusOn(id);
  if (why) return { why };
  const el = known.get(id);
  if (el.options[index].selected) return {};
  el.options[index].selected = true;
  announce(el);
  return {};
}

const element = (id) => known.get(id);
const checked = (id) => known.get(id)?.isConnected ? { set: isChecked(known.get(id)) } : { why: 'gone' };

globalThis.greenroom = { introduce, survey, rest, mark, aim, through, landed, focusOn, prepare, optionsOf, choose, element, checked };
