/** The list of saved prompts that a "/" at the start of a line opens. The keyboard stays in the box throughout. */
import { announce, showProblem } from "../chat/notices.js";
import { byId, element, fill } from "../core/dom.js";
import { getJson } from "../core/http.js";
import { isComposing } from "../core/keys.js";
import { filledIn, isFilling } from "./filling.js";

const LONGEST_QUERY = 80;

const [box, menu, list, button] = ["draft", "prompt-menu", "prompt-options", "show-prompts"].map(byId);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Names that start with the query come first, then other names, then descriptions. */
function matching(prompts, query) {
  // "/ " and "//" are nobody's way to a prompt.
  if (/^[\s/]/.test(query)) return [];
  const words = folded(query).split(/\s+/);
  const hasAll = (text) => words.every((word) => folded(text).includes(word));
  const rank = ({ name }) => (folded(name).startsWith(folded(query)) ? 0 : hasAll(name) ? 1 : 2);
  return prompts.filter(({ name, description }) => hasAll(`${name} ${description}`)).sort((a, b) => rank(a) - rank(b));
}

export class PromptMenu {
  #composer;
  #prompts = JSON.parse(byId("prompt-list").textContent);
  // While it is open: where the slash stands, or for the button no such place.
  #opening = null;
  #shown = [];
  #active = 0;
  #isChoosing = false;

  constructor(composer) {
    this.#composer = composer;
    box.addEventListener("input", (event) => this.#onInput(event));
    // Before the composer's own keys.
    byId("composer").addEventListener("keydown", (event) => this.#onKey(event), { capture: true });
    for (const name of ["keyup", "click"]) box.addEventListener(name, () => this.#query() === null && this.#close());
    box.addEventListener("blur", ({ relatedTarget }) => menu.contains(relatedTarget) || this.#close());
    menu.addEventListener("focusout", ({ relatedTarget }) => relatedTarget === box || this.#close());
    for (const node of [menu, button]) node.addEventListener("mousedown", (event) => event.preventDefault());
    list.addEventListener("click", ({ target }) => this.#chooseShown(this.#placeOf(target)));
    list.addEventListener("pointermove", ({ target }) => this.#placeOf(target) >= 0 && this.#activate(this.#placeOf(target)));
    button.addEventListener("click", () => (menu.hidden ? this.#open({}) : this.#close()));
    for (const starter of document.querySelectorAll("[data-prompt]")) {
      const prompt = this.#prompts.find(({ id }) => String(id) === starter.dataset.prompt);
      starter.addEventListener("click", (event) => event.detail < 2 && this.#choose(prompt));
    }
    addEventListener("signed-out", () => this.#close());
  }

  get holdsWork() {
    return isFilling();
  }

  #onInput({ inputType = "", data }) {
    const slash = box.selectionStart - (data?.length ?? 0);
    // Not a paste, nor a message that comes back to be edited.
    const isTyped = ["insertText", "insertCompositionText"].includes(inputType);
    if (isTyped && data?.startsWith("/") && (slash === 0 || box.value[slash - 1] === "\n")) this.#open({ slash });
    else if (inputType && this.#opening?.slash !== undefined) this.#show();
    else this.#close();
  }

  #onKey(event) {
    if (isComposing(event) || event.target !== box) return;
    const isEnter = event.key === "Enter" && !event.shiftKey;
    // A held or doubled Enter must not send what the first one chose.
    if (isEnter && (this.#isChoosing || event.repeat)) return consume(event);
    if (menu.hidden) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") this.#close();
    else if (this.#shown.length === 0) return;
    else if (step) this.#activate((this.#active + step + this.#shown.length) % this.#shown.length);
    else if (isEnter || (event.key === "Tab" && !event.shiftKey)) this.#chooseShown(this.#active);
    else return;
    consume(event);
  }

  /** What stands between the slash and the caret. Null once the caret has left it. */
  #query() {
    if (!this.#opening) return null;
    const { slash } = this.#opening;
    if (slash === undefined) return "";
    const typed = box.value.slice(slash, box.selectionEnd);
    return typed.startsWith("/") && !typed.includes("\n") && typed.length <= LONGEST_QUERY + 1 ? typed.slice(1) : null;
  }

  async #open(opening) {
    box.focus();
    this.#opening = opening;
    this.#show();
    // Another tab or a colleague may have changed them. If this fails, choosing one says why.
    const { prompts } = await getJson(menu.dataset.url).catch(() => ({}));
    if (!prompts || JSON.stringify(prompts) === JSON.stringify(this.#prompts)) return;
    this.#prompts = prompts;
    this.#show(this.#shown[this.#active]?.id);
  }

  #show(activeId) {
    const query = this.#query();
    if (query === null) return this.#close();
    this.#shown = matching(this.#prompts, query);
    const count = this.#shown.length;
    // Past its first word it is a message, and the list keeps out of the way.
    menu.hidden = count === 0 && /\s/.test(query);
    list.hidden = count === 0;
    fill(list, this.#shown.map(option));
    const none = query ? "No saved prompt matches. Enter sends this as it stands." : "No saved prompts yet.";
    Object.assign(byId("prompt-none"), { hidden: count > 0, textContent: none });
    button.setAttribute("aria-expanded", !menu.hidden);
    this.#activate(Math.max(0, this.#shown.findIndex(({ id }) => id === activeId)));
    announce(count ? `${count} saved prompt${count === 1 ? "" : "s"}. Arrow keys move, Enter uses one, Escape closes.` : none);
  }

  #close() {
    this.#opening = null;
    menu.hidden = true;
    button.setAttribute("aria-expanded", false);
    box.removeAttribute("aria-activedescendant");
  }

  #placeOf(target) {
    return [...list.children].indexOf(target.closest("li"));
  }

  #activate(place) {
    this.#active = place;
    for (const [index, node] of [...list.children].entries()) node.setAttribute("aria-selected", index === place);
    const node = list.children[place];
    node?.scrollIntoView({ block: "nearest" });
    if (node) box.setAttribute("aria-activedescendant", node.id);
    else box.removeAttribute("aria-activedescendant");
  }

  #chooseShown(place) {
    if (!this.#shown[place]) return;
    const { slash } = this.#opening;
    this.#choose(this.#shown[place], slash === undefined ? undefined : { start: slash, typed: `/${this.#query()}` });
  }

  async #choose(prompt, command) {
    if (this.#isChoosing) return;
    this.#isChoosing = true;
    this.#close();
    try {
      const text = await filledIn(prompt, await getJson(`${menu.dataset.url}${prompt.id}/`));
      // Chromium hands the focus back from a dialog without a caret, so that keys would type nothing.
      box.blur();
      if (text === undefined) this.#composer.focus();
      else this.#composer.insert(text, command);
    } catch (error) {
      showProblem(error.message);
    } finally {
      this.#isChoosing = false;
    }
  }
}

function option({ id, name, description, audience }) {
  return element(
    "li",
    { id: `prompt-option-${id}`, role: "option" },
    element("strong", { class: "truncate", dir: "auto" }, name),
    element("span", { class: "muted truncate", dir: "auto" }, description),
    element("span", { class: "badge truncate" }, audience),
  );
}

function consume(event) {
  event.preventDefault();
  event.stopPropagation();
}
