"""The folders in examples/ that bring what their policy needs. tests/node runs their pods.

Variables:
    ISTIO_CRDS    a file with Istio's CRDs, such as manifests/charts/base/files/crd-all.gen.yaml
                  in its source. Without it, the test that needs them is skipped.
"""

import contextlib
import copy
import os
from pathlib import Path

import pytest
import yaml

from support import (ROOT, ApiError, Process, example, find_program, free_port, pod, wait_for,
                     wait_for_condition, wait_for_webhooks)

EXAMPLES = ROOT / "examples"
FOLDERS = sorted(path.parent.name for path in EXAMPLES.glob("*/kustomization.yaml"))
LONGHORN = "driver.longhorn.io"


def built(control_plane, name):
    """A folder's objects, by kind."""
    text = control_plane.kubectl("kustomize", EXAMPLES / name).stdout
    return {each["kind"]: each for each in yaml.safe_load_all(text)}


@pytest.fixture
def apply_folder(api, kubectl, operator):
    """Applies a folder for the length of the test, and returns once its policy is in force."""
    with contextlib.ExitStack() as afterwards:
        def apply(name):
            result = kubectl("apply", "--validate=strict", "-k", EXAMPLES / name)
            afterwards.callback(kubectl, "delete", "--ignore-not-found", "-k", EXAMPLES / name)
            assert result.stderr == ""
            wait_for_condition(api, name, "Ready")
            wait_for_webhooks(api)
        yield apply


@pytest.mark.parametrize("name", FOLDERS)
def test_a_folder_has_the_policy_of_the_file_beside_it(control_plane, name):
    """It is a copy, because kustomize reads no file outside its folder."""
    assert (EXAMPLES / name / "policy.yaml").read_text() == (EXAMPLES / f"{name}.yaml").read_text()
    assert built(control_plane, name)["PodMutationPolicy"] == example(name)


@contextlib.contextmanager
def longhorn_scheduler(cluster, folder):
    """This release's kube-scheduler, with the configuration and the account of the Deployment."""
    deployment = cluster.api.get("Deployment", "longhorn-scheduler", "kube-system")
    spec = deployment.spec["template"]["spec"]
    kubeconfig = cluster.write_kubeconfig(
        "longhorn", {"token": cluster.token(spec["serviceAccountName"], "kube-system")})
    stored = cluster.api.get("ConfigMap", spec["volumes"][0]["configMap"]["name"], "kube-system")
    config = folder / "config.yaml"
    config.write_text(stored["data"]["config.yaml"]
                      + yaml.safe_dump({"clientConnection": {"kubeconfig": str(kubeconfig)}}))
    scheduler = Process(
        [find_program("kube-scheduler"), f"--config={config}", "--bind-address=127.0.0.1",
         f"--secure-port={free_port()}", f"--authentication-kubeconfig={kubeconfig}",
         f"--authorization-kubeconfig={kubeconfig}"], folder / "scheduler.log")
    try:
        yield scheduler
    finally:
        scheduler.kill()
        print(scheduler.log)


def claim_that_waits_for_its_pod(api, namespace, node_name):
    """Only a scheduler can bind it, to a Longhorn volume that is on this node."""
    size = {"storage": "1Gi"}
    shared = {"accessModes": ["ReadWriteOnce"], "storageClassName": "late"}
    on_node = {"key": "kubernetes.io/hostname", "values": [node_name]}
    api.create({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass",
                "metadata": {"name": "late"}, "provisioner": LONGHORN,
                "volumeBindingMode": "WaitForFirstConsumer",
                "allowedTopologies": [{"matchLabelExpressions": [on_node]}]})
    api.create({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "replica"},
                "spec": {**shared, "capacity": size,
                         "csi": {"driver": LONGHORN, "volumeHandle": "replica"},
                         "nodeAffinity": {"required": {"nodeSelectorTerms": [
                             {"matchExpressions": [{**on_node, "operator": "In"}]}]}}}})
    return api.create({"apiVersion": "v1", "kind": "PersistentVolumeClaim",
                       "metadata": {"name": "data", "namespace": namespace},
                       "spec": {**shared, "resources": {"requests": size}}})


def test_the_longhorn_scheduler_binds_a_pod_and_its_claim(cluster, api, namespace, apply_folder,
                                                          tmp_path):
    claim = claim_that_waits_for_its_pod(api, namespace, "node-b")
    apply_folder("longhorn-scheduler")
    database = api.create(pod("database", namespace, volumes=[
        {"name": "data", "persistentVolumeClaim": {"claimName": claim.name}}]))
    assert database.spec["schedulerName"] == "longhorn"
    with longhorn_scheduler(cluster, tmp_path) as scheduler:
        assert wait_for(lambda: api.refresh(database).spec.get("nodeName")) == "node-b"
        [event] = wait_for(lambda: api.list("Event", namespace, fieldSelector="reason=Scheduled"))
        assert event["reportingComponent"] == "longhorn"
        assert api.refresh(claim).spec["volumeName"] == "replica"
        assert api.find("Lease", "longhorn-scheduler", "kube-system")
        assert "forbidden" not in scheduler.log


def test_each_proxy_reads_the_policys_label_from_itself_and_from_its_peer(control_plane):
    objects = built(control_plane, "istio-locality")
    [label] = {each["targetKey"] for each in objects["PodMutationPolicy"]["spec"]["labelTransfers"]}
    [metrics] = objects["Telemetry"]["spec"]["metrics"]
    tags = {each["match"]["mode"]: {key: tag["value"] for key, tag in each["tagOverrides"].items()}
            for each in metrics["overrides"]}
    own = f"xds.node.metadata['LABELS']['{label}']"
    assert tags == {
        "CLIENT": {"source_locality": own,
                   "destination_locality": f"filter_state.upstream_peer.labels['{label}']"},
        "SERVER": {"source_locality": f"filter_state.downstream_peer.labels['{label}']",
                   "destination_locality": own}}


@pytest.fixture
def telemetry_crd(cluster, api, kubectl):
    documents = yaml.safe_load_all(Path(os.environ["ISTIO_CRDS"]).read_text())
    [crd] = [each for each in documents if each and each["spec"]["names"]["kind"] == "Telemetry"]
    cluster.add_namespace("istio-system")
    kubectl("create", "-f", "-", input=crd)
    kubectl("wait", "--for=condition=Established", "-f", "-", input=crd)
    yield
    kubectl("delete", "-f", "-", input=crd)


@pytest.mark.skipif("ISTIO_CRDS" not in os.environ, reason="ISTIO_CRDS names no file")
def test_istios_own_crd_takes_the_telemetry_as_it_is(cluster, api, telemetry_crd, apply_folder):
    apply_folder("istio-locality")
    written = built(cluster, "istio-locality")["Telemetry"]
    assert api.refresh(written).spec == written["spec"]
    for mistake, complaint in (({"tagOverride": {}}, "not declared in schema"),
                               ({"match": {"mode": "Client"}}, "Unsupported value")):
        wrong = copy.deepcopy(written)
        wrong["spec"]["metrics"][0]["overrides"][0].update(mistake)
        with pytest.raises(ApiError, match=complaint):
            api.apply(wrong, dry_run=True)
