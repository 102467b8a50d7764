import { byId } from "../core/dom.js";
import { submit } from "../core/http.js";
import { finished } from "../core/jobs.js";

// The messages are worded for agents.
const forAnAdmin = (message) => message.replace(/Ask an admin to (.)/, (_, letter) => letter.toUpperCase()).replace("ask an admin to ", "");

const form = byId("connection_form");

// An outcome is about the settings that were tested.
form.addEventListener("input", () => (byId("outcome").hidden = true));

byId("test").addEventListener("click", async ({ target: button }) => {
  const outcome = byId("outcome");
  button.disabled = outcome.hidden = true;
  try {
    await finished((await submit(button.dataset.url, new FormData(form))).url, byId("testing"));
    [outcome.textContent, outcome.dataset.tone] = ["It works: the model answered.", "accent"];
  } catch (error) {
    [outcome.textContent, outcome.dataset.tone] = [forAnAdmin(error.message), "danger"];
  }
  button.disabled = outcome.hidden = false;
});
