// What the agent knows of the device that is followed.

import { byId, element, empty, fact, fill, notice } from "./dom.js";
import { ago, clock, count, MINUTE, offset } from "./format.js";
import { REASON_TONES } from "./lists.js";

function facts({ now, last_heard: lastHeard, clock_offset_ms: clockOffset, queries }) {
  const found = [fact("Last heard", ago(lastHeard, now), lastHeard === null ? "" : clock(lastHeard, now))];
  if (clockOffset !== null) {
    found.push(fact("Clock offset", offset(clockOffset), "in its last upload",
      Math.abs(clockOffset) > MINUTE ? "warn" : ""));
  }
  for (const { name, watermark, catching_up_until: pauseEnd } of queries) {
    if (watermark === null) continue;
    found.push(fact(queries.length > 1 ? `Watermark in ${name}` : "Watermark", offset(watermark - now),
      clock(watermark, now) + (pauseEnd === null ? "" : `; nothing expires until ${clock(pauseEnd, now)}`)));
  }
  const windows = queries.reduce((sum, query) => sum + query.windows_total, 0);
  return element("dl", "facts", ...found, fact("Held in memory", count(windows, "window"), ""));
}

function describe({ name, device }) {
  if (name === null) return [empty("Find a device, or pick one from a list, to follow its windows.")];
  if (device === null) return [empty("Asking the agent…")];
  if (!device.known) return [empty("The agent has not heard from this device, or has forgotten it.")];
  const last = device.set_aside;
  if (!last) return [facts(device)];
  return [facts(device),
    notice(REASON_TONES[last.reason], `Set aside as ${last.reason}, ${ago(last.at, device.now)}:`, last.message)];
}

export function showDevice({ followed }) {
  fill(byId("device-name"), followed.name ?? "");
  fill(byId("device"), ...describe(followed));
}
