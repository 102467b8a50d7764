/** How far the screening of a long text has come. */
import { element } from "../core/dom.js";
import { formatCount } from "../core/format.js";

// As the server has it: from this length on, it reports progress.
export const LONG_TEXT = 5000;

export const sizeOf = ({ text, files }) => files.reduce((sum, file) => sum + [...file.text].length, [...text].length);

export function progressElement(size) {
  const words = `Checking ${formatCount(size)} characters`;
  return element("p", { class: "checking" }, `${words}…`, element("progress", { "aria-label": words }), element("span"));
}

export function showProgress(root, { done, waiting }) {
  const bar = root.querySelector(".checking progress");
  if (!bar) return;
  bar.value = done;
  bar.nextSibling.textContent = waiting ? "Waiting behind another long text" : `${Math.round(100 * done)}%`;
}
