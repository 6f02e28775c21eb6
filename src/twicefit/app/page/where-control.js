// Conditions on the cases, made by choosing a column, a comparison and a value.

import { el } from "./dom.js";
import { change, column, option, setOption, show, view } from "./state.js";
import { chip, drafted, draftField, form, lines, picker, select } from "./widgets.js";

const COMPARISONS = [
  ["==", "is"],
  ["!=", "is not"],
  [">=", "is at least"],
  ["<=", "is at most"],
  [">", "is above"],
  ["<", "is below"],
];

export function whereControl(control) {
  const begin = (name) => {
    const { kind, levels } = column(name);
    Object.assign(view.drafts, { value: kind === "groups" ? levels[0] : "", reason: "" });
    show({ condition: { name, sign: kind === "groups" ? "==" : ">=" }, focus: "comparison" });
  };
  return [
    lines(control),
    view.condition
      ? conditionForm(view.condition)
      : picker("field-where", "Add a condition on a column", begin),
  ];
}

function conditionForm({ name, sign }) {
  const { code, kind, levels = [], distinct } = column(name);
  const [value, reason] = [drafted("value"), drafted("reason")];
  const isNumber = kind !== "groups" && Number.isFinite(Number(value));
  const text = `${code} ${sign} ${isNumber ? value : `"${value.replace(/[\\"]/g, "\\$&")}"`}`;
  const close = () => show({ condition: null, focus: "field-where" });
  const add = () => {
    change("where", () =>
      setOption("where", [...(option("where") ?? []), reason ? `${text} # ${reason}` : text]),
    );
    close();
  };
  const isListed = kind === "groups" && levels.length === distinct;
  const choose = (level) => show({ drafts: { ...view.drafts, value: level } });
  return el(
    "div.card.stack",
    {},
    chip(name, close),
    el(
      "div.row",
      {},
      select(
        { id: "comparison", "aria-label": "Comparison" },
        kind === "groups" ? COMPARISONS.slice(0, 2) : COMPARISONS,
        sign,
        (chosen) => show({ condition: { name, sign: chosen } }),
      ),
      isListed
        ? select(
            { "aria-label": "Value" },
            levels.map((level) => [level, level]),
            value,
            choose,
          )
        : draftField("value", {
            "aria-label": "Value",
            placeholder: kind === "dates" ? "2024-03-01" : "Value",
          }),
    ),
    form(
      value,
      add,
      draftField("reason", {
        "aria-label": "Why the others are left out",
        placeholder: "Reason: for being minors",
      }),
    ),
  );
}
