import { copyText } from "../core/clipboard.js";

const secret = document.getElementById("secret");

// A reload, or Back, then opens the list. It neither posts the form again nor shows the key.
history.replaceState(null, "", document.getElementById("done").href);
addEventListener("pagehide", () => secret.replaceChildren());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

document.getElementById("copy").addEventListener("click", async () => {
  const copied = await copyText(secret.textContent);
  document.getElementById("copied").textContent = copied ? "Copied." : "The browser would not copy. Select the key and copy it.";
});
