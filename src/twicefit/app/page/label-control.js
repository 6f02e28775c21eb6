// Labels and units.

import { el } from "./dom.js";
import { variablesOf } from "./formula.js";
import { change, column, entry, option, setEntry, work } from "./state.js";
import { textField } from "./widgets.js";

/** A field for each column of the analysis, and for labels one for each of its few groups too. */
export function labelControl({ name, label }) {
  const used = work.analysis.models
    .flatMap((each) => [
      ...[each.choices.outcome, ...variablesOf(each)].map((variable) => variable?.column),
      ...(each.paths?.mediators ??
        option("mediator", each)?.map((text) => text.split(" ~")[0]) ??
        []),
      each.paths?.moderator,
    ])
    .filter(Boolean)
    .map(column);
  const groups = ({ name: own, kind, levels, distinct }) =>
    kind === "groups" && distinct <= 6
      ? levels.map((level) => [`${own}[${level}]`, level, true])
      : [];
  const offered =
    name === "label"
      ? used.flatMap((each) => [[each.name, each.name], ...groups(each)])
      : used.filter(({ kind }) => kind !== "groups").map((each) => [each.name, each.name]);
  const others = Object.keys(option(name) ?? {}).map((key) => [key, key]);
  const rows = [...Map.groupBy([...offered, ...others], ([key]) => key).values()].map(
    ([first]) => first,
  );
  const row = ([key, text, isLevel]) => {
    const placeholder = name === "label" ? column(key).label : null;
    const edit = (typed) =>
      change(name, () => setEntry(name, key, typed || undefined), `${name}-${key}`);
    return el(
      "div.pair",
      {},
      el("span.name", { title: key, class: isLevel && "level" }, text),
      textField({ "aria-label": `${label}: ${key}`, placeholder }, entry(option(name), key), edit),
    );
  };
  return rows.length ? rows.map(row) : el("p.hint", {}, "Choose an outcome first.");
}
