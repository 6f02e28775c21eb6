"""How numbers and the names of statistics are written, in sentences and in tables alike.

Every repeat in a pattern is bounded, so the time to match is linear in the text.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias, cast

from .intervals import Interval

Role: TypeAlias = Literal[
    "estimate", "beta", "ratio", "r", "se", "low", "high",
    "statistic", "df", "df_error", "n", "p", "adjusted_p", "stars",
    "r_squared", "adj_r_squared", "delta_r_squared", "sr_squared", "f_squared",
    "partial_eta_squared", "eta_squared", "d",
    "sum_sq", "mean_sq", "error_mean_sq", "mean", "sd", "unnamed",
]  # fmt: skip
P_ROLES: tuple[Role, ...] = ("p", "adjusted_p", "stars")
TestName: TypeAlias = Literal["t", "F", "z", "chi2", "wald", "other"]

_MATHEMATICAL_LETTERS = {
    code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x1D400, 0x1D800)
}
_PLAIN = _MATHEMATICAL_LETTERS | str.maketrans(
    "−–‐‑‒﹣－\n¼＝＜＞⩽⩾≦≧·∗⁎ßϐ∆Χ’₀₁₂₃₄₅₆₇₈₉ₚ₍₎", "------- ==<>≤≥≤≥.**ββΔχ'0123456789p()"
)
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")

_DIGITS = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,4}(?!\d)|\d{1,15})(?:\.\d{1,20})?|\.\d{1,20}"
_POWER = r"(?:\^?[-+] ?\d{1,3}|\^\d{1,3}|[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3})"
NUMBER = (
    rf"(?:[-+] ?)?[$€£]?(?:10(?:⁻[⁰¹²³⁴⁵⁶⁷⁸⁹]{{1,3}}|\^-\d{{1,3}})|(?:{_DIGITS})"
    rf"(?:[eE][-+]?\d{{1,3}}| ?[×x*] ?10 ?{_POWER})?)(?!\d|\.\d)%?"
)
COMMA_NUMBER = r"(?:[-+] ?)?(?:0,\d{1,9}|\d{1,4},\d{1,2})(?!\d|[.,]\d)"
"""With a decimal comma, where it cannot be a comma between thousands."""
RELATION = r"(?:<=|>=|=<|=>|= [<>]|[=<>≤≥])"
LIMITS = (
    rf"(?P<low>(?P<comma>{COMMA_NUMBER})|{NUMBER}) ?(?:[,;:~]|to|and|-|—| ) ?"
    rf"(?P<high>(?(comma){COMMA_NUMBER}|{NUMBER}))"
)
LEVEL = r"(?P<level>[5-9]\d(?:\.\d{1,2})?) ?%"
INTERVAL_NAME = (
    r"(?:C\.?I\.?s?|IC(?= ?9)|(?<=%.)IC|CrI|HDI|HPDI?"
    r"|[Cc](?:onfidence|redible|redibility) [Ii]ntervals?)"
)

_SQUARE = r" ?(?:\^?2|²|[- ]?[Ss]quared?|-?sq)"
_VALUE = r"(?:[- ]{1,2}(?i:values?|val|stat(?:istics?|\.)?|ratio|scores?|test))?"
_ETA = r"(?:η|[Ee]ta)"
# Of the names that end at one place the longest wins, and among equals the first.
_NAMES: dict[str, str] = {
    "adjusted_p": r"[pP][- _]?(?i:adj|corr|bonf|holm|tukey|fdr|fwe|gg|hf|perm|boot|mcmc)[a-z.]{0,9}"
    r"|[pP] ?\((?i:adj|corr|perm|boot|fdr|fwe)[a-z.]{0,9}\)"
    rf"|(?i:adj\.?|adjusted|corrected|permutation|bootstrap|exact|FDR|Holm|Tukey) [pP]{_VALUE}",
    "p": rf"[pP](?:'?s|val(?:ue)?|r)?{_VALUE}|[Ss]ig(?:\.|nificance)?|[Vv]alor (?:de )?[pP]"
    r"|Pr? ?\(?> ?\|?(?:[tzF]|Chi(?:sq)?)\|?\)?|[Pp]rob\.?",
    "adj_r_squared": rf"(?i:adj\.?|adjusted)[- ]?[Rr]{_SQUARE}"
    rf"|[Rr]{_SQUARE}[ _]?\(?[Aa]dj[a-z.]{{0,6}}\)?|R ?[Aa]dj[a-z.]{{0,6}}{_SQUARE}",
    "delta_r_squared": rf"(?:Δ ?|[Cc]hange in |[Dd]elta )R{_SQUARE}|R{_SQUARE}[ -]?(?:[Cc]hange|Δ)",
    "sr_squared": rf"sr{_SQUARE}",
    "f_squared": rf"f{_SQUARE}",
    "other": rf"(?i:pseudo|marginal|conditional|partial|within|Nagelkerke|McFadden|Snell|Tjur)"
    rf"(?:'s)?[- ]R{_SQUARE}|pr{_SQUARE}|(?:Monte Carlo|MC) ?SE"
    rf"|{_ETA}(?: ?G{_SQUARE}|{_SQUARE} ?G)|generali[sz]ed {_ETA}{_SQUARE}",
    "r_squared": rf"(?:Multiple )?[Rr]{_SQUARE}",
    "partial_eta_squared": rf"[Pp]artial[- ]{_ETA}{_SQUARE}|[ηn] ?[pP]{_SQUARE}"
    rf"|η{_SQUARE} ?[pP](?:artial)?",
    "eta_squared": rf"{_ETA}{_SQUARE}",
    "chi2": rf"(?:Wald |LR |[Δδ] ?)?"
    rf"(?:(?:χ|[Xx]|[Cc]hi){_SQUARE}(?: ?[a-z]{{2,6}})??|G²|Chisq){_VALUE}",
    "wald": rf"Wald{_VALUE}",
    "t": rf"t(?:'?s)?{_VALUE}|T[- ](?i:value|stat(?:istic)?)",
    "F": rf"(?:Δ ?)?F(?:'?s|[ -]?[Cc]hange|Δ)?{_VALUE}",
    "z": rf"(?:Wald )?[zZ](?:'?s)?{_VALUE}",
    "se": r"S\.?E\.?(?: ?(?:[bBβ]|\([bBβ]\)))?|s\.?e\.?|(?i:st(?:d\.?|andard|\.) ?err(?:ors?|\.)?)",
    "ratio": r"[aAcCu]?(?:OR|HR|RR|IRR|PR)(?:[a-z]{1,9})?"
    r"|(?i:(?:odds|hazards?|risk|rate|prevalence)[- ]ratios?|relative risks?)"
    r"|(?i:exp ?\((?:b|β|coef)\))",
    "beta": r"β(?:[A-Za-z\d]{1,14}| \d)?|[Bb]eta"
    r"|(?i:(?:std\.?|standardi[sz]ed) (?:b|β|beta|coef[a-z.]{0,8}|estimate))",
    "estimate": r"b(?:[A-Z\d][A-Za-z]{0,13})?|B|γ\d{0,2}"
    r"|(?i:est(?:imates?|\.)|coef(?:f?\.?|ficients?)|slope)"
    r"|(?i:(?:mean )?difference|(?:in)?direct effect)|Δ ?M|M ?[Dd]iff",
    "r": r"r(?:'?s|ho|S|p|pb)?|ρ|(?:Pearson|Spearman)(?:'s)? R",
    "df_error": r"(?i:df ?(?:2|_?err(?:or)?|_?den|_?res)|(?:den|error|residual) ?df)",
    "df": r"(?i:(?:Δ ?)?d\.?f\.?(?: ?1|_?num)?|num ?df)",
    "n": r"[nN]",
    "d": r"d(?:z|av)?|g",
    "error_mean_sq": r"MS[Ee]",
    "sum_sq": r"SSq?|(?i:sums? (?:of )?sq(?:uares?|\.)?)",
    "mean_sq": r"MSq?|(?i:mean sq(?:uares?|\.)?)",
    "mean": r"M|[Mm]ean",
    "sd": r"S\.?D\.?|sd",
}
_NAME = re.compile(
    r"(?<![^\W_])(?<![Δ/])(?:{}) ?\Z".format("|".join(f"(?P<{k}>{v})" for k, v in _NAMES.items()))
)
_OTHER_TEST = re.compile(r"(?<![\w.-])[UWHQ] ?\Z")
_BRACKET = re.compile(r" ?[(\[]([^()\[\]]{1,32})[)\]] ?\Z")
_DF = r"\d{1,9}(?:\.\d{1,4})?"
_GROUPED_DF = rf"\d{{1,3}}(?:,\d{{3}}){{1,2}}(?:\.\d{{1,4}})?|{_DF}"
_FLAT_DF = re.compile(rf"(?:(?<=[tF²])|(?<=[χX]2)) ?({_DF}(?:, ?{_DF})?) ?\Z")
_ONE_DF = re.compile(rf"(?:df ?= ?)?({_GROUPED_DF})(?: ?df)?(?:[,;] ?[Nn] ?= ?[\d, ]{{1,12}})?")
_TWO_DF = re.compile(rf"(?:df ?= ?)?({_DF}) ?[,;/] ?({_GROUPED_DF})")
_TESTS = ("t", "F", "z", "chi2", "wald")
LONGEST_NAME = 56


@dataclass(frozen=True)
class Numeral:
    text: str
    value: float
    unit: float
    """The worth of the last printed digit."""
    relation: Literal["=", "<", ">"] = "="

    @property
    def span(self) -> Interval:
        """Everything that could be printed like this."""
        if self.relation == "<":
            return Interval(-math.inf, self.value)
        if self.relation == ">":
            return Interval(self.value, math.inf)
        return Interval(self.value - self.unit / 2, self.value + self.unit / 2)


@dataclass(frozen=True, kw_only=True)
class Symbol:
    """The name of a statistic, such as "F(2, 40)"."""

    role: Role | None
    text: str
    test: TestName | None = None
    dfs: tuple[Numeral, ...] = ()


def plain(text: str) -> str:
    """Spell each sign in one way. The length is kept, so a position holds in both texts."""
    return text if text.isascii() and "\n" not in text else text.translate(_PLAIN)


def number(text: str, relation: str = "=") -> Numeral:
    """Read what `NUMBER` or `COMMA_NUMBER` matched. A percentage keeps its scale.

    >>> [number(text).value for text in ("-.39", "1,477", "0,03", "4.1 × 10⁻⁶")]
    [-0.39, 1477.0, 0.03, 4.1e-06]
    """
    digits = re.sub(r"[ $€£%]", "", text)
    digits = digits.replace(",", "." if re.fullmatch(COMMA_NUMBER, digits) else "")
    digits = re.sub(r"^([-+]?)10(?=[⁻^])", r"\g<1>1e", digits)
    mantissa, _, power = re.sub(r"[×x*]10|E", "e", digits).replace("^", "").partition("e")
    exponent = max(min(int(power.translate(_LOWERED) or 0), 250), -320)
    sign: Literal["=", "<", ">"] = "="
    if set(relation) & set("<≤>≥"):
        sign = "<" if set(relation) & set("<≤") else ">"
    unit = 10.0 ** (exponent - len(mantissa.partition(".")[2]))
    return Numeral(text, float(f"{mantissa}e{exponent}"), unit, sign)


@lru_cache(maxsize=4096)
def symbol_ending(text: str) -> Symbol | None:
    """Return the name of a statistic with which the text ends.

    >>> found = symbol_ending("as expected, F(2, 1,204) ")
    >>> found.test, [df.value for df in found.dfs]
    ('F', [2.0, 1204.0])
    """
    found, inside = _NAME.search(text), ""
    if not found and (bracket := _BRACKET.search(text) or _FLAT_DF.search(text)):
        inside, before = bracket[1].strip(), text[: bracket.start()]
        is_flat = bracket.re is _FLAT_DF
        # F1 and F2 are by participants and by items, and t1 and t2 are usually times.
        found = _NAME.search(before if is_flat else re.sub(r"(?<=[Ft]) ?[12]\Z", "", before))
        if is_flat and found and found.lastgroup != "chi2" and inside in ("0", "1", "2", "3"):
            return None
        if not found and not is_flat and (letter := re.search(r"(?<!\w)[TQH]\Z", before)):
            test: TestName = "t" if letter[0] == "T" else "chi2"
            dfs = degrees_of_freedom(inside, test)
            name = text[letter.start() :]
            return Symbol(role="statistic", text=name, test=test, dfs=dfs) if dfs else None
    if not found:
        other = _OTHER_TEST.search(text)
        return other and Symbol(role="statistic", text=other[0], test="other")
    kind, name = found.lastgroup, text[found.start() :]
    if kind in _TESTS:
        test = cast(TestName, kind)
        return Symbol(role="statistic", text=name, test=test, dfs=degrees_of_freedom(inside, test))
    if kind == "r":
        return Symbol(role="r", text=name, dfs=degrees_of_freedom(inside, "t"))
    if kind == "other" or (inside and kind == "p" and "tail" not in inside):
        return Symbol(role=None, text=name)
    return Symbol(role=cast(Role, kind), text=name)


def degrees_of_freedom(text: str, test: TestName | None) -> tuple[Numeral, ...]:
    """
    >>> [degrees_of_freedom("1,204", test)[-1].value for test in ("F", "t")]
    [204.0, 1204.0]
    """
    one, two = _ONE_DF.fullmatch(text), _TWO_DF.fullmatch(text)
    if two and test == "F":
        return number(two[1]), number(two[2])
    if one:
        return (number(one[1]),)
    if two and test == "t" and two[1] == "1":
        return (number(two[2]),)
    return ()


def by_role(dfs: Sequence[Numeral]) -> dict[Role, Numeral]:
    roles: tuple[Role, ...] = ("df", "df_error")
    return dict(zip(roles, dfs, strict=False))
