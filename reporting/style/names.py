"""What a report calls a model's levels, events, terms and coefficients."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from twicefit.formulas.data.table import FactorColumn, NumericColumn
from twicefit.formulas.inference.effects import value_labels
from twicefit.formulas.inference.predictors import is_zero_one, two_values
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.trees import number_text
from twicefit.formulas.model.records import DesignColumn, Term
from twicefit.formulas.sample.variables import FactorVariable, Variable
from twicefit.reporting.document.species import as_a_species, could_be_latin, with_species_marked
from twicefit.reporting.document.text import series

from .apa import MINUS, capitalized, title_case
from .events import Event, labelled_event
from .frames import GroupFrame
from .groups import Grouping, whose
from .level_labels import for_a_sentence, for_a_table
from .levels import in_running_text
from .meanings import (
    PRESENT,
    has_kinds,
    is_number,
)
from .nouns import head, is_a
from .variables import CODE_BEFORE_WORD, SAYS_PERCENT, VariableNames, as_words, power, typeset

_SAYS_NOTHING_ALONE = re.compile(
    r".|.*\d.*|[IVX]+|(?i:yes|no|true|false|other|none|all|(very )?(low|high|good|poor)|medium|mid"
    r"|middle|small|large|present|absent|on|off|unknown|fair|normal)"
)
_UNIT_IN_WORDS = re.compile(
    r"(?<![^ ])(?![a-z]?(mol|cal|bar|sec)s?\b)(?=\w*[aeiouy])([a-z]{4,}|day|ton|egg|car)(?![^ -])"
)
_ENOUGH_LEVELS = 30
_DEGREES = ("linear", "quadratic", "cubic", "quartic")


@dataclass(frozen=True, kw_only=True)
class Names(VariableNames):
    cases: str = "cases"
    """What the rows are, in the plural."""
    repeated: frozenset[str] = frozenset()
    """The variables at each of whose levels the same individuals were measured."""

    def level(self, variable: Variable, level: str) -> str:
        """Show a factor's level, or the "0" or "1" of two groups, beside its variable's name."""
        worded = self._worded(variable, level)
        if not self._given(variable, level):
            return worded
        levels = [self._worded(variable, each) for each in _levels(variable)]
        return for_a_table(worded, levels, self.variable(variable))

    def _worded(self, variable: Variable, level: str) -> str:
        """Write a level for a sentence."""
        word = with_species_marked(self._word(variable, level))
        if not could_be_latin(word):
            return word
        words = [self._word(variable, each) for each in _levels(variable)]
        return as_a_species(word, words, are_species=head(self.variable(variable)) == "species")

    def _word(self, variable: Variable, level: str) -> str:
        if label := self._level_label(variable, level):
            labels = [self._level_label(variable, each) or each for each in _levels(variable)]
            return typeset(for_a_sentence(label, labels, self.cases))
        is_logical = getattr(self.columns.get(variable.name), "is_logical", False)
        if is_logical or isinstance(variable.expression, s.Condition):
            return "yes" if level.casefold() in PRESENT else "no"
        if is_number(level) and not _is_zero_or_one(variable):
            return level.replace("-", MINUS)
        # Such prefixes, as in "0_no" and "1_yes", serve only to sort the levels.
        is_sorted = all(map(CODE_BEFORE_WORD.match, _levels(variable)))
        start = 2 if is_sorted else 0
        levels = [each[start:] for each in _levels(variable)]
        return in_running_text(level[start:], levels, self.variable(variable))

    def event(self, outcome: Variable) -> str:
        """Name the higher of an outcome's two values: "death", "the outcome “died”"."""
        return self.event_phrases(outcome).noun

    def event_and_state(self, outcome: Variable) -> tuple[str, str | None]:
        """Return the event as a noun; or, where there is none, the outcome and its value."""
        event = self.event_phrases(outcome)
        return event.name, event.state

    def event_phrases(self, outcome: Variable) -> Event:
        name, column = self.variable(outcome), self.columns.get(outcome.name)
        if level := self.event_level(outcome):
            given = self.labels.get(f"{outcome.name}[{level}]")
            word: str | None = CODE_BEFORE_WORD.sub("", level)
        elif isinstance(outcome.expression, s.Condition):
            return self._event_of_condition(outcome)
        else:
            level = _levels(outcome)[1]
            given, word = self._given(outcome, level), value_labels(column).get(float(level))
        has_label = outcome.name in self.labels or name != as_words(outcome.name)
        is_named = has_label and not name.startswith("“")
        if given:
            return labelled_event(name, given, is_named=is_named, is_yes=_is_present(level))
        if word:
            is_own = _is_present(word) and is_named and not has_kinds(name)
            return Event(name, None if is_own else in_running_text(word, [word], name))
        if outcome.name in self.labels and not has_kinds(name):
            return Event(name)
        is_logical = isinstance(column, FactorColumn) and column.is_logical
        return Event(name, "TRUE" if is_logical else level)

    def _event_of_condition(self, outcome: Variable) -> Event:
        match outcome.expression:
            case s.Condition("==", (s.Name() as subject, s.String(text))) if (
                outcome.name not in self.labels and _is_present(text)
            ):
                what = self.expression(subject)
                return Event(what, text.lower() if what.startswith("“") else None)
        return Event(self.variable(outcome))

    def member(self, variable: Variable, level: str) -> str:
        """Name a level so that it can stand alone: "smoker", but "cyl = 6"."""
        if self.speaks_for_itself(variable):
            return self.level(variable, level)
        if isinstance(expression := variable.expression, s.Condition):
            holds = level == "TRUE"
            return self._condition(expression if holds else s.Condition("!", (expression,)))
        name, shown = self.variable(variable), self.level(variable, level)
        grouping = self._grouping(variable)
        if grouping.is_graded:
            return f"{shown} {name}"
        if grouping.is_tagged:  # APA gives a noun before a number or letter a capital.
            return f"{title_case(name) if len(name) > 2 else name} {shown}"
        return f"{name} = {shown}"

    def frame(self, variable: Variable, level: str, *, again: bool = False) -> GroupFrame:
        """With `again`, another of the variable's groups has just been named."""
        if isinstance(variable.expression, s.Condition) and not self.speaks_for_itself(variable):
            cases = "those" if again else self.cases
            return GroupFrame("for", f"{cases} {self._meeting(variable, level)}")
        return self._grouping(variable).frame(self._worded(variable, level), again=again)

    def _meeting(self, variable: Variable, level: str) -> str:
        """Follow the cases with a condition that they meet: "whose cyl was 6", "with age > 30"."""
        match variable.expression:
            case s.Condition("==" | "!=" | "%in%" as operator, (subject, *values)):
                is_denied = (level == "TRUE") == (operator == "!=")
                listed = series(map(self.expression, values), "or")
                return f"{whose(self.expression(subject))} {'not ' if is_denied else ''}{listed}"
        return f"with {self.member(variable, level)}"

    def where(self, variable: Variable, level: str, *, again: bool = False) -> str:
        """Say in which group: "for women", "in the control group", "before the war"."""
        return self.frame(variable, level, again=again).where

    def group(self, variable: Variable, level: str, *, again: bool = False) -> tuple[str, str]:
        """Return a preposition and a noun: "for", "women"; "in", "the control group"."""
        frame = self.frame(variable, level, again=again)
        return frame.preposition, frame.noun

    def frames_of(self, column: str, codes: Sequence[str], *, again: bool) -> list[GroupFrame]:
        """Name groups of a data column, if words stand for its codes."""
        found = self.columns.get(column)
        given = {
            key[len(column) + 1 : -1]: typeset(label)
            for key, label in self.labels.items()
            if key.startswith(f"{column}[")
        }
        labels = list(given.values())
        given = {key: for_a_sentence(each, labels, self.cases) for key, each in given.items()}
        words = {number_text(code): label for code, label in value_labels(found).items()}
        if isinstance(found, FactorColumn):
            words |= {level: level for level in found.levels[:_ENOUGH_LEVELS]}
        name, levels = self.column(column), list(dict.fromkeys(words.values()))
        shown = {
            code: given.get(word) or in_running_text(word, levels, name)
            for code, word in words.items()
        } | given
        if not all(code in shown for code in codes):
            return []
        # Labels need cover only the groups that the sample keeps.
        is_labelled = all(code in given for code in codes)
        levels = list(dict.fromkeys((given if is_labelled else shown).values()))
        grouping = Grouping(
            name=name, levels=levels, cases=self.cases, is_repeated=column in self.repeated
        )
        frames = [grouping.frame(shown[code], again=again) for code in codes]
        # A quoted level, or a bare "high", says nothing without its column's name.
        are_mute = any("“" in each.word or each.noun.endswith(" level") for each in frames)
        return [] if are_mute else frames

    def is_indicator(self, variable: Variable) -> bool:
        """Say whether a variable bears the name of one of its groups, as "married" does."""
        return self._grouping(variable).is_indicator

    def is_yes_or_no(self, variable: Variable) -> bool:
        return self._grouping(variable).is_yes_or_no

    def _grouping(self, variable: Variable) -> Grouping:
        return Grouping(
            name=self.variable(variable),
            levels=[self._worded(variable, each) for each in _levels(variable)],
            cases=self.cases,
            unit=self.unit_of(variable),
            is_factor=isinstance(variable, FactorVariable),
            is_repeated=variable.name in self.repeated,
        )

    def _has_given_levels(self, variable: Variable) -> bool:
        return all(self._given(variable, level) for level in _levels(variable))

    def speaks_for_itself(self, variable: Variable) -> bool:
        """Say whether a variable's levels mean something without its name."""
        shown = (self.level(variable, level) for level in _levels(variable))
        if self._has_given_levels(variable):
            return not any(text.casefold() in ("yes", "no", "0", "1") for text in shown)
        return not any(map(_SAYS_NOTHING_ALONE.fullmatch, shown))

    def heading(self, variable: Variable) -> str:
        """Name a variable in a table, with its unit."""
        return with_unit(capitalized(self.variable(variable)), self.unit_of(variable))

    def axis(self, variable: Variable) -> str:
        return axis_label(self.variable(variable), self.unit_of(variable))

    def term(self, term: Term) -> str:
        return product([self.variable(each) for each in term.variables]) or "intercept"

    def coefficient(self, column: DesignColumn) -> str:
        """Name a design column: "sex (male vs. female)", "age × sex (male vs. female)"."""
        term = column.term
        parts = list(map(self._coded, term.variables, column.parts, term.every_level))
        if len(parts) > 1:  # "dose > 2 × age" would read as twice the age.
            parts = [f"[{part}]" if re.match("[^(]* [=≠<>≤≥] ", part) else part for part in parts]
        return product(parts) or "intercept"

    def _coded(self, variable: Variable, position: int, has_every_level: bool) -> str:
        """Name one column of a variable, with the level that it is compared with, if any."""
        part, reference = self.part(variable, position), self.level(variable, _levels(variable)[0])
        if isinstance(variable, FactorVariable):
            is_plain = not isinstance(variable.expression, s.Condition)
            level = self.level(variable, variable.levels[position])
            if has_every_level:
                is_coded = is_plain and " = " in part
                return f"{self.variable(variable)} ({level})" if is_coded else part
            if is_plain or self.speaks_for_itself(variable):
                return self.compared(variable, level, reference)
        elif not has_every_level and self.speaks_for_itself(variable):
            low, high = _levels(variable)
            if float(high) - float(low) == 1:
                return self.compared(variable, self.level(variable, high), reference)
        return part

    def compared(self, variable: Variable, level: str, reference: str) -> str:
        """Label a row that compares two levels, which are given as they are shown."""
        if self.is_indicator(variable) and self.speaks_for_itself(variable):
            return f"{level} (vs. {reference})"
        name = self.variable(variable)
        if all(self.level(variable, each).endswith(f" {name}") for each in _levels(variable)):
            level, reference = (each.removesuffix(f" {name}") for each in (level, reference))
        return f"{name} ({level} vs. {reference})"

    def part(self, variable: Variable, position: int) -> str:
        """Name one column of a variable."""
        if isinstance(variable, FactorVariable):
            return self.member(variable, variable.levels[position])
        match variable.expression:
            case s.Polynomial(operand, raw=True):
                return power(self.expression(operand), position + 1)
            case s.Polynomial(operand):
                kind = _DEGREES[position] if position < len(_DEGREES) else f"degree-{position + 1}"
                return f"{kind} trend in {self.expression(operand)}"
            case s.Spline():
                return f"{self.variable(variable)} {position + 1}"
        is_dummy = _levels(variable) == ("0", "1") and self.speaks_for_itself(variable)
        return self.level(variable, "1") if is_dummy else self.variable(variable)

    def _given(self, variable: Variable, level: str) -> str | None:
        expression = variable.expression
        plain_column = isinstance(getattr(expression, "operand", expression), s.Name)
        is_column = plain_column and isinstance(expression, s.Name | s.AsFactor)
        keys = [variable.name, *variable.sources[:1]] if is_column else [variable.name]
        return next(filter(None, (self.labels.get(f"{key}[{level}]") for key in keys)), None)

    def _level_label(self, variable: Variable, level: str) -> str | None:
        if not isinstance(variable, FactorVariable):
            # Labels on the 0 and 1 of a longer scale do not make it two groups.
            column = self.columns.get(variable.name)
            if not isinstance(column, NumericColumn) or not two_values(column.values):
                return None
            return self._given(variable, level) or column.value_labels.get(float(level))
        return self._given(variable, level)


def merged(several: Sequence[Names]) -> Names:
    """Name the variables of several models. Where they differ, the earlier model's word stands."""
    later_first = several[::-1]
    return Names(
        columns={name: column for each in later_first for name, column in each.columns.items()},
        labels={name: label for each in later_first for name, label in each.labels.items()},
        units={name: unit for each in later_first for name, unit in each.units.items()},
        cases=several[0].cases if len({each.cases for each in several}) == 1 else Names.cases,
        repeated=frozenset().union(*(each.repeated for each in several)),
    )


def product(names: Sequence[str]) -> str:
    """Name a term by its variables. A lone one stays as it is, and so keeps its article."""
    return names[0] if len(names) == 1 else " × ".join(names)


def with_unit(name: str, unit: str | None) -> str:
    is_said = unit == "%" and SAYS_PERCENT.match(name)
    return f"{name} ({unit})" if unit and not is_said else name


def axis_label(name: str, unit: str | None) -> str:
    """Put a name and its unit in title case, but for the unit's symbols.

    >>> [axis_label("dose", unit) for unit in ("grams per day", "mmol/L", "kcal per kg")]
    ['Dose (Grams per Day)', 'Dose (mmol/L)', 'Dose (kcal per kg)']
    """
    if unit and is_a("z[ -]scores?", unit):  # An axis cannot set the symbol in italics.
        unit = "standardized"
    cased = unit and _UNIT_IN_WORDS.sub(lambda word: word[0].capitalize(), unit)
    return with_unit(title_case(name), cased)


def _levels(variable: Variable) -> tuple[str, ...]:
    """Return the first levels, which are enough to judge how a factor's levels read."""
    if isinstance(variable, FactorVariable):
        return variable.levels[:_ENOUGH_LEVELS]
    return tuple(map(number_text, two_values(variable.values[:, 0]) or (0.0, 1.0)))


def _is_zero_or_one(variable: Variable) -> bool:
    if isinstance(variable, FactorVariable):
        return sorted(variable.levels) == ["0", "1"]
    return is_zero_one(variable.values[:, 0])


def _is_present(level: str) -> bool:
    return CODE_BEFORE_WORD.sub("", level).casefold() in PRESENT
