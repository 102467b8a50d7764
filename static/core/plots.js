/** Plotly, in the page's own colours. */

export const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export const onSchemeChange = (redraw) => matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);

/** Plotly reads a little HTML in its labels. */
export const literal = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;");

export function plot(node, traces, { xaxis, yaxis, ...layout } = {}) {
  const axis = { fixedrange: true, automargin: true, zeroline: false, gridcolor: token("line"), linecolor: token("line") };
  const defaults = {
    font: { family: token("font"), size: 12, color: token("text-muted") },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    margin: { t: 8, r: 8, b: 8, l: 8 },
    showlegend: false,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    hoverlabel: { bgcolor: token("raised"), bordercolor: token("line-strong"), font: { color: token("text") } },
    xaxis: { ...axis, ...xaxis },
    yaxis: { ...axis, ...yaxis },
  };
  return Plotly.react(node, traces, { ...defaults, ...layout }, { displayModeBar: false, responsive: true });
}

export function plotNothing(node, words) {
  const note = { text: words, showarrow: false, xref: "paper", yref: "paper", x: 0.5, y: 0.5 };
  return plot(node, [], { xaxis: { visible: false }, yaxis: { visible: false }, annotations: [note] });
}

/** Ticks for an axis of counts, which has no halves. */
export const wholeNumbers = (largest) => (largest <= 6 ? { dtick: 1 } : {});
