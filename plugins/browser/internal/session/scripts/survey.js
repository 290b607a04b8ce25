// A survey is all that the plugin knows of a frame: its text, its controls, and whether it is at rest.

const maxText = 1 << 20;
const maxControls = 5000;
const landmarks = new Set('navigation main banner contentinfo complementary search dialog alertdialog'.split(' '));

const ids = new WeakMap();
let lastID = 0;
// known has the controls of the last survey.
let known = new Map();

function idOf(el) {
  if (!ids.has(el)) ids.set(el, ++lastID);
  return ids.get(el);
}

let changedAt = performance.now();
// actedAt is when a step last aimed at this document.
let actedAt = Infinity;
const observer = new MutationObserver(() => { changedAt = performance.now(); });
const observe = (root) => observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });

const timersSince = (time) => !dispatchEvent(new CustomEvent('greenroom-timers', { cancelable: true, detail: time }));
const finite = (animation) => animation.playState === 'running' && animation.effect?.getComputedTiming().endTime <= 2000;

function rest() {
  observe(document);
  return {
    parsed: document.readyState === 'complete' || performance.getEntriesByType('navigation')[0]?.domContentLoadedEventEnd > 0,
    quiet: Math.round(performance.now() - changedAt),
    timers: timersSince(0) || document.getAnimations().some(finite),
    reacting: timersSince(actedAt),
  };
}

// surfaceOf is what a person presses to work a control: itself or, for one that is styled away, its label.
function surfaceOf(el) {
  if (seen(el)) return el;
  if (!is(el, 'input[type=checkbox], input[type=radio], input[type=file], select')) return null;
  const parent = parentOf(el);
  if (getComputedStyle(el).opacity === '0' && hasArea(el) && parent && seen(parent)) return el;
  return el instanceof HTMLSelectElement ? null : [...labelsOf(el), looseLabel(el)].find((label) => label && seen(label));
}

const isChecked = (el) => el instanceof HTMLInputElement ? el.checked : attr(el, 'aria-checked') === 'true';
const isDisabled = (el) => is(el, ':disabled') || !!el.closest('[aria-disabled=true]');

function describe(el, role, forms) {
  const [name, ...aliases] = namesOf(el, role);
  const native = is(el, 'input, select, textarea');
  const value = native ? el.value : isEditor(el) ? el.textContent : '';
  const form = el.form instanceof HTMLFormElement ? el.form : el.closest('form');
  if (form && !forms.has(form)) forms.set(form, forms.size + 1);
  return {
    id: idOf(el), role, name, aliases,
    takesText: takesText(el),
    expanded: attr(el, 'aria-expanded') === 'true',
    multiple: el.multiple === true,
    type: el instanceof HTMLInputElement ? el.type : el instanceof HTMLSelectElement ? 'select' : '',
    field: clip(attr(el, 'name')),
    autocomplete: clip(attr(el, 'autocomplete')),
    link: el instanceof HTMLAnchorElement ? el.href.slice(0, 2000) : '',
    options: el instanceof HTMLSelectElement ? [...el.options].filter(offered).slice(0, 100).map((option) => clip(option.label)) : null,
    form: forms.get(form) ?? 0,
    submits: !!el.form && /^(submit|image)$/.test(el.type),
    filled: !!value && !/^(button|checkbox|radio)$/.test(role) || el.files?.length > 0,
    value: el.type === 'password' ? '' : clip(value),
    checked: isChecked(el),
    required: el.required === true || attr(el, 'aria-required') === 'true',
    invalid: is(el, ':user-invalid, [aria-invalid=true]'),
    disabled: isDisabled(el),
    state: [clip(value), value.length, el.parentElement?.open, ...['expanded', 'pressed', 'selected'].map((name) => clip(attr(el, `aria-${name}`)))].join(),
  };
}

const offered = (option) => !is(option, ':disabled') && !option.hidden;
const rows = 'tr, li:not(nav li, [role=menu] li), article, [role=row], [role=listitem]';
const shape = (el) => [el, el.firstElementChild].map((part) => part && `${part.localName}.${attr(part, 'class') ?? ''}`).join();

// scopeOf finds the smallest element that holds a control and some text. It is never one that has the text in another row or card.
function scopeOf(el, has) {
  let from = null;
  for (; el && !is(el, 'body, html') && !has(el); from = el, el = parentOf(el)) if (is(el, rows)) return '';
  if (!el || is(el, 'body, html')) return '';
  const card = from?.firstElementChild && is(from, '[class], section, form, fieldset') && !is(el, rows);
  if (card && [...childrenOf(el)].some((other) => other instanceof Element && shape(other) === shape(from) && has(other))) return '';
  let path = '';
  for (; el; el = parentOf(el)) path = `${idOf(el)}/${path}`;
  return path;
}

function finder(words) {
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])${tidy(words).replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')}(?![\\p{L}\\p{N}])`, 'iu');
  const found = new Map();
  return (el) => found.get(el) ?? found.set(el, pattern.test(tidy(walk(el)))).get(el);
}

// survey also lists the elements of a role that is no control's, where one is asked for.
function survey(alsoRole, near) {
  const elements = [], forms = new Map(), has = near && finder(near);
  const modal = document.querySelector('dialog:modal');
  known = new Map();
  const add = (el, role, more) => {
    if (elements.length >= maxControls) return;
    known.set(idOf(el), el);
    elements.push({ ...describe(el, role, forms), scope: has ? scopeOf(el, has) : '', ...more });
  };
  const visit = (el, style, concealed, outer) => {
    let role = roleOf(el);
    const inner = { ...outer, pointer: style.cursor === 'pointer', inert: el !== modal && (outer.inert || attr(el, 'inert') !== null) };
    if (landmarks.has(role)) inner.landmark = role;
    if (rootOf(el)) observe(rootOf(el));
    if (inner.inert) return inner;
    // What only looks as if it can be pressed counts too, unless it is a control's wrapping or label.
    const pressable = !outer.control && !controlRoles.has(role) && !(role && role === alsoRole) && (inner.pointer && !outer.pointer || attr(el, 'onclick') !== null);
    if (pressable && !is(el, 'html, body, label') && ![...el.querySelectorAll('a[href], button, input, select, textarea')].some(surfaceOf)) role = 'generic';
    if (frameIDs.has(el)) {
      if (seen(el)) add(el, '', { holds: frameIDs.get(el) });
    } else if (controlRoles.has(role) || role === 'generic' || role && role === alsoRole) {
      const hidden = !surfaceOf(el);
      if (!hidden || is(el, 'input[type=file]')) add(el, role, { landmark: outer.landmark, hidden });
      inner.control = role !== 'generic';
    } else if (concealed) {
      for (const input of el.querySelectorAll('input[type=file], label input')) {
        const hidden = !surfaceOf(input);
        if (!hidden || input.type === 'file') add(input, roleOf(input), { landmark: outer.landmark, hidden });
      }
    }
    return inner;
  };
  const text = document.documentElement ? walk(document.documentElement, visit, { inert: !!modal }) : '';
  return {
    ...rest(), elements,
    url: location.href.slice(0, 8000),
    title: clip(document.title),
    text: text.slice(0, maxText * 4).replace(/ +/g, ' ').replace(/ ?\n\s*/g, '\n').trim().slice(0, maxText).toWellFormed(),
    cut: text.length > maxText || elements.length >= maxControls,
    scroll: Math.round(scrollY),
  };
}
