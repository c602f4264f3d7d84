// Readings a second.

import { axis, colour, draw, makeChart, timeAxis, timeRange } from "./charts.js";
import { clock, number, SECOND } from "./format.js";

// Devices upload in bursts, so each rate is a mean over this many refreshes.
const SMOOTHING = 10;

// Each query gives every reading an outcome, so this is the mean of the queries.
export function setAside({ readings, queries }) {
  const { invalid, future, too_old: tooOld, late, over_limit: overLimit } = readings;
  return (invalid + future + tooOld + late + overLimit) / Math.max(1, queries.length);
}

export const received = ({ readings }) => readings.received;

export const rates = (statuses, total) => statuses.slice(1).map((status, index) => {
  const before = statuses[Math.max(0, index + 1 - SMOOTHING)];
  const seconds = Math.max(1, status.uptime_ms - before.uptime_ms) / SECOND;
  return { x: status.now, y: (total(status) - total(before)) / seconds };
});

const chart = makeChart("throughput", "line", {
  interaction: { mode: "index", intersect: false },
  elements: { point: { radius: 0 }, line: { borderWidth: 1.5, fill: true } },
  scales: {
    x: timeAxis(),
    y: axis({ callback: (rate) => number(rate), maxTicksLimit: 4 }, { min: 0, suggestedMax: 1 }),
  },
  plugins: {
    tooltip: {
      callbacks: {
        title: ([{ parsed }]) => clock(parsed.x),
        label: ({ dataset, parsed }) => `${number(parsed.y)} ${dataset.label}`,
      },
    },
  },
});

export function showThroughput({ statuses, status }) {
  const line = (label, total, tone) => ({
    label,
    data: rates(statuses, total),
    borderColor: colour(tone),
    backgroundColor: colour(tone, "22"),
  });
  Object.assign(chart.options.scales.x, timeRange(status.now, statuses[0].now));
  draw(chart, [line("set aside", setAside, "bad"), line("received", received, "plain")]);
}
