import pytest

from twicefit.formulas.data.readers import delimited


@pytest.fixture(params=["by row", "in bulk"])
def save(request, tmp_path, monkeypatch):
    """Write a text file, which is then read in each of the two ways."""
    if request.param == "in bulk":
        monkeypatch.setattr(delimited, "BULK_BYTES", 0)

    def write(text, encoding="utf-8"):
        path = tmp_path / "data.csv"
        path.write_bytes(text.encode(encoding) if isinstance(text, str) else text)
        return path

    return write
