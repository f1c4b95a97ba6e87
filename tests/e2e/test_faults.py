"""After each fault the operator converges on the right state, and admission never pauses."""

import base64
import contextlib
import copy
import itertools
import json
import os
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonpatch
import pytest

import support
from support import (OPERATOR_NAMESPACE, ZONE, Api, Object, condition, pod, policy, wait_for,
                     wait_for_condition)
from support.api import direct_session
from support.clients import Traffic, review
from support.installation import POLICY_CRD, operator_may
from support.loopback import new_tls
from support.status import wait_for_rest

POLICIES = "podmutationpolicies"
TEAM = policy("team", labelTransfers=[{"name": "team", "source": "Namespace", "sourceKey": "team"}])


def admit(session, operator, manifest, timeout="30s"):
    """Returns the pod as the webhook leaves it, with the warnings. No API server takes part."""
    reply = session.post(
        f"{operator.replica.webhook_url}/mutate?timeout={timeout}", timeout=50,
        data=review(manifest["metadata"]["namespace"], object=manifest),
        headers={"Content-Type": "application/json"})
    assert reply.ok, reply.text
    response = reply.json()["response"]
    assert response["allowed"]
    edits = json.loads(base64.b64decode(response["patch"])) if "patch" in response else []
    result = Object(jsonpatch.apply_patch(manifest, edits))
    result.warnings = response.get("warnings", [])
    return result


class Scene:
    """A running pod, whose label `team` follows its namespace's."""

    def __init__(self, api, namespace, operator):
        self.api, self.namespace, self.operator = api, namespace, operator
        self._teams = (f"team-{number}" for number in itertools.count())
        self.pod = api.create(pod("web", namespace))
        self.relabel()
        support.apply_policy(api, TEAM)
        self.converge()

    def relabel(self):
        self.team = next(self._teams)
        self.api.label("Namespace", self.namespace, labels={"team": self.team})

    def converge(self):
        def converged():
            assert self.operator.cluster.labels_of(self.pod) == {"team": self.team}
            current = self.api.get("PodMutationPolicy", "team")
            assert condition(current, "Ready")["status"] == "True", current.status
            assert current.status["pods"]["upToDate"] == len(self.api.list("Pod")), current.status
            return True
        wait_for(converged, "the pod and the status to be right", timeout=120)

    def wait_for_log(self, text):
        wait_for(lambda: text in self.operator.log, f"{text!r} in the log")


@pytest.fixture
def stage(cluster, namespace):
    """stage(operator) gives an up-to-date Scene, and checks admission until the test's end."""
    with contextlib.ExitStack() as afterwards:
        def stage(operator):
            steady = cluster.add_namespace("steady", {"team": "steady"})
            scene = Scene(cluster.api, namespace, operator)
            session = afterwards.enter_context(direct_session(operator.ca_file()))

            def admit_from_the_caches():
                assert admit(session, operator, pod("new", steady)).labels == {"team": "steady"}
                assert operator.replica.ready

            afterwards.enter_context(Traffic(admit_from_the_caches))
            return scene
        yield stage


@pytest.fixture
def scene(start_proxied, stage):
    return stage(start_proxied())


def silence(call):
    call.open()
    call.hang()


def pauses(calls):
    return [later.time - earlier.time for earlier, later in itertools.pairwise(calls)]


def test_the_api_server_is_killed_and_restarted(cluster, api, start_operator, stage):
    scene = stage(start_operator("--leader-elect-renew-deadline=3s",
                                 "--leader-elect-retry-period=500ms"))
    cluster.kill_apiserver()
    scene.wait_for_log("Connection refused")
    scene.wait_for_log("lost the lead")
    cluster.start_apiserver()
    scene.relabel()
    api.create(pod("later", scene.namespace))
    scene.converge()


def test_versions_go_back_during_an_outage(proxy, scene):
    """As when etcd is restored. A real restore would also blind the controller manager."""
    watch = proxy.watch("namespaces")
    watch.send(b'{"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"999999999"}}}\n')
    with proxy.fault(lambda call: call.refuse(503), resource="namespaces"):
        watch.cut()
        wait_for(lambda: len(proxy.calls(resource="namespaces", status=503)) >= 2)
        scene.relabel()
    assert proxy.calls(resource="namespaces", status=503)[0].query["resourceVersion"] == "999999999"
    scene.converge()


def test_a_write_is_lost_before_the_watch_has_shown_it(proxy, start_proxied, stage):
    scene = stage(start_proxied("--kube-api-timeout=2s"))
    lost = []

    def only_acknowledge(call):
        lost.append(call)
        call.open()
        call.send(b'{"metadata":{"resourceVersion":"999999999"}}')
        call.send(b"")

    with proxy.fault(only_acknowledge, verb="patch", resource="pods"):
        scene.relabel()
        wait_for(lambda: lost)
    scene.converge()


def test_a_status_is_written_again_when_the_policy_goes_back_a_version(api, proxy, scene, audit):
    wait_for_rest(audit)
    backup = api.get("PodMutationPolicy", "team")
    api.create(pod("later", scene.namespace))
    scene.converge()
    wait_for_rest(audit)
    audit.reset()
    proxy.watch(POLICIES).send(json.dumps({"type": "MODIFIED", "object": backup}).encode() + b"\n")
    wait_for(lambda: audit.writes(resource=f"{POLICIES}/status"))


@pytest.fixture
def uncached(cluster):
    """A second API server that reads straight from etcd, so that a compaction shows at once."""
    second = copy.copy(cluster)
    second.port, second.processes = support.free_port(), {}
    second.apiserver_flags = [*cluster.apiserver_flags, "--watch-cache=false",
                              "--audit-log-path=/dev/null"]
    second.api = Api(f"https://{cluster.address}:{second.port}", cluster.ca_file,
                     cluster.token("podmutator", OPERATOR_NAMESPACE))
    try:
        second.start_apiserver()
        yield second
    finally:
        second.kill_apiserver()


def compact_etcd(cluster):
    newest = cluster.api.label("Namespace", "steady", labels={"at": str(time.monotonic_ns())})
    with direct_session(None) as session:
        session.post(f"{cluster.etcd_url}/v3/kv/compaction", timeout=60,
                     json={"revision": newest["metadata"]["resourceVersion"]}).raise_for_status()


def test_etcd_is_compacted_under_a_watch_and_a_continue_token(
        cluster, api, uncached, proxy, start_proxied, stage):
    proxy.cluster = uncached
    scene = stage(start_proxied())
    api.create(policy("doomed", match={"namespaces": [scene.namespace]},
                      annotations=[{"key": "doomed", "value": "yes"}]))
    api.create(policy("second-page", match={"namespaces": ["none"]},
                      labels=[{"key": "a", "value": "b"}]))
    wait_for(lambda: "doomed" in api.refresh(scene.pod).annotations)

    def expire_between_pages(call):
        if "continue" in call.query:
            compact_etcd(cluster)
        elif "limit" in call.query:
            call.query["limit"] = 1
        call.forward()

    with proxy.fault(expire_between_pages, verb="list", resource=POLICIES):
        with proxy.hold(verb="watch"):
            for resource in (POLICIES, "namespaces"):
                proxy.watch(resource).cut()
            api.delete("PodMutationPolicy", "doomed")
            scene.relabel()
            compact_etcd(cluster)
        scene.wait_for_log('msg="policy removed" policy=doomed')
    scene.wait_for_log(f'as a watch has expired" resource={POLICIES}')
    assert proxy.calls(verb="list", resource=POLICIES, status=410)
    wait_for(lambda: "doomed" not in api.refresh(scene.pod).annotations)
    scene.converge()


def test_a_watch_goes_silent(proxy, start_proxied, stage):
    scene = stage(start_proxied("--kube-api-timeout=2s"))
    with proxy.fault(silence, verb="watch", resource="namespaces"):
        for watch in proxy.calls(verb="watch", resource="namespaces"):
            watch.relay = lambda data: None
        scene.relabel()
        scene.converge()
    scene.wait_for_log('resource=namespaces error="no reply from the API server: timed out"')


def test_a_watch_that_is_cut_in_an_event_resumes_without_a_list(proxy, scene, audit):
    watch = proxy.watch("namespaces")

    def cut_short(event):
        watch.send(event[:len(event) // 2])
        watch.cut()

    watch.relay = cut_short
    scene.relabel()
    scene.converge()
    assert watch.ended and not audit.requests(verb="list", resource="namespaces")


def test_watches_that_close_at_once_are_tried_ever_more_slowly(proxy, scene):
    attempts = []

    def close_at_once(call):
        attempts.append(call)
        call.open()
        call.send(b"")

    with proxy.fault(close_at_once, verb="watch", resource="namespaces"):
        proxy.watch("namespaces").cut()
        wait_for(lambda: len(attempts) >= 4)
        scene.relabel()
    scene.converge()
    assert pauses(attempts)[2] > 0.35
    scene.wait_for_log("the API server closed the watch at once")


@pytest.mark.parametrize("status, headers, least_pause",
                         [(429, {"Retry-After": "1"}, 0.9), (500, {}, 0.02)], ids=["429", "500"])
def test_every_request_is_refused_twice(proxy, scene, audit, status, headers, least_pause):
    attempts = {}

    def refuse_twice(call):
        alike = attempts.setdefault((call.verb, call.resource), [])
        alike.append(call)
        call.refuse(status, headers) if len(alike) <= 2 else call.forward()

    with proxy.fault(refuse_twice):
        proxy.drop_connections()
        scene.relabel()
        scene.converge()
    for kind in (("watch", "namespaces"), ("patch", "pods")):
        assert min(pauses(attempts[kind][:3])) > least_pause
    assert scene.operator.metrics().total("podmutator_api_requests_total", verb="patch",
                                          resource="pods", code=str(status)) == 2
    assert "CannotRead" not in str(audit.writes(resource=f"{POLICIES}/status"))


def test_replies_are_slow_and_a_write_is_never_answered(proxy, start_proxied, stage):
    scene = stage(start_proxied("--kube-api-timeout=2s"))
    unanswered = []

    def drip(call):
        def relay(data):
            for start in range(0, len(data), 2000):
                time.sleep(0.1)
                call.send(data[start:start + 2000])
            if not data:
                call.send(data)
        call.relay = relay
        call.forward()

    def never_answer(call):
        unanswered.append(call)
        call.hang()

    with proxy.fault(drip):
        proxy.drop_connections()
        with proxy.fault(never_answer, verb="patch", resource="pods"):
            scene.relabel()
            wait_for(lambda: unanswered)
        scene.converge()
    assert unanswered[0].ended


def test_the_token_file_is_replaced(cluster, proxy, scene):
    old = scene.operator.token_file.read_text()

    def revoke(call):
        call.headers["Authorization"] = call.headers["Authorization"].replace(old, "revoked")
        call.forward()

    with proxy.fault(revoke):
        proxy.drop_connections()
        scene.wait_for_log("resource=namespaces error=Unauthorized")
        scene.relabel()
        scene.operator.token_file.write_text(cluster.token("podmutator", OPERATOR_NAMESPACE))
        scene.converge()
    assert old not in scene.operator.log


def test_the_ca_file_is_replaced(cluster, proxy, scene):
    proxy.tls, successor = new_tls(cluster.directory)
    proxy.drop_connections()
    scene.wait_for_log("SSL certificate problem")
    scene.relabel()
    proxy.ca_file.write_text("half written")
    scene.wait_for_log("keeping the last good API credentials")
    successor.replace(proxy.ca_file)
    scene.converge()


def withdraw(api, verb, resource):
    role = api.get("ClusterRole", "podmutator")
    for rule in list(role["rules"]):
        if resource in rule["resources"]:
            role["rules"].remove(rule)
            role["rules"] += [
                {**rule, "resources": [each],
                 "verbs": [kept for kept in rule["verbs"] if (kept, each) != (verb, resource)]}
                for each in rule["resources"]]
    api.replace(role)
    wait_for(lambda: not operator_may(api, verb, "", resource))


@pytest.mark.parametrize("verb, resource, cause", [
    ("list", "nodes", 'cannot list resource "nodes"'),
    ("watch", "nodes", 'cannot watch resource "nodes"'),
    ("patch", "pods", "lacks the permission to patch pods"),
])
def test_a_missing_permission_is_named(cluster, api, namespace, start_operator, verb, resource,
                                       cause):
    web = api.create(pod("web", namespace, nodeName="node-a"))
    withdraw(api, verb, resource)
    operator = start_operator()
    api.create(policy("zone", labelTransfers=[
        {"name": "zone", "sourceKey": ZONE, "targetKey": "locality"}]))
    wait_for(lambda: cause in str(api.get("PodMutationPolicy", "zone").status))
    wait_for(lambda: cause in operator.log.replace("\\", ""))
    support.install(cluster)
    wait_for(lambda: api.refresh(web).labels.get("locality") == "zone-a")
    wait_for(lambda: cause not in str(wait_for_condition(api, "zone", "Synced").status))


@pytest.mark.parametrize("verb", ["list", "create"])
def test_a_missing_permission_for_the_secret_is_named(cluster, api, start_operator, verb):
    role = api.get("Role", "podmutator", OPERATOR_NAMESPACE)
    for rule in role["rules"]:
        if rule["resources"] == ["secrets"]:
            rule["verbs"] = [each for each in rule["verbs"] if each != verb] or ["update"]
    api.replace(role)
    wait_for(lambda: not operator_may(api, verb, "", "secrets", OPERATOR_NAMESPACE))
    start_operator(wait=False)
    api.create(TEAM)
    cause = f'cannot {verb} resource "secrets"'
    wait_for(lambda: cause in str(api.get("PodMutationPolicy", "team").status))
    support.install(cluster)
    wait_for_condition(api, "team", "Ready")


def test_the_crd_comes_after_the_operator(cluster, api, namespace, start_operator):
    api.delete("CustomResourceDefinition", POLICY_CRD)
    wait_for(lambda: not api.find("CustomResourceDefinition", POLICY_CRD))
    operator = start_operator(wait=False)
    wait_for(lambda: f"the CRD {POLICY_CRD} is not installed" in operator.log)
    assert operator.replica.get("/healthz").ok and not operator.replica.ready
    support.install(cluster)
    operator.replica.wait_ready()
    Scene(api, namespace, operator)


def peak_memory(operator):
    status = Path(f"/proc/{operator.replica.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) * 1024


def test_a_long_list_is_streamed_and_managed_fields_are_dropped(api, namespace, proxy,
                                                                start_proxied):
    """Creating them would take minutes, so the proxy repeats a real pod TEST_LISTED_PODS times."""
    count = int(os.environ.get("TEST_LISTED_PODS", 3000))
    model = api.create(pod("model", namespace))
    model["metadata"]["managedFields"][0]["fieldsV1"]["f:metadata"] = {
        "f:annotations": {f"f:example.com/{number:0200}": {} for number in range(100)}}
    item = json.dumps(model).encode()
    measured = threading.Event()

    def list_in_one_piece(call):
        measured.wait()
        call.open()
        call.send(b'{"metadata":{"resourceVersion":"%s"},"items":['
                  % model["metadata"]["resourceVersion"].encode())
        for number in range(count):
            call.send(b"," * (number > 0) + item.replace(b'"model"', b'"copy-%d"' % number))
        call.send(b"]}")
        call.send(b"")

    with proxy.fault(list_in_one_piece, verb="list", resource="pods"):
        with proxy.fault(silence, verb="watch", resource="pods"):
            # The sanitizer would otherwise hold on to what has been freed.
            operator = start_proxied(environment={"ASAN_OPTIONS": "quarantine_size_mb=0"})
            before = peak_memory(operator)
            measured.set()
            wait_for(lambda: operator.metrics().total("podmutator_cache_objects",
                                                      resource="pods") == count, timeout=300)
    growth = peak_memory(operator) - before
    print(f"{count} pods of {len(item)} bytes raised the peak by {growth} bytes")
    assert growth < count * len(item) / 4


def test_200_pods_with_claims_at_once_and_a_slow_api_server(api, namespace, proxy, start_proxied):
    claims = "persistentvolumeclaims"
    names = [f"data-{number}" for number in range(20)]
    for name in names:
        api.create({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {
            "name": name, "namespace": namespace,
            "annotations": {"volume.kubernetes.io/storage-provisioner": "example.com/disk"}},
            "spec": {"accessModes": ["ReadWriteOnce"], "storageClassName": "",
                     "resources": {"requests": {"storage": "1Gi"}}}})

    def admit_all(timeout, claims_each):
        def admit_one(number):
            volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name}}
                       for name in (names * 2)[number % len(names):][:claims_each]]
            return admit(sessions[number], operator, pod("web", namespace, volumes=volumes),
                         timeout)
        with ThreadPoolExecutor(len(sessions)) as pool:
            return list(pool.map(admit_one, range(len(sessions))))

    def slowly(call):
        time.sleep(0.2)
        call.forward()

    # The cache never fills, and the rate limit would let 200 look-ups through in three minutes.
    with proxy.fault(lambda call: call.hang(), verb="list", resource=claims):
        operator = start_proxied("--kube-api-qps=1", "--kube-api-burst=5")
        api.create(policy("disk", schedulerRules=[
            {"name": "disk", "schedulerName": "disk", "storageDrivers": ["example.com/disk"]}]))
        ca_file = operator.ca_file()
        sessions = [direct_session(ca_file) for _ in range(200)]
        with proxy.fault(slowly, verb="get", resource=claims):
            assert {each.spec.get("schedulerName") for each in admit_all("30s", 1)} == {"disk"}
        with proxy.fault(lambda call: call.hang(), verb="get", resource=claims):
            for each in admit_all("1s", 5):
                assert "schedulerName" not in each.spec and "timed out" in str(each.warnings)
    for session in sessions:
        session.close()
