import { byId } from "../core/dom.js";
import { onSchemeChange } from "../core/plots.js";
import { drawChart } from "./charts.js";
import "./controls.js";
import { goLive } from "./live.js";

function draw() {
  const charts = JSON.parse(byId("chart-data").textContent);
  for (const [name, chart] of Object.entries(charts)) drawChart(byId(`chart-${name}`), chart);
}

goLive(draw);
onSchemeChange(draw);
