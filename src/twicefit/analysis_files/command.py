"""The command that a chapter prints, by which a reader runs its analysis file again."""

import shlex
from collections.abc import Mapping
from pathlib import Path

from twicefit.formulas.common.keywords import as_flags, configured
from twicefit.formulas.common.locations import is_file_name, printable_name
from twicefit.new_cases import needed_text
from twicefit.options import Options
from twicefit.output import Output
from twicefit.result import Result

from .plan import Plan


def command(plan: Plan, results: Mapping[str, Output]) -> str:
    """Return a call from Python where the command has no way to say it, as with `se=False`.

    New cases that were given as a table are named and not shown.
    """
    given = {key.replace("-", "_"): value for key, value in plan.overrides.items()}
    given = {key: value for key, value in given.items() if value is not None}
    options = configured(Options, {k: value for k, value in given.items() if value is not False})
    shown = {
        key: False if value is False else getattr(options, key) for key, value in given.items()
    }
    name = printable_name(str(plan.path))
    typed = [case for case in options.predict if isinstance(case, str)]
    if len(typed) < len(options.predict) or any(value is False for value in given.values()):
        keywords = [
            "predict=predict" if key == "predict" and value else f"{key}={value!r}"
            for key, value in shown.items()
        ]
        return ",\n    ".join([f"twicefit.run({name!r}", *keywords]) + ")"
    if typed:
        problems = [each._problem for each in results.values() if isinstance(each, Result)]
        needed = {name for each in problems for name in each.columns_used}
        shown["predict"] = [
            printable_name(case) if is_file_name(case, Path()) else needed_text(case, needed)
            for case in typed
        ]
    return " \\\n    ".join([shlex.join(["twicefit", "report", name]), *as_flags(shown)])
