"""Find the results in a table: one for each row of each model."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from .content import CAPTION, SPANNED, SUPERSCRIPTS, CellGrid, GridRow, Place, Prose
from .cues import cues_in
from .headings import ColumnHeading, models_in, names_a_statistic
from .notation import (
    COMMA_NUMBER,
    LIMITS,
    LONGEST_NAME,
    NUMBER,
    RELATION,
    Numeral,
    Role,
    by_role,
    degrees_of_freedom,
    number,
    plain,
    symbol_ending,
)
from .results import ESTIMATES, PrintedResult
from .sentences import results_in

_MARKS = rf"[ *†‡§#+a-f,{SUPERSCRIPTS}]{{0,9}}"
_CELL = re.compile(
    rf"(?:[pP] ?)?(?P<relation>{RELATION})? ?(?P<number>{COMMA_NUMBER}|{NUMBER}){_MARKS}"
    rf"(?:[(\[] ?(?P<bracket>[^()\[\]]{{1,50}}?) ?[)\]]|± ?(?P<margin>{NUMBER}))?{_MARKS}\.?"
)
_INTERVAL_CELL = re.compile(rf"[(\[]? ?{LIMITS} ?[)\]]?{_MARKS}")
_BRACKETED = re.compile(rf"[(\[][^()\[\]]{{1,50}}[)\]]{_MARKS}")
_STAR_KEY = re.compile(
    r"(?<!\*)(\*{1,4})[ ,:=]{0,3}(?:[A-Za-z]{2,12} ){0,4}?[pP](?:[- ]values?)? ?[<≤] ?(0?\.\d{1,6})"
)
_ERROR_ROW = re.compile(r"(?i)(?:errors?|residuals?|within(?:[- ]groups?)?)\b")
_ERROR_DF = re.compile(r"(?i)(?:error|residual) df = (\d[\d,]{0,11}(?:\.\d{1,3})?)(?<!,)")
_SAMPLE_SIZE = re.compile(r"\b[Nn] ?= ?(\d{1,3}(?:,\d{3}){1,3}|\d{1,9})")
_OF_THE_FIT: frozenset[Role | None] = frozenset(
    {"r_squared", "adj_r_squared", "delta_r_squared", "statistic", "n", "df", "df_error", "p"}
)
_NOT_A_TERM = re.compile(
    r"(?i)(?:observations|num\.? ?obs|no\. of|number of obs|[AB]IC|log[- ]?lik|-2 ?l|deviance|rmse|"
    r"residual (?:std|sd)|.{0,16}R ?(?:²|2|-?squared))"
)
_LONGEST_CELL = 90
_LONGEST_ABOUT = 3000


def results_of(grid: CellGrid, part: int = 0) -> Iterator[PrintedResult]:
    across = [row.cells[0] for row in grid.rows if _is_one_cell(row)]
    caption = grid.caption
    if not CAPTION.match(caption) and across and CAPTION.match(across[0]):
        caption = " ".join(across[:2])
    about = plain(" ".join([caption[:_LONGEST_ABOUT], *across[-4:], grid.note])[:_LONGEST_ABOUT])
    name = table_name(caption)
    rows = [replace(row, position=position) for position, row in enumerate(grid.rows)]
    for head, body in _sections(rows):
        width = max(len(row.cells) for row in (*head, *body))
        for columns in models_in([row.cells for row in head], width, about):
            model = _Model(columns, name, about, is_unsure=grid.is_from_layout)
            yield from model.results(with_brackets_joined(body), part)
    if not grid.is_from_layout:
        for row in rows:
            for cell in row.cells:
                place = row_place(row, name, "" if cell is row.cells[0] else row.cells[0])
                for result in results_in(Prose(cell, place)) if len(cell) > 5 else ():
                    subject = f"{row.cells[0][:200]} {result.subject}"
                    yield replace(result, subject=subject, position=(part, row.position))


def table_name(caption: str) -> str:
    return found[1].rstrip(".") if (found := CAPTION.match(caption)) else "table"


def _is_one_cell(row: GridRow) -> bool:
    return bool(row.cells) and all(cell in ("", SPANNED) for cell in row.cells[1:])


def _has_figures(row: GridRow) -> bool:
    cells = [plain(cell) for cell in row.cells[1:] if 0 < len(cell) < _LONGEST_CELL]
    figures = [cell for cell in cells if _CELL.fullmatch(cell) or _INTERVAL_CELL.fullmatch(cell)]
    return any(not cell.endswith("%") and not cell.isdigit() for cell in figures) or (
        bool(figures) and len(figures) == len(cells) and bool(row.cells[0])
    )


def _sections(rows: Sequence[GridRow]) -> Iterator[tuple[list[GridRow], list[GridRow]]]:
    """Yield the headings and the rows under them, anew wherever the headings come again."""
    head: list[GridRow] = []
    body: list[GridRow] = []
    for row in rows:
        if _is_one_cell(row):
            if head:
                body.append(row)
        elif _has_figures(row):
            body.append(row)
        elif len(body) < 4 and all(map(_is_one_cell, body)):
            head = [*head[-5:], row]
        elif sum(names_a_statistic(cell[-LONGEST_NAME:]) for cell in row.cells[1:]) >= 2:
            yield head, body
            head, body = [row], []
        else:
            body.append(row)
    if body:
        yield head, body


def with_brackets_joined(rows: Sequence[GridRow]) -> list[GridRow]:
    """Bring up the standard errors that stand on a row of their own."""
    joined: list[GridRow] = []
    for row in rows:
        filled = [cell for cell in row.cells if cell]
        if joined and filled and not row.cells[0] and all(map(_BRACKETED.fullmatch, filled)):
            above = joined.pop()
            below = [*row.cells, *[""] * len(above.cells)]
            cells = (f"{a} {b}".strip(" ")[:200] for a, b in zip(above.cells, below, strict=False))
            row = replace(above, cells=tuple(cells))
        joined.append(row)
    return joined


def row_place(row: GridRow, table: str, label: str, model: str = "") -> Place:
    where = row.place.name if row.place.name.startswith("page") or table == "table" else ""
    parts = [where, table, model[:40], f"row “{label[:50]}”" if label else ""]
    return replace(row.place, name=", ".join(filter(None, parts)))


class _Model:
    """The columns of a table that belong together."""

    def __init__(
        self, columns: Sequence[ColumnHeading], table: str, about: str, *, is_unsure: bool
    ) -> None:
        self._columns, self._table, self._about = columns, table, about
        self._is_unsure = is_unsure
        self._name = next((column.model for column in columns if column.model), "")
        self._test = next((column.symbol.test for column in columns if column.symbol.test), None)
        if any(column.bracket == "statistic" for column in columns):
            self._test = self._test or "t"
        self._stars = _star_key(about)

    def results(self, rows: Sequence[GridRow], part: int) -> Iterator[PrintedResult]:
        first = self._columns[0]
        is_bare = len(self._columns) == 1 and not first.bracket and not first.symbol.dfs
        if is_bare and re.fullmatch(r"[^bβ]", first.symbol.text.strip()):
            return  # A lone "B" or "F" is more likely the name of a group.
        if self._is_unsure and re.search(r"\(\d+\.\d+\)", self._name):
            return  # Rows of figures were taken for headings.
        cues, section = cues_in(f"{self._about} {self._name}"), ""
        has_estimates = any(column.symbol.role in ESTIMATES for column in self._columns)
        read = [(row, *self._values(row)) for row in rows]
        error = self._error_term([(row.cells[0], values) for row, values, _ in read if values])
        fewest_df = PrintedResult.fewest_df
        sizes = [number(size).value for size in _SAMPLE_SIZE.findall(self._about)]
        if sizes and not cues & {"mixed", "robust"}:
            fewest_df = max(fewest_df, min(sizes) / 2 - len(rows))
        for row, values, interval_of in read:
            label = self._label(row)
            if not values:
                section = label if _is_one_cell(row) else section
                continue
            if values.keys() == {"ratio"} and values["ratio"].text == "1":
                continue  # The reference group.
            test, symbol = self._test, symbol_ending(plain(label)[-LONGEST_NAME:])
            is_single = has_estimates and len(values.keys() - {"stars"}) == 1
            if is_single and symbol and symbol.role in _OF_THE_FIT and symbol.text == plain(label):
                values, test = _of_the_fit(symbol.role, symbol.dfs, values), symbol.test
            elif has_estimates and _NOT_A_TERM.match(label) and len(values) <= 2:
                continue
            if (
                "sd" in values
                and values["sd"].text.endswith("%")
                and values.get("mean", values["sd"]).unit == 1
            ):
                continue  # A count and its share, in the columns of the means.
            if self._test == "F" and "statistic" in values:
                values = error | values
            shown = (row.cells[c.position] for c in self._columns if c.position < len(row.cells))
            yield PrintedResult(
                text=" | ".join(cell for cell in (label, *shown) if cell not in ("", SPANNED)),
                place=row_place(row, self._table, label, self._name),
                position=(part, row.position),
                values=values,
                test=test if "statistic" in values else None,
                level=next((column.level for column in self._columns if column.level), None),
                interval_of=interval_of,
                subject=label,
                setting=f"{self._about[:300]} {self._name} {section}",
                cues=cues,
                block=self,
                fewest_df=fewest_df,
                is_unsure=self._is_unsure,
            )

    def _label(self, row: GridRow) -> str:
        cells = (cell for cell in row.cells[:3][: self._columns[0].position] if cell != SPANNED)
        words = [c for n, c in enumerate(cells) if n == 0 or re.match(r"[^\W\d]{2}", c)]
        return " ".join(words).strip()[:200]

    def _values(self, row: GridRow) -> tuple[dict[Role, Numeral], Role | None]:
        values: dict[Role, Numeral] = {}
        owner = interval_of = None
        for column in self._columns:
            cell = plain(row.cells[column.position]) if column.position < len(row.cells) else ""
            found = self._cell(cell, column) if len(cell) < _LONGEST_CELL else {}
            if column.symbol.role not in ("low", "high", "se", "statistic", "p", "df", "sd", "n"):
                owner = column.symbol.role
            if "low" in found and "low" not in values:
                interval_of = owner
            stars = cell.count("*")
            if found and stars in self._stars and column.symbol.role != "r_squared":
                found["stars"] = Numeral("*" * stars, self._stars[stars], 0, "<")
            values = found | values
        if ("low" in values) != ("high" in values):
            values = {role: value for role, value in values.items() if role not in ("low", "high")}
        return values, interval_of

    def _cell(self, cell: str, column: ColumnHeading) -> dict[Role, Numeral]:
        role = column.symbol.role
        is_one_number = re.fullmatch(NUMBER, cell)  # "1,187" is no interval from 1 to 187.
        if (
            role in ("low", "high")
            and not is_one_number
            and (limits := _INTERVAL_CELL.fullmatch(cell))
        ):
            return {"low": number(limits["low"]), "high": number(limits["high"])}
        if role == "df":
            return by_role(degrees_of_freedom(cell.strip("()"), self._test))
        found = _CELL.fullmatch(cell.strip("[](),") if role in ("low", "high", "se") else cell)
        if not found or role is None:
            return {}
        values: dict[Role, Numeral] = {role: number(found["number"], found["relation"] or "=")}
        values |= by_role(column.symbol.dfs)
        inside = found["bracket"] or found["margin"] or ""
        if column.bracket == "df":
            values |= by_role(degrees_of_freedom(inside, self._test))
        elif role in (*ESTIMATES, "unnamed") and (limits := re.fullmatch(LIMITS, inside)):
            values |= {"low": number(limits["low"]), "high": number(limits["high"])}
        elif column.bracket not in (None, "low") and (second := _CELL.fullmatch(inside)):
            assert column.bracket
            values[column.bracket] = number(second["number"], second["relation"] or "=")
        return values

    def _error_term(
        self, rows: Sequence[tuple[str, Mapping[Role, Numeral]]]
    ) -> dict[Role, Numeral]:
        """Return what the table's one error row, or its note, adds to each F."""
        errors = [v for label, v in rows if _ERROR_ROW.match(label) and "statistic" not in v]
        found: dict[Role, Numeral] = {}
        if len(errors) == 1:
            roles: dict[Role, Role] = {"df": "df_error", "mean_sq": "error_mean_sq"}
            found = {new: errors[0][old] for old, new in roles.items() if old in errors[0]}
        stated = _ERROR_DF.search(self._about)
        if stated and len(errors) < 2 and found.get("df_error") != number(stated[1]):
            return {"df_error": number(stated[1])}
        return found


def _of_the_fit(
    role: Role | None, dfs: Sequence[Numeral], values: Mapping[Role, Numeral]
) -> dict[Role, Numeral]:
    """Reread a row such as R² or F, which stands in the column of the estimates."""
    assert role
    return {role if old != "stars" else old: value for old, value in values.items()} | by_role(dfs)


def _star_key(about: str) -> dict[int, float]:
    """Return the p that each number of stars stands for, unless the stars follow their p."""
    stars_follow = re.search(r"[pP] ?< ?0?\.\d{1,6}\*", about)
    if stars_follow and not re.search(r"(?:^|[^\d*])\*+ ?[pP]", about):
        return {}
    pairs = {(len(stars), float(p)) for stars, p in _STAR_KEY.findall(about)}
    key = dict(sorted(pairs))
    is_ordered = list(key.values()) == sorted(key.values(), reverse=True)
    return key if len(key) == len(pairs) and is_ordered else {}
