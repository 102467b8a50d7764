/** Paging through the replies that a turn's tries gave. Looking at one changes nothing on the server. */
import { element, icon } from "../core/dom.js";
import { isUnfinished } from "./fates.js";

/** The turn with the attempt at `place` as its reply. What the turn says of its request is true only of its own reply. */
export function atAttempt(turn, place) {
  if (place === turn.reply_place) return { ...turn, place };
  const other = turn.other_replies[place > turn.reply_place ? place - 1 : place];
  return { ...turn, sources: [], characters_used: null, omitted_turns: 0, is_earlier_reply: false, ...other, place };
}

/** The attempt on show stays through news of its turn, unless that is of another try. */
export function placeAfter(onShow, turn) {
  const isSame = onShow?.attempt === turn.attempt && !isUnfinished(onShow) && !isUnfinished(turn);
  return isSame ? onShow.place : turn.reply_place;
}

export function describeAttempt({ place, reply_place: current, removed }) {
  if (removed) return "Later requests hold none of these";
  return `The conversation goes on from ${place === current ? "this attempt" : `attempt ${current + 1}`}`;
}

export function pager(turn) {
  const count = turn.other_replies.length + 1;
  // Not `disabled`, which would drop the keyboard's place at either end.
  const step = (action, words, isAtEnd) => {
    const about = { "data-action": action, "data-repeats": "", "aria-label": words, title: words, "aria-disabled": isAtEnd && "true" };
    return element("button", { class: "button quiet compact square", ...about }, icon(action));
  };
  return element(
    "div",
    { class: "turn-bar attempts", role: "group", "aria-label": "Attempts" },
    step("previous", "Previous attempt", turn.place === 0),
    element("span", { class: "attempt-number" }, `Attempt ${turn.place + 1} of ${count}`),
    step("next", "Next attempt", turn.place === count - 1),
    element("span", { class: turn.place !== turn.reply_place && "set-aside" }, describeAttempt(turn)),
  );
}
