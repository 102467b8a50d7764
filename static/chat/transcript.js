/** The turns on the page, kept in step with the server's whatever order their news arrives in. */
import { byId, fill, keepingFocus } from "../core/dom.js";
import { atAttempt, describeAttempt, placeAfter } from "./attempts.js";
import { decisionOf, isUnfinished } from "./fates.js";
import { announce } from "./notices.js";
import { showReply } from "./reply.js";
import { pendingElement, showMessage, turnElement } from "./turn.js";

// Laying a reply out takes longer as it grows, so it is drawn less often.
const CHARACTERS_PER_MS = 30;

const list = byId("turns");
const shown = new Map();
// The reply that is being written. It runs ahead of what the server has stored, and may come before its turn.
let live = null;
let isResting = false;
let editedIndex;

export const turnOf = (control) => shown.get(Number(control.closest(".turn").dataset.index)).turn;

export const turnCount = () => shown.size;

export const unfinishedTurns = () => [...shown.values()].map(({ turn }) => turn).filter(isUnfinished);

export function applyTurn(turn) {
  const old = shown.get(turn.index);
  if (old && old.turn.revision >= turn.revision) return;
  drawTurn(turn, placeAfter(old?.turn, turn));
  if (old ? isUnfinished(old.turn) : isUnfinished(turn)) announce(describeProgress(turn));
}

export function pageAttempts(button, step) {
  if (button.ariaDisabled) return;
  const { stored, turn, node } = shown.get(turnOf(button).index);
  const top = () => node.querySelector(".attempts").getBoundingClientRect().top;
  const before = top();
  drawTurn(stored, turn.place + step);
  // The buttons stay under the pointer, whatever the reply's length.
  node.closest(".scroller").scrollTop += top() - before;
  announce(`Attempt ${turn.place + step + 1}. ${describeAttempt(turnOf(node))}.`);
}

function drawTurn(stored, place) {
  const [old, turn] = [shown.get(stored.index), atAttempt(stored, place)];
  const fresh = turnElement(turn);
  fresh.classList.toggle("editing", turn.index === editedIndex);
  const node = old?.node ?? fresh;
  const show = () => {
    // Paging through attempts leaves the message as it is.
    if (stored !== old?.stored) showMessage(node.querySelector(".bubble"), turn.parts);
    showReply(node, isLive(turn) ? live.html : turn.reply_html);
  };
  shown.set(turn.index, { stored, turn, node });
  if (old) {
    keepingFocus(node, byId("draft"), () => {
      renew(node, fresh, { ".asked": { ".bubble": null }, ".answer": { ".reply": null } });
      show();
      list.dispatchEvent(new Event("turn-renewed"));
    });
  } else {
    show();
    insert(node, turn.index);
  }
}

export function applyReply({ turn: index, attempt, html }) {
  live = { index, attempt, html };
  drawLive();
}

/** The server sends an edit only to a socket that has had all that came before it. */
export function applyEdit({ drop, add }) {
  if (!live) return;
  live.html = live.html.slice(0, live.html.length - drop.length) + add;
  drawLive();
}

const isLive = (turn) => live?.index === turn.index && isUnfinished(turn) && live.attempt >= turn.attempt;

function drawLive() {
  const entry = shown.get(live?.index);
  if (isResting || !entry || !isLive(entry.turn)) return;
  const { html } = live;
  showReply(entry.node, html);
  isResting = true;
  setTimeout(() => {
    isResting = false;
    if (live?.html !== html) drawLive();
  }, html.length / CHARACTERS_PER_MS);
}

/** Make `node` like `fresh`, but leave some descendants in place: moving one would end a selection or a scroll in it. */
function renew(node, fresh, inPlace) {
  for (const { name, value } of fresh.attributes) node.setAttribute(name, value);
  const kept = new Map();
  for (const [selector, within] of Object.entries(inPlace)) {
    const [old, twin] = [node, fresh].map((parent) => parent.querySelector(`:scope > ${selector}`));
    if (within) renew(old, twin, within);
    kept.set(twin, old);
  }
  const children = [...fresh.children].map((child) => kept.get(child) ?? child);
  for (const child of [...node.children]) if (!children.includes(child)) child.remove();
  for (const [at, child] of children.entries()) if (node.children[at] !== child) node.insertBefore(child, node.children[at] ?? null);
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
  live = null;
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
