/** A text with hundreds of values comes as JSON. It is drawn as pieces.html draws a short one, but only in view. */
import { element } from "../core/dom.js";
import { showParts } from "../core/long_text.js";
import { markParts, unpack } from "../core/marks.js";

// By its element, how many values were revealed when a text was last shown.
const shownWith = new WeakMap();

/** `revealed` gives real values by reference. It only grows, or is emptied. */
export function showManyPieces(revealed) {
  for (const node of document.querySelectorAll(".many-pieces")) {
    if (shownWith.get(node) === revealed.size) continue;
    shownWith.set(node, revealed.size);
    const [json, holder] = node.children;
    const parts = unpack(JSON.parse(json.textContent), "reference").map((part) =>
      revealed.has(part.reference) ? { ...part, text: revealed.get(part.reference), isRevealed: true } : part,
    );
    showParts(holder, parts, (own) => own.flatMap((part) => draw(part, "inLedger" in node.dataset)), "Long text");
  }
}

function draw(part, isInLedger) {
  const [node] = markParts([part], ({ label, form }) => (form === "redacted_later" ? `${label} · recognised later` : label));
  if (part.isRevealed) node.classList.add("revealed");
  if (!isInLedger || !part.has_left) return [node];
  return [node, element("span", { class: "badge in-clear", "data-tone": "danger" }, "sent in clear")];
}
