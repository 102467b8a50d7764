/** The policy form: adding patterns and their types, blocking a type whole, and reading term lists from files. */
import { byId, fill, onAction } from "../core/dom.js";
import { post } from "../core/http.js";
import { tryIt } from "./try.js";
import "./what_if.js";

const form = byId("policy-form");
const TYPE_NAME = /^[A-Z][A-Z0-9_]*$/;

/** A copy of a <template>, with a word in its attributes replaced. */
function copyOf(id, replacements) {
  const node = byId(id).content.firstElementChild.cloneNode(true);
  for (const attribute of [node, ...node.querySelectorAll("*")].flatMap((part) => [...part.attributes])) {
    for (const [from, to] of Object.entries(replacements)) attribute.value = attribute.value.replaceAll(from, to);
  }
  return node;
}

function addPattern() {
  const total = form.elements["pattern-TOTAL_FORMS"];
  const pattern = copyOf("spare-pattern", { __prefix__: total.value++ });
  byId("patterns").append(pattern);
  pattern.querySelector("input").focus();
}

function removePattern(button) {
  const pattern = button.closest(".pattern");
  pattern.hidden = pattern.querySelector("[name$=DELETE]").checked = true;
  byId("add-pattern").focus();
  changed();
}

const typeInputs = () => [...form.querySelectorAll(".pattern:not([hidden]) [name$=entity]")];
const typeIn = (input) => input.value.trim().toUpperCase().replace(/\s+/g, "_");
const rowsOf = (name) => (TYPE_NAME.test(name) ? [...form.querySelectorAll(`[data-type="${name}"]`)] : []);
// The rows that each pattern's type had last, on the page or not. A renamed type starts from them.
const lastRows = new Map(typeInputs().map((input) => [input, rowsOf(typeIn(input))]));

function copySettings(from, to) {
  for (const control of to.querySelectorAll("[name]")) {
    const old = from.querySelector(`[name$="-${control.name.split("-").pop()}"]`);
    const isOffered = !control.options || [...control.options].some(({ value }) => value === old.value);
    if (isOffered) Object.assign(control, { value: old.value, checked: old.checked });
  }
}

function addRowsForNewTypes() {
  const names = typeInputs().map(typeIn);
  for (const { dataset } of byId("types-own").querySelectorAll(".type")) {
    if (!names.includes(dataset.type)) for (const row of rowsOf(dataset.type)) row.remove();
  }
  for (const input of typeInputs()) {
    const [name, before] = [typeIn(input), lastRows.get(input) ?? []];
    if (!TYPE_NAME.test(name) || rowsOf(name).length) continue;
    const label = name[0] + name.slice(1).toLowerCase().replaceAll("_", " ");
    for (const [spare, list] of [["spare-type", "types-own"], ["spare-weight", "weights"]]) {
      const row = copyOf(spare, { NEWTYPE: name, Newtype: label });
      fill(row.querySelector(".name"), label);
      byId(list).append(row);
    }
    before.forEach((row, at) => copySettings(row, rowsOf(name)[at]));
    lastRows.set(input, rowsOf(name));
  }
}

/** A type's grains are blocked together or not at all. */
function keepGrainsTogether(select) {
  for (const other of select.closest(".type").querySelectorAll("[name$=-when]")) {
    if ([select.value, other.value].includes("blocked")) other.value = select.value;
  }
}

async function addTerms(input) {
  const [box, status] = [byId(input.dataset.termsFor), input.parentElement.nextElementSibling];
  const fields = new FormData();
  fields.set("file", input.files[0]);
  fields.set("existing", box.value);
  try {
    const { text, count } = await post(form.dataset.termsUrl, fields);
    box.value = text;
    status.className = "hint";
    fill(status, `Read ${count} term${count === 1 ? "" : "s"}. Check them above, then save.`);
    changed();
  } catch (error) {
    status.className = "fault";
    fill(status, error.message);
  }
  input.value = "";
}

function changed() {
  byId("unsaved").hidden = false;
  addRowsForNewTypes();
  tryIt();
}

byId("add-pattern").addEventListener("click", addPattern);
onAction(byId("patterns"), { remove: removePattern });
form.addEventListener("input", ({ target }) => target.matches("[name$=-when]") && keepGrainsTogether(target));
form.addEventListener("input", ({ target }) => (target.dataset.termsFor ? addTerms(target) : changed()));
form.addEventListener("submit", () => (byId("unsaved").hidden = true));
addEventListener("beforeunload", (event) => byId("unsaved").hidden || event.preventDefault());
