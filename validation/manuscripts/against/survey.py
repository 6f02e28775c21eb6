"""Go through a whole manuscript with the analyses at hand."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

from twicefit.validation.manuscripts.content import Part
from twicefit.validation.manuscripts.cues import Cue
from twicefit.validation.manuscripts.notation import Numeral
from twicefit.validation.manuscripts.results import PrintedResult

from .lines import Statement, lines_of
from .matching import matches
from .sources import KnownAnalysis, Match
from .staleness import OldNumbers
from .wording import OwnWording


def survey(
    parts: Sequence[Part],
    results: Sequence[PrintedResult],
    sources: Sequence[KnownAnalysis],
    cues: Set[Cue],
    *,
    has_lost_signs: bool,
) -> dict[PrintedResult, Match]:
    """Match the results, and add one for each sentence or row that has other known numbers."""
    found = matches(results, sources, cues, has_lost_signs=has_lost_signs)
    wording, old = OwnWording(sources), OldNumbers(sources)
    lines = _with_results(list(lines_of(parts)), results)
    twins = {line: twin for line in lines if line.numbers and (twin := wording.twin(line))}
    has_other_models = any(
        "statistic" in result.values and result not in found
        for line, inside in lines.items()
        if not (line in twins and twins[line].is_certain)
        for result in inside
    )
    above: list[PrintedResult] = []
    for line, inside in lines.items():
        twin = twins.get(line)
        pasted = twin.match if twin and (twin.is_certain or not has_other_models) else None
        if pasted:
            found |= _as_pasted(inside, found, pasted, line)
        owners = (
            above if line.table is not None and not inside and line.text[:1] in "([" else inside
        )
        above = inside
        covered = {_identity(n) for r in owners if r in found for n in r.values.values()}
        loose = [number for number in line.numbers if _identity(number) not in covered]
        # A test or correlation that no snapshot has is another model's, whatever rounds alike.
        tests = [r for r in owners if r not in found and r.values.keys() & {"statistic", "r"}]
        foreign = {_identity(n) for r in tests for n in r.values.values()}
        stale = old.stale(line, [number for number in loose if _identity(number) not in foreign])
        if pasted:
            differences = tuple(each for each in pasted.differences if each.printed in loose)
            is_new = differences or not any(result in found for result in owners)
            match = replace(pasted, differences=differences, is_stale=bool(differences and stale))
            stale = match if is_new else None
        if stale:
            whole = PrintedResult(
                text=line.text, place=line.place, values={}, position=(line.part, line.start)
            )
            found[whole] = stale
    return found


def _with_results(
    lines: Sequence[Statement], results: Sequence[PrintedResult]
) -> dict[Statement, list[PrintedResult]]:
    starts = [(line.part, line.start) for line in lines]
    inside = defaultdict[int, list[PrintedResult]](list)
    for result in results:
        inside[bisect_right(starts, result.position) - 1].append(result)
    return {line: inside[position] for position, line in enumerate(lines)}


def _as_pasted(
    results: Sequence[PrintedResult],
    found: Mapping[PrintedResult, Match],
    pasted: Match,
    line: Statement,
) -> dict[PrintedResult, Match]:
    """Let the report's own line decide, since it is surer than a match by numbers and names."""
    decided = {}
    own = set(map(_identity, line.numbers))
    for result in results:
        roles = {_identity(number): role for role, number in result.values.items()}
        differences = tuple(
            replace(each, role=roles[_identity(each.printed)])
            for each in pasted.differences
            if _identity(each.printed) in roles
        )
        known = found.get(result)
        told = {_identity(each.printed) for each in known.differences} if known else None
        is_told = told == {_identity(each.printed) for each in differences}
        # A standard error may stand on the next row, of which this one says nothing.
        is_told |= known is not None and any(
            each.role == "se" and _identity(each.printed) not in own for each in known.differences
        )
        if not is_told and (known or result.is_inferential):
            is_stale = bool(known and known.is_stale and differences)
            decided[result] = replace(pasted, differences=differences, is_stale=is_stale)
    return decided


def _identity(number: Numeral) -> tuple[float, float]:
    return number.value, number.unit
