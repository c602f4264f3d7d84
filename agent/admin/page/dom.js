// Building the page. Text only ever becomes text nodes, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// Keeps the nodes that stay the same, so that a refresh breaks no click, focus or selection.
export function fill(parent, ...children) {
  const wanted = [...element("div", "", ...children).childNodes];
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
  wanted.forEach((node, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(node);
    else if (old.cloneNode().isEqualNode(node.cloneNode())) fill(old, ...node.childNodes);
    else old.replaceWith(node);
  });
}

export function deviceLink(device) {
  const link = element("a", "name", device);
  link.href = `#${new URLSearchParams({ device })}`;
  link.title = device;
  return link;
}

export const linkedDevice = () => new URLSearchParams(location.hash.slice(1)).get("device");

export const badge = (tone, text) => element("span", `badge ${tone}`, text);

export const empty = (text) => element("p", "empty", text);

export const notice = (tone, lead, text) =>
  element("p", `notice ${tone}`, element("strong", "", lead), " ", text);

export const fact = (title, figure, hint, tone = "") =>
  element("div", "", element("dt", "", title), element("dd", `figure ${tone}`, figure),
    element("dd", "hint", hint));

export function table(titles, rows) {
  const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  return element("table", "", element("thead", "", row("th", titles)),
    element("tbody", "", ...rows.map((cells) => row("td", cells))));
}
