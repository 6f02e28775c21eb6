"""What the calculators' results share: a record of the call that made them."""

from pathlib import Path
from typing import Any, Self

from twicefit.formulas.common.keywords import changed
from twicefit.formulas.data.table import Source
from twicefit.output import Output, jsonable


class Calculation(Output):
    def recorded(self, kind: str, *records: Any, source: Source | None = None, **more: Any) -> Self:
        """Keep the keywords that would repeat the call: `more`, and what `records` have set."""
        self._kind, self._source = kind, source
        self._keywords = more
        for record in records:
            self._keywords |= changed(record)
        return self

    def _inputs(self) -> tuple[Path, ...]:
        return (self._source.path,) if self._source and self._source.path else ()

    def _json(self, folder: Path) -> dict[str, Any]:
        from twicefit.provenance import stored_provenance

        record = stored_provenance(self._source, self._keywords, folder)
        return {**super()._json(folder), "kind": self._kind, **jsonable(record)}
