// The sections under the model. The server describes each option, and its kind picks the control.

import { el, icon } from "./dom.js";
import { labelControl } from "./label-control.js";
import { mediatorControl } from "./mediator-control.js";
import { fixedEffects } from "./model-controls.js";
import { defineControl, scaleControl } from "./scale-controls.js";
import { change, model, option, sectionOf, setOption, show, view } from "./state.js";
import { whereControl } from "./where-control.js";
import { addButton, checkbox, chip, lines, picker, place, select, textField } from "./widgets.js";

/** These would otherwise need syntax to be typed. */
const SPECIAL = {
  scale: scaleControl,
  define: defineControl,
  where: whereControl,
  mediator: mediatorControl,
  label: labelControl,
  unit: labelControl,
};

export function optionSections() {
  const sections = Map.groupBy(Object.values(view.controls), (control) => control.section);
  return el("div.sections", {}, [...sections].filter(([title]) => title).map(section));
}

const itemsOf = (value = []) => (typeof value === "object" ? Object.keys(value) : [value]);

function section([title, controls], at) {
  const isOpen = view.openSections.includes(title);
  const absorbed = title === sectionOf("absorbed") ? model().choices.absorbed : [];
  const set = [...controls.flatMap(({ name }) => itemsOf(option(name))), ...absorbed];
  const onclick = () =>
    show({
      openSections: isOpen
        ? view.openSections.filter((each) => each !== title)
        : [...view.openSections, title],
    });
  return el(
    "section",
    {},
    el(
      "h2",
      {},
      el(
        "button.disclosure",
        { "aria-expanded": isOpen, "aria-controls": `section-${at}`, onclick },
        el("span", {}, title),
        set.length > 0 && el("span.badge", {}, `${set.length} set`),
        icon("chevron"),
      ),
    ),
    el(
      "div.section-body",
      { id: `section-${at}`, hidden: !isOpen },
      isOpen && controls.map(optionControl),
      isOpen && title === sectionOf("absorbed") && fixedEffects(),
    ),
  );
}

function optionControl(control) {
  const { name, label, hint, kind } = control;
  const special = SPECIAL[name];
  const parts = (special ?? (kind === "list" ? list : single))(control);
  return place(name, label, parts, { hint, isInline: !special && kind !== "list" });
}

function single({ name, kind, choices, example, takes_columns, default: usual }) {
  const id = `field-${name}`;
  const set = (value) => {
    change(name, () => setOption(name, value));
    show({ focus: id });
  };
  if (kind === "switch") return checkbox({ id }, "", option(name), set);
  if (kind === "choice") {
    const offered = [...(usual === null ? [["", "Automatic"]] : []), ...Object.entries(choices)];
    const typed = (value) => (typeof usual === "number" ? Number(value) : value);
    return select({ id }, offered, option(name) ?? usual, (value) =>
      set(value === String(usual) ? null : typed(value)),
    );
  }
  if (takes_columns)
    return option(name) ? chip(option(name), () => set(null)) : picker(id, "Choose a column", set);
  const placeholder = example || (usual ?? "Automatic");
  return textField({ id, placeholder }, option(name), (text) =>
    change(name, () => setOption(name, text), id),
  );
}

function list(control) {
  const { name, label, takes_columns } = control;
  const [id, items] = [`field-${name}`, option(name) ?? []];
  const add = (item) => change(name, () => setOption(name, [...items, item]));
  if (takes_columns) {
    const remove = (at) => () => change(name, () => setOption(name, items.toSpliced(at, 1)));
    return [
      el(
        "div.stack",
        {},
        items.map((item, at) => chip(item, remove(at))),
      ),
      picker(id, "Add a column", add, { without: items }),
    ];
  }
  const addLine = () => {
    add("");
    show({ focus: `${id}-${items.length}` });
  };
  return [lines(control), addButton("Add", addLine, { "aria-label": `Add to ${label}` })];
}
