export const byId = (id) => document.getElementById(id);

/** Build an element. Strings become text nodes, never markup; false and null are left out. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (isPresent(value)) node.setAttribute(name, value);
  }
  fill(node, ...children);
  return node;
}

export function fill(node, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat().filter(isPresent)) fragment.append(child);
  node.replaceChildren(fragment);
}

const isPresent = (value) => value !== false && value !== null && value !== undefined;

/** Lets the browser draw, and answer the user, between two pieces of work. */
export const nextTask = () => new Promise((resume) => setTimeout(resume));

/** One of the symbols in templates/icons.html. */
export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `#icon-${name}`);
  svg.append(use);
  return svg;
}

/** Call handlers[name] for a click on a [data-action=name] inside root, now or added later. A double click is one click, except on [data-repeats]. */
export function onAction(root, handlers) {
  root.addEventListener("click", (event) => {
    const button = event.target.closest("[data-action]");
    // By its second click, another control may have moved under the pointer.
    if (button && (event.detail < 2 || "repeats" in button.dataset)) handlers[button.dataset.action](button);
  });
}

/** Call the handler for a click, Enter or Space on a match inside root that is no real button. Ending a selection is no click. */
export function onActivate(root, selector, handler) {
  root.addEventListener("click", (event) => {
    const control = event.target.closest(selector);
    if (control && (getSelection().isCollapsed || !getSelection().containsNode(control, true))) handler(control);
  });
  root.addEventListener("keydown", (event) => {
    if (!event.target.matches(selector) || !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    handler(event.target);
  });
}

/** Run a change that rebuilds root's content, then put the keyboard back on the same control, or on the fallback. */
export function keepingFocus(root, fallback, change) {
  const focused = root.contains(document.activeElement) ? document.activeElement : null;
  const holder = focused?.parentElement.closest("[id]").id;
  change();
  if (!focused || focused.isConnected) return;
  const selector = focused.dataset.action ? `[data-action="${focused.dataset.action}"]` : focused.localName;
  (byId(holder)?.querySelector(selector) ?? fallback).focus({ preventScroll: true });
}

export function table(headings, rows, footer) {
  const row = (cells) => element("tr", {}, cells.map((cell) => element("td", {}, cell)));
  const head = element("thead", {}, element("tr", {}, headings.map((words) => element("th", { scope: "col" }, words))));
  return element("table", { class: "table" }, head, element("tbody", {}, rows.map(row)), footer && element("tfoot", {}, row(footer)));
}
