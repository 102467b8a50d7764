/** The controls that the dashboard's lists share. */
import { post } from "../http.js";
import { refresh, showProblem } from "./live.js";

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-acknowledge]");
  if (!button) return;
  await post(button.dataset.url, { alerts: button.dataset.acknowledge }).then(refresh, (error) => showProblem(error.message));
});

// A shared link names only the filters that are set.
document.querySelector("form.filters")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});
