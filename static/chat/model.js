/** The trial model's notice, which follows its download until it is ready or has failed. */
import { byId } from "../core/dom.js";
import { getJson, post } from "../core/http.js";
import { showProblem } from "./notices.js";

const POLL_MS = 1000;

export function watchModel(url, initial) {
  if (!initial.trial) return;
  const [words, progress, retry] = ["model-state", "model-progress", "model-retry"].map(byId);
  let timer;

  function show(status) {
    const isBusy = status.state !== "ready" && status.state !== "failed";
    words.textContent = status.detail;
    words.hidden = status.state === "ready";
    progress.hidden = !isBusy;
    if (status.state === "downloading") progress.value = status.percent;
    else progress.removeAttribute("value");
    retry.hidden = status.state !== "failed";
    byId("model-notice").dataset.tone = status.state === "failed" ? "warning" : "";
    clearTimeout(timer);
    if (isBusy) timer = setTimeout(() => getJson(url).then(show, () => show(status)), POLL_MS);
  }

  retry.addEventListener("click", () => {
    post(url).then(show, (error) => showProblem(error.message));
  });
  show(initial);
}
