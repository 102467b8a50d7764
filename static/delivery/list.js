/** Shows each delivery's outcome as it comes. */
import { byId } from "../core/dom.js";
import { getPage } from "../core/http.js";
import { localiseTimes } from "../core/times.js";

const PAUSE_MS = 2000;
const served = new Map();

function show(page) {
  for (const region of page.querySelectorAll("[data-polled]")) {
    if (served.get(region.id) === region.innerHTML) continue;
    served.set(region.id, region.innerHTML);
    byId(region.id).replaceChildren(...region.childNodes);
  }
  localiseTimes();
}

async function poll() {
  // After a failure the page stays as it is, and the next poll catches up.
  if (!document.hidden) await getPage(location.href, { "X-Live-Refresh": "1" }).then(show, () => {});
  setTimeout(poll, PAUSE_MS);
}

localiseTimes();
setTimeout(poll, PAUSE_MS);
