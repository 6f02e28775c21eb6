"""Read the [[claims]] of an analysis file."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias, get_args

from twicefit.formulas.common.errors import InputError, nearest
from twicefit.formulas.common.keywords import configured
from twicefit.validation.claims.arithmetic import Steps, expression, value_at
from twicefit.validation.claims.judgement import Claim, Declared
from twicefit.validation.claims.printed import Printed, printed
from twicefit.validation.json_paths import spelled

from .loading import blaming


@dataclass(frozen=True, kw_only=True)
class ClaimGroup:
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


ClaimGroups: TypeAlias = list[tuple[ClaimGroup, list[Claim]]]


def read_claims(tables: Any, names: list[str], file_keys: Collection[str]) -> ClaimGroups:
    """`names` are the file's analyses, and `file_keys` the keys that belong at its top."""
    if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        raise InputError("Begin each group of claims with [[claims]], in double brackets.")
    groups = []
    for number, table in enumerate(tables, 1):
        with blaming(f"group {number} of [[claims]]"):
            for key in (key for key in table if key.replace("-", "_") in file_keys):
                if not _is_long(table[key]):
                    raise InputError(
                        f"{key!r} is a setting, not a claim. Move it above the first heading in "
                        "brackets."
                    )
            groups.append(_group(table, names))
    return groups


def _group(table: Mapping[str, Any], names: list[str]) -> tuple[ClaimGroup, list[Claim]]:
    group = configured(ClaimGroup, {key: table.get(key) for key in vars(ClaimGroup())})
    if not group.source.strip():
        raise InputError('It has no source. Say where it is printed: source = "Table 2"')
    claims = list(_claims({k: v for k, v in table.items() if k not in vars(group)}, (), group))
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


def _is_long(value: Any) -> bool:
    """Tell a claim in its long form from a table of claims, where `value` may be a result."""
    marks = vars(_Written()).keys() - {"value"}
    return isinstance(value, dict) and any(not isinstance(value.get(k, {}), dict) for k in marks)


def _claims(table: Mapping[str, Any], above: Steps, group: ClaimGroup) -> Iterator[Claim]:
    for key, value in table.items():
        steps = (*above, key)
        is_long = _is_long(value)
        if isinstance(value, dict) and value and not is_long:
            yield from _claims(value, steps, group)
            continue
        with blaming(spelled(steps)):
            written = configured(_Written, value if is_long else {"printed": value})
            yield from _expanded(written, steps, group)


def _expanded(written: _Written, steps: Steps, group: ClaimGroup) -> Iterator[Claim]:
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
