/** The controls that the dashboard's lists share. */
import { submit } from "../core/http.js";
import { refresh, showProblem } from "./live.js";

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-acknowledge]");
  if (!button) return;
  await submit(button.dataset.url, { alerts: button.dataset.acknowledge }).then(refresh, (error) => showProblem(error.message));
});

// A shared link names only the filters that are set.
document.querySelector("form.filters")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});

// A ticked value brings its session with it, and an unticked session lets its values go.
document.addEventListener("change", ({ target }) => {
  const [session, ...values] = target.closest(".match")?.querySelectorAll("[type=checkbox]") ?? [];
  if (session && target !== session) session.checked ||= target.checked;
  else if (session && !session.checked) for (const value of values) value.checked = false;
});
