/** The files of the draft. The server reads each into text, which stays in this page's memory until it is sent. */
import { byId, element, fill, icon } from "../core/dom.js";
import { formatCount } from "../core/format.js";
import { post } from "../core/http.js";
import { announce, clearProblem, showProblem } from "./notices.js";
import { askForReview, needsReview, review, reviewButton } from "./picture_review.js";

export class Files {
  // A file that is still being read has no text yet.
  #held = [];
  #limits;
  #onChange;

  constructor({ limits, onChange }) {
    this.#limits = limits;
    this.#onChange = onChange;
    const picker = byId("file-picker");
    byId("attach").addEventListener("click", () => picker.click());
    picker.addEventListener("change", () => {
      this.#addAll(picker.files);
      picker.value = "";
    });
    for (const name of ["dragover", "dragleave", "drop"]) addEventListener(name, (event) => this.#onDrag(event));
    byId("draft").addEventListener("paste", (event) => this.#onPaste(event));
  }

  get isEmpty() {
    return this.#held.length === 0;
  }

  get isReading() {
    return this.#held.some((file) => file.text === undefined);
  }

  /** Show the first text from a picture that the agent has yet to check. False if there is none. */
  startReview() {
    const file = this.#held.find(needsReview);
    if (file) this.#review(file);
    return Boolean(file);
  }

  takeAll() {
    const files = this.#held;
    this.#keep([]);
    return files;
  }

  restore(files) {
    this.#keep([...files, ...this.#held]);
  }

  #onDrag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    byId("composer").classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") this.#addAll(event.dataTransfer.files);
  }

  #onPaste(event) {
    // Office programs copy a picture of the selection along with its text.
    if (event.clipboardData.files.length === 0 || event.clipboardData.getData("text/plain")) return;
    event.preventDefault();
    this.#addAll(event.clipboardData.files);
  }

  async #review(file) {
    await review(file);
    this.#keep(this.#held);
    byId("draft").focus();
  }

  #addAll(files) {
    clearProblem();
    const problems = [];
    for (const file of [...files]) {
      this.#add(file).catch((error) => {
        problems.push(`${file.name}: ${error.message}`);
        showProblem(problems.join("\n"));
      });
    }
    byId("draft").focus();
  }

  async #add(file) {
    const { bytes, characters, count } = this.#limits;
    if (file.size > bytes) throw new Error(`The file is over the limit of ${bytes / 2 ** 20} MB.`);
    if (this.#held.length >= count) throw new Error(`A message takes up to ${count} files.`);
    const [entry, fields] = [{ name: file.name }, new FormData()];
    fields.set("file", file);
    this.#keep([...this.#held, entry]);
    try {
      const { text, unread_languages: unread, unread_parts: unreadParts = [], review: pieces } = await post(byId("file-picker").dataset.url, fields);
      if (this.#held.reduce((sum, other) => sum + lengthOf(other.text ?? ""), lengthOf(text)) > characters) {
        throw new Error(`A message's files may hold ${formatCount(characters)} characters between them. Send this one next.`);
      }
      Object.assign(entry, { text, unread, unreadParts });
      askForReview(entry, pieces, file);
      announce(`${file.name} is attached.${pieces ? " Check its text before you send." : ""}${unread ? ` CAMP does not read its ${unread}.` : ""} ${unreadParts.join(" ")}`.trim());
    } finally {
      this.#keep(this.#held.filter((other) => other !== entry || entry.text !== undefined));
    }
  }

  #keep(files) {
    this.#held = files;
    fill(byId("files"), files.map((file) => this.#chip(file)));
    this.#onChange();
    dispatchEvent(new CustomEvent("files-changed", { detail: files.filter((file) => file.text !== undefined) }));
  }

  #chip(file) {
    const attributes = { class: "button quiet compact square", type: "button", "aria-label": `Remove ${file.name}` };
    const remove = element("button", attributes, icon("close"));
    remove.addEventListener("click", () => {
      this.#keep(this.#held.filter((other) => other !== file));
      byId("draft").focus();
    });
    const state =
      file.text === undefined
        ? element("progress", { "aria-label": `Reading ${file.name}` })
        : element("span", { class: "muted" }, `${formatCount(lengthOf(file.text))} characters`);
    const unread = file.unread && element("span", { class: "badge", "data-tone": "warning" }, `${file.unread}: not read`);
    const gaps = file.unreadParts?.length > 0 && element("p", { class: "unread-parts", tabindex: 0 }, file.unreadParts.join("\n"));
    const warning = gaps && element("span", { class: "badge", "data-tone": "warning" }, "Partly read");
    const name = element("span", { class: "truncate" }, file.name);
    const check = reviewButton(file, () => this.#review(file));
    return element("li", { class: gaps && "partly-read" }, name, unread || state, warning, check, remove, gaps);
  }
}

const lengthOf = (text) => [...text].length;
