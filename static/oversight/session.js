import { byId, fill } from "../core/dom.js";
import { getFragment, submit } from "../core/http.js";
import { goLive, refresh, showProblem } from "./live.js";
import { showGrowth } from "./growth.js";
import { showRevealed } from "./reveal.js";

async function loadRequest(request) {
  fill(request.lastElementChild, await getFragment(request.dataset.url).catch((error) => error.message));
  showRevealed();
}

function openLinkedRequest() {
  const target = byId(location.hash.slice(1));
  if (target?.matches(".request")) target.open = true;
}

async function review(event) {
  event.preventDefault();
  const form = event.target;
  const problem = form.querySelector("[role=alert]");
  try {
    const fields = { verdict: event.submitter.value, note: byId("note").value, agreed: form.querySelector("#agreed:checked")?.value ?? "" };
    await submit(event.submitter.getAttribute("formaction") ?? form.action, fields);
    form.reset();
    showProblem("", problem);
    refresh();
  } catch (error) {
    showProblem(error.message, problem);
  }
}

goLive(() => {
  showGrowth();
  showRevealed();
});
byId("requests").addEventListener("toggle", ({ target }) => target.open && loadRequest(target), true);
byId("review")?.addEventListener("submit", review);
// It comes disabled: sent before this script has loaded, the form would be refused and the note lost.
document.querySelector("#review fieldset")?.removeAttribute("disabled");
addEventListener("signed-in", () => byId("review") && showProblem("", byId("review").querySelector("[role=alert]")));
addEventListener("hashchange", openLinkedRequest);
openLinkedRequest();
