/** The open session's link to the server: creating it, its socket, and what each frame does to the page. */
import { byId } from "../core/dom.js";
import { getPage, post } from "../core/http.js";
import { unpack } from "../core/marks.js";
import { LiveSocket } from "../core/socket.js";
import { showMeter } from "./meter.js";
import { DELAYED, NOT_CONNECTED, showConnected, showProblem, withdraw } from "./notices.js";
import { Outbox } from "./outbox.js";
import { showProgress } from "./progress.js";
import { refreshSidebar } from "./sidebar.js";
import { applyEdit, applyReply, applyTurn, showPending, turnCount, unfinishedTurns } from "./transcript.js";

const urls = byId("main").dataset;
// A new session's stand-ins follow from it, so that they are those of the first message's preview.
export const seed = crypto.getRandomValues(new Uint32Array(4)).join("-");

export class Session {
  url = urls.sessionUrl;
  outbox = new Outbox({ transmit: (frame) => this.#socket?.send(frame), onChange: showPending });
  #socket = null;
  #isCreating = false;
  #revision = 0;
  // How the session stood when the sidebar was last loaded, or null while that is as the page came.
  #listedAs = null;
  #onUnsent;

  constructor({ id, onUnsent }) {
    this.#onUnsent = onUnsent;
    addEventListener("signed-out", () => (this.#revision = 0));
    if (id) this.#connect(id);
  }

  send(message) {
    this.outbox.add(message);
    if (!this.#socket && !this.#isCreating) this.#create();
  }

  /** Stop, retry or remove a turn. */
  act(type, turn) {
    if (!this.#socket.send({ type, turn: turn.index })) showProblem(NOT_CONNECTED);
  }

  async #create() {
    const policy = byId("policy");
    this.#isCreating = policy.disabled = true;
    try {
      const { id, url } = await post(urls.newUrl, { policy: policy.value, seed });
      this.url = url;
      this.#listedAs = "";
      history.replaceState(null, "", url);
      byId("policy-fixed").querySelector("strong").textContent = policy.selectedOptions[0].text;
      byId("policy-fixed").hidden = false;
      byId("policy-picker").remove();
      this.#connect(id);
    } catch (error) {
      this.#giveBack(error.message);
    }
    this.#isCreating = policy.disabled = false;
  }

  #connect(id) {
    const handlers = {
      state: (frame) => this.#applyState(frame),
      turns: (frame) => this.#applyTurns(frame.turns),
      reply: applyReply,
      edit: applyEdit,
      progress: (frame) => this.outbox.noteProgress(frame.id) && showProgress(byId("pending"), frame),
      delayed: (frame) => this.outbox.has(frame.id) && showProblem(DELAYED),
      refused: (frame) => this.outbox.has(frame.id) && this.#giveBack(frame.message),
      error: (frame) => showProblem(frame.message),
    };
    this.#socket = new LiveSocket(`/ws/chat/${id}/`, {
      heartbeat: () => ({ type: "sync", after: this.#revision, edits: true, progress: true, packed: true }),
      onOpen: () => this.outbox.flush(),
      onFrame: (frame) => handlers[frame.type]?.(frame),
      onDrop: () => showConnected(false),
      // Only erasure takes a session from its owner.
      onDoubt: () => getPage(this.url).catch((error) => error.status === 404 && this.#endErased()),
    });
  }

  #endErased() {
    this.#socket.end();
    byId("erased").hidden = false;
    dispatchEvent(new Event("session-erased"));
    refreshSidebar();
  }

  // Messages queued behind a refused one come back too, since they may depend on it.
  #giveBack(reason) {
    this.#onUnsent(this.outbox.takeAll());
    showProblem(reason);
  }

  #applyTurns(turns) {
    for (const turn of turns) {
      applyTurn({ ...turn, parts: unpack(turn.parts) });
      if (this.outbox.has(turn.id)) {
        // A new message brings a session out of the archive.
        byId("archived").hidden = true;
        withdraw(DELAYED);
      }
      this.outbox.confirm(turn.id);
    }
  }

  #applyState({ revision, session, turns }) {
    showConnected(true);
    this.#applyTurns(turns);
    byId("welcome").hidden = false;
    byId("stop").hidden = unfinishedTurns().length === 0;
    if (revision < this.#revision) return;
    this.#revision = revision;
    this.#showSummary(session);
    dispatchEvent(new CustomEvent("session-changed", { detail: revision }));
  }

  #showSummary(session) {
    showMeter(session);
    byId("title").textContent = session.title || "New session";
    const listedAs = `${turnCount()} ${session.exposure_band} ${session.title}`;
    if (this.#listedAs !== null && this.#listedAs !== listedAs) refreshSidebar();
    this.#listedAs = listedAs;
  }
}
