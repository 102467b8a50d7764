const SIGNED_OUT = 4401;
const HEARTBEAT_MS = 10_000;
const FIRST_RETRY_MS = 300;
const LONGEST_RETRY_MS = 10_000;

/**
 * A JSON websocket that reconnects by itself.
 *
 * heartbeat() gives a frame that the server always answers. It is sent on opening and at intervals, and a
 * connection that stays silent for a whole interval is replaced: browsers can take minutes to notice a dead one.
 */
export class LiveSocket {
  #url;
  #handlers;
  #socket = null;
  #timer;
  #failures = 0;
  #heard = false;
  #ended = false;

  constructor(path, { heartbeat, onOpen, onFrame, onDrop }) {
    this.#url = `${location.origin.replace(/^http/, "ws")}${path}`;
    this.#handlers = { heartbeat, onOpen, onFrame, onDrop };
    addEventListener("online", () => this.#socket || this.#connect());
    addEventListener("signed-out", () => this.#end());
    this.#connect();
  }

  /** Returns whether the frame could be handed to an open connection. */
  send(frame) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify(frame));
    return true;
  }

  #connect() {
    if (this.#ended) return;
    this.#socket = new WebSocket(this.#url);
    this.#socket.onopen = () => {
      this.#beat();
      this.#handlers.onOpen();
    };
    this.#socket.onmessage = ({ data }) => {
      this.#heard = true;
      this.#failures = 0;
      this.#handlers.onFrame(JSON.parse(data));
    };
    this.#socket.onclose = ({ code }) => (code === SIGNED_OUT ? dispatchEvent(new Event("signed-out")) : this.#retry());
    this.#after(HEARTBEAT_MS, () => this.#retry());
  }

  #beat() {
    this.#heard = false;
    this.send(this.#handlers.heartbeat());
    this.#after(HEARTBEAT_MS, () => (this.#heard ? this.#beat() : this.#retry()));
  }

  #retry() {
    this.#discard();
    const delay = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS);
    // The jitter keeps a whole office from returning in the same instant after a restart.
    this.#after(delay * (0.5 + Math.random() / 2), () => this.#connect());
    this.#handlers.onDrop(this.#failures);
  }

  #end() {
    this.#ended = true;
    this.#discard();
    clearTimeout(this.#timer);
  }

  #discard() {
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
  }

  #after(delay, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, delay);
  }
}
