// The open file, Undo and the downloads.

import { el, icon } from "./dom.js";
import { chooseFiles } from "./opening.js";
import { canUndo, show, undo, view, work } from "./state.js";
import { checkTask, download, reportTask } from "./tasks.js";

const FORMATS = [
  ["docx", "Word", "To edit and hand in"],
  ["pdf", "PDF", "To print"],
  ["html", "Web page", "One file that opens anywhere"],
  ["md", "Markdown", "With its figures"],
  ["tex", "LaTeX", "With its figures"],
  ["json", "JSON", "Every number, unrounded"],
];
const ANALYSIS_FILE = ["toml", "Analysis file", "Your choices, to open here again"];
const COMMENTS = [
  "comments",
  "Commented copy",
  "Your Word file, with each finding beside its number",
];

export function topBar() {
  const isStarted = work.data || work.manuscript;
  return el(
    "header.top",
    {},
    el("h1", {}, icon("logo"), "twicefit"),
    el(
      "div.file",
      {},
      work.data && [icon("file"), el("span.name", {}, work.data.name)],
      isStarted && el("button.add", { onclick: () => chooseFiles() }, "Open…"),
    ),
    (isStarted || canUndo()) &&
      el("button.quiet", { disabled: !canUndo(), onclick: undo }, icon("undo"), "Undo"),
    isStarted && downloads(),
  );
}

function downloads() {
  const task = view.tab === "manuscript" && work.manuscript ? checkTask : reportTask;
  const disabled = task.status === "idle" || task.status === "failed";
  const canSave = task === reportTask && task.status !== "idle";
  const further =
    task === reportTask ? [ANALYSIS_FILE] : /\.docx$/i.test(work.manuscript.name) ? [COMMENTS] : [];
  const item = ([format, name, use]) =>
    el(
      "button",
      {
        disabled: disabled && format !== "toml",
        onclick: () => {
          download(task, format);
          show({ focus: "formats" });
        },
      },
      el("span", {}, name),
      el("span.hint", {}, use),
    );
  const onkeydown = (event) => event.key === "Escape" && show({ menu: false, focus: "formats" });
  const toggle = {
    id: "formats",
    "aria-label": "Other formats",
    "aria-expanded": Boolean(view.menu),
    disabled: disabled && !canSave,
  };
  return el(
    "div.downloads",
    { onkeydown },
    el(
      "button.primary",
      { disabled, onclick: () => download(task, "docx") },
      icon("download"),
      task === checkTask ? "Download the check" : "Download for Word",
    ),
    el("button.primary", { ...toggle, onclick: () => show({ menu: !view.menu }) }, icon("chevron")),
    view.menu &&
      el("div.menu", {}, FORMATS.map(item), further.length > 0 && el("hr"), further.map(item)),
  );
}
