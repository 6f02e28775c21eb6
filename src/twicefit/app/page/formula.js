// A model's choices and its formula follow one another. Only the formula goes to the server.
// A variable is {text, column}, and a term is {step, variables}.

import { followPaths } from "./paths.js";
import { Problem, ask } from "./server.js";
import {
  allColumns,
  column,
  entry,
  followUp,
  newModel,
  option,
  setEntry,
  setOption,
  work,
} from "./state.js";

/** Each is spelled as the server spells it, so that a typed formula is recognised. */
export const FORMS = {
  numbers: ["Numbers", (x) => `as.numeric(${x})`],
  groups: ["Groups", (x) => `factor(${x})`],
  log: ["Logarithm", (x) => `log(${x})`],
  root: ["Square root", (x) => `sqrt(${x})`],
  centred: ["Centered", (x) => `scale(${x}, scale = FALSE)`],
  standard: ["z scores", (x) => `scale(${x})`],
  quadratic: ["Curve", (x) => `poly(${x}, 2, raw = TRUE)`],
  cubic: ["Cubic curve", (x) => `poly(${x}, 3, raw = TRUE)`],
  spline: ["Spline", (x) => `bs(${x}, df = 4)`],
};

export const plain = (name) => ({ text: column(name).code, column: name });
export const variablesOf = (model) => model.choices.terms.flatMap((term) => term.variables);
const keyOf = (variables) => JSON.stringify(variables.map(({ text }) => text).sort());
const groupingText = (names) => names.map((name) => column(name).code).join("^");
const isNumeric = (name, model) => option("numeric", model)?.includes(name);

/** Return a key of FORMS, or null for a variable that only a formula can express. */
export function formOf({ text, column: name }, model) {
  if (name === null) return null;
  const { code, kind } = column(name);
  if (text !== code) return Object.keys(FORMS).find((key) => FORMS[key][1](code) === text) ?? null;
  if (entry(option("reference", model), name) !== undefined) return "groups";
  return kind === "groups" && !isNumeric(name, model) ? "groups" : "numbers";
}

const uses = (model, name) =>
  variablesOf(model).some((each) => each.column === name || each.text === name) ||
  option("mediator", model)?.some((text) => text.includes(name));
const otherModels = (model) => work.analysis.models.filter((each) => each !== model);
const takesAsGroups = (model, name) =>
  variablesOf(model).some((each) => each.column === name && formOf(each, model) === "groups");

export function setForm(variable, form, model) {
  const { name, code, kind, has_codes } = column(variable.column);
  const others = otherModels(model).filter((each) => uses(each, name));
  if (form !== "groups" && !others.some((each) => takesAsGroups(each, name))) {
    setEntry("reference", name, undefined, model);
  }
  let isPlain = formOf(plain(name), model) === form;
  // `numeric` holds for every model, so among several the formula alone must say what is meant.
  if (!others.length) {
    isPlain =
      kind === "groups"
        ? form === "groups" || (form === "numbers" && has_codes)
        : form === "numbers";
    // Choosing Numbers also answers any doubt whether the values are codes.
    const rest = (option("numeric", model) ?? []).filter((each) => each !== name);
    const isAmount = form === "numbers" && isPlain && kind !== "made";
    setOption("numeric", isAmount ? [...rest, name] : rest, model);
  }
  replace(variable.text, { text: isPlain ? code : FORMS[form][1](code), column: name }, model);
}

/** It would make groups of the column in every model, so those that take numbers now say so. */
export function setReference(name, level, model) {
  const { code } = column(name);
  for (const other of otherModels(model)) {
    const isBare = variablesOf(other).some(({ text }) => text === code);
    if (isBare && formOf(plain(name), other) === "numbers") {
      replace(code, { text: FORMS.numbers[1](code), column: name }, other);
    }
  }
  setEntry("reference", name, level, model);
}

export function replace(old, variable, model) {
  const { choices } = model;
  if (choices.outcome?.text === old) choices.outcome = variable;
  for (const term of choices.terms) {
    term.variables = term.variables.map((each) => (each.text === old ? variable : each));
  }
  write(model);
}

export function setOutcome(name, model) {
  const { choices } = model;
  choices.outcome = name === null ? null : plain(name);
  choices.terms = choices.terms.filter((t) => !name || t.variables.every((v) => v.column !== name));
  const { kind, distinct } = name === null ? {} : column(name);
  setOption("family", kind === "groups" && distinct === 2 ? "binomial" : null, model);
  write(model);
}

export function addTerm(variables, model, step = model.choices.steps - 1) {
  const { terms } = model.choices;
  if (!terms.some((term) => keyOf(term.variables) === keyOf(variables))) {
    terms.push({ step, variables });
  }
  write(model);
}

/** Add the product of the variables, and each lower product that belongs with it. */
export function addInteraction(variables, model) {
  const subsets = variables.reduce((all, v) => [...all, ...all.map((each) => [...each, v])], [[]]);
  const products = subsets.filter((each) => each.length > 1).sort((a, b) => a.length - b.length);
  for (const product of products) addTerm(product, model);
}

/** Remove the term, and every interaction that contains it. */
export function removeTerm({ variables }, model) {
  const contains = (term) => variables.every((v) => term.variables.some((w) => w.text === v.text));
  model.choices.terms = model.choices.terms.filter((term) => !contains(term));
  write(model);
}

export function removeStep(step, model) {
  for (const term of model.choices.terms) if (term.step >= step) term.step -= 1;
  model.choices.steps -= 1;
  write(model);
}

/** Write the formula from the choices. */
export function write(model) {
  const { outcome, intercept, terms, absorbed, steps } = model.choices;
  const [first, ...later] = Array.from({ length: steps }, (_, step) =>
    terms
      .filter((term) => term.step === step)
      .map((term) => term.variables.map(({ text }) => text).join(":"))
      .join(" + "),
  ).filter(Boolean);
  const fixed = absorbed.length ? ` | ${absorbed.map(groupingText).join(" + ")}` : "";
  model.formula =
    outcome && first ? `${outcome.text} ~ ${intercept ? "" : "0 + "}${first}${fixed}` : "";
  setOption("then", later, model);
  followPaths(model);
  dropUnused(model);
}

/** Drop the options about columns that have left the analysis, which would be refused. */
export function dropUnused(model) {
  for (const name of Object.keys(option("reference", model) ?? {})) {
    if (!work.analysis.models.some((each) => uses(each, name))) {
      setEntry("reference", name, undefined, model);
    }
  }
  const isUsed = (term) => uses(model, term) || term.split(":").every((name) => uses(model, name));
  setOption("focal", option("focal", model)?.filter(isUsed), model);
}

/** Make the choices follow a typed formula. One that is wrong is explained by its report. */
export async function read(model) {
  const typed = () => ({ formula: model.formula, then: option("then", model)?.filter(Boolean) });
  if (!model.formula.trim()) {
    model.choices = newModel().choices;
    return;
  }
  const before = JSON.stringify(typed());
  try {
    const found = await ask("terms", { ...typed(), names: allColumns().map(({ name }) => name) });
    if (JSON.stringify(typed()) !== before) return;
    model.choices = { ...found, steps: 1 + (typed().then?.length ?? 0) };
    followUp();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
  }
}
