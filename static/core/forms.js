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
