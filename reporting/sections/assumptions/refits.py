"""What became of the findings under another analysis. Each clause names the tests it speaks of."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.inference.mediation import PathEffect, PathEffectKind
from twicefit.formulas.inference.sensitivity import OMISSIONS, Retest, Sensitivity
from twicefit.formulas.inference.topics import Topic
from twicefit.formulas.inference.variants import Variant
from twicefit.formulas.resampling.indirect import Mediation, MediationRow
from twicefit.reporting.document.text import Text, Words, join, say, series, using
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
from twicefit.reporting.style.prose import sentence, the

_MOST_QUOTED = 3


@dataclass(frozen=True)
class RefitOutcomes:
    voice: Voice
    checks: Sensitivity
    mediation: Mediation | None = None

    @property
    def leans_on_rows(self) -> bool:
        """Whether a finding that the paper tells falls without the omitted rows or cluster."""
        return any(
            each.analysis in OMISSIONS and each.change != "gained" and not each.part
            for each in self.checks.changed
            if self._is_of_interest(each.topic)
        )

    def unsettling(self, *, but: Collection[Variant | None]) -> Iterator[Text]:
        """Tell each further analysis that changes a finding, though no diagnostic calls for it."""
        changed = sorted(self.checks.changed, key=lambda r: self.checks.analyses.index(r.analysis))
        told = {(r.topic, r.change) for r in changed if r.analysis in but and not r.part}
        news = [
            each
            for each in changed
            # Some rows can always be found whose loss tips a follow-up, or wins significance.
            if not each.part and (each.analysis, each.change) != ("without", "gained")
            if (each.topic, each.change) not in told and self._is_of_interest(each.topic)
        ]
        ways = {r.analysis: way_of_retesting(self.voice, self.checks, r.analysis) for r in news}
        if len(ways) > 1 and len({(each.topic, each.change) for each in news}) == 1:
            verb = "was " + CHANGES[str(news[0].change)]
            each_way = series(
                (self._marked(f"{ways[r.analysis]} " + self._numbers(r), r.analysis) for r in news),
                "or",
            )
            yield sentence("in sensitivity analyses", join([self._name(news[0]), verb, each_way]))
            return
        for place, (analysis, way) in enumerate(ways.items()):
            yield sentence(
                way if place else f"in a sensitivity analysis {way}", self.outcome(analysis)
            )

    def needing_newey_west(self) -> Text:
        """Name what is significant only because those errors are smaller than classical ones."""
        lost = [
            each
            for each in (*self.checks.retests, *self.checks.controls)
            if (each.analysis, each.change) == ("classical", "lost")
        ]
        if not lost or self.voice.findings.errors.kind != "hac":
            return Text()
        verb = f"{'were' if len(lost) > 1 else 'was'} not significant"
        opening = "with classical standard errors"
        return sentence(opening, self._clause(lost, verb, len(lost) <= _MOST_QUOTED))

    def changes_nothing(self, analysis: Variant) -> bool:
        """Whether every test was repeated, and kept its significance or the lack of it."""
        checks = self.checks
        retests = [
            each
            for each in (*checks.retests, *checks.pairs, *checks.probes, *checks.controls)
            if each.analysis == analysis
        ]
        is_whole = bool(retests) and all(each.result.p_value is not None for each in retests)
        return is_whole and not self.mediation and not any(each.change for each in retests)

    def outcome(self, analysis: Variant) -> Text:
        """Tell the findings that changed or else those that held, then what else changed."""
        return self._marked(self._outcome(analysis), analysis)

    def _marked(self, words: Text, analysis: Variant) -> Text:
        """Have the Method name the refit. Classical errors need no introduction."""
        if analysis == "classical":
            return words
        known = {"hc3": procedures.WITH_HC3, "flagged": procedures.WITHOUT_FLAGGED}
        way = way_of_retesting(self.voice, self.checks, analysis)
        return using(words, known.get(analysis) or procedures.refit(way))

    def _outcome(self, analysis: Variant) -> Text:
        main = [
            each
            for each in self.checks.retests
            if each.analysis == analysis
            and each.result.p_value is not None
            and self._is_of_interest(each.topic)
        ]
        changed = [each for each in main if each.change]
        fallen = [
            each
            for each in (*self.checks.probes, *self.checks.pairs)
            if each.analysis == analysis
            and each.change in ("lost", "reversed")
            and any(own.topic is each.topic and not own.change for own in main)
        ]
        if analysis == "flagged" and (indirect := self._indirect()):
            return join([*indirect, *self._changes(changed)], ", and ")
        fallen += [
            each
            for each in self.checks.controls
            if each.analysis == analysis and each.change and self._is_of_interest(each.topic)
        ]
        if changed:
            return join(self._changes([*changed, *fallen]), ", and ")
        held, lost = (join(each, ", and ") for each in (self._held(main), self._changes(fallen)))
        return join([held, lost], ", but ")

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
        by_verb: dict[str, list[Text]] = {}
        for row in mediation.without_flagged:
            if effect := reported.get(row.term):
                verb = _verb(_sign(mediation.rows[effect]), _sign(row))
                by_verb.setdefault(verb, []).append(_path_effect(words, effect, row))
        return [
            series(names) + " " + verb.format(be="were" if len(names) > 1 else "was")
            for verb, names in sorted(by_verb.items(), key=lambda item: "remained" in item[0])
        ]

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
            change = "reversed" if self._is_turned(each) else str(each.change)
            by_change.setdefault((each.change == "gained", CHANGES[change]), []).append(each)
        for (is_gained, state), alike in by_change.items():
            verb = "became" if is_gained else "were" if len(alike) > 1 else "was"
            yield self._clause(alike, f"{verb} {state}", len(alike) <= _MOST_QUOTED)

    def _is_turned(self, retest: Retest) -> bool:
        """It became significant, and with the other sign than the reported estimate's."""
        reported = self._reported(retest) if retest.change == "gained" else None
        return bool(reported and (reported.statistic or 0) * (retest.result.statistic or 0) < 0)

    def _reported(self, retest: Retest) -> Estimate | JointTest | None:
        own = (each.result for each in self.checks.retests if each.topic is retest.topic)
        rows = self.voice.findings.steps[-1].coefficients
        return next(own, None) or next((r for r in rows if r.term == retest.result.term), None)

    def _held(self, retests: Sequence[Retest]) -> list[Text]:
        significant = [each for each in retests if self.voice.is_significant(each.result)]
        others = [each for each in retests if each not in significant]
        has_moved = any(self._moved(each) for each in retests)
        is_quoted = len(retests) <= (_MOST_QUOTED if has_moved else 1)
        if significant and not is_quoted and self._are_all_predictors(retests):
            return [say("the same predictors were significant")]
        clauses = [(significant, "remained significant"), (others, "remained nonsignificant")]
        if others and retests[0] is others[0]:
            clauses.reverse()
        return [self._clause(alike, verb, is_quoted) for alike, verb in clauses if alike]

    def _are_all_predictors(self, retests: Sequence[Retest]) -> bool:
        tested = [each.topic.predictors for each in retests]
        is_whole = set(tested) == {(each,) for each in self.voice.findings.predictors}
        return is_whole and not self.mediation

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
        p = apa.stat("*p*", apa.p_value(retest.result.p_value or 0, self.voice.alpha))
        return "(" + join([self._moved(retest), p], ", ") + ")"

    def _moved(self, retest: Retest) -> Text:
        """Give an estimate that the paper reports, as it is without the omitted rows."""
        result, topic, voice = retest.result, retest.topic, self.voice
        reported = self._reported(retest)
        is_coefficient = not retest.part and result.term == topic.columns[0].name
        is_tabled = not (designs.has_no_coefficient_table(voice) or designs.is_two_groups(voice))
        if retest.analysis not in OMISSIONS:
            return Text()
        if voice.is_logistic:
            ratio = retest.odds_ratio
            return apa.stat("*OR*", voice.change(ratio)) if ratio else Text()
        if not (isinstance(result, Estimate) and isinstance(reported, Estimate)):
            return Text()
        places = voice.places.get(reported) or apa.estimate_decimals(reported)
        shown = apa.stat("*b*", apa.fixed(result.estimate, places))
        return shown if is_coefficient and is_tabled else Text()


def _sign(row: MediationRow) -> int:
    """Return the side of 0 on which the interval lies, or 0 if it holds 0."""
    return ((row.conf_low or 0) > 0) - ((row.conf_high or 0) < 0)


def _verb(before: int, after: int) -> str:
    if before == after:
        return "remained significant" if after else "remained nonsignificant"
    return "{be} " + CHANGES["reversed" if after else "lost"] if before else "became significant"


def _path_effect(words: PathWording, effect: PathEffect, row: MediationRow) -> Text:
    name = [
        "the index of moderated mediation" if effect.kind == "index" else "the indirect effect",
        words.through(effect.routes[0]) if len(words.found.routes) > 1 else None,
        words.compared(effect.part) if len(words.parts) > 1 else None,
    ]
    size, _, low, high = shown(row, words.decimals[effect])
    numbers = apa.stat("*b*", size) + ", " + apa.interval(low, high, words.level)
    return join([*name, "(" + numbers + ")"])
