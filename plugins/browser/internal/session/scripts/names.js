// What an element is, and what a person would call it.

const controlRoles = new Set(('button link textbox searchbox spinbutton slider checkbox radio switch combobox listbox option ' +
  'menuitem menuitemcheckbox menuitemradio tab treeitem').split(' '));
const namedByFields = new Set('textbox searchbox spinbutton slider combobox listbox'.split(' '));
const inputRoles = {
  submit: 'button', button: 'button', reset: 'button', image: 'button', file: 'button', checkbox: 'checkbox',
  radio: 'radio', range: 'slider', number: 'spinbutton', search: 'searchbox', hidden: '',
};
const tagRoles = {
  button: 'button', summary: 'button', textarea: 'textbox', h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading',
  h5: 'heading', h6: 'heading', img: 'img', dialog: 'dialog', table: 'table', tr: 'row', td: 'cell', th: 'columnheader',
  ul: 'list', ol: 'list', li: 'listitem', nav: 'navigation', main: 'main', header: 'banner', footer: 'contentinfo',
  aside: 'complementary', search: 'search', form: 'form', fieldset: 'group', article: 'article', section: 'region',
  output: 'status', progress: 'progressbar', p: 'paragraph',
};

const isEditor = (el) => el.isContentEditable === true && !el.parentElement?.isContentEditable;

function takesText(el) {
  if (el instanceof HTMLInputElement) return !/^(submit|button|reset|image|file|checkbox|radio)$/.test(el.type);
  return el instanceof HTMLTextAreaElement || isEditor(el);
}

function roleOf(el) {
  const given = attr(el, 'role')?.trim().split(/\s+/)[0].toLowerCase().slice(0, 40);
  if (given && given !== 'none' && given !== 'presentation') return given;
  if (el instanceof HTMLInputElement) return inputRoles[el.type] ?? 'textbox';
  if (el instanceof HTMLSelectElement) return el.multiple || el.size > 1 ? 'listbox' : 'combobox';
  if (is(el, 'a[href]')) return 'link';
  return isEditor(el) ? 'textbox' : tagRoles[el.localName] ?? '';
}

// spoken is an element's content as a screen reader has it, without the control that it labels.
function spoken(el, labelled, top = true) {
  if (el instanceof Text) return el.data;
  if (!(el instanceof Element) || el === labelled || is(el, 'script, style, select, textarea, input')) return '';
  const style = getComputedStyle(el);
  if (!top && (style.display === 'none' || style.visibility !== 'visible' || attr(el, 'aria-hidden') === 'true')) return '';
  const given = attr(el, 'aria-label') || attr(el, 'alt') || (el instanceof SVGElement && el.querySelector(':scope > title')?.textContent);
  if (given) return ` ${given} `;
  const text = [...childrenOf(el)].map((child) => spoken(child, labelled, false)).join('') || (top ? '' : attr(el, 'title') ?? '');
  return style.display === 'inline' && !is(el, 'br') ? text : ` ${text} `;
}

// looseLabel is one that stands just before or after a field, though the page does not tie the two.
function looseLabel(el) {
  for (let at = el, steps = 0; at && steps < 2; at = at.parentElement, steps++) {
    const label = is(el, '[type=checkbox], [type=radio]') ? at.nextElementSibling : at.previousElementSibling;
    if (label instanceof HTMLLabelElement && !label.control) return label;
  }
}

const labelsOf = (el) => el.labels?.length ? [...el.labels] : [];

// namesOf returns the accessible name, which may be '', and then the aliases.
function namesOf(el, role) {
  const by = (attr(el, 'aria-labelledby') ?? '').split(/\s+/).map((id) => id && el.getRootNode().getElementById(id)).filter(Boolean);
  const field = namedByFields.has(role) || el instanceof HTMLInputElement;
  const pressed = el instanceof HTMLInputElement && role === 'button' && el.type !== 'file';
  const names = [
    by.map((label) => spoken(label)).join(' '),
    attr(el, 'aria-label'),
    labelsOf(el).map((label) => spoken(label, el)).join(' '),
    attr(el, 'alt'),
    pressed ? el.value || { submit: 'Submit', reset: 'Reset' }[el.type] : '',
    field ? '' : [...childrenOf(el)].map((child) => spoken(child, null, false)).join(''),
    attr(el, 'title'),
    attr(el, 'placeholder') ?? attr(el, 'aria-placeholder'),
  ].map(clip).filter(Boolean);
  const loose = field && looseLabel(el);
  const shown = [takesText(el) ? '' : walk(el), loose ? walk(loose) : '', ...labelsOf(el).map((label) => walk(label))].map(clip);
  const name = names[0] ?? '';
  return [name, ...new Set([...names, ...shown].filter((other) => other && other !== name))];
}
