/** The turn slider, and the charts and tables that follow it. */
import { byId, element, fill, table } from "../core/dom.js";
import { formatScore } from "../core/format.js";
import { onSchemeChange } from "../core/plots.js";
import { drawGraph, edgesOf } from "./graph.js";
import { drawScores } from "./scores.js";

const slider = byId("turn");
let growth;

const figure = (number) => formatScore(number, 3);

export function showGrowth() {
  growth = JSON.parse(byId("growth-data").textContent);
  byId("growth").hidden = growth.frames.length === 0;
  const followsLatest = slider.value === slider.max;
  slider.max = Math.max(growth.frames.length, 1);
  if (followsLatest) slider.value = slider.max;
  const rows = growth.frames.map((frame) => [frame.turn, figure(frame.score), frame.band, frame.threshold, frame.decision]);
  fill(byId("score-table"), table(["Turn", "Score", "Band", "Threshold", "Decision"], rows));
  showTurn();
}

function showTurn() {
  const { frames, types } = growth;
  const soFar = frames.slice(0, slider.value);
  const frame = soFar.at(-1);
  if (!frame) return;
  const band = element("span", { class: "badge", "data-band": frame.band }, frame.band);
  fill(byId("turn-facts"), `${frame.turn} of ${frames.length} · CPE ${formatScore(frame.score)} `, band);
  drawGraph(byId("graph"), soFar, types);
  fill(byId("graph-note"), noteOn(frame, types));
  drawScores(byId("scores"), frames, frame);

  const edges = edgesOf(soFar).map(({ names, formed, shared }) => [...names.map((name) => types[name].label), formed, shared]);
  fill(byId("edge-table"), table(["Type", "With", "Formed at turn", "Messages shared"], edges));
  const shares = frame.shares.map(([name, weight, degree, contribution]) => {
    const label = element("span", { class: "badge", "data-group": types[name].group }, types[name].label);
    const mark = frame.left.includes(name) ? [" ", element("span", { class: "badge", "data-tone": "danger" }, "left")] : [];
    return [element("span", {}, label, ...mark), weight, degree, figure(contribution)];
  });
  fill(byId("shares"), table(["Type", "Weight", "Degree", "Contribution"], shares, ["Score", "", "", figure(frame.score)]));
  fill(byId("formula"), `Contribution = weight × (1 + ${frame.alpha} × degree)`);
}

/** A value that was hidden by hand, or found after its message, has left without adding a node. */
function noteOn({ left, shares }, types) {
  const others = left.filter((name) => !shares.some(([node]) => node === name)).map((name) => types[name].label);
  const rings = others.length < left.length ? "A ring marks a type of which a value had left in clear by this turn. " : "";
  return rings + (others.length ? `Left in clear, but not in the graph at this turn: ${others.join(", ")}.` : "");
}

slider.addEventListener("input", showTurn);
onSchemeChange(showTurn);
