/**
 * A reply's HTML in an element, changed only from where it differs, so that a selection before that point stays.
 * The HTML is Markdown that the server rendered: every tag is closed, and every other angle bracket is escaped.
 */
const TOKEN = /<[^>]*>|[^<]+/g;
const CHARACTERS = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };
const WITHOUT_END_TAG = new Set(["br", "hr"]);

export class Drawing {
  #html = "";
  // For each tag and text: where it lies in the HTML, the element that was open there, and the nodes that it added.
  #parts = [];
  #open;
  #onClosed;

  /** onClosed(element) may give nodes to put after the element. */
  constructor(root, onClosed) {
    this.#open = root;
    this.#onClosed = onClosed;
  }

  draw(html) {
    if (html === this.#html) return;
    const same = commonStart(this.#html, html);
    while (this.#parts.at(-1)?.start >= same) this.#undo();
    if (this.#parts.at(-1)?.end > same && !this.#parts.at(-1).isText) this.#undo();
    const last = this.#parts.at(-1);
    if (last?.isText) rewrite(last, html);
    const from = last?.end ?? 0;
    for (const { 0: token, index } of html.slice(from).matchAll(TOKEN)) {
      const about = { start: from + index, end: from + index + token.length, isText: token[0] !== "<", open: this.#open };
      this.#parts.push({ ...about, nodes: this.#add(token) });
    }
    this.#html = html;
  }

  #undo() {
    const { open, nodes } = this.#parts.pop();
    for (const node of nodes) node.remove();
    this.#open = open;
  }

  #add(token) {
    const open = this.#open;
    if (token.startsWith("</")) {
      const after = this.#onClosed(open) ?? [];
      open.after(...after);
      this.#open = open.parentElement;
      return after;
    }
    const node = open.appendChild(token[0] === "<" ? elementOf(token) : new Text(unescaped(token)));
    if (node instanceof Element && !WITHOUT_END_TAG.has(node.localName)) this.#open = node;
    return [node];
  }
}

function rewrite(part, html) {
  const nextTag = html.indexOf("<", part.start);
  part.end = nextTag < 0 ? html.length : nextTag;
  const [node, text] = [part.nodes[0], unescaped(html.slice(part.start, part.end))];
  const same = commonStart(node.data, text);
  node.replaceData(same, node.length - same, text.slice(same));
}

function elementOf(tag) {
  if (!tag.includes(" ")) return document.createElement(tag.slice(1, -1));
  return Object.assign(document.createElement("template"), { innerHTML: tag }).content.firstChild;
}

const unescaped = (text) => text.replace(/&(amp|lt|gt|quot|#x27);/g, (entity) => CHARACTERS[entity]);

/** The two differ near their ends as a rule, and one comparison of all before that is far quicker than a loop. */
function commonStart(one, other) {
  const shorter = Math.min(one.length, other.length);
  let same = shorter;
  for (let back = 64; one.slice(0, same) !== other.slice(0, same); back *= 4) same = Math.max(shorter - back, 0);
  while (same < shorter && one[same] === other[same]) same++;
  return same;
}
