/** The co-occurrence graph as it stood after one turn. */
import { literal, plot, plotNothing, token } from "../core/plots.js";

// Each new node goes this far round a circle from the last, so they spread evenly and none ever has to move.
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const LARGEST_NODE_PX = 72;
const RING_PX = 4;

const placeOf = (order) => [Math.sin(order * GOLDEN_ANGLE), Math.cos(order * GOLDEN_ANGLE)];

/** Every pair of types, with the turn that formed the edge and how many messages held both. */
export function edgesOf(frames) {
  const names = frames.at(-1).shares.map(([name]) => name);
  return names.flatMap((later, to) =>
    names.slice(0, to).map((earlier, from) => ({
      from,
      to,
      names: [earlier, later],
      formed: frames.find(({ types }) => types.includes(later)).turn,
      shared: frames.filter(({ types }) => types.includes(earlier) && types.includes(later)).length,
    })),
  );
}

export function drawGraph(node, frames, types) {
  const { shares, score, left } = frames.at(-1);
  if (shares.length === 0) return plotNothing(node, "Nothing detected by this turn.");
  const places = shares.map((_, order) => placeOf(order));
  const parts = shares.map(([, , , contribution]) => (score ? contribution / score : 0));
  const hasLeft = shares.map(([name]) => left.includes(name));
  const edges = edgesOf(frames);
  const lines = [...new Set(edges.map(({ shared }) => shared))].sort((a, b) => a - b).map((shared) => {
    const ends = edges.filter((edge) => edge.shared === shared).flatMap(({ from, to }) => [places[from], places[to], [null, null]]);
    const line = shared ? { width: Math.min(1 + 1.5 * shared, 12) } : { width: 1, dash: "dot" };
    const name = `${shared} shared message${shared === 1 ? "" : "s"}`;
    const [x, y] = [0, 1].map((axis) => ends.map((place) => place[axis]));
    return { mode: "lines", x, y, name, hoverinfo: "skip", line: { ...line, color: token("line-strong") } };
  });
  const nodes = {
    mode: "markers+text",
    showlegend: false,
    cliponaxis: false,
    x: places.map(([x]) => x),
    y: places.map(([, y]) => y),
    text: shares.map(([name], at) => literal(types[name].label) + (hasLeft[at] ? "<br>left in clear" : "")),
    textposition: places.map(([, y]) => (y > 0 ? "top center" : "bottom center")),
    textfont: { color: hasLeft.map((marked) => token(marked ? "danger" : "text")) },
    customdata: parts,
    hovertemplate: "%{text}: %{customdata:.0%} of the score<extra></extra>",
    marker: {
      opacity: 1,
      size: parts.map((part) => Math.max(8, LARGEST_NODE_PX * Math.sqrt(part))),
      color: shares.map(([name]) => token(`group-${types[name].group}`)),
      line: { width: hasLeft.map((marked) => (marked ? RING_PX : 2)), color: hasLeft.map((marked) => token(marked ? "text" : "raised")) },
    },
  };
  plot(node, [...lines, nodes], {
    showlegend: true,
    margin: { t: 8, r: 8, b: 36, l: 8, autoexpand: false },
    legend: { orientation: "h", x: 0, y: 0, yanchor: "top", itemclick: false, itemdoubleclick: false },
    xaxis: { visible: false, range: [-1.6, 1.6] },
    yaxis: { visible: false, range: [-1.6, 1.8] },
  });
}
