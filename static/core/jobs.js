import { getJson } from "./http.js";

const POLL_MS = 400;

/** Follow a job in a <progress> bar. Resolves to its result, or rejects with its error. */
export async function finished(url, bar) {
  bar.removeAttribute("value");
  bar.hidden = false;
  try {
    for (;;) {
      const { status, percent, error, result } = await getJson(url);
      if (status === "done") return result;
      if (status === "failed") throw new Error(error);
      if (percent > 0) bar.value = percent;
      await new Promise((resume) => setTimeout(resume, POLL_MS));
    }
  } finally {
    bar.hidden = true;
  }
}
