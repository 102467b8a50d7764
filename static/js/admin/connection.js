import { byId } from "../dom.js";
import { post } from "../http.js";
import { finished } from "../jobs.js";

byId("test")?.addEventListener("click", async ({ target: button }) => {
  const outcome = byId("outcome");
  button.disabled = outcome.hidden = true;
  try {
    await finished((await post(button.dataset.url)).url, byId("testing"));
    [outcome.textContent, outcome.dataset.tone] = ["It works: the model answered.", "accent"];
  } catch (error) {
    [outcome.textContent, outcome.dataset.tone] = [error.message, "danger"];
  }
  button.disabled = outcome.hidden = false;
});
