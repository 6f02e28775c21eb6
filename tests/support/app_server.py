"""Start `twicefit app` on loopback, as a user does, and talk to it as its page does."""

import json
import os
import signal
import subprocess
import sys
from base64 import b64decode
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

COMMAND = [sys.executable, "-c", "from twicefit.cli import main; main()", "app"]


@dataclass
class Served:
    process: subprocess.Popen
    address: str
    temporary: Path
    client: httpx.Client

    def upload(self, source, name=None):
        content = source.read_bytes() if isinstance(source, Path) else source
        answer = self.client.post(
            "api/uploads", params={"name": name or source.name}, content=content
        )
        return answer.raise_for_status().json()["id"]

    def events(self, kind, **body):
        """Yield a job's events as they come. Leaving the loop cancels the job."""
        with self.client.stream("POST", f"api/jobs/{kind}", json=body) as response:
            yield from map(json.loads, response.iter_lines())

    def first(self, event, kind, **body):
        """Return the first event of that name, or else the last of all."""
        for each in self.events(kind, **body):
            if each["event"] == event:
                break
        return each

    def download(self, data, analysis, ending):
        event = self.first("file", "report", data=data, analysis=analysis, format=ending)
        assert event["event"] == "file", event
        return event["name"], b64decode(event["base64"])


def analysis_of(formula, **options):
    return {"models": [{"formula": formula, "options": options}]}


@contextmanager
def serving(temporary, *arguments, browser=None):
    """`temporary` stands in for the system's folder of temporary files."""
    environment = os.environ | dict.fromkeys(["TMPDIR", "TEMP", "TMP"], str(temporary))
    command = [*COMMAND, *map(str, arguments), *([] if browser else ["--no-browser"])]
    if browser:
        environment["BROWSER"] = browser
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            address = process.stdout.readline().split()[-1]
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                yield Served(process, address, temporary, client)
        finally:
            process.send_signal(signal.SIGTERM)
