"""Parsed text to a variable's expression, against a list of allowed functions."""

from collections.abc import Collection
from dataclasses import replace
from functools import reduce
from math import nan, pi
from typing import Any, cast, get_args

from twicefit.formulas.common.errors import nearest

from . import arguments, recodings
from . import syntax as s
from .limits import MAX_COLUMNS, MAX_DEGREE, MAX_DEPTH, MAX_EXPONENT
from .parser import Node
from .spellings import column_meant
from .trees import SUM_RUN, as_number, is_na, layers, operands, sources

_SIGNATURES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((*get_args(s.FunctionName), "I", "Q", "mean", "sd"), ("x",)),
    **dict.fromkeys(("as.numeric", "center", "standardize", "square"), ("x",)),
    "log": ("x", "base?"),
    "power": ("x", "exponent"),
    "scale": ("x", "center?", "scale?"),
    "poly": ("x", "degree?", "raw=?"),
    "bs": ("x", "df?", "knots?", "degree?"),
    "factor": ("x", "levels?"),
    "relevel": ("x", "ref"),
    "C": ("x", "contrast?", "levels?"),
}
_FROM_NUMPY = (*get_args(s.FunctionName), "mean", "power", "square")
_SPELLINGS = {
    **{name: name for name in _SIGNATURES if name not in ("power", "square")},
    **{f"{module}.{name}": name for module in ("np", "numpy") for name in _FROM_NUMPY},
    "as.factor": "factor",
}
FUNCTIONS = tuple(_SPELLINGS)
_UNSUPPORTED = {
    "offset": "In a linear model, subtract the offset from the outcome: I(y - z) ~ x.",
    "cbind": "Fit one outcome at a time. For counts of successes, give each case a row.",
    "Error": "Mixed models are not supported; for rows that come in groups, cluster the errors.",
    "interaction": "Write a:b, or a * b to include the main effects.",
    "ln": "The natural logarithm is log().",
    **dict.fromkeys(("ns", "s", "cr", "rcs"), "For a spline, write bs(x, df = 4)."),
    **dict.fromkeys(("ordered", "as.character"), "Write factor()."),
    **dict.fromkeys(("as.integer", "as.double"), "Write as.numeric()."),
    "np.std": "Write sd(), which divides by n - 1.",
    "c": 'It lists values, as in I(g %in% c("a", "b")); terms are joined with +.',
}


def translate(node: Node, columns: Collection[str], *, may_recode: bool = False) -> s.Expression:
    """Read a parsed variable, in which operators are arithmetic.

    Definitions and conditions on rows `may_recode`, since they are computed before either engine.
    """
    expression = _Translator(columns, may_recode).expression(node)
    for depth, layer in enumerate(layers(expression)):
        if depth == MAX_DEPTH:
            raise node.spot.error(
                f"This is more than {MAX_DEPTH} operations deep, which is the limit. Compute it as "
                "a column of the data."
            )
        for part in layer:
            _check_operands(part, node)
    if not sources(expression):
        raise node.spot.error(
            f"{node.spot.excerpt} uses no column. A column's name goes in backticks, not in quotes,"
            " if it is a number or holds spaces or signs."
        )
    return expression


def _check_operands(parent: s.Expression, node: Node) -> None:
    compares = isinstance(parent, s.Condition) and parent.operator not in ("&", "|", "!")
    for position, operand in enumerate(operands(parent)):
        is_outcome = isinstance(parent, s.IfElse) and position > 0
        if is_na(operand) and not is_outcome:
            raise node.spot.error(
                "NA can only be a result of ifelse(). To find missing values, write is.na(x) or "
                "!is.na(x)."
            )
        if isinstance(operand, s.Polynomial | s.Spline | s.AsFactor):
            raise node.spot.error(
                "poly(), bs() and factor() cannot stand inside another function or in arithmetic. "
                "Put them outermost, as in poly(log(x), 2)."
            )
        if isinstance(operand, s.String) and not (compares or is_outcome):
            raise node.spot.error(
                f'Text in quotes can only be compared, as in g == "a". If {operand.value!r} is a '
                "column, put it in backticks."
            )
    match parent:
        case s.Arithmetic("^", _, s.Number(exponent)) if abs(exponent) > MAX_EXPONENT:
            raise node.spot.error(f"This power is above the limit of {MAX_EXPONENT}. Lower it.")


class _Translator:
    def __init__(self, columns: Collection[str], may_recode: bool) -> None:
        self._columns, self._may_recode = columns, may_recode

    def expression(self, node: Node) -> s.Expression:
        match node.kind:
            case "number":
                return s.Number(float(node.value))
            case "string":
                return s.String(node.value)
            case "name" | "quoted":
                return self._name(node)
            case "group":
                return self.expression(node.children[0])
            case "unary":
                return _signed(node.value, self.expression(node.children[0]))
            case "chain":
                return self._chain(node)
            case "call":
                return self._call(node)
        raise node.spot.error(
            "Square brackets cannot pick rows or columns in a formula. Name a column, in backticks "
            "if its name has brackets."
        )

    def _name(self, node: Node, *, may_be_level: bool = False) -> s.Expression:
        name = node.value
        if self._may_recode and (node.kind, name) == ("name", "NA"):
            return s.Number(nan)
        # T or pi may as well be a slip for a column called t or PI.
        is_column = any(
            n in self._columns for n in (name, name.lower(), name.upper(), name.title())
        )
        if node.kind == "name" and (name in ("TRUE", "FALSE") or not is_column):
            if name in arguments.TRUTH:
                return s.Number(float(arguments.TRUTH[name]))
            if name in ("pi", "np.pi"):
                return s.Number(pi)
        column = column_meant(name, self._columns)
        if column is None or (column != name and name in (*arguments.TRUTH, "pi")):
            remedy = nearest(name[:200], self._columns, kind="columns")
            if may_be_level:
                remedy += f" If it is a level, put it in quotes: {name[:200]!r}."
            raise node.spot.error(f"{name[:200]!r} is not a column. {remedy}")
        return s.Name(column)

    def _chain(self, node: Node) -> s.Expression:
        error, operator = node.spot.error, cast(Any, node.value)
        if operator in ("~", ":"):
            raise error(f"{operator!r} cannot stand inside a variable. For a product, write '*'.")
        if operator == "=":
            raise error("A comparison is written with '==', not '='.")
        if len(node.operators) > 1 and operator not in ("+", "-", "*", "/", "&", "|"):
            raise error("Comparisons cannot be chained. Join them with '&': x > 1 & x < 5.")
        if operator == "%in%":
            members = map(arguments.literal, arguments.items(node.children[1]))
            return s.Condition("%in%", (self.expression(node.children[0]), *members))
        if operator in ("==", "!=") and node.children[1].kind == "name":
            left = self.expression(node.children[0])
            return s.Condition(operator, (left, self._name(node.children[1], may_be_level=True)))
        parts = [self.expression(child) for child in node.children]
        if operator not in ("+", "-", "*", "/", "^"):
            return reduce(lambda left, right: s.Condition(operator, (left, right)), parts)
        runs, length = parts[:1], 1
        for operator, part in zip(cast(Any, node.operators), parts[1:], strict=True):
            if operator == "+" and length >= SUM_RUN:
                runs, length = [*runs, part], 1
            else:
                runs[-1], length = s.Arithmetic(operator, runs[-1], part), length + 1
        return reduce(lambda left, right: s.Arithmetic("+", left, right), runs)

    def _call(self, node: Node) -> s.Expression:
        if node.value in recodings.FUNCTIONS:
            if not self._may_recode:
                raise recodings.not_in_formula(node)
            return recodings.recoding(node, self.expression)
        name = _SPELLINGS.get(node.value)
        if name is None:
            known = sorted(name for name in FUNCTIONS if "." not in name)
            known += recodings.FUNCTIONS
            remedy = _UNSUPPORTED.get(node.value) or (
                f"To multiply the column {node.value!r}, write '*' or ':' before the bracket."
                if node.value in self._columns
                else nearest(node.value[:200], known, kind="functions")
            )
            raise node.spot.error(f"{node.value[:200]}() is not available in a formula. {remedy}")
        if name in ("mean", "sd"):
            node = recodings.of_one_column(node)
        given = arguments.match(node, _SIGNATURES[name])
        if name == "Q":
            return self._name(Node("quoted", arguments.level(given["x"]), given["x"].spot))
        x = self.expression(given["x"])
        match name:
            case "I":
                return x
            case "as.numeric":
                return as_number(x)
            case "square":
                return s.Arithmetic("^", x, s.Number(2))
            case "power":
                return s.Arithmetic("^", x, self.expression(given["exponent"]))
            case "log" if "base" in given:
                return _logarithm(x, self.expression(given["base"]))
            case "mean" | "sd":
                return s.Statistic(name, x)
            case "center":
                return s.Scale(x, scale=False)
            case "scale" | "standardize":
                center = arguments.flag(given.get("center"), True)
                return s.Scale(x, center, arguments.flag(given.get("scale"), True))
            case "poly":
                degree = arguments.count(given.get("degree"), 1, most=MAX_DEGREE)
                return s.Polynomial(x, degree, arguments.flag(given.get("raw"), False))
            case "bs":
                return _spline(x, given)
            case "factor" | "relevel" | "C":
                return _factor(x, given)
        return s.Function(cast(s.FunctionName, name), x)


def _signed(operator: str, operand: s.Expression) -> s.Expression:
    if operator == "!":
        return s.Condition("!", (operand,))
    if operator == "+":
        return operand
    return s.Number(-operand.value) if isinstance(operand, s.Number) else s.Negation(operand)


def _logarithm(x: s.Expression, base: s.Expression) -> s.Expression:
    if base in (s.Number(2), s.Number(10)):
        return s.Function("log2" if base == s.Number(2) else "log10", x)
    return s.Arithmetic("/", s.Function("log", x), s.Function("log", base))


def _spline(x: s.Expression, given: dict[str, Node]) -> s.Spline:
    degree = arguments.count(given.get("degree"), 3, most=MAX_DEGREE)
    if "df" not in given:
        knots = arguments.items(given["knots"]) if "knots" in given else ()
        return s.Spline(x, degree, tuple(sorted(map(arguments.number, knots))))
    if "knots" in given:
        raise given["df"].spot.error("The knots fix a spline's df. Give df or knots, not both.")
    return s.Spline(x, degree, (), arguments.count(given["df"], 0, least=degree, most=MAX_COLUMNS))


def _factor(x: s.Expression, given: dict[str, Node]) -> s.AsFactor:
    factor = x if isinstance(x, s.AsFactor) else s.AsFactor(x)
    if node := given.get("levels"):
        levels = tuple(map(arguments.level, arguments.items(node)))
        if len(set(levels)) < len(levels):
            raise node.spot.error("A level is listed twice. List each once.")
        factor = s.AsFactor(factor.operand, levels=levels)
    if node := given.get("ref"):
        if node.kind == "number":
            raise node.spot.error(
                "R reads a bare number here as a position among the levels. Name the level in "
                f'quotes: ref = "{node.value}".'
            )
        factor = replace(factor, reference=arguments.level(node))
    if node := given.get("contrast"):
        if node.value not in ("Treatment", "treatment", "contr.treatment"):
            raise node.spot.error(
                "Factors always get treatment coding, and type III tests use sum coding by "
                'themselves. Write C(g), or C(g, Treatment("b")) to choose the reference level.'
            )
        if node.children:
            level = arguments.match(node, ("reference",))["reference"]
            factor = replace(factor, reference=arguments.level(level))
    return factor
