/**
 * Whether the user whom this page was made for is still the one signed in. "signed-out" fires on window when not,
 * and again when the reason changes. "signed-in" fires when they are back, and "reachable" whenever CAMP has answered.
 */
const CHECK_MS = 10_000;
// A password change ends the old cookie a moment before the browser has the new one.
const NEW_COOKIE_MS = 1500;
const REASONS = {
  nobody: "You are signed out. Anything that you typed stays in this tab, and you can go on once you sign in again.",
  other: "Somebody else has signed in on this browser. This tab stays closed until its own user is back.",
  roles: "Your access has changed. Copy anything that you typed, then reload the page.",
};

const page = document.body.dataset;
const tabs = new BroadcastChannel("sign-in");
let latestCheck = 0;

export const isSignedIn = () => !page.signedOut;

/** Resolves to whether the page's user is signed in, as far as is known. */
export async function checkSignIn({ isCookieSettled = false } = {}) {
  if (!page.user) return true;
  const thisCheck = ++latestCheck;
  const now = await fetch(page.signInUrl, { cache: "no-store" }).then((response) => response.json()).catch(() => null);
  if (now?.user === null && isSignedIn() && !isCookieSettled) {
    await new Promise((resume) => setTimeout(resume, NEW_COOKIE_MS));
    return checkSignIn({ isCookieSettled: true });
  }
  if (now && thisCheck === latestCheck) settle(reasonAgainst(now));
  if (now) dispatchEvent(new Event("reachable"));
  return isSignedIn();
}

function reasonAgainst({ user, roles }) {
  if (user === null) return "nobody";
  if (String(user) !== page.user) return "other";
  return page.roles.split(" ").every((role) => !role || roles.includes(role)) ? undefined : "roles";
}

function settle(reason) {
  if (!reason) renewFormTokens();
  if (reason === page.signedOut) return;
  if (reason) page.signedOut = reason;
  else delete page.signedOut;
  const notice = document.getElementById("signed-out");
  notice.hidden = !reason;
  notice.querySelector("p").textContent = REASONS[reason] ?? "";
  Object.assign(notice.querySelector("a"), { hidden: reason === "roles", search: new URLSearchParams({ next: location.pathname }) });
  dispatchEvent(new Event(reason ? "signed-out" : "signed-in"));
}

// Each sign-in has its own.
function renewFormTokens() {
  const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  for (const input of token ? document.querySelectorAll("[name=csrfmiddlewaretoken]") : []) input.value = token;
}

// Signing in or out ends in a new page, which tells the others to look.
tabs.postMessage(null);
tabs.onmessage = () => checkSignIn({ isCookieSettled: true });
document.addEventListener("visibilitychange", () => document.hidden || checkSignIn());
addEventListener("online", () => checkSignIn());
setInterval(checkSignIn, CHECK_MS);
