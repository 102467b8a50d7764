import { checkSignIn, isSignedIn } from "./sign_in.js";

const ACCESS_ENDED = 4401;
const HEARTBEAT_MS = 10_000;
const FIRST_RETRY_MS = 300;
const LONGEST_RETRY_MS = 10_000;

/**
 * A JSON websocket that reconnects by itself.
 *
 * heartbeat() gives a frame that the server always answers. It is sent on opening and at intervals, and a
 * connection that stays silent for a whole interval is replaced: browsers can take minutes to notice a dead one.
 * onDoubt() is called when the server may be refusing the socket though its user is signed in.
 */
export class LiveSocket {
  #url;
  #handlers;
  #socket = null;
  #timer;
  #failures = 0;
  #heard = false;
  #ended = false;

  constructor(path, handlers) {
    this.#url = `${location.origin.replace(/^http/, "ws")}${path}`;
    this.#handlers = handlers;
    addEventListener("online", () => this.#socket || this.#connect());
    addEventListener("signed-out", () => this.#pause());
    addEventListener("signed-in", () => this.#socket || this.#connect());
    this.#connect();
  }

  /** Returns whether the frame could be handed to an open connection. */
  send(frame) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify(frame));
    return true;
  }

  end() {
    this.#ended = true;
    this.#pause();
  }

  #connect() {
    if (this.#ended || !isSignedIn()) return;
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
    this.#socket.onclose = ({ code }) => this.#retry(code === ACCESS_ENDED);
    this.#after(HEARTBEAT_MS, () => this.#retry());
  }

  #beat() {
    this.#heard = false;
    this.send(this.#handlers.heartbeat());
    this.#after(HEARTBEAT_MS, () => (this.#heard ? this.#beat() : this.#retry()));
  }

  async #retry(hasAccessEnded = false) {
    this.#discard();
    const delay = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS);
    // The jitter keeps a whole office from returning in the same instant after a restart.
    this.#after(delay * (0.5 + Math.random() / 2), () => this.#connect());
    if (!hasAccessEnded) this.#handlers.onDrop();
    // Neither that code nor a refused handshake gives a reason, so plain requests find it out.
    if ((hasAccessEnded || this.#failures > 1) && (await checkSignIn())) this.#handlers.onDoubt?.();
  }

  #pause() {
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
