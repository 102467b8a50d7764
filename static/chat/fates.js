/** The words for what became of a value, and of a whole message. */
const FATES = { kept: "kept", shared: "shared", clear: "sent as typed" };
const IN_CLEAR = ["kept", "shared", "clear"];

export function caption({ label, form, fate }) {
  const note = form === "redacted_later" ? "recognised later" : FATES[fate];
  return note ? `${label} · ${note}` : label;
}

export const isUnfinished = (turn) => turn.status === "waiting" || turn.status === "answering";

/** `turn.fates` comes from the turn's own requests, so a later share or change of policy leaves the words true. */
export function decisionOf(turn) {
  if (turn.removed) return { symbol: "remove", words: "Removed from later requests" };
  if (turn.requests === 0 && !isUnfinished(turn)) return { symbol: "block", words: "Not sent to the model" };
  const has = (...fates) => fates.some((fate) => turn.fates.includes(fate));
  const shield = (words) => ({ symbol: "shield", tone: "accent", words });
  if (turn.hidden_on_retry) return { symbol: "eye", tone: "warning", words: "Details sent at first, hidden on retry" };
  if (turn.decision === "BLOCK") {
    const labels = new Set(turn.parts.filter((part) => part.form === "redacted").map((part) => part.label));
    const words = `${[...labels].join(", ") || "Secret"} blocked, ${describeRest(turn, has("hidden"), has(...IN_CLEAR))}`;
    return { symbol: "block", tone: "danger", words };
  }
  if (has("hidden", "blocked")) {
    if (turn.has_hidden_terms) return shield("Hidden terms replaced, the rest sent as typed");
    return shield(has(...IN_CLEAR) ? "Some details hidden from the model" : "Details hidden from the model");
  }
  if (has("shared")) return { symbol: "eye", tone: "warning", words: "Sent with what you shared" };
  if (turn.decision === "PASS") return { symbol: "check", words: "Sent as typed" };
  return has(...IN_CLEAR) ? { symbol: "check", words: "Sent with its details kept" } : shield("Sent with protection on");
}

function describeRest(turn, hasHidden, hasClear) {
  if (turn.triggered && !hasClear) return "the rest protected";
  if (!hasHidden) return "the rest sent as typed";
  if (turn.has_hidden_terms) return "hidden terms replaced, the rest sent as typed";
  return hasClear ? "some other details hidden" : "other details hidden";
}
