/** A long text is cut into stretches. Each stays plain, to be searched and copied, until it nears the view. */
import { element, fill } from "./dom.js";
import { plainText } from "./marks.js";

const STRETCH = { characters: 1000, marks: 200 };
const LONG = { characters: 5000, marks: 200 };
// Where a stretch may end, the best first.
const BREAKS = ["\n", ". ", " "];

// By its element, a stretch's parts and how to draw them.
const stretches = new WeakMap();
// While the browser's Find is open, the stretches that wait: redrawing a match would lose its highlight.
let putOff = null;
const observer = new IntersectionObserver(
  (entries) => entries.forEach(({ target, isIntersecting }) => isIntersecting && drawMarks(target)),
  { rootMargin: "200px", scrollMargin: "200px" },
);

/**
 * Fill the holder with draw(parts). A long text scrolls in its holder, which is then given the name.
 * Shown again, it keeps the stretches that have not changed, and with them its place and any selection.
 */
export function showParts(holder, parts, draw, name) {
  if (!isLong(parts)) {
    holder.classList.remove("long-text");
    fill(holder, draw(parts));
    return holder;
  }
  if (!holder.matches(".long-text")) fill(holder);
  holder.classList.add("long-text");
  holder.tabIndex = 0;
  const [old, fresh] = [[...holder.children], cut(parts)];
  // A term's definition may take no other role.
  if (!holder.matches("dd")) Object.assign(holder, { role: "group", ariaLabel: name });
  for (const node of old.slice(fresh.length)) node.remove();
  for (const [at, own] of fresh.entries()) renew(old[at] ?? holder.appendChild(element("span", { class: "stretch" })), own, draw);
  return holder;
}

function isLong(parts) {
  let [characters, marks] = [0, 0];
  return parts.some(({ text, type }) => (characters += text.length) >= LONG.characters || (type && ++marks >= LONG.marks));
}

function renew(node, parts, draw) {
  const was = stretches.get(node);
  if (was && was.parts.length === parts.length && parts.every((part, at) => isSame(part, was.parts[at]))) return;
  stretches.set(node, { parts, draw });
  // Where only marks have changed, the old ones hold the stretch's height until it is in view.
  if (!was || plainText(was.parts) !== plainText(parts)) fill(node, plainText(parts));
  if (was || parts.some((part) => part.type)) observer.observe(node);
}

function isSame(one, other) {
  for (const name in one) if (one[name] !== other[name]) return false;
  for (const name in other) if (!(name in one)) return false;
  return true;
}

function drawMarks(node) {
  observer.unobserve(node);
  if (putOff) return putOff.add(node);
  const { parts, draw } = stretches.get(node);
  keepingSelection(node, () => fill(node, draw(parts)));
  node.dispatchEvent(new Event("marks-drawn", { bubbles: true }));
}

function keepingSelection(root, change) {
  const selection = getSelection();
  const ends = [[selection.anchorNode, selection.anchorOffset], [selection.focusNode, selection.focusOffset]];
  const counts = ends.map(([node, offset]) => (root.contains(node) ? charactersBefore(root, node, offset) : null));
  change();
  if (counts.every((count) => count === null)) return;
  selection.setBaseAndExtent(...ends.flatMap((end, at) => (counts[at] === null ? end : placeAfter(root, counts[at]))));
}

function charactersBefore(root, node, offset) {
  const range = new Range();
  range.setStart(root, 0);
  range.setEnd(node, offset);
  return range.toString().length;
}

function placeAfter(root, count) {
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node; (node = texts.nextNode()); count -= node.length) if (count <= node.length) return [node, count];
  return [root, root.childNodes.length];
}

function endFinding() {
  for (const node of putOff ?? []) observer.observe(node);
  putOff = null;
}

addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "F3" || ((ctrlKey || metaKey) && /^[fg]$/i.test(key))) putOff ??= new Set();
  else endFinding();
});
for (const name of ["focus", "pointerdown"]) addEventListener(name, endFinding);

// The browser would add a line break after each stretch that ends within a line.
document.addEventListener("copy", (event) => {
  const range = getSelection().isCollapsed ? null : getSelection().getRangeAt(0);
  if (!range?.commonAncestorContainer.matches?.(".long-text")) return;
  event.clipboardData.setData("text/plain", range.toString());
  event.preventDefault();
});

/** Lists of parts. A value is never cut. */
function cut(parts) {
  const all = [[]];
  let [characters, marks] = [0, 0];
  const add = (part) => {
    all.at(-1).push(part);
    characters += part.text.length;
  };
  const startAnother = () => {
    all.push([]);
    characters = marks = 0;
  };
  for (const part of parts) {
    if (part.type) {
      if (marks >= STRETCH.marks) startAnother();
      add(part);
      marks += 1;
      continue;
    }
    let { text } = part;
    for (let end; (end = endIn(text, STRETCH.characters - characters)); text = text.slice(end)) {
      add({ text: text.slice(0, end) });
      startAnother();
    }
    if (text) add({ text });
  }
  return all.filter((own) => own.length > 0);
}

/** Where in this text a stretch with so much room left ends, if it does. The fuller it is, the worse a break it takes. */
function endIn(text, room) {
  for (const [rank, mark] of [...BREAKS, ""].entries()) {
    const from = Math.max(0, room + rank * STRETCH.characters);
    const to = room + (rank + 1) * STRETCH.characters;
    if (!mark) return from < text.length ? from + (text.codePointAt(from) > 0xffff ? 2 : 1) : 0;
    const at = to > 0 ? text.slice(from, to).indexOf(mark) : -1;
    if (at >= 0) return from + at + mark.length;
  }
}
