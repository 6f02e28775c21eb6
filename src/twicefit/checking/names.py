"""What a check's report calls the files, whose outer folders are private."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from twicefit.formulas.common.locations import printable_name
from twicefit.validation.outcomes import CheckOutcome, ClaimsOutcome, ManuscriptOutcome


class FileNames:
    """A path that reports do not print begins instead at the file or folder that was named."""

    def __init__(self, given: Iterable[Path]) -> None:
        home = Path(os.path.expanduser("~"))
        outside = [path for path in given if printable_name(str(path)) != str(path)]
        above = {path if path == home else path.parent for path in outside}
        starts = {f"{form}{os.sep}" for folder in above for form in (folder, folder.absolute())}
        self._hidden = sorted(starts, key=len, reverse=True)
        self._names: dict[str, str] = {}
        self._uses: Counter[str] = Counter()

    def of(self, file: str) -> str:
        """Number the files that would otherwise have one name."""
        if file not in self._names:
            name = self._shortened(file)
            self._uses[name] += 1
            self._names[file] = name if self._uses[name] == 1 else f"{name} ({self._uses[name]})"
        return self._names[file]

    def told(self, outcome: CheckOutcome) -> CheckOutcome:
        file = self.of(outcome.file)
        if isinstance(outcome, ManuscriptOutcome):
            against = outcome.against and self._shortened(outcome.against)
            remarks = tuple(map(self._shortened, outcome.remarks))
            outcome = replace(outcome, against=against, remarks=remarks)
        if not isinstance(outcome, ClaimsOutcome):
            return replace(outcome, file=file, obstacle=self._shortened(outcome.obstacle))
        sources = tuple(
            replace(source, lacking=source.lacking and self._shortened(source.lacking))
            for source in outcome.sources
        )
        return replace(outcome, file=file, sources=sources)

    def _shortened(self, text: str) -> str:
        for start in self._hidden:
            text = text.replace(start, "")
        return text
