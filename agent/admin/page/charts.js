// What the charts share. Colours are read at each drawing, so that they follow light and dark.

import { HISTORY } from "./agent.js";
import { byId } from "./dom.js";
import { clock, MINUTE, SECOND } from "./format.js";

const style = getComputedStyle(document.body);

export const colour = (tone, opacity = "") => style.getPropertyValue(`--${tone}`).trim() + opacity;

Chart.defaults.font.family = style.fontFamily;
Chart.defaults.font.size = 11;
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.plugins.legend.display = false;
Chart.defaults.plugins.tooltip.displayColors = false;

export const makeChart = (id, type, options, plugins = []) =>
  new Chart(byId(id), { type, data: { datasets: [] }, options, plugins });

// Fills in the chart's own datasets, as new ones would end a tooltip that is being read.
export function draw(chart, datasets) {
  chart.data.datasets = datasets.map((dataset, index) =>
    Object.assign(chart.data.datasets[index] ?? {}, dataset));
  chart.update();
}

export const axis = (ticks = {}, rest = {}) => ({
  grid: { color: () => colour("rule"), drawBorder: false, tickLength: 0 },
  ticks: { color: () => colour("faint"), maxRotation: 0, padding: 6, ...ticks },
  ...rest,
});

// Round times from `from` to `to`.
export function timeTicks(from, to, most) {
  const steps = [10, 15, 30, 60, 120].map((seconds) => seconds * SECOND);
  const step = steps.find((size) => (to - from) / size <= most) ?? steps.at(-1);
  const ticks = [];
  for (let time = Math.ceil(from / step) * step; time <= to; time += step) ticks.push({ value: time });
  return ticks;
}

export const timeAxis = (rest = {}) => axis({ callback: (time) => clock(time) }, {
  type: "linear",
  afterBuildTicks(scale) {
    const { min, max, chart: { width } } = scale;
    scale.ticks = timeTicks(min, max - (max - min) * 32 / width, width / 100);
  },
  // The plot would otherwise change its width as labels pass its edges.
  afterFit(scale) {
    scale.paddingLeft = scale.paddingRight = 0;
  },
  ...rest,
});

// Grows from one minute to the whole history.
export const timeRange = (now, first = now) =>
  ({ min: Math.max(now - HISTORY, Math.min(first, now - MINUTE)), max: now });
