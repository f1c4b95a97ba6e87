"""Installing the image in the cluster, as an administrator would."""

import json
import re
import shlex

from support import OPERATOR_NAMESPACE, ROOT, ApiError, apply_policy, pod, policy, wait_for
from support.installation import write_overlay

TIER = policy("tier", labels=[{"key": "tier", "value": "web"}])
POD_TIMEOUT = 180
# The Service's rules for a new replica come a moment after it is ready.
ANSWERS_IN_A_ROW = 5


def documented(lead_in):
    """Returns the first code block that follows these words in docs/install.md."""
    text = (ROOT / "docs/install.md").read_text()
    return re.search(re.escape(lead_in) + r".*?```\w+\n(.*?)```", text, re.DOTALL)[1]


def admit(api, namespace):
    """Creates a pod that no scheduler takes. Only admission can have changed the result."""
    return api.create(pod("idle-", namespace, schedulerName="none"))


class Installation:
    """`folder`, the working one, stands for a checkout with the documented overlay in it."""

    def __init__(self, cluster, folder):
        self.api = cluster.api
        self.kubectl = cluster.kubectl
        self.folder = folder
        self.namespace = OPERATOR_NAMESPACE
        for name in ("config", "examples"):
            (folder / name).symlink_to(ROOT / name)
        (folder / "my-cluster").mkdir()
        (folder / "my-cluster/kustomization.yaml").write_text(documented("Name it in an overlay"))

    def overlay(self, *flags, components=(), patches=()):
        """Writes an overlay of config/default, and returns its folder."""
        folder = self.folder / "overlay"
        folder.mkdir(exist_ok=True)
        arguments = [{"op": "replace", "path": "/spec/template/spec/containers/0/args",
                      "value": ["run", *flags]}]
        write_overlay(folder, components, patches=[
            {"target": {"kind": "Deployment"}, "patch": json.dumps(arguments)}, *patches])
        return folder

    def apply(self, folder=ROOT / "config/default"):
        self.kubectl("apply", "-k", folder)
        self.wait_for_rollout()

    def remove(self):
        """Uninstalls what an earlier test may have left, which Helm would refuse to take over."""
        self.kubectl("delete", "-k", self.folder / "my-cluster", "--ignore-not-found")

    def wait_for_rollout(self, replicas=2):
        self.kubectl("rollout", "status", "-n", self.namespace, "deployment/podmutator",
                     f"--timeout={POD_TIMEOUT}s")
        wait_for(lambda: len(self.replicas()) == replicas, "old replicas to go", POD_TIMEOUT)

    def follow_docs(self, lead_in):
        """Runs the kubectl commands that follow these words in docs/install.md."""
        for line in documented(lead_in).splitlines():
            program, *arguments = shlex.split(line)
            assert program == "kubectl"
            self.kubectl(*arguments)

    def replicas(self):
        return self.api.list("Pod", self.namespace)

    def put_in_force(self, namespace, *manifests):
        """Applies policies and then TIER, and waits until calls to the Service find TIER."""
        for manifest in (*manifests, TIER):
            apply_policy(self.api, manifest)
        wait_for(lambda: all("tier" in admit(self.api, namespace).labels
                             for _ in range(ANSWERS_IN_A_ROW)), ignore=(ApiError,))
