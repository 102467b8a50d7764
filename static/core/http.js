/** Requests to CAMP. A failure is an Error in plain words. */
import { checkSignIn, isSignedIn } from "./sign_in.js";

export const UNREACHABLE = "CAMP cannot be reached. Check your connection and try again.";
const SIGNED_OUT = "You are signed out.";

/** For a notice. A request that waits for a second officer has not failed. */
export const toneOf = (error) => (error.status === 428 ? "warning" : "danger");

async function request(url, options) {
  // The cookie may be somebody else's by now.
  if (!isSignedIn()) throw new Error(SIGNED_OUT);
  const response = await fetch(url, { ...options, cache: "no-store", redirect: "manual" }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.type === "opaqueredirect" || response.status === 403) await checkSignIn();
  if (!isSignedIn()) throw new Error(SIGNED_OUT);
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  const message = body.error ?? `That did not work (error ${response.status}). Reload the page and try again.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export const getJson = async (url) => (await request(url)).json();

/** A piece of a page, rendered and escaped by one of CAMP's own templates. */
export const getFragment = async (url) => [...(await getPage(url)).children];

export const getPage = async (url, headers) => parseBody(await request(url, { headers }));

/** The same for what a user typed, which must stay out of URLs: proxies log them. */
export async function postForFragment(url, fields) {
  return [...(await parseBody(await send(url, fields))).children];
}

const parseBody = async (response) => new DOMParser().parseFromString(await response.text(), "text/html").body;

export const post = async (url, fields = {}) => (await send(url, fields)).json();

/** A slow post, whose answer is lines of JSON. Each but the last goes to onProgress. */
export async function postWithProgress(url, fields, { onProgress, signal }) {
  const response = await send(url, fields, undefined, { signal, accept: "application/x-ndjson" });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let unread = ""; ; ) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    if (done) throw new Error(UNREACHABLE);
    unread += value;
    if (!value.includes("\n")) continue;
    const lines = unread.split("\n");
    unread = lines.pop();
    for (const line of lines.map((text) => JSON.parse(text))) {
      if (line.error) throw new Error(line.error);
      if (!line.progress) return line;
      onProgress(line.progress);
    }
  }
}

const DOUBLE_CLICK_MS = 1000;
let submission, renewal;

/** A post that acts. The server takes the same one again, until just after its answer, for a repeat. */
export async function submit(url, fields = {}) {
  clearTimeout(renewal);
  submission ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
  try {
    return await (await send(url, fields, submission)).json();
  } finally {
    clearTimeout(renewal);
    renewal = setTimeout(() => (submission = undefined), DOUBLE_CLICK_MS);
  }
}

function send(url, fields, id, { signal, accept = "*/*" } = {}) {
  const body = fields instanceof FormData ? fields : new URLSearchParams(fields);
  // A form's own belongs to its Save, not to the previews that copy its fields.
  if (id) body.set("submission", id);
  else body.delete("submission");
  const headers = { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value, Accept: accept };
  return request(url, { method: "POST", headers, body, signal });
}
