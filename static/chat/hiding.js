/** What the session's policy hides, and when, as the welcome text and "Protect now" tell it. */
import { byId, element, fill } from "../core/dom.js";

const LISTS = { first: "Hidden from the first message", later: "Hidden once the risk reaches the threshold", kept: "Kept, and sent as typed" };

export function showHiding(hiding) {
  const { first, later, kept } = hiding;
  const sentences = [
    first.length > 0 && `It swaps ${first.includes("Name") ? "names and other" : "some"} details for stand-ins from the first message.`,
    later.length > 0 && `${first.length ? "More follow" : "It swaps details for stand-ins"} once they add up to someone’s identity.`,
    kept.length > 0 && "This policy also keeps some facts, so that the answer can be right.",
  ];
  byId("welcome-hiding").textContent = sentences.filter(Boolean).join(" ");
  const rows = Object.entries(LISTS).filter(([name]) => hiding[name].length > 0);
  fill(byId("welcome-lists"), rows.map(([name, words]) => element("p", {}, element("strong", {}, `${words}: `), hiding[name].join(", "))));
  byId("protect-now").title = first.length && later.length ? `Also hide: ${later.join(", ")}` : "";
}

/** "full", "partial" or "none": how much of what the policy can hide is hidden now. */
export function protectionOf({ first, later }, triggered) {
  if (triggered || (first.length > 0 && later.length === 0)) return "full";
  return first.length > 0 ? "partial" : "none";
}
