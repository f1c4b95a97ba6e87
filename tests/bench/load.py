"""Requests from the load generator, load.c, to a loopback port."""

import contextlib
import json
import os
import signal
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import requests
from support import ROOT, Process
from support.api import REQUEST_TIMEOUT, direct_session

LONGEST_RUN = 1800


class Call(NamedTuple):
    due: float  # on the clock of time.monotonic()
    seconds: float


def program(name: str) -> Path:
    """One of this folder's C programs."""
    return ROOT / "build" / "plain" / "tests" / "bench" / name


@dataclass(frozen=True)
class Load:
    """One body, sent to `paths` in turn. A reply other than 2xx fails the run."""

    port: int
    authority: Path
    paths: list[str]
    body: str
    method: str = "POST"
    headers: dict[str, str] = field(default_factory=lambda: {"Content-Type": "application/json"})

    @contextlib.contextmanager
    def connected(self) -> Iterator[Callable[[], requests.Response]]:
        """Gives a function that sends it from Python, each time on the same connection."""
        def send() -> requests.Response:
            response = session.request(
                self.method, f"https://127.0.0.1:{self.port}{self.paths[0]}",
                data=self.body.encode(), headers=self.headers, timeout=REQUEST_TIMEOUT)
            assert response.ok, response.text
            return response
        with direct_session(self.authority) as session:
            yield send

    def once(self) -> requests.Response:
        """For a look at the reply."""
        with self.connected() as send:
            return send()

    def start(self, count: int, connections: int, rate: float = 0) -> "Run":
        """Without a `rate`, each connection sends its next request as soon as it is answered."""
        return self._run(count=count, connections=connections, rate=rate, pauses=False)

    def prepare(self, count: int, connections: int) -> "Run":
        """Opens the connections, each with one request more. The rest wait for Run.resume()."""
        run = self._run(count=connections + count, connections=connections, rate=0, pauses=True)
        os.waitid(os.P_PID, run.process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        run.process.require_running()
        return run

    def _run(self, **plan: float) -> "Run":
        headers = {"Host": f"127.0.0.1:{self.port}",
                   "Content-Length": str(len(self.body.encode())), **self.headers}
        return Run({**vars(self), "authority": str(self.authority), "headers": headers, **plan})


class Run:
    def __init__(self, plan: dict[str, object]) -> None:
        self._directory = tempfile.TemporaryDirectory()
        path = Path(self._directory.name, "plan.json")
        path.write_text(json.dumps(plan))
        self.process = Process([program("load"), path], path.with_name("calls"))

    def resume(self) -> None:
        self.process.signal(signal.SIGCONT)

    def wait(self) -> list[Call]:
        with self._directory:
            assert self.process.wait(LONGEST_RUN) == 0, self.process.log
            return [Call(*map(float, line.split())) for line in self.process.log.splitlines()]

    def stop(self) -> list[Call]:
        self.process.stop()
        return self.wait()
