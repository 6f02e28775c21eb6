"""Run what a manuscript is to be compared with: analysis files, JSON reports and results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from twicefit.analysis_files.loading import blaming, load_json
from twicefit.analysis_files.study import Study, run
from twicefit.formulas.common.errors import InputError
from twicefit.formulas.common.locations import located
from twicefit.formulas.common.progress import announce
from twicefit.output import SEVERAL, Output
from twicefit.reporting.printed_numbers import printed_numbers
from twicefit.reporting.writers.parts import parts_of
from twicefit.validation.manuscripts.against.sources import KnownAnalysis
from twicefit.validation.snapshots.drift import DEFAULT_TOLERANCE, Drift

from .snapshots import Snapshot, analyses


class Analyses:
    def __init__(self, given: Sequence[str | PathLike[str] | Output], data: Any) -> None:
        self.sources: list[KnownAnalysis] = []
        self.remarks: list[str] = []
        self.files: list[Path] = []
        self.inputs: list[Path] = []
        self.used_data = False
        if not given or not all(isinstance(each, str | PathLike | Output) for each in given):
            raise InputError("Give analysis files, JSON reports or results to compare with.")
        titles = []
        for number, each in enumerate(given, 1):
            own = "the analysis" if len(given) == 1 else f"analysis {number}"
            titles.append(own if isinstance(each, Output) else str(located(each)))
            found = self._of_result(each) if isinstance(each, Output) else self._of_file(each, data)
            prefix = Path(titles[-1]).name if len(given) > 1 else ""
            self.sources += [
                replace(source, name=", ".join(filter(None, [prefix, source.name])))
                for source in found
            ]
        self.title = " and ".join(titles)

    def _of_result(self, result: Output) -> Iterator[KnownAnalysis]:
        self.inputs += result._inputs()
        numbers = result.to_dict()
        if SEVERAL not in numbers:
            yield _source(result, "")
            return
        whole = {key: value for key, value in numbers.items() if key != SEVERAL}
        yield KnownAnalysis(numbers=whole, report=parts_of(result.document))
        for name, own in numbers[SEVERAL].items():
            report = parts_of(result[name].document) if isinstance(result, Study) else ()
            yield KnownAnalysis(name=name, numbers=own, report=report)

    def _of_file(self, given: str | PathLike[str], data: Any) -> Iterator[KnownAnalysis]:
        path = located(given)
        announce(f"Running {path}")
        self.files.append(path)
        self.inputs.append(path.absolute())
        if path.suffix.lower() == ".toml":
            yield from self._of_result(run(path))
        elif path.suffix.lower() == ".json":
            yield from self._of_snapshot(path, data)
        else:
            raise InputError(
                f"{path} is not an analysis. Compare with an analysis file (.toml) or a JSON "
                "report, which twicefit report DATA FORMULA -o model.json writes."
            )

    def _of_snapshot(self, path: Path, data: Any) -> Iterator[KnownAnalysis]:
        with blaming(path):
            content = load_json(path)
            if content.get("kind") == "check":
                raise InputError("It is the record of a check. Give the JSON report of a model.")
        snapshot = Snapshot(path, content, data=data, tolerance=DEFAULT_TOLERANCE)
        self.used_data |= snapshot.used_data
        if chapter := snapshot.chapter():
            yield KnownAnalysis(numbers={}, report=parts_of(chapter))
        # A chapter's descriptives may have an outcome of their own, which comes last.
        for outcome, stored in zip(snapshot.outcomes, analyses(content).values(), strict=False):
            name, drift = outcome.name or "", outcome.comparison
            subject = f"{path}, {name}," if name else str(path)
            if drift is None:
                self.remarks.append(
                    f"{subject} was not rerun, so its stored numbers were used. {outcome.obstacle}"
                )
                yield KnownAnalysis(name=name, numbers=stored)
                continue
            result = snapshot.results[outcome.name]
            self.inputs += result._inputs()
            source = _source(result, name)
            if drift.changes:
                source = replace(
                    source, earlier=stored, moved=_moved(result, source.numbers, drift)
                )
                cause = "its data have changed" if drift.data_changed else "a rerun differs"
                self.remarks.append(
                    f"{subject} is out of date: {cause}. The right values are those of today."
                )
            yield source


def _source(result: Output, name: str) -> KnownAnalysis:
    return KnownAnalysis(name=name, numbers=result.to_dict(), report=parts_of(result.document))


def _moved(
    result: Output, fresh: Mapping[str, Any], drift: Drift
) -> list[tuple[str, float, float]]:
    """Return the changes to counts of cases, and to the statistics that the report prints."""
    printed = {number.path for number in printed_numbers(result._compose, fresh)}
    return [
        (change.path, change.stored, change.fresh)
        for change in drift.changes
        if change.path in printed or change.path.rpartition(".")[2] in ("n", "n_read", "n_dropped")
        if {type(change.stored), type(change.fresh)} <= {int, float}
    ]
