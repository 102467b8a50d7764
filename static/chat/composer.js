import { byId } from "../core/dom.js";
import { formatCount } from "../core/format.js";
import { Files } from "./files.js";
import { clearProblem, showProblem } from "./notices.js";

// Safari ends a composition before the Enter that confirmed it arrives, with only this code to tell.
const COMPOSING_KEY_CODE = 229;

/** The box that the agent writes in: its draft, its limit, and editing an earlier turn. */
export class Composer {
  #box = byId("draft");
  #files;
  #limit;
  #onSend;
  #onEdit;
  #locked = false;
  // While editing: the turn to replace, and the draft that was set aside for it.
  #edit = null;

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

  focus() {
    this.#box.focus();
  }

  /** Put a text before whatever the box holds. */
  prepend(text) {
    this.#write(this.hasDraft ? `${text.trimEnd()}\n\n${this.#box.value}` : text);
  }

  edit(index, text) {
    this.#setEdit({ index, draft: this.#edit?.draft ?? this.#box.value });
    this.#write(text);
  }

  /** Take back messages that were not sent, without losing anything typed since. */
  restore(messages) {
    if (messages.length === 0) return;
    this.#files.restore(messages.flatMap((message) => message.files));
    const [first] = messages;
    if (messages.length === 1 && first.replaces !== undefined && !this.#edit) this.edit(first.replaces, first.text);
    else this.prepend(messages.map((message) => message.text).join("\n\n"));
  }

  /** Stop sending for good, leaving every draft in the box to be copied. */
  lock() {
    this.#locked = true;
    if (this.#edit?.draft) this.#write(`${this.#box.value}\n\n${this.#edit.draft}`);
    this.#setEdit(null);
    this.#refresh();
  }

  #onKey(event) {
    if (event.isComposing || event.keyCode === COMPOSING_KEY_CODE) return;
    if (event.key === "Escape" && this.#edit) this.#finish();
    if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      this.#submit();
    }
  }

  #submit() {
    if (this.#locked || !this.hasDraft || this.#files.isReading) return;
    const length = this.#length();
    if (length > this.#limit) {
      const [actual, limit] = [length, this.#limit].map(formatCount);
      showProblem(`That is ${actual} characters, and the limit is ${limit}. Shorten it, or send it in parts.`);
      return;
    }
    const message = { text: this.#box.value, replaces: this.#edit?.index, files: this.#files.takeAll() };
    clearProblem();
    this.#finish();
    this.#onSend(message);
  }

  #finish() {
    this.#write(this.#edit?.draft ?? "");
    this.#setEdit(null);
  }

  #setEdit(edit) {
    this.#edit = edit;
    this.#box.dataset.replaces = edit?.index ?? "";
    byId("editing").hidden = !edit;
    this.#onEdit(edit?.index);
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
