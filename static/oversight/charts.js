/** Draws a chart from `sessions_app/oversight/figures.py`. */
import { literal, plot, plotNothing, token, wholeNumbers } from "../core/plots.js";

const MOST_BARS = 8;

export function drawChart(node, { shape, labels, series, when_empty: whenEmpty }) {
  const largest = Math.max(0, ...labels.map((_, at) => series.reduce((sum, { values }) => sum + values[at], 0)));
  if (largest === 0) return plotNothing(node, whenEmpty);
  if (shape === "share") return drawShare(node, labels, ...series);
  const traces = series.map(({ name, values, colours }) => {
    const shown = shape === "bars" ? MOST_BARS : labels.length;
    const [names, counts] = [labels.slice(0, shown).map(literal), values.slice(0, shown)];
    const bar = { type: "bar", name, marker: { color: colours.slice(0, shown).map(token) } };
    if (shape === "timeline") return { ...bar, x: names, y: counts };
    const labelled = { ...bar, text: counts, textposition: "outside", cliponaxis: false, hoverinfo: "skip" };
    return shape === "bars" ? { ...labelled, orientation: "h", x: counts, y: names } : { ...labelled, x: names, y: counts };
  });
  const counted = { visible: false, range: [0, largest * 1.18] };
  const layouts = {
    columns: { xaxis: { showgrid: false }, yaxis: counted },
    bars: { xaxis: counted, yaxis: { type: "category", showgrid: false, showline: false, range: [MOST_BARS - 0.5, -0.5], ticksuffix: " " } },
    timeline: { barmode: "stack", showlegend: true, hovermode: "x unified", xaxis: { nticks: 8, showgrid: false }, yaxis: wholeNumbers(largest) },
  };
  plot(node, traces, { bargap: 0.3, ...layouts[shape] });
}

function drawShare(node, labels, part, rest) {
  const totals = labels.map((_, at) => part.values[at] + rest.values[at]);
  const line = {
    mode: "lines+markers",
    x: labels,
    // Rounded down, as the page's own figure is.
    y: totals.map((total, at) => (total ? Math.floor((1000 * part.values[at]) / total) / 10 : null)),
    text: totals.map((total, at) => `${part.values[at]} of ${total}`),
    hovertemplate: "%{x|%e %b}: %{y}%, %{text}<extra></extra>",
    line: { color: token(part.colours[0]) },
    connectgaps: true,
    cliponaxis: false,
  };
  const xaxis = { type: "date", range: [labels[0], labels.at(-1)], tickformat: "%e %b", nticks: 6, showgrid: false };
  plot(node, [line], { xaxis, yaxis: { range: [0, 100], dtick: 25, ticksuffix: "% " } });
}
