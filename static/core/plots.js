/** Plotly, in the page's own colours. Its script can hold the page for a second, so it waits until a chart nears the view. */
import { element, nextTask } from "./dom.js";

// By its element, how to draw a chart that is out of date.
const due = new Map();
const observer = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && drawDue(), { rootMargin: "100px" });
let isDrawing = false;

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
  due.set(node, () => Plotly.react(node, traces, { ...defaults, ...layout }, { displayModeBar: false, responsive: true }));
  if (window.Plotly) drawDue();
  else observer.observe(node);
}

async function drawDue() {
  if (isDrawing) return;
  isDrawing = true;
  observer.disconnect();
  try {
    if (!window.Plotly && !(await load())) return [...due.keys()].forEach((node) => node.replaceChildren(failure()));
    for (const node of due.keys()) {
      await nextTask();
      const draw = due.get(node);
      due.delete(node);
      node.querySelector(".notice")?.remove();
      draw();
    }
  } finally {
    isDrawing = false;
  }
}

/** Resolves to whether the script came. */
function load() {
  const script = element("script", { src: document.querySelector("[data-plotly]").dataset.plotly });
  document.head.append(script);
  return new Promise((resolve) => (script.onload = script.onerror = ({ type }) => resolve(type === "load")));
}

const failure = () => element("p", { class: "notice", "data-tone": "warning" }, "The chart could not be loaded. Reload the page, or open its table.");

export function plotNothing(node, words) {
  const note = { text: words, showarrow: false, xref: "paper", yref: "paper", x: 0.5, y: 0.5 };
  plot(node, [], { xaxis: { visible: false }, yaxis: { visible: false }, annotations: [note] });
}

/** Ticks for an axis of counts, which has no halves. */
export const wholeNumbers = (largest) => (largest <= 6 ? { dtick: 1 } : {});
