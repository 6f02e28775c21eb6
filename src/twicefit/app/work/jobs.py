"""The jobs. Each runs in a folder of its own, which holds only what the page gave it."""

import os
import re
import shutil
import traceback
import warnings
import zipfile
from base64 import b64encode
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any, TypeAlias

from twicefit.analysis_files.plan import read_plan
from twicefit.analysis_files.runner import OpenTables
from twicefit.analysis_files.study import Study
from twicefit.app.mistakes import asked, mistake
from twicefit.app.uploads import PENGUINS_FILE
from twicefit.checking.checks import check
from twicefit.formulas.common.errors import InputError, TwicefitError
from twicefit.formulas.common.questions import OpenQuestionsError
from twicefit.formulas.data.settings import ReadSettings
from twicefit.output import Output
from twicefit.result import fit
from twicefit.validation.manuscripts.readers import ENDINGS

from .analyses import PageAnalysis, opened_analysis
from .columns import column_events
from .preview import preview_events
from .remedies import remedies_in

Events: TypeAlias = Iterator[dict[str, Any]]

_FORMATS = ("docx", "pdf", "html", "md", "tex", "json")


@dataclass(frozen=True)
class _Job:
    files: Mapping[str, Path]
    """By role, and relative to the job's folder, so that no message names a place."""
    upload: str | None
    """Where the server keeps the data, which tells two files of one name apart."""
    given: Any
    format: Any

    def file(self, role: str) -> Path:
        if role not in self.files:
            raise InputError(f"The {role} file is missing. Open it first.")
        return self.files[role]

    @property
    def analysis(self) -> PageAnalysis:
        return PageAnalysis.of(self.given)

    def analysis_file(self) -> Path:
        """Write the very file that the user can download, so that both give the same numbers."""
        data = self.file("data")
        path = Path(f"{data.stem}.toml")
        if path.exists():
            raise InputError(f"{path} is an analysis file. Open a file of data.")
        path.write_text(self.analysis.toml(data.name), encoding="utf-8", errors="replace")
        return path


def events_of(request: Mapping[str, Any]) -> Generator[dict[str, Any], None, None]:
    """Yield a job's events, of which the last is "done", "questions" or "mistake"."""
    files = {role: Path(Path(path).name) for role, path in request["files"].items()}
    try:
        with _own_folder(Path(request["folder"])), warnings.catch_warnings(record=True) as warned:
            if request["kind"] not in _JOBS or len(set(files.values())) < len(files):
                raise InputError("twicefit does not know what to do with this. Reload the page.")
            for role, name in files.items():
                os.link(request["files"][role], name)
            job = _Job(files, request["files"].get("data"), request["analysis"], request["format"])
            yield from _JOBS[request["kind"]](job)
        told = [str(each.message) for each in warned if each.category is UserWarning]
        yield {"event": "done", "warnings": list(dict.fromkeys(told))}
    except TwicefitError as error:
        yield _refusal(error, request["analysis"], files)
    except MemoryError:
        yield mistake("Out of memory. Use fewer rows or terms, or close other programs.")
    except Exception as error:
        traceback.print_exc()
        yield mistake(
            f"twicefit met a fault of its own ({type(error).__name__}). Undo the last change. The "
            "window in which it was started has the details, for a bug report."
        )


def warm_up() -> None:
    """Load the libraries and fonts, so that the first report is as quick as any."""
    result = fit("body_mass_g ~ flipper_length_mm + species", PENGUINS_FILE)
    for event in preview_events(result.document, []):
        if event["event"] == "figure":
            break


@contextmanager
def _own_folder(parent: Path) -> Iterator[None]:
    """It has the same name for every job of this worker, so an open table finds its file again."""
    folder = parent / f"job-{os.getpid()}"
    folder.mkdir(exist_ok=True)
    try:
        with chdir(folder):
            yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@lru_cache(maxsize=1)
def _open_tables(folder: Path, upload: str | None, reading: ReadSettings) -> OpenTables:
    """Keep the last file open, since a workbook can take longer to open than to analyse."""
    return {}


def _columns(job: _Job) -> Events:
    return column_events(job.file("data"), job.analysis.reading)


def _report(job: _Job) -> Events:
    plan = read_plan(job.analysis_file(), {})
    if job.format == "toml":  # It is not run: work with an open question is worth saving too.
        yield _download(plan.path.name, plan.path.read_bytes())
        return
    study = Study(plan, _open_tables(Path.cwd(), job.upload, job.analysis.reading))
    if job.format:
        yield _written(study, f"{job.file('data').stem}-report", job.format)
    else:
        yield from preview_events(study.document, remedies_in(study))


def _check(job: _Job) -> Events:
    manuscript = job.file("document")
    if manuscript.suffix.lower() not in ENDINGS:  # Whatever else `check` takes may name any file.
        raise InputError(
            f"{manuscript} cannot be read as a manuscript. Save it as Word (.docx), PDF or text."
        )
    checks = check(manuscript, against=job.analysis_file() if job.given else None)
    if job.format == "comments":
        checks.comments(copy := Path(f"{manuscript.stem}-comments.docx"))
        yield _download(copy.name, copy.read_bytes())
    elif job.format:
        yield _written(checks, f"{manuscript.stem}-check", job.format)
    else:
        yield from preview_events(checks.document, [])


def _open(job: _Job) -> Events:
    yield {"event": "analysis", **opened_analysis(job.file("document"))}


_JOBS: dict[str, Callable[[_Job], Events]] = {
    "columns": _columns,
    "report": _report,
    "check": _check,
    "open": _open,
}


def _written(output: Output, stem: str, ending: Any) -> dict[str, Any]:
    if ending not in _FORMATS:
        raise InputError("There is no such format. Choose one from the list.")
    before, report = set(Path().rglob("*")), Path(f"{stem}.{ending}")
    output.report(report)
    paths = sorted(path for path in set(Path().rglob("*")) - before if path.is_file())
    if paths == [report]:
        return _download(report.name, report.read_bytes())
    packed = BytesIO()  # Markdown and LaTeX keep their pictures in a folder.
    with zipfile.ZipFile(packed, "w") as archive:
        for path in paths:
            archive.write(path)
    return _download(f"{stem}-{ending}.zip", packed.getvalue())


def _download(name: str, content: bytes) -> dict[str, Any]:
    return {"event": "file", "name": name, "base64": b64encode(content).decode()}


def _refusal(error: TwicefitError, analysis: Any, files: Mapping[str, Path]) -> dict[str, Any]:
    """Turn the place with which a message begins, in a file unseen by the user, into a model."""
    message, model = str(error), None
    if analysis and "data" in files:
        name = re.escape(f"{files['data'].stem}.toml")
        if place := re.match(rf"(?:{name}(?:, analysis '([\w-]+)')?: )+", message):
            message, model = message[place.end() :], place[1]
    if isinstance(error, OpenQuestionsError) and error.questions:
        return {"event": "questions", "questions": [*map(asked, error.questions)], "model": model}
    return mistake(message, model)
