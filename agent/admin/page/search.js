// Finding a device by a part of its id.

import { ask } from "./agent.js";
import { byId, deviceLink, element, fill } from "./dom.js";

// A search goes through all devices, so it waits for a pause in the typing.
const TYPING_PAUSE = 200;

const [form, input, matches] = ["search", "search-text", "matches"].map(byId);
let timer;

async function search() {
  const part = input.value;
  const found = await ask("search", { q: part }).catch(() => null);
  if (part !== input.value) return;
  const excuse = found ? "No device has that in its id." : "The agent cannot search now.";
  const items = found?.devices.length ? found.devices.map(deviceLink) : [element("span", "hint", excuse)];
  fill(matches, ...items.map((item) => element("li", "", item)));
  matches.hidden = false;
}

function close() {
  clearTimeout(timer);
  input.value = "";
  matches.hidden = true;
}

export function startSearch() {
  input.addEventListener("input", () => {
    clearTimeout(timer);
    if (input.value) timer = setTimeout(search, TYPING_PAUSE);
    else close();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const offered = matches.hidden ? [] : matches.querySelectorAll("a");
    const isOnlyMatch = offered.length === 1 && offered[0].title.toLowerCase().includes(input.value.toLowerCase());
    if (input.value) (isOnlyMatch ? offered[0] : deviceLink(input.value)).click();
    close();
  });
  form.addEventListener("keydown", (event) => {
    const stops = [input, ...matches.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") close();
    if (!step) return;
    event.preventDefault();
    stops[stops.indexOf(document.activeElement) + step]?.focus();
  });
  document.addEventListener("click", ({ target }) => {
    if (target !== input) close();
  });
}
