"""A change in the page, timed in Chromium, beside a rerun of R's easystats report.

python benchmarks/app.py [ROWS]

It needs the `browser` extra. R is included if RSCRIPT is set, as for peers.py.
"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measuring import FORMULA, TWICEFIT, costs, table, write_csv
from peers import commands
from playwright.sync_api import sync_playwright

CHANGES, WIDE = 12, 2000

# Seconds from a click until the new text is painted, and until the last figure has come.
TIMED_CLICK = """async (button) => {
    const frame = () => new Promise(requestAnimationFrame);
    const start = performance.now();
    const until = async (selector) => {
        do await frame(); while (!document.querySelector(selector));
        await new Promise((painted) => setTimeout(painted));
        return (performance.now() - start) / 1000;
    };
    button.click();
    return [await until(".sheet:not(.stale)"), await until(".status.current")];
}"""


@contextmanager
def opened(data):
    command = [TWICEFIT, "app", data, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, sync_playwright() as driver:
        try:
            page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_default_timeout(300_000)
            page.goto(server.stdout.readline().split()[-1].decode())
            yield page
        finally:
            server.terminate()


def change_seconds(page):
    """Take a predictor out and put it back, a different one each time."""
    page.get_by_role("textbox", name="Formula").fill(FORMULA)
    page.get_by_text("Up to date").wait_for()
    names = [name for j in range(1, CHANGES // 2 + 1) for name in (f"Remove x{j}", "Undo")]
    times = [page.get_by_role("button", name=n, exact=True).evaluate(TIMED_CLICK) for n in names]
    return [median(each) for each in zip(*times, strict=True)]


def opening_seconds(page, wide):
    """Time a wide file until its first columns show, and until its last is summarised."""
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open…").click()
    start = time.perf_counter()
    chooser.value.set_files(wide)
    page.get_by_text(f"rows, {WIDE:,} columns").wait_for()
    first = time.perf_counter() - start
    page.get_by_label("Search the columns").fill(f"x{WIDE - 4}")
    page.locator(".histogram").wait_for()
    return first, time.perf_counter() - start


def main(rows):
    with TemporaryDirectory() as name:
        folder = Path(name)
        data = write_csv(table(rows).drop_columns(["w", "unit"]), folder / "data.csv")
        wide = write_csv(table(1000, numbers=WIDE - 4, decimals=2), folder / "wide.csv")
        with opened(data) as page:
            text, figures = change_seconds(page)
            first, last = opening_seconds(page, wide)
        print(f"A change at {rows:,} rows: text {text:.2f} s, figures {figures:.2f} s")
        print(f"{WIDE:,} columns of 1,000 rows: first shown {first:.2f} s, all {last:.2f} s")
        if "RSCRIPT" in os.environ:
            rerun = costs({"R": commands(data, rows, folder, "html")["R"]}, 3)["R"].seconds
            print(f"R: {rerun:.2f} s; {rerun / text:.1f}x the text, {rerun / figures:.1f}x figures")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
