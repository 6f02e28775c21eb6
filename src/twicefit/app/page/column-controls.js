// Controls for the options that would otherwise need syntax: scales, conditions, labels and so on.

import { el } from "./dom.js";
import { variablesOf } from "./formula.js";
import {
  change,
  column,
  entry,
  model,
  option,
  setEntry,
  setOption,
  show,
  view,
  work,
} from "./state.js";
import {
  addButton,
  checkbox,
  chip,
  draftField,
  form,
  lines,
  picker,
  removeButton,
  select,
  textField,
} from "./widgets.js";

export const columnControls = { scale, define, where, mediator, label: byColumn, unit: byColumn };

const COMPARISONS = [
  ["==", "is"],
  ["!=", "is not"],
  [">=", "is at least"],
  ["<=", "is at most"],
  [">", "is above"],
  ["<", "is below"],
];
const drafted = (id) => (view.drafts[id] ?? "").trim();
const isFree = (name) => name && !entry({ ...option("scale"), ...option("define") }, name);

function removeMade(control, name) {
  change(control, () => [control, "label", "unit"].forEach((each) => setEntry(each, name)));
}

function scale() {
  const name = drafted("field-scale");
  const add = () => {
    change("scale", () => setEntry("scale", name, { items: [] }));
    view.drafts["field-scale"] = "";
    show({ focus: `items-${Object.keys(option("scale")).indexOf(name)}` });
  };
  return [
    el("div.stack", {}, Object.entries(option("scale") ?? {}).map(scaleCard)),
    form(
      isFree(name),
      add,
      draftField("field-scale", {
        "aria-label": "Name of a new scale",
        placeholder: "Name of a new scale",
      }),
    ),
  ];
}

function scaleCard([name, declared], number) {
  const set = (changes, field) =>
    change("scale", () => setEntry("scale", name, { ...declared, ...changes }), field);
  const items = declared.items.map((text) => ({
    name: text.replace(/^-\s*/, "").replace(/^`(.*)`$/s, "$1"),
    isReversed: text.startsWith("-"),
  }));
  const textOf = (item, isReversed) =>
    (isReversed ? "-" : "") + (item.startsWith("-") ? `\`${item}\`` : item);
  const row = (item, at) => {
    const turn = (is) => set({ items: declared.items.with(at, textOf(item.name, is)) });
    const reversed = checkbox(
      { "aria-label": `Reverse ${item.name}` },
      "Reverse",
      item.isReversed,
      turn,
    );
    return chip(item.name, () => set({ items: declared.items.toSpliced(at, 1) }), reversed);
  };
  const ends = [0, 1].map((end) => `range-${name}-${end}`);
  const shown = (end) => view.drafts[ends[end]] ?? String(declared.range?.[end] ?? "");
  const rangeField = (word, end) =>
    textField(
      { class: "short", "aria-label": `${word} answer of ${name}`, placeholder: word },
      shown(end),
      (text) => {
        const texts = [shown(0), shown(1)].with(end, text);
        ends.forEach((id, at) => (view.drafts[id] = texts[at]));
        const isWhole = texts.every((each) => each.trim() && Number.isFinite(Number(each)));
        set({ range: isWhole ? texts.map(Number) : undefined }, ends[end]);
      },
    );
  const add = (item) => set({ items: [...declared.items, textOf(item, false)] });
  const without = [name, ...items.map((item) => item.name)];
  return el(
    "div.card.stack",
    { role: "group", "aria-label": `Scale ${name}` },
    el(
      "div.row",
      {},
      el("strong.name", {}, name),
      removeButton(`the scale ${name}`, () => removeMade("scale", name)),
    ),
    el("div.stack", {}, items.map(row)),
    picker(`items-${number}`, "Add items", add, { without, staysOpen: true }),
    answerOrder(items, declared.answers ?? [], (answers) =>
      set({ answers: answers.length ? answers : undefined }),
    ),
    el(
      "div.row",
      {},
      select(
        { "aria-label": `Score of ${name}` },
        [
          ["mean", "Mean"],
          ["sum", "Sum"],
        ],
        declared.score ?? "mean",
        (score) => set({ score }),
      ),
      el("span.hint", {}, "answers"),
      rangeField("Lowest", 0),
      el("span.hint", {}, "to"),
      rangeField("Highest", 1),
    ),
  );
}

/** Familiar answers in words, such as "Agree", are ordered unasked; others are ranked here. */
function answerOrder(items, ranked, setRanked) {
  const worded = items
    .map(({ name }) => column(name))
    .filter((c) => c.kind === "groups" && !c.has_codes);
  const answers = [...new Set([...worded.flatMap(({ levels }) => levels), ...ranked])];
  const button = (answer) => {
    const rank = ranked.indexOf(answer) + 1;
    const onclick = () => setRanked(rank ? ranked.toSpliced(rank - 1, 1) : [...ranked, answer]);
    return el(
      "button.pill",
      { "aria-pressed": rank > 0, onclick },
      el("span.name", {}, rank ? `${rank}. ${answer}` : answer),
    );
  };
  return (
    answers.length > 0 &&
    el(
      "div.stack",
      {},
      el("p.hint", {}, "To set the order of the answers, press them from lowest to highest."),
      el("div.pills", {}, answers.map(button)),
    )
  );
}

function define({ example }) {
  const [name, expression] = [drafted("field-define"), drafted("expression")];
  const add = () => {
    change("define", () => setEntry("define", name, expression));
    Object.assign(view.drafts, { "field-define": "", expression: "" });
  };
  const row = ([made, text]) =>
    el(
      "div.row",
      {},
      el("span.name.short", { title: made }, made),
      "=",
      textField({ class: "code", "aria-label": `Definition of ${made}` }, text, (typed) =>
        change("define", () => setEntry("define", made, typed), `define-${made}`),
      ),
      removeButton(made, () => removeMade("define", made)),
    );
  return [
    el("div.stack", {}, Object.entries(option("define") ?? {}).map(row)),
    form(
      isFree(name) && expression,
      add,
      draftField("field-define", {
        class: "short",
        "aria-label": "Name of a new column",
        placeholder: "Name",
      }),
      "=",
      draftField("expression", {
        class: "code",
        "aria-label": "How to compute it",
        placeholder: example,
      }),
    ),
  ];
}

function where(control) {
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

function mediator(control) {
  const given = option("mediator") ?? [];
  const add = (name) => change("mediator", () => setOption("mediator", [...given, name]));
  const { outcome, terms } = model().choices;
  const mediators = given.map((text) => text.split("~")[0].trim());
  const isMediator = ({ column: name, text }) =>
    mediators.includes(name) || mediators.includes(text);
  const causes = terms.map(({ variables }) => variables).filter((each) => !each.some(isMediator));
  // A bare mediator is regressed on the model's predictors, so its formula begins with those.
  const usual = causes.map((each) => each.map(({ text }) => text).join(":")).join(" + ");
  const formulas = given.map((text) =>
    text.includes("~") ? text : `${column(text).code} ~ ${usual}`,
  );
  const extend = (additions) =>
    setOption(
      "mediator",
      formulas.map((text, at) => [text, ...additions(at)].join(" + ")),
    );
  const chain = () =>
    change("mediator", () =>
      extend((at) => formulas.slice(0, at).map((text) => text.split("~")[0].trim())),
    );
  const cause =
    causes.flat().find((each) => option("focal")?.includes(each.column)) ?? causes[0]?.[0];
  const moderate = (name) =>
    change("mediator", () => {
      extend(() => [`${cause.text} * ${column(name).code}`]);
      setOption("focal", option("focal") ?? [cause.column ?? cause.text]);
    });
  const without = [...mediators, outcome?.column, cause?.column];
  const canChain = cause && given.length > 1 && !given.some((text) => text.includes("~"));
  return [
    lines(control),
    picker("field-mediator", "Add a mediator", add, { without }),
    cause &&
      given.length > 0 &&
      picker(
        "moderator",
        `Add a moderator of the path from ${cause.column ?? cause.text}`,
        moderate,
        { without },
      ),
    canChain && addButton("Let each lead to the next", chain),
  ];
}

/** A field for each column of the analysis, and for labels one for each of its few groups too. */
function byColumn({ name, label }) {
  const used = work.analysis.models
    .flatMap((each) => [
      ...[each.choices.outcome, ...variablesOf(each)].map((variable) => variable?.column),
      ...(option("mediator", each) ?? []).filter((text) => !text.includes("~")),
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
