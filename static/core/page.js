import "./sign_in.js";
import { localiseTimes } from "./times.js";

const page = document.body.dataset;
// The answer to a post may be a form that was not saved.
let holdsWork = "posted" in page;

localiseTimes();
document.addEventListener("input", ({ target }) => (holdsWork ||= target.form?.method === "post"));

// Whoever uses this browser next must not find the page on show. Unsaved work stays, and the chat clears itself.
// A confidential page stays only for a [data-draft], and base.css keeps it out of sight meanwhile.
addEventListener("signed-out", () => {
  if (document.querySelector("[data-clears-itself]")) return;
  if ([...document.querySelectorAll("[data-draft]")].some((box) => box.value.trim())) return;
  if (!holdsWork || document.querySelector("[data-confidential]")) location.replace(location.pathname + location.search);
});
