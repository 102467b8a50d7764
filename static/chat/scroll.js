import { byId } from "../core/dom.js";

const NEAR_BOTTOM_PX = 24;

const scroller = byId("scroller");
const button = byId("to-latest");
let following = true;
let lastTop = 0;
// A search result links to its turn, which comes only after the page has loaded.
let linkedTurn = /^#(turn-\d+)$/.exec(location.hash)?.[1];
let hasAllTurns = false;

export function scrollToLatest() {
  following = true;
  button.hidden = true;
  scroller.scrollTop = scroller.scrollHeight;
  lastTop = scroller.scrollTop;
}

// Growing content also moves the bottom away, so only a move upwards counts as leaving it.
function notePosition() {
  const atBottom = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_BOTTOM_PX;
  following = atBottom || (following && scroller.scrollTop >= lastTop);
  lastTop = scroller.scrollTop;
  button.hidden = following || !hasTurns();
}

const hasTurns = () => scroller.querySelector(".turn") !== null;

const observer = new ResizeObserver(() => {
  if (linkedTurn && hasAllTurns && byId(linkedTurn)) {
    byId(linkedTurn).scrollIntoView();
    [following, linkedTurn] = [false, null];
  }
  notePosition();
  if (following && hasTurns()) scrollToLatest();
});
observer.observe(scroller);
observer.observe(scroller.firstElementChild);
scroller.addEventListener("scroll", notePosition, { passive: true });
addEventListener("session-changed", () => (hasAllTurns = true));
button.addEventListener("click", () => {
  scrollToLatest();
  byId("draft").focus();
});
