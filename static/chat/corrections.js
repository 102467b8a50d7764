/** Overruling detection: "Hide this", "Not personal" and "Protect now". */
import { openDialog } from "../core/dialogs.js";
import { byId, element, fill, onActivate } from "../core/dom.js";
import { getJson, post } from "../core/http.js";
import { announce, showProblem } from "./notices.js";
import { makeControl } from "./reply.js";
import { openValue } from "./sharing.js";

const VALUES = ".bubble mark[data-value]";
const GAP = 6;

const [turns, dialog, text, type, lift, problem, offer, sharing] = [
  "turns", "correct-dialog", "correct-text", "correct-type", "lift", "correct-problem", "hide-selection", "correct-sharing",
].map(byId);
// The session and highlighted value that the dialog is open for.
let subject = null;

function refresh() {
  byId("corrections").hidden = !turns.querySelector(".turn");
  byId("protect-now").hidden = Boolean(turns.querySelector(".protection"));
  for (const mark of turns.querySelectorAll(`${VALUES}:not([role])`)) makeControl(mark);
}

/** The selection, if it lies within one message or reply. */
function selected() {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.toString().trim()) return null;
  const range = selection.getRangeAt(0);
  const holder = range.startContainer.parentElement?.closest("#turns .bubble, #turns .reply");
  return holder && { words: selection.toString().trim(), box: range.getBoundingClientRect() };
}

function placeOffer() {
  const box = selected()?.box;
  const view = byId("scroller").getBoundingClientRect();
  offer.hidden = !box || dialog.open || box.bottom < view.top || box.top > view.bottom;
  if (offer.hidden) return;
  const within = (wanted, room) => `${Math.max(GAP, Math.min(wanted, room - GAP))}px`;
  offer.style.left = within(box.left, innerWidth - offer.offsetWidth);
  offer.style.top = within(Math.min(box.bottom, view.bottom) + GAP, innerHeight - offer.offsetHeight);
}

async function open(words, mark) {
  const url = location.pathname;
  const asked = [getJson(`${url}corrections/`), mark && getJson(`${url}values/${mark.dataset.value}/`)];
  const [options, value] = (await Promise.all(asked).catch((error) => showProblem(error.message))) ?? [];
  if (!options || dialog.open) return;
  subject = { url, value: mark?.dataset.value };
  const choice = ({ name, label, blocked }) =>
    element("option", { value: name, "data-blocked": blocked }, blocked ? `${label} (blocked)` : label);
  fill(type, element("option", { value: "" }, "Choose a type"), options.types.toSorted((a, b) => a.label.localeCompare(b.label)).map(choice));
  type.value = mark?.dataset.type ?? "";
  text.value = words.replace(/\s+/g, " ");
  text.readOnly = Boolean(mark);
  byId("correct-heading").textContent = mark ? "Correct a detection" : "Hide this";
  lift.hidden = !mark || !options.may_lift;
  byId("lift-effect").hidden = !mark;
  byId("lift-effect").textContent = options.may_lift
    ? "Not personal: the model gets it as typed for the rest of this session. That is recorded."
    : "This session's policy does not let agents lift a detection.";
  sharing.hidden = !value || !(value.is_shared || (value.fate === "hidden" && !value.why_not_share));
  sharing.textContent = value?.is_shared ? "Stop sharing…" : "Share this value…";
  problem.hidden = offer.hidden = true;
  explainType();
  const closed = openDialog(dialog);
  (words ? type : text).focus();
  if (await closed) byId("draft").focus();
}

function explainType() {
  byId("correct-effect").textContent = type.selectedOptions[0]?.dataset.blocked
    ? "Hide: it is removed from this session for good. What was already sent cannot be recalled."
    : "Hide: from the next request on, the model gets a stand-in, whatever the score.";
}

async function correct(action, fields, done) {
  if (dialog.ariaBusy) return;
  dialog.ariaBusy = "true";
  try {
    await post(`${subject.url}${action}/`, { text: text.value, ...fields });
    getSelection().removeAllRanges();
    dialog.close(action);
    announce(done);
  } catch (error) {
    problem.textContent = error.message;
    problem.hidden = false;
  } finally {
    dialog.ariaBusy = null;
  }
}

dialog.addEventListener("submit", (event) => {
  event.preventDefault();
  correct("hide", { type: type.value }, "Hidden from the next request on.");
});
dialog.addEventListener("close", () => (text.value = ""));
lift.addEventListener("click", () => correct("lift", { value: subject.value }, "No longer treated as personal."));
type.addEventListener("change", explainType);

for (const button of [offer, byId("hide-text")]) {
  // Pressing a button would otherwise end the selection.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", () => open(selected()?.words ?? ""));
}

onActivate(turns, VALUES, (mark) => open(mark.textContent, mark));
sharing.addEventListener("click", () => {
  dialog.close();
  openValue(subject.value);
});

byId("protect-now").addEventListener("click", async () => {
  try {
    await post(`${location.pathname}protect/`);
    announce("Protection is on.");
    byId("draft").focus();
  } catch (error) {
    showProblem(error.message);
  }
});

document.addEventListener("selectionchange", placeOffer);
addEventListener("resize", placeOffer);
byId("scroller").addEventListener("scroll", placeOffer, { passive: true, capture: true });
new MutationObserver(refresh).observe(turns, { childList: true });
for (const name of ["turn-renewed", "marks-drawn"]) turns.addEventListener(name, refresh);
refresh();
