"""Find the record that each printed result speaks of, if there is one."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace

from twicefit.validation.manuscripts.cues import Cue
from twicefit.validation.manuscripts.results import ESTIMATES, PrintedResult

from .comparison import Likeness, comparison, digits
from .names import Name, is_named, subject_words, words_of
from .records import Record, records_of
from .sources import Difference, KnownAnalysis, Match

_ENOUGH = 3.7
"""Digits of evidence: about one unrelated record in 5,000 has as many."""
_FOR_A_NAME, _FOR_A_HINT, _AGAINST_A_NAME = 2.0, 0.7, -1.5
_MOST_ALIKE = 60
_STAGE = re.compile(r"(?i)\b(?:step|block|model)\b|\A\d")
_ALTERNATIVES = words_of("without excluding omitting removing robust HC sensitivity alternative")


@dataclass(frozen=True)
class _Candidate:
    compared: Likeness
    score: float
    is_named: bool
    """The words name all of its term and, in a table, nothing else."""
    is_misnamed: bool
    """They name other variables, and none of its own."""
    has_outcome: bool

    @property
    def record(self) -> Record:
        return self.compared.record


@dataclass(frozen=True)
class _Home:
    """What most of the rows in a manuscript's table agree with."""

    table: tuple[str, str, str]
    is_sole: bool
    """The rows seem to be of that one model, so a row from another is out of place."""


def matches(
    results: Sequence[PrintedResult],
    sources: Sequence[KnownAnalysis],
    cues: Set[Cue],
    *,
    has_lost_signs: bool,
) -> dict[PrintedResult, Match]:
    present = [record for each in sources for record in records_of(each.name, each.numbers)]
    earlier = [record for each in sources for record in records_of(each.name, each.earlier or {})]
    chosen = _Matcher(present, cues, has_lost_signs).chosen(results)
    found = {result: _match(*pair) for result, pair in chosen.items()}
    by_key = {record.key: record for record in present}
    was_right = _Matcher(earlier, cues, has_lost_signs).chosen(results) if earlier else {}
    for result, (then, _) in was_right.items():
        if then.differences or (result in found and not found[result].differences):
            continue
        record = by_key.get(then.record.key)
        now = record and comparison(result, record, cues, has_lost_signs=has_lost_signs)
        gone = tuple(Difference(role, value, None) for role, value in result.values.items())
        match = _match(now or replace(then, differences=gone))
        found[result] = replace(match, is_stale=bool(match.differences))
    return found


def _match(compared: Likeness, lender: Record | None = None) -> Match:
    return Match(
        source=compared.record.description,
        differences=compared.differences,
        borrowed_from=lender.description if lender else "",
        alpha=round(1 - compared.record.level, 10),
    )


class _Matcher:
    def __init__(self, records: Sequence[Record], cues: Set[Cue], has_lost_signs: bool) -> None:
        self._records, self._cues, self._has_lost_signs = records, cues, has_lost_signs
        sizes = sorted(
            (abs(value), position)
            for position, record in enumerate(records)
            for value in (*record.values.values(), *sum(record.intervals.values(), ()))
        )
        self._sizes = [size for size, _ in sizes]
        self._owners = [position for _, position in sizes]
        self._by_name = defaultdict[Name, list[int]](list)
        for position, record in enumerate(records):
            for name in record.names:
                self._by_name[name].append(position)
        # Ten models hold ten times as many numbers that may agree by chance.
        self._for_many = math.log10(len({r.analysis for r in records if r.outcome}) or 1)
        self._of_models = [n for n, r in enumerate(records) if not r.names and r.rank == 0]

    def chosen(
        self, results: Sequence[PrintedResult]
    ) -> dict[PrintedResult, tuple[Likeness, Record | None]]:
        """Return each result's comparison, and the other record whose numbers it has, if any."""
        ranked = {result: self._candidates(result) for result in results}
        tables = defaultdict[object, dict[PrintedResult, list[_Candidate]]](dict)
        for result, candidates in ranked.items():
            tables[result.block][result] = candidates
        homes = {block: _home(rows) for block, rows in tables.items() if block}
        chosen = {}
        for result, candidates in ranked.items():
            if choice := _choice(result, candidates, homes.get(result.block)):
                chosen[result] = choice
        return chosen

    def _candidates(self, result: PrintedResult) -> list[_Candidate]:
        subject, setting = subject_words(result.subject), words_of(result.setting)
        named = {name for name in self._by_name if is_named(name, subject)}
        positions = {*self._of_models, *(n for name in named for n in self._by_name[name])}
        for role, value in result.values.items():
            if role not in ("df", "df_error", "n") and digits(value) > 1:
                span = abs(value.span)
                first, last = (
                    bisect_left(self._sizes, span.low),
                    bisect_right(self._sizes, span.high),
                )
                positions.update(self._owners[first : min(last, first + _MOST_ALIKE)])
        speaks_of_alternatives = bool(_ALTERNATIVES & (subject | setting))
        candidates = []
        for record in map(self._records.__getitem__, sorted(positions)):
            is_alternative = record.family == "sensitivity"
            if is_alternative and not speaks_of_alternatives and "classical" not in record.path:
                continue
            compared = comparison(result, record, self._cues, has_lost_signs=self._has_lost_signs)
            if compared is None:
                continue
            own, others = record.names & named, named - record.names - record.outcome
            # "Sleep quality" holds the name "sleep" without speaking of it.
            others = {o for o in others if not any(is_named(o, s) for n in own for s in n)}
            hinted = {name for name in record.names - own if is_named(name, setting)}
            score = compared.evidence - 0.1 * record.rank
            if record.view:
                score -= 0.05
            if is_alternative and speaks_of_alternatives:
                score += _FOR_A_HINT
            if record.names:
                score += (_FOR_A_NAME * len(own) + _FOR_A_HINT * len(hinted)) / len(record.names)
            elif record.rank == 0:
                score += _FOR_A_HINT
            is_misnamed = bool(record.names and others and not own)
            is_excess = bool(result.block and record.names and others)
            has_outcome = any(is_named(name, subject | setting) for name in record.outcome)
            score += _FOR_A_HINT if has_outcome else -self._for_many
            if is_misnamed or is_excess:
                score += _AGAINST_A_NAME
            is_whole = bool(own) and not is_excess and (own | hinted) == record.names
            is_level = bool(own) and result.block is not None and not others and "[" in record.path
            candidates.append(
                _Candidate(compared, score, is_whole or is_level, is_misnamed, has_outcome)
            )
        return sorted(candidates, key=lambda each: -each.score)


def _home(rows: Mapping[PrintedResult, Sequence[_Candidate]]) -> _Home | None:
    votes = Counter(
        table
        for candidates in rows.values()
        for table in dict.fromkeys(
            each.record.table
            for each in candidates
            if each.score >= _ENOUGH and not each.compared.differences
        )
    )
    if not votes:
        return None
    ((table, count),) = votes.most_common(1)
    # Stages may stand one under another: then they are named, or a term comes twice.
    labels = [row.subject for row in rows]
    is_staged = any(map(_STAGE.search, labels)) or len(set(labels)) < len(labels)
    has_sections = len({row.setting for row in rows}) > 1
    return _Home(table, is_sole=2 * count >= len(rows) > 2 and not (is_staged or has_sections))


def _choice(
    result: PrintedResult, candidates: Sequence[_Candidate], home: _Home | None
) -> tuple[Likeness, Record | None] | None:
    if not candidates:
        return None
    best = candidates[0]
    named = [each for each in candidates if each.is_named]
    if best.score >= _ENOUGH and best.is_misnamed:
        kin = (best.record.analysis, best.record.family)
        meant = [each for each in named if (each.record.analysis, each.record.family) == kin]
        has_symbol = result.values.keys() & {"statistic", *ESTIMATES}
        if meant and has_symbol and not best.compared.differences:
            return meant[0].compared, best.record if meant[0].compared.differences else None
        if best.score < _ENOUGH + _FOR_A_NAME:
            return None
    if best.compared.differences and not home:
        # A name is no reason to doubt a test that another of the analysis's own gives exactly.
        disputed = {difference.role for difference in best.compared.differences}
        for each in candidates:
            is_exact = not each.compared.differences and each.compared.evidence >= _ENOUGH
            if is_exact and disputed <= each.record.values.keys() and not each.is_misnamed:
                return each.compared, None
    at_home = [each for each in named if home and each.record.table == home.table]
    if home and home.is_sole and at_home and at_home[0].compared.differences:
        own = at_home[0].record
        is_other_model = best.record.analysis != own.analysis or (
            best.record.table != own.table
            and "step_coefficients" in (best.record.family, own.family)
        )
        if is_other_model and best.score >= _ENOUGH and not best.compared.differences:
            return at_home[0].compared, best.record
    if best.score >= _ENOUGH and not (at_home and best.compared.differences):
        return best.compared, None
    if at_home:
        return at_home[0].compared, None
    # No number agrees, but the term, the outcome and the df are all this model's.
    for each in named:
        is_plain = each.record.rank == 0 and not each.record.view
        if is_plain and each.has_outcome and each.compared.has_same_df:
            return each.compared, None
    return None
