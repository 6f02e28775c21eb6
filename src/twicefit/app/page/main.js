// The page as a whole.

import { dataView } from "./data-view.js";
import { manuscriptView, progress, reportView } from "./document-views.js";
import { el, icon, keepingFocus, morph } from "./dom.js";
import { pieces } from "./messages.js";
import { modelControls } from "./model-controls.js";
import { chooseFiles, openFiles, openPenguins, openUploads } from "./opening.js";
import { optionSections } from "./option-controls.js";
import { ask } from "./server.js";
import { connect, isNewTab, show, undo, view, work } from "./state.js";
import { activeDownload, checkSheet, follow, reportSheet } from "./tasks.js";
import { topBar } from "./top-bar.js";

const TABS = {
  data: ["Data", dataView],
  report: ["Report", reportView],
  manuscript: ["Manuscript", manuscriptView],
};

function page() {
  const hasWorkspace = work.data || (work.manuscript && !work.awaited);
  return el(
    "div",
    { id: "app", class: view.isDropping && "dropping" },
    topBar(),
    hasWorkspace ? workspace() : welcome(),
    notice(),
  );
}

function welcome() {
  const [heading, text] = work.awaited
    ? ["Now open its data", `This analysis was made for ${work.awaited}.`]
    : [
        "From your data to an APA report",
        "Choose an outcome and a predictor, and twicefit writes the results.",
      ];
  return el(
    "main.welcome",
    {},
    el("h2", {}, heading),
    el("p.lead", {}, text),
    el(
      "div.drop",
      {},
      el("div.page-sketch"),
      el("p", {}, el("strong", {}, "Drop a data file here")),
      el("p.hint", {}, `SPSS, Excel, CSV, Stata, SAS, R or Parquet, up to ${view.megabytes} MB`),
      el(
        "div.row",
        {},
        el("button.primary", { onclick: () => chooseFiles() }, "Choose a file"),
        el("button", { onclick: openPenguins }, "Try the penguins"),
      ),
    ),
    el(
      "p.hint",
      {},
      "You can also drop a saved analysis, or ",
      el("button.link", { onclick: () => chooseFiles("manuscript") }, "check a manuscript"),
      ".",
    ),
    el("p.hint", {}, "Your files stay on this computer."),
  );
}

function workspace() {
  const keys = work.data ? Object.keys(TABS) : ["manuscript"];
  if (!keys.includes(view.tab)) view.tab = keys[0];
  const open = (tab) => {
    show({ tab, focus: `tab-${tab}` });
    follow(0);
  };
  const onkeydown = (event) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (step) open(keys.at((keys.indexOf(view.tab) + step) % keys.length));
  };
  const tab = (key) => {
    const isOpen = key === view.tab;
    const properties = {
      id: `tab-${key}`,
      role: "tab",
      "aria-selected": isOpen,
      tabindex: isOpen ? 0 : -1,
    };
    return el("button", { ...properties, onclick: () => open(key) }, TABS[key][0]);
  };
  return el(
    "main.workspace",
    {},
    work.data &&
      el(
        "div.builder",
        { role: "region", "aria-label": "Analysis" },
        modelControls(),
        optionSections(),
      ),
    el(
      "div.output",
      {},
      el("div.tabs", { role: "tablist", onkeydown }, keys.map(tab)),
      el(
        "div.panel",
        { role: "tabpanel", "aria-labelledby": `tab-${view.tab}` },
        TABS[view.tab][1](),
      ),
    ),
  );
}

function notice() {
  const [task, told] = [activeDownload(), view.notice];
  const content = task
    ? progress(task, "Preparing the download")
    : view.isOpening
      ? el("p", {}, "Opening…")
      : told && [
          el("div", {}, el("p", {}, pieces(told)), told.excerpt && el("pre", {}, told.excerpt)),
          told.action && el("button", { onclick: told.action[1] }, told.action[0]),
          el(
            "button.bare",
            { "aria-label": "Dismiss", onclick: () => show({ notice: null }) },
            icon("close"),
          ),
        ];
  return el(
    "aside.notices",
    { "aria-live": "polite", "aria-label": "Notices" },
    content && el("div.notice", { class: !task && told?.event && "wrong" }, content),
  );
}

function draw() {
  keepingFocus(() => morph(document.getElementById("app"), page()));
  reportSheet.attach();
  checkSheet.attach();
  document.title = work.data ? `${work.data.name} – twicefit` : "twicefit";
}

function listen() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.ondragover = (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    if (!view.isDropping) show({ isDropping: true });
  };
  document.ondragleave = (event) => void (event.relatedTarget || show({ isDropping: false }));
  document.ondrop = (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    view.isDropping = false;
    const [first] = event.dataTransfer.files;
    const isText = view.tab === "manuscript" && /\.txt$/i.test(first?.name);
    openFiles([...event.dataTransfer.files], isText ? "manuscript" : null);
  };
  const leaveMenu = (event) =>
    view.menu && !event.target.closest(".downloads") && show({ menu: false });
  for (const type of ["pointerdown", "focusin"]) document.addEventListener(type, leaveMenu);
  document.addEventListener("keydown", (event) => {
    const isTyping =
      event.target.matches("input[type=text], input[type=search], textarea") && event.target.value;
    if ((event.ctrlKey || event.metaKey) && event.key === "z" && !event.shiftKey && !isTyping)
      undo();
  });
}

const { controls, files, megabytes } = await ask("start");
connect({ draw, follow });
listen();
show({ controls, megabytes });
follow(0);
if (isNewTab && files.length) openUploads(files);
