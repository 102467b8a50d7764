import { byId, element, fill, icon } from "../core/dom.js";
import { capitalise, formatCount, formatScore } from "../core/format.js";
import { post, postWithProgress } from "../core/http.js";
import { showParts } from "../core/long_text.js";
import { markParts, plainText, unpack } from "../core/marks.js";
import { caption } from "./fates.js";
import { protectionOf } from "./hiding.js";
import { hasEnded } from "./notices.js";
import { LONG_TEXT, progressElement, showProgress, sizeOf } from "./progress.js";
import { makeControl } from "./reply.js";
import { seed } from "./session.js";

const PAUSE_MS = 500;
// A long text costs the server seconds, so its preview waits this much more.
const LONGER_PAUSE_MS = 1000;
const PROTECTION = { off: "Protection stays off", starts: "Protection would start", on: "Protection is on" };
// Under a policy that hides some types without waiting for the trigger.
const EARLY = { partial: { off: "Protection stays partial", starts: "Full protection would start" }, full: { off: PROTECTION.on } };
const TYPED_ONLY = "Typed text only, so far. Your files may raise the score.";
const WITH_PASSAGES = "After it, from your team’s articles, which count in the score";
const REFUSED = "Nothing: this policy refuses a draft that holds a blocked value.";
const REFUSED_UNREAD = "Nothing: this policy refuses this draft.";

const [panel, box, picker] = ["preview", "draft", "policy"].map(byId);
let files = [];
let revision;
let timer;
// Ended by each change, so that an answer about an older draft is dropped.
let current = new AbortController();
let isAsking = false;

const draftSize = () => sizeOf({ text: box.value, files });

function schedule() {
  current.abort();
  current = new AbortController();
  clearTimeout(timer);
  if (hasEnded() || (box.value.trim() === "" && files.length === 0)) return show(null);
  panel.setAttribute("aria-busy", "true");
  timer = setTimeout(ask, PAUSE_MS);
}

async function ask() {
  if (isAsking) return schedule();
  const [{ signal }, size, url] = [current, draftSize(), `${location.pathname}preview/`];
  const typed = { text: box.value, replaces: box.dataset.replaces ?? "", policy: picker?.value ?? "", seed, packed: true };
  const whole = { ...typed, files: JSON.stringify(files) };
  if (size < LONG_TEXT) return askBriefly(url, whole, signal, show);

  // What was typed need not wait for its files.
  const showWaiting = (content) => show([progressElement(size), content && element("p", { class: "preview-caveat" }, TYPED_ONLY), content].flat());
  if (typed.text.trim() && typed.text.length < LONG_TEXT) await askBriefly(url, typed, signal, showWaiting);
  else showWaiting(null);
  await new Promise((resume) => setTimeout(resume, LONGER_PAUSE_MS));
  if (signal.aborted) return;
  const onProgress = (progress) => showProgress(panel, progress);
  const content = await postWithProgress(url, whole, { signal, onProgress }).then(describe).catch(describeFailure);
  if (!signal.aborted) show(content);
}

async function askBriefly(url, draft, signal, onAnswer) {
  isAsking = true;
  const content = await post(url, draft).then(describe).catch(describeFailure);
  isAsking = false;
  if (!signal.aborted) onAnswer(content);
}

// A failure is shown, because a missing panel means that nothing was detected.
const describeFailure = (error) => summary("No preview", error.message);

function show(content) {
  fill(panel, content);
  panel.hidden = !content;
  panel.removeAttribute("aria-busy");
}

function describe({ fates, score, band, protection, hiding, known_values: known, unread_languages: unread, characters_used: used, ...packed }) {
  const [parts, sent, passages] = [packed.parts, packed.sent, packed.passages].map((each) => each && unpack(each));
  const withFate = (part) => ({ ...part, fate: fates[part.value] });
  const isNews = [...parts, ...(passages ?? [])].some((part) => part.type) || protection === "starts" || unread;
  // A file's text is shown nowhere else, and a long wait must end in an answer.
  if (!isNews && files.length === 0 && draftSize() < LONG_TEXT) return null;
  const badge = element("span", { class: "badge", "data-band": band }, `${formatScore(score)} ${capitalise(band)}`);
  const drawDetected = (found) => {
    const own = found.map(withFate);
    const nodes = markParts(own, (part) => (part.fate === "clear" ? `${part.label} · not hidden yet` : caption(part)));
    for (const [at, { value, fate }] of own.entries()) {
      if (known.includes(value) && ["hidden", "shared"].includes(fate)) makeControl(nodes[at]);
    }
    return nodes;
  };
  const state = EARLY[protectionOf(hiding, false)]?.[protection] ?? PROTECTION[protection];
  const refusal = [{ text: unread ? REFUSED_UNREAD : REFUSED }];
  const texts = [text("Detected", parts, drawDetected), text("The model would see", sent ?? refusal, (own) => markParts(own.map(withFate), caption))];
  const warnings = [unread ? unreadNotice(unread) : null, used && shorteningNotice(used, parts)];
  return [summary("If you send this", badge, state), ...warnings, element("dl", {}, texts), passages && element("dl", {}, text(WITH_PASSAGES, passages))];
}

function unreadNotice(languages) {
  const words = `CAMP does not read ${languages}, so it may miss names, passwords and other details in that text.`;
  return warning("unread", words);
}

function shorteningNotice(used, parts) {
  const total = [...plainText(parts)].length;
  return warning("shortened", `The model has room for only the first ${formatCount(used)} of ${formatCount(total)} characters. The rest would not be sent.`);
}

const warning = (kind, words) => element("div", { class: `notice ${kind}`, "data-tone": "warning" }, icon("alert"), element("p", {}, words));

const summary = (lead, ...rest) => element("p", { class: "preview-summary" }, element("strong", {}, lead), ...rest);

const text = (name, parts, draw = markParts) => element("div", {}, element("dt", {}, name), showParts(element("dd", { dir: "auto" }), parts, draw));

box.addEventListener("input", schedule);
picker?.addEventListener("change", schedule);
addEventListener("files-changed", ({ detail }) => {
  files = detail;
  schedule();
});
addEventListener("session-changed", ({ detail }) => {
  // Every heartbeat says so, and a long preview would never end.
  if (detail !== revision || draftSize() < LONG_TEXT) schedule();
  revision = detail;
});
for (const name of ["session-erased", "signed-out", "signed-in"]) addEventListener(name, schedule);
schedule();
