"""The life of an installation: from `kubectl apply -k` to `kubectl delete -k`."""

import base64
import contextlib
import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from in_cluster import admit
from support import OPERATOR_NAMESPACE, ApiError, Metrics, wait_for

CREATORS = 2
CREATION_PAUSE = 0.02
MEBIBYTE = 1024 * 1024
CONFIGURATIONS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")


def webhooks(api):
    return [each for kind in CONFIGURATIONS for each in api.get(kind, "podmutator")["webhooks"]]


def ca_bundles(api):
    return {base64.b64decode(webhook["clientConfig"]["caBundle"]) for webhook in webhooks(api)}


@contextlib.contextmanager
def every_replica_replaced_unnoticed(installation, namespace):
    """Creates pods all through the block and its rollout. A refusal raises, and a miss fails."""
    api = installation.api
    old = {replica.name for replica in installation.replicas()}
    finished = threading.Event()

    def create_pods():
        admitted = []
        while not finished.wait(CREATION_PAUSE):
            admitted.append(admit(api, namespace))
            api.delete("Pod", admitted[-1].name, namespace)
        return admitted

    with ThreadPoolExecutor(CREATORS) as pool:
        creators = [pool.submit(create_pods) for _ in range(CREATORS)]
        try:
            yield
            installation.wait_for_rollout()
        finally:
            finished.set()
    assert old.isdisjoint(replica.name for replica in installation.replicas())
    admitted = [each for creator in creators for each in creator.result()]
    print(f"{len(admitted)} pods were created meanwhile")
    assert admitted and [each.name for each in admitted if each.labels != {"tier": "web"}] == []


def test_the_image_becomes_ready_and_is_called_through_its_service(api, installation, namespace):
    installation.apply()
    installation.put_in_force(namespace)
    for webhook in webhooks(api):
        service = webhook["clientConfig"]["service"]
        assert (service["namespace"], service["name"]) == (OPERATOR_NAMESPACE, "podmutator")
    assert admit(api, namespace).labels == {"tier": "web"}
    for replica in installation.replicas():
        [status] = replica.status["containerStatuses"]
        assert (status["ready"], status["restartCount"]) == (True, 0)


def test_a_replica_fits_in_its_memory_request(api, installation, namespace):
    installation.apply()
    installation.put_in_force(namespace)
    request = installation.replicas()[0].spec["containers"][0]["resources"]["requests"]["memory"]
    scrape = api.send("GET", api.path("Service", "podmutator:metrics", OPERATOR_NAMESPACE,
                                      "proxy/metrics"))
    resident = Metrics(scrape.text).total("process_resident_memory_bytes") / MEBIBYTE
    print(f"{resident:.1f} MiB are resident")
    assert 0 < resident < int(request.removesuffix("Mi"))


def test_a_restart_refuses_no_pod_and_misses_none(kubectl, installation, namespace):
    installation.apply()
    installation.put_in_force(namespace)
    with every_replica_replaced_unnoticed(installation, namespace):
        kubectl("rollout", "restart", "-n", OPERATOR_NAMESPACE, "deployment/podmutator")


def test_the_documented_overlay_upgrades_to_another_image(api, installation, namespace):
    installation.apply()
    installation.put_in_force(namespace)
    bundles = ca_bundles(api)
    with every_replica_replaced_unnoticed(installation, namespace):
        installation.follow_docs("Apply it")
    for replica in installation.replicas():
        assert replica.spec["containers"][0]["image"].startswith("registry.example.com/")
        log = api.send("GET", api.path("Pod", replica.name, OPERATOR_NAMESPACE, "log")).text
        assert log and all(json.loads(line) for line in log.splitlines())
    assert ca_bundles(api) == bundles


def test_the_cert_manager_component_serves_the_mounted_secret(api, kubectl, installation,
                                                              namespace, tmp_path):
    """cert-manager isn't here, so its objects are left out, and the test makes its Secret."""
    installation.apply()
    certificate, key = tmp_path / "tls.crt", tmp_path / "tls.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-nodes", "-subj", "/CN=serving",
                    "-pkeyopt", "ec_paramgen_curve:prime256v1", "-out", certificate, "-keyout", key,
                    "-addext", f"subjectAltName=DNS:podmutator.{OPERATOR_NAMESPACE}.svc"],
                   check=True)
    kubectl("create", "secret", "generic", "podmutator-serving", "-n", OPERATOR_NAMESPACE,
            f"--from-file={certificate}", f"--from-file={key}", f"--from-file=ca.crt={certificate}")
    installation.apply(installation.overlay(components=["cert-manager"], patches=[{
        "target": {"group": "cert-manager.io"},
        "patch": json.dumps({"$patch": "delete", "kind": "Any", "metadata": {"name": "any"}})}]))
    installation.put_in_force(namespace)
    assert all(certificate.read_bytes() in bundle for bundle in ca_bundles(api))


def test_the_documented_way_out_of_an_outage(api, kubectl, installation, namespace):
    def scale(replicas):
        kubectl("scale", "-n", OPERATOR_NAMESPACE, "deployment/podmutator", "--replicas", replicas)

    installation.apply(installation.overlay("--failure-policy=Fail"))
    installation.put_in_force(namespace)
    installation.follow_docs("Find the cause")
    scale(0)
    wait_for(lambda: not installation.replicas())
    with pytest.raises(ApiError, match="failed calling webhook"):
        admit(api, namespace)
    assert admit(api, "kube-system").labels == {}

    installation.follow_docs("To let pods through at once")
    missed = wait_for(lambda: admit(api, namespace), ignore=(ApiError,))
    assert missed.labels == {}

    scale(2)
    installation.wait_for_rollout()
    wait_for(lambda: api.refresh(missed).labels == {"tier": "web"})
    wait_for(lambda: admit(api, namespace).labels == {"tier": "web"}, ignore=(ApiError,))


@pytest.mark.parametrize("failure_policy", ["Fail", "Ignore"])
def test_uninstalling_leaves_no_registration(api, kubectl, installation, namespace, failure_policy):
    overlay = installation.overlay(f"--failure-policy={failure_policy}")
    installation.apply(overlay)
    installation.put_in_force(namespace)
    assert failure_policy in {webhook["failurePolicy"] for webhook in webhooks(api)}
    labelled = admit(api, namespace)

    kubectl("delete", "-k", overlay)

    assert not api.find("Namespace", OPERATOR_NAMESPACE)
    wait_for(lambda: not any(api.list(kind) for kind in CONFIGURATIONS))
    installation.follow_docs("remove what is left")
    assert wait_for(lambda: admit(api, namespace), ignore=(ApiError,)).labels == {}
    assert api.refresh(labelled).labels == {"tier": "web"}
