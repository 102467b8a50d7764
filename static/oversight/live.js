/** Keeps a page current: when the socket says that something changed, its [data-live] regions are fetched again. */
import { byId, fill } from "../core/dom.js";
import { getPage } from "../core/http.js";
import { LiveSocket } from "../core/socket.js";
import { localiseTimes } from "../core/times.js";

const SHORTEST_PAUSE_MS = 700;

// The regions as the server last sent them, so that only what it changed is replaced.
let served = document.body.cloneNode(true);
let afterRefresh = () => {};
let isBusy = false;
let isStale = false;

export function goLive(render = () => {}) {
  afterRefresh = () => {
    localiseTimes();
    render();
  };
  afterRefresh();
  const path = byId("main").dataset.socket;
  if (!path) return;
  new LiveSocket(path, {
    heartbeat: () => ({ type: "ping" }),
    onOpen: () => {
      showState("Live", "accent");
      refresh();
    },
    onFrame: (frame) => frame.type === "changed" && refresh(),
    onDrop: () => showState("Reconnecting…", "warning"),
    onDoubt: refresh,
  });
}

export async function refresh() {
  isStale = true;
  if (isBusy || document.hidden) return;
  isBusy = true;
  while (isStale) {
    isStale = false;
    const began = performance.now();
    await getPage(location.href, { "X-Live-Refresh": "1" }).then(apply, fail);
    // A slow page waits longer, so that watching never takes more than a share of the server.
    await new Promise((resume) => setTimeout(resume, Math.max(SHORTEST_PAUSE_MS, 2 * (performance.now() - began))));
  }
  isBusy = false;
}

export function showProblem(message, notice = byId("problem")) {
  notice.textContent = message;
  notice.hidden = !message;
}

function fail(error) {
  // It is no longer this user's to see, so nothing of it may stay on the screen.
  if (error.status === 404) location.reload();
  else showProblem(error.message);
}

function apply(fetched) {
  const regions = (page) => [...page.querySelectorAll("[data-live]")].map(({ id }) => id).join();
  // It has become another kind of page, as a session does when it is erased.
  if (regions(fetched) !== regions(served)) return location.reload();
  const focused = document.activeElement;
  for (const region of fetched.querySelectorAll("[data-live]")) {
    if (region.dataset.live === "rows") patchRows(region);
    else if (hasChanged(region)) byId(region.id).replaceWith(region.cloneNode(true));
  }
  served = fetched;
  showProblem("");
  afterRefresh();
  if (!focused.isConnected) twinOf(focused)?.focus({ preventScroll: true });
}

const hasChanged = (node) => !node.isEqualNode(served.querySelector(`#${node.id}`));

function patchRows(region) {
  const [holder, ids] = [byId(region.id), new Set([...region.children].map((row) => row.id))];
  for (const row of [...holder.children]) if (!ids.has(row.id)) row.remove();
  for (const row of [...region.children].filter(hasChanged)) {
    if (byId(row.id)) byId(row.id).replaceWith(row.cloneNode(true));
    else holder.append(row.cloneNode(true));
  }
}

const twinOf = (control) => [...document.querySelectorAll(control.localName)].find((other) => other.isEqualNode(control));

function showState(words, tone) {
  fill(byId("live-state"), words);
  byId("live-state").dataset.tone = tone;
}

document.addEventListener("visibilitychange", () => isStale && refresh());
