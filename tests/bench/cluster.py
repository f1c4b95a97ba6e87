"""The tests' control plane, with room for a large cluster and a way to fill it quickly."""

import base64
import itertools
import subprocess
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from manifests import Json
from support import NO_TOPOLOGY_LABELS, ControlPlane, Process
from support.api import direct_session

ETCD_QUOTA = 8 << 30
# A claim that names its volume is bound only at the next sync, which is by default every 15 s.
EXTRA_FLAGS = {"etcd": [f"--quota-backend-bytes={ETCD_QUOTA}"],
               "kube-controller-manager": ["--pvclaimbinder-sync-period=1s"]}
WRITES_PER_TRANSACTION = 100
ETCD_TIMEOUT = 600
ADMISSION_POLICY_FLAGS = ["--feature-gates=MutatingAdmissionPolicy=true",
                          "--runtime-config=admissionregistration.k8s.io/v1beta1=true"]


def _encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


class Cluster(ControlPlane):
    """Has no nodes at first. Keys are etcd's, under /registry/: "pods/NAMESPACE/NAME"."""

    def __init__(self) -> None:
        super().__init__(ADMISSION_POLICY_FLAGS, nodes={}, gates=NO_TOPOLOGY_LABELS)
        self._etcd = direct_session(None)

    def __enter__(self) -> "Cluster":
        super().__enter__()
        self.end("kube-scheduler")
        return self

    def spawn(self, program: str, *arguments: str) -> Process:
        return super().spawn(program, *arguments, *EXTRA_FLAGS.get(program, []))

    def end(self, program: str) -> None:
        self.processes.pop(program).kill()

    @cached_property
    def identity(self) -> tuple[Path, Path]:
        """A self-signed certificate for loopback and its key, of the type that the operator has."""
        certificate, key = self.directory / "bench.crt", self.directory / "bench.key"
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", "/CN=bench", "-addext", "subjectAltName=IP:127.0.0.1",
             "-out", certificate, "-keyout", key], check=True, capture_output=True)
        return certificate, key

    def _ask_etcd(self, operation: str, request: Json) -> Json:
        response = self._etcd.post(f"{self.etcd_url}/v3/kv/{operation}", json=request,
                                   timeout=ETCD_TIMEOUT)
        assert response.ok, response.text
        return response.json()

    def read_stored(self, key: str) -> bytes:
        reply = self._ask_etcd("range", {"key": _encode(f"/registry/{key}".encode())})
        return base64.b64decode(reply["kvs"][0]["value"])

    def store(self, objects: Iterable[tuple[str, bytes]]) -> None:
        puts = ({"request_put": {"key": _encode(f"/registry/{key}".encode()),
                                 "value": _encode(value)}} for key, value in objects)
        while batch := list(itertools.islice(puts, WRITES_PER_TRANSACTION)):
            self._ask_etcd("txn", {"success": batch})

    def erase(self, prefix: str) -> None:
        start = f"/registry/{prefix}".encode()
        self._ask_etcd("deleterange",
                       {"key": _encode(start), "range_end": _encode(start + b"\xff")})
