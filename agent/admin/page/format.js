// Numbers, durations and times as people read them. Times are in the browser's zone.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const YEAR = 365 * DAY;

const UNITS = [[YEAR, "y"], [DAY, "d"], [HOUR, "h"], [MINUTE, "m"], [SECOND, "s"]];
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const precise = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });

export const number = (value) => compact.format(value);

export const value = (result) => (result == null ? "none" : precise.format(result));

export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

export function percent(share) {
  if (share > 0 && share < 0.0001) return "<0.01%";
  return `${Number((100 * share).toFixed(2))}%`;
}

export function bytes(amount) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(amount, 1)) / 10));
  const scaled = amount / 1024 ** power;
  return `${Number(scaled.toFixed(scaled < 10 ? 1 : 0))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

// Without its sign, in at most two units.
export function duration(milliseconds) {
  const length = Math.abs(milliseconds);
  const index = UNITS.findIndex(([size]) => length >= size);
  if (index < 0) return `${Number((length / SECOND).toFixed(1))}s`;
  const [size, unit] = UNITS[index];
  const isBrief = length >= 10 * size || size === SECOND;
  const [step, smallUnit] = isBrief ? UNITS[index] : UNITS[index + 1];
  const rounded = Math.round(length / step) * step;
  const rest = (rounded % size) / step;
  return `${Math.floor(rounded / size)}${unit}${rest ? ` ${rest}${smallUnit}` : ""}`;
}

export const offset = (milliseconds) =>
  `${duration(milliseconds)} ${milliseconds > 0 ? "ahead" : "behind"}`;

export const ago = (time, now) => (time === null ? "never" : `${duration(Math.max(0, now - time))} ago`);

// With the date, if that is not the day of `now`.
export function clock(time, now = time) {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return String(time);
  const two = (part) => String(part).padStart(2, "0");
  const hour = date.toTimeString().slice(0, 8);
  if (date.toDateString() === new Date(now).toDateString()) return hour;
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())} ${hour}`;
}

export function shortened(name, most = 24) {
  const characters = [...name];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : name;
}
