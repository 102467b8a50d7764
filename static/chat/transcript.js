/** The turns on the page, kept in step with the server's whatever order their news arrives in. */
import { byId, fill, keepingFocus } from "../core/dom.js";
import { decisionOf, isUnfinished } from "./fates.js";
import { announce } from "./notices.js";
import { showReply } from "./reply.js";
import { pendingElement, turnElement } from "./turn.js";

const list = byId("turns");
const shown = new Map();
let editedIndex;

export const turnOf = (control) => shown.get(Number(control.closest(".turn").dataset.index)).turn;

export const turnCount = () => shown.size;

export const unfinishedTurns = () => [...shown.values()].map(({ turn }) => turn).filter(isUnfinished);

export function applyTurn(turn) {
  const old = shown.get(turn.index);
  if (old && old.turn.revision >= turn.revision) return;
  // The stream runs ahead of what the server has stored.
  const streamed = isUnfinished(turn) && old?.streamed?.attempt >= turn.attempt ? old.streamed : null;
  const node = turnElement(turn);
  node.classList.toggle("editing", turn.index === editedIndex);
  showReply(node, streamed?.html ?? turn.reply_html);
  shown.set(turn.index, { turn, node, streamed });
  if (old) keepingFocus(old.node, byId("draft"), () => old.node.replaceWith(node));
  else insert(node, turn.index);
  if (old ? isUnfinished(old.turn) : isUnfinished(turn)) announce(describeProgress(turn));
}

export function applyReply({ turn: index, attempt, html }) {
  const entry = shown.get(index);
  if (!entry || !isUnfinished(entry.turn) || attempt < entry.turn.attempt) return;
  entry.streamed = { attempt, html };
  showReply(entry.node, html);
}

export function showPending(messages) {
  fill(byId("pending"), messages.map(pendingElement));
}

export function markEdited(index) {
  shown.get(editedIndex)?.node.classList.remove("editing");
  shown.get(index)?.node.classList.add("editing");
  editedIndex = index;
}

export function clearTranscript() {
  shown.clear();
  fill(list);
}

function insert(node, index) {
  let previous = list.lastElementChild;
  while (previous && Number(previous.dataset.index) > index) previous = previous.previousElementSibling;
  if (previous) previous.after(node);
  else list.prepend(node);
}

function describeProgress(turn) {
  if (isUnfinished(turn)) return `${turn.protection_started ? "Protection has started. " : ""}${decisionOf(turn).words}.`;
  return turn.status === "done" ? "The reply is ready." : "The reply did not finish.";
}
