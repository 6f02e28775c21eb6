"""Find the results in prose: chains of terms such as "t(88) = 3.42" and "95% CI [0.2, 0.7]"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from .content import Prose, one_line
from .cues import cues_in
from .notation import (
    COMMA_NUMBER,
    INTERVAL_NAME,
    LEVEL,
    LIMITS,
    LONGEST_NAME,
    NUMBER,
    RELATION,
    Numeral,
    Role,
    Symbol,
    by_role,
    degrees_of_freedom,
    number,
    plain,
    symbol_ending,
)
from .results import ESTIMATES, PrintedResult

_VALUE = re.compile(rf"(?P<relation>{RELATION}) {{0,3}}(?P<number>{COMMA_NUMBER}|{NUMBER})")
# Medical journals leave out the equals sign.
_UNSIGNED_VALUE = re.compile(
    r"(?:OR|HR|RR|SE|[Rr]atio|risk|β|[Pp][- ]value|statistic)[\])]?(?P<relation>[:,]| of| was)? "
    rf"(?P<number>(?=-?\d{{0,4}}\.\d){NUMBER})"
)
_NAMED_INTERVAL = re.compile(
    rf"{INTERVAL_NAME}(?: ?[(\[]CI[)\]])?(?: ?(?P<after>9\d) ?%?(?![\d.]))?"
    rf"(?: of| was| from| ?[=:,])? {{0,2}}(?P<open>[(\[])? ?{LIMITS}(?(open) ?[)\]]?)"
)
_LEVEL = re.compile(rf"{LEVEL}[- ]?(?:[A-Za-z-]{{2,14}} ){{0,2}}\Z")
_BARE_INTERVAL = re.compile(rf",? ?[(\[] ?{LIMITS} ?[)\]]")
_UNNAMED = re.compile(rf"(?<![\w.,-])(?P<number>{NUMBER}),? ?[(\[]?\Z")
_SECOND_DF = re.compile(r"(?:, ?| and )\d{1,9}(?:\.\d{1,4})?(?= ?[,;)])")
_NOT_SIGNIFICANT = re.compile(r"[,;] ?(?:p ?= ?)?(?:n\.s\.|ns\b|NS\b)")
_OTHER_NAME = re.compile(r"(?:[^\s,;(]{1,14} ){0,2}[^\s,;(]{1,20} ?(?:\([^()]{1,20}\) ?)?\Z")
_RUNS_ON = re.compile(r" ?[-/:×^] ?\.?\d|[A-Za-z]\d| to -?\.?\d| ?[×x*] ?10| \d")
_LINK = re.compile(
    r"\*{0,3}(?: ?(?:ms|s|points|units|± ?[\d.]{1,9}))?(?: ?\([\d.]{1,9}\))?[ ,;:(\[\]]{0,5}"
    r"(?:(?:with|with an?|on|(?:one|two)[- ](?:tailed|sided),?|Cohen's|Hedges'|Pearson's|"
    r"Spearman's|Welch's|Wald|robust|adjusted|bootstrap(?:ped)?) ){0,2}"
)
# As in "χ²(2, N = 90)" and "t(df = 12)".
_INSIDE_BRACKETS = re.compile(
    r"[(\[][^()\[\]]{0,12}(?:\d, ?[Nn]|(?<=[tF²2][(\[])df|(?<=[tF²2] [(\[])df)\Z"
)
_SENTENCE_END = re.compile(r"(?<!vs)[.!?] (?=[A-Z])")
_LEADING: frozenset[Role | None] = frozenset({"statistic", "se", "mean", *ESTIMATES})
_NO_INTERVAL: frozenset[Role] = frozenset({"se", "statistic", "p", "adjusted_p", "df", "n", "sd"})
_SHARES = ("r_squared", "adj_r_squared", "delta_r_squared", "partial_eta_squared", "p")
_REACH = 300
_LONGEST_CHAIN = 40


@dataclass(frozen=True, kw_only=True)
class _Term:
    start: int
    end: int
    symbol: Symbol
    values: dict[Role, Numeral]
    level: float | None = None

    @property
    def role(self) -> Role | None:
        return self.symbol.role


def results_in(passage: Prose, part: int = 0) -> Iterator[PrintedResult]:
    text = plain(passage.text)
    line, counted, previous_end = passage.place.line, 0, 0
    for chain in _chains(text):
        groups = list(_split(chain, text))
        # In "t = 2.1, t = 3.1, p = .04, p = .006" it is unclear which p is whose.
        is_tangled = {"p", "statistic"} <= {a.role for a, b in pairwise(chain) if a.role == b.role}
        for terms in groups:
            while len(terms) > 1 and not terms[-1].values:
                terms.pop()
            start, end = terms[0].start, terms[-1].end
            is_open = text.count("(", start, end) > text.count(")", start, end)
            if is_open and text.startswith(")", end):
                end += 1
            if line is not None:
                line, counted = line + passage.text.count("\n", counted, start), start
            if not any(term.values for term in terms):
                continue
            near = start - start % _REACH  # In a PDF, the passage is a whole page.
            cues = cues_in(text[max(near - 3 * _REACH, 0) : near + 3 * _REACH])
            lead = text[max(previous_end, start - _REACH) : start]
            rest = _SENTENCE_END.split(text[end : end + _REACH], maxsplit=1)[0]
            yield replace(
                _result(terms),
                text=one_line(passage.text[start:end]),
                place=replace(passage.place, line=line),
                position=(part, start),
                subject=_SENTENCE_END.split(lead)[-1],
                setting=text[max(0, start - _REACH) : start],
                cues=cues,
                own_cues=cues and cues_in(f"{text[max(0, start - _REACH) : start]} {rest}"),
                is_unsure=is_tangled or _is_unsure(terms),
            )
            if any(term.role in ("statistic", "p", "low") for term in terms):
                previous_end = end


def _is_unsure(terms: Sequence[_Term]) -> bool:
    """Plurals sum up several tests, and "t = 2,310" may have a decimal comma."""
    return any(
        re.match(r"[Ftzp]'?s\b", term.symbol.text)
        or (term.role == "statistic" and re.search(r",\d{3}\Z", term.values["statistic"].text))
        for term in terms
    )


def _result(terms: Sequence[_Term]) -> PrintedResult:
    values: dict[Role, Numeral] = {}
    test = level = interval_of = owner = None
    for term in terms:
        if term.role == "low" and "low" not in values:
            level, interval_of = term.level, owner
        elif term.role not in _NO_INTERVAL:
            owner = term.role
        if term.role != "low" or "low" not in values:
            values = term.values | values if term.role == "r" else values | term.values
        test = test or term.symbol.test
    return PrintedResult(text="", values=values, test=test, level=level, interval_of=interval_of)


def _chains(text: str) -> Iterator[list[_Term]]:
    chain: list[_Term] = []
    for term in _terms(text):
        is_linked = chain and _LINK.fullmatch(text, chain[-1].end, max(term.start, chain[-1].end))
        if chain and (not is_linked or len(chain) == _LONGEST_CHAIN):
            yield chain
            chain = []
        chain.append(term)
    if chain:
        yield chain


def _split(chain: Sequence[_Term], text: str) -> Iterator[list[_Term]]:
    """Begin a new result where a statistic comes a second time."""
    roles = [term.role for term in chain if term.role in ("p", "statistic")]
    ends_with_p = roles[-1:] == ["p"]
    group: list[_Term] = []
    for term in chain:
        seen = [each.role for each in group]
        is_second_interval = term.role == "low" and seen[-1:] != ["low"] and "p" not in seen[-1:]
        is_repeat = (
            term.role in seen and term.role not in (None, "n", "d") and not is_second_interval
        )
        if is_repeat or (ends_with_p and term.role == "statistic" and "p" in seen):
            cut = _cut(group, term, text)
            yield group[:cut]
            group = group[cut:]
        group.append(term)
    yield group


def _cut(group: Sequence[_Term], repeat: _Term, text: str) -> int:
    """Return where the next result began, which may be before the term that shows it."""
    roles = [term.role for term in group]
    earliest = max(n for n, role in enumerate(roles) if role in (repeat.role, "p")) + 1
    if (
        ";" in text[group[-1].end : repeat.start]
        and ";" not in text[group[0].end : group[-1].start]
    ):
        return len(group)
    for position in range(earliest, len(group)):
        gap = text[group[position - 1].end : group[position].start]
        if "p" in roles and (";" in gap or roles[position] in _LEADING):
            return position
    return len(group)


def _terms(text: str) -> Iterator[_Term]:
    anchors = [*_VALUE.finditer(text), *_UNSIGNED_VALUE.finditer(text)]
    if any(sign in text for sign in ("CI", "nterval", "C.I", "IC", "HDI", "HPD", "CrI")):
        anchors += _NAMED_INTERVAL.finditer(text)
    done = 0
    for found in sorted(anchors, key=re.Match.start):
        if found.start() < done:
            continue
        if found.re is _NAMED_INTERVAL:
            terms = _interval_terms(found, done)
        else:
            terms = _value_terms(found, done)
        yield from terms
        done = terms[-1].end if terms else done


def _value_terms(found: re.Match[str], done: int) -> list[_Term]:
    text, end = found.string, found.end()
    name_end = found.start("relation") if found["relation"] else found.start("number")
    before = text[max(done, name_end - LONGEST_NAME) : name_end].rstrip()
    if found.re is _UNSIGNED_VALUE:
        before = before.rstrip(")]")
    if _INSIDE_BRACKETS.search(before):
        return []
    symbol = symbol_ending(_last_clause(before))
    is_coordinate = before[-1:] in "zZ" and re.search(
        r"[yY] ?= ?-?[\d.]+[,;] .\Z", text[max(0, name_end - 20) : name_end].rstrip()
    )
    if symbol is None or symbol.role is None or is_coordinate:
        other = _OTHER_NAME.search(before)
        start = name_end - len(before) + (other.start() if other else len(before))
        if text.endswith(" ", 0, name_end):
            start -= 1
        return [
            _Term(start=max(start, done), end=end, symbol=Symbol(role=None, text=""), values={})
        ]
    start = text.rfind(symbol.text, max(done, name_end - LONGEST_NAME), name_end)
    value = number(found["number"], found["relation"] or "=")
    if symbol.role in _SHARES and value.text.endswith("%"):
        value = replace(value, value=value.value / 100, unit=value.unit / 100)
    values: dict[Role, Numeral] = {symbol.role: value}
    values |= by_role(symbol.dfs)
    if symbol.role == "df":
        second = _SECOND_DF.match(text, end)
        end = second.end() if second else end
        both = text[found.start("number") : end].replace(" and ", ",")
        values = by_role(degrees_of_freedom(both, "F"))
    elif _RUNS_ON.match(text, end):
        symbol, values = Symbol(role=None, text=""), {}
    terms = [_Term(start=start, end=end, symbol=symbol, values=values)]
    limits = _BARE_INTERVAL.match(text, end) if symbol.role in ESTIMATES else None
    # Two whole numbers after a decimal cite two papers.
    if limits and (limits["comma"] or "." in limits[0] or value.unit >= 1):
        terms.append(_interval(end, limits, None))
    elif symbol.role in ("statistic", "r") and (words := _NOT_SIGNIFICANT.match(text, end)):
        p: dict[Role, Numeral] = {"p": Numeral("ns", 0.05, 0.01, ">")}
        terms.append(
            _Term(start=end, end=words.end(), symbol=Symbol(role="p", text="ns"), values=p)
        )
    return terms


def _last_clause(text: str) -> str:
    """Drop the words that cannot be part of a name, which makes the search for one quicker."""
    if text.endswith((")", "]")):
        return text[max(text.rfind("("), text.rfind("["), 24) - 24 :]
    return text[max(text.rfind(", ", 0, -6) + 1, len(text) - 30, 0) :]


def _interval_terms(found: re.Match[str], done: int) -> list[_Term]:
    text, start = found.string, found.start()
    stated = _LEVEL.search(text, max(done, start - 40), start)
    if not stated and text[start - 1 : start].isalpha():
        return []
    start = stated.start() if stated else start
    level = stated["level"] if stated else found["after"]
    terms = [_interval(start, found, float(level) / 100 if level else None)]
    lead = _UNNAMED.search(text, max(done, start - 30), start)
    # A whole number before finer limits is part of a name, as in "for car 2, 95% CI [0.1, 0.9]".
    has_decimals = number(found["low"]).unit < 1
    if lead and not (has_decimals and number(lead["number"]).unit >= 1):
        values: dict[Role, Numeral] = {"unnamed": number(lead["number"])}
        symbol = Symbol(role="unnamed", text="")
        terms.insert(0, _Term(start=lead.start(), end=lead.end(1), symbol=symbol, values=values))
    return terms


def _interval(start: int, limits: re.Match[str], level: float | None) -> _Term:
    values: dict[Role, Numeral] = {"low": number(limits["low"]), "high": number(limits["high"])}
    symbol = Symbol(role="low", text="")
    return _Term(start=start, end=limits.end(), symbol=symbol, values=values, level=level)
