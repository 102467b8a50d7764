import { element } from "./dom.js";

/** A text's parts as nodes, each detected value highlighted in its group's colour with a caption beside it. */
export function markParts(parts, captionOf = (part) => part.label) {
  return parts.map((part) => {
    if (!part.type) return part.text;
    const data = { "data-type": part.type, "data-group": part.group, "data-form": part.form, "data-value": part.value, "data-fate": part.fate };
    return element("mark", { class: "mark", ...data, "data-caption": captionOf(part) }, part.text);
  });
}

/** The parts that `packed` in sessions_app/core/parts.py was given. A socket's news is not packed until its first `sync` is read. */
export function unpack(packed, name = "value") {
  if (Array.isArray(packed)) return packed;
  const { texts, own, kind, kinds } = packed;
  const blanks = kinds.map((about) => about.type && { ...about, text: "", [name]: null });
  return texts.map((text, at) => {
    if (!blanks[kind[at]]) return { text };
    // Copying an object and setting fields that it has is far quicker than adding them.
    const part = { ...blanks[kind[at]] };
    part.text = text;
    part[name] = own[at];
    return part;
  });
}

export const plainText = (parts) => parts.map((part) => part.text).join("");
