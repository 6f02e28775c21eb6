"""Arithmetic on results, such as "10 * coefficients.age.estimate". Nothing is ever executed."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from typing import Any, TypeAlias

from twicefit.formulas.common.errors import InputError
from twicefit.validation.json_paths import PATH, split

Steps: TypeAlias = tuple[str, ...]

_LONGEST = 400
_FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "abs": abs,
    "exp": Decimal.exp,
    "log": Decimal.ln,
    "sqrt": Decimal.sqrt,
}
_OPERATORS: dict[type, Callable[..., Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_TOKEN = re.compile(
    rf"(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{{1,4}})?)"
    rf"|(?P<function>{'|'.join(_FUNCTIONS)})(?=\s*\()|(?P<path>{PATH})"
)


@dataclass(frozen=True)
class ClaimedValue:
    tree: ast.expr
    operands: Mapping[str, Decimal | Steps]
    """The numbers and paths, by the names that stand for them in the tree."""

    @property
    def paths(self) -> list[Steps]:
        return list(dict.fromkeys(o for o in self.operands.values() if isinstance(o, tuple)))

    def of(self, values: Mapping[Steps, Decimal]) -> Decimal | None:
        """Return None where the arithmetic is undefined.

        >>> expression("-fit.sigma^2 / sqrt(4)").of({("fit", "sigma"): Decimal(3)})
        Decimal('-4.5')
        """

        def value(node: Any) -> Decimal:
            if isinstance(node, ast.Name):
                operand = self.operands[node.id]
                return values[operand] if isinstance(operand, tuple) else operand
            if isinstance(node, ast.Call):
                return _FUNCTIONS[node.func.id](value(node.args[0]))  # type: ignore[attr-defined]
            parts = [node.left, node.right] if isinstance(node, ast.BinOp) else [node.operand]
            return _OPERATORS[type(node.op)](*map(value, parts))

        try:
            with localcontext(Context(prec=34, Emax=300)):
                result = +value(self.tree)
        except ArithmeticError:
            return None
        return result if result.is_finite() else None


def value_at(steps: Steps) -> ClaimedValue:
    return ClaimedValue(ast.Name("_0"), {"_0": steps})


def expression(text: str) -> ClaimedValue:
    operands: dict[str, Decimal | Steps] = {}

    def named(token: re.Match[str]) -> str:
        if token["function"]:
            return token[0]
        name = f"_{len(operands)}"
        operands[name] = split(token[0]) if token["path"] else Decimal(token[0])
        return f" {name} "

    def is_allowed(node: ast.expr) -> bool:
        match node:
            case ast.Name(id=name):
                return name in operands
            case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]):
                return name in _FUNCTIONS and is_allowed(argument)
            case ast.BinOp(left=left, op=op, right=right):
                return type(op) in _OPERATORS and is_allowed(left) and is_allowed(right)
            case ast.UnaryOp(op=op, operand=operand):
                return type(op) in _OPERATORS and is_allowed(operand)
        return False

    if len(text) > _LONGEST:
        raise InputError(f"The arithmetic is longer than {_LONGEST} characters. Shorten it.")
    plain = " ".join(_TOKEN.sub(named, text).replace("^", "**").replace("−", "-").split())
    try:
        if re.fullmatch(r"[-+*/()\w ]+", plain) and is_allowed(
            tree := ast.parse(plain, mode="eval").body
        ):
            return ClaimedValue(tree, operands)
    except SyntaxError:
        pass
    raise InputError(
        f"{text!r} is not arithmetic on results. Use paths, numbers, + - * / ^, brackets, and "
        f'{", ".join(_FUNCTIONS)}, as in "10 * coefficients.age.estimate".'
    )
