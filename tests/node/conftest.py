"""A one-node cluster that runs containers, with the real image on it. Start with tests/node/run.

The control plane, containerd, a kubelet and kube-proxy run in private network, mount and process
namespaces with no route out. The kubelet gets copies of the machine-wide sysctls that it writes.
The namespaces, mounts and cgroups go when the run ends or is interrupted, and only empty mount
points stay in /var/lib.
"""

import itertools
import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from in_cluster import Installation
from support import NO_TOPOLOGY_LABELS, OPERATOR_NAMESPACE, REGION, ZONE, ControlPlane
from support.installation import VERSION
from support.release import MACHINES, Release

CONTAINERD_SOCKET = "/run/containerd/containerd.sock"
CONTAINERD_SETTINGS = """
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "example.com/busybox:test"
restrict_oom_score_adj = true
disable_apparmor = true
cni = {bin_dir = "/usr/lib/cni", conf_dir = "/run/cni"}
"""

# As config/default names the image, and as the overlay in docs/install.md does.
IMAGE_REGISTRIES = ("docker.io/library", "registry.example.com")

_namespace_numbers = itertools.count(1)


def pytest_configure():
    if "NODE_ADDRESS" not in os.environ:
        raise pytest.UsageError("these tests need private namespaces: use `hack/test node`")


def pytest_generate_tests(metafunc):
    """A test that takes `architecture` runs for each one that the release has."""
    if "architecture" in metafunc.fixturenames:
        folder = Path(os.environ["NODE_RELEASE"])
        metafunc.parametrize("architecture",
                             list(Release(folder).manifests if folder.exists() else MACHINES))


def ctr_images(*arguments):
    """Returns whether the command succeeded."""
    return subprocess.run(["ctr", f"--address={CONTAINERD_SOCKET}", "--namespace=k8s.io", "images",
                           *arguments], stdout=subprocess.DEVNULL).returncode == 0


def start_containerd(cluster, images):
    addresses = {"type": "host-local", "subnet": f"{cluster.address.rpartition('.')[0]}.0/24",
                 "gateway": cluster.address, "routes": [{"dst": "0.0.0.0/0"}]}
    Path("/run/cni").mkdir()
    Path("/run/cni/pods.conflist").write_text(json.dumps({
        "cniVersion": "0.4.0", "name": "pods",
        "plugins": [{"type": "bridge", "bridge": "pods", "isGateway": True, "ipam": addresses}]}))
    settings = cluster.directory / "containerd.toml"
    settings.write_text(CONTAINERD_SETTINGS)
    cluster.spawn("containerd", f"--config={settings}")
    cluster.wait_until(lambda: ctr_images("list"), "containerd to answer")
    for archive in ("busybox.tar", "podmutator.tar"):
        assert ctr_images("import", images / archive)
    assert ctr_images("tag", "example.com/podmutator:test",
                      *(f"{registry}/podmutator:{VERSION}" for registry in IMAGE_REGISTRIES))


def start_kubelet(cluster):
    settings = cluster.directory / "kubelet.yaml"
    settings.write_text(yaml.safe_dump({
        "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
        "containerRuntimeEndpoint": f"unix://{CONTAINERD_SOCKET}",
        "cgroupDriver": "cgroupfs", "cgroupRoot": f"/{os.environ['NODE_CGROUP']}",
        "oomScoreAdj": 0, "failSwapOn": False, "resolvConf": "",
        "volumePluginDir": "/run/volume-plugins",
        # Only this network namespace can reach it.
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"}}))
    cluster.spawn("kubelet", f"--config={settings}", f"--kubeconfig={cluster.kubeconfig}",
                  f"--node-ip={cluster.address}", f"--node-labels={ZONE}=zone-a,{REGION}=north")
    cluster.spawn("kube-proxy", f"--kubeconfig={cluster.kubeconfig}", "--oom-score-adj=0",
                  "--conntrack-max-per-core=0", "--conntrack-tcp-timeout-established=0",
                  "--conntrack-tcp-timeout-close-wait=0")
    cluster.wait_until(lambda: not cluster.api.get("Node", "node").spec.get("taints"),
                       "the node to be Ready")


@pytest.fixture(scope="session")
def images():
    """The folder of image archives."""
    return Path(os.environ["NODE_IMAGES"])


@pytest.fixture(scope="session")
def release():
    """The Release that the image comes from."""
    return Release(os.environ["NODE_RELEASE"])


@pytest.fixture(scope="session")
def cluster(images):
    """A ControlPlane whose one Node, "node" in zone-a, has a kubelet and kube-proxy."""
    with ControlPlane(["--kubelet-preferred-address-types=InternalIP"], nodes={},
                      address=os.environ["NODE_ADDRESS"], gates=NO_TOPOLOGY_LABELS) as running:
        start_containerd(running, images)
        start_kubelet(running)
        yield running


@pytest.fixture
def api(cluster):
    return cluster.api


@pytest.fixture
def kubectl(cluster):
    return cluster.kubectl


@pytest.fixture
def namespace(cluster):
    """A new namespace, which the examples' "team-*" matches."""
    name = cluster.add_namespace(f"team-{next(_namespace_numbers)}")
    yield name
    cluster.api.delete("Pod", None, name)


@pytest.fixture
def installation(cluster, tmp_path, monkeypatch):
    """An Installation. The replicas stay for the next test, but the policies go."""
    monkeypatch.chdir(tmp_path)
    yield Installation(cluster, tmp_path)
    print(cluster.kubectl("logs", "-n", OPERATOR_NAMESPACE, "--prefix", "--tail=50",
                          "--selector=app.kubernetes.io/name=podmutator", check=False).stdout)
    if cluster.api.find("Namespace", OPERATOR_NAMESPACE):
        cluster.api.delete("PodMutationPolicy")
