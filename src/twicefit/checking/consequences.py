"""What a snapshot's drift means to a reader: the printed numbers and conclusions that changed."""

import hashlib
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from twicefit.output import Output
from twicefit.reporting.printed_numbers import PrintedNumber, printed_numbers
from twicefit.reporting.style import apa
from twicefit.validation.snapshots.drift import VERDICTS, Change, Drift, PrintedChange, compare

_PLAIN_NUMBER = re.compile(r"(?P<whole>[\d,]*)(\.(?P<decimals>\d+))?(?P<percent>%?)$")


def explained_drift(
    stored: Mapping[str, Any], fresh: Mapping[str, Any], result: Output, tolerance: float
) -> Drift:
    """Compare the reports; `fresh` is the JSON of `result`."""
    drift = compare(stored, fresh, tolerance)
    if drift.data_changed and _has_only_other_line_endings(stored, result._inputs()):
        drift = replace(drift, data_changed=False, only_line_endings=True)
    if not drift.changes:
        return drift
    moved = {change.path: change for change in drift.changes}
    printed: dict[str, PrintedChange] = {}
    seen: dict[str, Change] = {}
    for number in printed_numbers(result._compose, fresh):
        change = moved.get(number.path or "")
        if change and type(change.stored) in (int, float) and math.isfinite(change.stored):
            seen[change.path] = change
            then, now = _printed_like(number, change)
            if then != now:
                printed.setdefault(change.path, PrintedChange(change.path, then, now))
    alpha = 1 - fresh.get("level", 0.95)
    conclusions = [change for change in seen.values() if _has_turned(change, alpha)]
    conclusions += [
        change
        for change in (*drift.changes, *drift.retold)
        if change.path in ("n", "standard_errors") or change.path.startswith(VERDICTS)
    ]
    conclusions.sort(key=lambda change: change.path.partition(".")[0] not in ("n", "coefficients"))
    return replace(drift, printed=tuple(printed.values()), conclusions=tuple(conclusions))


def _has_turned(change: Change, alpha: float) -> bool:
    """Tell whether a test's outcome or a coefficient's sign is another."""
    last = change.path.rpartition(".")[2]
    if change.path.startswith("diagnostics"):  # Their verdicts speak for them.
        return False
    if last == "p_value":
        return bool((change.stored < alpha) != (change.fresh < alpha))
    is_coefficient = change.path.startswith("coefficients.") and last == "estimate"
    return is_coefficient and change.stored * change.fresh < 0


def _printed_like(number: PrintedNumber, change: Change) -> tuple[str, str]:
    """Return the stored and the fresh value, both rounded as the fresh one is printed."""
    if change.path.endswith("p_value"):
        is_same = apa.p_value(change.stored) == apa.p_value(change.fresh)
        return number.text if is_same else apa.p_value(change.stored), number.text
    form = _PLAIN_NUMBER.search(number.text)

    def rounded(value: float) -> str:
        if not (form and form[0].strip("%")):
            return f"{value:.2e}"
        scale = 100 if form["percent"] else 1
        text = f"{value * scale:z,.{len(form['decimals'] or '')}f}{form['percent']}"
        return (text if form["whole"] else re.sub(r"^(-?)0\.", r"\1.", text)).replace("-", "−")

    then, now = rounded(change.stored), rounded(change.fresh)
    # "35% lower" has its sign in a word, and beside the stored −36 would seem to have turned.
    lacks_sign = now.startswith("−") and "−" not in number.text
    return (then, now) if then == now or lacks_sign else (then, number.text)


def _has_only_other_line_endings(stored: Mapping[str, Any], inputs: Sequence[Path]) -> bool:
    source = stored.get("data")
    if not (inputs and isinstance(source, dict) and inputs[0].is_file()):
        return False
    digests = {ending: hashlib.sha256() for ending in (b"\n", b"\r\n")}
    with inputs[0].open(encoding="latin-1") as lines:  # Any bytes, with one kind of line ending.
        while block := lines.read(2**22).encode("latin-1"):
            for ending, digest in digests.items():
                digest.update(block.replace(b"\n", ending))
    return any(digest.hexdigest() == source.get("checksum") for digest in digests.values())
