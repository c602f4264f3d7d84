// The windows of one series of the followed device, with each pane that has gone out.

import { axis, colour, draw, makeChart } from "./charts.js";
import { badge, byId, element, fill, table } from "./dom.js";
import { clock, number, value } from "./format.js";

const MOST_WINDOWS = 30;

const chart = makeChart("windows", "bar", {
  interaction: { mode: "x", intersect: false },
  scales: {
    x: axis({ autoSkipPadding: 24 }, { grid: { display: false, drawBorder: false } }),
    y: axis({ callback: (result) => number(result), maxTicksLimit: 5 }),
  },
});

// Offers `choices`, and returns the one that is picked.
function choose(id, choices, preferred) {
  const select = byId(id);
  const picked = [select.value, preferred].find((choice) => choices.includes(choice)) ?? choices[0];
  fill(select, ...choices.map((choice) => new Option(choice, choice)));
  select.value = picked;
  return picked;
}

// The agent lets go of a window as it expires, so the panes that were seen fill in the older ones.
function gather(held, panes) {
  const windows = new Map();
  const idOf = ({ start, end, index }) => `${start} ${end} ${index}`;
  const retracted = new Set();
  for (const pane of panes) {
    const id = idOf(pane);
    if (pane.retract) {
      retracted.add(id);
    } else {
      retracted.delete(id);
      windows.set(id, { ...pane, panes: pane.pane + 1, seen: [...windows.get(id)?.seen ?? [], pane] });
    }
  }
  for (const id of retracted) windows.delete(id);
  for (const window of held) windows.set(idOf(window), { ...window, seen: windows.get(idOf(window))?.seen ?? [] });
  const place = ({ start, index }) => start ?? index;
  return [...windows.values()].sort((left, right) => place(left) - place(right)).slice(-MOST_WINDOWS);
}

const toneOf = ({ panes }) => (panes > 1 ? "warn" : "plain");

function drawBars(windows, aggregate, label) {
  const earlierPanes = windows.flatMap((window) => window.seen
    .filter(({ pane }) => window.unreported || pane < window.panes - 1)
    .map(({ values }) => ({ x: label(window), y: values[aggregate] })));
  chart.data.labels = windows.map(label);
  draw(chart, [{
    type: "line",
    label: "earlier",
    data: earlierPanes,
    showLine: false,
    pointStyle: "line",
    pointRadius: 7,
    pointHoverRadius: 7,
    pointBorderWidth: 2,
    pointBorderColor: colour("ink"),
  }, {
    label: aggregate,
    data: windows.map(({ values }) => values[aggregate]),
    backgroundColor: windows.map((window) => colour(toneOf(window), window.unreported ? "18" : "cc")),
    borderColor: windows.map((window) => colour(toneOf(window))),
    borderWidth: 1,
    borderRadius: 3,
    maxBarThickness: 44,
  }]);
}

function paneBadges({ seen, panes, unreported }, aggregate) {
  const unseen = panes - seen.length;
  return element("span", "",
    unseen > 0 ? badge("", `${unseen} sent earlier`) : "",
    ...seen.slice(-4).map(({ pane, timing, values }) =>
      badge(toneOf({ panes: pane + 1 }), `#${pane} ${timing}: ${value(values[aggregate])}`)),
    unreported ? badge("", panes ? "changed since" : "not sent yet") : "");
}

export function showWindows({ followed: { device, panes }, status }) {
  const held = (device?.queries ?? []).flatMap(({ name: query, windows }) =>
    windows.filter(({ state }) => state !== "slice").map((window) => ({ ...window, query })));
  const seriesOf = ({ name, key, query }) =>
    [name, key, status.queries.length > 1 && query].filter(Boolean).join(" · ");
  const allSeries = [...new Set([...held, ...panes].map(seriesOf))].sort();
  byId("choices").hidden = byId("windows-part").hidden = allSeries.length === 0;
  if (allSeries.length === 0) return;

  const series = choose("series", allSeries);
  const isChosen = (window) => seriesOf(window) === series;
  const windows = gather(held.filter(isChosen), panes.filter(isChosen));
  const aggregate = choose("aggregate", Object.keys(windows.at(-1)?.values ?? {}), "count");
  const label = ({ start, index }) => (start === undefined ? `number ${index}` : clock(start, status.now));
  drawBars(windows, aggregate, label);
  fill(byId("window-list"), table(["Window", aggregate, "Panes"], windows.reverse().map((window) =>
    [label(window), value(window.values[aggregate]), paneBadges(window, aggregate)])));
}
