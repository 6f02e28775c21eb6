// Mediators, with serial and moderated paths written out as their formulas.

import { el } from "./dom.js";
import { change, column, model, option, setOption } from "./state.js";
import { addButton, lines, picker } from "./widgets.js";

export function mediatorControl(control) {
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
    given.some((text) => text.includes("~")) &&
      el(
        "p.hint",
        {},
        "Each formula lists all of that mediator's predictors. Edit it if you change the model's.",
      ),
    picker("field-mediator", "Add a mediator", add, { without }),
    cause &&
      given.length > 0 &&
      picker("moderator", "Add a moderator of the first path", moderate, { without }),
    canChain && addButton("Let each lead to the next", chain),
  ];
}
