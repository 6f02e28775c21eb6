// The file's columns at a glance.

import { count, el, icon } from "./dom.js";
import { addTerm, removeTerm, setOutcome, variablesOf, plain } from "./formula.js";
import { explanation, pieces, question } from "./messages.js";
import { change, model, show, view } from "./state.js";
import { columnsTask } from "./tasks.js";
import { matching, textField } from "./widgets.js";

const ROWS_AT_ONCE = 60;
const KINDS = {
  numbers: "Numbers",
  groups: "Groups",
  dates: "Dates",
  empty: "Empty",
  unclear: "Unclear",
};

export function dataView() {
  if (columnsTask.problem)
    return el("div.pane", {}, el("div.narrow", {}, explanation(columnsTask.problem)));
  const all = [...view.columns.values()];
  const found = matching(all, view.search ?? "");
  const shown = view.rowsShown ?? ROWS_AT_ONCE;
  const showMore = () => found.length > shown && show({ rowsShown: shown + ROWS_AT_ONCE });
  const onscroll = ({ target }) =>
    target.scrollHeight - target.scrollTop < 2 * target.clientHeight && showMore();
  const rows = all.find((each) => each.rows !== undefined)?.rows;
  const size = [rows !== undefined && count(rows, "row"), count(all.length, "column")]
    .filter(Boolean)
    .join(", ");
  const search = {
    type: "search",
    "aria-label": "Search the columns",
    placeholder: "Search names and labels",
  };
  return el(
    "div.pane",
    { id: "data-pane", onscroll },
    el(
      "div.wide",
      {},
      el(
        "div.data-bar",
        {},
        el(
          "p",
          { role: "status" },
          all.length ? size : "Reading the file…",
          view.search && `; ${found.length} found`,
        ),
        el(
          "div.search",
          {},
          icon("search"),
          textField(search, view.search, (text) => show({ search: text, rowsShown: null })),
        ),
      ),
      found.length > 0 &&
        el(
          "table.columns",
          {},
          el(
            "thead",
            {},
            el(
              "tr",
              {},
              ["Column", "Kind", "Values", "Missing", "Use as"].map((text) =>
                el("th", { scope: "col" }, text),
              ),
            ),
          ),
          el("tbody", {}, found.slice(0, shown).map(row)),
        ),
      found.length > shown &&
        el("button.more", { onclick: showMore }, `Show more of ${count(found.length, "column")}`),
    ),
  );
}

function row(column) {
  const { name, label, kind, missing, rows } = column;
  const share = missing && (missing / rows < 0.01 ? "<1" : Math.round((100 * missing) / rows));
  return el(
    "tr",
    {},
    el(
      "th",
      { scope: "row" },
      el("div.name", { title: name }, name),
      label && el("div.hint.label", { title: label }, label),
    ),
    el("td", {}, kind && el("span.kind", {}, icon(kind), KINDS[kind])),
    el("td", {}, values(column)),
    el(
      "td.gaps",
      {},
      missing > 0
        ? [missing.toLocaleString("en-US"), el("span.hint", {}, ` (${share}%)`)]
        : kind && el("span.hint", {}, missing === 0 && "none"),
    ),
    el("td", {}, roles(name)),
  );
}

function values(column) {
  if (column.question) return question(column.question);
  if (column.pieces) return el("p.hint", {}, pieces(column));
  if (!column.bars) return null;
  const { kind, bars, levels, distinct, range } = column;
  const text = range
    ? range.join(" to ")
    : distinct > 6
      ? `${count(distinct, "group")}: ${levels.join(", ")}`
      : levels.join(", ");
  return el("div.values", {}, histogram(bars, kind), el("span.hint.name", { title: text }, text));
}

function histogram(counts, kind) {
  const [width, height, most] = [96, 26, Math.max(...counts)];
  const step = Math.min(width / counts.length, 16);
  const bar = (n, at) => {
    const length = n ? Math.max((height * n) / most, 1.5) : 0;
    return el("rect", {
      x: at * step,
      y: height - length,
      width: step - (step > 8 ? 3 : 1),
      height: length,
      rx: 1,
    });
  };
  return el(
    "svg.histogram",
    { width, height, "aria-hidden": true, class: `is-${kind}` },
    counts.map(bar),
  );
}

function roles(name) {
  const isOutcome = model().choices.outcome?.column === name;
  const uses = variablesOf(model()).filter((each) => each.column === name);
  const toggleOutcome = () => change("outcome", () => setOutcome(isOutcome ? null : name, model()));
  const togglePredictor = () =>
    change("predictors", () => {
      if (!uses.length) addTerm([plain(name)], model());
      for (const each of uses) removeTerm({ variables: [each] }, model());
    });
  return el(
    "div.row",
    {},
    el(
      "button.pill",
      { "aria-label": `Outcome: ${name}`, "aria-pressed": isOutcome, onclick: toggleOutcome },
      "Outcome",
    ),
    el(
      "button.pill",
      {
        "aria-label": `Predictor: ${name}`,
        "aria-pressed": uses.length > 0,
        disabled: isOutcome,
        onclick: togglePredictor,
      },
      "Predictor",
    ),
  );
}
