import { LONG_TEXT, sizeOf } from "./progress.js";

const RESEND_MS = 10_000;
// A copy of a long message may reach another worker, which would screen it too.
const MS_A_CHARACTER = 0.5;
const AFTER_PROGRESS_MS = 30_000;

/**
 * Messages that the server has not confirmed yet. They go one at a time, in order, and again under the same
 * id until confirmed. They hold text as typed, so they live in memory and never in the browser's storage.
 */
export class Outbox {
  #waiting = [];
  #givenBack;
  #timer;
  #transmit;
  #onChange;

  constructor({ transmit, onChange }) {
    this.#transmit = transmit;
    this.#onChange = onChange;
  }

  get isEmpty() {
    return this.#waiting.length === 0;
  }

  has(id) {
    return this.#waiting.some((message) => message.id === id);
  }

  add({ text, replaces, files }) {
    const message = { id: this.#givenBack?.id, text, replaces, files };
    // One copy of a message can be refused while another is on its way, so the same message keeps its id.
    if (JSON.stringify(message) === JSON.stringify(this.#givenBack)) this.#givenBack = undefined;
    else message.id = randomUuid();
    this.#keep([...this.#waiting, message]);
  }

  confirm(id) {
    if (this.#givenBack?.id === id) this.#givenBack = undefined;
    if (this.has(id)) this.#keep(this.#waiting.filter((message) => message.id !== id));
  }

  /** The server is at work on this message. Returns whether it is the one that is on its way from here. */
  noteProgress(id) {
    if (this.#waiting[0]?.id !== id) return false;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), AFTER_PROGRESS_MS);
    return true;
  }

  /** Give up on everything waiting, and return it. */
  takeAll() {
    const messages = this.#waiting;
    this.#givenBack = messages[0];
    this.#keep([]);
    return messages;
  }

  flush() {
    clearTimeout(this.#timer);
    if (this.isEmpty) return;
    const size = sizeOf(this.#waiting[0]);
    this.#timer = setTimeout(() => this.flush(), RESEND_MS + (size < LONG_TEXT ? 0 : size * MS_A_CHARACTER));
    this.#transmit({ type: "send", ...this.#waiting[0] });
  }

  #keep(messages) {
    const hasNewHead = messages[0] !== this.#waiting[0];
    this.#waiting = messages;
    this.#onChange(messages);
    if (hasNewHead) this.flush();
  }
}

// crypto.randomUUID is missing on plain http.
function randomUuid() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
