"""What containers that really run see of the examples."""

from in_cluster import POD_TIMEOUT
from small_images import image_named_in, load_image
from support import ROOT, container, example, pod, wait_for

BUSYBOX = "example.com/busybox:test"
FIRST_STARTS = 20


def command_pod(name, namespace, command, **fields):
    """A pod that runs one busybox command, once."""
    return pod(name, namespace, restartPolicy="Never", containers=[
        container(image=BUSYBOX, command=["/busybox", *command], **fields)])


def output(api, created):
    def finished():
        status = api.refresh(created).status
        assert status["phase"] == "Succeeded", status
        return True
    wait_for(finished, timeout=POD_TIMEOUT)
    return api.send("GET", api.path("Pod", created.name, created.namespace, "log")).text


def test_a_container_has_its_zone_at_first_start(api, installation, namespace):
    installation.apply()
    # The reconciler would usually beat the kubelet, and so hide a binding that had been missed.
    locality = example("istio-locality")
    locality["spec"]["reconcile"] = {"pods": "Report"}
    installation.put_in_force(namespace, locality)
    variable = {"name": "LOCALITY",
                "valueFrom": {"fieldRef": {"fieldPath": "metadata.labels['locality']"}}}
    manifest = command_pod("zone-", namespace, ["sh", "-c", 'echo "$LOCALITY"'], env=[variable])
    created = [api.create(manifest) for _ in range(FIRST_STARTS)]
    assert [output(api, each) for each in created] == ["zone-a\n"] * FIRST_STARTS


def test_the_sidecar_starts_under_restricted_as_its_images_user(api, cluster, installation,
                                                                namespace):
    load_image("registry.example.com/log-shipper:1.0", ["sh", "sleep"], User="1234",
               Entrypoint=["sh", "-c", "trap exit TERM; sleep inf & wait"])
    installation.apply()
    installation.put_in_force(namespace, example("native-sidecar"), example("restricted-defaults"))
    cluster.add_namespace(namespace, {"pod-security.kubernetes.io/enforce": "restricted"})
    manifest = command_pod("web-", namespace, ["echo", "ran"], securityContext={"runAsUser": 1000})
    manifest["metadata"]["labels"] = {"example.com/ship-logs": "true"}
    wait_for(lambda: api.create(manifest, dry_run=True).spec["securityContext"])
    created = api.create(manifest)
    [shipper] = created.spec["initContainers"]
    assert "runAsUser" not in {**created.spec["securityContext"], **shipper["securityContext"]}
    # The pod's own container starts only once the sidecar has.
    assert output(api, created) == "ran\n"


def test_the_longhorn_examples_deployment_schedules_a_pod(api, kubectl, installation, namespace):
    folder = ROOT / "examples/longhorn-scheduler"
    installation.apply()
    load_image(image_named_in(folder), ["kube-scheduler"])
    kubectl("apply", "-k", folder)
    try:
        kubectl("rollout", "status", "-n", "kube-system", "deployment/longhorn-scheduler",
                f"--timeout={POD_TIMEOUT}s")
        installation.put_in_force(namespace)
        manifest = command_pod("share-manager-", namespace, ["echo", "ran"])
        manifest["metadata"]["labels"] = {"longhorn.io/component": "share-manager"}
        created = api.create(manifest)
        assert created.spec["schedulerName"] == "longhorn"
        assert output(api, created) == "ran\n"
        replicas = {each.name for each in api.list("Pod", "kube-system")}
        holder = api.get("Lease", "longhorn-scheduler", "kube-system").spec["holderIdentity"]
        assert holder.partition("_")[0] in replicas
        for replica in replicas:
            assert "forbidden" not in kubectl("logs", "-n", "kube-system", replica).stdout
    finally:
        kubectl("delete", "-k", folder)
