"""Read an analysis file into entries, each with the shared options that concern it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from twicefit.comparison_options import StudyTableOptions
from twicefit.formulas.common.errors import InputError, nearest, some
from twicefit.formulas.common.keywords import configured
from twicefit.formulas.common.locations import is_file_name, located
from twicefit.options import Options

from .claims import ClaimGroups, read_claims
from .entries import MODEL, READING, RECORDS, Entry, Sharing, keys_of
from .loading import blaming, load_toml
from .migration import migrated_keywords, with_textbook_errors
from .outputs import confined

_SECTIONS = {"models" if kind == MODEL else kind: kind for kind in RECORDS}
_BY_COLUMN = ("label", "unit", "reference")
_ONLY_AT_TOP = ("outputs", "about", "claims", "same_rows")
_GATHERED = ("where", "define", "scale")
"""A model's own join those of the file."""


@dataclass(frozen=True, kw_only=True)
class _Heading:
    title: str | None = None
    about: str = ""
    outputs: tuple[str, ...] = ()
    same_rows: bool = False


@dataclass(frozen=True, kw_only=True)
class Plan:
    path: Path
    title: str | None
    about: str
    entries: Mapping[str, Entry]
    outputs: tuple[str, ...]
    claims: ClaimGroups
    comparisons: Mapping[str, StudyTableOptions] | None
    """The tables of models side by side, by key. None leaves them to the chapter."""
    overrides: Mapping[str, Any]

    def place(self, name: str) -> str:
        return f"{self.path}, analysis {name!r}" if len(self.entries) > 1 else str(self.path)

    def output_paths(self) -> tuple[Path, ...]:
        with blaming(self.path):
            return tuple(confined(name, self.path.parent) for name in self.outputs)


def read_plan(path: Path, overrides: Mapping[str, Any]) -> Plan:
    """`overrides` are options for every model, which win over the file's."""
    with blaming(path):
        own = ["format", "claims", "compare", *vars(_Heading()), *_SECTIONS]
        file_keys = [*vars(_Heading()), *keys_of(MODEL)]
        top = _known(load_toml(path), [*own, *keys_of(MODEL)])
        given = _given(overrides)
        if "title" in given:
            top["title"] = given.pop("title") or None
        heading = configured(_Heading, {key: top.get(key) for key in vars(_Heading())})
        tables = _tables(top)
        for kind, table in tables.values():
            if kind == MODEL and len(tables) == 1 and heading.title:
                table["title"] = heading.title
        shared = {key: value for key, value in top.items() if key not in own}
        if top.get("compare") and str(given.get("style", top.get("style"))).lower() == "course":
            raise InputError(
                "Worked answers have no [compare]. Remove it, or choose another style."
            )
        return Plan(
            path=path,
            title=heading.title,
            about=heading.about,
            entries=_entries(tables, shared, given, top, same_rows=heading.same_rows),
            outputs=heading.outputs,
            claims=read_claims(top.get("claims", []), list(tables), file_keys),
            comparisons=_comparisons(top.get("compare"), tables),
            overrides=overrides,
        )


def _given(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """As in `fit`, None is an option that was not given, and paths start at the working folder."""
    given = {k: v for k, v in _known(overrides, vars(Options())).items() if v is not None}
    if given.get("predict", False) is not False:
        given["predict"] = [
            str(located(str(case)).absolute()) if is_file_name(case, Path()) else case
            for case in configured(Options, {"predict": given["predict"]}).predict
        ]
    return given


def _known(table: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    known: dict[str, Any] = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in keys:
            raise InputError(f"There is no key {key!r}. {nearest(name, keys, kind='keys')}")
        if name in known:
            raise InputError(f"{name!r} is given twice. Keep one.")
        if name == "data" and not isinstance(value, str | dict):
            raise InputError("'data' must be a file's name, or a table of columns.")
        if name in _BY_COLUMN and value is not False:
            configured(Options, {name: value})
        if name in _GATHERED and value is not False:
            value = getattr(configured(Options, {name: value}), name)
        known[name] = value
    return known


def _tables(top: Mapping[str, Any]) -> dict[str, tuple[str, dict[str, Any]]]:
    """Return each entry's kind and own keys by its name, in the order of the file."""
    tables: dict[str, tuple[str, dict[str, Any]]] = {}
    if "formula" in top and "models" not in top:
        tables[MODEL] = MODEL, {}
    for section in (key for key in top if key in _SECTIONS):
        named = top[section]
        if not (isinstance(named, dict) and all(isinstance(t, dict) for t in named.values())):
            raise InputError(f"Each of {section!r} needs a name. Begin it with [{section}.NAME].")
        for name, table in named.items():
            if name in tables:
                raise InputError(f"Two analyses are called {name!r}. Give each its own name.")
            try:
                tables[name] = _SECTIONS[section], _known(table, keys_of(_SECTIONS[section]))
            except InputError as error:
                stray = some(repr(key) for key in _ONLY_AT_TOP if key in table)
                hint = f" Move {stray} above the first heading in brackets." if stray else ""
                raise InputError(f"[{section}.{name}]: {error}{hint}") from None
    return tables


def _comparisons(
    section: Any, tables: Mapping[str, tuple[str, Any]]
) -> dict[str, StudyTableOptions] | None:
    if section is None:
        return None
    if section is False:
        return {}
    if not isinstance(section, dict):
        raise InputError("'compare' is a section, [compare] or [compare.NAME], or else false.")
    named = {"comparison": section}
    if section and all(isinstance(v, dict) and k != "controls" for k, v in section.items()):
        named = {f"{name}.comparison": table for name, table in section.items()}
    models = [name for name, (kind, _) in tables.items() if kind == MODEL]
    if len(models) < 2:
        raise InputError("[compare] needs two models or more. Begin each with [models.NAME].")
    found = {key: configured(StudyTableOptions, table) for key, table in named.items()}
    for name in (name for each in found.values() for name in each.models):
        if name not in models:
            remedy = nearest(name, models, kind="models")
            raise InputError(f"[compare] names {name!r}, which is no model. {remedy}")
    return {key: replace(each, models=each.models or tuple(models)) for key, each in found.items()}


def _entries(
    tables: Mapping[str, tuple[str, dict[str, Any]]],
    shared: Mapping[str, Any],
    given: Mapping[str, Any],
    top: Mapping[str, Any],
    *,
    same_rows: bool,
) -> dict[str, Entry]:
    entries, unused = {}, {*shared, *given}
    for name, (kind, table) in tables.items():
        wanted = _inherited(kind, table)
        unused -= wanted
        keywords = _merged(
            {key: value for key, value in shared.items() if key in wanted},
            table,
            {key: value for key, value in given.items() if key in wanted},
        )
        if top["format"] == 1:
            keywords = migrated_keywords(kind, keywords, has_data="data" in keywords)
        elif kind == MODEL and top.get("claims"):
            keywords = with_textbook_errors(keywords)
        entries[name] = Entry(kind=kind, data=keywords.pop("data", None), keywords=keywords)
    if unused:
        raise InputError(
            f"No analysis uses {some(map(repr, sorted(unused)))}. Add a model, as "
            'formula = "y ~ x", or remove what is not needed.'
        )
    models = {name: entry for name, entry in entries.items() if entry.kind == MODEL}
    peers = tuple(models.values())
    for key, default in (("style", Options.style), ("page", Options.page)):
        if len({str(each.keywords.get(key, default)).lower() for each in peers}) > 1:
            raise InputError(f"A report has one {key!r}. Give it once, at the top of the file.")
    for name, entry in models.items():
        _, own = tables[name]
        sharing = Sharing(
            keys={
                option: entry.keywords[option].keys() - (own.get(option) or {})
                for option in _BY_COLUMN
                if option in entry.keywords
            },
            models=peers,
            reads_shared_data=entry.data in (shared.get("data"), peers[0].data),
            same_rows=same_rows,
        )
        entries[name] = replace(entry, sharing=sharing)
    return entries


def _inherited(kind: str, table: Mapping[str, Any]) -> set[str]:
    if kind == MODEL:
        return set(keys_of(MODEL))
    samples_data = kind == "simulate" and "formula" in table
    reading = ["data", *READING] if samples_data or "data" in table else []
    return {"level", "seed", *reading}.intersection(keys_of(kind))


def _merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win. Tables and conditions are gathered, and `false` undoes an earlier value."""
    merged: dict[str, Any] = {}
    for layer in layers:
        _drop_rival_errors(merged, layer)
        for key, value in layer.items():
            if value is False:
                merged.pop(key, None)
            elif key == "where":
                merged[key] = (*merged.get(key, ()), *value)
            elif key in (*_BY_COLUMN, *_GATHERED):
                merged[key] = {**merged.get(key, {}), **value}
            else:
                merged[key] = value
    return merged


def _drop_rival_errors(earlier: dict[str, Any], layer: Mapping[str, Any]) -> None:
    """Clusters undo earlier errors of another kind, and such errors undo earlier clusters."""
    is_clustered = str(layer.get("se", earlier.get("se"))).lower() in ("cr1", "cr2")
    if layer.get("se") or layer.get("se") is False:
        earlier.pop("lags", None)
    if layer.get("se") and not is_clustered:
        earlier.pop("cluster", None)
    if (layer.get("cluster") and not is_clustered) or (
        layer.get("cluster") is False and is_clustered
    ):
        earlier.pop("se", None)
        earlier.pop("lags", None)
