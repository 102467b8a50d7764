import { byId } from "../core/dom.js";
import { formatCount } from "../core/format.js";
import { isComposing } from "../core/keys.js";
import { Files } from "./files.js";
import { clearProblem, showProblem } from "./notices.js";

/** The box that the agent writes in: its draft, its limit, and editing an earlier turn. */
export class Composer {
  #box = byId("draft");
  #files;
  #limit;
  #onSend;
  #onEdit;
  #locked = false;
  // The turn that the box's text would replace, if any, and that turn's own text.
  #edit = {};
  // The drafts and edits that made way for another, each as { index, original, text }. The last comes back first.
  #setAside = [];

  constructor({ limit, fileLimits, onSend, onEdit }) {
    this.#files = new Files({ limits: fileLimits, onChange: () => this.#refresh() });
    this.#limit = limit;
    this.#onSend = onSend;
    this.#onEdit = onEdit;
    this.#box.addEventListener("input", () => this.#refresh());
    this.#box.addEventListener("keydown", (event) => this.#onKey(event));
    byId("editing").querySelector("button").addEventListener("click", () => this.#finish());
    byId("composer").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
    addEventListener("resize", () => this.#refresh());
    this.#refresh();
  }

  get hasDraft() {
    return this.#box.value.trim() !== "" || !this.#files.isEmpty;
  }

  get holdsWork() {
    return this.hasDraft || this.#setAside.length > 0;
  }

  focus() {
    this.#box.focus();
  }

  /** Put a prompt's text in the place of the command that called it up, or else before whatever the box holds. */
  insert(text, command) {
    const draft = this.#box.value;
    const { start, typed } = command && draft.startsWith(command.typed, command.start) ? command : { start: 0, typed: "" };
    const [before, after] = [draft.slice(0, start), draft.slice(start + typed.length).replace(/^ *\n{0,2}/, "")];
    // A text that ends in a colon waits for more.
    const upToCaret = before + text + (after || text.endsWith(":") ? "\n\n" : "");
    this.#write(upToCaret + after);
    this.#box.setSelectionRange(upToCaret.length, upToCaret.length);
  }

  /** Take up the edit of a turn, where it was left if it was begun. Without an index, the new message. */
  edit(index, original = "") {
    const drafts = this.#drafts();
    this.#setAside = drafts.filter((draft) => draft.index !== index);
    this.#open(drafts.find((draft) => draft.index === index) ?? { index, original, text: original });
  }

  /** Take back messages that were not sent, without losing anything typed since. */
  restore(messages) {
    this.#files.restore(messages.flatMap((message) => message.files));
    for (const { replaces, text } of messages.toReversed()) {
      this.edit(replaces);
      this.#write([text, this.#box.value].filter(Boolean).join("\n\n"));
    }
  }

  /** Stop sending, leaving all that was typed in the box to be copied. */
  lock() {
    this.#locked = true;
    const text = this.#drafts().reverse().map((draft) => draft.text).join("\n\n");
    this.#setAside = [];
    this.#open({ text });
  }

  unlock() {
    this.#locked = false;
    this.#refresh();
  }

  // An edit that has changed nothing is not worth keeping.
  #drafts() {
    const { index, original = "" } = this.#edit;
    const text = this.#box.value;
    return text === original || text === "" ? [...this.#setAside] : [...this.#setAside, { index, original, text }];
  }

  #onKey(event) {
    if (isComposing(event)) return;
    if (event.key === "Escape" && this.#edit.index !== undefined) this.#finish();
    if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      this.#submit();
    }
  }

  #submit() {
    if (this.#locked || !this.hasDraft || this.#files.isReading || this.#files.startReview()) return;
    const length = this.#length();
    if (length > this.#limit) {
      const [actual, limit] = [length, this.#limit].map(formatCount);
      showProblem(`That is ${actual} characters, and the limit is ${limit}. Shorten it, or send it in parts.`);
      return;
    }
    const message = { text: this.#box.value, replaces: this.#edit.index, files: this.#files.takeAll() };
    clearProblem();
    this.#finish();
    this.#onSend(message);
  }

  #finish() {
    this.#open(this.#setAside.pop() ?? { text: "" });
  }

  #open({ index, original, text }) {
    this.#edit = { index, original };
    this.#box.dataset.replaces = index ?? "";
    byId("editing").hidden = index === undefined;
    byId("edit-waiting").hidden = this.#setAside.every((draft) => draft.index === undefined);
    this.#onEdit(index);
    this.#write(text);
  }

  #write(text) {
    this.#box.value = text;
    this.#box.dispatchEvent(new Event("input"));
    this.focus();
  }

  // In code points, as the server counts.
  #length() {
    return [...this.#box.value].length;
  }

  #refresh() {
    const [length, counter] = [this.#length(), byId("counter")];
    counter.hidden = length < this.#limit * 0.9;
    counter.textContent = `${formatCount(length)} / ${formatCount(this.#limit)}`;
    counter.dataset.tone = length > this.#limit ? "danger" : "";
    byId("send").disabled = this.#locked || !this.hasDraft || this.#files.isReading;
    this.#box.style.height = "auto";
    this.#box.style.height = `${this.#box.scrollHeight + 1}px`;
  }
}
