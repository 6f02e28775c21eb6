"""twicefit app"""

from pathlib import Path

from twicefit.formulas.common.locations import located

from .common import command

app = command("app", "app survey.sav", "app thesis.toml --port 8000 --no-browser", name="app")


@app.default
def open_page(file: Path | None = None, /, *, port: int = 0, no_browser: bool = False) -> None:
    """Open a page in the browser that leads from a data file to a report.

    Parameters
    ----------
    file
        A data file, an analysis file (.toml) or a manuscript to begin with.
    port
        The port to listen on; 0 takes any that is free.
    no_browser
        Only print the page's address.
    """
    from twicefit.app.serving import serve

    serve(file and located(file), port=port, opens_browser=not no_browser)
