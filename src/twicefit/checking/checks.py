"""`twicefit.check` and the verdicts that it returns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from twicefit.formulas.common.errors import InputError, OutputError, some
from twicefit.formulas.common.locations import located
from twicefit.formulas.common.progress import announce
from twicefit.output import Output
from twicefit.reporting import writers
from twicefit.reporting.document.blocks import Document
from twicefit.reporting.sections.checks.junit import junit as junit_xml
from twicefit.reporting.sections.checks.manuscripts import manuscript_numbers
from twicefit.reporting.sections.checks.report import brief_text, check_report
from twicefit.validation.manuscripts.readers import ENDINGS
from twicefit.validation.outcomes import (
    CheckOutcome,
    ClaimsOutcome,
    ManuscriptOutcome,
    SnapshotOutcome,
)
from twicefit.validation.snapshots.drift import DEFAULT_TOLERANCE

from .files import files_to_check
from .manuscripts import Against, Manuscripts, check_comments_path
from .names import FileNames

# Modules that fit models are imported where they are needed: a manuscript alone needs none.
if TYPE_CHECKING:
    from .claims import ClaimsFile
    from .snapshots import Snapshot

Paths: TypeAlias = str | PathLike[str] | Iterable[str | PathLike[str]]

_KIND = "check"


def check(
    paths: Paths,
    *,
    against: Against | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    update: bool = False,
    data: Any = None,
    replace: bool = False,
) -> Checks:
    """Check manuscripts, recompute the claims of analysis files, and rerun JSON reports.

    Folders are searched for the last two. Manuscripts are compared with `against`: analysis
    files, JSON reports or results.
    `tolerance` is the relative change that a report's numbers may show, `update` rewrites the
    reports with today's values, and `data` is the frame behind a report that has no data file.
    """
    check_tolerance(tolerance)
    given = [paths] if isinstance(paths, str | PathLike) else list(paths)
    files = files_to_check([located(path) for path in given])
    texts = [path for path in files if path.suffix.lower() in ENDINGS]
    records = {path: is_named for path, is_named in files.items() if path not in texts}
    if against is not None and not texts:
        raise InputError("Only a manuscript is compared with an analysis. Name one, as paper.docx.")
    claims, snapshots, skipped = _rerun(records, data, tolerance) if records else ([], [], [])
    if not (claims or snapshots or texts):
        raise InputError(
            f"There is nothing to check in {some(given) or 'an empty list'}. Name a manuscript, or "
            "give an analysis file with [[claims]], a JSON report, or a folder that holds some."
        )
    if not snapshots and (update or tolerance != DEFAULT_TOLERANCE):
        raise InputError(
            "Updating and tolerances are for JSON reports, and there is none here. Claims and "
            "manuscripts are judged at their printed precision, and edited by hand."
        )
    manuscripts = Manuscripts(texts, against, data)
    if data is not None and not (manuscripts.used_data or any(s.used_data for s in snapshots)):
        raise InputError("No report here was made from a data frame or a pipe. Leave out data.")
    if update:
        from .snapshots import update_all

        update_all(snapshots, replace=replace)
    names = FileNames([*map(located, given), *manuscripts.analysis_files])
    return Checks(claims, snapshots, skipped, manuscripts, names)


def _rerun(
    files: Mapping[Path, bool], data: Any, tolerance: float
) -> tuple[list[ClaimsFile], list[Snapshot], list[str]]:
    """Return the claims, the snapshots, and the analysis files that have nothing to check."""
    from twicefit.analysis_files.loading import blaming, load_json
    from twicefit.analysis_files.plan import read_plan

    from .claims import ClaimsFile
    from .snapshots import Snapshot

    claims, snapshots, skipped = [], [], []
    for path, is_named in files.items():
        announce(f"Checking {path}")
        if path.suffix.lower() == ".toml":
            plan = read_plan(path, {})
            if plan.claims:
                claims.append(ClaimsFile(plan))
            elif is_named:
                raise InputError(
                    f"{path} has no claims to check. Add a [[claims]] table, or check a "
                    f"manuscript with --against {path}."
                )
            else:
                skipped.append(str(path))
            continue
        with blaming(path):
            content = load_json(path)
        if is_named or content.get("kind") != _KIND:
            snapshots.append(Snapshot(path, content, data=data, tolerance=tolerance))
    return claims, snapshots, skipped


def check_tolerance(tolerance: float) -> None:
    if not (isinstance(tolerance, int | float) and 0 <= tolerance < 1):
        raise InputError(f"The tolerance is {tolerance!r}. Give a share below 1, such as 1e-6.")


def check_junit_path(path: Path, writing: writers.Writing) -> None:
    # Otherwise "--junit a.toml b.toml", with the report's name forgotten, would destroy a.toml.
    if path.suffix.lower() != ".xml":
        raise OutputError(f"{str(path)!r} is no name for JUnit XML. End it with .xml.")
    writers.check_place(path, writing)


class Checks(Output):
    """What `check` found. It is true if everything passed."""

    _kind = _KIND

    def __init__(
        self,
        claims: Sequence[ClaimsFile],
        snapshots: Sequence[Snapshot],
        skipped: Sequence[str],
        manuscripts: Manuscripts,
        names: FileNames,
    ) -> None:
        self._claims, self._snapshots, self._names = claims, snapshots, names
        self._manuscripts = manuscripts
        self.outcomes: tuple[CheckOutcome, ...] = (
            *manuscripts.outcomes,
            *(each.outcome for each in claims),
            *(outcome for each in snapshots for outcome in each.outcomes),
        )
        self._told = [names.told(outcome) for outcome in self.outcomes]
        self._skipped = skipped
        self._checked = [Path(outcome.file).absolute() for outcome in self.outcomes]
        self.passed = not any(outcome.fails for outcome in self.outcomes)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return brief_text(self.outline())

    def outline(self) -> Document:
        """Return the report without its figures, for which each analysis would be written up."""
        return check_report(self.outcomes, self._skipped, is_brief=True)

    def junit(self, path: str | PathLike[str], *, replace: bool = False) -> None:
        """Write JUnit XML, with a test case for each result, figure and snapshot."""
        self.report(junit=path, replace=replace)

    def comments(self, path: str | PathLike[str], *, replace: bool = False) -> None:
        """Write a copy of the Word manuscript with a comment at each finding."""
        self.report(comments=path, replace=replace)

    def report(
        self,
        *paths: str | PathLike[str],
        replace: bool = False,
        junit: str | PathLike[str] | None = None,
        comments: str | PathLike[str] | None = None,
    ) -> None:
        """Write the reports, and any JUnit XML and commented copy in the same step."""
        reports, inputs = [Path(path) for path in paths], self._inputs()
        writing, also = writers.Writing(_KIND, replace, inputs), []
        if junit is not None:
            check_junit_path(Path(junit), writing)
            also.append(writers.Draft(Path(junit), junit_xml(self._told), writing))
        if comments is not None:
            copy = Path(comments)
            check_comments_path(copy, self._manuscripts.paths, inputs, reports, replace=replace)
            also.append(self._manuscripts.commented_copy(copy, inputs, replace=replace))
        writers.write_reports(
            reports, writing, document=lambda: self.document, numbers=self._json, also=also
        )

    def _compose(self) -> Document:
        figures = {self._names.of(each.outcome.file): each.figures() for each in self._claims}
        return check_report(self._told, list(map(self._names.of, self._skipped)), figures)

    def _numbers(self) -> Mapping[str, Any]:
        return {
            "kind": _KIND,
            "passed": self.passed,
            "manuscripts": [
                manuscript_numbers(o) for o in self._told if isinstance(o, ManuscriptOutcome)
            ],
            "claims": [
                row for o in self._told if isinstance(o, ClaimsOutcome) for row in o.numbers()
            ],
            "snapshots": [o.numbers() for o in self._told if isinstance(o, SnapshotOutcome)],
        }

    def _inputs(self) -> tuple[Path, ...]:
        files: list[ClaimsFile | Snapshot] = [*self._claims, *self._snapshots]
        read = (p for each in files for result in each.results.values() for p in result._inputs())
        return (*self._checked, *read, *self._manuscripts.inputs)
