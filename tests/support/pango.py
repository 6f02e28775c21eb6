"""PDF needs a system library that pip cannot install, so without it the PDF tests skip."""

from functools import cache

import pytest


@cache
def has_pango():
    try:
        import weasyprint  # noqa: F401
    except OSError:
        return False
    return True


def require_pango():
    if not has_pango():
        pytest.skip("PDF needs Pango")
