import { byId } from "../core/dom.js";
import { submit } from "../core/http.js";
import "../oversight/downloads.js";
import { goLive, refresh, showProblem } from "../oversight/live.js";

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-post]");
  if (!button) return;
  // A notice of its own, since each refresh clears the page's.
  const say = (message) => showProblem(message, byId("refusal"));
  await submit(button.dataset.post, { verdict: button.value }).then(() => say(""), (error) => say(error.message));
  refresh();
});

const SETTLE_MS = 700;
let list = byId("approvals");

// Rows move when the list changes, and a click that was meant for one must not approve or erase another.
function holdClicks() {
  if (list === byId("approvals")) return;
  const { style } = (list = byId("approvals"));
  style.pointerEvents = "none";
  setTimeout(() => style.removeProperty("pointer-events"), SETTLE_MS);
}

goLive(() => {
  holdClicks();
  for (const button of document.querySelectorAll("button[data-job]")) button.disabled = false;
});
