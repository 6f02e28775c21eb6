// `work` is what the user has made: it can be undone, and survives a reload of its own tab.
// `view` is everything else. Both change through the functions here, which redraw the page.

const STORED = `twicefit ${location.pathname}`;
const MOST_UNDONE = 100;
const TYPING_PAUSE = 300;
const SOON = 200;

export const newModel = (name) => ({
  name,
  formula: "",
  options: {},
  choices: { outcome: null, intercept: true, terms: [], absorbed: [], steps: 1 },
});
export const newAnalysis = () => ({ shared: {}, models: [newModel("model_1")] });

const stored = JSON.parse(sessionStorage.getItem(STORED));
export const isNewTab = !stored;

export const work = stored?.work ?? {
  data: null,
  /** The name of the file that an opened analysis waits for. */
  awaited: null,
  analysis: newAnalysis(),
  current: 0,
  manuscript: null,
  against: true,
};

export const view = {
  tab: "data",
  openSections: [],
  /** The control that was changed last, which a new mistake is laid to. */
  changed: null,
  ...stored?.view,
  controls: {},
  /** The file's columns by name, in order. */
  columns: new Map(),
  /** Text in forms that has not been added to the analysis yet. */
  drafts: {},
};

const history = [];
let [typingIn, hooks, isDrawPending, soon] = [null, {}, false, null];

export const connect = (given) => (hooks = given);
/** Fixed effects are part of the formula, and stand with the clusters. */
export const sectionOf = (control) =>
  view.controls[control === "absorbed" ? "cluster" : control]?.section;

export function openSectionOf(control) {
  const section = sectionOf(control);
  if (section && !view.openSections.includes(section)) view.openSections.push(section);
}

export const model = () => work.analysis.models[work.current];
export const canUndo = () => history.length > 0;

/** Edit the work through `control`. Keystrokes in one `field` are undone together. */
export function change(control, edit, field = null) {
  if (!field || field !== typingIn) history.push(JSON.stringify(work));
  history.splice(0, history.length - MOST_UNDONE);
  [typingIn, view.changed] = [field, control];
  edit();
  hooks.follow(field ? TYPING_PAUSE : 0);
  show();
}

/** Follow an edit that was itself the result of a change, and so is not undone apart from it. */
export function followUp() {
  hooks.follow(TYPING_PAUSE);
  show();
}

export function undo() {
  if (!canUndo()) return;
  Object.assign(work, JSON.parse(history.pop()));
  [typingIn, view.changed, view.notice] = [null, null, null];
  hooks.follow(0);
  show();
}

export function show(changes = {}) {
  Object.assign(view, changes);
  if (isDrawPending) return;
  isDrawPending = true;
  queueMicrotask(() => {
    isDrawPending = false;
    hooks.draw();
    document.getElementById(view.focus)?.focus();
    view.focus = null;
    const { tab, openSections, changed } = view;
    sessionStorage.setItem(STORED, JSON.stringify({ work, view: { tab, openSections, changed } }));
  });
}

/** Redraw for news that can wait, so that a run of it costs one redrawing. */
export function showSoon() {
  soon ??= setTimeout(() => {
    soon = null;
    show();
  }, SOON);
}

const isEmpty = (value) =>
  value == null ||
  value === "" ||
  value === false ||
  (typeof value === "object" && !Object.keys(value).length);

/** Look up a user's name, which may be one that every object has, such as "constructor". */
export const entry = (pairs, key) => (pairs && Object.hasOwn(pairs, key) ? pairs[key] : undefined);

/** A shared option is the model's own only where an opened file made it so. */
function holder(name, of) {
  const isOwn = !view.controls[name]?.is_shared || (name !== "title" && name in of.options);
  return isOwn ? of.options : work.analysis.shared;
}

export const option = (name, of = model()) => holder(name, of)[name];

export function setOption(name, value, of = model()) {
  const options = holder(name, of);
  if (isEmpty(value)) delete options[name];
  else options[name] = value;
}

/** Set one entry of an option that goes by column, or with no value remove it. */
export function setEntry(name, key, value, of = model()) {
  const pairs = { ...option(name, of), [key]: value };
  if (value === undefined) delete pairs[key];
  setOption(name, pairs, of);
}

/** Add an answer's or a remedy's options to those that are set. */
export function addOptions(options, of = model()) {
  const isClustered = (errors) => /^cr/.test(errors);
  if (options.se && !isClustered(options.se)) setOption("cluster", null, of);
  if (options.cluster && !isClustered(option("se", of))) setOption("se", null, of);
  for (const [name, value] of Object.entries(options)) {
    const [{ kind }, old] = [view.controls[name], option(name, of)];
    if (kind === "list") setOption(name, [...new Set([...(old ?? []), ...value])], of);
    else setOption(name, kind === "pairs" ? { ...old, ...value } : value, of);
  }
}

/** The file's columns, after those that the analysis makes. */
export function allColumns() {
  const made = Object.keys({ ...option("scale"), ...option("define") });
  return [...made.map(column), ...view.columns.values()];
}

export function column(name) {
  const isPlain = /^\p{L}[\p{L}\p{N}_.]*$/u.test(name);
  const code = isPlain ? name : `\`${name.replace(/[\\`]/g, "\\$&")}\``;
  return view.columns.get(name) ?? { name, code, kind: "made" };
}

/** The analysis as the server takes it, less what is still blank; null if no model is complete. */
export function requestedAnalysis() {
  const models = work.analysis.models
    .filter(({ formula }) => formula.trim())
    .map(({ name, formula, options }) => ({ name, formula, options: filled(options) }));
  return models.length ? { ...work.analysis, shared: filled(work.analysis.shared), models } : null;
}

/** Read "5,000", "5.000", "0,9" and "90%" as they are meant. The server explains other text. */
function typedNumber(text, kind) {
  const digits =
    kind === "whole"
      ? text.replace(/[,. ](?=\d{3}\b)/g, "")
      : text.replace(",", ".").replace(/ ?%$/, "e-2");
  return Number.isFinite(Number(digits)) ? Number(digits) : text;
}

export function filled(options) {
  const isFilled = (item) => typeof item !== "string" || item.trim();
  const entries = Object.entries(options).map(([name, value]) => {
    const kind = view.controls[name]?.kind;
    if (kind === "list") return [name, value.filter(isFilled)];
    if (kind === "pairs") {
      const pairs = Object.entries(value).filter(([, v]) => isFilled(v) && v.items?.length !== 0);
      return [name, Object.fromEntries(pairs)];
    }
    const isTyped = ["whole", "number"].includes(kind) && typeof value === "string";
    return [name, isTyped && isFilled(value) ? typedNumber(value.trim(), kind) : value];
  });
  return Object.fromEntries(entries.filter(([, value]) => !isEmpty(value) && isFilled(value)));
}
