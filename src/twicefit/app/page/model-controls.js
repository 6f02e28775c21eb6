// The outcome, the predictors and the formula.

import { el, icon } from "./dom.js";
import * as formula from "./formula.js";
import { addModel, modelTabs } from "./model-tabs.js";
import { change, column, entry, model, option, setOption, show, view } from "./state.js";
import {
  addButton,
  checkbox,
  chip,
  codeField,
  picker,
  place,
  removeButton,
  select,
  textField,
} from "./widgets.js";

const OUTCOME_FORMS = ["numbers", "log", "root", "standard"];

export function modelControls() {
  return el("div.model", {}, modelTabs(), outcome(), predictors(), typedFormula());
}

function outcome() {
  const chosen = model().choices.outcome;
  const choose = (name) => {
    change("outcome", () => formula.setOutcome(name, model()));
    show({ focus: name === null ? "field-outcome" : "field-predictors" });
  };
  if (!chosen)
    return place("outcome", "Outcome", picker("field-outcome", "Choose what to explain", choose));
  const isTwoValued = chosen.column !== null && column(chosen.column).distinct === 2;
  const family = (isTwoValued || option("family")) && view.controls.family;
  const kind =
    family &&
    select(
      { "aria-label": family.label },
      Object.entries(family.choices),
      option("family") ?? family.default,
      (value) => change("outcome", () => setOption("family", value)),
    );
  return place(
    "outcome",
    "Outcome",
    variableChip(chosen, () => choose(null), OUTCOME_FORMS, kind),
  );
}

function variableChip(variable, onRemove, forms, instead) {
  const form = formula.formOf(variable, model());
  if (!form)
    return el(
      "div.chip",
      {},
      icon("made"),
      el("code.name", {}, variable.text),
      instead,
      removeButton(variable.text, onRemove),
    );
  const choose = (value) =>
    change(forms === OUTCOME_FORMS ? "outcome" : "predictors", () =>
      formula.setForm(variable, value, model()),
    );
  const choices = forms.map((key) => [key, formula.FORMS[key][0]]);
  const label = { "aria-label": `Use ${variable.column} as` };
  return chip(
    variable.column,
    onRemove,
    instead || select(label, choices, forms.includes(form) ? form : forms[0], choose),
  );
}

function predictors() {
  const { steps, terms } = model().choices;
  const mains = terms
    .filter((term) => term.variables.length === 1)
    .map((term) => term.variables[0]);
  const interact = () => {
    if (mains.length === 2) change("predictors", () => formula.addInteraction(mains, model()));
    else show({ interaction: view.interaction ? null : [] });
  };
  const addStep = () => {
    change("predictors", () => (model().choices.steps += 1));
    show({ focus: `field-predictors-${steps}` });
  };
  return place("predictors", "Predictors", [
    el(
      "div.stack",
      {},
      Array.from({ length: steps }, (_, at) => step(at)),
    ),
    terms.length > 0 &&
      el(
        "div.row",
        {},
        addButton("Interaction", interact, { disabled: mains.length < 2 }),
        addButton("Step", addStep),
        addButton("Model", addModel),
      ),
    view.interaction && mains.length > 2 && interactionForm(mains),
  ]);
}

function step(number) {
  const { steps, terms, outcome } = model().choices;
  const add = (name) =>
    change("predictors", () => formula.addTerm([formula.plain(name)], model(), number));
  const without = [outcome, ...formula.variablesOf(model())].map((each) => each?.column);
  const remove = () => change("predictors", () => formula.removeStep(number, model()));
  const text = steps > 1 ? `Add a predictor to step ${number + 1}` : "Add a predictor";
  return el(
    "div.stack",
    {},
    steps > 1 &&
      el(
        "div.step",
        {},
        `Step ${number + 1}`,
        number > 0 && removeButton(`step ${number + 1}`, remove),
      ),
    el("div.stack", {}, terms.filter((each) => each.step === number).map(termRow)),
    picker(number ? `field-predictors-${number}` : "field-predictors", text, add, { without }),
  );
}

const nameOf = (variable) => (formula.formOf(variable, model()) ? variable.column : variable.text);

function termRow(term) {
  const remove = () => change("predictors", () => formula.removeTerm(term, model()));
  if (term.variables.length > 1) {
    const name = term.variables.map(nameOf).join(" × ");
    return el(
      "div.term",
      {},
      el(
        "div.chip",
        {},
        icon("crossed"),
        el("span.name", { title: name }, name),
        removeButton(name, remove),
      ),
    );
  }
  const [variable] = term.variables;
  const isGroups = formula.formOf(variable, model()) === "groups";
  return el(
    "div.term",
    {},
    variableChip(variable, remove, Object.keys(formula.FORMS)),
    isGroups && reference(variable.column),
  );
}

function reference(name) {
  const { levels = [], distinct } = column(name);
  const chosen = entry(option("reference"), name);
  const set = (field) => (level) =>
    change("predictors", () => formula.setReference(name, level || undefined, model()), field);
  const label = { "aria-label": `Reference group of ${name}` };
  const choices = [...new Set([...levels, chosen ?? levels[0]])].map((level) => [level, level]);
  return el(
    "label.reference",
    {},
    "compared with",
    levels.length === distinct
      ? select(label, [["", "the first group"], ...choices], chosen, set(null))
      : textField({ ...label, placeholder: "the first group" }, chosen, set("reference")),
  );
}

function interactionForm(mains) {
  const ticked = mains.filter(({ text }) => view.interaction.includes(text));
  const toggle =
    ({ text }) =>
    (is) =>
      show({
        interaction: is
          ? [...view.interaction, text]
          : view.interaction.filter((each) => each !== text),
      });
  const add = () => {
    change("predictors", () => formula.addInteraction(ticked, model()));
    show({ interaction: null, focus: "field-predictors" });
  };
  return el(
    "div.card.stack",
    { role: "group", "aria-label": "New interaction" },
    el("p.hint", {}, "Tick the predictors whose effects depend on one another."),
    mains.map((each) => checkbox({}, nameOf(each), ticked.includes(each), toggle(each))),
    el(
      "div.row",
      {},
      el(
        "button",
        { disabled: ticked.length < 2 || ticked.length > 6, onclick: add },
        "Add interaction",
      ),
      el("button.add", { onclick: () => show({ interaction: null }) }, "Close"),
    ),
  );
}

export function fixedEffects() {
  const { absorbed } = model().choices;
  const set = (groupings) =>
    change("absorbed", () => {
      model().choices.absorbed = groupings;
      formula.write(model());
    });
  const chips = absorbed.map((names, at) =>
    chip(names.join(" × "), () => set(absorbed.toSpliced(at, 1))),
  );
  const add = (name) => set([...absorbed, [name]]);
  return place(
    "absorbed",
    "Fixed effects",
    [
      el("div.stack", {}, chips),
      picker("field-absorbed", "Add a column", add, { without: absorbed.flat() }),
    ],
    { hint: "Compare cases only within each firm, year or the like." },
  );
}

function typedFormula() {
  const line = (id, label, text, set) =>
    codeField(
      { id, "aria-label": label, placeholder: "outcome ~ predictor + predictor" },
      text,
      (typed) => {
        change("formula", () => set(typed), id);
        formula.read(model());
      },
    );
  const later = option("then") ?? [];
  return place("formula", "Formula", [
    line("field-formula", "Formula", model().formula, (text) => (model().formula = text)),
    later.map((text, at) =>
      el(
        "div.row",
        {},
        el("span.hint", {}, "then"),
        line(`then-${at}`, `Terms of step ${at + 2}`, text, (typed) =>
          setOption("then", later.with(at, typed)),
        ),
      ),
    ),
  ]);
}
