import { element } from "./dom.js";

/** A text's parts as nodes, each detected value highlighted in its group's colour with a caption beside it. */
export function markParts(parts, captionOf = (part) => part.label) {
  return parts.map((part) => {
    if (!part.type) return part.text;
    const data = { "data-type": part.type, "data-group": part.group, "data-form": part.form, "data-value": part.value, "data-fate": part.fate };
    return element("mark", { class: "mark", ...data, "data-caption": captionOf(part) }, part.text);
  });
}

export const plainText = (parts) => parts.map((part) => part.text).join("");
