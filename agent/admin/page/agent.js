// Asking the agent, and keeping the last few minutes of its answers.

import { MINUTE, SECOND } from "./format.js";

export const HISTORY = 5 * MINUTE;
const PATIENCE = 8 * SECOND;
// An upload shows only once it is on disk, a little after its arrival.
const OVERLAP = 10 * SECOND;
const MOST_PANES = 5000;

// Null while the agent is too busy to say. Throws if it does not answer, or refuses.
export async function ask(path, parameters = {}) {
  // Not from the page's own address, which may hold a password that fetch would refuse.
  const url = new URL(path, location.origin + location.pathname);
  for (const [name, given] of Object.entries(parameters)) {
    if (given !== null) url.searchParams.set(name, given);
  }
  const reply = await fetch(url, { signal: AbortSignal.timeout(PATIENCE) });
  if (reply.status === 503) return null;
  if (reply.ok || (reply.status === 404 && path === "device")) return reply.json();
  const refusal = await reply.json().catch(() => ({}));
  throw new Error(`It replies with status ${reply.status}: ${refusal.error ?? reply.statusText}.`);
}

// Of the queries in /status or /device.
export const firstWatermark = ({ queries }) => queries.find(({ watermark }) => watermark !== null)?.watermark;

export class History {
  constructor() {
    this.statuses = [];
    this.samples = [];
    this.behind = [];
    this.side = [];
    this.follow(null);
  }

  get status() {
    return this.statuses.at(-1);
  }

  follow(name) {
    this.followed = { name, device: null, samples: [], panes: [], watermarks: [], since: null };
  }

  async refresh() {
    const status = await ask("status");
    if (!status) throw new Error("It is too busy to reply.");
    // Counters start again with the agent, and the host's clock can step back.
    if (status.uptime_ms < this.status?.uptime_ms || status.now < this.status?.now) {
      this.statuses = [];
      this.followed.since = null;
    }
    this.statuses = [...this.statuses.filter(({ now }) => now > status.now - HISTORY), status];

    const { followed } = this;
    const [activity, device] = await Promise.all([
      ask("activity", { device: followed.name, since: followed.since }),
      followed.name === null ? null : ask("device", { id: followed.name }),
    ]);
    if (device) {
      followed.device = device;
      const step = { arrival: device.last_heard, watermark: firstWatermark(device) };
      followed.watermarks = [...followed.watermarks.slice(-HISTORY / SECOND), step];
    }
    if (activity) this.add(activity, followed);
  }

  add(activity, followed) {
    const since = followed.since ?? -Infinity;
    const renewed = (kept, fresh, time) => [
      ...kept.filter((item) => item[time] < since),
      ...fresh.filter((item) => item[time] >= since),
    ];
    const isRecent = ({ arrival }) => arrival > activity.now - HISTORY;
    this.samples = renewed(this.samples, activity.samples, "arrival").filter(isRecent);
    this.behind = activity.behind;
    this.side = activity.side;
    if (activity.watched) {
      const { samples, panes } = activity.watched;
      followed.samples = renewed(followed.samples, samples, "arrival").filter(isRecent);
      followed.panes = renewed(followed.panes, panes, "at").slice(-MOST_PANES);
    }
    if (activity.complete) followed.since = activity.now - OVERLAP;
  }
}
