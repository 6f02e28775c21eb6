"""The running server: whom it answers, what it keeps, and how it shares its workers."""

import http.client
import json
import os
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import psutil
import pytest

from support.app_server import analysis_of, serving
from support.command import PENGUINS, run

MODEL = "body_mass_g ~ flipper_length_mm"
ENDLESS = analysis_of(f"{MODEL} * species * sex", bootstrap=1_000_000)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("temporary")) as started:
        yield started


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.05)
    return holds()


def workers_of(served):
    children = psutil.Process(served.process.pid).children()
    return [each for each in children if "twicefit.app.work" in each.cmdline()]


def test_only_the_page_itself_is_answered(served):
    place = urlsplit(served.address)
    token, origin = place.path.strip("/"), f"http://{place.netloc}"
    assert len(token) >= 32
    for path in ("", "main.js", "api/start"):
        assert served.client.get(path).status_code == 200
        for prefix in ("", f"{token[:-1]}/", f"{token}x/", "é/"):
            assert served.client.get(f"{origin}/{prefix}{path}").status_code == 403

    own = [{"Host": f"localhost:{place.port}"}, {"Origin": origin, "Sec-Fetch-Site": "same-origin"}]
    foreign = [
        {"Host": f"example.org:{place.port}"},
        {"Host": f"localhost.example.org:{place.port}"},
        {"Origin": "https://example.org"},
        {"Origin": "null"},
        {"Origin": f"http://127.0.0.1:{place.port + 1}"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ]
    for headers in own + foreign:
        answer = served.client.post("api/penguins", headers=headers)
        assert answer.status_code == (200 if headers in own else 403), headers
        assert token not in answer.text
        assert answer.headers["cache-control"] == "no-store"
        assert answer.headers["content-security-policy"].startswith("default-src 'none'")

    sockets = psutil.Process(served.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


def test_a_request_names_no_path(served, tmp_path):
    for name in ("..%2Froutes.py", "%2e%2e/routes.py", "..%5Croutes.py", "penguins.csv"):
        assert served.client.get(name).status_code == 404
    for key in (str(PENGUINS), "..", ["x"]):
        answer = served.client.post("api/jobs/columns", json={"data": key})
        assert answer.json()["pieces"] == ["twicefit no longer has this file. Open it again."]
    for name in (str(tmp_path / "out.csv"), "../../out.csv"):
        key = served.upload(b"x\n1\n", name)
        assert len(list(served.temporary.glob(f"twicefit-*/{key}/out.csv"))) == 1
    assert not [*tmp_path.iterdir(), *served.temporary.glob("out.csv")]
    assert served.client.post("api/jobs/report", content=b"[[[").status_code == 400


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(served):
    place = urlsplit(served.address)
    connection = http.client.HTTPConnection(place.netloc)
    connection.request("POST", f"{place.path}api/uploads", headers={"Content-Length": "500000001"})
    answer = connection.getresponse()
    assert answer.status == 413
    assert "up to 500 MB" in json.load(answer)["pieces"][0]
    connection.close()


def test_tabs_do_not_disturb_each_other_and_work_can_be_cancelled(served):
    data = served.upload(PENGUINS)

    def figure(label):
        analysis = analysis_of(MODEL, label={"body_mass_g": label})
        return served.first("figure", "report", data=data, analysis=analysis)["pictures"]

    with ThreadPoolExecutor(2) as tabs:
        together = list(tabs.map(figure, ["mass", "weight"]))
    assert together[0] != together[1]

    endless = served.events("report", data=data, analysis=ENDLESS)
    assert any(event.get("share") and "fit" not in event["activity"] for event in endless)
    assert figure("weight") == together[1]
    assert list(served.temporary.glob("twicefit-*/job-*"))
    endless.close()
    assert eventually(lambda: not list(served.temporary.glob("twicefit-*/job-*")))
    assert figure("mass") == together[0]


def test_a_file_saved_again_under_its_name_is_read_again(served):
    lines = PENGUINS.read_bytes().splitlines(keepends=True)
    for rows in (101, 201):  # Row 4 has no measurements.
        data = served.upload(b"".join(lines[: 1 + rows]), "penguins.csv")
        for _ in range(2):
            _, content = served.download(data, analysis_of(MODEL, se="classical"), "json")
            assert json.loads(content)["n"] == rows - 1


def test_a_worker_that_dies_is_explained_and_replaced(served):
    data = served.upload(PENGUINS)
    events = served.events("report", data=data, analysis=ENDLESS)
    next(events)
    for worker in (workers := workers_of(served)):
        worker.kill()
    psutil.wait_procs(workers, timeout=30)  # A large process takes a moment to end.
    assert "The work stopped" in list(events)[-1]["pieces"][0]
    assert served.first("names", "columns", data=data)["names"][0] == ["species", "species"]


@posix_only
@pytest.mark.parametrize("ending", ["SIGINT", "SIGHUP", "SIGKILL"])
def test_nothing_is_left_however_it_ends(ending, tmp_path):
    with serving(tmp_path, PENGUINS) as served:
        (file,) = served.client.get("api/start").json()["files"]
        (folder,) = tmp_path.iterdir()
        assert (folder / file["id"] / "penguins.csv").read_bytes() == PENGUINS.read_bytes()
        assert folder.stat().st_mode & 0o077 == 0
        children = psutil.Process(served.process.pid).children()
        served.process.send_signal(getattr(signal, ending))
        assert (served.process.wait(60) == 0) == (ending == "SIGINT")
    assert eventually(lambda: not list(tmp_path.iterdir()))
    assert eventually(lambda: not any(c.is_running() and c.status() != "zombie" for c in children))


@posix_only
def test_the_browser_is_given_an_address_that_works_once(tmp_path):
    (tmp_path / "browser.py").write_text("import sys; open(sys.argv[1], 'w').write(sys.argv[2])")
    noted = tmp_path / "address"
    with serving(tmp_path, browser=f"{sys.executable} {tmp_path}/browser.py {noted} %s") as served:
        assert eventually(lambda: noted.exists() and noted.read_text())
        first, second = (httpx.get(noted.read_text(), trust_env=False) for _ in range(2))
        assert first.next_request.url == served.address != noted.read_text()
        assert second.status_code == 403


def test_a_bad_port_or_file_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in run("app", "--port", taken.getsockname()[1]).errors
    assert "There is no port" in run("app", "--port", 70000).errors
    done = run("app", tmp_path / "absent.csv")
    assert (done.status, done.output) == (2, "")
    assert "cannot be opened" in " ".join(done.errors.split())
