/** Copy a text, with the same as HTML for places that take formatting, and resolve to whether that worked. */
export async function copyText(text, html) {
  const forms = Object.entries({ "text/plain": text, ...(html && { "text/html": html }) });
  if (navigator.clipboard?.write) {
    const item = new ClipboardItem(Object.fromEntries(forms.map(([type, data]) => [type, new Blob([data], { type })])));
    return navigator.clipboard.write([item]).then(() => true, () => false);
  }
  // Plain http has no clipboard API.
  const supply = (event) => {
    for (const [type, data] of forms) event.clipboardData.setData(type, data);
    event.preventDefault();
    // The page's own listeners would take it for a copy of the selection.
    event.stopPropagation();
  };
  document.addEventListener("copy", supply, true);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", supply, true);
  return copied;
}
