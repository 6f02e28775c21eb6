"""What became of the findings under another analysis. Each clause names the tests it speaks of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.inference.mediation import Decomposition
from twicefit.formulas.inference.sensitivity import OMISSIONS, Retest, Sensitivity
from twicefit.formulas.inference.topics import Topic
from twicefit.formulas.inference.variants import Variant
from twicefit.reporting.document.text import Text, Words, join, series
from twicefit.reporting.sections.results import designs
from twicefit.reporting.sections.results.sensitivity import CHANGES, part_name, topic_name
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import the

_MOST_QUOTED = 3
_VERBS = {
    "lost": "{be} " + CHANGES["lost"],
    "reversed": "{be} " + CHANGES["reversed"],
    "gained": "became significant",
}


@dataclass(frozen=True)
class Refits:
    voice: Voice
    checks: Sensitivity
    mediation: Decomposition | None = None

    @property
    def unsettling(self) -> list[Variant]:
        """The analyses that a paper must report even if no diagnostic calls for them."""
        changed = {
            each.analysis
            for each in self.checks.changed
            if self._is_of_interest(each.topic) and self._is_news(each)
        }
        return [each for each in self.checks.alternatives if each in changed]

    def changes_nothing(self, analysis: Variant) -> bool:
        """Whether every test was repeated, and kept its significance or the lack of it."""
        checks = self.checks
        retests = [
            each
            for each in (*checks.retests, *checks.pairs, *checks.probes)
            if each.analysis == analysis
        ]
        is_whole = bool(retests) and all(each.result.p_value is not None for each in retests)
        return is_whole and not self.mediation and not any(each.change for each in retests)

    def outcome(self, analysis: Variant) -> Text:
        """Tell the findings that changed or else those that held, then the follow-ups that fell."""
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
        if changed:
            return join(self._changes([*changed, *fallen]), ", and ")
        held, lost = (join(each, ", and ") for each in (self._held(main), self._changes(fallen)))
        return join([held, lost], ", but ")

    def _is_news(self, retest: Retest) -> bool:
        """Some rows can always be found whose loss tips a follow-up, or wins significance."""
        if retest.analysis == "without":
            return not retest.part and retest.change != "gained"
        return not retest.part or retest.change != "gained"

    def _is_of_interest(self, topic: Topic) -> bool:
        """A mediation's text says nothing of its covariates."""
        if not (found := self.mediation):
            return True
        names = {found.predictor.name, *(each.name for each in found.mediators)}
        return any(each.name in names for each in topic.predictors)

    def _changes(self, retests: Sequence[Retest]) -> Iterator[Text]:
        for change in dict.fromkeys(str(each.change) for each in retests):
            alike = [each for each in retests if each.change == change]
            verb = _VERBS[change].format(be="were" if len(alike) > 1 else "was")
            yield self._clause(alike, verb)

    def _held(self, retests: Sequence[Retest]) -> Iterator[Text]:
        significant = [each for each in retests if self.voice.is_significant(each.result)]
        others = [each for each in retests if each not in significant]
        clauses = [(significant, "remained significant"), (others, "remained nonsignificant")]
        if others and retests[0] is others[0]:
            clauses.reverse()
        return (self._clause(alike, verb, len(retests)) for alike, verb in clauses if alike)

    def _clause(self, retests: Sequence[Retest], verb: str, among: int = 0) -> Text:
        """Quote the tests of a few findings; `among` counts all that the sentence tells."""
        is_quoted = max(among, len(retests)) <= (1 if among else _MOST_QUOTED)
        if len(retests) == 1:
            (only,) = retests
            name = self._name(only)
            return join([name, verb, self._numbers(only) if is_quoted else None])
        if is_quoted:
            return series(f"{self._name(r)} " + self._numbers(r) for r in retests) + f" {verb}"
        return series(self._names(retests)) + f" {verb}"

    def _names(self, retests: Sequence[Retest]) -> list[Words]:
        """Name many findings at once, and count many follow-ups."""
        by_kind: dict[str, list[str]] = {}
        names: list[Words] = []
        for each in (each for each in retests if not each.part):
            kind, rest = self._kind_and_name(each.topic)
            by_kind.setdefault(kind, []).append(rest)
        for kind, own in by_kind.items():
            singular = kind.replace("(s)", "s" if len(own) > 1 else "")
            names.append(singular.format(series(own)))
        parts = [each for each in retests if each.part]
        if len(parts) < _MOST_QUOTED:
            return [*names, *map(self._name, parts)]
        are_pairs = all(each in self.checks.pairs for each in parts)
        noun = "pairwise comparisons" if are_pairs else "follow-up tests"
        return [*names, f"{apa.spelled(len(parts))} of the {noun}"]

    def _name(self, retest: Retest) -> str:
        if retest.part:
            return part_name(self.voice, retest.part)
        kind, name = self._kind_and_name(retest.topic)
        return kind.replace("(s)", "").format(name)

    def _kind_and_name(self, topic: Topic) -> tuple[str, str]:
        if self.mediation and len(topic.predictors) == 1:
            name = the(self.voice.topic(topic))
            if topic.predictors[0].name == self.mediation.predictor.name:
                return "the direct effect(s) of {}", name
            return "the path(s) to the outcome from {}", name
        return topic_name(self.voice, topic)

    def _numbers(self, retest: Retest) -> Text:
        """Give the p and, where omitted rows moved a coefficient that the paper tables, that."""
        result, topic, voice = retest.result, retest.topic, self.voice
        p = apa.stat("*p*", apa.p_value(result.p_value or 0, voice.alpha))
        is_coefficient = not retest.part and result.term == topic.columns[0].name
        is_tabled = not (designs.has_no_coefficient_table(voice) or designs.is_two_groups(voice))
        is_moved = retest.analysis in OMISSIONS and not voice.is_logistic
        if isinstance(result, Estimate) and is_coefficient and is_tabled and is_moved:
            reported = next(each.result for each in self.checks.retests if each.topic is topic)
            assert isinstance(reported, Estimate)
            places = voice.places.get(reported) or apa.estimate_decimals(reported)
            p = apa.stat("*b*", apa.fixed(result.estimate, places)) + ", " + p
        return "(" + p + ")"
