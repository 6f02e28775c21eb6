"""One server and one Chromium for all tests, and a fresh tab for each."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support.app_server import serving
from support.app_tab import Tab

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("temporary")) as started:
        yield started


@pytest.fixture(scope="module")  # Playwright's event loop must end before other tests start one.
def browser():
    """Use the Chromium on PATH, or else the one that `playwright install chromium` fetched."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def new_tab(served, browser):
    """Every test also fails on a script's error, or on a request to anywhere else."""
    context = browser.new_context(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
    context.set_default_timeout(60_000)
    faults, addresses = [], []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("request", lambda request: addresses.append(request.url))

    def opened(address=served.address):
        page = context.new_page()
        page.goto(address)
        return Tab(page)

    yield opened
    context.close()
    assert not faults
    assert all(each.startswith(("http://127.0.0.1:", "data:", "blob:")) for each in addresses)


@pytest.fixture
def tab(new_tab):
    return new_tab()
