/** Inlined into the evidence report, so it can import nothing. Each chart is drawn from its table's rows. */
const DECISION_COLOURS = ["#8b8f8d", "#11625f", "#b3261e"];
const MOST_BARS = 12;
const DAY_MS = 86_400_000;

// Plotly reads a little HTML in its labels.
const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

function bars({ rows }) {
  const shown = rows.slice(0, MOST_BARS);
  const [y, x] = [shown.map(([label]) => literal(label)), shown.map(([, count]) => count)];
  return [
    [{ type: "bar", orientation: "h", x, y, text: x, textposition: "outside", cliponaxis: false, marker: { color: "#11625f" } }],
    { height: 30 + 26 * shown.length, xaxis: { visible: false }, yaxis: { type: "category", autorange: "reversed", automargin: true, ticksuffix: " " } },
  ];
}

function timeline({ columns, rows }) {
  const x = rows.map(([label]) => label);
  const [byHour, ticks] = [x[0].includes(":"), x.filter((_, at) => at % Math.ceil(x.length / 6) === 0)];
  const traces = columns.slice(1).map((name, at) => (
    { type: "bar", name, x, y: rows.map((row) => row[at + 1]), width: byHour ? 0.8 : 0.8 * DAY_MS, marker: { color: DECISION_COLOURS[at] } }
  ));
  const xaxis = { type: byHour ? "category" : "date", tickvals: ticks, ticktext: ticks, automargin: true };
  return [traces, { height: 240, barmode: "stack", xaxis, yaxis: { automargin: true }, legend: { orientation: "h", y: 1, yanchor: "bottom", traceorder: "normal" } }];
}

const tables = JSON.parse(document.getElementById("charts").textContent);
document.querySelectorAll(".chart").forEach((node, at) => {
  const [traces, layout] = { bars, timeline }[tables[at].chart](tables[at]);
  node.style.height = `${layout.height}px`;
  const look = { font: { family: "system-ui, sans-serif", size: 12 }, margin: { t: 8, r: 40, b: 8, l: 8 } };
  Plotly.newPlot(node, traces, { ...look, ...layout }, { staticPlot: true, responsive: true });
});
