/** How one turn looks: what the agent wrote, what CAMP did with it, and the reply. */
import { element, icon } from "../core/dom.js";
import { formatCount, oldestTurns } from "../core/format.js";
import { showParts } from "../core/long_text.js";
import { markParts, plainText, unpack } from "../core/marks.js";
import { pager } from "./attempts.js";
import { caption, decisionOf, isUnfinished } from "./fates.js";
import { LONG_TEXT, progressElement, sizeOf } from "./progress.js";
import { copyButton } from "./reply.js";

/** Its bubble and its reply are empty, since they outlast a turn's news: see showMessage and showReply. */
export function turnElement(turn) {
  const attributes = { id: `turn-${turn.index}`, "data-index": turn.index, "data-status": turn.status };
  const started = turn.protection_started;
  const protection = started && protectionNotice(started);
  return element(
    "article",
    { class: turn.removed ? "turn removed" : "turn", ...attributes },
    asked(turn),
    Boolean(turn.unread_languages) && turn.status !== "refused" && notice("unread", "warning", describeUnread(turn)),
    // By hand, protection starts only after this turn's request has left.
    started?.by_hand ? [answer(turn), protection] : [protection, answer(turn)],
  );
}

export function pendingElement({ text: typed, files }) {
  const text = [typed, ...files.map(({ name }) => `Attached file: ${name}`)].filter(Boolean).join("\n");
  const size = sizeOf({ text: typed, files });
  const progress = size < LONG_TEXT ? element("p", { class: "working" }, "Checking for personal details…") : progressElement(size);
  return element("article", { class: "turn pending" }, element("div", { class: "asked" }, showMessage(bubble(), [{ text }]), progress));
}

const speaker = (name) => element("h2", { class: "visually-hidden" }, name);

const WITH_FILES = { class: "bubble with-files", tabindex: 0, role: "group", "aria-label": "Text with its files" };

const bubble = (hasFiles) => element("div", { class: "bubble", dir: "auto", ...(hasFiles && WITH_FILES) });

export const showMessage = (holder, parts) => showParts(holder, parts, (own) => markParts(own, caption), holder.ariaLabel ?? "Long text");

function button(action, symbol, words) {
  return element("button", { class: "button quiet compact", "data-action": action }, icon(symbol), words);
}

function iconButton(action, words) {
  const attributes = { class: "button quiet compact square", "data-action": action, "aria-label": words, title: words };
  return element("button", attributes, icon(action));
}

function asked(turn) {
  const { symbol, tone, words } = decisionOf(turn);
  const bar = element(
    "div",
    { class: "turn-bar" },
    element("span", { class: "decision", "data-tone": tone, "data-decision": turn.decision }, icon(symbol), words),
    element(
      "span",
      { class: "turn-bar" },
      turn.requests > 0 && button("sent", "eye", "What the model saw"),
      !turn.removed && [!turn.has_files && iconButton("edit", "Edit"), iconButton("remove", "Remove")],
    ),
  );
  return element("div", { class: "asked" }, speaker("You"), bubble(turn.has_files), bar);
}

function protectionNotice({ reason, already_sent: packed, hiding: { first, later, kept } }) {
  const alreadySent = unpack(packed);
  const wasPartial = first.length > 0 && later.length > 0;
  const gets = wasPartial ? `also gets stand-ins for: ${later.join(", ")}.` : "gets stand-ins.";
  const exposure = alreadySent.length
    ? ["Already sent as typed, and beyond recall: ", showParts(element("span", { class: "already-sent" }), alreadySent, markParts, "Already sent")]
    : "No detected value had been sent before this.";
  const body = element(
    "div",
    {},
    element("p", {}, element("strong", {}, wasPartial ? "Full protection is on." : "Protection is on."), ` ${reason} From here on, the model ${gets}`),
    kept.length > 0 && element("p", {}, `This policy still sends as typed: ${kept.join(", ")}.`),
    element("p", {}, exposure),
  );
  return element("div", { class: "notice protection", "data-tone": "accent" }, icon("shield"), body);
}

function answer(turn) {
  return element(
    "div",
    { class: "answer" },
    speaker("Reply"),
    element("div", { class: "reply prose", dir: "auto" }),
    turn.sources.length > 0 && sources(turn),
    turn.characters_used !== null && notice("shortened", "warning", describeShortening(turn)),
    turn.unrestored.length > 0 && notice("leftovers", "warning", describeUnrestored(turn.unrestored)),
    turn.findings.length > 0 && notice("findings", "warning", describeFindings(turn.findings)),
    Boolean(turn.error) && notice("failure", "danger", turn.error),
    isUnfinished(turn) ? element("p", { class: "working" }, "Waiting for the model…") : answerBar(turn),
    !isUnfinished(turn) && turn.other_replies.length > 0 && pager(turn),
  );
}

function sources({ sources: articles, source_types: types }) {
  const links = articles.map(({ title, url }) => element("a", { href: url, target: "_blank" }, title));
  // Otherwise the score would rise with no highlight to account for it.
  const scored = types.length > 0 && element("span", { class: "scored" }, `Details in these passages count towards the score: ${types.join(", ")}.`);
  return element("p", { class: "sources small muted" }, "From team knowledge:", links, scored);
}

const describeUnread = ({ unread_languages: languages }) =>
  `CAMP does not read ${languages}, so it may have missed names, passwords and other details in this message.`;

function describeShortening({ characters_used: used, parts }) {
  const total = [...plainText(parts)].length;
  const share = Math.max(1, Math.round((100 * used) / total));
  return `The model had room for only the first ${formatCount(used)} of ${formatCount(total)} characters (${share}%).`;
}

function answerBar(turn) {
  const omitted = `The model did not see ${oldestTurns(turn.omitted_turns)}, for lack of room.`;
  return element(
    "div",
    { class: "turn-bar" },
    Boolean(turn.reply_text) && copyButton("copy", "Copy"),
    turn.can_retry && button("retry", "retry", "Retry"),
    Boolean(turn.reply_text) && element("span", { class: "model-name" }, turn.model ? `Written by ${turn.model}` : "Model not recorded"),
    turn.has_restored && element("span", {}, "Dotted underline: a real value that CAMP put back"),
    turn.status === "stopped" && turn.place === turn.reply_place && element("span", {}, "Stopped"),
    turn.is_cut_short && element("strong", {}, "Cut short"),
    turn.is_earlier_reply && element("span", {}, "The earlier reply stays"),
    turn.omitted_turns > 0 && element("span", { class: "omitted" }, omitted),
  );
}

function notice(name, tone, text) {
  return element("div", { class: `notice ${name}`, "data-tone": tone }, icon("alert"), element("p", {}, text));
}

function describeUnrestored(stretches) {
  const what = stretches.length > 1 ? "These look like stand-ins" : "This looks like a stand-in";
  return `Check before you use this reply. ${what}, and CAMP could not put the real value back: ${stretches.join("; ")}`;
}

function describeFindings(findings) {
  const list = (blocked) =>
    findings
      .filter((finding) => finding.blocked === blocked)
      .map(({ label, count }) => (count > 1 ? `${label} (${count})` : label))
      .join(", ");
  const [blocked, others] = [list(true), list(false)];
  const sentences = [
    blocked && `Blocked in this reply: ${blocked}.`,
    others && `Check before you use this reply. It has details that did not come from you: ${others}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
