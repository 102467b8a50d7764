document.addEventListener("click", (event) => event.target.closest("dialog [data-close]")?.closest("dialog").close());

/** Show a modal dialog. Resolves, once it closes, to the value of the button that submitted it, or "". */
export function openDialog(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}
