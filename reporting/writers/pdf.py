"""PDF: the HTML markup, set by WeasyPrint in fonts that come with matplotlib."""

import io
import logging
import platform
import re
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from twicefit.formulas.common.errors import OutputError
from twicefit.reporting.document.blocks import Document

from . import html
from .floats import Metrics, floated
from .gallery import Gallery
from .spelling import reworded

_FACES = (
    ("Report", "normal", 400, "STIXGeneral"),
    ("Report", "italic", 400, "STIXGeneralItalic"),
    ("Report", "normal", 700, "STIXGeneralBol"),
    ("Report", "italic", 700, "STIXGeneralBolIta"),
    ("Report Symbols", "normal", 400, "DejaVuSerif"),
    ("Report Scripts", "normal", 400, "DejaVuSans"),
    ("Report Code", "normal", 400, "DejaVuSansMono"),
)
# WeasyPrint breaks a line after its first word if only a run's final space overflows it.
_SPACE_BEFORE_TAG = re.compile(r"(?<=[^>]) (?=<[a-z])")
# As the style sheets set a manuscript.
_METRICS = Metrics(
    size=11.5,
    leading=16.1,
    indent=28.75,
    around_heading=11.5,
    around_exhibit=17,
    above_exhibit=11.5,
    note_size=10.12,
    note_leading=13.66,
    above_note=4,
    row_leading=1.25,
    around_row=3.5,
)
_TIGHT = replace(_METRICS, leading=14.1, around_row=2, figure_scale=0.945)
_SETTINGS = [_METRICS, replace(_METRICS, leading=15.1), _TIGHT]
_INSTALL_LINES = {
    "Darwin": "brew install pango\n"
    '  export DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib:$DYLD_FALLBACK_LIBRARY_PATH"',
    "Windows": "pacman -S mingw-w64-ucrt-x86_64-pango   (in MSYS2, from https://www.msys2.org; "
    r"then set WEASYPRINT_DLL_DIRECTORIES to C:\msys64\ucrt64\bin)",
    "debian": "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "sudo apk add pango harfbuzz-subset",
    "suse": "sudo zypper install pango",
}


def files(document: Document, gallery: Gallery, path: Path) -> dict[Path, bytes]:
    document, metrics = floated(document, gallery, _SETTINGS)
    pdf, missing = _typeset(document, gallery, path, metrics)
    if missing:  # They would be blanks, and levels could not be told apart.
        gallery.missing |= missing
        codes = {ord(character): f"<U+{ord(character):04X}>" for character in "".join(missing)}
        spelled = reworded(document, lambda text: text.translate(codes))
        pdf, _ = _typeset(spelled, gallery, path, metrics)
    return {path: pdf}


def _typeset(
    document: Document, gallery: Gallery, path: Path, metrics: Metrics
) -> tuple[bytes, set[str]]:
    """Return the PDF, and the characters for which there was no font."""
    weasyprint, missing = _weasyprint(), set()
    fetcher = weasyprint.URLFetcher(allowed_protocols=["data"])
    leading = f"main.manuscript {{ line-height: {metrics.leading / metrics.size:.4f}; }}"
    sheets = ["apa.css", "print.css", *(["tight.css"] if metrics is _TIGHT else [])]
    style = f"<style>{''.join(map(html.asset, sheets))}{leading}</style>"
    with _logged() as records:
        fonts = _fonts(weasyprint, fetcher)
        try:
            markup = html.page(document, gallery, style, is_paged=True)
            markup = _SPACE_BEFORE_TAG.sub("<span> </span>", markup)
            pdf = weasyprint.HTML(string=markup, url_fetcher=fetcher).write_pdf(font_config=fonts)
        finally:
            # Only this removes its temporary folder, and the command exits without collecting.
            fonts.__del__()
    for record in records:
        if record.levelno >= logging.ERROR:
            raise OutputError(
                f"Cannot write {str(path)!r}, as part of it would be missing "
                f"({record.getMessage()[:200]}). Write .html or .docx instead."
            )
        if ".notdef" in str(record.msg) and isinstance(record.args, tuple):
            missing.add(str(record.args[0]))
    return pdf, missing


def _weasyprint() -> Any:
    try:
        with redirect_stdout(io.StringIO()):  # It prints advice of its own before it fails.
            import weasyprint
    except OSError as error:
        raise OutputError(
            "PDF needs the Pango library, which was not found. The other formats do not need it. "
            f"To install it:\n  {_install_line()}"
        ) from error
    return weasyprint


def _install_line() -> str:
    systems = [platform.system()]
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += [release["ID"], *release.get("ID_LIKE", "").split()]
    known = (_INSTALL_LINES[system] for system in systems if system in _INSTALL_LINES)
    return next(known, "conda install -c conda-forge pango")


def _fonts(weasyprint: Any, fetcher: Any) -> Any:
    """Register the fonts directly: megabytes of @font-face rules take a second to parse."""
    package = find_spec("matplotlib")
    assert package
    folder = Path(str(package.origin)).with_name("mpl-data") / "fonts" / "ttf"
    fonts = weasyprint.text.fonts.FontConfiguration()
    for family, style, weight, name in _FACES:
        url = f"data:font/ttf;base64,{b64encode((folder / f'{name}.ttf').read_bytes()).decode()}"
        face = {"font_family": family, "font_style": style, "font_weight": weight}
        fonts.add_font_face({**face, "src": [("external", url)]}, fetcher)
    return fonts


@contextmanager
def _logged() -> Iterator[list[logging.LogRecord]]:
    """Collect WeasyPrint's complaints, which are all it gives for a part that it leaves out."""
    records: list[logging.LogRecord] = []

    def keep(record: logging.LogRecord) -> bool:
        records.append(record)
        return False

    logger = logging.getLogger("weasyprint")
    logger.addFilter(keep)
    try:
        yield records
    finally:
        logger.removeFilter(keep)
