"""What became of the findings under another analysis. Each clause names the tests it speaks of."""

from collections.abc import Collection, Iterator, Sequence

from twicefit.formulas.inference.retests import OMISSIONS, ModelRetest, Retest, Shift
from twicefit.formulas.inference.topics import Topic
from twicefit.formulas.inference.variants import Variant
from twicefit.formulas.sample.variables import Variable
from twicefit.reporting.document.text import Text, Words, join, series
from twicefit.reporting.sections.results import designs
from twicefit.reporting.sections.results.sensitivity import CHANGES, marked, way_of_retesting
from twicefit.reporting.style import apa

from .clauses import MOST_QUOTED, RetestClauses, listed
from .indirect import indirect_clauses

_UNCONFIRMED = ", so it is not established"
_ANY_UNCONFIRMED = "; a finding that fails this stricter test is not established"
_HYPOTHETICAL: dict[Shift, str] = {
    "lost": "would not have been significant",
    "gained": "would have been significant",
}


class RefitOutcomes(RetestClauses):
    """Chooses which of the retests are told."""

    @property
    def unsettled_by_omission(self) -> bool:
        return any(each.analysis in OMISSIONS for each in self._unsettled())

    def _unsettled(self) -> list[Retest]:
        """List the changes that are told even though no diagnostic calls for their analysis."""
        checks = self.checks
        # Some analysis can always be found that wins significance.
        is_notable = checks.has_notable_row and "flagged" not in checks.analyses

        def is_news(retest: Retest) -> bool:
            if retest.analysis == "without" and is_notable:
                return bool(retest.change or self.has_moved(retest))
            if retest.analysis == "without" and checks.omitted_cluster and self.has_moved(retest):
                return self._is_worth_sizing(retest)
            return retest.has_fallen and not retest.part

        return [
            each
            for analysis in checks.alternatives
            for each in (*checks.retests, *(checks.pairs if checks.omitted_cluster else ()))
            if each.analysis == analysis and is_news(each) and self._is_of_interest(each.topic)
        ]

    def unsettling(self, *, but: Collection[Variant | None]) -> Iterator[Text]:
        """Yield a clause for each further analysis that changes a finding."""
        voice, checks = self.voice, self.checks
        # A change is told once for other errors, and once for fewer rows.
        keyed = [(r, (r.topic, r.change, r.analysis in OMISSIONS)) for r in self._unsettled()]
        told = {key for each, key in keyed if each.analysis in but}
        news = [each for each, key in keyed if key not in told]
        ways = {r.analysis: way_of_retesting(voice, checks, r.analysis) for r in news}
        is_one_change = len({(r.topic, r.change) for r in news}) == 1 and len(news) == len(ways)
        if len(ways) > 1 and is_one_change and news[0].change:
            verb = "was " + CHANGES[str(news[0].change)]
            each_way = [
                marked(voice, checks, r.analysis, f"{ways[r.analysis]} " + self.numbers(r))
                for r in news
            ]
            clause = join([self.name(news[0]), verb, series(each_way, "or")])
            ending = _UNCONFIRMED if checks.has_unconfirmed else ""
            yield "in sensitivity analyses, " + clause + ending
            return
        for place, (analysis, way) in enumerate(ways.items()):
            opening = way if place else f"in a sensitivity analysis {way}"
            yield f"{opening}, " + self.outcome(analysis) + self._what_stands(analysis)

    def _what_stands(self, analysis: Variant) -> str:
        """Two answers to one question need a verdict."""
        checks, findings = self.checks, self.voice.findings
        if analysis == "stretches" and checks.has_unconfirmed:
            return _UNCONFIRMED if len(findings.predictors) == 1 else _ANY_UNCONFIRMED
        if analysis == "hc3" and findings.errors.is_classical:
            return "; the classical tests were kept because unequal variance was not detected"
        if analysis == "without" and "flagged" not in checks.analyses:
            return "; all cases were retained in the main analysis"
        return ""

    def caveats(self) -> dict[str, str]:
        """Say, by their topics' keys, which findings a refit that was called for overturns."""
        checks = self.checks
        stands_out = checks.omitted_cluster or checks.is_pivotal or checks.has_notable_row
        analyses = [each for each in checks.alternatives if each != "without" or stands_out]
        retests = [each for each in checks.retests if each.analysis in analyses]
        gained = (each for each in retests if each.change == "gained")
        risen = [each for each in gained if each.analysis in ("without", "flagged")]
        fallen = [r for r in (*retests, *checks.curved) if r.has_fallen]
        return {
            **{r.topic.name: f"{self.name(r)} was significant" for r in risen},
            **{r.topic.name: f"{self.name(r)} did not hold" for r in fallen},
        }

    def with_classical_errors(self, changes: Sequence[Shift] = ("lost", "gained")) -> Text:
        """Name the tests that another program's usual errors would decide otherwise."""
        retests = [
            each
            for each in (*self.checks.retests, *self.checks.controls)
            if each.analysis == "classical" and self._is_of_interest(each.topic)
        ]
        told = [
            self.clause(alike, _HYPOTHETICAL[change], len(alike) <= MOST_QUOTED)
            for change in changes
            if (alike := [each for each in retests if each.change == change])
        ]
        # A change in a finding is the likely cause of one in a wider test, and says more.
        if not told:
            wider = [each for each in self._wider("classical", ()) if each.change in changes]
            told = list(self.wider_clauses(wider, _HYPOTHETICAL))
        clauses = listed(told)
        return clauses and "with classical standard errors, " + clauses

    def with_square(self) -> Text:
        changed = [r for r in self.checks.curved if r.change and self._is_of_interest(r.topic)]
        return listed(self.changes(changed))

    def held_with_square(self, bent: Collection[Variable]) -> Text:
        """Tell the one focal finding, if it is about none of the predictors that bend.

        An interaction is told even if it is, since a missing square can pass for one.
        """
        findings = self.voice.findings
        if not findings.has_focal or len(findings.passages) > 1 or self.mediation:
            return Text()
        topic = findings.passages[0].topic
        first, *others = topic.predictors
        if not others and any(variable in bent for variable in first.variables):
            return Text()
        own = [r for r in self.checks.curved if r.result.p_value is not None]
        return listed(self.held([each for each in own if each.topic.terms == topic.terms]))

    def lone_test(self, analysis: Variant) -> Text:
        """Name the finding and give its p, where the model has only one predictor."""
        own = [each for each in self.checks.retests if each.analysis == analysis]
        is_alone = len(own) == len(self.voice.findings.predictors) == 1
        if not is_alone:
            return Text()
        return f"{self.name(own[0])} (" + self.p(own[0].result.p_value) + ")"

    def changes_a_verdict(self, analysis: Variant) -> bool:
        """Whether a finding or a control gained or lost significance."""
        return any(
            each.analysis == analysis and each.change and self._is_of_interest(each.topic)
            for each in (*self.checks.retests, *self.checks.controls)
        )

    def changes_nothing(self, analysis: Variant) -> bool:
        """Whether every test was repeated, and kept its significance or the lack of it."""
        checks = self.checks
        retests = [
            each
            for each in (*checks.retests, *checks.pairs, *checks.probes, *checks.controls)
            if each.analysis == analysis
        ]
        is_whole = bool(retests) and all(each.result.p_value is not None for each in retests)
        has_change = any(each.change for each in retests) or self._wider(analysis, ())
        return is_whole and not (self.mediation or has_change or any(map(self.has_moved, retests)))

    def outcome(self, analysis: Variant) -> Text:
        """Tell the findings that changed or else those that held, then what else changed."""
        return marked(self.voice, self.checks, analysis, self._outcome(analysis))

    def _outcome(self, analysis: Variant) -> Text:
        checks = self.checks
        main, controls, parts = (
            [
                each
                for each in retests
                if each.analysis == analysis and each.result.p_value is not None
                if self._is_of_interest(each.topic)
            ]
            for retests in (checks.retests, checks.controls, (*checks.probes, *checks.pairs))
        )
        if self.mediation:  # Its text tells the mediators' paths in full.
            main, controls = [*main, *controls], []
        changed = [each for each in main if each.change]
        mediation = self.mediation if analysis == "flagged" else None
        if indirect := mediation and indirect_clauses(mediation, self.voice.names):
            return listed([*indirect, *self.changes(changed)])
        held = [each for each in main if not each.change]
        topics, has_focal = {each.topic for each in held}, self.voice.findings.has_focal
        is_called_for = analysis in ("hc3", "flagged")
        changed += [
            each
            for each in parts
            if each.topic in topics and (each.has_fallen or (each.change and is_called_for))
        ]
        changed += [each for each in controls if each.change]
        is_crowded = len(held) < len(main) or len(held) > 2
        if changed and (is_crowded or all(each.part for each in changed)):
            # Of what held, the study's own question is then worth its words, and so is a finding
            # whose follow-up changed, which would otherwise seem to have fallen with it.
            followed = {each.topic for each in changed if each.part}
            held = [r for r in held if r.topic in followed or self._is_the_question(r, main)]
        candidates = [*main, *(() if has_focal else controls)]
        if checks.omitted_cluster and analysis == "without" and not changed:
            candidates += parts
        candidates = list(filter(self._is_worth_sizing, candidates))
        same, named = ("", held) if changed else self._all_held(held, controls)
        moved = self.most_moved([each for each in candidates if each not in changed], named)
        if moved in held and len(held) > 2 and not same:  # A list would bury the news.
            held = named = [moved]
        move = self.large_move(moved, is_named=[moved] == named) if moved else Text()
        news = [*self.changes(changed), *self.wider_clauses(self._wider(analysis, changed))]
        # "Its coefficient" must follow the finding that it belongs to.
        news = [move, *news] if len(named) == 1 else [*news, move]
        return join([same or listed(self.held(held)), listed(news)], ", but ")

    def _is_the_question(self, retest: Retest, main: Sequence[Retest]) -> bool:
        """It is the one focal finding or, where none is named, all that the last step adds."""
        findings = self.voice.findings
        if findings.has_focal:
            return len(findings.passages) == 1 and retest is main[0]
        return len(findings.steps) > 1 and retest.topic.terms == findings.steps[-1].added

    def _is_worth_sizing(self, retest: Retest) -> bool:
        """One of several coefficients that is significant neither way is no finding."""
        findings = self.voice.findings
        is_asked = findings.has_focal or len(findings.predictors) == 1
        return bool(is_asked or retest.change or self.voice.is_significant(retest.reported))

    def _wider(self, analysis: Variant, told: Sequence[Retest]) -> list[ModelRetest]:
        """List the changes in the tests of steps and of the model, less those that `told` imply.

        A lone finding's test is the model's, and a mediation does not report the model's.
        """
        checks, steps = self.checks, self.voice.findings.steps
        implied = {
            (number, each.change)
            for number, step in enumerate(steps, 1)
            for each in told
            if each.topic.terms == step.added and not each.part
        }
        wider = [each for each in checks.step_changes if (each.step, each.change) not in implied]
        if not designs.repeats_finding(self.voice):
            wider += checks.model_changes
        return [] if self.mediation else [each for each in wider if each.analysis == analysis]

    def _is_of_interest(self, topic: Topic) -> bool:
        """A mediation's text says nothing of its covariates."""
        if not self.mediation:
            return True
        found = self.mediation.decomposition
        names = {found.predictor.name, *(each.name for each in found.mediators)}
        return any(each.name in names for each in topic.predictors)

    def _all_held(
        self, main: list[Retest], controls: Sequence[Retest]
    ) -> tuple[Words, list[Retest]]:
        """Sum up the tests, if every term had one. Return too the findings that are then named."""
        retests, is_design = (*main, *controls), designs.has_no_coefficient_table(self.voice)
        terms = {term for term in self.voice.findings.model.terms if term.variables}
        is_whole = {term for each in retests for term in each.topic.terms} == terms
        # A table of coefficients tests the terms beneath a product in another way.
        is_as_tabled = is_design or all(len(each.topic.predictors) == 1 for each in retests)
        if len(main) < 2 or self.mediation or not (is_whole and is_as_tabled):
            return "", main
        noun = "effect" if is_design else "predictor"
        significant = [each for each in retests if self.voice.is_significant(each.result)]
        if len(significant) in (0, len(retests)):
            count = "both" if len(retests) == 2 else f"all {apa.spelled(len(retests))}"
            return f"{count} {noun}s remained {'' if significant else 'non'}significant", []
        if len(significant) > 1:
            return f"the same {noun}s were significant", []
        (only,) = significant
        size = None if self.has_moved(only) else self.numbers(only)
        kind = "effect" if only.topic.is_factorial else "one"
        return join([self.name(only), f"remained the only significant {kind}", size]), significant
