// The models of a chapter, of which one is on show.

import { el, icon } from "./dom.js";
import * as formula from "./formula.js";
import { change, model, newModel, show, work } from "./state.js";
import { reportTask } from "./tasks.js";
import { checkbox, select, removeButton, textField } from "./widgets.js";

const ALL_MODELS = { uncertainty: "se" };

export const titleOf = (each) =>
  each.options.title || `Model ${work.analysis.models.indexOf(each) + 1}`;

export function addModel() {
  const { models } = work.analysis;
  let number = models.length + 1;
  while (models.some(({ name }) => name === `model_${number}`)) number += 1;
  change(null, () => (work.current = models.push(newModel(`model_${number}`)) - 1));
  show({ focus: "field-outcome" });
}

export function modelTabs() {
  const { models } = work.analysis;
  if (models.length === 1) return null;
  const tab = (each, at) => {
    const onclick = () => {
      work.current = at;
      show();
    };
    const isWrong = reportTask.problem?.model === each.name;
    return el(
      "button.pill",
      { "aria-pressed": at === work.current, onclick },
      isWrong && icon("unclear"),
      el("span.name", {}, titleOf(each), !each.formula && " (unfinished)"),
    );
  };
  const remove = () =>
    change(null, () => {
      models.splice(work.current, 1);
      work.current = Math.max(work.current - 1, 0);
      if (work.analysis.compare) work.analysis.compare = ALL_MODELS; // It may name this one.
      if (models.length === 1) delete model().options.title;
      formula.dropUnused(model());
    });
  const heading = {
    "aria-label": "Heading of this model",
    placeholder: "Heading, such as its hypothesis",
  };
  return el(
    "div.models",
    { role: "group", "aria-label": "Models" },
    el("div.pills", {}, models.map(tab)),
    el(
      "div.row",
      {},
      textField(heading, model().options.title, (text) =>
        change(null, () => (model().options.title = text), "heading"),
      ),
      removeButton("this model", remove),
    ),
    sideBySide(),
    el(
      "p.hint",
      {},
      "All models share the scales, exclusions, reference groups, labels and style.",
    ),
    checkbox({}, "Fit every model to the same cases", work.analysis.same_rows, (is) =>
      change(null, () => (work.analysis.same_rows = is)),
    ),
  );
}

function sideBySide() {
  const tables = [
    ["Where they are alike", null],
    ["All, with SEs", ALL_MODELS],
    ["All, with CIs", { uncertainty: "ci" }],
    ["None", false],
  ];
  const { compare = null } = work.analysis;
  const isChosen = ([, each]) => JSON.stringify(each) === JSON.stringify(compare);
  if (!tables.some(isChosen)) tables.push(["As in the opened file", compare]);
  const choose = (at) => change(null, () => (work.analysis.compare = tables[at][1]));
  const choices = tables.map(([text], at) => [at, text]);
  return el(
    "label.place.inline",
    {},
    "Side by side",
    select({}, choices, tables.findIndex(isChosen), choose),
  );
}
