"""Recompute the claims of an analysis file."""

from collections.abc import Mapping
from typing import Any

from twicefit.analysis_files.claims import ClaimGroup
from twicefit.analysis_files.loading import blaming
from twicefit.analysis_files.plan import Plan
from twicefit.analysis_files.runner import Runner
from twicefit.formulas.common.memo import Memo
from twicefit.output import Output
from twicefit.reporting.document.blocks import Figure
from twicefit.validation.claims.judgement import Claim, judge, without_data
from twicefit.validation.outcomes import ClaimsOutcome, JudgedSource


class ClaimsFile:
    """Runs only the analyses that a claim needs, and composes them only for their figures."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._runner = plan, Runner(plan.path.parent)
        self.results: dict[str, Output] = {}
        self._numbers = Memo(self._run)
        sources = tuple(self._judged(*group) for group in plan.claims)
        self.outcome = ClaimsOutcome(
            file=str(plan.path), title=plan.title, about=plan.about, sources=sources
        )

    def figures(self) -> list[list[Figure]]:
        """Return the figures that each source asks to have redrawn."""
        drawn = []
        for group, _ in self._plan.claims:
            result = self.results.get(group.of or "")
            with blaming(f"{self._plan.path}, {group.source}"):
                drawn.append([result._find(key, Figure) for key in group.figures] if result else [])
        return drawn

    def _run(self, name: str) -> Mapping[str, Any]:
        with blaming(self._plan.place(name)):
            self.results[name] = self._runner.run(self._plan.entries[name])
            return self.results[name].to_dict()

    def _judged(self, group: ClaimGroup, claims: list[Claim]) -> JudgedSource:
        lacking = None if group.of is None else self._runner.lacking(self._plan.entries[group.of])
        judgements = []
        for claim in claims:
            if group.of is None or lacking or claim.declared == "no_data":
                judgements.append(without_data(claim))
                continue
            numbers = self._numbers(group.of)
            with blaming(f"{self._plan.path}, {group.source}"):
                judgements.append(judge(claim, numbers))
        return JudgedSource(source=group.source, judgements=tuple(judgements), lacking=lacking)
