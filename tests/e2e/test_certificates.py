"""The certificate: issued, shared, rotated, repaired, or read from files."""

import base64
import contextlib
import itertools
import json
import ssl

import pytest
from cryptography import x509

import support
from support import (OPERATOR_NAMESPACE, install, pod, stays, wait_for, wait_for_validation,
                     wait_for_webhooks)
from support.authority import Identity
from support.clients import LABELLER, Traffic, connect, review, was_patched
from support.offline import OfflineOperator

LEASE = ("Lease", "podmutator", OPERATOR_NAMESPACE)
SECRET = ("Secret", "podmutator-tls", OPERATOR_NAMESPACE)


def stored(api):
    secret = api.find(*SECRET) or {}
    return {key: base64.b64decode(value) for key, value in secret.get("data", {}).items()}


def validating_bundle(api):
    [webhook] = api.get("ValidatingWebhookConfiguration", "podmutator")["webhooks"]
    return base64.b64decode(webhook["clientConfig"]["caBundle"])


def serial_of(pem):
    return x509.load_pem_x509_certificate(pem).serial_number


def served_serial(operator, replica=None):
    with connect(operator, replica) as connection:
        return connection.serial


class Mount:
    """A Secret's volume: each file is a link through `..data`, which an update swaps."""

    def __init__(self, directory):
        self._directory = directory
        self._versions = itertools.count()
        self.flags = []
        for flag, name in (("cert", "tls.crt"), ("key", "tls.key"), ("ca", "ca.crt")):
            (directory / name).symlink_to(f"..data/{name}")
            self.flags.append(f"--tls-{flag}-file={directory / name}")

    def update(self, certificate, key, authority):
        version = self._directory / f"..{next(self._versions)}"
        version.mkdir()
        for name, content in (("tls.crt", certificate), ("tls.key", key), ("ca.crt", authority)):
            (version / name).write_bytes(content)
        (self._directory / "..new").symlink_to(version.name)
        (self._directory / "..new").rename(self._directory / "..data")


def test_replicas_share_one_certificate_and_repair_it(cluster, api, start_operator, apply_policy,
                                                      audit):
    operator = start_operator(replicas=3)
    apply_policy(LABELLER)
    first = stored(api)
    assert api.get(*SECRET)["type"] == "kubernetes.io/tls"
    assert first.keys() == {"tls.crt", "tls.key", "ca.crt", "ca.key"}
    assert len(wait_for(lambda: audit.writes(resource="secrets", code=201))) == 1
    serial = serial_of(first["tls.crt"])
    assert {served_serial(operator, each) for each in operator.replicas} == {serial}

    install(cluster)
    api.delete(*SECRET)
    wait_for(lambda: stored(api) == first)
    for spoiled in ({"ca.crt": None}, {"ca.key": "anVuaw=="}):
        api.patch(*SECRET, body={"metadata": {"labels": {"mine": "kept"}}, "data": spoiled})
        wait_for(lambda: stored(api) == first)
    api.patch(*SECRET, body={"data": {"tls.key": "anVuaw=="}})
    wait_for(lambda: all(served_serial(operator, each) != serial for each in operator.replicas))
    assert operator.ca_file().read_bytes() == first["ca.crt"]
    assert api.get(*SECRET).labels["mine"] == "kept"


def test_rotation_fails_no_call(api, namespace, start_operator, apply_policy):
    operator = start_operator("--cert-lifetime=14s", "--failure-policy=Fail", replicas=2)
    apply_policy(LABELLER)
    first_key = stored(api)["ca.key"]
    serials = set()

    def call():
        assert api.create(pod("web", namespace), dry_run=True).labels["tier"] == "web"
        # The API server keeps its connections, so only new ones try each certificate.
        serials.update(served_serial(operator, each) for each in operator.replicas)

    with Traffic(call):
        wait_for(lambda: stored(api)["ca.key"] != first_key, "the next CA to take over")
        wait_for(lambda: len(serials) >= 3 and serial_of(stored(api)["tls.crt"]) in serials)
    wait_for(lambda: validating_bundle(api) == stored(api)["ca.crt"])


def test_a_new_authority_waits_for_the_registration(api, start_operator, apply_policy):
    """A shorter lifetime makes the CA due at once, while no replica leads to register the next."""
    operator = start_operator()
    apply_policy(LABELLER)
    first_key = stored(api)["ca.key"]
    operator.stop()
    api.patch(*LEASE, body={"spec": {"holderIdentity": "another", "leaseDurationSeconds": 3600}})
    operator.flags += ["--cert-lifetime=2s", "--leader-elect-retry-period=250ms"]
    operator.start()
    stays(lambda: stored(api)["ca.key"] == first_key, after=lambda: "next-ca.key" in stored(api),
          seconds=1.5)
    # Writes in quick succession, as a busy server's conflicts cause too, must not slow the renewals
    # until each next CA has expired before its turn.
    for _ in range(5):
        api.delete(*SECRET)
        wait_for(lambda: stored(api))
    api.patch(*LEASE, body={"spec": {"holderIdentity": ""}})
    wait_for(lambda: stored(api)["ca.key"] != first_key)


def test_mounted_files_reload(api, namespace, start_operator, apply_policy, tmp_path):
    authority, next_authority = Identity(), Identity()
    first, second = Identity(authority), Identity(next_authority)
    mount = Mount(tmp_path)
    mount.update(first.certificate, first.key, authority.certificate + authority.key)
    operator = start_operator(*mount.flags, "--failure-policy=Fail")
    apply_policy(LABELLER)
    wait_for_validation(api)
    assert operator.ca_file().read_bytes() == validating_bundle(api) == authority.certificate

    mount.update(second.certificate, first.key, next_authority.certificate)
    wait_for(lambda: operator.metrics().total("podmutator_certificate_reload_failing"))
    assert "the key does not belong to the certificate" in operator.log
    assert served_serial(operator) == first.serial

    mount.update(second.certificate, second.key, next_authority.certificate)
    wait_for(lambda: operator.ca_file().read_bytes() == next_authority.certificate)
    assert served_serial(operator) == second.serial
    wait_for(lambda: validating_bundle(api) == next_authority.certificate)
    wait_for_validation(api)
    wait_for_webhooks(api)
    assert api.create(pod("web", namespace)).labels["tier"] == "web"
    assert not operator.metrics().total("podmutator_certificate_reload_failing")
    assert not api.find(*SECRET)


def test_an_injected_bundle_serves_both_configurations(api, start_operator, apply_policy, tmp_path):
    authority = Identity()
    certificate, key = Identity(authority).save(tmp_path / "server")
    start_operator(f"--tls-cert-file={certificate}", f"--tls-key-file={key}")
    apply_policy(LABELLER)
    api.patch("MutatingWebhookConfiguration", "podmutator", style="json", body=[{
        "op": "add", "path": "/webhooks/0/clientConfig/caBundle",
        "value": base64.b64encode(authority.certificate).decode()}])
    wait_for_validation(api)
    assert api.create(pod("web", "default")).labels["tier"] == "web"


def test_with_the_controller_off_the_secret_is_only_read(api, namespace, start_operator,
                                                         apply_policy, audit):
    operator = start_operator("--controllers=*,-certificates", wait=False)
    wait_for(lambda: "no certificate" in operator.replica.get("/readyz").text, ignore=(OSError,))
    api.create(LABELLER)
    wait_for(lambda: "Secret is missing" in str(api.get("PodMutationPolicy", "tier").status))
    authority = Identity()
    server = Identity(authority)
    api.create({"apiVersion": "v1", "kind": "Secret", "type": "kubernetes.io/tls",
                "metadata": {"name": SECRET[1], "namespace": SECRET[2]},
                "stringData": {"tls.crt": server.certificate.decode(),
                               "tls.key": server.key.decode(),
                               "ca.crt": authority.certificate.decode()}})
    apply_policy(LABELLER)
    with connect(operator) as connection:
        assert connection.serial == server.serial
        assert was_patched(connection.post(review(namespace)))
    assert not audit.writes(resource="secrets")


def test_client_certificates(tmp_path):
    authorities = Identity(), Identity()
    clients = [Identity(each).save(tmp_path / f"client-{each.serial}") for each in authorities]
    trusted, _ = authorities[0].save(tmp_path / "clients")

    def admitted(identity):
        with contextlib.suppress(ssl.SSLError, ConnectionError):
            with connect(operator, identity=identity) as connection:
                return connection.post(review("default")).status == 503
        return False

    with OfflineOperator(tmp_path, f"--tls-client-ca-file={trusted}") as operator:
        assert [admitted(each) for each in (*clients, None)] == [True, False, False]
        authorities[1].save(tmp_path / "clients")
        wait_for(lambda: admitted(clients[1]))
        assert not admitted(clients[0])


def test_an_api_server_that_presents_a_client_certificate(tmp_path):
    """This needs a flag of the API server's, and so a control plane of its own."""
    authority = Identity()
    trusted, _ = authority.save(tmp_path / "authority")
    certificate, key = Identity(authority).save(tmp_path / "client")
    credentials, admission = tmp_path / "webhooks.kubeconfig", tmp_path / "admission.json"
    credentials.write_text(json.dumps({"apiVersion": "v1", "kind": "Config", "users": [
        {"name": "*", "user": {"client-certificate": str(certificate), "client-key": str(key)}}]}))
    version = "apiserver.config.k8s.io/v1"
    admission.write_text(json.dumps({
        "apiVersion": version, "kind": "AdmissionConfiguration",
        "plugins": [{"name": name, "configuration": {
            "apiVersion": version, "kind": "WebhookAdmissionConfiguration",
            "kubeConfigFile": str(credentials)}}
            for name in ("MutatingAdmissionWebhook", "ValidatingAdmissionWebhook")]}))

    with support.ControlPlane([f"--admission-control-config-file={admission}"], {}) as cluster:
        install(cluster)
        with support.Operator(cluster, f"--tls-client-ca-file={trusted}") as operator:
            support.apply_policy(cluster.api, LABELLER)
            assert cluster.api.create(pod("web", "default")).labels["tier"] == "web"
            wait_for_validation(cluster.api)
            with pytest.raises(OSError), connect(operator) as stranger:
                stranger.post(review("default"))
