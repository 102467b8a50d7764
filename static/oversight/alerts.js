/** Acknowledging several alerts at once. */
import { openDialog } from "../core/dialogs.js";
import { byId } from "../core/dom.js";
import { submit } from "../core/http.js";
import "./controls.js";
import { goLive, refresh, showProblem } from "./live.js";

// The list is replaced whenever an alert comes or goes, and the ticks must outlast that.
const ticked = new Set();
const boxes = () => [...document.querySelectorAll(".alert input")];
const tickedHere = () => boxes().filter((box) => box.checked).map((box) => box.value);

function showTicks() {
  for (const box of boxes()) box.checked = ticked.has(box.value);
  if (byId("acknowledge-ticked")) byId("acknowledge-ticked").disabled = !tickedHere().length;
}

const acknowledge = (fields) => submit(byId("alerts").dataset.url, fields).then(refresh, (error) => showProblem(error.message));

async function confirmAll({ upTo, kind, count }) {
  byId("confirm-count").textContent = count;
  if (await openDialog(byId("confirm-all"))) acknowledge({ up_to: upTo, kind });
}

document.addEventListener("change", ({ target }) => {
  if (!target.matches(".alert input")) return;
  ticked[target.checked ? "add" : "delete"](target.value);
  showTicks();
});

document.addEventListener("click", ({ target }) => {
  if (target.id === "acknowledge-ticked") acknowledge({ alerts: tickedHere().join(" ") });
  if (target.id === "acknowledge-all") confirmAll(target.dataset);
});

goLive(showTicks);
