/**
 * The erasure's preview opens over the search results, so that Back returns to them with their ticks.
 * Results come from a POST that no cache may keep, so the browser could not load them again.
 */
import { byId, fill } from "../core/dom.js";
import { postForFragment } from "../core/http.js";
import { localiseTimes } from "../core/times.js";
import "../oversight/list.js";

const [found, preview, form] = ["found", "preview", "matches"].map(byId);

function show() {
  found.hidden = Boolean(history.state?.isPreview) && preview.hasChildNodes();
  preview.hidden = !found.hidden;
}

async function openPreview(event) {
  const [button, notice] = [event.submitter, form.querySelector("[role=status]")];
  if (button?.id !== "ask-preview") return;
  event.preventDefault();
  button.disabled = notice.hidden = true;
  try {
    const [part] = await postForFragment(form.action, new FormData(form));
    fill(preview, [...part.ownerDocument.getElementById("preview").children]);
    for (const control of preview.querySelectorAll("button")) control.disabled = false;
    localiseTimes();
    history.pushState({ isPreview: true }, "");
    show();
    preview.querySelector("h1").focus();
  } catch (error) {
    fill(notice, error.message);
    notice.dataset.tone = "danger";
    notice.hidden = false;
  }
  button.disabled = false;
}

// From here on the browser loads this entry with a GET, as an empty search.
history.replaceState(null, "", location.href);
addEventListener("popstate", show);
form?.addEventListener("submit", openPreview);
// A preview holds for the ticks that it was made from.
form?.addEventListener("change", () => fill(preview));
preview.addEventListener("click", (event) => {
  if (!event.target.matches("[data-back]")) return;
  event.preventDefault();
  history.back();
});
if (form) byId("ask-preview").disabled = false;
