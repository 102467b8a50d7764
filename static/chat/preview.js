import { byId, element, fill, icon } from "../core/dom.js";
import { capitalise, formatScore } from "../core/format.js";
import { post } from "../core/http.js";
import { markParts } from "../core/marks.js";
import { caption } from "./fates.js";
import { protectionOf } from "./hiding.js";
import { hasEnded } from "./notices.js";
import { makeControl } from "./reply.js";

const PAUSE_MS = 500;
const PROTECTION = { off: "Protection stays off", starts: "Protection would start", on: "Protection is on" };
// Under a policy that hides some types without waiting for the trigger.
const EARLY = { partial: { off: "Protection stays partial", starts: "Full protection would start" }, full: { off: PROTECTION.on } };
const WITHOUT_FILES = "Typed text only. Your files are checked when you send, and may raise the score.";
const WITH_PASSAGES = "After it, from your team’s articles, which count in the score";
const REFUSED = "Nothing: this policy refuses a draft that holds a blocked value.";
const REFUSED_UNREAD = "Nothing: this policy refuses this draft.";

const [panel, box, picker] = ["preview", "draft", "policy"].map(byId);
let timer;
// Counts changes, so that an answer about an older draft is dropped.
let version = 0;
let isAsking = false;

function schedule() {
  version += 1;
  clearTimeout(timer);
  if (hasEnded() || box.value.trim() === "") return show(null);
  panel.setAttribute("aria-busy", "true");
  timer = setTimeout(ask, PAUSE_MS);
}

async function ask() {
  if (isAsking) return schedule();
  const asked = version;
  isAsking = true;
  // A failure is shown, because a missing panel means that nothing was detected.
  const draft = { text: box.value, replaces: box.dataset.replaces ?? "", policy: picker?.value ?? "" };
  const content = await post(`${location.pathname}preview/`, draft)
    .then(describe)
    .catch((error) => summary("No preview", error.message));
  isAsking = false;
  if (asked === version) show(content);
}

function show(content) {
  fill(panel, content);
  panel.hidden = !content;
  panel.removeAttribute("aria-busy");
}

function describe({ parts: found, fates, score, band, protection, sent, passages, hiding, known_values: known, unread_languages: unread }) {
  const parts = found.map((part) => ({ ...part, fate: fates[part.value] }));
  if (![...parts, ...(passages ?? [])].some((part) => part.type) && protection !== "starts" && !unread) return null;
  const badge = element("span", { class: "badge", "data-band": band }, `${formatScore(score)} ${capitalise(band)}`);
  const detected = markParts(parts, (part) => (part.fate === "clear" ? `${part.label} · not hidden yet` : caption(part)));
  for (const [at, { value, fate }] of parts.entries()) {
    if (known.includes(value) && ["hidden", "shared"].includes(fate)) makeControl(detected[at]);
  }
  const state = EARLY[protectionOf(hiding, false)]?.[protection] ?? PROTECTION[protection];
  const texts = [text("Detected", detected), text("The model would see", sent ? markParts(sent) : unread ? REFUSED_UNREAD : REFUSED)];
  const caveat = element("p", { class: "preview-caveat" }, WITHOUT_FILES);
  return [summary("If you send this", badge, state), unread ? unreadNotice(unread) : null, caveat, element("dl", {}, texts), passages && element("dl", {}, text(WITH_PASSAGES, markParts(passages)))];
}

function unreadNotice(languages) {
  const words = `CAMP does not read ${languages}, so it may miss names, passwords and other details in that text.`;
  return element("div", { class: "notice unread", "data-tone": "warning" }, icon("alert"), element("p", {}, words));
}

const summary = (lead, ...rest) => element("p", { class: "preview-summary" }, element("strong", {}, lead), ...rest);

const text = (name, content) => element("div", {}, element("dt", {}, name), element("dd", { dir: "auto" }, content));

box.addEventListener("input", schedule);
picker?.addEventListener("change", schedule);
for (const name of ["session-changed", "session-erased", "signed-out", "signed-in"]) addEventListener(name, schedule);
schedule();
