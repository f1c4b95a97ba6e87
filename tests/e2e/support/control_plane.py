"""A throwaway Kubernetes control plane."""

import functools
import json
import os
import re
import secrets
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml

from .api import Api, ApiError
from .audit import AUDIT_POLICY
from .authority import Identity
from .builders import namespace_object, node
from .process import Process, find_program, free_port
from .waiting import wait_for

ZONE = "topology.kubernetes.io/zone"
REGION = "topology.kubernetes.io/region"
NODES = {
    "node-a": {ZONE: "zone-a", REGION: "north"},
    "node-b": {ZONE: "zone-b", REGION: "north"},
    "node-aws": {ZONE: "us-east-1a", REGION: "us-east-1", "example.com/cloud": "aws"},
}
SERVICE_RANGE = "10.96.0.0/16"
STARTUP_TIMEOUT = 180
TOKEN_SECONDS = 24 * 60 * 60
MEMORY_DISK = "/dev/shm"

TOPOLOGY_GATE = "PodTopologyLabelsAdmission"
# What later releases do to pods, for a server that can do it already. The oldest has none of them.
NEWEST_GATES = dict.fromkeys([
    TOPOLOGY_GATE, "ContainerRestartRules", "ContainerStopSignals", "EnvFiles", "HostnameOverride",
    "ImageVolume", "PodLevelResources", "RestartAllContainersOnContainerExits"], True)
# For where a pod's zone must be the operator's work, whatever the release.
NO_TOPOLOGY_LABELS = {TOPOLOGY_GATE: False}


@functools.cache
def _settable_gates():
    usage = subprocess.run([find_program("kube-apiserver"), "--help"], capture_output=True,
                           text=True, check=True).stdout
    return set(re.findall(r"(\w+)=true\|false \(", usage))


def _gate_flags(gates):
    return [f"--feature-gates={name}={str(on).lower()}" for name, on in gates.items()
            if name in _settable_gates()]


class ControlPlane:
    """etcd, kube-apiserver, the controller manager and the scheduler, as a context manager.

    `api` is an administrator's client, and `kubeconfig` that user's file. Logs and data are in
    `directory`, which goes when the cluster stops. `nodes` maps names to labels. An `address`
    other than loopback is for a cluster with a kubelet, in a network namespace of its own.
    `gates` are set where the API server has them, unless a flag says otherwise.
    """

    def __init__(self, apiserver_flags=(), nodes=NODES, address="127.0.0.1", gates=NEWEST_GATES):
        self.apiserver_flags = [*_gate_flags(gates),
                                *shlex.split(os.environ.get("TEST_APISERVER_FLAGS", "")),
                                *apiserver_flags]
        self.nodes = nodes
        self.address = address
        self.port = free_port()
        self.url = f"https://{address}:{self.port}"
        self.etcd_url = f"http://127.0.0.1:{free_port()}"
        self.directory = Path(tempfile.mkdtemp(
            prefix="podmutator-", dir=MEMORY_DISK if os.access(MEMORY_DISK, os.W_OK) else None))
        self.ca_file = self.directory / "apiserver.crt"
        self.audit_log = self.directory / "audit.log"
        self.clients = Identity()  # The CA whose client certificates the API server accepts.
        self.processes = {}
        self.installed = {}  # What `install` applied: each manifest, and the object that it gave.
        self._gates = {}
        self._token = secrets.token_hex()
        self.api = Api(self.url, self.ca_file, self._token)
        self.kubeconfig = self.write_kubeconfig("admin", {"token": self._token})

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        for process in reversed(self.processes.values()):
            process.kill()
        shutil.rmtree(self.directory)

    def spawn(self, program, *arguments):
        """Runs a program until the cluster stops."""
        self.processes[program] = Process([find_program(program), *arguments],
                                          self.directory / f"{program}.log")
        return self.processes[program]

    def wait_until(self, condition, what):
        """Like `wait_for`, but allows for a start, and gives up when a program has ended."""
        def while_running():
            for process in self.processes.values():
                process.require_running()
            return condition()
        return wait_for(while_running, what, STARTUP_TIMEOUT, ignore=(OSError, ApiError))

    def _start(self):
        (self.directory / "tokens.csv").write_text(f"{self._token},admin,admin,system:masters\n")
        (self.directory / "audit.json").write_text(json.dumps(AUDIT_POLICY))
        subprocess.run(["openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout",
                        "-out", self.directory / "accounts.key"], check=True)
        peer_url = f"http://127.0.0.1:{free_port()}"
        self.spawn("etcd", f"--data-dir={self.directory}/etcd",
                   f"--listen-client-urls={self.etcd_url}",
                   f"--advertise-client-urls={self.etcd_url}", f"--listen-peer-urls={peer_url}",
                   f"--initial-advertise-peer-urls={peer_url}",
                   f"--initial-cluster=default={peer_url}")
        self.start_apiserver()
        client = [f"--kubeconfig={self.kubeconfig}", "--leader-elect=false", "--secure-port=0",
                  "--kube-api-qps=500", "--kube-api-burst=1000"]
        # Without kubelets' heartbeats, the lifecycle controller would taint every node.
        self.spawn("kube-controller-manager", *client, f"--root-ca-file={self.ca_file}",
                   "--controllers=*,-nodelifecycle" if self._on_loopback else "--controllers=*",
                   f"--flex-volume-plugin-dir={self.directory}/plugins")
        self.spawn("kube-scheduler", *client)
        for name, labels in self.nodes.items():
            self.add_node(name, labels)
        self.wait_until(lambda: self.api.find("ServiceAccount", "default", "default"),
                        "the controller manager")

    @property
    def _on_loopback(self):
        return self.address == "127.0.0.1"

    def start_apiserver(self):
        """Starts kube-apiserver, after `kill_apiserver` with the same address, keys and data."""
        here = self.directory
        self.spawn(
            "kube-apiserver", f"--etcd-servers={self.etcd_url}", f"--cert-dir={here}",
            f"--bind-address={self.address}", f"--advertise-address={self.address}",
            f"--secure-port={self.port}", f"--service-cluster-ip-range={SERVICE_RANGE}",
            f"--endpoint-reconciler-type={'none' if self._on_loopback else 'lease'}",
            f"--service-account-key-file={here}/accounts.key",
            f"--service-account-signing-key-file={here}/accounts.key",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--token-auth-file={here}/tokens.csv", "--authorization-mode=RBAC",
            f"--client-ca-file={self.clients.save(here / 'clients')[0]}",
            # OpenShift has it on, and it only ever refuses more.
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            "--allow-privileged", f"--audit-policy-file={here}/audit.json",
            f"--audit-log-path={self.audit_log}", "--audit-log-maxsize=10000",
            *self.apiserver_flags)
        self.wait_until(lambda: self.api.send("GET", "/readyz"), "kube-apiserver")

    def kill_apiserver(self):
        self.processes.pop("kube-apiserver").kill()

    @property
    def minor_version(self):
        """34 for Kubernetes 1.34."""
        return int(self.api.request("GET", "/version")["gitVersion"].split(".")[1])

    def has_gate(self, name):
        """Whether a feature gate is on in the API server."""
        if name not in self._gates:
            self._gates[name] = bool(re.search(
                rf'(?m)^kubernetes_feature_enabled{{name="{name}",.*}} 1$',
                self.api.send("GET", "/metrics").text))
        return self._gates[name]

    def topology_labels(self, node_name):
        """The labels that Kubernetes itself gives a pod on one of `nodes`."""
        return {key: value for key, value in self.nodes.get(node_name, {}).items()
                if key in (ZONE, REGION) and self.has_gate(TOPOLOGY_GATE)}

    def labels_of(self, pod):
        """A pod's labels as they are now, less those that Kubernetes copied from its node."""
        current = self.api.refresh(pod)
        copied = self.topology_labels(current.spec.get("nodeName"))
        return dict(current.labels.items() - copied.items())

    def add_node(self, name, labels=None):
        """Creates a schedulable Node, or puts an existing one back to these labels."""
        manifest = node(name, labels)
        if not self.api.find("Node", name):
            self.api.create(manifest)
        # Replacing it also drops the not-ready taint that every new Node is given.
        return self.api.replace(manifest)

    def add_namespace(self, name, labels=None, annotations=None):
        """Creates a namespace that takes pods at once, or resets its metadata. Returns `name`."""
        manifest = namespace_object(name, labels, annotations)
        (self.api.replace if self.api.find("Namespace", name) else self.api.create)(manifest)
        wait_for(lambda: self.api.find("ServiceAccount", "default", name))
        return name

    def write_kubeconfig(self, name, user, server=None, ca_file=None, namespace=None):
        """Writes a kubeconfig with this `user` entry, and returns its path."""
        path = self.directory / f"{name}.kubeconfig"
        context = {"cluster": "test", "user": name}
        if namespace:
            context["namespace"] = namespace
        path.write_text(yaml.safe_dump({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": {
                "server": server or self.url,
                "certificate-authority": str(ca_file or self.ca_file)}}],
            "users": [{"name": name, "user": user}],
            "contexts": [{"name": "test", "context": context}]}))
        return path

    def token(self, service_account, namespace):
        """Returns a new token for a ServiceAccount, good for a day."""
        path = self.api.path("ServiceAccount", service_account, namespace, "token")
        request = {"spec": {"expirationSeconds": TOKEN_SECONDS}}
        return self.api.request("POST", path, request).status["token"]

    def kubectl(self, *arguments, input=None, check=True):
        """Runs kubectl as the administrator, and returns the CompletedProcess, with text output.

        `input` is text or a manifest, for `-f -`.
        """
        result = subprocess.run(
            [find_program("kubectl"), *map(str, arguments)], capture_output=True, text=True,
            input=json.dumps(input) if isinstance(input, dict) else input or "", timeout=300,
            env={"PATH": os.environ["PATH"], "HOME": self.directory,
                 "KUBECONFIG": self.kubeconfig})
        # It reads the resourceVersion and then writes, so a controller can come in between.
        if check and arguments[0] == "replace" and "the object has been modified" in result.stderr:
            return self.kubectl(*arguments, input=input)
        assert not check or result.returncode == 0, f"kubectl {arguments}: {result.stderr}"
        return result
