/** Text that was read from a picture waits for the agent to check it. */
import { openDialog } from "../core/dialogs.js";
import { byId, element, fill } from "../core/dom.js";

// By attached file. Not on the file itself, which goes to the server with its message.
const reviews = new WeakMap();

/** `pieces` make up the file's text. Those with a `part` came from pictures. */
export function askForReview(file, pieces, original) {
  if (pieces) reviews.set(file, { pieces, original: original.type.startsWith("image/") && original, isDone: false });
}

export const needsReview = (file) => reviews.get(file)?.isDone === false;

export function reviewButton(file, onClick) {
  if (!reviews.has(file)) return null;
  const [words, look] = needsReview(file) ? ["Check text", "primary"] : ["Edit text", "quiet"];
  const button = element("button", { class: `button compact ${look}`, type: "button", "aria-label": `${words} of ${file.name}` }, words);
  button.addEventListener("click", onClick);
  return button;
}

/** Corrections are kept however the dialog closes. Only its button counts as having checked them. */
export async function review(file) {
  const state = reviews.get(file);
  const fields = state.pieces.filter((piece) => piece.part).map((piece) => field(file, piece));
  fill(byId("picture-texts"), state.original && picture(state.original), fields);
  const closed = openDialog(byId("picture-review"));
  ignoreSecondClick();
  // Not on a button, which a second Enter would press.
  const first = byId("picture-texts").querySelector("textarea");
  first.setSelectionRange(0, 0);
  first.focus({ preventScroll: true });
  if (await closed) state.isDone = true;
  file.text = state.pieces.map((piece) => piece.text).join("");
  fill(byId("picture-texts"));
  ignoreSecondClick();
}

/** By a double click's second half, "Use this text" or Send may be under the pointer. */
function ignoreSecondClick() {
  addEventListener("click", (event) => event.detail > 1 && event.preventDefault(), { capture: true, once: true });
}

function field(file, piece) {
  // Form restore writes text to disk, and some spell checkers send it to their maker.
  const box = element("textarea", { class: "input", rows: 8, dir: "auto", autocomplete: "off", spellcheck: "false" });
  box.value = piece.text.replace(/^\n|\n$/g, "");
  box.addEventListener("input", () => (piece.text = `\n${withoutEndMark(box.value)}\n`));
  return element("label", { class: "field" }, `${file.name}: ${piece.part}`, box);
}

/** Long numbers are blocked up to that mark. The server drops NULs and half characters, so they could hide one. */
const withoutEndMark = (text) => text.replace(/[\0\p{Cs}]/gu, "").replaceAll(byId("picture-texts").dataset.endMark, "\n");

function picture(original) {
  const [image, reader] = [element("img", { alt: "The picture that was read" }), new FileReader()];
  const frame = element("div", { class: "picture-original", role: "group", "aria-label": "Original", tabindex: 0 }, image);
  // Most browsers cannot show a TIFF.
  image.addEventListener("error", () => frame.remove());
  reader.addEventListener("error", () => frame.remove());
  reader.addEventListener("load", () => (image.src = reader.result));
  reader.readAsDataURL(original);
  return frame;
}
