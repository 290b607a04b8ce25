// The page as it is drawn: through shadow roots and slots, and without what cannot be seen.

// The plugin introduces these, which no script can find by itself.
const closedRoots = new WeakMap();
const frameIDs = new WeakMap();

function introduce(node, frame) {
  if (frame) frameIDs.set(node, frame);
  else closedRoots.set(node.host, node);
}

// A form's fields hide its own properties of the same names.
const getter = (type, name) => Function.call.bind(Object.getOwnPropertyDescriptor(type.prototype, name).get);
const childNodesOf = getter(Node, 'childNodes');
const parentNodeOf = getter(Node, 'parentNode');
const attr = (el, name) => Element.prototype.getAttribute.call(el, name);
const is = (el, selector) => Element.prototype.matches.call(el, selector);
const tidy = (text) => (text ?? '').replace(/[\u200b\u00ad\ufeff]/g, '').replace(/\s+/g, ' ').trim();
const clip = (text) => tidy(tidy(text).slice(0, 200)).toWellFormed();
const rootOf = (el) => el.shadowRoot ?? closedRoots.get(el);

function childrenOf(el) {
  if (el instanceof HTMLSlotElement && el.assignedNodes().length) return el.assignedNodes();
  if (el instanceof HTMLDetailsElement && !el.open) return el.querySelectorAll(':scope > summary');
  return childNodesOf(rootOf(el) ?? el);
}

function parentOf(node) {
  const parent = parentNodeOf(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = rootOf(parent)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

function within(node, ancestor) {
  while (node && node !== ancestor) node = parentOf(node);
  return !!node;
}

// conceals says that nothing inside an element can be seen.
function conceals(el, style) {
  if (style.display === 'none' || style.opacity === '0' || style.contentVisibility === 'hidden') return true;
  if (style.display === 'contents' || style.display === 'inline' || is(el, 'html, body')) return false;
  const placed = style.position === 'absolute' || style.position === 'fixed';
  if (!placed && style.overflow === 'visible') return false;
  const box = el.getBoundingClientRect();
  if (style.overflow !== 'visible' && (box.width <= 1 || box.height <= 1)) return true;
  return placed && box.width > 0 && document.dir !== 'rtl' && box.right + scrollX <= 0;
}

function hasArea(el) {
  const box = el.getBoundingClientRect();
  return box.width > 1 && box.height > 1 || [...childrenOf(el)].some((child) => child instanceof Element && hasArea(child));
}

function seen(el) {
  if (getComputedStyle(el).visibility !== 'visible' || !hasArea(el)) return false;
  for (let at = el; at; at = parentOf(at)) if (conceals(at, getComputedStyle(at))) return false;
  return true;
}

function drawn(text, style) {
  switch (style.textTransform) {
    case 'uppercase': return text.toUpperCase();
    case 'lowercase': return text.toLowerCase();
    case 'capitalize': return text.replace(/(?<=^|\s)\p{Ll}/gu, (letter) => letter.toUpperCase());
    default: return text;
  }
}

// walk returns the text that is seen in an element. It calls visit with each element in it that is seen or
// that conceals, and with what visit returned for the parent.
function walk(el, visit, inherited) {
  const style = getComputedStyle(el);
  const concealed = conceals(el, style);
  const passed = visit?.(el, style, concealed, inherited);
  if (concealed) return '';
  const visible = style.visibility === 'visible';
  if (el instanceof HTMLInputElement) return visible && /^(submit|button|reset)$/.test(el.type) ? ` ${el.value} ` : ' ';
  if (is(el, 'select, textarea, iframe, noscript, canvas, video, audio, title, desc, defs')) return ' ';
  let text = '';
  for (const child of childrenOf(el)) {
    if (child instanceof Element) text += walk(child, visit, passed);
    else if (child instanceof Text && visible) text += drawn(child.data.replace(/\s+/g, ' '), style);
  }
  if (el instanceof HTMLBRElement) return '\n';
  if (style.display === 'inline' || style.display === 'contents') return text;
  return /^(inline|table-cell)/.test(style.display) ? ` ${text} ` : `\n${text}\n`;
}
