// The columns that an analysis makes: scales, and computed ones.

import { el } from "./dom.js";
import { change, column, entry, option, setEntry, show, view } from "./state.js";
import {
  checkbox,
  chip,
  drafted,
  draftField,
  form,
  picker,
  removeButton,
  select,
  textField,
} from "./widgets.js";

const isFree = (name) => name && !entry({ ...option("scale"), ...option("define") }, name);

function removeMade(control, name) {
  change(control, () => [control, "label", "unit"].forEach((each) => setEntry(each, name)));
}

export function scaleControl() {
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
  const shown = (end) => String(declared.range?.[end] ?? view.drafts[ends[end]] ?? "");
  const rangeField = (word, end) =>
    textField(
      { class: "short", "aria-label": `${word} answer of ${name}`, placeholder: word },
      shown(end),
      (text) => {
        const texts = [shown(0), shown(1)].with(end, text);
        const isWhole = texts.every((each) => each.trim() && Number.isFinite(Number(each)));
        ends.forEach((id, at) => (view.drafts[id] = isWhole ? "" : texts[at]));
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

export function defineControl({ example }) {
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
