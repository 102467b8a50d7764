/** The score after each turn, over the four bands. */
import { formatScore } from "../core/format.js";
import { plot, token, wholeNumbers } from "../core/plots.js";

const BANDS = ["LOW", "MODERATE", "HIGH", "CRITICAL"];

export function drawScores(node, frames, chosen) {
  const top = Math.max(4, ...frames.flatMap(({ score, threshold }) => [score * 1.12, threshold * 1.12]));
  const bands = BANDS.map((band, floor) => ({
    type: "rect", layer: "below", xref: "paper", x0: 0, x1: 1, y0: floor, y1: floor === 3 ? top : floor + 1,
    fillcolor: token(`band-${band.toLowerCase()}-soft`), line: { width: 0 },
  }));
  const names = BANDS.map((band, floor) => ({
    text: band, xref: "paper", x: 1, xanchor: "left", y: floor === 3 ? (3 + top) / 2 : floor + 0.5, showarrow: false,
    font: { size: 10, color: token(`band-${band.toLowerCase()}`) }, visible: top < 30 || floor === 3,
  }));
  const cursor = { type: "line", yref: "paper", x0: chosen.turn, x1: chosen.turn, y0: 0, y1: 1, line: { width: 1, color: token("line-strong") } };
  const trigger = frames.filter(({ triggered }) => triggered).slice(0, 1);
  const at = (shown) => ({ x: shown.map(({ turn }) => turn), y: shown.map(({ score }) => score) });
  const traces = [
    {
      name: "Threshold", mode: "lines", hoverinfo: "skip",
      x: frames.flatMap(({ turn }) => [turn - 0.5, turn + 0.5]),
      y: frames.flatMap(({ threshold }) => [threshold, threshold]),
      line: { dash: "dash", width: 1.5, color: token("text-muted") },
    },
    {
      name: "Score", mode: "lines+markers", cliponaxis: false, ...at(frames), text: frames.map(({ score }) => formatScore(score)),
      line: { color: token("text"), width: 2 }, hovertemplate: "Turn %{x}: %{text}<extra></extra>",
    },
    {
      name: "Trigger", mode: "markers", hoverinfo: "skip", cliponaxis: false, ...at(trigger),
      marker: { symbol: "diamond", size: 14, color: token("accent"), line: { width: 1.5, color: token("raised") } },
    },
  ];
  plot(node, traces, {
    showlegend: true,
    margin: { t: 8, r: 68, b: 8, l: 8 },
    shapes: [...bands, cursor],
    annotations: names,
    xaxis: { title: { text: "Turn" }, range: [0.5, frames.length + 0.5], showgrid: false, ...wholeNumbers(frames.length) },
    yaxis: { range: [0, top], showgrid: false },
  });
}
