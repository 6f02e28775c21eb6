"""The remedies that a report sets in code type, each with the change that would carry it out."""

from collections.abc import Iterable, Iterator
from typing import Any

from twicefit.analysis_files.study import Study
from twicefit.app.mistakes import remedy
from twicefit.reporting.document.blocks import Block, Bullets, Paragraph, Section, Verdict
from twicefit.reporting.document.text import runs


def remedies_in(study: Study) -> list[dict[str, Any]]:
    """List them in reading order, each with its code and the model that it concerns."""
    names = list(study)
    found = []
    for block, model in _prose(study.document.blocks, names, names[0] if len(names) == 1 else None):
        texts = block.items if isinstance(block, Bullets) else [block.text]
        codes = [span.text for text in texts for span in runs(text) if "code" in span.styles]
        for code in codes:
            change = remedy(code) if code.startswith("--") else None
            if not change and model:
                change = _of_formula(code, block, study[model].analysis)
            if change:
                found.append({"code": code, "model": model, **change})
    return found


def _prose(
    blocks: Iterable[Block], names: list[str], model: str | None
) -> Iterator[tuple[Paragraph | Verdict | Bullets, str | None]]:
    """Among several analyses, a block's key begins with the name of its own."""
    for block in blocks:
        prefix = (getattr(block, "key", None) or "").partition(".")[0]
        own = prefix if prefix in names else model
        if isinstance(block, Section):
            yield from _prose(block.blocks, names, own)
        elif isinstance(block, Paragraph | Verdict | Bullets):
            yield block, own


def _of_formula(code: str, block: Block, analysis: Any) -> dict[str, Any] | None:
    if code in analysis.fit.model.formula:
        return None
    if code.startswith("factor(") and "~" not in code:
        return {"text": code, "term": code, "replaces": code.removeprefix("factor(")[:-1]}
    checks = getattr(analysis.assessment, "checks", None)
    if not (checks and isinstance(block, Verdict)):
        return None
    if code == checks.normality.log_outcome:
        return {"text": code, "outcome": code}
    for bend in checks.linearity.curvature:
        if code == bend.term and checks.linearity.verdict in ("caution", "problem"):
            return {"text": code, "term": code, "replaces": bend.replaces}
    if f"interaction such as {code}" in str(block.text):
        return {"text": code, "term": code}
    return None
