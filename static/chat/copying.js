/** Copying a reply, one of its code blocks or a selection in it, with a warning of what must not reach a customer. */
import { copyText } from "../core/clipboard.js";
import { byId, element } from "../core/dom.js";
import { announce, showProblem, withdraw } from "./notices.js";
import { pasteable } from "./pasteable.js";
import { turnOf } from "./transcript.js";

const COPIED_MS = 1500;
const MOST_NAMED = 8;
const REFUSED = "The browser did not allow copying. Select the text and copy it from there.";
// What a model leaves for its reader to fill in: [Your name], {{order}}.
const BLANK = /\[\p{L}[^[\]\n]{3,79}\]|\{\{[^{}\n]{1,80}\}\}/gu;
// Their items mean nothing without them.
const STRUCTURES = "ol, ul, table, thead, tbody, tr";

const timers = new WeakMap();
let warning;

export function copyReply(button) {
  const reply = button.closest(".answer").querySelector(".reply");
  return copy(button, reply, pasteable(reply));
}

export function copyCode(button) {
  const code = button.previousElementSibling;
  return copy(button, code, { text: code.textContent.replace(/\n$/, "") });
}

async function copy(button, source, { text, html }) {
  const left = leftIn(source, text, turnOf(button));
  if (!(await copyText(text, html))) return showProblem(REFUSED);
  showCopied(button);
  report(left);
}

function showCopied(button) {
  const words = button.dataset.words ?? button.ariaLabel;
  const show = (symbol, label) => {
    button.querySelector("use").setAttribute("href", `#icon-${symbol}`);
    button.ariaLabel = label;
  };
  button.dataset.words = words;
  show("check", "Copied");
  clearTimeout(timers.get(button));
  timers.set(button, setTimeout(show, COPIED_MS, "copy", words));
}

function leftIn(source, text, { redactions }) {
  // An empty mark stands for one in a link's address.
  const standIns = [...source.querySelectorAll(".unrestored")].map((mark) => mark.textContent || mark.closest("a")?.getAttribute("href"));
  // In code, brackets are syntax.
  const prose = element("div", {}, source.cloneNode(true));
  for (const code of prose.querySelectorAll("pre")) code.remove();
  const blanks = prose.textContent.match(BLANK) ?? [];
  return [...new Set([...standIns, ...redactions.filter((each) => text.includes(each)), ...blanks])].filter(Boolean);
}

function report(left) {
  withdraw(warning, REFUSED);
  if (!left.length) return announce("Copied to the clipboard.");
  const more = left.length > MOST_NAMED ? ` and ${left.length - MOST_NAMED} more` : "";
  const what = left.length > 1 ? "placeholders or stand-ins. Replace them" : "a placeholder or stand-in. Replace it";
  warning = `Copied, but it still has ${what} before you send it: ${left.slice(0, MOST_NAMED).join("; ")}${more}`;
  showProblem(warning, "warning");
}

/** What is selected, inside as much of its list, table or code block as it needs. Items keep their numbers. */
function selected(range, holder) {
  let content = range.cloneContents();
  if (holder.closest("pre")) return element("div", {}, element("pre", {}, content));
  const lists = [...holder.querySelectorAll("ol")].filter((list) => range.intersectsNode(list));
  const firstNumber = (list) => list.start + Math.max([...list.children].findIndex((item) => range.intersectsNode(item)), 0);
  for (const [at, copied] of content.querySelectorAll("ol").entries()) copied.start = firstNumber(lists[at]);
  for (let around = holder; around.matches(STRUCTURES); around = around.parentElement) {
    content = element(around.localName, { start: around.matches("ol") && firstNumber(around) }, content);
    if (around.matches("ol, ul, table")) break;
  }
  return element("div", {}, holder.matches("mark") ? element("mark", { class: holder.className }, content) : content);
}

// The browser's own copy would take the marks' colours along.
byId("turns").addEventListener("copy", (event) => {
  const selection = getSelection();
  if (selection.isCollapsed || selection.rangeCount !== 1) return;
  const range = selection.getRangeAt(0).cloneRange();
  const reply = elementAt(range.startContainer).closest(".reply");
  if (!reply) return;
  if (!reply.contains(range.endContainer)) {
    // Selecting the last paragraph by clicks or by dragging ends just past the reply.
    if (!reply.parentElement.contains(range.endContainer)) return;
    range.setEnd(reply, reply.childNodes.length);
  }
  const source = selected(range, elementAt(range.commonAncestorContainer));
  const { text, html } = pasteable(source);
  event.clipboardData.setData("text/plain", text);
  event.clipboardData.setData("text/html", html);
  event.preventDefault();
  report(leftIn(source, text, turnOf(reply)));
});

const elementAt = (node) => (node instanceof Element ? node : node.parentElement);
