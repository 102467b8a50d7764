/** Inlined into the evidence report, so it can import nothing. Each chart is drawn from its table's rows. */
const DECISION_COLOURS = ["#8b8f8d", "#11625f", "#b3261e"];
const MOST_BARS = 12;
const DAY_MS = 86_400_000;
const HOURS = Array.from({ length: 24 }, (_, hour) => `${String(hour).padStart(2, "0")}:00`);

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
  const [start, end] = [document.body.dataset.start, document.body.dataset.end].map(Date.parse);
  const byHour = start === end;
  const traces = columns.slice(1).map((name, at) => (
    { type: "bar", name, x, y: rows.map((row) => row[at + 1]), width: byHour ? 0.8 : 0.8 * DAY_MS, marker: { color: DECISION_COLOURS[at] } }
  ));
  // The table leaves out quiet days and hours, but the axis spans the whole period.
  const span = byHour
    ? { type: "category", categoryarray: HOURS, range: [-0.5, 23.5], dtick: 3 }
    : { type: "date", range: [start - DAY_MS / 2, end + DAY_MS / 2].map((ms) => new Date(ms).toISOString()), tickformat: "%Y-%m-%d", tick0: document.body.dataset.start, dtick: DAY_MS * Math.ceil((end - start) / DAY_MS / 5) };
  const xaxis = { ...span, automargin: true };
  return [traces, { height: 240, barmode: "stack", xaxis, yaxis: { automargin: true }, legend: { orientation: "h", y: 1, yanchor: "bottom", traceorder: "normal" } }];
}

const tables = JSON.parse(document.getElementById("charts").textContent);
document.querySelectorAll(".chart").forEach((node, at) => {
  const [traces, layout] = { bars, timeline }[tables[at].chart](tables[at]);
  node.style.height = `${layout.height}px`;
  const look = { font: { family: "system-ui, sans-serif", size: 12 }, margin: { t: 8, r: 40, b: 8, l: 8 } };
  Plotly.newPlot(node, traces, { ...look, ...layout }, { staticPlot: true, responsive: true });
});
