"""Read manuscripts and have them judged, alone or against analyses."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from twicefit.formulas.common.errors import InputError, OutputError
from twicefit.formulas.common.locations import located
from twicefit.formulas.common.progress import announce
from twicefit.output import Output
from twicefit.reporting import writers
from twicefit.reporting.sections.checks.reasons import reason
from twicefit.validation.manuscripts.content import Part
from twicefit.validation.manuscripts.judgement import judge_manuscript
from twicefit.validation.manuscripts.readers import read_manuscript
from twicefit.validation.outcomes import ManuscriptOutcome

_Analysis: TypeAlias = str | PathLike[str] | Output
Against: TypeAlias = _Analysis | Sequence[_Analysis]

_COMMENTS = "comments"


class Manuscripts:
    def __init__(self, paths: Sequence[Path], against: Against | None, data: Any) -> None:
        self.paths = [path.absolute() for path in paths]
        self.inputs: tuple[Path, ...] = ()
        self.analysis_files: list[Path] = []
        self.used_data = False
        self._outcomes: dict[Path, ManuscriptOutcome] = {}
        self._word_file = b""
        # All are read first, so that a bad file is refused before any model is fitted.
        read = {}
        for path in paths:
            with self._failing_alone(path):
                read[path] = self._read(path)
        analyses = None
        if against is not None:
            from .analyses import Analyses

            if isinstance(against, str) or not isinstance(against, Sequence):
                against = [against]
            analyses = Analyses(list(against), data)
            self.analysis_files = analyses.files
            self.inputs, self.used_data = tuple(analyses.inputs), analyses.used_data
        for path, parts in read.items():
            with self._failing_alone(path):
                self._outcomes[path] = ManuscriptOutcome(
                    file=str(path),
                    results=tuple(judge_manuscript(parts, analyses.sources if analyses else ())),
                    against=analyses.title if analyses else None,
                    remarks=tuple(analyses.remarks) if analyses else (),
                )
        self.outcomes = [self._outcomes[path] for path in paths]

    @contextmanager
    def _failing_alone(self, path: Path) -> Iterator[None]:
        """Among several files, one that cannot be checked does not stop the others."""
        try:
            yield
        except InputError as error:
            if len(self.paths) == 1:
                raise InputError(f"{path}: {error}") from None
            self._outcomes[path] = ManuscriptOutcome(file=str(path), obstacle=str(error))

    def _read(self, path: Path) -> list[Part]:
        announce(f"Reading {path}")
        raw, parts = read_manuscript(path)
        if len(self.paths) == 1 and path.suffix.lower() == ".docx":
            self._word_file = raw  # The comments fit these bytes only.
        return parts

    def commented_copy(
        self, path: Path, inputs: tuple[Path, ...], *, replace: bool
    ) -> writers.Draft:
        from twicefit.reporting.writers.comments import Comment, commented

        (outcome,) = self.outcomes
        comments = [
            Comment(
                paragraph=result.printed.place.paragraph or 0,
                quote=result.printed.text,
                text=reason(result, has_analysis=outcome.against is not None),
            )
            for result in outcome.findings
        ]
        content = commented(self._word_file, comments)
        return writers.Draft(path, content, writers.Writing(_COMMENTS, replace, inputs))


def check_comments_path(
    path: Path,
    checked: Sequence[Path],
    inputs: tuple[Path, ...],
    reports: Sequence[Path] = (),
    *,
    replace: bool,
) -> None:
    if [each.suffix.lower() for each in checked] != [".docx"]:
        raise InputError(
            "Comments go into a copy of one Word manuscript. Check one .docx file, or write the "
            "findings as a report with -o."
        )
    if path.suffix.lower() != ".docx":
        raise OutputError(f"{str(path)!r} is no name for a Word file. End it with .docx.")
    if located(path).resolve() in [located(report).resolve() for report in reports]:
        raise OutputError(f"{str(path)!r} is named for the report too. Give each its own name.")
    writers.check_place(path, writers.Writing(_COMMENTS, replace, tuple(map(located, inputs))))
