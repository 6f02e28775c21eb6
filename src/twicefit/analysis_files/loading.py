"""Load the files that twicefit keeps for later: analysis files and JSON reports."""

import json
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from twicefit import __version__
from twicefit.formulas.common.errors import InputError, nearest
from twicefit.output import JSON_FORMAT

from .migration import migrated_report

TOML_FORMAT = 2


def load_toml(path: Path) -> dict[str, Any]:
    try:
        loaded = tomllib.loads(read_bytes(path).decode("utf-8-sig"))
        # Dates become text, as they would be in a data file or on the command line.
        content: dict[str, Any] = json.loads(json.dumps(loaded, default=str))
    except UnicodeDecodeError:
        raise InputError("The text is not UTF-8. Save the file again in that encoding.") from None
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'This is not valid TOML: {error}. Write each key once, as key = "text", in straight '
            "quotes, and with / in paths."
        ) from None
    _check_format(content.get("format"), TOML_FORMAT, f"Begin it with: format = {TOML_FORMAT}")
    return content


def load_json(path: Path) -> dict[str, Any]:
    raw = read_bytes(path)
    try:
        content = json.loads(raw)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not valid JSON: {error}. Write the report again.") from None
    found = content.get("format") if isinstance(content, dict) else None
    _check_format(found, JSON_FORMAT, "Give a JSON report that twicefit wrote.")
    return migrated_report(content) if found == 1 else dict(content)


def read_bytes(path: Path) -> bytes:
    try:
        if not path.is_file():
            names = sorted(p.name for p in path.parent.iterdir()) if path.parent.is_dir() else []
            raise InputError(
                f"There is no such file. {nearest(path.name, names, kind='files there')}"
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"It cannot be opened: {error.strerror}. Check the file.") from None


@contextmanager
def blaming(place: object) -> Iterator[None]:
    """Begin the message of any refusal with the place that caused it."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise


def _check_format(found: Any, newest: int, remedy: str) -> None:
    if type(found) is not int or found < 1:
        raise InputError(f"The file has no format number. {remedy}")
    if found > newest:
        raise InputError(
            f"The file has format {found}, and twicefit {__version__} reads up to format {newest}. "
            "Upgrade twicefit."
        )
