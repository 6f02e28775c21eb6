// Views are functions from the state to fresh elements, which `morph` lays over those on screen.
// Text only ever enters as text nodes and attributes, so users' words cannot become markup.

const SVG = new Set(["svg", "path", "rect"]);
const LIVE = ["value", "checked"];

/** `el("button.primary", {onclick}, "Save")`. A false or missing child keeps its place. */
export function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const space = SVG.has(tag) ? "http://www.w3.org/2000/svg" : "http://www.w3.org/1999/xhtml";
  const node = document.createElementNS(space, tag);
  const isBlank = (child) => child === false || child == null || child === "";
  node.append(...children.flat(Infinity).map((c) => (isBlank(c) ? new Comment() : c)));
  node.given = {};
  for (const [name, value] of Object.entries(properties)) {
    // A handler that happened to return false would cancel the key or the click.
    if (name.startsWith("on")) node[name] = node.given[name] = (event) => void value(event);
    else if (LIVE.includes(name)) node[name] = node.given[name] = value;
    else if (name === "class") classes.push(value || "");
    else if (name.startsWith("aria-") && value != null) node.setAttribute(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) node.setAttribute("class", classes.join(" ").trim());
  return node;
}

/** Make `old` like `fresh` in place, so that focus, scrolling and a half-made click survive. */
export function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
  if (!(old instanceof Element)) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (!fresh.hasAttribute("data-keeps-content")) {
    const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
    freshes.forEach((child, at) => (olds[at] ? morph(olds[at], child) : old.append(child)));
    olds.slice(freshes.length).forEach((child) => child.remove());
  }
  for (const name in old.given) if (!(name in fresh.given)) old[name] = null;
  for (const [name, value] of Object.entries(fresh.given))
    if (old[name] !== value) old[name] = value;
  old.given = fresh.given;
}

const FOCUSABLE = ':is(button, input, select, textarea):enabled, [tabindex="0"]';
const takesFocus = (node) =>
  node.isConnected && !node.disabled && !node.closest("[inert], [hidden]");

/** Redraw. If the control that had the focus has gone, pass the focus to the nearest that is left. */
export function keepingFocus(redraw) {
  const around = [];
  for (let node = document.activeElement; node; node = node.parentElement) around.push(node);
  redraw();
  if (!around.length || takesFocus(around[0])) return;
  for (const node of around.filter(takesFocus)) {
    const controls = node.matches(FOCUSABLE) ? [node] : [...node.querySelectorAll(FOCUSABLE)];
    const next = controls.find(takesFocus);
    if (next) return next.focus({ preventScroll: true });
  }
}

const ICONS = {
  logo: "M3.5 9.5l9-6M3.5 12.5l9-6",
  numbers: "M1.5 5.5h13v5h-13zM4.7 5.5v2.3M8 5.5v2.3M11.3 5.5v2.3",
  groups: "M8 2.3a2.2 2.2 0 1 0 .01 0M4.2 8.9a2.2 2.2 0 1 0 .01 0M11.8 8.9a2.2 2.2 0 1 0 .01 0",
  dates: "M2.5 3.5h11v10h-11zM2.5 6.7h11M5.5 2v2.5M10.5 2v2.5",
  made: "M12 3.5H4l4.3 4.5L4 12.5h8",
  unclear: "M8 2l6.5 11.5h-13zM8 6.5v3.2M8 11.6v.1",
  crossed: "M2.5 12.5l11-9M2.5 5.5l11 5",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  plus: "M8 3.5v9M3.5 8h9",
  check: "M3.5 8.5l3 3 6-7",
  chevron: "M4.5 6.3L8 9.8l3.5-3.5",
  undo: "M5.5 3L2.5 6l3 3M2.5 6h7.3a3.5 3.5 0 0 1 0 7H7",
  download: "M8 2.5v7.5M4.8 7L8 10.2 11.2 7M3 13h10",
  file: "M4 1.8h5.2L12.5 5v9.2H4zM9 2v3.2h3.3",
  search: "M7 2.5a4.5 4.5 0 1 0 .01 0M10.4 10.4l3.3 3.3",
};

export function icon(name) {
  const path = el("path", { d: ICONS[name] ?? "M5 8h6" });
  return el("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": true, class: `is-${name}` }, path);
}

export const count = (n, noun) => `${n.toLocaleString("en-US")} ${noun}${n === 1 ? "" : "s"}`;
