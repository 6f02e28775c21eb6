"""Name a retested finding, and say what became of it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.predictors import Quantity
from twicefit.formulas.inference.retests import OMISSIONS, ModelRetest, Retest, Shift
from twicefit.formulas.inference.sensitivity import Sensitivity
from twicefit.formulas.inference.topics import Topic
from twicefit.formulas.resampling.indirect import Mediation
from twicefit.reporting.document.text import Text, Words, as_text, join, say, series
from twicefit.reporting.sections.results import designs
from twicefit.reporting.sections.results.sensitivity import CHANGES, part_name, topic_name
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import the

MOST_QUOTED = 3


@dataclass(frozen=True)
class RetestClauses:
    voice: Voice
    checks: Sensitivity
    mediation: Mediation | None = None

    def changes(self, retests: Sequence[Retest]) -> Iterator[Text]:
        by_change: dict[tuple[bool, str], list[Retest]] = {}
        for each in retests:
            change = "reversed" if each.is_turned else str(each.change)
            by_change.setdefault((each.change == "gained", CHANGES[change]), []).append(each)
        for (is_gained, state), alike in by_change.items():
            yield self.clause(alike, _verb(is_gained, state, len(alike)), len(alike) <= MOST_QUOTED)

    def held(self, retests: Sequence[Retest]) -> list[Text]:
        significant = [each for each in retests if self.voice.is_significant(each.result)]
        others = [each for each in retests if each not in significant]
        clauses = [(significant, "remained significant"), (others, "remained nonsignificant")]
        if others and retests[0] is others[0]:
            clauses.reverse()
        return [self.clause(alike, verb, len(retests) == 1) for alike, verb in clauses if alike]

    def clause(self, retests: Sequence[Retest], verb: str, is_quoted: bool) -> Text:
        """Name the findings of each kind together, and count many follow-ups."""
        numbers = {id(each): self.numbers(each) if is_quoted else None for each in retests}
        if len(retests) == 1:
            return join([self.name(retests[0]), verb, *numbers.values()])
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
            names += [join([self.name(each), numbers[id(each)]]) for each in parts]
        elif parts:
            are_pairs = all(each in self.checks.pairs for each in parts)
            noun = "pairwise comparisons" if are_pairs else "follow-up tests"
            names.append(f"{apa.spelled(len(parts))} of the {noun}")
        return series(names) + f" {verb}"

    def wider_clauses(
        self, retests: Sequence[ModelRetest], verbs: Mapping[Shift, str] = {}
    ) -> Iterator[Text]:
        """Word the changes in the tests of steps and of the whole model."""
        for change in dict.fromkeys(each.change for each in retests):
            alike = [each for each in retests if each.change == change]
            verb = verbs.get(change) or _verb(change == "gained", CHANGES[change], len(alike))
            tests = [
                f"the improvement in fit in Step {each.step}" if each.step else "the overall model"
                for each in alike
            ]
            ps = ["(" + self.p(each.p_value) + ")" for each in alike]
            named = series(map(join, zip(tests, ps, strict=True)))
            yield join([named, verb] if alike[1:] else [*tests, verb, *ps])

    def name(self, retest: Retest) -> str:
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
            return "the path(s) from {name} to the outcome", name
        is_product = len(topic.predictors) > 1
        if (
            is_product
            and sum(len(set(t.variables)) > 1 for t in self.voice.findings.model.terms) == 1
        ):
            return "{name}", "the interaction"
        return topic_name(self.voice, topic)

    def numbers(self, retest: Retest) -> Text:
        size = None if self.has_moved(retest) and not retest.change else self._size(retest)
        return "(" + join([size, self.p(retest.result.p_value)], ", ") + ")"

    def p(self, p_value: float | None) -> Text:
        return apa.stat("*p*", apa.p_value(p_value or 0, self.voice.alpha))

    def _size(self, retest: Retest) -> Text:
        """Give an estimate that the paper reports, as it is without the omitted rows."""
        result, voice = retest.result, self.voice
        if retest.analysis not in OMISSIONS:
            return Text()
        if voice.is_logistic:
            ratio = retest.odds_ratio
            return apa.stat("*OR*", voice.change(ratio)) + self._step(retest) if ratio else Text()
        is_coefficient = not retest.part and result.term == retest.topic.columns[0].name
        is_tabled = not (designs.has_no_coefficient_table(voice) or designs.is_two_groups(voice))
        if not (isinstance(result, Estimate) and is_coefficient and is_tabled):
            return Text()
        return apa.stat("*b*", self._coefficient(retest, result))

    def _step(self, retest: Retest) -> str:
        """An odds ratio is for an increment that need not be the table's one unit."""
        predictor = retest.topic.predictors[0]
        if isinstance(predictor, Quantity) and predictor.increment.step != 1:
            return f" for {self.voice.increment(predictor)}"
        return ""

    def _coefficient(self, retest: Retest, row: Estimate | JointTest) -> str:
        """Show it with the decimals of the reported one."""
        reported = retest.reported
        assert isinstance(row, Estimate)
        assert isinstance(reported, Estimate)
        places = self.voice.places.get(reported, apa.estimate_decimals(reported))
        return apa.fixed(abs(row.estimate) if retest.part else row.estimate, places)

    def has_moved(self, retest: Retest) -> bool:
        """Some rows can always be found that move an estimate, so they must stand out."""
        checks = self.checks
        stands_out = (
            retest.analysis == "flagged" or checks.has_notable_row or checks.omitted_cluster
        )
        has_size = self._size(retest) or self._is_plain_difference(retest)
        return bool(stands_out and retest.large_move and has_size) and not self.mediation

    def _is_plain_difference(self, retest: Retest) -> bool:
        """A pair's estimate is on the outcome's own scale, and keeps its direction."""
        if not (retest.analysis in OMISSIONS and retest in self.checks.pairs):
            return False
        assert isinstance(retest.part, Effect)
        is_as_told = retest.part.size.value == retest.part.row.estimate
        return is_as_told and (retest.reported.statistic or 0) * (retest.result.statistic or 0) > 0

    def most_moved(self, retests: Sequence[Retest], named: list[Retest]) -> Retest | None:
        """Find the estimate that the omitted rows move most, if they move it far."""
        moved = filter(self.has_moved, retests)
        return max(moved, key=lambda each: ([each] == named, each.large_move), default=None)

    def large_move(self, most: Retest, *, is_named: bool) -> Text:
        whose = "its" if is_named else "the"
        owner = "" if is_named else f" for {self.voice.term(most.topic)}"
        if most.odds_ratio and most.reported_odds_ratio:
            subject = f"the odds ratio{step}" if (step := self._step(most)) else ""
            subject = subject or f"{whose} odds ratio{owner}"
            before, after = map(self.voice.change, (most.reported_odds_ratio, most.odds_ratio))
        else:
            subject = self.name(most) if most.part else f"{whose} coefficient{owner}"
            before, after = (self._coefficient(most, row) for row in (most.reported, most.result))
        return as_text(f"{subject} changed from {before} to {after}")


def _verb(is_gained: bool, state: str, count: int) -> str:
    return f"{'became' if is_gained else 'were' if count > 1 else 'was'} {state}"


def listed(clauses: Iterable[Text]) -> Text:
    *first, last = [each for each in clauses if each] or [Text()]
    return join([join(first, ", "), last], ", and ")
