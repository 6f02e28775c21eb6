"""Rerun a JSON report from the options that it records."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from twicefit.analysis_files.entries import MODEL, RECORDS, Entry, keys_of
from twicefit.analysis_files.overviews import overviews_again, pooled_numbers
from twicefit.analysis_files.plan import Plan
from twicefit.analysis_files.runner import Runner
from twicefit.analysis_files.study import stored
from twicefit.formulas.common.errors import InputError, OutputError
from twicefit.formulas.inference.pooled import Pooled
from twicefit.output import JSON_FORMAT, SEVERAL, Output
from twicefit.reporting.document.blocks import Document
from twicefit.reporting.writers import Draft, Writing, json_bytes, seals, write_together
from twicefit.stored_paths import found_path
from twicefit.validation.outcomes import SnapshotOutcome
from twicefit.validation.snapshots.drift import POOLED, RECORD_OF_RUN, compare

from .consequences import explained_drift


def analyses(content: Mapping[str, Any]) -> dict[str | None, Any]:
    """Return the reports inside a JSON file by name; a file that holds only one has no name."""
    several = content.get(SEVERAL)
    if isinstance(several, dict) and several and all(type(r) is dict for r in several.values()):
        return dict(several)
    return {None: content}


def pooled_outcomes(
    file: str, stored: Mapping[str, Any], fresh: Mapping[str, Any], tolerance: float
) -> list[SnapshotOutcome]:
    """Tell of a chapter's descriptives if they moved, which is news where every model passed."""

    def part(study: Mapping[str, Any]) -> dict[str, Any]:
        versions = next(iter(analyses(study).values())).get("versions")
        return {"versions": versions} | {k: study[k] for k in ("format", POOLED) if k in study}

    drift = compare(part(stored), part(fresh), tolerance)
    return [SnapshotOutcome(file=file, name=POOLED, comparison=drift)] if drift.fails else []


class Snapshot:
    def __init__(self, path: Path, content: dict[str, Any], *, data: Any, tolerance: float) -> None:
        """`data` stands in for data that the report could not record: a frame, or a pipe."""
        self.path, self._data = path, data
        self._content = {key: value for key, value in content.items() if key != seals.JSON_KEY}
        self._runner = Runner(path.parent)
        self.results: dict[str | None, Output] = {}
        self.used_data = False
        reports: dict[str | None, Any] = {}
        self.outcomes: list[SnapshotOutcome] = []
        for name, old in analyses(content).items():
            outcome = SnapshotOutcome(file=str(path), name=name)
            try:
                reports[name] = self._rerun(name, old)
            except InputError as error:
                self.outcomes.append(replace(outcome, obstacle=str(error)))
            else:
                drift = explained_drift(old, reports[name], self.results[name], tolerance)
                self.outcomes.append(replace(outcome, comparison=drift))
        self._fresh = self._whole(reports) if len(reports) == len(self.outcomes) else None
        if self._fresh and not any(outcome.fails for outcome in self.outcomes):
            self.outcomes += pooled_outcomes(str(path), content, self._fresh, tolerance)

    def _whole(self, reports: dict[str | None, Any]) -> dict[str, Any]:
        """Return the file as it would be written today."""
        if None in reports:
            return dict(reports[None])
        whole = {"format": JSON_FORMAT, "title": self._content.get("title"), SEVERAL: reports}
        if POOLED in self._content:
            whole[POOLED] = pooled_numbers(self._overviews)
        return whole

    @property
    def _named(self) -> dict[str, Output]:
        return {str(name): result for name, result in self.results.items()}

    @cached_property
    def _overviews(self) -> dict[str, Pooled]:
        return overviews_again(self._content[POOLED], self._named)

    def chapter(self) -> Document | None:
        """Return today's chapter, if the file holds one and all of it could be rerun.

        It sets no models side by side, since the file does not record how they stood.
        """
        if not (self._fresh and self._fresh.get(POOLED)):
            return None

        from twicefit.analysis_files.chapter import chapter  # It loads statsmodels.

        plan = Plan(
            path=self.path,
            title=None,
            about="",
            entries={},
            outputs=(),
            claims=[],
            comparisons={},
            overrides={},
        )
        return chapter(plan, self._named, self._overviews)

    def revised(self, *, may_lose_keys: bool) -> Draft | None:
        """Return the file with fresh values, unless nothing is new or a part could not be rerun."""
        old, fresh = self._content, self._fresh
        if fresh is None or fresh == old:
            return None
        if self.path.is_symlink():
            raise OutputError(
                f"Cannot update {str(self.path)!r}: it is a link. Name the file that it leads to."
            )
        now = analyses(fresh)
        added = [key for name, each in analyses(old).items() for key in each - now[name].keys()]
        added += old.keys() - fresh.keys()
        if added and not may_lose_keys:
            raise OutputError(
                f"Cannot update {str(self.path)!r}: twicefit does not write {min(added)!r}, which "
                "would be lost. Move it to another file, or add --replace (replace=True in Python)."
            )
        # Having been rerun, it is known for a snapshot, with or without a seal.
        kind = self.results[None]._kind if None in self.results else Output._kind
        return Draft(self.path, json_bytes(fresh), Writing(kind, replace=True))

    def mark_updated(self) -> None:
        self.outcomes = [replace(outcome, is_updated=True) for outcome in self.outcomes]

    def _found(self, item: Any) -> Any:
        return found_path(item, self.path.parent) if isinstance(item, str) else item

    def _rerun(self, name: str | None, old: Mapping[str, Any]) -> dict[str, Any]:
        kind, source = old.get("kind", MODEL), old.get("data") or {}
        options: Any = old.get("options")
        is_recorded = isinstance(options, dict) and isinstance(source, dict)
        is_known = isinstance(kind, str) and kind in RECORDS
        if not (is_recorded and is_known) or (source and "data" not in keys_of(kind)):
            raise InputError(
                "It does not record how it was made. Keep the report of a whole model instead, "
                "with its tests and resampling among the options."
            )
        if "original_fit" in old:
            raise InputError(
                "It was made from your own statsmodels fit, which only your code can repeat. "
                "Compare a new one with twicefit.testing.assert_matches."
            )
        if not old.keys() - set(RECORD_OF_RUN):
            raise InputError("It holds no results to compare. Write the report again.")
        if unknown := options.keys() - (set(keys_of(kind)) - {"data"}):
            raise InputError(f"It has the option {min(unknown)!r}, which this twicefit lacks.")
        data = self._found(source.get("path")) or source.get("columns")
        if isinstance(options.get("predict"), list):
            options = options | {"predict": list(map(self._found, options["predict"]))}
        if source and data is None:
            if self._data is None:
                raise InputError(
                    "Its data came from a data frame or a pipe, not from a file. Pass them in "
                    "Python: twicefit.check(path, data=frame)."
                )
            is_path = isinstance(self._data, str | Path) and Path(self._data).exists()
            data = Path(self._data).absolute() if is_path else self._data
            self.used_data = True
        entry = Entry(kind=kind, data=data, keywords=options)
        if lacking := self._runner.lacking(entry):
            raise InputError(f"Its data are not available. {lacking}")
        self.results[name] = self._runner.run(entry)
        return stored(self.results[name], source.get("columns"), self.path.parent)


def update_all(snapshots: Sequence[Snapshot], *, replace: bool) -> None:
    """Store the fresh values. A snapshot that cannot be updated is refused before any is."""
    revised = {each: new for each in snapshots if (new := each.revised(may_lose_keys=replace))}
    write_together(list(revised.values()))
    for snapshot in revised:
        snapshot.mark_updated()
