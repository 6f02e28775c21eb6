"""What moved since a JSON report was written, and the likely cause."""

import json
from collections.abc import Sequence
from typing import Any

from twicefit.reporting.document.blocks import Heading, Row, Table, Verdict
from twicefit.reporting.document.text import Text, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import sentence
from twicefit.validation.outcomes import SnapshotOutcome
from twicefit.validation.snapshots.drift import VERDICTS, Change, Drift, PrintedChange

_MOST_SHOWN = 40
_MOST_TOLD = 8


def subject(outcome: SnapshotOutcome) -> str:
    return outcome.file if outcome.name is None else f"{outcome.file}, {outcome.name}"


def verdict(outcome: SnapshotOutcome, key: str) -> Verdict:
    name, found = subject(outcome), outcome.comparison
    if found is None:
        return Verdict(name, "not rerun", "bad", outcome.obstacle, key=key)
    if outcome.is_updated:
        return Verdict(name, "updated", "caution", _account(found), key=key)
    if found.fails:
        return Verdict(name, "failed", "bad", _account(found), key=key)
    return Verdict(name, "passed", "good", _account(found), key=key)


def changes_table(outcome: SnapshotOutcome, key: str) -> Table | None:
    found = outcome.comparison
    if not (found and found.changes):
        return None
    if found.printed:
        return _printed_table(outcome, found.printed, key)
    changes = found.changes
    rest = len(changes) - _MOST_SHOWN
    headings = ("Value", "Stored", "Now", "Relative change")
    return Table(
        key=key,
        title=say("What Moved in {name}", name=subject(outcome)),
        headings=tuple(Heading(text, align="left") for text in headings),
        rows=tuple(Row(_cells(change)) for change in changes[:_MOST_SHOWN]),
        note=f"The JSON form of this report lists {apa.count(rest)} more." if rest > 0 else "",
    )


def _printed_table(outcome: SnapshotOutcome, printed: Sequence[PrintedChange], key: str) -> Table:
    rest = len(printed) - _MOST_SHOWN
    more = f"{apa.count(rest)} more, and " if rest > 0 else ""
    return Table(
        key=key,
        title=say("Printed Numbers That Changed in {name}", name=subject(outcome)),
        headings=tuple(Heading(text, align="left") for text in ("Value", "Stored", "Now")),
        rows=tuple(Row((each.path, each.stored, each.fresh)) for each in printed[:_MOST_SHOWN]),
        note=f"The JSON form of this report lists {more}every value that moved, unrounded.",
    )


def _consequences(found: Drift) -> Text:
    if found.printed is None:
        return Text()
    told = [_conclusion(change) for change in found.conclusions[:_MOST_TOLD]]
    if (rest := len(found.conclusions) - _MOST_TOLD) > 0:
        told.append(f"{apa.count(rest)} more")
    return join(
        [
            say("What matters most: {told}.", told="; ".join(told)) if told else "",
            sentence(f"{apa.counted(len(found.printed), 'printed statistic')} changed")
            if found.printed
            else "No printed statistic changed.",
        ]
    )


def _conclusion(change: Change) -> str:
    subject, _, last = change.path.rpartition(".")
    if last == "p_value":
        state = "no longer" if change.fresh > change.stored else "now"
        return f"{subject} is {state} significant"
    if last == "estimate":
        return f"{subject} is now {'positive' if change.fresh > 0 else 'negative'}"
    return f"{last.replace('_', ' ')} went from {_shown(change.stored)} to {_shown(change.fresh)}"


def _account(found: Drift) -> Text:
    total = apa.count(found.compared)
    moved = f"{apa.count(len(found.changes))} of {total} values moved."
    libraries = [f"{each.path} from {each.stored} to {each.fresh}" for each in found.versions]
    return join(
        [
            _consequences(found),
            moved if found.changes else f"All {total} values are as stored.",
            _retold(found),
            "The data have changed." if found.data_changed else "",
            "Only the data file’s line endings changed." if found.only_line_endings else "",
            "The data are unchanged." if found.changes and not found.data_changed else "",
            say("Versions changed: {libraries}.", libraries=series(libraries)) if libraries else "",
            "No library changed." if found.fails and not libraries else "",
        ]
    )


def _retold(found: Drift) -> str:
    """Where data or numbers changed, they and not the release may be why other things are told."""
    if found.fails or not found.retold:
        return ""
    verdicts = [_conclusion(each) for each in found.retold if each.path.startswith(VERDICTS)]
    places = apa.counted(len(found.retold), "place")
    detail = f" ({'; '.join(verdicts)})" if verdicts else ""
    return f"This release chooses or words its findings otherwise in {places}{detail}."


def _cells(change: Change) -> tuple[str, ...]:
    now = "gone" if change.is_gone else _shown(change.fresh)
    relative = "" if change.relative is None else f"{change.relative:+.1e}"
    return change.path, _shown(change.stored), now, relative


def _shown(value: Any) -> str:
    if isinstance(value, list | dict):
        return apa.counted(len(value), "item")
    return json.dumps(value, ensure_ascii=False)[:80]
