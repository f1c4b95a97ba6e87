"""Programs in the background, and ports for them."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]

# Below the kernel's ephemeral range, so no outgoing connection takes a port while its server is
# starting or restarting.
PORTS = range(10000, 32000)
PORTS_IN_A_BLOCK = 100

# The parent-death signal follows the thread that forked, so one long-lived thread forks them all.
_forker = ThreadPoolExecutor(1)


def _reserved_ports():
    """Yields ports from blocks that no other test run on this machine will use while we live."""
    claims = []
    for first in PORTS[::PORTS_IN_A_BLOCK]:
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0podmutator-test-ports-{first}")
        except OSError:
            claim.close()
            continue
        claims.append(claim)
        yield from range(first, first + PORTS_IN_A_BLOCK)


_ports = _reserved_ports()
_ports_lock = threading.Lock()


def free_port():
    """Returns a loopback port that nothing listens on, never the same one twice."""
    with _ports_lock:
        for port in _ports:
            with socket.socket() as probe, contextlib.suppress(OSError):
                probe.bind(("127.0.0.1", port))
                return port
    raise RuntimeError("no free port")


def find_program(name):
    """Returns the path of a program in $KUBEBUILDER_ASSETS or on the PATH."""
    assets = os.environ.get("KUBEBUILDER_ASSETS")
    path = (assets and shutil.which(name, path=assets)) or shutil.which(name)
    if not path:
        raise RuntimeError(f"{name} is not in KUBEBUILDER_ASSETS or on the PATH; see hack/test")
    return os.path.abspath(path)


class Process:
    """A program whose output is appended to `log_path`. It never outlives this interpreter."""

    def __init__(self, command, log_path, environment=None):
        self.command = [str(word) for word in command]
        self.log_path = Path(log_path)
        with open(log_path, "ab") as log:
            self._log_start = log.tell()
            self._child = _forker.submit(
                subprocess.Popen, ["setpriv", "--pdeathsig=KILL", *self.command],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment,
                start_new_session=True).result()
        self.pid = self._child.pid

    @property
    def status(self):
        """The exit status, the negated signal number, or None while it runs."""
        return self._child.poll()

    @property
    def log(self):
        """What it has printed."""
        return self.log_path.read_bytes()[self._log_start:].decode(errors="replace")

    def require_running(self):
        """Raises an error that `wait_for` doesn't retry if the program has ended."""
        if self.status is not None:
            raise RuntimeError(f"{self.command[0]} ended with {self.status}:\n{self.log[-4000:]}")

    def signal(self, number):
        self._child.send_signal(number)

    def wait(self, timeout=60):
        """Returns the exit status. A program that takes longer than `timeout` is killed."""
        try:
            return self._child.wait(timeout)
        except subprocess.TimeoutExpired:
            return self.kill()

    def stop(self):
        """Ends the program, also if it is paused."""
        # In this order. At exit, LeakSanitizer stops the program and waits for that. A SIGCONT
        # that came just then would cancel the stop, and the wait would never end.
        self.signal(signal.SIGCONT)
        self.signal(signal.SIGTERM)
        return self.wait()

    def kill(self):
        self._child.kill()
        return self._child.wait()
