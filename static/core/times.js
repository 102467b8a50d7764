import { CLOCK } from "./format.js";

/** Puts the times that the server wrote in UTC into the reader's own zone, and tells forms which zone that is. */
export function localiseTimes() {
  for (const time of document.querySelectorAll("time:not([title])")) {
    time.title = time.textContent;
    const date = new Date(time.dateTime);
    const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
    time.textContent = date.toLocaleString([], { year, month: "short", day: "numeric", ...CLOCK });
  }
  for (const input of document.querySelectorAll("[data-own-zone]")) input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

