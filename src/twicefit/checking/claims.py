"""Read the claims of an analysis file, and recompute them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, get_args

from twicefit.analysis_files.entries import Runner
from twicefit.analysis_files.plan import Plan
from twicefit.formulas.errors import InputError, nearest
from twicefit.keywords import configured
from twicefit.output import Output
from twicefit.reporting.document import Figure
from twicefit.stored import blaming
from twicefit.validation.checks.arithmetic import Steps, expression, value_at
from twicefit.validation.checks.claims import Claim, Declared, judge, without_data
from twicefit.validation.checks.outcomes import ClaimsOutcome, Passage
from twicefit.validation.checks.paths import spelled
from twicefit.validation.checks.printed import Printed, printed


@dataclass(frozen=True, kw_only=True)
class _Group:
    """The keys of a [[claims]] table that are not claims."""

    source: str = ""
    of: str | None = None
    figures: tuple[str, ...] = ()
    replicates: int | None = None
    no_data: str | None = None


@dataclass(frozen=True, kw_only=True)
class _Written:
    """The keys of a claim in its long form."""

    printed: tuple[Any, ...] = ()
    value: str | None = None
    right: Any = None
    erratum: str | None = None
    rounded: str | None = None
    mislabelled: str | None = None
    no_data: str | None = None
    replicates: int | None = None
    mc_error: str | None = None


class ClaimsFile:
    """Runs only the analyses that a claim needs, and composes them only for their figures."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._runner = plan, Runner(plan.path.parent)
        self.results: dict[str, Output] = {}
        with blaming(plan.path):
            if not (isinstance(plan.claims, list) and all(type(t) is dict for t in plan.claims)):
                raise InputError("Begin each group of claims with [[claims]], in double brackets.")
            self._groups = [self._read(table, n) for n, table in enumerate(plan.claims, 1)]
        self._numbers = cache(self._run)
        passages = tuple(self._passage(*group) for group in self._groups)
        self.outcome = ClaimsOutcome(
            file=str(plan.path), title=plan.title, about=plan.about, passages=passages
        )

    def figures(self) -> list[list[Figure]]:
        """Return the figures that each passage asks to have redrawn."""
        drawn = []
        for group, _ in self._groups:
            result = self.results.get(group.of or "")
            with blaming(f"{self._plan.path}, {group.source}"):
                drawn.append([result._find(key, Figure) for key in group.figures] if result else [])
        return drawn

    def _read(self, table: dict[str, Any], number: int) -> tuple[_Group, list[Claim]]:
        names = list(self._plan.entries)
        with blaming(f"group {number} of [[claims]]"):
            group = configured(_Group, {key: table.get(key) for key in vars(_Group())})
            if not group.source.strip():
                raise InputError('It has no source. Say where it is printed: source = "Table 2"')
            rest = {key: value for key, value in table.items() if key not in vars(group)}
            claims = list(_claims(rest, (), group))
            if not claims:
                raise InputError('It claims nothing. Add a line such as: fit.r_squared = ".16"')
            if group.of is None and any(claim.declared != "no_data" for claim in claims):
                if len(names) != 1:
                    remedy = f'Add: of = "{names[0]}"' if names else "Add a model to the file."
                    raise InputError(f"It does not say which analysis it is about. {remedy}")
                group = replace(group, of=names[0])
            if group.of is not None and group.of not in names:
                remedy = nearest(group.of, names, kind="analyses")
                raise InputError(f"There is no analysis {group.of!r}. {remedy}")
        return group, claims

    def _run(self, name: str) -> Mapping[str, Any]:
        with blaming(self._plan.place(name)):
            self.results[name] = self._runner.run(self._plan.entries[name])
            return self.results[name].to_dict()

    def _passage(self, group: _Group, claims: list[Claim]) -> Passage:
        lacking = None if group.of is None else self._runner.lacking(self._plan.entries[group.of])
        judgements = []
        for claim in claims:
            if group.of is None or lacking or claim.declared == "no_data":
                judgements.append(without_data(claim))
                continue
            numbers = self._numbers(group.of)
            with blaming(f"{self._plan.path}, {group.source}"):
                judgements.append(judge(claim, numbers))
        return Passage(source=group.source, judgements=tuple(judgements), lacking=lacking)


def _claims(table: Mapping[str, Any], above: Steps, group: _Group) -> Iterator[Claim]:
    for key, value in table.items():
        steps = (*above, key)
        is_long = isinstance(value, dict) and value.keys() & {"printed", "right", "erratum"}
        if isinstance(value, dict) and value and not is_long:
            yield from _claims(value, steps, group)
            continue
        with blaming(spelled(steps)):
            written = configured(_Written, value if is_long else {"printed": value})
            yield from _expanded(written, steps, group)


def _expanded(written: _Written, steps: Steps, group: _Group) -> Iterator[Claim]:
    written = replace(written, no_data=written.no_data or group.no_data)
    kinds = [kind for kind in get_args(Declared) if getattr(written, kind) is not None]
    if not written.printed:
        raise InputError('The printed value is missing. Add it: printed = "0.25"')
    if len(kinds) > 1:
        raise InputError(f"It is declared as both {kinds[0]} and {kinds[1]}. Keep one.")
    declared = kinds[0] if kinds else None
    reason = getattr(written, declared).strip() if declared else ""
    if declared and reason.upper() in ("", "TRUE", "FALSE"):
        raise InputError(f'{declared} needs its reason. Write it as {declared} = "the reason".')
    if (written.right is None) == (declared in ("erratum", "rounded")):
        raise InputError(
            'A known difference needs a reason and the right value. Give erratum = "..." or '
            'rounded = "...", together with right = "0.25".'
        )
    right = None if written.right is None else _as_printed(written.right)
    if right and right.relation:
        raise InputError(f"The right value cannot be a bound, as {right.text!r} is. Give a number.")
    replicates = group.replicates if written.replicates is None else written.replicates
    if replicates is not None and replicates < 1:
        raise InputError(f"replicates is {replicates}. Give a whole number from 1 up.")
    for text in written.printed:
        yield Claim(
            steps=steps,
            printed=_as_printed(text),
            value=value_at(steps) if written.value is None else expression(written.value),
            declared=declared,
            reason=reason,
            right=right,
            replicates=replicates,
            mc_error=None if written.mc_error is None else expression(written.mc_error),
        )


def _as_printed(value: Any) -> Printed:
    if isinstance(value, float):
        raise InputError(
            f'Without quotes, {value!r} loses its trailing zeros. Write it as printed: "{value!r}".'
        )
    return printed(str(value))
