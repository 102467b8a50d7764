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

goLive(() => {
  for (const button of document.querySelectorAll("button[data-job]")) button.disabled = false;
});
