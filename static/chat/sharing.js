/** One value's dialog: what the model saw of it, "Share this value", and taking that back. */
import { openDialog } from "../core/dialogs.js";
import { byId, onActivate } from "../core/dom.js";
import { getJson, post } from "../core/http.js";
import { announce, showProblem } from "./notices.js";
import { describeSeen } from "./reply.js";

const NEXT_REQUEST = {
  hidden: ({ stand_in: standIn, has_left: hasLeft }, seen) =>
    `${hasLeft ? "An earlier request carried it as typed. " : ""}It is hidden now${standIn === seen ? "." : `, as: ${standIn}`}`,
  shared: () => "Shared by you: the model gets it as typed.",
  kept: () => "Kept: this policy sends it as typed.",
  clear: () => "Not hidden now: the model gets it as typed.",
  blocked: () => "Blocked: this policy no longer lets it be sent.",
};
const SHARING =
  "If you share it, the model gets this one value as typed from the next request on, in this session’s earlier messages too. " +
  "Other values stay hidden. It is recorded under your name. You can stop sharing, but what was sent cannot be recalled.";

const [dialog, share, shareAndRetry, stop, problem] = ["value-dialog", "share", "share-retry", "stop-sharing", "value-problem"].map(byId);
let url;

// Only the last reply can be replaced without pulling the ground from under later ones.
const retryButton = () => document.querySelector("#turns .turn:last-child [data-action=retry]");

function show(id, text) {
  byId(id).textContent = text || "";
  byId(id).hidden = !text;
}

function describeEffect({ is_shared: isShared, has_left: hasLeft, fate, why_not_share: whyNot }) {
  if (!isShared) return fate === "hidden" && (whyNot ?? SHARING);
  const sofar = hasLeft ? "It has been sent, and that cannot be recalled." : "It has not been sent yet.";
  return `${sofar} If you stop sharing, later requests hide it as before.`;
}

/** `seen` is what the model had in the request of the reply that this was opened from. */
export async function openValue(id, seen) {
  const asked = `${location.pathname}values/${id}/`;
  const value = await getJson(asked).catch((error) => showProblem(error.message));
  if (!value || dialog.open) return;
  url = asked;
  show("value-heading", `${value.label}: ${value.text}`);
  show("value-seen", seen !== undefined && describeSeen(seen));
  show("value-now", NEXT_REQUEST[value.fate](value, seen));
  show("value-effect", describeEffect(value));
  share.hidden = value.fate !== "hidden" || value.is_shared || Boolean(value.why_not_share);
  shareAndRetry.hidden = byId("retry-effect").hidden = share.hidden || !retryButton();
  stop.hidden = !value.is_shared;
  problem.hidden = true;
  if (await openDialog(dialog)) byId("draft").focus();
  if (!dialog.open) for (const id of ["value-heading", "value-seen", "value-now"]) byId(id).textContent = "";
}

async function change(action, done) {
  if (dialog.ariaBusy || !dialog.open) return false;
  dialog.ariaBusy = "true";
  try {
    await post(`${url}${action}/`);
    dialog.close(action);
    announce(done);
    return true;
  } catch (error) {
    show("value-problem", error.message);
    return false;
  } finally {
    dialog.ariaBusy = null;
  }
}

share.addEventListener("click", () => change("share", "Shared from the next request on. Use Retry to ask again."));
shareAndRetry.addEventListener("click", async () => (await change("share", "Shared. Asking again.")) && retryButton()?.click());
stop.addEventListener("click", () => change("unshare", "No longer shared."));

const openMark = ({ dataset }) => openValue(dataset.value, dataset.seen);
onActivate(byId("turns"), ".restored[role=button]", openMark);
onActivate(byId("preview"), "mark[role=button]", openMark);
