"""Bad edits and their undoing: stalls, refused pods, silent schedulers, and rolling back."""

import datetime
import hashlib
import itertools
import re

import pytest

from support import container, deployment, free_port, pod, policy, wait_for, workload
from support.api import ApiError
from support.kubelet import is_ready
from support.status import (RECORD, current_policy, events, record, wait_for_counts,
                            wait_for_finding, wait_for_rest)

ONE_NODE = {"nodeSelector": {"kubernetes.io/hostname": "node-a"}}
GOOD, BAD = "example.com/proxy:1", "example.com/proxy:broken"
OTHER_ZONE = {"nodeSelector": {"topology.kubernetes.io/zone": "zone-b"}}


def sidecar(image, places=1, name="mesh", match=None, pod_spec=None, **fields):
    """With no image, it has no rule."""
    rule = {"name": "proxy",
            "pod": {"containers": [container("proxy", image, **fields)], **(pod_spec or {})}}
    return policy(name, match, overlays=[rule] if image else [],
                  reconcile={"stalePods": "Restart", "maxConcurrentRollouts": places})


def sidecars(each):
    return [entry["image"] for entry in each.spec["containers"] if entry["name"] == "proxy"]


def is_bad(each):
    return sidecars(each) == [BAD]


def marker(api, owner, name="mesh"):
    return record(api.refresh(owner)).get("rollouts", {}).get(name, {})


def states(api, workloads, name="mesh"):
    return [marker(api, each, name).get("state") for each in workloads]


def rollouts(api, owner):
    """How many templates it has had since its first."""
    kind = "ReplicaSet" if owner["kind"] == "Deployment" else "ControllerRevision"
    return sum(each["metadata"]["ownerReferences"][0]["uid"] == owner["metadata"]["uid"]
               for each in api.list(kind, owner.namespace)) - 1


def reasons(api, name):
    return {line.split(":")[0] for line in current_policy(api, name).status.get("findings", [])}


def wait_for_pods(api, namespace, *expected):
    """Waits until all pods are Ready, and have just these sidecars: one list for each pod."""
    def reached():
        pods = api.list("Pod", namespace)
        assert [sidecars(each) for each in pods] == list(expected)
        return all(map(is_ready, pods))
    wait_for(reached, "the pods")


def pass_deadline(api, owner, pods):
    """Leaves the Deployment marked, and with its usual deadline for the next rollout."""
    def set_deadline(seconds):
        api.patch("Deployment", owner.name, owner.namespace,
                  body={"spec": {"progressDeadlineSeconds": seconds}})
    # Its new pod would count as progress.
    wait_for(lambda: api.refresh(owner).status.get("replicas") == pods)
    set_deadline(1)
    wait_for(lambda: "ProgressDeadlineExceeded" in str(api.refresh(owner).status))
    set_deadline(600)


def test_every_kind_stalls_on_a_bad_edit_and_comes_back_with_its_revert(
        api, kubectl, namespace, kubelet, start_operator, apply_policy):
    start_operator("--rollout-stall-timeout=1500ms")
    kubelet.keep_unready(is_bad)
    mesh = apply_policy(sidecar(GOOD, places=4))
    crashing, daemons, ordered, parallel, own, spared = workloads = [api.create(each) for each in (
        deployment("a", namespace, replicas=2),
        workload("DaemonSet", "b", namespace),
        workload("StatefulSet", "c", namespace, replicas=2),
        workload("StatefulSet", "d", namespace, replicas=2, podManagementPolicy="Parallel"),
        deployment("y", namespace), deployment("z", namespace))]
    wait_for_pods(api, namespace, *[[GOOD]] * 11)

    apply_policy(sidecar(BAD, places=4))
    # Once one has stalled, no other starts.
    wait_for(lambda: states(api, workloads[:4]) == ["Rolling"] * 4)
    pass_deadline(api, crashing, pods=3)
    # Its owner's own rollout meets the bad edit too.
    kubectl("set", "image", "-n", namespace, "deployment/y", "app=example.com/app:2")
    pass_deadline(api, own, pods=2)
    assert "progress deadline" in wait_for_finding(api, "mesh", "RolloutStalled", crashing)
    for each in daemons, ordered, parallel:
        assert wait_for_finding(api, "mesh", "RolloutStalled", each) == (
            "it has made no progress for 1.5s; no other rollout starts")
    wait_for(lambda: len(events(api, mesh, "RolloutStalled")) >= 4)

    def deadline_events():
        return sum(each["count"] for each in events(api, mesh, "RolloutStalled")
                   if "deadline" in each["message"])
    before = deadline_events()

    apply_policy(sidecar(GOOD, places=4))
    wait_for(lambda: states(api, workloads[:4]) == ["Done", "Done", "Rolling", "Done"])
    advice = wait_for_finding(api, "mesh", "RolloutStalled", ordered)
    assert is_bad(api.get("Pod", "c-1", namespace))
    # kubectl's own wait can miss the deletion, if the pod's successor comes at once.
    kubectl(*advice.partition("run: kubectl ")[2].split(), "--wait=false")

    wait_for(lambda: states(api, workloads) == ["Done"] * 5 + [None])
    wait_for_pods(api, namespace, *[[GOOD]] * 11)
    wait_for_counts(api, "mesh", upToDate=11)
    assert [rollouts(api, each) for each in workloads] == [2, 2, 2, 2, 2, 0]
    assert deadline_events() == before


def test_an_edit_lets_the_others_pass_a_rollout_that_stays_stuck(api, namespace, kubelet,
                                                                 start_operator, apply_policy):
    start_operator("--rollout-stall-timeout=1s")
    stuck, _ = workloads = [
        api.create(workload("DaemonSet", name, namespace, pod_spec=ONE_NODE)) for name in "ab"]
    wait_for_pods(api, namespace, [], [])
    kubelet.keep_unready(lambda each: each.labels["app"] == "a")
    mesh = sidecar(GOOD)
    apply_policy(mesh)
    wait_for_finding(api, "mesh", "RolloutStalled", stuck)

    mesh["spec"]["priority"] = 1
    apply_policy(mesh)
    assert "go on without it" in wait_for_finding(api, "mesh", "RolloutStalled", stuck)
    wait_for(lambda: states(api, workloads) == ["Rolling", "Done"])
    assert [rollouts(api, each) for each in workloads] == [1, 1]


def test_leftovers_roll_one_at_a_time_and_the_stalled_one_first(api, kubectl, namespace, kubelet,
                                                                apply_policy):
    manifests = [deployment(name, namespace, pod_spec=ONE_NODE if name == "b" else None)
                 for name in "abc"]
    finished, stalled, spared = workloads = [api.create(each) for each in manifests]
    wait_for_pods(api, namespace, [], [], [])
    # No node is left for b's new pod.
    apply_policy(sidecar(BAD, pod_spec=OTHER_ZONE))
    pass_deadline(api, stalled, pods=2)
    wait_for_finding(api, "mesh", "RolloutStalled", stalled)

    [good] = [each.name for each in api.list("Pod", namespace)
              if each.labels["app"] == "b" and not is_bad(each)]
    kubelet.keep_unready(lambda each: each.labels["app"] == "b" and each.name != good)
    apply_policy(sidecar(None, match={"namespaces": ["other"]}))
    wait_for(lambda: rollouts(api, stalled) == 2)
    wait_for_finding(api, "mesh", "RolloutWaiting", finished)
    assert states(api, workloads) == ["Done", "Rolling", None]

    kubelet.release()
    wait_for_pods(api, namespace, [], [], [])
    wait_for(lambda: not reasons(api, "mesh"))
    kubectl("replace", "-f", "-", input=manifests[0])
    assert api.refresh(finished).spec["template"]["metadata"]["annotations"]
    assert [rollouts(api, each) for each in workloads] == [2, 2, 0]


def name_by_tenth(namespace, prefix, is_in_first):
    for name in (f"{prefix}{number}" for number in itertools.count()):
        digest = hashlib.sha256(f"{namespace}/{name}".encode()).digest()
        if (int.from_bytes(digest[:4], "big") % 100 < 10) == is_in_first:
            return name


def test_an_edit_or_a_new_name_repeats_no_rollout_that_is_under_way(api, namespace, kubelet,
                                                                    apply_policy, audit):
    canary, other = name_by_tenth(namespace, "a", True), name_by_tenth(namespace, "b", False)
    workloads = [api.create(deployment(name, namespace)) for name in (canary, other)]
    wait_for_pods(api, namespace, [], [])
    kubelet.keep_unready(sidecars)
    apply_policy(sidecar(GOOD, match={"percent": 10}))
    wait_for(lambda: len(api.list("Pod", namespace)) == 3)

    apply_policy(sidecar(GOOD))
    wait_for_finding(api, "mesh", "RolloutWaiting", workloads[1])
    wait_for_rest(audit)
    kubelet.keep_unready(lambda each: sidecars(each) and each.labels["app"] == other)
    wait_for(lambda: states(api, workloads) == ["Done", "Rolling"])
    workloads.append(api.create(deployment("c", namespace)))
    wait_for(lambda: len(api.list("Pod", namespace)) == 4)

    apply_policy(sidecar(GOOD, name="renamed"))
    api.delete("PodMutationPolicy", "mesh")
    wait_for_finding(api, "renamed", "Rolling", workloads[1])
    api.label("Deployment", other, namespace, labels={"updated": "meanwhile"})
    assert states(api, workloads[1:2]) == ["Rolling"]
    kubelet.release()
    wait_for_counts(api, "renamed", upToDate=3)
    wait_for(lambda: not reasons(api, "renamed"))
    assert [rollouts(api, each) for each in workloads] == [1, 1, 0]


def test_a_workload_that_two_policies_want_rolled_rolls_once(api, namespace, kubelet, apply_policy):
    workloads = [api.create(workload(kind, kind.lower(), namespace, pod_spec=ONE_NODE))
                 for kind in ("DaemonSet", "Deployment", "StatefulSet")]
    workloads.append(api.create(workload(
        "StatefulSet", "tiered", namespace, replicas=2,
        updateStrategy={"rollingUpdate": {"partition": 1}})))
    wait_for_pods(api, namespace, *[[]] * 5)
    both = [sidecar(GOOD, places=4), policy(
        "zone", overlays=[{"name": "tz", "container": {"env": [{"name": "TZ", "value": "UTC"}]}}],
        reconcile={"stalePods": "Restart", "maxConcurrentRollouts": 4})]
    for each in both:
        apply_policy({**each, "spec": {**each["spec"], "reconcile": {}}})
    for each in both:
        api.apply(each)

    for name in "mesh", "zone":
        wait_for_counts(api, name, upToDate=4, needsRecreation=1)
        wait_for_finding(api, name, "AlreadyRolled", workloads[3])
    assert [rollouts(api, each) for each in workloads] == [1] * 4


def test_a_quota_that_refuses_the_sidecar_stops_rollouts_until_the_next_edit(
        api, namespace, kubelet, apply_policy, audit):
    def asking(storage):
        return sidecar(GOOD, places=2, resources={"requests": {"ephemeral-storage": storage}})

    quota = api.create({"apiVersion": "v1", "kind": "ResourceQuota",
                        "metadata": {"name": "disk", "namespace": namespace},
                        "spec": {"hard": {"requests.ephemeral-storage": "1Gi"}}})
    wait_for(lambda: api.refresh(quota).status.get("used"))
    refused, later = [api.create(deployment(name, namespace)) for name in "ab"]
    wait_for_pods(api, namespace, [], [])
    api.patch("Deployment", "b", namespace, body={"spec": {"paused": True}})
    apply_policy(policy("audited", mode="Audit", labels=[{"key": "seen", "value": "yes"}]))
    apply_policy(policy("idle", labels=[{"key": "app", "value": "kept"}]))
    mesh = apply_policy(asking("2Gi"))

    message = wait_for_finding(api, "mesh", "PodsRefused", refused)
    assert re.match(r'pods "a-\w+-" is forbidden: exceeded quota: disk', message), message
    assert "no other rollout starts" in wait_for(
        lambda: "refused" in (said := wait_for_finding(api, "mesh", "Rolling", refused)) and said)
    api.patch("Deployment", "b", namespace, body={"spec": {"paused": False}})
    wait_for_finding(api, "mesh", "RolloutWaiting", later)
    wait_for_rest(audit)
    assert states(api, [refused, later]) == ["Rolling", None]
    assert len(events(api, mesh, "PodsRefused")) == 1
    assert "PodsRefused" not in reasons(api, "audited") | reasons(api, "idle")

    # The ReplicaSet is backing off by now, and a change of its annotations ends that.
    stamp = marker(api, refused)["since"]
    apply_policy(asking("3Gi"))
    wait_for(lambda: marker(api, refused)["since"] != stamp and states(api, [later]) == ["Rolling"])

    apply_policy(asking("1Mi"))
    wait_for_pods(api, namespace, [GOOD], [GOOD])
    wait_for(lambda: not reasons(api, "mesh"))
    assert [rollouts(api, each) for each in (refused, later)] == [1, 1]


@pytest.fixture
def no_tokens(api, namespace):
    """An admission rule of somebody else's, which quotes what it objects to."""
    version, name = "admissionregistration.k8s.io/v1", {"name": "no-tokens"}
    made = [api.create(each) for each in (
        {"apiVersion": version, "kind": "ValidatingAdmissionPolicy", "metadata": name, "spec": {
            "matchConstraints": {"resourceRules": [{
                "apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"],
                "resources": ["pods"]}]},
            "validations": [{
                "expression": "!has(object.spec.containers[0].env)",
                "messageExpression": "object.spec.containers[0].env[0].value + ' is a token'"}]}},
        {"apiVersion": version, "kind": "ValidatingAdmissionPolicyBinding", "metadata": name,
         "spec": {"policyName": "no-tokens", "validationActions": ["Deny"], "matchResources": {
             "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}}}}})]
    yield
    for each in made:
        api.delete(each["kind"], each.name)


def test_a_controller_with_no_pod_is_reported_without_the_value_that_was_refused(
        api, namespace, no_tokens, apply_policy):
    token = apply_policy(policy("token", overlays=[
        {"name": "token", "container": {"env": [{"name": "TOKEN", "value": "hunter2"}]}}]))

    def is_in_force():
        try:
            api.create(pod("probe", namespace), dry_run=True)
        except ApiError as error:
            return "hunter2 is a token" in error.message
    wait_for(is_in_force)
    controllers = [api.create(workload(kind, "web", namespace))
                   for kind in ("ReplicaSet", "ReplicationController")]
    for each in controllers:
        assert wait_for_finding(api, "token", "PodsRefused", each).endswith("*** is a token")
    wait_for(lambda: len(events(api, token, "PodsRefused")) == 2)
    assert "hunter2" not in str(events(api, token, "PodsRefused"))

    for each in controllers:
        api.patch(each["kind"], "web", namespace, body={"spec": {"replicas": 0}})
    wait_for(lambda: not reasons(api, "token"))


def age_pods(call):
    """No client can set a creationTimestamp, and the real minute would be a long wait."""
    def earlier(match):
        created = datetime.datetime.fromisoformat(match[2].decode())
        return match[1] + (created - datetime.timedelta(seconds=57)).isoformat().encode()
    call.relay = lambda data: call.send(re.sub(rb'("creationTimestamp":")([^"Z]+)', earlier, data))
    call.forward()


def test_pods_that_their_scheduler_ignores_are_reported_after_a_minute(api, namespace, proxy,
                                                                       start_proxied, apply_policy):
    def finding_lines():
        return [line for name in ("rule", "overlay")
                for line in current_policy(api, name).status.get("findings", [])
                if line.startswith("NotScheduled")]

    with proxy.fault(age_pods, resource="pods"):
        operator = start_proxied("--leader-elect=false")
        rule = apply_policy(policy("rule", {"podNames": ["r*"]}, schedulerRules=[
            {"name": "all", "schedulerName": "absent"}]))
        apply_policy(policy("overlay", {"podNames": ["o*"]}, overlays=[
            {"name": "all", "onConflict": "Overwrite", "pod": {"schedulerName": "missing"}}]))
        api.create(pod("r-gated", namespace, schedulingGates=[{"name": "example.com/wait"}]))
        api.create(pod("r-own", namespace, schedulerName="its-own"))
        web, bare = api.create(deployment("r", namespace, replicas=2)), api.create(
            pod("o", namespace))
        assert "scheduler absent" in wait_for_finding(api, "rule", "NotScheduled", web)
        assert "scheduler missing" in wait_for_finding(api, "overlay", "NotScheduled", bare)
        wait_for(lambda: events(api, rule, "NotScheduled"))

        operator.stop()
        api.patch("Pod", "o", namespace, subresource="status", body={"status": {"conditions": [
            {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]}})
        operator.start()
        wait_for(lambda: [line.split(": ")[1] for line in finding_lines()]
                 == [f"Deployment {namespace}/r (2 pods)"])
        for each in api.list("Pod", namespace, labelSelector="app=r"):
            api.bind(each, "node-a")
        wait_for(lambda: not finding_lines())


def test_an_undo_that_brings_back_a_missed_request_starts_no_rollout_of_ours(
        api, kubectl, namespace, kubelet, start_operator, apply_policy):
    web = api.create(deployment("web", namespace))
    wait_for_pods(api, namespace, [])
    unreachable = start_operator("--leader-elect=false",
                                 f"--webhook-url=https://127.0.0.1:{free_port()}")
    apply_policy(sidecar(GOOD))
    assert "didn't reach the webhook" in wait_for_finding(api, "mesh", "WriteFailed", web)
    unreachable.stop()
    [first] = api.list("ReplicaSet", namespace)
    wait_for(lambda: api.refresh(first).annotations.get(RECORD)
             == api.refresh(web).annotations[RECORD])

    start_operator("--leader-elect=false", "--controllers=*,-workloads")
    wait_for(lambda: sidecars(api.create(pod("probe", namespace), dry_run=True)))
    kubectl("set", "image", "-n", namespace, "deployment/web", "app=example.com/app:2")
    wait_for_pods(api, namespace, [GOOD])
    assert record(api.refresh(first))["rollouts"]["mesh"]["state"] == "Requested"

    kubectl("rollout", "undo", "-n", namespace, "deployment/web")
    assert api.refresh(web).spec["template"] == web.spec["template"]
    assert marker(api, web) == {}
