// Mistakes, questions and remedies, as the server words them, and what their buttons do.

import { el, icon } from "./dom.js";
import { addTerm, read, replace } from "./formula.js";
import { addOptions, change, model, openSectionOf, show, work } from "./state.js";

const modelCalled = (name) => work.analysis.models.find((each) => each.name === name) ?? model();

/** Open the control's section and put the focus in it. */
export function goTo(control) {
  openSectionOf(control);
  show();
  requestAnimationFrame(() => {
    const place =
      document.getElementById(`place-${control}`) ?? document.getElementById("place-predictors");
    place?.querySelector("input, select, textarea, button")?.focus();
    place?.scrollIntoView({ block: "nearest" });
  });
}

export function applyRemedy({ control, options, term, replaces, outcome, model: name }) {
  const of = modelCalled(name);
  work.current = work.analysis.models.indexOf(of);
  if (options) change(control, () => addOptions(options, of));
  if (control) return goTo(control);
  change(outcome ? "outcome" : "predictors", () => {
    const variable = { text: outcome ?? term, column: null };
    const old = outcome ? of.choices.outcome.text : replaces;
    if (old) replace(old, variable, of);
    else addTerm([variable], of);
  });
  read(of);
}

export function pieces(problem) {
  return problem.pieces.map((piece) => {
    if (typeof piece === "string") return piece;
    const onclick = () => applyRemedy({ ...piece, model: problem.model });
    return el(piece.options ? "button.remedy" : "button.link", { onclick }, piece.text);
  });
}

export function mistake(problem, id) {
  const words = el(
    "div",
    {},
    el("p", {}, pieces(problem)),
    problem.excerpt && el("pre", {}, problem.excerpt),
  );
  return el("div.mistake", { role: "alert", id }, icon("unclear"), words);
}

export function question({ text, choices }, modelName) {
  const answer = ({ meaning, options }) => {
    const onclick = () =>
      change(Object.keys(options)[0], () => addOptions(options, modelCalled(modelName)));
    return el("button.answer", { onclick }, meaning);
  };
  return el(
    "div.question",
    { role: "group", "aria-label": "Question" },
    el("p", {}, text),
    el("div.answers", {}, choices.map(answer)),
  );
}

export function explanation(problem) {
  if (problem.event === "mistake") return mistake(problem);
  const heading = problem.questions.length > 1 ? "Some questions first" : "One question first";
  return el(
    "div.questions",
    { role: "alert" },
    el("h2", {}, heading),
    el("p.hint", {}, "The result depends on something that only you know."),
    problem.questions.map((each) => question(each, problem.model)),
  );
}
