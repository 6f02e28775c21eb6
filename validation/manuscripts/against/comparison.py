"""One printed result beside one record: what differs, and how far the two look alike.

Evidence is counted in digits: three digits agree by chance about once in a thousand times.
"""

import math
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace
from typing import get_args

from twicefit.validation.manuscripts.cues import Cue
from twicefit.validation.manuscripts.intervals import exactly
from twicefit.validation.manuscripts.notation import P_ROLES, Numeral, Role
from twicefit.validation.manuscripts.results import PrintedResult

from .records import Record
from .sources import Difference

_SIGNED: tuple[Role, ...] = ("estimate", "beta", "statistic")
_COUNTS: tuple[Role, ...] = ("df", "df_error", "n")
_OF_THE_MODEL: tuple[Role, ...] = ("r_squared", "adj_r_squared")
_ORDER: tuple[Role, ...] = get_args(Role)
_MOST_DIGITS = 4
_NEAR = 0.15
_FOR_A_SLIP, _AGAINST, _FOR_DF = 0.7, -1.0, 1.0


@dataclass(frozen=True)
class Likeness:
    record: Record
    differences: tuple[Difference, ...]
    evidence: float
    has_same_df: bool


def comparison(
    result: PrintedResult, record: Record, cues: Set[Cue], *, has_lost_signs: bool
) -> Likeness | None:
    """Return the likeliest reading, or None if the two are of different kinds."""
    tests = {"wald": ("z", "chi2"), "t": ("t", "z")}.get(result.test or "", (result.test,))
    if "statistic" in result.values and record.test not in tests:
        return None
    found = [
        compared
        for values in _readings(result)
        for view in _directions(result, record, has_lost_signs)
        if (compared := _compared(result, values, view, cues, has_lost_signs))
    ]
    return max(found, key=lambda each: each.evidence, default=None)


def digits(number: Numeral) -> float:
    if number.relation != "=" or not number.value or not number.unit:
        return 0.2
    return min(math.log10(abs(number.value) / number.unit) + 0.5, _MOST_DIGITS)


def _readings(result: PrintedResult) -> Iterator[Mapping[Role, Numeral]]:
    values = result.values
    yield values
    if "estimate" not in values:
        loose: tuple[Role, ...] = ("beta", "unnamed", "mean")  # β is often not standardised.
        for role in loose:
            if role in values and (role != "mean" or "sd" not in values):
                yield {"estimate" if old == role else old: v for old, v in values.items()}


def _directions(result: PrintedResult, record: Record, has_lost_signs: bool) -> Iterator[Record]:
    yield record
    limits = {role: (-high, -low) for role, (low, high) in record.intervals.items()}
    if record.is_reversible:
        values = {role: -v if role in _SIGNED else v for role, v in record.values.items()}
        yield replace(record, values=values, intervals=limits)
    elif "low" in result.values and (
        has_lost_signs or not result.values.keys() & {"estimate", "beta", "ratio", "r"}
    ):
        # "2.6 points lower, 95% CI [0.4, 4.9]" has its sign in a word.
        yield replace(record, intervals=limits)


def _compared(
    result: PrintedResult,
    values: Mapping[Role, Numeral],
    record: Record,
    cues: Set[Cue],
    has_lost_signs: bool,
) -> Likeness | None:
    rights = {role: record.values[role] for role in values if role in record.values}
    rights |= _limits(result, values, record) | _p_values(result, values, record, cues)
    if record.names and record.family != "steps" and not _ends_with_the_fit(values, record):
        rights = {role: right for role, right in rights.items() if role not in _OF_THE_MODEL}
    for role in rights:
        is_unsigned = role == "statistic" or (has_lost_signs and role not in P_ROLES)
        if is_unsigned and values[role].value >= 0:  # A t is often given without its sign.
            rights[role] = abs(rights[role])
    if not rights.keys() - {*_COUNTS, *P_ROLES}:
        return None
    wrong = [role for role, right in rights.items() if not _agrees(role, values[role], right)]
    evidence = -0.5 * len(values.keys() - rights.keys() - {"unnamed", "low", "high", "n", "d"})
    for role, right in rights.items():
        if role == "df_error" and values[role].value == right + rights.get("df", math.nan):
            evidence += _FOR_DF  # A nested F with the df of the smaller model.
        elif role in _COUNTS:
            for_a_count = _FOR_DF if right > 3 else 0.2
            evidence += _AGAINST if role in wrong else for_a_count
        elif role in wrong:
            # A slip never counts for more than agreement would have.
            for_a_slip = min(_FOR_A_SLIP, digits(values[role]))
            evidence += for_a_slip if _is_slip(values[role], right) else _AGAINST
        elif role in P_ROLES and "statistic" in rights and "statistic" not in wrong:
            # It follows from the statistic, whosever that is, but may have more digits.
            evidence += max(digits(values[role]) - digits(values["statistic"]), 0.1)
        else:
            evidence += digits(values[role])
    return Likeness(
        record,
        tuple(Difference(role, values[role], rights[role]) for role in _ORDER if role in wrong),
        evidence,
        has_same_df=any(rights.get(role, 0) > 3 and role not in wrong for role in _COUNTS[:2]),
    )


def _ends_with_the_fit(values: Mapping[Role, Numeral], record: Record) -> bool:
    """Say whether an R² beside a term's numbers is the model's, and not the term's own share."""
    shares = [record.values.get(role) for role in ("sr_squared", "partial_eta_squared")]
    if {"statistic", "df"} <= record.values.keys() and record.test == "t":
        square = record.values["statistic"] * record.values["statistic"]
        shares.append(square / (square + record.values["df"]))
    is_own = "r_squared" in values and any(
        values["r_squared"].span.meets(exactly(share)) for share in shares if share is not None
    )
    return bool(values.keys() & set(_SIGNED)) and not is_own


def _agrees(role: Role, printed: Numeral, right: float) -> bool:
    is_floor = role in P_ROLES and printed.value == printed.unit <= 0.001 and right < printed.value
    is_cut = role in _COUNTS and printed.value == math.floor(right)
    return is_floor or is_cut or printed.span.meets(exactly(right))


def _is_slip(printed: Numeral, right: float) -> bool:
    """Say whether it is near, has only the wrong sign, or has one wrong digit of several."""
    if abs(abs(printed.value) - abs(right)) <= max(_NEAR * abs(right), 1.5 * printed.unit):
        return True
    if printed.relation != "=" or not printed.unit or abs(right) > 1e12 * printed.unit:
        return False
    typed, true = (f"{abs(value) / printed.unit:.0f}" for value in (printed.value, right))
    return len(typed) == len(true) > 2 and sum(map(str.__ne__, typed, true)) == 1


def _limits(
    result: PrintedResult, values: Mapping[Role, Numeral], record: Record
) -> dict[Role, float]:
    owner = result.interval_of
    if "low" not in values or not math.isclose(result.level or record.level, record.level):
        return {}
    if owner in ("r_squared", "r", "adj_r_squared", "d", "partial_eta_squared", "eta_squared"):
        candidates = [record.intervals[owner]] if owner in record.intervals else []
    else:
        unfit = {"r_squared", "beta"} if values["low"].text.endswith("%") else {"r_squared"}
        candidates = [limits for role, limits in record.intervals.items() if role not in unfit]
    low, high = values["low"], values["high"]
    if not candidates:
        return {}
    agreeing = [c for c in candidates if _agrees("low", low, c[0]) and _agrees("high", high, c[1])]
    best = min(agreeing or candidates, key=lambda c: abs(c[0] - low.value) + abs(c[1] - high.value))
    fits = low.span.meets(exactly(best[0])) or high.span.meets(exactly(best[1]))
    is_resampled = "resampled" in result.cues and record.family not in ("bootstrap", "mediation")
    # Programs differ in their intervals for a share of variance.
    if not fits and (is_resampled or owner == "r_squared"):
        return {}
    return {"low": best[0], "high": best[1]}


def _p_values(
    result: PrintedResult, values: Mapping[Role, Numeral], record: Record, cues: Set[Cue]
) -> dict[Role, float]:
    if "p" not in record.values:
        return {}
    p, found = record.values["p"], {}
    for role in P_ROLES:
        if printed := values.get(role):
            is_half = "one-sided" in cues and printed.span.meets(exactly(p / 2))
            is_adjusted = (
                result.cues & {"adjusted", "of means"} and printed.span.low > p and record.rank == 0
            )
            if role == "adjusted_p" and not printed.span.meets(exactly(p)):
                continue
            if is_adjusted:
                found[role] = printed.value
            else:
                found[role] = p / 2 if is_half else p
    return found
