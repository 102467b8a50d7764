/** A reply, with marks on the values that CAMP put back and on the stand-ins that it could not. */
import { element, icon } from "../core/dom.js";

export const describeSeen = (seen) => (seen ? `The model saw: ${seen}` : "The model was not sent this value.");

export function showReply(node, html) {
  const reply = node.querySelector(".reply");
  // Markdown that the server rendered, with raw HTML and images off.
  reply.innerHTML = html;
  for (const table of reply.querySelectorAll("table")) table.tabIndex = 0;
  for (const mark of reply.querySelectorAll(".unrestored")) mark.title = "This looks like a stand-in. Check it before you use it.";
  for (const mark of reply.querySelectorAll(".restored")) {
    mark.title = describeSeen(mark.dataset.seen);
    if (!mark.closest("a")) makeControl(mark);
  }
  for (const link of reply.querySelectorAll("a:has(.restored)")) link.after(...controlsFor(link));
  if (html) node.querySelector(".working")?.replaceChildren("Writing…");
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
