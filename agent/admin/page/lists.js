// The devices furthest behind, and recent side output.

import { badge, byId, deviceLink, element, empty, fill, table } from "./dom.js";
import { ago, clock, count, duration, offset } from "./format.js";

export const REASON_TONES = { late: "late", future: "bad", too_old: "bad", invalid: "bad", over_limit: "bad" };

export function showBehind({ behind, status }) {
  const rows = behind.map(({ device, behind_ms: lag, last_heard: lastHeard }) =>
    [deviceLink(device), lag < 0 ? offset(-lag) : duration(lag), ago(lastHeard, status.now)]);
  fill(byId("behind"), rows.length ? table(["Device", "Behind by", "Last heard"], rows)
    : empty("No device has a watermark yet."));
}

// The whole message is shown with the device.
function summary({ reason, message, name, time, at }) {
  if (reason === "invalid" || reason === "over_limit") return message;
  return `${name ?? "A reading"} dated ${clock(time, at)}, which is ${offset(time - at)}`;
}

export function showSide({ side, status }) {
  const items = side.map((note) => element("li", "",
    element("div", "heading",
      badge(REASON_TONES[note.reason], note.reason),
      note.device === null ? "no device" : deviceLink(note.device),
      element("span", "hint", `${count(note.counts[note.reason], "reading")}, ${ago(note.at, status.now)}`)),
    element("p", "hint", summary(note))));
  fill(byId("side"), items.length ? element("ul", "", ...items) : empty("Nothing has been set aside."));
}
