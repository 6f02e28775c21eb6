"""The values of an expression, in float64."""

import shlex
from collections.abc import Mapping

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats, Integers
from twicefit.formulas.common.errors import FormulaError, ModelError, nearest, some
from twicefit.formulas.data.rows import code_numbers, length
from twicefit.formulas.data.table import Column, FactorColumn, NumericColumn

from . import syntax as s
from .declarations import item_text
from .levels import known_levels, level_of, value_of
from .trees import number_text, quoted, variable_name, variable_text

_OPERATIONS: dict[str, np.ufunc] = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power},
    **{"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal},
    **{"&": np.logical_and, "|": np.logical_or},
}


class UndefinedError(ModelError):
    """Part of an expression is infinite or not a number in some rows."""

    def __init__(self, part: s.Expression, positions: Integers) -> None:
        super().__init__(
            f"{variable_name(part)} is infinite or undefined at the values asked for. Choose "
            "values nearer to the data."
        )
        self.part = part
        self.positions = positions

    def in_rows(self, variable: str, row_numbers: Integers, *, new: bool = False) -> ModelError:
        """Word the fault for rows that have numbers."""
        part = variable_name(self.part)
        subject = repr(part) if part == variable else f"In {variable!r}, {part!r}"
        match self.part:
            case s.Function("log" | "log2" | "log10"):
                cause = "a logarithm needs values above 0"
            case s.Function("sqrt"):
                cause = "a square root needs values of 0 or more"
            case s.Arithmetic("/"):
                cause = "it divides by 0, or by nearly 0"
            case _:
                cause = "the value is too large, or not a real number"
        rows = ("new " if new else "") + rows_text(row_numbers[self.positions])
        return ModelError(
            f"{subject} is infinite or undefined in {rows}: {cause}. Correct or remove those rows, "
            "or change the formula."
        )


def rows_text(row_numbers: Integers) -> str:
    """List rows for a message, however many they are."""
    noun = "rows" if len(row_numbers) > 1 else "row"
    return f"{noun} {some(row_numbers)}"


def n_rows(columns: Mapping[str, Column]) -> int:
    return length(next(iter(columns.values())))


def numbers(column: Column) -> Floats:
    """Return a numeric column's values, or the numbers behind a logical or labelled factor."""
    if isinstance(column, FactorColumn) and column.numbers is None:
        example = f"{variable_text(s.Name(column.name))} == {quoted(''.join(column.levels[-1:]))}"
        scale = f"NAME={item_text(column.name, False)}; answers=LOWEST|NEXT|HIGHEST"
        raise FormulaError(
            f"{column.name!r} holds text ({some(map(repr, column.levels), most=3)}), but numbers "
            f"are needed. Use a numeric column, or count one level as 1 with I({example}); or, if "
            f"the answers have an order, score them with --scale {shlex.quote(scale)}."
        )
    return code_numbers(column)


class Evaluator:
    """Evaluates expressions at any rows, remembering the means and SDs of the sample."""

    def __init__(self, sample: Mapping[str, Column]) -> None:
        self.sample = sample
        self._means: dict[s.Expression, float] = {}
        self._sds: dict[s.Expression, float] = {}

    def values(self, expression: s.Expression, columns: Mapping[str, Column]) -> Floats:
        with np.errstate(all="ignore"):
            values = self._finite(expression, columns)
        return values if values.ndim else np.full(n_rows(columns), values)

    def unchecked(self, expression: s.Expression, columns: Mapping[str, Column]) -> Floats:
        """Return values that may be infinite or undefined; the operands must not be."""
        with np.errstate(all="ignore"):
            return np.asarray(self._compute(expression, columns), dtype=np.float64)

    def mean(self, expression: s.Expression) -> float:
        """Return the mean in the sample, which costs much less than the SD."""
        if expression not in self._means:
            deviations, unit = _scaled(self.values(expression, self.sample))
            mean = deviations.mean()
            deviations -= mean
            self._means[expression] = float(mean + deviations.mean()) * unit
        return self._means[expression]

    def moments(self, expression: s.Expression) -> tuple[float, float]:
        """Return the mean and the SD in the sample."""
        if expression not in self._sds:
            deviations, unit = _scaled(self.values(expression, self.sample))
            deviations -= self.mean(expression) / unit
            self._sds[expression] = (
                float(deviations.std(ddof=1)) * unit if deviations.any() else 0.0
            )
        return self.mean(expression), self._sds[expression]

    def _finite(self, expression: s.Expression, columns: Mapping[str, Column]) -> Floats:
        values = np.asarray(self._compute(expression, columns), dtype=np.float64)
        if not (is_finite := np.isfinite(values)).all():
            rows = np.broadcast_to(~is_finite, n_rows(columns))
            raise UndefinedError(expression, np.flatnonzero(rows))
        return values

    def _compute(self, expression: s.Expression, columns: Mapping[str, Column]) -> object:
        match expression:
            case s.Number(value):
                return value
            case s.Name(column):
                return numbers(columns[column])
            case s.Negation(operand):
                return -self._finite(operand, columns)
            case s.Arithmetic(operator, left, right):
                return _OPERATIONS[operator](
                    self._finite(left, columns), self._finite(right, columns)
                )
            case s.Function(name, operand):
                return getattr(np, name)(self._finite(operand, columns))
            case s.Statistic(name, operand):
                mean, sd = self.moments(operand)
                return sd if name == "sd" else mean
            case s.Scale():
                return self._scale(expression, columns)
            case s.Condition("==" | "!=" | "%in%" as operator, (left, *others)):
                found = np.array(False)
                for other in others:
                    found = found | self._equal(left, other, columns)
                return ~found if operator == "!=" else found
            case s.Condition("!", (operand,)):
                return np.logical_not(self._finite(operand, columns))
            case s.Condition(operator, (left, right)):
                return _OPERATIONS[operator](
                    self._side(left, right, columns), self._side(right, left, columns)
                )
        raise FormulaError(
            f"{variable_name(expression)} is not one column of numbers. Use it as a predictor, on "
            "its own."
        )

    def _scale(self, scale: s.Scale, columns: Mapping[str, Column]) -> Floats:
        mean, spread = self.moments(scale.operand)
        if not scale.center:
            n = n_rows(self.sample)
            mean, spread = 0.0, float(np.hypot(spread, mean * np.sqrt(n / max(n - 1, 1))))
        if scale.scale and spread == 0:
            raise ModelError(
                f"{variable_name(scale.operand)!r} does not vary in the analysed rows, so it "
                "cannot be scaled. Remove it from the formula."
            )
        return (self._finite(scale.operand, columns) - mean) / (spread if scale.scale else 1)

    def _equal(self, a: s.Expression, b: s.Expression, columns: Mapping[str, Column]) -> Flags:
        for one, other in ((a, b), (b, a)):
            if (factor := _factor(one, columns)) is None:
                continue
            if isinstance(other, s.String):
                return _is_level(factor, other.value)
            if isinstance(other, s.Number) and factor.numbers is None:
                return _is_level(factor, number_text(other.value))
            if (second := _factor(other, columns)) and None in (factor.numbers, second.numbers):
                places = {level: place for place, level in enumerate(factor.levels)}
                recoded = np.array([places.get(level, -1) for level in second.levels])
                return np.asarray(factor.codes == recoded[second.codes])
        return np.equal(self._side(a, b, columns), self._side(b, a, columns))

    def _side(
        self, side: s.Expression, other: s.Expression, columns: Mapping[str, Column]
    ) -> Floats:
        """Evaluate one side of a comparison, where text may be the other's label or a date."""
        if not isinstance(side, s.String):
            return self._finite(side, columns)
        column = columns[other.column] if isinstance(other, s.Name) else None
        if isinstance(column, NumericColumn):
            if (value := value_of(column, side.value)) is not None:
                return np.array(value)
            if column.value_labels:
                raise _no_level(column, side.value)
        raise FormulaError(
            f"{variable_name(other)!r} cannot be compared with the text {side.value!r} in this "
            'way. Compare numbers with numbers, dates with "2024-03-31", times with "0:05:00", '
            "and levels with ==, != or %in%."
        )


def _factor(expression: s.Expression, columns: Mapping[str, Column]) -> FactorColumn | None:
    column = columns[expression.column] if isinstance(expression, s.Name) else None
    return column if isinstance(column, FactorColumn) else None


def _is_level(column: FactorColumn, text: str) -> Flags:
    if (level := level_of(column, text)) not in column.levels:
        raise _no_level(column, text)
    return np.equal(column.codes, column.levels.index(level))


def _no_level(column: Column, text: str) -> FormulaError:
    remedy = nearest(text, known_levels(column), kind="levels")
    return FormulaError(f"{column.name!r} has no level {text!r}. {remedy}")


def _scaled(values: Floats) -> tuple[Floats, float]:
    """Divide by a power of two, which does not round and keeps sums and squares in range."""
    unit = float(np.ldexp(1.0, np.frexp(max(-values.min(), values.max()))[1] - 1))
    return values / unit, unit
