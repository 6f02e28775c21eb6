"""What the other models of a file mean for one model's options."""

from collections.abc import Callable, Set
from dataclasses import replace
from typing import Any

from twicefit.formulas.common.errors import InputError
from twicefit.formulas.data.table import Table
from twicefit.formulas.language.tokens import unmistakable
from twicefit.formulas.language.trees import variable_text
from twicefit.options import Options

from .entries import READING, Entry, Sharing
from .usage import Usage

_CHOOSING_ROWS = ("where", "define", "scale", "duplicates", *READING)


class SharedOptions:
    def __init__(self, opened: Callable[[Entry], tuple[str, Table, Options]]) -> None:
        """`opened` gives a model's formula, table and own options."""
        self._opened = opened
        self._usages: dict[Entry, Usage] = {}

    def settled(self, options: Options, model: Entry, sharing: Sharing) -> Options:
        if sharing.same_rows:
            options = self._with_others_variables(options, model, sharing)
        return self._without_others_keys(options, model, sharing)

    def _without_others_keys(self, options: Options, model: Entry, sharing: Sharing) -> Options:
        """Keep a shared label or reference level from a model that does not use its column.

        One that no model uses stays with those that read the shared data, to be refused there if
        it is mistyped.
        """
        changes: dict[str, Any] = {}
        for option, keys in sharing.keys.items():
            idle = self._unused(keys, option, model)
            unclaimed = idle if sharing.reads_shared_data else set()
            for other in sharing.models:
                try:
                    unclaimed = self._unused(unclaimed, option, other)
                except InputError:
                    # It may be the one that uses them; its own run says what is wrong.
                    unclaimed = set()
            dropped = idle - unclaimed
            if sharing.same_rows and option != "reference":  # The Method names any model's gaps.
                dropped -= {name for peer in self._peers(model) for name in peer.columns}
            changes[option] = {
                k: v for k, v in getattr(options, option).items() if k not in dropped
            }
        return replace(options, **changes)

    def _unused(self, keys: Set[str], option: str, model: Entry) -> set[str]:
        if not keys:
            return set()
        return {key for key in keys if not self._usage(model).concerns(option, key)}

    def _with_others_variables(self, options: Options, model: Entry, sharing: Sharing) -> Options:
        """Require a value of whatever the other models use."""
        own = self._usage(model).variables
        _, table, _ = self._opened(model)
        complete = list(options.complete)
        for other in (each for each in sharing.models if each.data == model.data):
            try:
                usage = self._usage(other)
                _, _, theirs = self._opened(other)
            except InputError:  # Its own run says what is wrong.
                continue
            for key in _CHOOSING_ROWS:
                if getattr(theirs, key) != getattr(options, key):
                    raise InputError(
                        f"same_rows gives the models one sample, but they differ in {key!r}. Give "
                        "it once, at the top of the file, or remove same_rows."
                    )
            absent = (each for each in usage.variables if each not in own)
            complete += [unmistakable(variable_text(each), table.names) for each in absent]
        return replace(options, complete=tuple(dict.fromkeys(complete)))

    def _peers(self, model: Entry) -> list[Usage]:
        """Return the usages of the models that share this one's data, as far as they are known."""
        return [usage for other, usage in self._usages.items() if other.data == model.data]

    def _usage(self, model: Entry) -> Usage:
        if model not in self._usages:
            self._usages[model] = Usage.of(*self._opened(model))
        return self._usages[model]
