"""The operator, run outside the cluster with its ServiceAccount's permissions."""

import base64
import os
import re
import signal
import subprocess

import requests

from .api import REQUEST_TIMEOUT, direct_session
from .installation import OPERATOR_NAMESPACE
from .metrics import Metrics
from .process import Process, free_port
from .waiting import wait_for

SANITIZER_REPORT = re.compile(r"ERROR: \w+Sanitizer|: runtime error: ")
NO_RATE_LIMIT = ("--kube-api-qps=100000", "--kube-api-burst=100000")
SHORT_LEASE = ("--leader-elect-lease-duration=4s", "--leader-elect-renew-deadline=3s",
               "--leader-elect-retry-period=250ms")


def binary():
    if "PODMUTATOR" not in os.environ:
        raise RuntimeError("set PODMUTATOR to the binary under test, or use hack/test")
    return os.path.abspath(os.environ["PODMUTATOR"])


def _environment(extra):
    """Nothing is inherited that could lead to the user's own cluster, proxy or settings."""
    kept = {name: value for name, value in os.environ.items()
            if name in ("PATH", "ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS")}
    return {"HOME": "/nonexistent", "UBSAN_OPTIONS": "print_stacktrace=1", **kept,
            **{name: str(value) for name, value in (extra or {}).items()}}


def podmutator(*arguments, input="", environment=None, program=None, **options):
    """Runs a command to its end, and returns the CompletedProcess.

    Its output is text, or bytes if `input` is. A crash or a sanitizer's report fails the test.
    `program` is a binary other than the one under test.
    """
    result = subprocess.run([program or binary(), *map(str, arguments)], input=input,
                            capture_output=True, text=isinstance(input, str),
                            env=_environment(environment), timeout=120, **options)
    assert result.returncode >= 0 and not SANITIZER_REPORT.search(str(result.stderr)), result.stderr
    return result


class Replica:
    """One `podmutator run`. It keeps its ports when it is started again."""

    def __init__(self, operator):
        self._operator = operator
        self.webhook_port = free_port()
        self.metrics_port = free_port()
        self.webhook_url = f"https://127.0.0.1:{self.webhook_port}"
        self.process = None
        self._log_path = operator.cluster.directory / f"podmutator-{self.webhook_port}.log"
        self._log_path.touch()
        self._ended_on_purpose = False

    def _flags(self):
        operator = self._operator
        defaults = {"kubeconfig": operator.kubeconfig, "namespace": operator.namespace,
                    "webhook-listen": f"127.0.0.1:{self.webhook_port}",
                    "webhook-url": self.webhook_url,
                    "metrics-listen": f"127.0.0.1:{self.metrics_port}", "shutdown-delay": "0s"}
        given = {str(flag).lstrip("-").split("=")[0] for flag in operator.flags}
        given |= {name.removeprefix("PODMUTATOR_").lower().replace("_", "-")
                  for name in operator.environment if name.startswith("PODMUTATOR_")}
        return [*(f"--{name}={value}" for name, value in defaults.items() if name not in given),
                *operator.flags]

    def start(self, wait=True):
        """Starts it and, with `wait`, waits for /readyz."""
        assert not self.running
        self._ended_on_purpose = False
        self.process = Process([*self._operator.wrapper, self._operator.program, "run",
                                *self._flags()],
                               self._log_path, _environment(self._operator.environment))
        if wait:
            self.wait_ready()

    def wait_ready(self):
        def ready():
            self.process.require_running()
            return self.ready
        wait_for(ready, "the operator's /readyz")

    @property
    def running(self):
        return self.process is not None and self.process.status is None

    @property
    def ready(self):
        try:
            return self.get("/readyz").ok
        except requests.ConnectionError:
            return False

    @property
    def log(self):
        """Everything it has printed, over all its starts."""
        return self._log_path.read_text(errors="replace")

    def get(self, path):
        """GETs a path on the metrics port, and returns the `requests` response."""
        with direct_session(None) as session:
            return session.get(f"http://127.0.0.1:{self.metrics_port}{path}",
                               timeout=REQUEST_TIMEOUT)

    def metrics(self):
        response = self.get("/metrics")
        response.raise_for_status()
        return Metrics(response.text)

    def post(self, path="/mutate", **options):
        """POSTs to the webhook, trusting the registered CA: replica.post(json=review)."""
        with direct_session(self._operator.ca_file()) as session:
            return session.post(self.webhook_url + path, timeout=REQUEST_TIMEOUT, **options)

    def stop(self):
        """Sends SIGTERM, and requires a clean exit."""
        if self.running:
            self.process.stop()
        self.check()

    def kill(self):
        self._ended_on_purpose = True
        self.process.kill()

    def pause(self):
        self.process.signal(signal.SIGSTOP)

    def resume(self):
        self.process.signal(signal.SIGCONT)

    def wait_exit(self):
        """For an exit that the test expects: returns the status, which may be other than 0."""
        self._ended_on_purpose = True
        return self.process.wait()

    def check(self):
        """Fails on a sanitizer's report, or on a failing exit that no test asked for."""
        log = self.log
        report = SANITIZER_REPORT.search(log)
        assert not report, log[max(report.start() - 1000, 0):][:12000]
        if self.process and not self._ended_on_purpose:
            assert not self.process.status, f"exit status {self.process.status}:\n{log[-4000:]}"


class Operator:
    """One or more replicas, as a context manager. The cluster needs `install` first.

    `flags` and `environment` replace the defaults that they name. Each replica has a URL of its
    own, so the API server calls the one that leads. `server` and `ca_file` put a proxy in front
    of the API server. The token is in `token_file`. `wrapper` is a command to run the binary
    under, such as ["prlimit", "--nofile=64"]. The attribute `program` is the binary that replicas
    start as. `namespace` is the one that it is installed in.
    """

    def __init__(self, cluster, *flags, replicas=1, environment=None, server=None, ca_file=None,
                 wrapper=(), namespace=OPERATOR_NAMESPACE):
        self.cluster = cluster
        self.flags = list(flags)
        self.environment = environment or {}
        self.wrapper = wrapper
        self.namespace = namespace
        self.program = binary()
        self.replicas = [Replica(self) for _ in range(replicas)]
        name = f"podmutator-{self.replicas[0].webhook_port}"
        self.token_file = cluster.directory / f"{name}.token"
        self.token_file.write_text(cluster.token("podmutator", namespace))
        self.kubeconfig = cluster.write_kubeconfig(name, {"tokenFile": str(self.token_file)},
                                                   server, ca_file)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def replica(self):
        """The only replica."""
        [only] = self.replicas
        return only

    @property
    def log(self):
        return "".join(replica.log for replica in self.replicas)

    def metrics(self):
        """A scrape of every running replica, so that `total` sums over them."""
        return Metrics("".join(each.metrics().text for each in self.replicas if each.running))

    def ca_file(self):
        """Saves the CA bundle of the webhook configuration, which needs a policy, to a file."""
        def bundle():
            found = self.cluster.api.find("MutatingWebhookConfiguration", "podmutator") or {}
            return found.get("webhooks") and found["webhooks"][0]["clientConfig"].get("caBundle")
        content = base64.b64decode(wait_for(bundle, "a registered CA bundle"))
        path = self.token_file.with_suffix(".ca")
        if not path.exists() or path.read_bytes() != content:
            path.write_bytes(content)
        return path

    def start(self, wait=True):
        """Starts, all at once, the replicas that aren't running."""
        for replica in self.replicas:
            if not replica.running:
                replica.start(wait=False)
        if wait:
            for replica in self.replicas:
                replica.wait_ready()

    def stop(self):
        """Stops every replica, then requires that each ended cleanly."""
        for replica in self.replicas:
            if replica.running:
                replica.process.stop()
        self.check()

    def kill(self):
        for replica in self.replicas:
            replica.kill()

    def check(self):
        for replica in self.replicas:
            replica.check()
