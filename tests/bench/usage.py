"""What a process uses of the machine, as Linux reports it."""

import contextlib
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

from support import Process, wait_for

IDLE_SHARE = 0.01
IDLE_LOOK = 0.4
LONG_WAIT = 1800


def _threads(process: Process) -> list[Path]:
    return list(Path(f"/proc/{process.pid}/task").iterdir())


def cpu_seconds(process: Process) -> float:
    """User and kernel time of its living threads, to the nanosecond."""
    return sum(int((each / "schedstat").read_text().split()[0]) for each in _threads(process)) / 1e9


def memory(process: Process, field: str = "VmRSS") -> int:
    """Resident bytes, shared libraries included. VmHWM is the most that there have been."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.findall(rf"^{field}:\s*(\d+) kB", status, re.MULTILINE)[0]) * 1024


def forget_peak(process: Process) -> None:
    """VmHWM starts again from what is resident now."""
    Path(f"/proc/{process.pid}/clear_refs").write_text("5")


def wait_until_idle(process: Process) -> None:
    def idle() -> bool:
        before = cpu_seconds(process)
        time.sleep(IDLE_LOOK)
        return cpu_seconds(process) - before < IDLE_SHARE * IDLE_LOOK
    wait_for(idle, "the operator to fall idle", LONG_WAIT)


def _set_cores(processes: list[Process], cores: set[int]) -> None:
    for process in processes:
        if process.status is None:
            for thread in _threads(process):
                with contextlib.suppress(ProcessLookupError):
                    os.sched_setaffinity(int(thread.name), cores)


@contextlib.contextmanager
def apart(measured: list[Process], others: list[Process]) -> Iterator[None]:
    """Gives `measured` the last core, as if on another machine than `others` and us."""
    cores = os.sched_getaffinity(0)
    rest = cores - {max(cores)} or cores
    _set_cores(measured, {max(cores)})
    _set_cores(others, rest)
    os.sched_setaffinity(0, rest)
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
        _set_cores(measured + others, cores)
