"""What became of the findings under another analysis. Each clause names the tests it speaks of."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.inference.mediation import PathEffect, PathEffectKind
from twicefit.formulas.inference.sensitivity import OMISSIONS, Retest, Sensitivity, Shift
from twicefit.formulas.inference.topics import Topic
from twicefit.formulas.inference.variants import Variant
from twicefit.formulas.resampling.indirect import Mediation, MediationRow
from twicefit.reporting.document.text import Text, Words, as_text, join, say, series, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.sections.mediation.wording import PathWording, shown
from twicefit.reporting.sections.results import designs
from twicefit.reporting.sections.results.sensitivity import (
    CHANGES,
    part_name,
    topic_name,
    way_of_retesting,
)
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import the

_MOST_QUOTED, _MOST_PATHS_QUOTED = 3, 1
_FALLEN = ("lost", "reversed")


@dataclass(frozen=True)
class RefitOutcomes:
    voice: Voice
    checks: Sensitivity
    mediation: Mediation | None = None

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
                return bool(retest.change or self._has_moved(retest))
            return retest.change in _FALLEN

        return [
            each
            for analysis in checks.alternatives
            for each in checks.retests
            if each.analysis == analysis and is_news(each) and self._is_of_interest(each.topic)
        ]

    def unsettling(self, *, but: Collection[Variant | None]) -> Iterator[Text]:
        """Yield a clause for each further analysis that changes a finding."""
        # A change is told once for other errors, and once for fewer rows.
        keyed = [(r, (r.topic, r.change, r.analysis in OMISSIONS)) for r in self._unsettled()]
        told = {key for each, key in keyed if each.analysis in but}
        news = [each for each, key in keyed if key not in told]
        ways = {r.analysis: way_of_retesting(self.voice, self.checks, r.analysis) for r in news}
        if len(ways) > 1 and len({(r.topic, r.change) for r in news}) == 1 and news[0].change:
            verb = "was " + CHANGES[str(news[0].change)]
            each_way = series(
                (self._marked(f"{ways[r.analysis]} " + self._numbers(r), r.analysis) for r in news),
                "or",
            )
            yield "in sensitivity analyses, " + join([self._name(news[0]), verb, each_way])
            return
        for place, (analysis, way) in enumerate(ways.items()):
            opening = way if place else f"in a sensitivity analysis {way}"
            yield f"{opening}, " + self.outcome(analysis)

    def with_classical_errors(self, changes: Sequence[Shift] = ("lost", "gained")) -> Text:
        """Name the tests that another program's usual errors would decide otherwise."""
        retests = [
            each
            for each in (*self.checks.retests, *self.checks.controls)
            if each.analysis == "classical" and self._is_of_interest(each.topic)
        ]
        verbs = {"lost": "would not have been significant", "gained": "would have been significant"}
        clauses = _listed(
            self._clause(alike, verbs[change], len(alike) <= _MOST_QUOTED)
            for change in changes
            if (alike := [each for each in retests if each.change == change])
        )
        return clauses and "with classical standard errors, " + clauses

    def lone_p(self, analysis: Variant) -> Text:
        """Give the p of the finding, where there is only one predictor that it can belong to."""
        own = [each for each in self.checks.retests if each.analysis == analysis]
        is_alone = len(own) == len(self.voice.findings.predictors) == 1
        return self._p(own[0].result.p_value) if is_alone else Text()

    def changes_nothing(self, analysis: Variant) -> bool:
        """Whether every test was repeated, and kept its significance or the lack of it."""
        checks = self.checks
        retests = [
            each
            for each in (*checks.retests, *checks.pairs, *checks.probes, *checks.controls)
            if each.analysis == analysis
        ]
        is_whole = bool(retests) and all(each.result.p_value is not None for each in retests)
        has_change = any(each.change for each in retests) or self._model_change(analysis)
        return is_whole and not (self.mediation or has_change or any(map(self._has_moved, retests)))

    def outcome(self, analysis: Variant) -> Text:
        """Tell the findings that changed or else those that held, then what else changed."""
        return self._marked(self._outcome(analysis), analysis)

    def _marked(self, words: Text, analysis: Variant) -> Text:
        """Have the Method name the refit. Classical errors need no introduction."""
        if analysis == "classical":
            return words
        known = {"hc3": procedures.WITH_HC3, "flagged": procedures.WITHOUT_FLAGGED}
        way = way_of_retesting(self.voice, self.checks, analysis)
        if analysis == "without" and not self.checks.omitted_cluster:
            way += ", as judged by "
            way += "its effect on the tests" if self.checks.is_pivotal else "Cook’s distance"
        return using(words, known.get(analysis) or procedures.refit(way))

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
        if analysis == "flagged" and (indirect := self._indirect()):
            return _listed([*indirect, *self._changes(changed)])
        held = [each for each in main if not each.change]
        topics, has_focal = {each.topic for each in held}, self.voice.findings.has_focal
        changed += [each for each in parts if each.topic in topics and each.change in _FALLEN]
        changed += [each for each in controls if each.change]
        if len(held) < len(main) or (changed and len(held) > 2):
            # Of what held, only the study's own question is then worth its words.
            is_sole = has_focal and len(self.voice.findings.passages) == 1
            held = [main[0]] if is_sole and not main[0].change else []
        candidates = main if has_focal else [*main, *controls]
        move = self._large_move([each for each in candidates if each not in changed], held)
        news = [*self._changes(changed), self._model_change(analysis)]
        # "Its coefficient" must follow the finding that it belongs to.
        news = [move, *news] if len(held) == 1 else [*news, move]
        same = None if changed else self._all_held(held, controls)
        return join([same or _listed(self._held(held)), _listed(news)], ", but ")

    def _model_change(self, analysis: Variant) -> Text:
        """A lone finding's test is the model's, and a mediation does not report the model's."""
        if self.mediation or designs.repeats_finding(self.voice):
            return Text()
        for each in self.checks.model_changes:
            if each.analysis == analysis:
                verb = "became" if each.change == "gained" else "was"
                state = f"the overall model {verb} {CHANGES[each.change]} "
                return state + "(" + self._p(each.p_value) + ")"
        return Text()

    def _has_moved(self, retest: Retest) -> bool:
        """Some rows can always be found that move an estimate, so they must stand out."""
        stands_out = retest.analysis == "flagged" or self.checks.has_notable_row
        return bool(stands_out and retest.large_move and self._size(retest)) and not self.mediation

    def _large_move(self, retests: Sequence[Retest], held: Sequence[Retest]) -> Text:
        """Tell the estimate that the omitted rows move most, if they move it far."""
        if not (moved := list(filter(self._has_moved, retests))):
            return Text()
        most = max(moved, key=lambda each: ([each] == held, each.large_move))
        noun = "odds ratio" if most.odds_ratio else "coefficient"
        subject = (
            f"its {noun}" if [most] == held else f"the {noun} for {self.voice.term(most.topic)}"
        )
        if most.odds_ratio:
            return as_text(f"{subject} changed to ") + self.voice.change(most.odds_ratio)
        before, after = (self._coefficient(most, each) for each in (most.reported, most.result))
        return as_text(f"{subject} changed from {before} to {after}")

    def _indirect(self) -> list[Text]:
        """Tell a mediation's own question without the flagged rows, the changes first."""
        if not (mediation := self.mediation):
            return []
        words = PathWording(mediation, self.voice.names)
        kind: PathEffectKind = "index" if words.found.moderator else "indirect"
        reported = {effect.term: effect for effect in words.effects(kind)}
        # A moderator of several groups has an index for each, which would need a table.
        if len(reported) > len(words.found.routes) * len(words.parts):
            return []
        retested = [
            (_verb(_sign(mediation.rows[effect]), _sign(row)), effect, row)
            for row in mediation.without_flagged
            if (effect := reported.get(row.term))
        ]
        changed = [each for each in retested if "remained" not in each[0]]
        if len(retested) > _MOST_PATHS_QUOTED and not changed:
            noun = "indices of moderated mediation" if kind == "index" else "indirect effects"
            is_any = any(_sign(row) for _, _, row in retested)
            held = f"the same {noun} were significant"
            return [as_text(held if is_any else f"the {noun} remained nonsignificant")]
        return [_path_effect(words, verb, effect, row) for verb, effect, row in changed or retested]

    def _is_of_interest(self, topic: Topic) -> bool:
        """A mediation's text says nothing of its covariates."""
        if not self.mediation:
            return True
        found = self.mediation.decomposition
        names = {found.predictor.name, *(each.name for each in found.mediators)}
        return any(each.name in names for each in topic.predictors)

    def _changes(self, retests: Sequence[Retest]) -> Iterator[Text]:
        by_change: dict[tuple[bool, str], list[Retest]] = {}
        for each in retests:
            change = "reversed" if each.is_turned else str(each.change)
            by_change.setdefault((each.change == "gained", CHANGES[change]), []).append(each)
        for (is_gained, state), alike in by_change.items():
            verb = "became" if is_gained else "were" if len(alike) > 1 else "was"
            yield self._clause(alike, f"{verb} {state}", len(alike) <= _MOST_QUOTED)

    def _held(self, retests: Sequence[Retest]) -> list[Text]:
        significant = [each for each in retests if self.voice.is_significant(each.result)]
        others = [each for each in retests if each not in significant]
        clauses = [(significant, "remained significant"), (others, "remained nonsignificant")]
        if others and retests[0] is others[0]:
            clauses.reverse()
        return [self._clause(alike, verb, len(retests) == 1) for alike, verb in clauses if alike]

    def _all_held(self, main: Sequence[Retest], controls: Sequence[Retest]) -> Words:
        """Say it of several tests at once, where naming each would be long."""
        if len(main) < 2 or self.mediation:
            return ""
        topics = [each.topic for each in (*main, *controls)]
        terms = {term for term in self.voice.findings.model.terms if term.variables}
        is_whole = {term for topic in topics for term in topic.terms} == terms
        significant = [r for r in (*main, *controls) if self.voice.is_significant(r.result)]
        are_alone = all(len(topic.predictors) == 1 for topic in topics)
        if is_whole and len(significant) == 1 and significant[0] in main and are_alone:
            only = significant[0]
            size = None if self._has_moved(only) else self._numbers(only)
            return join([self._name(only), "remained the only significant one", size])
        if is_whole and len(significant) > 1:
            if designs.has_no_coefficient_table(self.voice):
                return "the same effects were significant"
            # A table of coefficients tests the terms beneath a product in another way.
            if are_alone:
                return "the same predictors were significant"
        return "none of the main tests changed in significance" if len(main) > 2 else ""

    def _clause(self, retests: Sequence[Retest], verb: str, is_quoted: bool) -> Text:
        """Name the findings of each kind together, and count many follow-ups."""
        numbers = {id(each): self._numbers(each) if is_quoted else None for each in retests}
        if len(retests) == 1:
            return join([self._name(retests[0]), verb, *numbers.values()])
        by_kind: dict[str, list[Text]] = {}
        for each in (each for each in retests if not each.part):
            kind, name = self._kind_and_name(each.topic)
            by_kind.setdefault(kind, []).append(join([name, numbers[id(each)]]))
        names: list[Words] = [
            say(kind.replace("(s)", "s" if len(own) > 1 else ""), name=series(own))
            for kind, own in by_kind.items()
        ]
        parts = [each for each in retests if each.part]
        if is_quoted or len(parts) == 1:
            names += [join([self._name(each), numbers[id(each)]]) for each in parts]
        elif parts:
            are_pairs = all(each in self.checks.pairs for each in parts)
            noun = "pairwise comparisons" if are_pairs else "follow-up tests"
            names.append(f"{apa.spelled(len(parts))} of the {noun}")
        return series(names) + f" {verb}"

    def _name(self, retest: Retest) -> str:
        if retest.part:
            return part_name(
                self.voice, retest.part, is_alone=len(self.voice.findings.passages) == 1
            )
        kind, name = self._kind_and_name(retest.topic)
        return kind.replace("(s)", "").format(name=name)

    def _kind_and_name(self, topic: Topic) -> tuple[str, str]:
        if self.mediation and len(topic.predictors) == 1:
            name = the(self.voice.topic(topic))
            if topic.predictors[0].name == self.mediation.decomposition.predictor.name:
                return "the direct effect(s) of {name}", name
            return "the path(s) from {name}", f"{name} to {the(self.voice.outcome)}"
        is_product = len(topic.predictors) > 1
        if (
            is_product
            and sum(len(set(t.variables)) > 1 for t in self.voice.findings.model.terms) == 1
        ):
            return "{name}", "the interaction"
        return topic_name(self.voice, topic)

    def _numbers(self, retest: Retest) -> Text:
        size = None if self._has_moved(retest) and not retest.change else self._size(retest)
        return "(" + join([size, self._p(retest.result.p_value)], ", ") + ")"

    def _p(self, p_value: float | None) -> Text:
        return apa.stat("*p*", apa.p_value(p_value or 0, self.voice.alpha))

    def _size(self, retest: Retest) -> Text:
        """Give an estimate that the paper reports, as it is without the omitted rows."""
        result, voice = retest.result, self.voice
        if retest.analysis not in OMISSIONS:
            return Text()
        if voice.is_logistic:
            ratio = retest.odds_ratio
            return apa.stat("*OR*", voice.change(ratio)) if ratio else Text()
        is_coefficient = not retest.part and result.term == retest.topic.columns[0].name
        is_tabled = not (designs.has_no_coefficient_table(voice) or designs.is_two_groups(voice))
        if not (isinstance(result, Estimate) and is_coefficient and is_tabled):
            return Text()
        return apa.stat("*b*", self._coefficient(retest, result))

    def _coefficient(self, retest: Retest, row: Estimate | JointTest) -> str:
        """Show it with the decimals of the reported one."""
        reported = retest.reported
        assert isinstance(row, Estimate)
        assert isinstance(reported, Estimate)
        places = self.voice.places.get(reported) or apa.estimate_decimals(reported)
        return apa.fixed(row.estimate, places)


def _listed(clauses: Iterable[Text]) -> Text:
    *first, last = [each for each in clauses if each] or [Text()]
    return join([join(first, ", "), last], ", and ")


def _sign(row: MediationRow) -> int:
    """Return the side of 0 on which the interval lies, or 0 if it holds 0."""
    return ((row.conf_low or 0) > 0) - ((row.conf_high or 0) < 0)


def _verb(before: int, after: int) -> str:
    if before == after:
        return "remained significant" if after else "remained nonsignificant"
    return "was " + CHANGES["reversed" if after else "lost"] if before else "became significant"


def _path_effect(words: PathWording, verb: str, effect: PathEffect, row: MediationRow) -> Text:
    name = [
        "the index of moderated mediation" if effect.kind == "index" else "the indirect effect",
        words.through(effect.routes[0]) if len(words.found.routes) > 1 else None,
        words.compared(effect.part) if len(words.parts) > 1 else None,
    ]
    size, _, low, high = shown(row, words.decimals[effect])
    numbers = apa.stat("*b*", size) + ", " + apa.interval(low, high, words.level)
    return join([*name, verb, "(" + numbers + ")"])
