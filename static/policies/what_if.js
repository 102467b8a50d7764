/** What if: recent sessions replayed under the form as it stands. */
import { byId, fill, table } from "../core/dom.js";
import { formatCount } from "../core/format.js";
import { submit } from "../core/http.js";
import { finished } from "../core/jobs.js";
import { onSchemeChange, plot, token } from "../core/plots.js";

const SIDES = {
  current: { name: "Current", colour: "text-muted", symbol: "circle-open", dash: "dot", size: 20, place: "bottom left" },
  draft: { name: "Draft", colour: "accent", symbol: "diamond", dash: "solid", size: 13, place: "top right" },
};

const form = byId("what-if");
let result;

const sides = () => Object.keys(SIDES).filter((side) => result.curves[side]);
const share = (triggered) => `${Math.round((100 * triggered) / result.sessions)}%`;

async function replay(event) {
  event.preventDefault();
  const button = form.querySelector("button");
  const fields = new URLSearchParams([...new FormData(byId("policy-form")), ...new FormData(form)]);
  button.disabled = byId("curve").hidden = byId("stale").hidden = true;
  fill(byId("replayed"));
  try {
    result = await finished((await submit(form.action, fields)).url, form.querySelector("progress"));
    show();
  } catch (error) {
    fill(byId("replayed"), error.message);
  }
  button.disabled = false;
}

/** A curve for other settings than those on the page would mislead. */
function markStale() {
  byId("stale").hidden = byId("curve").hidden && !form.querySelector("button").disabled;
}

function show() {
  if (result.sessions === 0) return fill(byId("replayed"), "No sessions in that period. Try a longer one, or any policy.");
  const sentences = sides().map((side) => {
    const [triggered, inClear] = result.curves[side][result.chosen[side]];
    return ` ${SIDES[side].name}: ${share(triggered)} triggered, ${formatCount(inClear)} value${inClear === 1 ? "" : "s"} in clear.`;
  });
  fill(byId("replayed"), `${formatCount(result.sessions)} session${result.sessions === 1 ? "" : "s"}.`, sentences);
  const headings = sides().flatMap((side) => [`${SIDES[side].name}: triggered`, `${SIDES[side].name}: in clear`]);
  const cells = (at) => sides().flatMap((side) => [share(result.curves[side][at][0]), result.curves[side][at][1]]);
  const rows = result.thresholds.map((threshold, at) => [threshold, ...cells(at)]);
  fill(byId("curve").querySelector(".scrolls"), table(["Threshold", ...headings], rows));
  byId("curve").hidden = false;
  draw();
  byId("curve").scrollIntoView({ block: "nearest" });
}

function draw() {
  if (byId("curve").hidden) return;
  const traces = sides().flatMap((side) => {
    const { name, colour, symbol, dash, size, place } = SIDES[side];
    const [at, color] = [result.chosen[side], token(colour)];
    const x = result.curves[side].map(([, inClear]) => inClear);
    const y = result.curves[side].map(([triggered]) => triggered / result.sessions);
    const hovertemplate = `${name} at %{customdata}: %{y:.0%} triggered, %{x} in clear<extra></extra>`;
    return [
      { name, x, y, mode: "lines+markers", customdata: result.thresholds, hovertemplate, line: { color, dash }, marker: { size: 5 } },
      {
        x: [x[at]], y: [y[at]], mode: "markers+text", text: [`${name} ${result.thresholds[at]}`], textposition: place,
        textfont: { color }, marker: { color, symbol, size, line: { width: 2, color } }, showlegend: false, hoverinfo: "skip", cliponaxis: false,
      },
    ];
  });
  plot(byId("curve").querySelector(".chart"), traces, {
    showlegend: true,
    margin: { t: 8, r: 48, b: 8, l: 8 },
    xaxis: { title: { text: "Values that would have left in clear" }, rangemode: "tozero" },
    yaxis: { title: { text: "Sessions triggered" }, tickformat: ".0%", range: [-0.05, 1.1] },
  });
}

form.addEventListener("submit", replay);
for (const settings of [form, byId("policy-form")]) settings.addEventListener("input", markStale);
onSchemeChange(draw);
// It comes disabled: sent before this script has loaded, the form would be refused and the policy's edits lost.
form.querySelector("button").disabled = false;
