// Keep the columns, the report and the manuscript's check in step with the work.

import { read } from "./formula.js";
import { applyRemedy } from "./messages.js";
import { followPaths } from "./paths.js";
import { Task } from "./server.js";
import { Sheet } from "./sheet.js";
import { filled, openSectionOf, requestedAnalysis, show, showSoon, view, work } from "./state.js";

const NOTICE_TIME = 8000;

export const reportSheet = new Sheet("report-sheet", applyRemedy);
export const checkSheet = new Sheet("check-sheet", applyRemedy);

export const columnsTask = new Task("columns", (event, task) => {
  if (event.event === "names") {
    const known = view.columnsOf === work.data.id ? view.columns : new Map();
    const named = ([name, code]) => [name, known.get(name) ?? { name, code }];
    Object.assign(view, { columns: new Map(event.names.map(named)), columnsOf: work.data.id });
    work.analysis.models.filter((m) => m.formula && !m.choices.outcome).forEach(read);
  }
  for (const each of event.columns ?? []) {
    view.columns.set(each.name, { code: view.columns.get(each.name).code, ...each });
  }
  if (task.problem) blame(task);
  show();
});

export const reportTask = new Task("report", (event, task) => {
  reportSheet.take(event);
  if (task.problem) blame(task);
  if (event.event === "document") view.blamed = null;
  if (["progress", "figure"].includes(event.event)) showSoon();
  else show();
});

export const checkTask = new Task("check", (event) => {
  checkSheet.take(event);
  show();
});

const downloads = { report: new Task("report", save), check: new Task("check", save) };
export const activeDownload = () => Object.values(downloads).find((t) => t.status === "working");

export function follow(delay) {
  work.analysis.models.forEach(followPaths);
  const [data, analysis] = [work.data?.id, work.data && requestedAnalysis()];
  const shared = Object.entries(filled(work.analysis.shared));
  const reading = Object.fromEntries(shared.filter(([name]) => view.controls[name].is_reading));
  if (view.columnsOf !== data) view.columns = new Map();
  columnsTask.want(data ? { data, analysis: { shared: reading } } : null, delay);

  // The first complete model brings its report forward.
  if (analysis && reportTask.status === "idle" && view.changed) view.tab = "report";
  reportTask.want(analysis ? { data, analysis } : null, delay);
  if (!analysis) reportSheet.clear();

  const against = work.against && analysis ? { data, analysis } : {};
  const check = work.manuscript && { document: work.manuscript.id, ...against };
  if (view.tab === "manuscript" || !check) checkTask.want(check, delay);
}

export function download(task, format) {
  downloads[task.kind].begin({ ...JSON.parse(task.key), format });
  show({ menu: null, notice: null });
}

function save(event, task) {
  if (event.event === "file") {
    const bytes = Uint8Array.from(atob(event.base64), (character) => character.charCodeAt(0));
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: event.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    task.saved = event.name;
  }
  if (event.event === "done") {
    const advice = task.saved.endsWith(".toml")
      ? ` Keep it in one folder with ${work.data.name}.`
      : "";
    const told = { pieces: [[`Downloaded ${task.saved}.${advice}`, ...task.warnings].join(" ")] };
    view.notice = told;
    const dismiss = () => view.notice === told && show({ notice: null });
    if (!task.warnings.length) setTimeout(dismiss, NOTICE_TIME);
  }
  if (task.problem)
    view.notice = { pieces: ["Answer the report's questions first."], ...task.problem };
  show();
}

/** The control in whose place each of these options is set. */
const PLACES = {
  then: "predictors",
  reference: "predictors",
  numeric: "predictors",
  family: "outcome",
};
const placeOf = (control) => PLACES[control] ?? control;

/**
 * Choose the control beside which a mistake is explained. If all was well before, it is the one
 * that was just changed. Otherwise it is one that the message names, and it stays while that does.
 */
function blame({ problem }) {
  if (problem.is_accident) view.blamed = null;
  if (problem.event !== "mistake" || problem.is_accident) return;
  const text = JSON.stringify(problem.pieces);
  if (view.blamed?.text === text) return;
  const named = problem.pieces.map((piece) => piece.control).filter(Boolean);
  const isFresh = view.changed && (!view.blamed || named.includes(view.changed));
  const control = placeOf(isFresh ? view.changed : (named[0] ?? view.changed));
  view.blamed = { text, control };
  openSectionOf(control);
  requestAnimationFrame(() =>
    document.querySelector(".builder .mistake")?.scrollIntoView({ block: "nearest" }),
  );
}

/** The mistake that belongs beside a control of the model on show, if there is one. */
export function placedMistake() {
  const problem = columnsTask.problem ?? reportTask.problem;
  const isOwn = !problem?.model || problem.model === work.analysis.models[work.current].name;
  const control = view.blamed?.control;
  return problem?.event === "mistake" && isOwn && control ? { ...problem, control } : null;
}
