"""What a result's printed numbers imply of one another, whatever their rounding hides."""

import math
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal, TypeAlias

# These tails need no SciPy, which takes longer to load than a paper takes to check.
from twicefit.validation.reference import distributions as tails

from .cues import Cue
from .intervals import Interval, exactly, hull, image
from .notation import NUMBER, Numeral, Role, number
from .results import PrintedResult

Rule: TypeAlias = Literal[
    "possible", "p", "p from estimate", "p from interval", "stars",
    "statistic", "sign", "inside", "limits", "ratio",
    "r", "r_squared", "adj_r_squared", "partial_eta_squared", "mean_sq", "F from mean squares",
]  # fmt: skip
Doubt: TypeAlias = (
    Cue
    | Literal[
        "half",
        "floor",
        "least",
        "null",
        "n for df",
        "no df",
        "scales",
        "method",
        "reading",
        "most rows",
    ]
)

_TINY = 1e-300
_MOST_DF = 1e9
_MOST_TESTED_DF = 1e4
"""Of an F's numerator, or a χ². The time for a tail grows with its root."""
_LEEWAY = 0.15
"""How far profile and exact intervals stray from Wald's, as a share of half their width."""
_USUAL_BOUNDS = (0.1, 0.05, 0.01, 0.001)
_SLOPES: tuple[Role, ...] = ("estimate", "beta")
_LIMITS: tuple[Role, ...] = ("low", "high")
_RANGES: dict[Role, Interval] = {
    **dict.fromkeys(("p", "adjusted_p", "partial_eta_squared"), Interval(0, 1)),
    **dict.fromkeys(("se", "sum_sq"), Interval(0, math.inf)),
    **dict.fromkeys(("r_squared", "adj_r_squared"), Interval(-math.inf, 1)),
    "r": Interval(-1, 1),
}


@dataclass(frozen=True)
class Implication:
    rule: Rule
    role: Role
    """The printed number that is tested."""
    implied: Interval
    holds: bool
    doubt: Doubt | None = None
    """Why a failure proves nothing."""


def implications(result: PrintedResult, cues: Set[Cue]) -> list[Implication]:
    """`cues` are those of the whole manuscript."""
    tests = _Tests(result, cues)
    if impossible := list(tests.impossible()):
        return impossible
    return [*tests.p_value(), *tests.estimate(), *tests.interval(), *tests.fit(), *tests.anova()]


class _Tests:
    def __init__(self, result: PrintedResult, cues: Set[Cue]) -> None:
        self._result, self._values, self._cues = result, result.values, cues
        # Bounds such as "F < 1" say too little for any test but that of p.
        self._spans = {role: v.span for role, v in result.values.items() if v.relation == "="}
        self._slope: Role | None = next((r for r in _SLOPES if r in self._spans), None)
        self._df, self._df_error = self._degrees("df"), self._degrees("df_error")

    def impossible(self) -> Iterator[Implication]:
        ranges = dict(_RANGES)
        if self._result.test in ("F", "chi2"):
            ranges["statistic"] = Interval(0, math.inf)
        for role, value in self._values.items():
            if role in ranges and not value.span.meets(ranges[role]):
                # A whole number, or a large one, is more likely something else by that name.
                is_other = value.unit >= 1 or (role != "p" and value.value > 1.5) or role == "se"
                is_other |= len(self._values) == 1
                doubt: Doubt | None = "reading" if is_other else None
                yield Implication("possible", role, ranges[role], False, doubt)

    def p_value(self) -> Iterator[Implication]:
        for role in ("p", "stars"):
            if role not in self._values:
                continue
            if role == "stars" and "p" in self._values:
                holds = self._values["p"].span.meets(self._values["stars"].span)
                has_two = len(self._spans.keys() & {"r", "beta", "estimate", "statistic"}) > 2
                doubt = (
                    "reading" if has_two else self._named_here("adjusted", "of means", "one-sided")
                )
                yield Implication("stars", "stars", self._values["p"].span, holds, doubt)
            elif found := self._implied_p():
                rule, implied, doubt = found
                printed = self._values[role]
                holds = _p_span(printed).meets(implied)
                doubt = self._p_doubt(printed, implied) or doubt
                if doubt == "half" and "one-sided" in self._cues:
                    holds = True
                yield Implication("stars" if role == "stars" else rule, role, implied, holds, doubt)

    def _implied_p(self) -> tuple[Rule, Interval, Doubt | None] | None:
        test, df = self._result.test, self._df
        if "statistic" in self._values:
            size = self._values["statistic"].span
            size = size.clipped(0) if self._values["statistic"].relation != "=" else abs(size)
            if test == "other" or (test not in ("t", "z") and df and df.high > _MOST_TESTED_DF):
                return None
            if test == "F":
                if df and self._df_error:
                    return "p", image(_f_p, size, df, self._df_error), None
            elif test == "chi2":
                if df:
                    return "p", image(_chi2_p, size, df), None
            elif test == "wald":
                if df:
                    return "p", image(_chi2_p, size, df), "method"
                square = image(_chi2_p, size, exactly(1))
                fits = "p" in self._values and self._values["p"].span.meets(square)
                return "p", square if fits else image(_z_p, size), "no df"
            else:
                return "p", self._two_sided(size, is_normal=test == "z"), None
            return None
        if "r" in self._spans and (df or "n" in self._spans):
            df = df or exactly(max(self._values["n"].value - 2, 1))
            implied = image(_r_p, abs(self._spans["r"]).clipped(0, 1), df)
            return "p", implied, self._named("ranks", "partial")
        if ratio := self._ratio():
            return "p from estimate", self._two_sided(ratio, is_normal=False), "scales"
        return self._p_from_interval()

    def _p_from_interval(self) -> tuple[Rule, Interval, Doubt | None] | None:
        """The p may be from a score or likelihood-ratio test, so the z is given wide leeway."""
        spans, owner, level = self._spans, self._result.interval_of, self._result.level
        if not (
            owner in ("ratio", "estimate") and level and {owner, *_LIMITS, "p"} <= spans.keys()
        ):
            return None
        assert owner
        ends = [spans[role] for role in (owner, *_LIMITS)]
        if min(end.low for end in ends) > 0 and owner == "ratio":
            ends = [image(math.log, end) for end in ends]
        if ends[2].low <= ends[1].high or not self._is_centred(owner):
            return None
        quantile = NormalDist().inv_cdf((1 + level) / 2)
        z = image(lambda b, low, high: 2 * quantile * b / (high - low), abs(ends[0]), *ends[1:])
        implied = Interval(_z_p(z.high * (1 + _LEEWAY)), _z_p(z.low * (1 - _LEEWAY)))
        is_turned = (spans["p"].low > 1 - level > implied.high) or (
            spans["p"].high < 1 - level < implied.low
        )
        return "p from interval", implied, None if is_turned else "method"

    def _two_sided(self, size: Interval, *, is_normal: bool) -> Interval:
        if is_normal:
            return image(_z_p, size)
        if self._df:
            # Welch's df are often rounded or cut to a whole number.
            df = (
                hull([self._df, exactly(self._df.high + 1)]) if "robust" in self._cues else self._df
            )
            return image(_t_p, size, df)
        return Interval(_z_p(size.high), _t_p(size.low, self._result.fewest_df))

    def _p_doubt(self, printed: Numeral, implied: Interval) -> Doubt | None:
        test, span = self._result.test, _p_span(printed)
        is_larger = span.low > implied.high
        is_signed = test in ("t", "z", None) or self._df == exactly(1)
        halves = Interval(implied.low / 2, implied.high / 2)
        others = Interval(1 - halves.high, 1 - halves.low)
        is_one_tail = span.meets(halves) or span.meets(others)
        if "one-sided" in self._cues and is_signed and is_one_tail:
            return "half"
        if test in ("t", "z", None) and printed.relation == "=" and is_one_tail:
            return "half"
        is_round = printed.value <= 0.001 and printed.text.rstrip("0").endswith("01")
        if is_larger and printed.relation == "=" and is_round:
            return "floor"
        # A correction that only the Method names is taken to concern comparisons and tables.
        is_pairwise = test in ("t", "z", None) and (
            self._result.block is not None or "comparisons" in self._result.cues
        )
        corrections = {"adjusted"} if test in ("F", "chi2") else {"adjusted", "of means"}
        if is_larger and corrections & (self._cues if is_pairwise else self._result.cues):
            return "adjusted"
        if printed.text == "ns" and (implied.low > 0.001 or self._named("adjusted", "of means")):
            return "method"
        if test == "F" and "sphericity" in self._cues and self._fits_some_epsilon(span, implied):
            return "sphericity"
        is_open = not self._df and self._result.fewest_df <= PrintedResult.fewest_df
        if test == "t" and is_open and is_larger:
            return "no df"
        if test is None and is_open and is_larger and "se" in self._spans:
            return "no df"
        if test is None and "r" in self._spans and self._df and self._df.low > 2:
            size = abs(self._spans["r"]).clipped(0, 1)
            if span.meets(image(_r_p, size, exactly(self._df.low - 2))):
                return "n for df"
        # An estimate over its SE is no test on ranks, and has the usual p however the SE was found.
        if (test == "z" or (test == "t" and not self._df)) and "se" not in self._spans:
            return self._named("ranks", "resampled")
        if test == "chi2" and self._df == exactly(1) and "resampled" in self._cues:
            return "resampled"
        return self._named_here("resampled")

    def _fits_some_epsilon(self, printed: Interval, implied: Interval) -> bool:
        """A correction for sphericity shrinks both df, at most until the first is 1."""
        df, df_error = self._df, self._df_error
        if not (df and df_error and 1 < df.low == df.high and df_error.low % df.low == 0):
            return False  # The df are corrected already, or are not those of repeated measures.
        size = self._values["statistic"].span.clipped(0)
        fewest = exactly(1), exactly(df_error.low / df.low)
        return printed.meets(hull([implied, image(_f_p, size, *fewest)]))

    def _ratio(self) -> Interval | None:
        """Return the size of the estimate over its standard error."""
        if self._slope is None or "se" not in self._spans:
            return None
        estimate, error = abs(self._spans[self._slope]), self._spans["se"].clipped(_TINY)
        return image(lambda b, se: b / se, estimate, error)

    def estimate(self) -> Iterator[Implication]:
        spans, test = self._spans, self._result.test
        ratio, statistic = self._ratio(), spans.get("statistic")
        if ratio and statistic and self._slope:
            squared = image(lambda t: t * t, ratio)
            if test in ("t", "z"):
                # β is often standardised while its SE is not.
                doubt: Doubt | None = "scales" if self._slope == "beta" else None
                if self._slope == "estimate" and "beta" in spans:
                    other = image(
                        lambda b, se: b / se, abs(spans["beta"]), spans["se"].clipped(_TINY)
                    )
                    ratio = other if abs(statistic).meets(other) else ratio
                error = self._values["se"]
                if error.value == error.unit and abs(statistic).low > ratio.high:
                    doubt = "least"
                if not abs(statistic).meets(ratio) and self._tests_a_stated_value(statistic):
                    doubt = "null"
                signed = -ratio if statistic.high < 0 else ratio
                yield Implication("statistic", "statistic", signed, statistic.meets(signed), doubt)
                if statistic.high < 0 < spans[self._slope].low:
                    yield Implication("sign", "statistic", ratio, False, doubt)
            elif test in ("wald", "chi2") and self._df in (None, exactly(1)):
                holds = statistic.meets(squared) or abs(statistic).meets(ratio)
                doubt = "scales" if test == "wald" else "method"
                yield Implication("statistic", "statistic", squared, holds, doubt)
        if "ratio" in spans and self._slope:
            implied = image(math.exp, spans[self._slope])
            holds = spans["ratio"].meets(implied)
            if step := re.search(r"\bper ([\d,]*\.?\d+)", self._result.text):  # "OR per 0.01".
                size = float(step[1].replace(",", ""))
                stepped = image(lambda b: math.exp(min(b * size, 700)), spans[self._slope])
                holds = holds or spans["ratio"].meets(stepped)
            is_inverse = spans["ratio"].meets(image(math.exp, -spans[self._slope]))
            doubt = "scales" if self._slope == "beta" or is_inverse else None
            yield Implication("ratio", "ratio", implied, holds, doubt)
        if "r" in spans and statistic and test == "t" and self._df and not self._slope:
            implied = image(lambda t, df: t / math.sqrt(t * t + df), abs(statistic), self._df)
            if abs(spans["r"]).meets(implied):
                yield Implication("r", "r", implied, True)

    def _tests_a_stated_value(self, statistic: Interval) -> bool:
        """Say whether the sentence gives a value other than 0 against which the t is right."""
        assert self._slope
        null = image(
            lambda b, t, se: b - t * se, self._spans[self._slope], statistic, self._spans["se"]
        )
        stated = () if self._result.block else re.findall(NUMBER, self._result.subject)
        return any(null.meets(exactly(number(text).value)) for text in stated)

    def interval(self) -> Iterator[Implication]:
        spans, owner = self._spans, self._result.interval_of
        if not ("low" in spans and "high" in spans):
            return
        limits = hull([spans["low"], spans["high"]])
        if owner not in spans or owner not in (*_SLOPES, "ratio", "r", "unnamed"):
            return
        assert owner
        holds_b = "estimate" in spans and limits.meets(spans["estimate"])
        if owner == "beta" and holds_b and not self._is_centred("beta"):
            owner = "estimate"
        if not limits.meets(spans[owner]):
            rivals = [spans[role] for role in (*_SLOPES, "ratio", "mean") if role in spans]
            rivals += [image(math.exp, spans[role]) for role in _SLOPES if role in spans]
            is_unclear = owner in ("beta", "unnamed") or any(map(limits.meets, rivals))
            is_unclear |= owner == "r" and "statistic" in spans
            if owner != "unnamed":  # That may be any number that stands before the interval.
                yield Implication("inside", owner, limits, False, "scales" if is_unclear else None)
        elif self._is_centred_as_ratios(owner):
            yield Implication("inside", owner, limits, True)
        elif owner in _SLOPES and (margin := self._margin(owner)):
            yield from self._limits(owner, margin)
        elif owner in ("r", "unnamed") or self._is_centred(owner, _LEEWAY):
            yield Implication("inside", owner, limits, True)
        else:
            doubt = self._named("resampled") or ("method" if owner != "ratio" else None)
            yield Implication("inside", owner, limits, False, doubt)

    def _is_centred(self, owner: Role, leeway: float = 0) -> bool:
        ends = [self._spans[role] for role in (owner, *_LIMITS)]
        if owner == "ratio":
            if min(end.low for end in ends) <= 0:
                return True  # A limit of 0.00 could be anything.
            ends = [image(math.log, end) for end in ends]
        estimate, low, high = ends
        middle = image(lambda a, b: (a + b) / 2, low, high)
        return estimate.meets(middle.widened(leeway * abs(high.high - low.low) / 2))

    def _is_centred_as_ratios(self, owner: Role) -> bool:
        """Percentages higher, or lower, from a log outcome are even only on the log scale."""
        roles = (owner, *_LIMITS)
        if not all(self._values[role].text.endswith("%") for role in roles):
            return False
        for sign in (1, -1):
            ratios = [
                image(lambda x, s: 1 + s * x / 100, self._spans[r], exactly(sign)) for r in roles
            ]
            estimate, low, high = (ratio.clipped(_TINY) for ratio in ratios)
            if estimate.meets(image(lambda a, b: math.sqrt(a * b), low, high)):
                return not self._is_centred(owner)
        return False

    def _margin(self, owner: Role) -> Interval | None:
        """Return half the width of the usual interval, by either quantile."""
        spans, test = self._spans, self._result.test
        if "se" in spans and owner == self._slope:
            error = spans["se"].clipped(0)
        elif test in ("t", "z") and "statistic" in spans and owner == self._slope:
            size = abs(spans["statistic"]).clipped(_TINY)
            error = image(lambda b, t: b / t, abs(spans[owner]), size)
        else:
            return None
        tail = (1 - (self._result.level or 0.95)) / 2
        normal = NormalDist().inv_cdf(1 - tail)
        df = self._df.low if self._df and test in ("t", None) else self._result.fewest_df
        largest = round(normal, 2) if test == "z" else tails.t_quantile(tail, max(df, 1))
        quantile = hull(map(exactly, (normal, round(normal, 2), largest)))
        return image(lambda q, se: q * se, quantile, error)

    def _limits(self, owner: Role, margin: Interval) -> Iterator[Implication]:
        estimate = self._spans[owner]
        ends = sorted(_LIMITS, key=lambda role: self._values[role].value)
        is_exact = self._result.test == "t" and "mixed" not in self._cues
        for role, side in zip(ends, (-margin, margin), strict=True):
            implied, printed = image(lambda b, m: b + m, estimate, side), self._spans[role]
            # Profile intervals, which R gives for many models, lie near the usual ones.
            is_near = printed.meets(implied.widened(margin.high / 4))
            is_wider = printed.high < implied.low if side.high < 0 else printed.low > implied.high
            doubt = self._named("resampled")
            if not doubt and is_wider:
                doubt = self._named_here("adjusted", "of means")
            if not doubt and ((is_near and not is_exact) or self._result.level is None):
                doubt = "method"
            if not doubt and owner == "beta":
                doubt = "scales"
            yield Implication("limits", role, implied, printed.meets(implied), doubt)
        if self._result.test == "t" and not self._is_centred(owner):
            middle = image(lambda a, b: (a + b) / 2, self._spans["low"], self._spans["high"])
            doubt = self._named("resampled", "mixed") or ("scales" if owner == "beta" else None)
            yield Implication("limits", owner, middle, False, doubt)

    def fit(self) -> Iterator[Implication]:
        spans, df, df_error = self._spans, self._df, self._df_error
        has_both = "r_squared" in spans and "adj_r_squared" in spans
        if has_both and spans["adj_r_squared"].low > spans["r_squared"].high:
            possible = Interval(-math.inf, spans["r_squared"].high)
            yield Implication("possible", "adj_r_squared", possible, False)
        if not (self._result.test == "F" and "statistic" in spans and df and df_error):
            return
        share = image(
            lambda f, a, b: 1 - b / (f * a + b), spans["statistic"].clipped(0), df, df_error
        )
        if "partial_eta_squared" in spans:
            doubt = self._named("mixed", "robust") or self._named_here("multivariate")
            if spans["partial_eta_squared"].high < share.low:
                doubt = doubt or self._named("multivariate")
            holds = spans["partial_eta_squared"].meets(share)
            yield Implication("partial_eta_squared", "partial_eta_squared", share, holds, doubt)
        if "delta_r_squared" in spans:
            return
        doubt = self._named("robust", "mixed", "steps")
        adjusted = image(_adjusted, share, df, df_error)
        if "r_squared" in spans:
            holds = spans["r_squared"].meets(share)
            is_other = spans["r_squared"].meets(adjusted) or self._slope is not None
            # The F of one term implies less than the R² of its model.
            is_other |= df.high == 1 and spans["r_squared"].low > share.high
            is_other |= "within" in self._result.text.lower()  # The F is of the within R².
            doubt = doubt or ("method" if is_other else None)
            yield Implication("r_squared", "r_squared", share, holds, doubt)
            if not holds:
                adjusted = image(_adjusted, spans["r_squared"], df, df_error)
        elif "adj_r_squared" in spans and df.high == 1:
            doubt = doubt or "method"
        if "adj_r_squared" in spans:
            holds = spans["adj_r_squared"].meets(adjusted)
            yield Implication("adj_r_squared", "adj_r_squared", adjusted, holds, doubt)

    def anova(self) -> Iterator[Implication]:
        spans = self._spans
        if "sum_sq" in spans and "mean_sq" in spans and self._df:
            implied = image(lambda ss, df: ss / df, spans["sum_sq"], self._df)
            yield Implication("mean_sq", "mean_sq", implied, spans["mean_sq"].meets(implied))
        if self._result.test == "F" and {"mean_sq", "error_mean_sq", "statistic"} <= spans.keys():
            error = spans["error_mean_sq"].clipped(_TINY)
            implied = image(lambda a, b: a / b, spans["mean_sq"], error)
            holds, doubt = spans["statistic"].meets(implied), self._named("mixed", "robust")
            yield Implication("F from mean squares", "statistic", implied, holds, doubt)

    def _degrees(self, role: Role) -> Interval | None:
        df = self._values.get(role)
        if df is None or df.relation != "=" or not 0.5 <= df.value <= _MOST_DF:
            return None
        return exactly(df.value) if df.unit >= 1 else df.span

    def _named(self, *cues: Cue) -> Doubt | None:
        return next((cue for cue in cues if cue in self._cues), None)

    def _named_here(self, *cues: Cue) -> Doubt | None:
        return next((cue for cue in cues if cue in self._result.cues), None)


def _p_span(p: Numeral) -> Interval:
    """Authors write "p < .03" for .0304, but "p < .05" makes a claim."""
    if p.relation == "=" or (p.relation == "<" and p.value in _USUAL_BOUNDS):
        return p.span
    return p.span.widened(p.unit / 2)


def _z_p(z: float) -> float:
    return math.erfc(z / math.sqrt(2))


def _t_p(t: float, df: float) -> float:
    return 2 * tails.t_tail(t, df)[0]


def _f_p(f: float, df: float, df_error: float) -> float:
    return tails.f_tail(f, df, df_error)[0]


def _chi2_p(chi2: float, df: float) -> float:
    return _f_p(chi2 / df, df, math.inf)


def _r_p(r: float, df: float) -> float:
    return _t_p(r * math.sqrt(df / (1 - r * r)), df) if r < 1 else 0.0


def _adjusted(r_squared: float, df: float, df_error: float) -> float:
    return 1 - (1 - r_squared) * (df + df_error) / df_error
