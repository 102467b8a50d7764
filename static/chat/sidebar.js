/** The list of the agent's sessions: search, paging, rename and archive. */
import { openDialog } from "../core/dialogs.js";
import { byId, element, fill, keepingFocus, onAction } from "../core/dom.js";
import { formatWhen } from "../core/format.js";
import { post, postForFragment, UNREACHABLE } from "../core/http.js";
import { isSignedIn } from "../core/sign_in.js";
import { announce, closeDrawer } from "./notices.js";

const SEARCH_PAUSE_MS = 150;

const [list, search] = [byId("session-list"), byId("search")];
let showsArchived = false;
let latestLoad = 0;
let pagesShown = 1;
let searchTimer, excerptTimer;

const urlOf = (button) => button.dataset.url ?? button.closest(".session").querySelector("a").pathname;

const isOpenSession = (url) => url === location.pathname;

/** Resolves to a page of rows, or to null if it failed or a newer load overtook it. */
async function load(page) {
  const query = new URLSearchParams({ q: search.value.trim(), page });
  if (showsArchived) query.set("archived", 1);
  const thisLoad = ++latestLoad;
  try {
    const rows = await postForFragment(byId("sidebar").dataset.url, query);
    showProblem("");
    return thisLoad === latestLoad ? rows : null;
  } catch (error) {
    showProblem(error.message);
    return null;
  }
}

function showProblem(text) {
  byId("sidebar-problem").textContent = text;
  byId("sidebar-problem").hidden = !text || !isSignedIn();
}

/** Load the pages on show again. Each offer to undo keeps its place. */
export async function refreshSidebar() {
  const rows = [];
  for (let page = 1; page <= pagesShown && (page === 1 || rows.at(-1)?.matches(".more")); page++) {
    const loaded = await load(page);
    if (!loaded) return;
    rows.pop();
    // Activity since the last page was loaded can push a row onto this one too.
    rows.push(...loaded.filter((row) => page === 1 || !(row.matches(".empty-state") || rows.some(({ id }) => id === row.id))));
  }
  const focused = document.activeElement;
  for (const [at, row] of [...list.children].entries()) {
    if (row.matches(".moved") && !rows.some(({ id }) => id === row.id)) rows.splice(at, 0, row);
  }
  keepingFocus(list, search, () => fill(list, rows));
  if (list.contains(focused)) focused.focus({ preventScroll: true });
  decorate();
}

function startOver() {
  pagesShown = 1;
  for (const row of list.querySelectorAll(".moved")) row.remove();
  refreshSidebar();
}

async function showMore(button) {
  const at = [...list.children].indexOf(button.closest("li"));
  pagesShown = Number(button.dataset.page);
  await refreshSidebar();
  list.children[at]?.querySelector("a")?.focus();
}

function decorate() {
  for (const time of list.querySelectorAll("time")) time.textContent = formatWhen(time.dateTime);
  for (const link of list.querySelectorAll("a")) link.ariaCurrent = isOpenSession(link.pathname) ? "page" : null;
}

function showTab(archived) {
  showsArchived = archived;
  byId("show-recent").ariaPressed = !archived;
  byId("show-archived").ariaPressed = archived;
  startOver();
}

async function setArchived(button, archived) {
  const [url, row] = [urlOf(button), button.closest("li")];
  try {
    await post(`${url}archive/`, { archived: Number(archived) });
  } catch (error) {
    showProblem(error.message);
    return;
  }
  if (isOpenSession(url)) byId("archived").hidden = !archived;
  announce(archived ? "Session archived." : "Session moved back to Recent.");
  if (row.matches(".session")) offerUndo(row, url, archived);
  await refreshSidebar();
  if (row.matches(".moved")) byId(row.id)?.querySelector("a")?.focus();
}

// In the row's own place, so that no other session moves under the pointer.
function offerUndo({ id }, url, archived) {
  const row = byId(id);
  if (!row?.matches(".session")) return;
  const words = `${archived ? "Archived" : "Moved to Recent"}: ${row.querySelector(".truncate").textContent}`;
  const undo = element(
    "button",
    { class: "button quiet compact", "data-action": archived ? "unarchive" : "archive", "data-url": url, "aria-describedby": `moved-${id}` },
    "Undo",
  );
  const offer = element("li", { id, class: "moved" }, element("span", { id: `moved-${id}`, class: "moved-words" }, words), undo);
  offer.style.height = `${row.getBoundingClientRect().height}px`;
  row.replaceWith(offer);
  undo.focus({ preventScroll: true });
}

function rename(button) {
  const [dialog, input, problem] = ["rename-dialog", "new-title", "rename-problem"].map(byId);
  const url = urlOf(button);
  input.value = button.closest(".session").querySelector(".truncate").textContent;
  problem.hidden = true;
  dialog.onsubmit = async (event) => {
    event.preventDefault();
    try {
      const { title } = await post(`${url}rename/`, { title: input.value });
      if (isOpenSession(url)) byId("title").textContent = title;
      dialog.close();
      refreshSidebar();
    } catch (error) {
      problem.textContent = error.message;
      problem.hidden = false;
    }
  };
  openDialog(dialog).then(() => dialog.open || (input.value = ""));
  input.select();
}

onAction(list, {
  more: showMore,
  rename,
  archive: (button) => setArchived(button, true),
  unarchive: (button) => setArchived(button, false),
});
byId("show-recent").addEventListener("click", () => showTab(false));
byId("show-archived").addEventListener("click", () => showTab(true));
search.addEventListener("input", () => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(startOver, SEARCH_PAUSE_MS);
});
// The message that an excerpt quotes may have been removed or redacted.
byId("turns").addEventListener("turn-renewed", () => {
  if (!list.querySelector("[aria-current] .excerpt")) return;
  clearTimeout(excerptTimer);
  excerptTimer = setTimeout(refreshSidebar, SEARCH_PAUSE_MS);
});
// A link into the open session loads no page.
list.addEventListener("click", (event) => event.target.closest("a[aria-current]") && closeDrawer());
addEventListener("signed-out", () => {
  latestLoad += 1;
  search.value = "";
  fill(list);
  showProblem("");
});
addEventListener("signed-in", startOver);
addEventListener("reachable", () => byId("sidebar-problem").textContent === UNREACHABLE && refreshSidebar());
decorate();
