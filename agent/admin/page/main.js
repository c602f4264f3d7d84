// Refreshes the page each second, while it can be seen.

import { HISTORY, History } from "./agent.js";
import { showArrivals } from "./arrivals.js";
import { showDevice } from "./device.js";
import { byId, linkedDevice } from "./dom.js";
import { SECOND } from "./format.js";
import { showBehind, showSide } from "./lists.js";
import { startSearch } from "./search.js";
import { showSilence, showSummary } from "./summary.js";
import { showThroughput } from "./throughput.js";
import { showWindows } from "./windows.js";

const history = new History();

function show() {
  for (const part of [showSummary, showThroughput, showArrivals, showBehind, showDevice, showWindows, showSide]) {
    part(history);
  }
}

async function refresh() {
  try {
    await history.refresh();
  } catch (error) {
    showSilence(history, error);
    return;
  }
  // Until a device is picked: the one furthest behind, if possible with a watermark inside the plot.
  const { behind, followed } = history;
  const laggard = behind.find(({ behind_ms: lag }) => lag < HISTORY) ?? behind[0];
  if (followed.name === null && laggard) history.follow(laggard.device);
  show();
}

async function keepRefreshing() {
  try {
    if (!document.hidden) await refresh();
  } finally {
    setTimeout(keepRefreshing, SECOND - (performance.now() % SECOND));
  }
}

addEventListener("hashchange", () => {
  history.follow(linkedDevice());
  showDevice(history);
  byId("choices").hidden = byId("windows-part").hidden = true;
  byId("device-card").scrollIntoView({ block: "nearest" });
});
byId("choices").addEventListener("change", () => showWindows(history));
history.follow(linkedDevice());
startSearch();
keepRefreshing();
