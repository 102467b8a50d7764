/** A drawn reply, or a part of one, as another program should get it: plain HTML, and plain text. */
import { element } from "../core/dom.js";

const CONTROLS = "button, span.restored";
const BLOCKS = "p, h1, h2, h3, h4, h5, h6, ul, ol, pre, blockquote, table, hr";
const KEPT_ATTRIBUTES = ["href", "start"];
// Mail programs bring no style sheet, and would draw a table without lines.
const TABLE_LINES = { border: 1, cellpadding: 4, cellspacing: 0 };

export function pasteable(holder) {
  const clean = element("div", { dir: "auto" }, withoutMarks(holder));
  return { html: clean.outerHTML, text: blocksIn(clean).join("\n\n") };
}

function withoutMarks(parent) {
  return [...parent.childNodes].flatMap((node) => {
    if (node instanceof Text) return node.data;
    if (node.matches(CONTROLS)) return [];
    if (node.matches("mark")) return node.closest("pre") ? node.textContent : withBreaks(node.textContent);
    const kept = Object.fromEntries(KEPT_ATTRIBUTES.map((name) => [name, node.getAttribute(name)]));
    return element(node.localName, node.matches("table") ? TABLE_LINES : kept, withoutMarks(node));
  });
}

// A restored value, such as an address, may have several lines.
const withBreaks = (text) => text.split(/\r?\n/).flatMap((line, at) => (at ? [element("br"), line] : line));

/** The text of each block. In a tight list, words stand beside blocks with no paragraph around them. */
function blocksIn(parent) {
  const blocks = [];
  let words = "";
  for (const node of parent.childNodes) {
    if (node.matches?.(BLOCKS)) {
      blocks.push(words.trim(), blockText(node));
      words = "";
    } else words += inlineText(node);
  }
  return [...blocks, words.trim()].filter(Boolean);
}

function blockText(node) {
  switch (node.localName) {
    case "pre":
      return node.textContent.replace(/\n$/, "");
    case "hr":
      return "---";
    case "blockquote":
      return blocksIn(node).join("\n\n").replace(/^/gm, "> ");
    case "table":
      return [...node.rows].map((row) => [...row.cells].map(cellText).join(" | ")).join("\n");
    case "ul":
    case "ol":
      return [...node.children].map((item, at) => itemText(item, node.matches("ol") ? `${node.start + at}. ` : "- ")).join("\n");
    default:
      return wordsIn(node).trim();
  }
}

const cellText = (cell) => wordsIn(cell).trim().replaceAll("\n", ", ");

const itemText = (item, marker) => marker + blocksIn(item).join("\n").replace(/\n(?=.)/g, `\n${" ".repeat(marker.length)}`);

const wordsIn = (node) => [...node.childNodes].map(inlineText).join("");

function inlineText(node) {
  // The renderer's own line ends, which follow a tag.
  if (node instanceof Text) return node.data.replaceAll("\n", "");
  if (node.matches("br")) return "\n";
  const words = wordsIn(node);
  // Without a sign, a price that was struck out would read as one that stands.
  if (node.matches("s")) return `~~${words}~~`;
  if (!node.matches("a[href]")) return words;
  const address = node.getAttribute("href").replace(/^(mailto|tel):/i, "");
  return !words || [words, encodeURI(words.toWellFormed())].includes(address) ? words || address : `${words} (${address})`;
}
