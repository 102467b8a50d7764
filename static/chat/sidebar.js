/** The list of the agent's sessions: search, paging, rename and archive. */
import { openDialog } from "../core/dialogs.js";
import { byId, fill, keepingFocus, onAction } from "../core/dom.js";
import { formatWhen } from "../core/format.js";
import { post, postForFragment } from "../core/http.js";
import { announce, showProblem } from "./notices.js";

const SEARCH_PAUSE_MS = 150;

const [list, search] = [byId("session-list"), byId("search")];
let showsArchived = false;
let latestLoad = 0;
let searchTimer;

const urlOf = (button) => button.closest(".session").querySelector("a").pathname;

const isOpenSession = (url) => url === location.pathname;

/** Resolves to a page of rows, or to null if it failed or a newer load overtook it. */
async function load(page) {
  const query = new URLSearchParams({ q: search.value.trim(), page });
  if (showsArchived) query.set("archived", 1);
  const thisLoad = ++latestLoad;
  try {
    const rows = await postForFragment(byId("sidebar").dataset.url, query);
    return thisLoad === latestLoad ? rows : null;
  } catch (error) {
    showProblem(error.message);
    return null;
  }
}

export async function refreshSidebar() {
  const rows = await load(1);
  if (rows) keepingFocus(list, search, () => fill(list, rows));
  decorate();
}

async function showMore(button) {
  const rows = await load(button.dataset.page);
  if (!rows) return;
  // Activity since the last page was loaded can push a row onto this one too.
  const added = rows.filter((row) => !row.matches(".empty-state") && !byId(row.id));
  button.closest("li").replaceWith(...added);
  decorate();
  added[0]?.querySelector("a")?.focus();
}

function decorate() {
  for (const time of list.querySelectorAll("time")) time.textContent = formatWhen(time.dateTime);
  for (const link of list.querySelectorAll("a")) link.ariaCurrent = isOpenSession(link.pathname) ? "page" : null;
}

function showTab(archived) {
  showsArchived = archived;
  byId("show-recent").ariaPressed = !archived;
  byId("show-archived").ariaPressed = archived;
  refreshSidebar();
}

async function setArchived(button, archived) {
  const url = urlOf(button);
  try {
    await post(`${url}archive/`, { archived: Number(archived) });
  } catch (error) {
    showProblem(error.message);
    return;
  }
  if (isOpenSession(url)) byId("archived").hidden = !archived;
  announce(archived ? "Session archived." : "Session moved back to Recent.");
  refreshSidebar();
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
  openDialog(dialog);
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
  searchTimer = setTimeout(refreshSidebar, SEARCH_PAUSE_MS);
});
decorate();
