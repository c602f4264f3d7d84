// The header, the notices and the row of figures.

import { byId, fact, fill, notice } from "./dom.js";
import { bytes, clock, count, duration, HOUR, MINUTE, number, percent, YEAR } from "./format.js";
import { rates, received } from "./throughput.js";

function showState(tone, state, notices, isStale) {
  byId("state").className = `badge ${tone}`;
  fill(byId("state"), state);
  fill(byId("notices"), ...notices);
  document.querySelector("main").classList.toggle("stale", isStale);
}

function* notices(status) {
  if (!status.ready) yield notice("warn", "The agent is not taking uploads:", `${status.state}.`);
  for (const [what, { trouble, parked }] of [["Results", status.results], ["Side records", status.side]]) {
    if (trouble) yield notice("bad", `${what} are waiting on disk:`, trouble);
    if (parked) {
      yield notice("warn", `The collector refused ${count(parked, "record")}.`,
        "“tidemark state parked” says why, and “tidemark state resend” sends them again.");
    }
  }
  if (status.mqtt?.trouble) yield notice("bad", "No MQTT broker:", status.mqtt.trouble);
  for (const report of status.damage.slice(-3)) yield notice("bad", "Damaged state:", report);
}

function outboxTile({ results, side, disk }) {
  const waiting = results.waiting + side.waiting;
  const age = Math.max(results.age_ms, side.age_ms);
  const room = disk.hours_of_room === null ? Infinity : disk.hours_of_room * HOUR;
  return fact("Outbox", waiting ? `${duration(age)} old` : "empty",
    `${number(waiting)} waiting, ${room < YEAR ? duration(room) : bytes(disk.room_bytes)} of room`,
    age > MINUTE ? "warn" : "");
}

function tiles({ statuses, status }) {
  const { readings, memory } = status;
  const rate = rates(statuses, received).at(-1);
  const isShort = status.dedup_horizon_ms < status.dedup_ms;
  return [
    fact("Readings a second", rate ? number(rate.y) : "…", `${number(readings.received)} since the start`),
    fact("Late", percent(status.late_share ?? 0), `${count(readings.late, "reading")} set aside`,
      status.late_share > 0.01 ? "warn" : ""),
    fact("Devices", number(status.devices), `${number(status.series)} series, ${count(status.windows, "window")}`),
    outboxTile(status),
    fact("Memory", bytes(memory.resident_bytes), `of ${bytes(memory.limit_bytes)}`,
      memory.resident_bytes > 0.9 * memory.limit_bytes ? "warn" : ""),
    fact("Duplicates known for", duration(status.dedup_horizon_ms),
      isShort ? "cut short by memory" : `${number(readings.duplicate)} dropped`, isShort ? "warn" : ""),
  ];
}

export function showSummary(history) {
  const { status } = history;
  document.title = `${status.source} · Tidemark`;
  fill(byId("source"), status.source);
  fill(byId("about"), `Tidemark ${status.version}, up for ${duration(status.uptime_ms)}`);
  fill(byId("tiles"), ...tiles(history));
  showState(status.ready ? "good" : "warn", status.ready ? "ready" : "not ready", [...notices(status)], false);
}

export function showSilence({ status }, error) {
  // A browser tells a page nothing useful about a failed connection.
  const cause = error.constructor === Error ? `${error.message} ` : "";
  const age = status ? `What is shown is from ${clock(status.now)}. ` : "";
  showState("bad", "unreachable",
    [notice("bad", "The agent does not answer.", `${cause}${age}This page keeps trying.`)], true);
}
