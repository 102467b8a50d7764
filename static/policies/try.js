/** Try it: a typed conversation under the form as it stands, and that form's summary. */
import { byId, element, fill } from "../core/dom.js";
import { formatScore } from "../core/format.js";
import { post } from "../core/http.js";
import { markParts } from "../core/marks.js";

const PAUSE_MS = 300;
const TONES = { BLOCK: "danger", PSEUDONYMIZE: "accent" };

let timer;
let latest = 0;

export function tryIt() {
  clearTimeout(timer);
  timer = setTimeout(screen, PAUSE_MS);
}

async function screen() {
  const fields = new URLSearchParams(new FormData(byId("policy-form")));
  fields.set("conversation", byId("conversation").value);
  const thisTry = ++latest;
  const { turns, summary, error } = await post(byId("try").dataset.url, fields).catch((error) => ({ error }));
  if (thisTry !== latest) return;
  byId("summary-stale").hidden = !error;
  if (error) return fill(byId("tried"), element("p", { class: "notice", "data-tone": "warning" }, error.message));
  fill(byId("tried"), turns.length ? turns.map(turnElement) : element("p", { class: "empty-state" }, "Type a message above."));
  showSummary(summary);
}

function showSummary({ lead, lines }) {
  const entries = lines.flatMap(({ when, outcome, what }) => [
    element("dt", {}, element("span", { class: "badge", "data-when": when }, outcome)),
    element("dd", {}, what),
  ]);
  fill(document.querySelector(".summary .lead"), lead);
  fill(document.querySelector(".summary dl"), entries);
}

const said = (who, content) => element("div", { class: "said" }, element("strong", {}, who), element("div", { dir: "auto" }, content));

function turnElement({ unread_languages: unread, parts, decision, score, band, starts_protection: startsProtection, request }) {
  const facts = element(
    "p",
    { class: "facts small" },
    element("span", { class: "badge", "data-tone": TONES[decision] }, decision),
    element("span", { class: "badge", "data-band": band }, `${band} ${formatScore(score)}`),
    Boolean(unread) && element("span", { class: "badge", "data-tone": "warning" }, `Not read by CAMP: ${unread}`),
    startsProtection && element("strong", {}, "Triggered here"),
  );
  const outgoing = (sent) => markParts(sent, (part) => (part.form === "real" ? "in clear" : ""));
  // The request that starts protection rewrites the messages before it, so it is shown whole.
  const shown = startsProtection ? request : request.slice(-1);
  const sent = request.length ? shown.flatMap((message, at) => [at > 0 && "\n", ...outgoing(message)]) : "Refused. No request is made.";
  return element("div", { class: "entry" }, facts, said("Typed", markParts(parts)), said("Sent", sent));
}

byId("conversation").addEventListener("input", tryIt);
screen();
