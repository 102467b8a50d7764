/** The dialog that asks for a prompt's fields. */
import { openDialog } from "../core/dialogs.js";
import { byId, element, fill } from "../core/dom.js";
import { isComposing } from "../core/keys.js";

const [dialog, holder] = ["prompt-dialog", "prompt-fields"].map(byId);
const controls = () => [...holder.querySelectorAll(".input")];
// By prompt and then by field: what was typed and not yet inserted. It is there again when the prompt is next chosen.
const unfinished = new Map();

export const isFilling = () => dialog.open && unfinished.size > 0;

/** Resolves to the finished text, or to undefined if the agent backs out. */
export async function filledIn(prompt, { fixed, slots, fields }) {
  if (fields.length === 0) return fixed[0];
  const values = () => controls().map((control) => control.value.trim());
  const woven = (fillers) => fixed.flatMap((text, place) => (place < slots.length ? [text, fillers[slots[place]]] : [text]));
  const showResult = () => {
    const shown = values().map((value, place) => value || (fields[place].is_required ? `[${fields[place].label}]` : ""));
    fill(byId("prompt-result"), woven(shown).map((text, place) => (place % 2 ? element("mark", {}, text) : text)));
  };
  byId("prompt-heading").textContent = prompt.name;
  fill(holder, fields.map((field) => row(field, unfinished.get(prompt.id)?.get(field.label))));
  holder.oninput = () => {
    unfinished.set(prompt.id, new Map(controls().map((control, place) => [fields[place].label, control.value])));
    showResult();
  };
  showResult();
  const text = (await openDialog(dialog)) ? woven(values()).join("").trim() : undefined;
  if (text !== undefined) unfinished.delete(prompt.id);
  for (const node of [holder, byId("prompt-result")]) fill(node);
  return text;
}

function row({ label, suggestions, is_required: isRequired }, typed) {
  const isChoice = suggestions.length > 1;
  const control = isChoice
    ? element("select", { class: "input" }, suggestions.map((choice) => element("option", { value: choice }, choice)))
    : element("textarea", { class: "input", rows: 1, dir: "auto", autocomplete: "off", spellcheck: "false", required: isRequired });
  control.value = typed === undefined || (isChoice && !suggestions.includes(typed)) ? (suggestions[0] ?? "") : typed;
  const isOptional = !isRequired && suggestions.length === 0;
  return element("label", { class: "field" }, element("span", { dir: "auto" }, label, isOptional && " (optional)"), control);
}

// Enter goes on to the next field that needs a value, and inserts once none is left.
holder.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
  event.preventDefault();
  if (event.repeat) return;
  const missing = controls().find((control) => !control.validity.valid);
  if (missing && missing !== event.target) missing.focus();
  else dialog.querySelector("[value=insert]").click();
});
