/** Real values. They are fetched with a reason, and kept only in this module's memory. */
import { openDialog } from "../core/dialogs.js";
import { byId, fill } from "../core/dom.js";
import { submit, toneOf } from "../core/http.js";
import { showProblem } from "./live.js";
import { showManyPieces } from "./many_pieces.js";

const revealed = new Map();
const standIns = new WeakMap();

export function showRevealed() {
  for (const node of document.querySelectorAll("[data-reference]")) {
    const text = revealed.get(node.dataset.reference);
    if (node.classList.contains("revealed") === (text !== undefined)) continue;
    if (text !== undefined) standIns.set(node, [...node.childNodes]);
    fill(node, text ?? standIns.get(node));
    node.classList.toggle("revealed");
  }
  showManyPieces(revealed);
  byId("hide").hidden = revealed.size === 0;
}

function hide() {
  revealed.clear();
  showRevealed();
}

function ask(value, reason = "") {
  const dialog = byId("reveal-dialog");
  const [form, problem] = ["form", "[role=alert]"].map((selector) => dialog.querySelector(selector));
  fill(byId("reveal-heading"), value ? "Reveal this value" : "Reveal the transcript");
  byId("reason").value = reason;
  showProblem("", problem);
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      const { texts } = await submit(form.action, { value, reason: byId("reason").value });
      for (const [reference, text] of Object.entries(texts)) revealed.set(reference, text);
      dialog.close();
      showRevealed();
    } catch (error) {
      problem.dataset.tone = toneOf(error);
      showProblem(error.message, problem);
    }
  };
  openDialog(dialog);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-reveal]");
  if (button) ask(button.dataset.reveal);
});
// Approvals links here with what was approved.
const approved = new URLSearchParams(location.hash.slice(1));
if (approved.has("reveal")) {
  history.replaceState(null, "", location.pathname);
  ask(approved.get("reveal"), approved.get("reason") ?? "");
}
byId("hide").addEventListener("click", hide);
// The back button must not bring them up again.
addEventListener("pagehide", hide);
addEventListener("signed-out", () => {
  byId("reveal-dialog")?.close();
  hide();
});
