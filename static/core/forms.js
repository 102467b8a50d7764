/** A form is not sent again while its answer is on the way. The server holds this too, in core/submissions.py. */
// Long enough for a slow save. After it, somebody who stopped the page loading can send the form again.
const PATIENCE_MS = 10_000;

let sent = {};

addEventListener("submit", (event) => {
  const { target: form, submitter, timeStamp } = event;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (form === sent.form && submitter === sent.submitter && timeStamp - sent.timeStamp < PATIENCE_MS) event.preventDefault();
  else sent = { form, submitter, timeStamp };
});
for (const name of ["pageshow", "input"]) addEventListener(name, () => (sent = {}));

// The answer may come between two clicks. The second would then act on a form that is reset, or on the next row.
addEventListener("click", (event) => {
  const button = event.detail > 1 && event.target.closest("button");
  if (!button || !(button.dataset.url || (button.type === "submit" && button.form?.method === "post"))) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
