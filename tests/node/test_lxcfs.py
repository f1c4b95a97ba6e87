"""examples/lxcfs/, whose DaemonSet runs the only lxcfs on the node.

Its image is made of this machine's lxcfs package. To try the example's Dockerfile, build it under
the name in kustomization.yaml, save it as a tar file, and name that file in LXCFS_IMAGE_ARCHIVE.
"""

import os
from pathlib import Path

import pytest

from in_cluster import POD_TIMEOUT
from small_images import image_named_in, load_archive, load_image
from support import ROOT, container, example, pod, wait_for
from support.kubelet import is_ready

FOLDER = ROOT / "examples/lxcfs"
PROCPS = "example.com/procps:test"
OPT_IN = {"initializer.kubernetes.io/lxcfs": "true"}
LIMIT_IN_MEBIBYTES = 128


def node_mounts():
    return Path("/proc/self/mounts").read_text().count(" /var/lib/lxcfs fuse.lxcfs ")


class Node:
    def __init__(self, cluster, namespace):
        self.api, self.kubectl, self.namespace = cluster.api, cluster.kubectl, namespace

    def create(self, annotations):
        return self.api.create(pod("reader-", self.namespace, None, annotations, containers=[
            container(image=PROCPS, command=["sh", "-c", "trap exit TERM; sleep inf & wait"],
                      resources={"limits": {"memory": f"{LIMIT_IN_MEBIBYTES}Mi"}})]))

    def wait_until_ready(self, created, restarts=0):
        def ready():
            current = self.api.refresh(created)
            assert is_ready(current), current.status
            return current.status["containerStatuses"][0]["restartCount"] >= restarts
        wait_for(ready, timeout=POD_TIMEOUT)

    def run(self, created, script):
        return self.kubectl("exec", "-n", created.namespace, created.name, "--", "sh", "-c", script,
                            check=False)

    def total_memory(self, created):
        """By procps' free. Busybox's asks the kernel with sysinfo(), which lxcfs can't answer."""
        self.wait_until_ready(created)
        result = self.run(created, "free --mebi")
        assert result.returncode == 0, result.stderr
        return int(result.stdout.partition("Mem:")[2].split()[0])


@pytest.fixture
def node(cluster, installation, namespace):
    load_image(PROCPS, ["sh", "sleep", "free"])
    if archive := os.environ.get("LXCFS_IMAGE_ARCHIVE"):
        load_archive(Path(archive).read_bytes())
    else:
        load_image(image_named_in(FOLDER), ["lxcfs", "sh", "grep", "ls", "mkdir", "umount"],
                   plugins=Path("/usr/lib").glob("*/lxcfs/liblxcfs.so"))
    installation.apply()
    yield Node(cluster, namespace)
    print(cluster.kubectl("describe", "pods", "-n", "lxcfs").stdout)
    cluster.kubectl("delete", "-k", FOLDER, "--ignore-not-found", "--wait=false")


def test_free_reports_the_limit_through_a_start_a_crash_and_a_stop(api, kubectl, installation,
                                                                   namespace, node):
    # A pod that comes before lxcfs waits for it.
    installation.put_in_force(namespace, example("lxcfs"))
    early, other = node.create(OPT_IN), node.create(None)
    wait_for(lambda: any("hostPath type check failed" in event["message"]
                         for event in api.list("Event", namespace)), timeout=POD_TIMEOUT)
    assert api.refresh(early).status["phase"] == "Pending"
    kubectl("apply", "-k", FOLDER)
    [daemon] = wait_for(lambda: api.list("Pod", "lxcfs"))
    node.wait_until_ready(daemon)
    assert node.total_memory(early) == LIMIT_IN_MEBIBYTES
    assert node.total_memory(other) > LIMIT_IN_MEBIBYTES

    # A second lxcfs doesn't take the mount from one that works.
    script = daemon.spec["containers"][0]["command"][-1]
    assert "Another lxcfs already serves" in node.run(daemon, script).stderr
    assert node_mounts() == 1

    # After a crash it replaces its dead mount. A container that ran meanwhile needs a restart.
    node.run(daemon, "read pid </run/lxcfs.pid; kill -KILL $pid")
    node.wait_until_ready(daemon, restarts=1)
    assert node_mounts() == 1
    assert node.total_memory(node.create(OPT_IN)) == LIMIT_IN_MEBIBYTES
    assert "Transport endpoint is not connected" in node.run(early, ": </proc/meminfo").stderr
    node.run(early, "kill 1")
    node.wait_until_ready(early, restarts=1)
    assert node.total_memory(early) == LIMIT_IN_MEBIBYTES

    kubectl("delete", "-k", FOLDER, "--wait=false")
    wait_for(lambda: not api.list("Pod", "lxcfs"), timeout=POD_TIMEOUT)
    assert node_mounts() == 0
