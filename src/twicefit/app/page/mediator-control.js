// Mediators: chosen, or else typed as formulas.

import { el } from "./dom.js";
import { causeOf, causesOf, focalName, setPaths } from "./paths.js";
import { change, model, option, setOption, show, view } from "./state.js";
import { addButton, checkbox, chip, lines, picker, select } from "./widgets.js";

export function mediatorControl(control) {
  const { paths } = model();
  const isTyped = paths?.mediators.length > 0 && view.typesPathsOf === model().name;
  return paths === null || isTyped
    ? typedPaths(control)
    : chosenPaths(paths ?? { mediators: [], isSerial: false, moderator: null });
}

function typedPaths(control) {
  const add = (name) =>
    change("mediator", () => setOption("mediator", [...(option("mediator") ?? []), name]));
  return [
    lines(control),
    el(
      "p.hint",
      {},
      "Write a mediator's formula as m ~ x + covariate. Edit it if you change the model's predictors.",
    ),
    picker("field-mediator", "Add a mediator", add),
  ];
}

function chosenPaths(paths) {
  const { mediators, isSerial, moderator } = paths;
  const set = (changes) => change("mediator", () => setPaths({ ...paths, ...changes }, model()));
  const cause = causeOf(paths, model());
  const without = [...mediators, model().choices.outcome?.column, cause?.column];
  const row = (name, at) => chip(name, () => set({ mediators: mediators.toSpliced(at, 1) }));
  const add = (name) => {
    view.typesPathsOf = null;
    set({ mediators: [...mediators, name] });
  };
  return [
    el("div.stack", {}, mediators.map(row)),
    picker("field-mediator", "Add a mediator", add, { without }),
    mediators.length > 1 &&
      checkbox({}, "Each leads to the next", isSerial, (is) => set({ isSerial: is })),
    mediators.length > 0 && [
      start(causesOf(paths, model()), cause),
      moderator === null
        ? picker(
            "moderator",
            "Add a moderator of the first path",
            (name) => set({ moderator: name }),
            { without },
          )
        : [
            el("p.hint", {}, "The first path depends on"),
            chip(moderator, () => set({ moderator: null })),
          ],
      addButton("Type the paths", () =>
        show({ typesPathsOf: model().name, focus: "field-mediator-0" }),
      ),
    ],
  ];
}

/** The first of the main interests is the start, and the other predictors are covariates. */
function start(causes, cause) {
  if (causes.length < 2) return null;
  const old = cause ? focalName(cause) : "";
  const choose = (name) =>
    change("mediator", () => {
      const others = (option("focal") ?? []).filter((each) => each !== old && each !== name);
      setOption("focal", [name, ...others]);
    });
  const choices = causes.map(focalName).map((name) => [name, name]);
  return el(
    "label.place.inline",
    {},
    "Paths start from",
    select(
      { "aria-label": "Paths start from" },
      cause ? choices : [["", "Choose"], ...choices],
      old,
      choose,
    ),
  );
}
