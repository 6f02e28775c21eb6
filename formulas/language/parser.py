"""Tokens to a tree with R's precedence. What the tree means is decided elsewhere."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .limits import MAX_NESTING
from .tokens import Spot, Token

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=", "=")
_LEVELS = (("~",), ("|",), ("&",), COMPARISONS, ("+", "-"), ("*", "/"), ("%in%",), (":",), ("^",))
_PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols}
OPERATORS = (*_PRECEDENCE, "!")


@dataclass(frozen=True)
class Node:
    kind: str
    """A token's kind, or one of chain, unary, group, call, keyword, list, index."""
    value: str
    """A token's value, a chain's first operator, a function's name, a keyword or a subscript."""
    spot: Spot
    children: tuple["Node", ...] = ()
    operators: tuple[str, ...] = ()
    """Those between a chain's children. A chain is flat, so a long sum is not a deep tree."""

    def is_chain(self, *operators: str) -> bool:
        return self.kind == "chain" and self.value in operators


def parse(tokens: Sequence[Token], *, separators: Sequence[str] = ()) -> list[Node]:
    """Parse one expression, or several with `separators` between them."""
    parser = _Parser(tokens)
    nodes = [parser.expression()]
    while parser.accept(*separators) and parser.next.kind != "end":
        nodes.append(parser.expression())
    if parser.next.kind != "end":
        raise parser.unexpected()
    return nodes


class _Parser:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self._position = 0
        self._nesting = 0

    @property
    def next(self) -> Token:
        return self._tokens[self._position]

    def accept(self, *symbols: str) -> bool:
        found = self.next.is_symbol(*symbols)
        if found:
            self._position += 1
        return found

    def expression(self, lowest: int = 0) -> Node:
        node = self._operand()
        while self.next.kind == "symbol" and _PRECEDENCE.get(self.next.value, -1) >= lowest:
            level = _PRECEDENCE[self.next.value]
            children, operators = [node], []
            while self.next.is_symbol(*_LEVELS[level]):
                operators.append(self._take().value)
                is_power = operators[0] == "^"
                children.append(self._nested(level) if is_power else self.expression(level + 1))
            spot = node.spot.to(children[-1].spot)
            node = Node("chain", operators[0], spot, tuple(children), tuple(operators))
        return node

    def unexpected(self) -> Exception:
        token = self.next
        if token.is_symbol(")", "]"):
            return token.spot.error(f"This {token.value!r} closes nothing. Check the brackets.")
        if re.fullmatch(r"\d,\d", token.spot.source[token.spot.start - 1 : token.spot.end + 1]):
            return token.spot.error("',' cannot stand here. Write a number as 2.5 or 1200.")
        if token.is_symbol(",", ";"):
            return token.spot.error(f"{token.value!r} cannot stand here. Join terms with '+'.")
        if token.value.lower() in ("and", "or", "not"):
            return token.spot.error("Write '&' for and, '|' for or, and '!' for not.")
        return token.spot.error(
            f"An operator such as '+' is missing before {token.spot.excerpt!r}. If this is all one "
            "name, check its spelling and put it in backticks."
        )

    def _take(self) -> Token:
        self._position += 1
        return self._tokens[self._position - 1]

    def _nested(self, lowest: int = 0) -> Node:
        if self._nesting == MAX_NESTING:
            raise self.next.spot.error(
                f"Brackets, signs and powers are nested more than {MAX_NESTING} deep, which is the "
                "limit. Compute this part as a column of the data."
            )
        self._nesting += 1
        node = self.expression(lowest)
        self._nesting -= 1
        return node

    def _operand(self) -> Node:
        token = self._take()
        if token.is_symbol("+", "-", "!"):
            operand = self._nested(_PRECEDENCE["<" if token.value == "!" else "^"])
            return Node("unary", token.value, token.spot.to(operand.spot), (operand,))
        if token.is_symbol("("):
            inner = self._nested()
            return Node("group", "", token.spot.to(self._close(token, ")")), (inner,))
        if token.is_symbol("["):
            return self._items("list", token, token, "]")
        if token.kind == "end":
            raise token.spot.error("The text ends too soon. Add a name or a number here.")
        if token.is_symbol("&", "|") and token.spot.before.endswith(token.value):
            raise token.spot.error(f"Write one {token.value!r}, not two.")
        if token.kind == "symbol":
            raise token.spot.error(f"A name or a number is missing before {token.value!r}.")
        node = Node(token.kind, token.value, token.spot)
        if token.kind == "name" and self.next.is_symbol("("):
            node = self._items("call", token, self._take(), ")")
        return self._subscripted(node) if self.next.is_symbol("[") else node

    def _items(self, kind: str, first: Token, opening: Token, closing: str) -> Node:
        items: list[Node] = []
        while self.next.kind != "end" and not self.next.is_symbol(closing):
            if items and not self.accept(","):
                break
            items.append(self._argument())
        return Node(kind, first.value, first.spot.to(self._close(opening, closing)), tuple(items))

    def _argument(self) -> Node:
        if self.next.kind != "name" or not self._tokens[self._position + 1].is_symbol("="):
            return self._nested()
        keyword, _ = self._take(), self._take()
        value = self._nested()
        return Node("keyword", keyword.value, keyword.spot.to(value.spot), (value,))

    def _subscripted(self, node: Node) -> Node:
        opening = self._take()
        while self.next.kind != "end" and not self.next.is_symbol("]"):
            self._take()
        closing = self._close(opening, "]")
        subscript = closing.source[opening.spot.end : closing.start].strip()
        return Node("index", subscript, node.spot.to(closing), (node,))

    def _close(self, opening: Token, closing: str) -> Spot:
        if self.next.is_symbol(closing):
            return self._take().spot
        if self.next.kind == "end":
            raise opening.spot.error(f"This {opening.value!r} is never closed. Add {closing!r}.")
        raise self.unexpected()
