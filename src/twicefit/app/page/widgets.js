// The parts that controls are made of.

import { el, icon } from "./dom.js";
import { mistake } from "./messages.js";
import { allColumns, change, column, option, setOption, show, view } from "./state.js";
import { placedMistake } from "./tasks.js";

const MOST_OFFERED = 60;

export function matching(columns, query) {
  const words = query.toLowerCase().split(/\s+/);
  const matches = ({ name, label }) =>
    words.every((w) => `${name} ${label ?? ""}`.toLowerCase().includes(w));
  return columns.filter(matches);
}

/** A control's place: its label, its parts, and any mistake that it caused. */
export function place(control, label, parts, { hint, isInline } = {}) {
  const problem = placedMistake();
  const isWrong = problem?.control === control;
  const group = {
    id: `place-${control}`,
    class: `${isInline ? "inline" : ""} ${isWrong ? "wrong" : ""}`,
    role: "group",
    "aria-labelledby": `label-${control}`,
    "aria-describedby": isWrong ? "placed-mistake" : null,
  };
  return el(
    "div.place",
    group,
    el("label.caption", { id: `label-${control}`, for: `field-${control}` }, label),
    el("div.parts", {}, parts),
    isWrong && mistake(problem, "placed-mistake"),
    hint && el("p.hint", {}, hint),
  );
}

export function select(properties, choices, value, onChoose) {
  const options = choices.map(([key, text]) => el("option", { value: key }, text));
  const onchange = (event) => onChoose(event.target.value);
  return el("select", { ...properties, value: String(value ?? ""), onchange }, options);
}

export function textField(properties, value, onType) {
  const plain = { type: "text", autocomplete: "off", spellcheck: "false" };
  const oninput = (event) => onType(event.target.value);
  return el("input", { ...plain, ...properties, value: String(value ?? ""), oninput });
}

/** A field for a formula or the like, which grows so that all of it shows. */
export function codeField(properties, value, onType) {
  const oninput = (event) => onType(event.target.value);
  const onkeydown = (event) => event.key === "Enter" && event.preventDefault();
  return el("textarea.code", {
    rows: 1,
    spellcheck: "false",
    ...properties,
    value,
    oninput,
    onkeydown,
  });
}

export const drafted = (id) => (view.drafts[id] ?? "").trim();

/** A field whose text joins the analysis only when its form is sent. */
export function draftField(id, properties) {
  return textField({ id, ...properties }, view.drafts[id], (text) => {
    view.drafts[id] = text;
    show();
  });
}

export function checkbox(properties, label, checked, onToggle) {
  const onchange = (event) => onToggle(event.target.checked);
  const box = el("input", { ...properties, type: "checkbox", checked: Boolean(checked), onchange });
  return el("label.checkbox", {}, box, label);
}

export function form(isReady, onSend, ...parts) {
  const onsubmit = (event) => {
    event.preventDefault();
    if (isReady) onSend();
  };
  return el("form.row", { onsubmit }, parts, el("button", { disabled: !isReady }, "Add"));
}

export const removeButton = (what, onclick) =>
  el(
    "button.bare",
    { type: "button", "aria-label": `Remove ${what}`, title: "Remove", onclick },
    icon("close"),
  );

export const addButton = (text, onclick, properties = {}) =>
  el("button.add", { onclick, ...properties }, icon("plus"), text);

export function chip(name, onRemove, ...extras) {
  const { kind, label } = column(name);
  const text = el("span.name", { title: label ? `${name}: ${label}` : name }, name);
  return el("div.chip", {}, icon(kind), text, extras, removeButton(name, onRemove));
}

/** The items of a list, each as a line of text to edit. */
export function lines({ name, label, example }) {
  const items = option(name) ?? [];
  const line = (item, at) => {
    const id = `field-${name}-${at}`;
    const field = { id, "aria-label": `${label} ${at + 1}`, placeholder: example };
    const edit = (text) => change(name, () => setOption(name, items.with(at, text)), id);
    return el(
      "div.row",
      {},
      // Only an opened analysis file has a table of cases here.
      typeof item === "string"
        ? codeField(field, item, edit)
        : el("code.name", {}, JSON.stringify(item)),
      removeButton(`${label} ${at + 1}`, () =>
        change(name, () => setOption(name, items.toSpliced(at, 1))),
      ),
    );
  };
  return el("div.stack", {}, items.map(line));
}

/** Enter takes the first offer: the very name, or else one that begins with what was typed. */
function closeness(name, query) {
  const [own, typed] = [name.toLowerCase(), query.toLowerCase()];
  return [name === query, own === typed, own.startsWith(typed)].filter(Boolean).length;
}

/** A searchable list of columns, after the ARIA combobox pattern. */
export function picker(id, text, onPick, { without = [], staysOpen = false } = {}) {
  const open = view.picker?.id === id ? view.picker : null;
  const found = open
    ? matching(allColumns(), open.query).filter((c) => !without.includes(c.name))
    : [];
  const offered = found
    .sort((a, b) => closeness(b.name, open.query) - closeness(a.name, open.query))
    .slice(0, MOST_OFFERED);
  const begin = (query = "", active = 0) => {
    show({ picker: { id, query, active } });
    requestAnimationFrame(() => {
      for (const part of document.querySelectorAll(".offers:not([hidden]), .offer.active")) {
        part.scrollIntoView({ block: "nearest" });
      }
    });
  };
  const pick = ({ name }) => {
    const next = { ...open, active: Math.min(open.active, offered.length - 2) };
    view.picker = staysOpen && offered.length > 1 ? next : null;
    onPick(name);
    show();
  };
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step)
      begin(open?.query, open ? (open.active + step + offered.length) % offered.length || 0 : 0);
    else if (event.key === "Enter" && offered[open?.active]) pick(offered[open.active]);
    else if (event.key === "Escape") show({ picker: null });
    else return;
    event.preventDefault();
  };
  const field = {
    id,
    role: "combobox",
    placeholder: text,
    "aria-label": text,
    "aria-autocomplete": "list",
    "aria-expanded": Boolean(offered.length),
    "aria-controls": `${id}-list`,
    "aria-activedescendant": offered.length ? `${id}-${open.active}` : null,
    onclick: () => open || begin(),
    onblur: () => view.picker?.id === id && show({ picker: null }),
    onkeydown,
  };
  const offer = (each, at) => {
    const isActive = at === open.active;
    const row = {
      id: `${id}-${at}`,
      role: "option",
      "aria-selected": isActive,
      class: isActive && "active",
    };
    return el(
      "li.offer",
      { ...row, onclick: () => pick(each) },
      icon(each.kind),
      el("span.name", {}, each.name),
      el("span.hint", {}, each.label),
    );
  };
  const rest = found.length - offered.length;
  return el(
    "div.picker",
    {},
    textField(field, open?.query, (query) => begin(query)),
    icon("chevron"),
    // Pressing in the list must not take the focus from the field.
    el(
      "div.offers",
      { hidden: !open, onmousedown: (event) => event.preventDefault() },
      el("ul", { id: `${id}-list`, role: "listbox", "aria-label": "Columns" }, offered.map(offer)),
      (rest > 0 || !found.length) &&
        el("p.hint", {}, rest ? `Type to search ${rest} more.` : "No column matches."),
    ),
  );
}
