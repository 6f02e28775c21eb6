// The report and the manuscript's check: a sheet, under a line that says whether it is current.

import { el, icon } from "./dom.js";
import { explanation, goTo } from "./messages.js";
import { titleOf } from "./model-tabs.js";
import { chooseFiles } from "./opening.js";
import { canUndo, change, model, requestedAnalysis, show, undo, work } from "./state.js";
import { checkSheet, checkTask, placedMistake, reportSheet, reportTask } from "./tasks.js";
import { checkbox } from "./widgets.js";

export function reportView() {
  if (reportTask.status === "idle") {
    const next = model().choices.outcome
      ? "Now add a predictor"
      : "Choose an outcome and a predictor";
    return blank(next, "The report appears here, and follows each change that you make.");
  }
  const { problem } = reportTask;
  const culprit =
    work.analysis.models.length > 1 &&
    work.analysis.models.find(({ name }) => name === problem?.model);
  const placed = problem?.event === "mistake" && placedMistake();
  const buttons = el(
    "div.row",
    {},
    placed && el("button", { onclick: () => goTo(placed.control) }, "Show me"),
    canUndo() && el("button", { onclick: undo }, icon("undo"), "Undo the last change"),
  );
  const trouble =
    problem &&
    el(
      "div.trouble",
      {},
      culprit && el("p.hint", {}, titleOf(culprit)),
      placed
        ? el("p", {}, "One of your choices needs attention before there can be a report.")
        : explanation(problem),
      problem.event === "mistake" && !problem.is_accident && buttons,
    );
  return documentView(reportTask, reportSheet, null, trouble);
}

export function manuscriptView() {
  const choose = (text, kind) => el(kind, { onclick: () => chooseFiles("manuscript") }, text);
  if (!work.manuscript) {
    return blank(
      "Check a manuscript",
      "Drop a paper or a chapter here. twicefit checks that its statistics agree with one another and, if an analysis is open, with your data.",
      choose("Choose a manuscript", "button.primary"),
    );
  }
  const compare = (is) => change(null, () => (work.against = is));
  const heading = el(
    "div.manuscript-bar",
    {},
    icon("file"),
    el("span.name", {}, work.manuscript.name),
    work.data &&
      requestedAnalysis() &&
      checkbox({}, "Compare with the open analysis", work.against, compare),
    choose("Choose another", "button"),
  );
  return documentView(
    checkTask,
    checkSheet,
    heading,
    checkTask.problem && el("div.trouble", {}, explanation(checkTask.problem)),
  );
}

function blank(heading, text, button) {
  return el(
    "div.pane",
    {},
    el("div.blank", {}, el("div.page-sketch"), el("h2", {}, heading), el("p", {}, text), button),
  );
}

function documentView(task, sheet, heading, trouble) {
  const isCurrent = task.hasDocument;
  const jump = (target) =>
    el("button.link", { onclick: () => target.scrollIntoView() }, target.textContent);
  return el(
    "div.document",
    { id: `${sheet.id}-view` },
    el(
      "div.document-bar",
      {},
      el("nav", { "aria-label": "Parts of the document" }, isCurrent && sheet.headings.map(jump)),
      status(task, sheet),
    ),
    el(
      "div.pane",
      { tabindex: 0, role: "region", "aria-label": "Document" },
      heading,
      el(
        "div.troubles",
        {},
        trouble,
        task.warnings.map((text) => el("div.trouble", {}, el("p", {}, text))),
      ),
      el("div.sheet", {
        id: sheet.id,
        class: !isCurrent && "stale",
        hidden: sheet.isBlank || Boolean(task.problem && !isCurrent && task === checkTask),
        inert: !isCurrent,
        "aria-busy": task.status === "working",
        "data-keeps-content": true,
      }),
    ),
  );
}

function status(task, sheet) {
  const act = (action) => () => {
    action();
    show();
  };
  if (task.status === "working")
    return progress(task, task.hasDocument || sheet.isBlank ? "Working" : "Updating");
  if (task.status === "done")
    return el(
      "div.status.current",
      {},
      icon("check"),
      el("span", { role: "status" }, "Up to date"),
    );
  const text = task.hasDocument
    ? "Figures not drawn"
    : sheet.isBlank
      ? "No report yet"
      : "Out of date";
  const isCancelled = task.status === "cancelled";
  return el(
    "div.status.behind",
    {},
    icon("unclear"),
    el("span", { role: "status" }, isCancelled ? `Cancelled. ${text}` : text),
    (isCancelled || task.problem?.is_accident) &&
      el("button", { onclick: act(() => task.again()) }, "Run again"),
  );
}

export function progress(task, otherwise) {
  const { activity = otherwise, share = null } = task.progress ?? {};
  const cancel = () => {
    task.cancel();
    show();
  };
  const filled = el("rect", {
    width: `${100 * (share ?? 0.3)}%`,
    height: "100%",
    class: share === null && "roaming",
  });
  const meter = {
    role: "progressbar",
    "aria-label": activity,
    "aria-valuenow": share === null ? null : Math.round(100 * share),
  };
  return el(
    "div.status",
    {},
    el("svg.meter", meter, filled),
    el("span", { role: "status" }, `${activity}…`),
    el("button", { onclick: cancel }, "Cancel"),
  );
}
