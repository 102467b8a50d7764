/**
 * A form with data-job starts a job, from its action or its button's formaction, and shows progress in its <progress>.
 * The result's file is downloaded, its `next` page is opened, and its `message` goes into the form's [role=status].
 */
import { element, fill } from "../core/dom.js";
import { submit, toneOf } from "../core/http.js";
import { finished } from "../core/jobs.js";

document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (!("job" in form.dataset || (button && "job" in button.dataset))) return;
  event.preventDefault();
  const [fields, notice] = [new FormData(form, button), form.querySelector("[role=status]")];
  button.disabled = notice.hidden = true;
  try {
    const { url } = await submit(button.getAttribute("formaction") ?? form.getAttribute("action"), fields);
    const { file, next, message = "", is_fault: isFault } = await finished(url, form.querySelector("progress"));
    if (next) return location.assign(next);
    const link = file && element("a", { href: file.url, download: file.name }, file.name);
    fill(notice, element("span", {}, message, link && [" Downloaded: ", link]));
    notice.dataset.tone = isFault ? "danger" : "accent";
    link?.click();
  } catch (error) {
    fill(notice, error.message);
    notice.dataset.tone = toneOf(error);
  }
  button.disabled = notice.hidden = false;
});

// They come disabled, since a form sent before this script has loaded would show the job's address and no more.
for (const button of document.querySelectorAll("[data-job] button, button[data-job]")) button.disabled = false;
