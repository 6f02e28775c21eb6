"""What to say of one result in a manuscript. A slip is told as a slip."""

import math
import re

from twicefit.reporting.document.text import Text, Words, join, say, series
from twicefit.reporting.style import apa
from twicefit.validation.manuscripts.against.sources import Difference, Match
from twicefit.validation.manuscripts.implications import Doubt, Implication, Rule
from twicefit.validation.manuscripts.intervals import Interval, exactly
from twicefit.validation.manuscripts.judgement import JudgedResult
from twicefit.validation.manuscripts.notation import P_ROLES, Numeral, Role
from twicefit.validation.manuscripts.results import PrintedResult

_SYMBOLS: dict[Role, str] = {
    "estimate": "*b*",
    "beta": "β",
    "ratio": "*OR*",
    "r": "*r*",
    "se": "*SE*",
    "low": "lower limit",
    "high": "upper limit",
    "df": "*df*",
    "df_error": "error *df*",
    "n": "*n*",
    "p": "*p*",
    "adjusted_p": "*p*",
    "stars": "*p*",
    "r_squared": "*R*²",
    "adj_r_squared": "adjusted *R*²",
    "delta_r_squared": "Δ*R*²",
    "sr_squared": "*sr*²",
    "f_squared": "*f*²",
    "partial_eta_squared": "partial η²",
    "eta_squared": "η²",
    "sum_sq": "*SS*",
    "mean_sq": "*MS*",
    "error_mean_sq": "*MSE*",
    "mean": "*M*",
    "sd": "*SD*",
}
_TESTS = {"t": "*t*", "F": "*F*", "z": "*z*", "chi2": "χ²", "wald": "Wald", "other": ""}
_GROUNDS: dict[Rule, str] = {
    "p": "The test statistic gives",
    "p from estimate": "The estimate and its *SE* give",
    "p from interval": "The estimate and its interval give",
    "stars": "The other numbers give",
    "statistic": "The estimate and its *SE* give",
    "limits": "The other numbers give",
    "ratio": "The coefficient gives",
    "r": "The *t* and its *df* give",
    "r_squared": "The *F* and its *df* give",
    "adj_r_squared": "The other numbers give",
    "partial_eta_squared": "The *F* and its *df* give",
    "mean_sq": "*SS* ÷ *df* gives",
    "F from mean squares": "The mean squares give",
}
_DOUBTS: dict[Doubt, str] = {
    "half": "It would fit a one-sided test, and none is mentioned.",
    "floor": "The printed value is probably meant as a bound, with <.",
    "least": "The *SE* may be smaller than its last digit can show.",
    "null": "It fits a test against the value that the sentence gives.",
    "n for df": "It fits if the number in brackets is *n*, and the *df* are *n* − 2.",
    "no df": "Without the *df*, that proves nothing.",
    "scales": "The numbers may be on different scales.",
    "method": "Another method may explain it.",
    "reading": "The numbers may have been misread here.",
    "most rows": "Most rows are like this, so the table may follow another method.",
    "one-sided": "One-sided tests may explain it.",
    "adjusted": "An adjustment for multiple tests may explain it.",
    "sphericity": "A correction for sphericity may explain it.",
    "resampled": "A resampled, exact or profile method may explain it.",
    "ranks": "A test on ranks may explain it.",
    "robust": "Robust errors may explain it.",
    "mixed": "A mixed model may explain it.",
    "comparisons": "An adjustment for multiple tests may explain it.",
    "of means": "An adjustment for multiple tests may explain it.",
    "steps": "The test may be that of one step.",
    "multivariate": "A multivariate test may explain it.",
    "partial": "A partial correlation, or fewer pairs, may explain it.",
}


def reason(result: JudgedResult, *, has_analysis: bool) -> Text:
    printed, match = result.printed, result.match
    if match and match.differences:
        return join([_differences(printed, match), consequence(result)])
    if result.contradictions:
        told = [_implied(printed, each) for each in result.contradictions]
        return join([*told, consequence(result)])
    if match:
        return say("It agrees with {source}.", source=match.source)
    foreign = "It belongs to no model given." if has_analysis else ""
    if doubted := result.doubted:
        assert doubted.doubt
        return join([foreign, _implied(printed, doubted), say(_DOUBTS[doubted.doubt])])
    if result.status == "agrees":
        return join([foreign, "Its numbers agree with one another."])
    return join([foreign, "Too little is printed to test its numbers against one another."])


def consequence(result: JudgedResult) -> str:
    """Say how the right numbers would change the conclusion, if they would."""
    values, match = result.printed.values, result.match
    alpha = match.alpha if match else 0.05
    rights = {each.role: each.implied for each in result.contradictions if each.rule != "possible"}
    if match and match.differences:
        rights = {
            each.role: each.right.span if isinstance(each.right, Numeral) else exactly(each.right)
            for each in match.differences
            if each.right is not None
        }
    level = f"at the {apa.probability(alpha)} level"
    for role, right in rights.items():
        if role not in P_ROLES or role not in values:
            continue
        typed = values[role]
        if typed.relation != ">" and typed.value <= alpha < right.low:
            return f"This changes the conclusion: the result would not be significant {level}."
        if typed.relation != "<" and typed.value >= alpha > right.high:
            return f"This changes the conclusion: the result would be significant {level}."
    if not (match and match.differences):
        return ""
    for role in ("estimate", "r", "beta"):
        estimate = values.get(role) or values.get("beta")
        if estimate and role in rights and rights[role].low * estimate.value < 0:
            return "This changes the conclusion: the estimate has the other sign."
    null = 1 if result.printed.interval_of == "ratio" else 0
    for role in ("low", "high"):
        if role in rights and (rights[role].low - null) * (values[role].value - null) < 0:
            return f"This changes the conclusion: a limit is on the other side of {null}."
    return ""


def _differences(printed: PrintedResult, match: Match) -> Text:
    opening = "This is out of date." if match.is_stale else ""
    if any(each.right is None for each in match.differences):
        return join([opening, say("The analysis no longer has {it}.", it=match.source)])
    told = say(
        "The analysis gives {rights} ({source}).",
        rights=series(_difference(printed, each) for each in match.differences),
        source=match.source,
    )
    lender = say("The printed numbers are those of {other}.", other=match.borrowed_from)
    return join([opening, told, lender if match.borrowed_from else ""])


def _difference(printed: PrintedResult, difference: Difference) -> Words:
    role, typed, right = difference.role, difference.printed, difference.right
    assert right is not None
    shown = _typed(right) if isinstance(right, Numeral) else _like(role, typed, right)
    if role == "estimate" and role not in printed.values:
        role = "beta" if "beta" in printed.values else "unnamed"
    return say(
        "{right} in place of {typed}", right=_stated(printed, role, shown), typed=_typed(typed)
    )


def _implied(printed: PrintedResult, found: Implication) -> Text:
    typed, symbol = printed.values[found.role], _symbol(printed, found.role)
    if found.rule == "possible" and found.role == "adj_r_squared" and found.implied.high != 1:
        return say("An adjusted *R*² cannot be larger than *R*².")
    if found.rule == "possible":
        return say(
            "{typed} is not a possible value of {symbol}.", typed=_typed(typed), symbol=symbol
        )
    if found.rule == "sign":
        return say("The estimate and its test statistic have opposite signs.")
    if found.rule == "inside":
        where = "off the middle of" if typed.span.meets(found.implied) else "outside"
        return say("The estimate lies {where} its interval.", where=where)
    shown = _range(found.role, typed, found.implied)
    return say(
        "{grounds} {right}, where {typed} is printed.",
        grounds=say(_GROUNDS[found.rule]),
        right=_stated(printed, found.role, shown),
        typed=_typed(typed),
    )


def _symbol(printed: PrintedResult, role: Role) -> Text:
    return say(_TESTS[printed.test or "t"] if role == "statistic" else _SYMBOLS.get(role, ""))


def _stated(printed: PrintedResult, role: Role, shown: str) -> Words:
    symbol = _symbol(printed, role)
    if role in ("low", "high"):
        return say(
            "{a} {symbol} of {shown}", a="a" if role == "low" else "an", symbol=symbol, shown=shown
        )
    relation = " " if shown[0] in "<>" else " = "
    return symbol + relation + shown if symbol else shown


def _typed(number: Numeral) -> str:
    text = number.text.replace("-", "−").replace("− ", "−")
    if text.startswith("*"):
        return f"{text} (< {apa.probability(number.value)})"
    return text if number.relation == "=" or text == "ns" else f"{number.relation} {text}"


def _range(role: Role, typed: Numeral, implied: Interval) -> str:
    low, high = (_like(role, typed, value) for value in (implied.low, implied.high))
    if low == high:
        return low
    if not math.isfinite(implied.high) or implied.high > 1e100:
        return f"> {low}"
    if not math.isfinite(implied.low) or implied.low < -1e100 or low.startswith("<"):
        return f"< {high}"
    return f"{low} to {high.removeprefix('> ')}"


def _like(role: Role, typed: Numeral, value: float) -> str:
    """Round a value as the manuscript does."""
    if not math.isfinite(value):
        return "∞"
    decimals = min(max(-round(math.log10(typed.unit)), 0), 20) if typed.unit else 3
    if role in P_ROLES and (decimals <= 3 or value < 10**-decimals):
        return apa.p_value(min(max(value, 0), 1))
    if role == "n" and "," in typed.text:
        return apa.fixed(value, 0)
    if role in ("df", "df_error", "n"):
        return apa.degrees(value)
    if typed.text.endswith("%"):
        if role != "unnamed" and typed.unit < 0.1:  # It was read as a share.
            value, decimals = 100 * value, decimals - 2
        return f"{apa.fixed(value, decimals)}%"
    shown = apa.fixed(value, decimals)
    return apa.without_zero(shown) if re.match(r"[-+ ]*\.", typed.text) else shown
