// Event time against arrival time. A clock can be decades out, so times that leave the plot go into
// a band above or below it, further out by the logarithm of their distance.

import { firstWatermark } from "./agent.js";
import { axis, colour, draw, makeChart, timeAxis, timeRange, timeTicks } from "./charts.js";
import { byId, element, fill } from "./dom.js";
import { clock, count, duration, MINUTE, offset, SECOND, shortened, YEAR } from "./format.js";
import { bands, callouts } from "./overlays.js";

const MOST_CALLOUTS = 7;
const KINDS = { plain: "on time", warn: "backlog or drift", late: "late", bad: "wrong clock or over a limit" };

// How far its furthest reading lies from the upload's arrival.
const distance = ({ arrival, oldest, newest }) => Math.max(arrival - oldest, newest - arrival);

// Well beyond what is usual in this fleet, which may upload each second or each hour.
function oddDistance(samples) {
  const distances = samples.filter(({ outcome }) => outcome === "accepted").map(distance);
  const usual = distances.sort((left, right) => left - right)[distances.length >> 2] ?? 0;
  return Math.max(10 * SECOND, 4 * usual);
}

function toneOf(sample, odd) {
  if (sample.outcome === "late") return "late";
  if (sample.outcome !== "accepted" && sample.outcome !== "duplicate") return "bad";
  return distance(sample) > odd ? "warn" : "plain";
}

// As a backlog is; a wrong clock moves all readings alike.
const isSpread = (sample) => sample.newest - sample.oldest > distance(sample) / 4;

function remark(sample) {
  const { arrival, oldest, newest, outcome } = sample;
  if (outcome === "late") return `a reading ${duration(arrival - oldest)} late`;
  if (outcome === "accepted" && isSpread(sample)) return `backlog of ${duration(arrival - oldest)}`;
  return offset(newest > arrival ? newest - arrival : oldest - arrival);
}

function layOut({ min, max }) {
  const span = max - min;
  const [low, high] = [min - 0.08 * span, max + 0.04 * span];
  const [above, below] = [0.17 * span, 0.26 * span];
  const depth = (length) =>
    0.15 + 0.65 * Math.min(1, Math.log1p(length / MINUTE) / Math.log1p(100 * YEAR / MINUTE));
  const point = (x, time) => {
    if (time > high) return { x, y: high + above * depth(time - x) };
    return { x, y: time < low ? low - below * depth(x - time) : time };
  };
  return { low, high, min: low - below, max: high + above, point };
}

// Each upload is a stroke from its oldest reading to its newest.
const strokes = (samples, tone, { point }) => ({
  data: samples.flatMap((sample) => [
    { ...point(sample.arrival, sample.oldest), sample },
    { ...point(sample.arrival, sample.newest), sample },
    { x: sample.arrival, y: NaN },
  ]),
  borderColor: colour(tone, tone === "plain" ? "80" : ""),
  backgroundColor: colour(tone),
  borderWidth: tone === "plain" ? 2 : 3,
  pointRadius: tone === "plain" ? 1.25 : 2,
  pointBorderWidth: 0,
});

const staircase = (steps, tone, { point }) => ({
  data: steps.filter(([, watermark]) => watermark != null).map(([at, watermark]) => point(at, watermark)),
  borderColor: colour(tone),
  borderWidth: 1.75,
  stepped: true,
  pointRadius: 0,
  pointHitRadius: 0,
  pointHoverRadius: 0,
});

// One label for each kind of trouble and each order of its size, however many devices have it.
function outliers(samples, { point }) {
  const groups = new Map();
  for (const sample of samples.filter(({ tone }) => tone !== "plain")) {
    const size = Math.floor(Math.log10(distance(sample) / (3 * SECOND)));
    const kind = [sample.tone, size, isSpread(sample), sample.oldest > sample.arrival].join();
    if (!groups.has(kind)) groups.set(kind, { worst: sample, devices: new Set() });
    const group = groups.get(kind);
    group.devices.add(sample.device);
    // Among near equals the first, so that a label stays in place.
    if (distance(sample) > 1.1 * distance(group.worst)) group.worst = sample;
  }
  const ranked = [...groups.values()].sort((left, right) => distance(right.worst) - distance(left.worst));
  return ranked.slice(0, MOST_CALLOUTS).map(({ worst, devices }) => {
    const [from, to] = [worst.oldest, worst.newest].map((time) => point(worst.arrival, time).y);
    const text = `${shortened(worst.device)}${devices.size > 1 ? " and others" : ""}: ${remark(worst)}`;
    return { x: worst.arrival, y: from + (to - from) / 5, tone: worst.tone, text };
  });
}

const title = (text) => ({ display: true, text, color: () => colour("faint"), padding: 0 });
const sampleAt = ([hit]) => hit && chart.data.datasets[hit.datasetIndex].data[hit.index].sample;

const chart = makeChart("arrivals", "line", {
  parsing: false,
  interaction: { mode: "nearest", intersect: true },
  elements: { point: { hitRadius: 8 } },
  scales: {
    x: timeAxis({ title: title("arrival time") }),
    y: axis({ callback: (time) => clock(time) }, {
      title: title("event time"),
      afterBuildTicks(scale) {
        const { low, high } = scale.chart.options.plugins.bands;
        scale.ticks = timeTicks(low, high, 6);
      },
    }),
  },
  onHover(_, hits) {
    chart.canvas.style.cursor = sampleAt(hits) ? "pointer" : "";
  },
  onClick(_, hits) {
    if (sampleAt(hits)) location.hash = new URLSearchParams({ device: sampleAt(hits).device });
  },
  plugins: {
    bands: { low: 0, high: 0 },
    callouts: { items: [] },
    tooltip: {
      filter: ({ raw }, index) => index === 0 && raw.sample,
      callbacks: {
        title: ([item]) => item && shortened(item.raw.sample.device, 48),
        label: ({ raw: { sample } }) => [
          `${count(sample.readings, "reading")}, ${sample.outcome}, at ${clock(sample.arrival)}`,
          `from ${clock(sample.oldest, sample.arrival)} to ${clock(sample.newest, sample.arrival)}`,
        ],
      },
    },
  },
}, [bands, callouts]);

export function showArrivals({ samples: ofFleet, followed, statuses, status }) {
  // The followed device has all its uploads, from when the following began.
  const began = followed.samples[0]?.arrival ?? Infinity;
  const odd = oddDistance(ofFleet);
  const samples = [...ofFleet.filter(({ device, arrival }) => device !== followed.name || arrival < began),
    ...followed.samples].map((sample) => ({ ...sample, tone: toneOf(sample, odd) }));
  const range = timeRange(status.now, ofFleet[0]?.arrival);
  const layout = layOut(range);

  const own = [...samples.filter(({ device }) => device === followed.name), ...followed.watermarks]
    .map(({ arrival, watermark }) => [Math.max(arrival, range.min), watermark])
    .sort(([at, watermark], [otherAt, otherWatermark]) => at - otherAt || watermark - otherWatermark);
  own.push([status.now, followed.watermarks.at(-1)?.watermark]);
  const fleet = statuses.map((each) => [each.now, firstWatermark(each)]);
  const watermarks = [[own, "ink", `watermark of ${followed.name}`], [fleet, "good", "watermark of the fleet"]];

  const labels = outliers(samples, layout);
  Object.assign(chart.options.scales.x, range);
  Object.assign(chart.options.scales.y, { min: layout.min, max: layout.max });
  chart.options.plugins.bands = { low: layout.low, high: layout.high };
  chart.options.plugins.callouts = { items: labels };
  draw(chart, [
    ...Object.keys(KINDS).reverse().map((tone) =>
      strokes(samples.filter((sample) => sample.tone === tone), tone, layout)),
    ...watermarks.map(([steps, tone]) => staircase(steps, tone, layout)),
  ]);

  chart.canvas.ariaLabel = ["Event time against arrival time", ...labels.map(({ text }) => text)].join("; ");
  byId("arrivals-empty").hidden = samples.length > 0;
  fill(byId("arrivals-legend"),
    ...Object.entries(KINDS).map(([tone, kind]) => element("li", tone, kind)),
    ...watermarks.filter(([steps]) => steps.at(-1)[1] != null)
      .map(([, tone, text]) => element("li", `line ${tone}`, element("span", "name", text))));
}
