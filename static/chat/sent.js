/** "What the model saw": the ledger's requests for one turn. */
import { openDialog } from "../core/dialogs.js";
import { byId, element, fill, nextTask } from "../core/dom.js";
import { formatWhen, oldestTurns } from "../core/format.js";
import { getJson } from "../core/http.js";
import { showParts } from "../core/long_text.js";
import { markParts, unpack } from "../core/marks.js";

const ROLES = { system: "Instructions", user: "You", assistant: "Model" };
const FORMS = {
  real: "sent as typed",
  stand_in: "stand-in",
  redacted: "blocked",
  redacted_later: "sent as typed, since erased here",
};
const REASONS = { kept: "kept by the policy", shared: "shared by you" };
const PARTS_A_TASK = 5000;

export async function showSent(url) {
  const body = element("div", { class: "stack" }, element("p", { class: "working" }, "Loading…"));
  const holder = byId("sent-requests");
  fill(holder, body);
  openDialog(byId("sent-dialog")).then(() => body.remove());
  try {
    const { requests } = await getJson(url);
    const sections = requests.map(requestElement);
    let size = 0;
    for (const [at, { messages }] of requests.entries()) {
      for (const message of messages) {
        size += message.parts.texts.length;
        if (size > PARTS_A_TASK) {
          size = 0;
          await nextTask();
        }
        sections[at].append(entryElement(message));
      }
    }
    fill(body, sections);
    holder.scrollTop = holder.scrollHeight;
  } catch (error) {
    fill(body, element("p", { class: "notice", "data-tone": "danger", role: "alert" }, error.message));
  }
}

function requestElement(request, position, requests) {
  const facts = [
    requests.length > 1 && `Try ${position + 1} of ${requests.length}`,
    `Sent to ${request.model} (${request.provider})`,
    formatWhen(request.sent_at),
    request.omitted_turns > 0 && `${oldestTurns(request.omitted_turns)} left out`,
  ];
  const heading = element("h3", {}, facts.filter(Boolean).join(" · "));
  return element("section", { class: "sent-request stack" }, heading);
}

function entryElement({ role, parts }) {
  const draw = (own) => markParts(own, (part) => `${part.label} · ${REASONS[part.fate] ?? FORMS[part.form]}`);
  return element(
    "div",
    { class: "sent-entry", "data-role": role },
    element("strong", { class: "sent-role" }, ROLES[role]),
    showParts(element("div", { class: "sent-text", dir: "auto" }), unpack(parts), draw, "Long text"),
  );
}
