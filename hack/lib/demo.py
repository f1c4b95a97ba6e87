"""The four example jobs on a throwaway control plane. Each step checks what it shows."""

import os
import signal
import sys

from support import (NODES, NO_TOPOLOGY_LABELS, ROOT, ZONE, ControlPlane, Object, Operator,
                     StandInKubelet, deployment, find_program, install, pod, podmutator, wait_for,
                     wait_for_condition, wait_for_webhooks)

NAMESPACE = "shop"
STAT_TAGS = "sidecar.istio.io/extraStatTags"
LXCFS_FILES = {"cpuinfo", "diskstats", "meminfo", "stat", "swaps", "uptime"}


def heading(text: str) -> None:
    bold = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print(f"\n\033[1m{text}\033[0m" if bold else f"\n== {text}")


def escaped(key: str) -> str:
    return key.replace(".", r"\.")


def pinned(node_name: str) -> dict:
    return {"nodeSelector": {"kubernetes.io/hostname": node_name}}


def mounted_over_proc(created: Object) -> set[str]:
    paths = [mount["mountPath"] for mount in created.spec["containers"][0]["volumeMounts"]]
    return {path.removeprefix("/proc/") for path in paths if path.startswith("/proc/")}


class Demo:
    def __init__(self, cluster: ControlPlane) -> None:
        self.cluster = cluster
        self.api = cluster.api

    def kubectl(self, *arguments: str, shown: str = "") -> None:
        print("\n$ kubectl", shown or " ".join(arguments))
        print(self.cluster.kubectl("--namespace", NAMESPACE, *arguments).stdout.rstrip())

    def table(self, *what: str, **columns: str) -> None:
        paths = ",".join(f"{title}:{path}"
                         for title, path in {"NAME": ".metadata.name", **columns}.items())
        self.kubectl("get", *what, "-o", f"custom-columns={paths}",
                     shown=f"get {' '.join(what)} -o custom-columns=...")

    def apply(self, example: str) -> None:
        path = f"examples/{example}.yaml"
        self.kubectl("apply", "-f", path)
        for policy in self.api.list("PodMutationPolicy"):
            wait_for_condition(self.api, policy.name, "Ready")
        wait_for_webhooks(self.api)

    def bound(self, created: Object) -> Object:
        def with_node() -> Object | None:
            current = self.api.refresh(created)
            return current if current.spec.get("nodeName") else None
        return wait_for(with_node)

    def lxcfs(self) -> None:
        heading("1. lxcfs: pods that ask for it see their own limits in /proc")
        self.apply("lxcfs")
        asks = self.api.create(pod("with-lxcfs", NAMESPACE, {"demo": "lxcfs"},
                                   {"initializer.kubernetes.io/lxcfs": "true"}))
        other = self.api.create(pod("without", NAMESPACE, {"demo": "lxcfs"}))
        assert (mounted_over_proc(asks), mounted_over_proc(other)) == (LXCFS_FILES, set())
        self.table("pods", "-l", "demo=lxcfs",
                   MOUNTS=".spec.containers[*].volumeMounts[*].mountPath")

    def pod_on_storage(self, name: str, driver: str) -> Object:
        self.api.create({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass",
                         "metadata": {"name": name}, "provisioner": driver})
        self.api.create({"apiVersion": "v1", "kind": "PersistentVolumeClaim",
                         "metadata": {"name": name, "namespace": NAMESPACE},
                         "spec": {"storageClassName": name, "accessModes": ["ReadWriteOnce"],
                                  "resources": {"requests": {"storage": "1Gi"}}}})
        return self.api.create(pod(f"on-{name}", NAMESPACE, {"demo": "storage"}, volumes=[
            {"name": "data", "persistentVolumeClaim": {"claimName": name}}]))

    def longhorn(self) -> None:
        heading("2. Longhorn: pods with a Longhorn volume get Longhorn's scheduler")
        self.apply("longhorn-scheduler")
        created = [self.pod_on_storage("longhorn", "driver.longhorn.io"),
                   self.pod_on_storage("nfs", "nfs.csi.k8s.io")]
        assert [each.spec["schedulerName"] for each in created] == ["longhorn", "default-scheduler"]
        self.table("pods", "-l", "demo=storage", SCHEDULER=".spec.schedulerName",
                   CLAIM=".spec.volumes[*].persistentVolumeClaim.claimName")

    def istio(self) -> None:
        heading("3. Istio: pods get their node's zone, or its region on AWS, as `locality`")
        self.apply("istio-locality")
        for name, node_name, locality in (("web", "node-a", "zone-a"),
                                          ("cart", "node-aws", "us-east-1")):
            created = self.api.create(deployment(name, NAMESPACE, labels={"demo": "istio"},
                                                 pod_spec=pinned(node_name)))
            [replica] = wait_for(
                lambda: self.api.list("Pod", NAMESPACE, labelSelector=f"app={name}"))
            for tagged in (Object(created.spec["template"]), replica):
                assert tagged.annotations[STAT_TAGS] == "destination_locality"
            assert self.bound(replica).labels["locality"] == locality
        self.table("pods", "-l", "demo=istio", NODE=".spec.nodeName",
                   LOCALITY=".metadata.labels.locality",
                   STAT_TAGS=f".metadata.annotations.{escaped(STAT_TAGS)}")
        self.table("deployments",
                   TEMPLATE_STAT_TAGS=f".spec.template.metadata.annotations.{escaped(STAT_TAGS)}")

    def node_labels(self) -> None:
        heading("4. Node labels: copied to pods, old and new, and kept up to date")

        def create(name: str) -> Object:
            return self.bound(
                self.api.create(pod(name, NAMESPACE, {"demo": "nodes"}, **pinned("node-b"))))

        def show_once(zone: str) -> None:
            wait_for(lambda: all(self.api.refresh(each).labels.get(ZONE) == zone
                                 for each in (older, newer)))
            self.table("pods", "-l", "demo=nodes", NODE=".spec.nodeName",
                       ZONE=f".metadata.labels.{escaped(ZONE)}")

        older = create("older-than-policy")
        self.apply("node-labels")
        newer = create("newer-than-policy")
        assert newer.labels[ZONE] == NODES["node-b"][ZONE]
        show_once(NODES["node-b"][ZONE])
        self.kubectl("label", "node", "node-b", f"{ZONE}=zone-c", "--overwrite")
        show_once("zone-c")

    def status(self) -> None:
        heading("Each policy reports its coverage")
        pods = len(self.api.list("Pod"))
        expected = {"istio-locality": pods, "longhorn-scheduler": pods, "lxcfs": 1,
                    "node-labels": pods}
        wait_for(lambda: expected == {policy.name: policy.status.get("pods", {}).get("upToDate")
                                      for policy in self.api.list("PodMutationPolicy")})
        for policy in self.api.list("PodMutationPolicy"):
            wait_for_condition(self.api, policy.name, "Synced")
        self.kubectl("get", "pmp")
        self.kubectl("describe", "pmp", "node-labels")

    def explain(self) -> None:
        heading("Why is a pod as it is?")
        arguments = ("explain", "on-longhorn", "-n", NAMESPACE)
        result = podmutator(*arguments, environment={"KUBECONFIG": self.cluster.kubeconfig})
        print("\n$ podmutator", *arguments)
        print((result.stdout + result.stderr).rstrip())
        assert result.returncode == 0 and "driver.longhorn.io" in result.stdout

    def run(self) -> None:
        self.cluster.add_namespace(NAMESPACE)
        self.kubectl("get", "nodes", "-L", ZONE)
        for step in (self.lxcfs, self.longhorn, self.istio, self.node_labels, self.status,
                     self.explain):
            step()


def keep_running(cluster: ControlPlane, operator: Operator) -> None:
    heading("The cluster is still running. In another terminal:")
    folders = map(os.path.dirname, (os.environ["PODMUTATOR"], find_program("kubectl")))
    print(f"\n  export KUBECONFIG={cluster.kubeconfig}\n  export PATH={':'.join(folders)}:$PATH\n")
    print(f"The operator's log is {operator.replica.process.log_path}.\nCtrl-C removes it all.")
    try:
        signal.pause()
    except KeyboardInterrupt:
        print()


def main() -> None:
    os.chdir(ROOT)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    heading("Starting etcd, kube-apiserver, the controller manager, the scheduler and podmutator")
    print("The nodes are only objects: pods are admitted and scheduled, but no container runs.")
    with ControlPlane(gates=NO_TOPOLOGY_LABELS) as cluster:
        install(cluster)
        with Operator(cluster) as operator, StandInKubelet(cluster.api):
            try:
                Demo(cluster).run()
            except Exception:
                print(operator.log, file=sys.stderr)
                raise
            if "--keep" in sys.argv:
                keep_running(cluster, operator)
    heading("Cleaned up")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
