// Files that are dropped, chosen, or named when the server was started.

import { read } from "./formula.js";
import { Problem, ask, job } from "./server.js";
import { change, newAnalysis, newModel, show, view, work } from "./state.js";

const MANUSCRIPT = /\.(docx?|odt|rtf|pdf|tex|md|markdown|qmd|rmd|x?html?|n?xml)$/i;
const ANALYSIS = /\.toml$/i;

export function chooseFiles(role) {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: !role });
  input.onchange = () => openFiles([...input.files], role);
  input.click();
}

/** Data come before an analysis file that is dropped with them. */
export function openFiles(files, role) {
  const ordered = files.sort((a, b) => ANALYSIS.test(a.name) - ANALYSIS.test(b.name));
  return opening(async () => {
    for (const file of ordered) await take(await upload(file), role);
  });
}

export function openUploads(uploads) {
  return opening(async () => {
    for (const each of uploads) await take(each);
  });
}

export const openPenguins = () => opening(async () => takeData(await ask("penguins", {})));

async function opening(steps) {
  show({ isOpening: true, notice: null });
  try {
    await steps();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    view.notice = error.event;
  } finally {
    show({ isOpening: false });
  }
}

function upload(file) {
  if (file.size > view.megabytes * 1e6) {
    throw new Problem(
      `${file.name} is larger than ${view.megabytes} MB, the most that the page takes. Save it with fewer columns.`,
    );
  }
  return ask(`uploads?name=${encodeURIComponent(file.name)}`, file);
}

async function take(file, role) {
  if (ANALYSIS.test(file.name)) return takeAnalysis(file);
  if (role !== "manuscript" && !MANUSCRIPT.test(file.name)) return takeData(file);
  view.tab = "manuscript";
  change(null, () => (work.manuscript = file));
}

/** Another file begins afresh, since the last one's codes and exclusions need not hold for it. */
function takeData(file) {
  const earlier = work.analysis;
  const keeps = work.awaited || work.data?.name === file.name;
  const hasModel = earlier.models.some(({ formula }) => formula);
  Object.assign(view, { tab: keeps && hasModel ? "report" : "data", search: "", blamed: null });
  change(null, () => {
    Object.assign(work, { data: file, awaited: null });
    if (keeps) return;
    Object.assign(work, { analysis: newAnalysis(), current: 0 });
    Object.assign(view, { openSections: [], drafts: {}, condition: null, interaction: null });
  });
  if (keeps || !hasModel) return;
  const carryOver = () => {
    Object.assign(view, { notice: null, tab: "report" });
    change(null, () => Object.assign(work, { analysis: earlier, current: 0 }));
  };
  view.notice = {
    pieces: [`${file.name} begins a new analysis.`],
    action: ["Use the last one instead", carryOver],
  };
}

async function takeAnalysis(file) {
  let opened;
  for await (const event of job("open", { document: file.id })) opened ??= event.analysis && event;
  const { analysis, data_name: wanted, table, left_out: leftOut } = opened;
  const inline = table && (await upload(new File([table], file.name.replace(ANALYSIS, ".csv"))));
  const open = work.data;
  const data = inline || (!wanted || wanted === open?.name ? open : null);
  analysis.models = analysis.models.map((each) => ({ ...newModel(), ...each }));
  Object.assign(view, { tab: "report", blamed: null });
  change(null, () =>
    Object.assign(work, {
      analysis,
      current: 0,
      data,
      awaited: data ? null : wanted || "its data",
    }),
  );
  if (data) analysis.models.forEach(read);
  if (leftOut) view.notice = { pieces: [`The page runs models only, so it left out ${leftOut}.`] };
  if (open && !data) {
    const useOpen = () => {
      view.notice = null;
      takeData(open);
    };
    view.notice = {
      pieces: [`${file.name} was made for ${wanted}.`],
      action: [`Run it on ${open.name}`, useOpen],
    };
  }
}
