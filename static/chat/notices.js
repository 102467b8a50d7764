import { byId } from "../core/dom.js";

const problem = byId("problem");
problem.querySelector("button").addEventListener("click", () => {
  clearProblem();
  byId("draft").focus();
});

export function showProblem(text) {
  problem.querySelector("p").textContent = text;
  // Once signed out, everything fails for the one reason that is already on show.
  problem.hidden = !byId("signed-out").hidden;
}

export function clearProblem() {
  problem.hidden = true;
}

export function showConnected(connected) {
  byId("connection").hidden = connected;
}

export function showSignedOut() {
  const notice = byId("signed-out");
  notice.querySelector("a").search = new URLSearchParams({ next: location.pathname });
  notice.hidden = false;
  showConnected(true);
  clearProblem();
}

/** Say something to a screen reader only. */
export function announce(text) {
  byId("announcer").textContent = text;
}
