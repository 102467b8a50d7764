/** A reply, with marks on the values that CAMP put back and on the stand-ins that it could not. */
import { element, icon } from "../core/dom.js";
import { Drawing } from "./drawing.js";

const drawings = new WeakMap();

export const describeSeen = (seen) => (seen ? `The model saw: ${seen}` : "The model was not sent this value.");

export function showReply(node, html) {
  const reply = node.querySelector(".reply");
  if (!drawings.has(reply)) drawings.set(reply, new Drawing(reply, decorate));
  drawings.get(reply).draw(html);
  const working = node.querySelector(".working");
  if (html && working && working.textContent !== "Writing…") working.textContent = "Writing…";
}

function decorate(node) {
  if (node.matches("table")) node.tabIndex = 0;
  if (node.matches(".unrestored")) node.title = "This looks like a stand-in. Check it before you use it.";
  if (node.matches(".restored")) {
    node.title = describeSeen(node.dataset.seen);
    if (!node.closest("a")) makeControl(node);
  }
  if (node.matches("pre")) return [copyButton("copyCode", "Copy code")];
  return node.matches("a") ? controlsFor(node) : [];
}

/** The style sheet writes its words, so that they are no part of a selection. */
export function copyButton(action, words) {
  return element("button", { class: "button quiet compact copy", "data-action": action, "aria-label": words }, icon("copy"));
}

export function makeControl(mark) {
  mark.tabIndex = 0;
  mark.setAttribute("role", "button");
  mark.setAttribute("aria-haspopup", "dialog");
}

/** A link keeps its click, so each value in its text or address gets a button after it. */
function controlsFor(link) {
  const marks = new Map([...link.querySelectorAll(".restored")].map((mark) => [mark.dataset.value, mark]));
  return [...marks].map(([value, { title, dataset }]) => {
    const about = { "data-value": value, "data-seen": dataset.seen, "data-group": dataset.group };
    const control = element("span", { class: "restored", title, "aria-label": `In this link. ${title}`, ...about }, icon("eye"));
    makeControl(control);
    return control;
  });
}
