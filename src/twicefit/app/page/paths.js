// The paths of a mediation, as chosen: {mediators, isSerial, moderator}, all by column name.
// A serial or moderated mediator needs a formula that repeats the model's predictors, so these
// formulas are written again after every change, unless the user has typed others.

import { allColumns, column, option, setOption, view } from "./state.js";

const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** The model's terms that hold no mediator, each as a list of variables. */
function causalTerms({ mediators }, model) {
  const terms = model.choices.terms.map(({ variables }) => variables);
  return terms.filter((each) => !each.some((variable) => mediators.includes(variable.column)));
}

/** The predictors from which the indirect effects could start. */
export const causesOf = (paths, model) =>
  causalTerms(paths, model)
    .filter((variables) => variables.length === 1)
    .flat();

export const focalName = (variable) => variable.column ?? variable.text;

/** The one from which they do, or undefined while that is in doubt. */
export function causeOf(paths, model) {
  const causes = causesOf(paths, model);
  const named = (option("focal", model) ?? []).flatMap((name) =>
    causes.filter((each) => [each.column, each.text].includes(name)),
  );
  return named[0] ?? (causes.length === 1 ? causes[0] : undefined);
}

/** Return the values of the `mediator` option. */
function textsOf(paths, model) {
  const { mediators, isSerial, moderator } = paths;
  const terms = causalTerms(paths, model);
  const cause = causeOf(paths, model);
  const spelled = (name) =>
    terms.flat().find((each) => each.column === name)?.text ?? column(name).code;
  const isModerated = moderator !== null && cause;
  if (!terms.length || !(isSerial || isModerated)) return mediators;
  return mediators.map((name, at) => {
    const right = [
      ...terms.map((each) => each.map(({ text }) => text).join(":")),
      ...(isSerial ? mediators.slice(0, at).map(spelled) : []),
      ...(isModerated ? [`${cause.text} * ${spelled(moderator)}`] : []),
    ];
    return `${spelled(name)} ~ ${right.join(" + ")}`;
  });
}

/** Return the paths that would be written as these texts, or null if only formulas can say them. */
function recognised(texts, model) {
  const columns = allColumns();
  const mediators = texts.map(
    (text) =>
      columns.find(({ name, code }) => text === name || text.startsWith(`${code} ~ `))?.name,
  );
  if (mediators.includes(undefined)) return null;
  const moderators = columns.filter(({ code }) => texts[0]?.includes(code)).map(({ name }) => name);
  const possible = [null, ...moderators].flatMap((moderator) =>
    [false, true].map((isSerial) => ({ mediators, isSerial, moderator })),
  );
  return possible.find((paths) => isSame(textsOf(paths, model), texts)) ?? null;
}

export function setPaths(paths, model) {
  if (!paths.mediators.length) paths = { mediators: [], isSerial: false, moderator: null };
  const cause = causeOf(paths, model);
  if (cause?.column === paths.moderator) paths = { ...paths, moderator: null };
  // The moderator predicts the mediators too, so the start must be named.
  if (cause && paths.moderator !== null && !option("focal", model)) {
    setOption("focal", [focalName(cause)], model);
  }
  model.paths = { ...paths, written: textsOf(paths, model) };
  setOption("mediator", model.paths.written, model);
}

export function followPaths(model) {
  if (!view.columns.size) return;
  const texts = option("mediator", model) ?? [];
  if (!isSame(texts, model.paths?.written)) model.paths = recognised(texts, model);
  if (model.paths) setPaths(model.paths, model);
}
