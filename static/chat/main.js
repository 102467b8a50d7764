/** Wires the chat page's controls to the session. */
import { openDialog } from "../core/dialogs.js";
import { byId, onAction } from "../core/dom.js";
import { plainText } from "../core/marks.js";
import { PromptMenu } from "../prompts/menu.js";
import { Composer } from "./composer.js";
import { copyCode, copyReply } from "./copying.js";
import { showMeter } from "./meter.js";
import { watchModel } from "./model.js";
import { closeDrawer, hasEnded } from "./notices.js";
import { scrollToLatest } from "./scroll.js";
import { showSent } from "./sent.js";
import { Session } from "./session.js";
import { clearTranscript, markEdited, pageAttempts, turnOf, unfinishedTurns } from "./transcript.js";

const config = JSON.parse(byId("config").textContent);
const session = new Session({ id: config.session_id, onUnsent: (messages) => composer.restore(messages) });
const composer = new Composer({
  limit: config.max_characters,
  fileLimits: config.files,
  onEdit: markEdited,
  onSend: (message) => {
    session.send(message);
    scrollToLatest();
  },
});
const prompts = new PromptMenu(composer);

async function remove(button) {
  const turn = turnOf(button);
  if (await openDialog(byId("remove-dialog"))) session.act("remove", turn);
}

function showChosenPolicy() {
  const threshold = Number(byId("policy").selectedOptions[0].dataset.threshold);
  showMeter({ score: 0, band: "LOW", threshold, triggered: false, hiding: config.hiding[byId("policy").value] });
}

// Whoever uses this browser next must not find the conversation on show. Only unsent work stays.
function leaveOnlyTheDraft(title) {
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  closeDrawer();
  composer.restore(session.outbox.takeAll());
  composer.lock();
  byId("signed-out").querySelector("a").target = composer.holdsWork ? "_blank" : "";
  clearTranscript();
  byId("title").textContent = title;
  for (const id of ["welcome", "meter", "stop", "connection", "problem"]) byId(id).hidden = true;
}

// An open session's socket brings the rest back.
function resume() {
  if (hasEnded()) return;
  composer.unlock();
  byId("title").textContent = "New session";
  byId("meter").hidden = false;
  byId("welcome").hidden = Boolean(session.url);
}

onAction(byId("turns"), {
  copy: copyReply,
  copyCode,
  previous: (button) => pageAttempts(button, -1),
  next: (button) => pageAttempts(button, 1),
  edit: (button) => composer.edit(turnOf(button).index, plainText(turnOf(button).parts)),
  remove,
  retry: (button) => session.act("retry", turnOf(button)),
  sent: (button) => showSent(`${session.url}turns/${turnOf(button).index}/sent/?packed`),
});
byId("stop").addEventListener("click", () => {
  // Newest first, or stopping one would let the next in line start.
  for (const turn of unfinishedTurns().sort((a, b) => b.index - a.index)) session.act("stop", turn);
  composer.focus();
});
addEventListener("signed-out", () => leaveOnlyTheDraft("Signed out"));
addEventListener("session-erased", () => leaveOnlyTheDraft("Erased session"));
addEventListener("signed-in", resume);
addEventListener("beforeunload", (event) => {
  if (!session.outbox.isEmpty || composer.holdsWork || prompts.holdsWork) event.preventDefault();
});
if (!config.session_id) {
  byId("policy").addEventListener("change", showChosenPolicy);
  showChosenPolicy();
}
watchModel(`${byId("main").dataset.modelUrl}?policy=${config.policy}`, config.model);
