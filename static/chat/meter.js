import { byId, element, fill, icon } from "../core/dom.js";
import { capitalise, formatScore } from "../core/format.js";
import { protectionOf, showHiding } from "./hiding.js";

// The bar spans the four bands, unless a policy's threshold lies beyond them.
const FULL_SCALE = 4;
const STATES = { full: "Protected", partial: "Partly protected", none: "Watching" };

const meter = byId("meter");
const summary = element("p");
const track = element("div", { class: "meter-track", role: "meter", "aria-label": "Risk score", "aria-valuemin": 0 });

export function showMeter({ score, band, threshold, triggered, hiding }) {
  showHiding(hiding);
  const scale = Math.max(FULL_SCALE, threshold * 1.25);
  const shown = Math.min(score, scale);
  const figure = formatScore(score);
  const limit = threshold.toLocaleString("en", { minimumFractionDigits: 1 });
  const protection = protectionOf(hiding, triggered);
  fill(
    summary,
    "Risk ",
    element("strong", { id: "score" }, figure),
    element("span", { id: "band", class: "badge" }, capitalise(band)),
    element("span", {}, `Threshold ${limit}`),
    element("span", { class: "meter-state" }, protection !== "none" && icon("shield"), STATES[protection]),
  );
  meter.dataset.band = band;
  track.style.setProperty("--score", `${(100 * shown) / scale}%`);
  track.style.setProperty("--threshold", `${(100 * threshold) / scale}%`);
  track.setAttribute("aria-valuemax", scale);
  track.setAttribute("aria-valuenow", shown);
  track.setAttribute("aria-valuetext", `${figure}, ${capitalise(band)}, threshold ${limit}`);
  if (!track.isConnected) meter.append(summary, track);
}
