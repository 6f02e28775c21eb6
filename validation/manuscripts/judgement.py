"""Find a manuscript's results, and say what became of each."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from twicefit.formulas.common.errors import InputError

from .against.sources import KnownAnalysis, Match
from .against.survey import survey
from .content import CellGrid, Part, Prose
from .cues import Cue, cues_in
from .implications import Doubt, Implication, Rule, implications
from .results import PrintedResult
from .sentences import results_in
from .tables import results_of

Standing: TypeAlias = Literal["agrees", "inconsistent", "differs", "unchecked"]

MOST_RESULTS = 20_000
_FEWEST_PEERS = 3
# In some older PDFs "<" reads as a comma, and a minus as a 2 or as nothing.
_GARBLED_SIGNS = re.compile(r"\b[pP] ?, ?0?\.0\d")
_LOST_SIGNS = re.compile(r"¼|\b[pP] b 0?\.0\d|[=\[(,] ?[\x00-\x08\x0e-\x1e\ufffd] ?\.?\d")
_DECIMAL_COMMA = re.compile(r"[=<] ?0,\d")
_SIGNED_RULES: tuple[Rule, ...] = ("sign", "inside", "limits", "ratio")
# The methods that may excuse a p, and the words that name each.
_METHODS: dict[Doubt | None, set[Cue]] = {
    "adjusted": {"adjusted", "of means"},
    "resampled": {"resampled"},
    "ranks": {"ranks"},
}


@dataclass(frozen=True, kw_only=True)
class JudgedResult:
    printed: PrintedResult
    implications: tuple[Implication, ...]
    match: Match | None = None

    @property
    def contradictions(self) -> list[Implication]:
        return [each for each in self.implications if not each.holds and not each.doubt]

    @property
    def doubted(self) -> Implication | None:
        """The first test that failed without proving anything."""
        return next((each for each in self.implications if not each.holds and each.doubt), None)

    @property
    def status(self) -> Standing:
        if self.match and self.match.differences:
            return "differs"
        if self.contradictions:
            return "inconsistent"
        if self.match or (self.implications and all(each.holds for each in self.implications)):
            return "agrees"
        return "unchecked"

    @property
    def fails(self) -> bool:
        return self.status in ("inconsistent", "differs")


def judge_manuscript(
    parts: Sequence[Part], sources: Sequence[KnownAnalysis] = ()
) -> list[JudgedResult]:
    text = "\n".join(part.text if isinstance(part, Prose) else part.note for part in parts)
    cues = cues_in(text)
    found = _found(parts)
    if len(_GARBLED_SIGNS.findall(text)) > 1:
        found = [replace(result, is_unsure=True, block=None) for result in found]
    cells = (cell for p in parts if isinstance(p, CellGrid) for r in p.rows for cell in r.cells)
    if _DECIMAL_COMMA.search(text) or any(cell.startswith("0,") for cell in cells):
        found = [
            replace(r, is_unsure=True, block=r.block and object()) if _has_unclear_comma(r) else r
            for r in found
        ]
    has_lost_signs = _LOST_SIGNS.search(text) is not None
    implied = _implied([each for each in found if each.is_inferential], cues, has_lost_signs)
    matched = survey(parts, found, sources, cues, has_lost_signs=has_lost_signs) if sources else {}
    judged = [
        JudgedResult(printed=each, implications=implied.get(each, ()), match=matched.get(each))
        for each in sorted(
            [*implied, *(r for r in matched if r not in implied)],
            key=lambda result: result.position,
        )
    ]
    if not judged:
        raise InputError(
            "No statistics were found in it. Results such as t(28) = 2.20, p = .036 and tables "
            "of coefficients are read from text, and not from pictures or other files that it "
            "includes. Check that this is the right file."
        )
    return judged


def _has_unclear_comma(result: PrintedResult) -> bool:
    return any(re.search(r"[1-9],\d{3}", value.text) for value in result.values.values())


def _found(parts: Sequence[Part]) -> list[PrintedResult]:
    found = []
    for n, part in enumerate(parts):
        for result in results_of(part, n) if isinstance(part, CellGrid) else results_in(part, n):
            found.append(result)
            if len(found) > MOST_RESULTS:
                raise InputError(
                    f"It has more than {MOST_RESULTS:,} results. Check its chapters one by one."
                )
    return found


def _plainly_tested(
    implied: Mapping[PrintedResult, Sequence[Implication]],
) -> set[PrintedResult]:
    """Return the results whose p alone fails, among exact p values that obey the plain formula.

    Its peers are the same test in its passage or table, or in all the places that name the same
    methods. They show that a method which the manuscript names was not applied there.
    """
    groups = defaultdict[object, dict[PrintedResult, bool]](dict)
    for result, found in implied.items():
        tests = [each.holds for each in found if each.rule == "p"]
        if tests and result.values["p"].relation == "=":
            methods = result.cues & _METHODS["adjusted"], result.block is None
            for group in (result.block or result.position[0], methods):
                groups[group, result.test][result] = all(tests)
    alone = set()
    for peers in groups.values():
        failed = [result for result, holds in peers.items() if not holds]
        if len(failed) == 1 and len(peers) > _FEWEST_PEERS and not failed[0].is_unsure:
            alone.add(failed[0])
    return alone


def _implied(
    results: Sequence[PrintedResult], cues: frozenset[Cue], has_lost_signs: bool
) -> dict[PrintedResult, tuple[Implication, ...]]:
    """The other rows of a table show whether a rule applies to it."""
    implied = {result: implications(result, cues) for result in results}
    tallies = defaultdict[tuple[object, Rule], Counter[bool]](Counter)
    for result, found in implied.items():
        for rule in {each.rule for each in found} if result.block else ():
            tallies[result.block, rule][all(e.holds for e in found if e.rule == rule)] += 1

    plainly_tested = _plainly_tested(implied)

    def weighed(result: PrintedResult, each: Implication) -> Implication:
        tally = tallies[result.block, each.rule]
        is_exception = tally[False] == 1 and tally[True] >= _FEWEST_PEERS
        if each.doubt in _METHODS and each.rule == "p" and result in plainly_tested:
            is_told = result.own_cues & _METHODS[each.doubt]
            return each if is_told else replace(each, doubt=None)
        if each.holds or (each.doubt and not (each.doubt == "scales" and is_exception)):
            return each
        if has_lost_signs and each.rule in _SIGNED_RULES:
            return replace(each, doubt="reading")
        if tally[False] > 1 and tally[False] >= tally[True]:
            return replace(each, doubt="most rows")
        is_confirmed = tally[True] >= 2 * tally[False] > 0 or (
            each.rule in ("sign", "possible", "inside") and tallies[result.block, "statistic"][True]
        )
        return replace(each, doubt="reading" if result.is_unsure and not is_confirmed else None)

    return {r: tuple(weighed(r, each) for each in found) for r, found in implied.items()}
