import { byId } from "../core/dom.js";
import { UNREACHABLE } from "../core/http.js";
import { isSignedIn } from "../core/sign_in.js";

export const NOT_CONNECTED = "CAMP is not connected. Try again once it is back.";
export const DELAYED = "CAMP's database has failed. This page keeps trying to send your message. Tell an admin if it lasts.";

const problem = byId("problem");
problem.querySelector("button").addEventListener("click", () => {
  clearProblem();
  byId("draft").focus();
});

export function showProblem(text, tone = "danger") {
  problem.dataset.tone = tone;
  problem.querySelector("p").textContent = text;
  // Everything then fails for the one reason that is already on show.
  problem.hidden = hasEnded();
  if (!problem.hidden) closeDrawer();
}

export function clearProblem() {
  problem.hidden = true;
}

export function showConnected(connected) {
  byId("connection").hidden = connected;
  if (connected) withdraw(NOT_CONNECTED, UNREACHABLE);
}

export const withdraw = (...outdated) => outdated.includes(problem.querySelector("p").textContent) && clearProblem();

addEventListener("reachable", () => withdraw(UNREACHABLE));

/** Whether the user is signed out or the session erased. */
export const hasEnded = () => !isSignedIn() || !byId("erased").hidden;

/** On a narrow screen the sidebar covers the notices. */
export const closeDrawer = () => byId("rename-dialog").open || byId("sidebar").togglePopover(false);

/** Say something to a screen reader only. */
export function announce(text) {
  byId("announcer").textContent = text;
}
