"""Rules that would get a pod refused or harm it, and their near misses, on the API server."""

import re
from pathlib import Path

import pytest
import yaml

from support import (ApiError, condition, container, pod, policy, wait_for, wait_for_condition,
                     wait_for_webhooks, workload)

TABLE = yaml.safe_load(Path(__file__).with_name("check_cases.yaml").read_text())
ENFORCE = "pod-security.kubernetes.io/enforce"


def add_namespace(cluster, name, enforce=None, version=None, labels=(), limitRanges=()):
    labels = {ENFORCE: enforce, f"{ENFORCE}-version": version, **dict(labels)}
    cluster.add_namespace(name, {key: value for key, value in labels.items() if value})
    for number, limits in enumerate(limitRanges):
        cluster.api.create({"apiVersion": "v1", "kind": "LimitRange", "spec": {"limits": limits},
                            "metadata": {"name": f"range-{number}", "namespace": name}})


@pytest.fixture
def cases(cluster):
    """Those that apply to this server, with their namespaces and runtime classes in place."""
    for name, members in TABLE["runtimeClasses"].items():
        cluster.api.apply({"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass",
                           "metadata": {"name": name}, "handler": name, **members})
    for name, members in TABLE["namespaces"].items():
        add_namespace(cluster, f"checks-{name}", **members)
    return {name: case for name, case in TABLE["cases"].items()
            if case.get("from", 0) <= cluster.minor_version <= case.get("until", 99)
            and ("gate" not in case or cluster.has_gate(case["gate"]))}


def policy_of(name, case):
    spec = case.get("policy") or {"overlays": [{"name": "rule", **case["overlay"]}]}
    return policy(name, {"podSelector": {"matchLabels": {"case": name}}}, **spec)


def pod_of(name, case):
    spec = dict(case.get("pod", {}))
    for key in spec.keys() & {"containers", "initContainers"}:
        spec[key] = [container(**each) for each in spec[key]]
    # Without a token there is no volume with a random name, so specs can be compared.
    return pod(name, f"checks-{case.get('in', 'plain')}", {"case": name, **case.get("labels", {})},
               case.get("annotations"), automountServiceAccountToken=False, **spec)


def includes(whole, part):
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(includes(whole.get(key), part[key]) for key in part)
    if isinstance(part, list):
        return len(whole or ()) == len(part) and all(map(includes, whole, part))
    return whole == part


def reasons(admitted):
    return re.findall(r"podmutator: policy \S+: (\w+): ", "\n".join(admitted.warnings))


def stored_part(admitted, case):
    spec = dict(admitted.spec)
    # The server takes any of several LimitRanges' defaults.
    if case.get("in") == "rival-defaults":
        spec["containers"] = [{**each, "resources": None} for each in spec["containers"]]
    return admitted.labels, admitted.annotations, spec


def fault_in(api, name, case, untouched):
    try:
        admitted = api.create(pod_of(name, case))
    except ApiError as refusal:
        return refusal.message
    if reasons(admitted) != case.get("warns", "").split():
        return f"warnings: {admitted.warnings}"
    if "has" not in case:
        return None if stored_part(admitted, case) == untouched else f"changed to {admitted}"
    if not includes(admitted, case["has"]):
        return f"admitted as {admitted}"
    # The server adds to a selector for each of its matchLabelKeys, and then refuses the result.
    if "topologySpreadConstraints" in admitted.spec:
        return None
    again = api.create(pod("again", admitted.namespace, admitted.labels, admitted.annotations,
                           **admitted.spec), dry_run=True)
    return None if again.spec == admitted.spec else f"admitted again as {again}"


def test_each_rule_is_skipped_or_applied_as_its_case_says(api, operator, cases):
    untouched = {name: stored_part(wait_for(lambda: api.create(pod_of(name, case), dry_run=True),
                                            ignore=(ApiError,)), case)
                 for name, case in cases.items()}
    for name, case in cases.items():
        api.create(policy_of(name, case))
    for name in cases:
        ready = wait_for(lambda: condition(api.get("PodMutationPolicy", name), "Ready"))
        assert ready["reason"] != "Invalid", (name, ready["message"])
        wait_for_condition(api, name, "Ready")
    wait_for_webhooks(api)

    faults = {name: fault_in(api, name, case, untouched[name]) for name, case in cases.items()}
    assert not any(faults.values()), "\n".join(
        f"{name}: {fault}" for name, fault in faults.items() if fault)

    def counts_agree():
        """The reconciler comes to what admission did, so no new pod is stale."""
        counts = {each.name: each.status["pods"] for each in api.list("PodMutationPolicy")}
        wrong = {name: counts[name] for name, case in cases.items() if "overlay" in case
                 and counts[name]["upToDate" if "has" in case else "skipped"] != 1}
        stale = [name for name, each in counts.items() if each["needsRecreation"]]
        assert not wrong and not stale, (wrong, stale)
        return True
    wait_for(counts_agree)


def test_a_node_selector_leaves_a_daemon_set_on_all_its_nodes(api, cluster, namespace,
                                                              apply_policy):
    selector = {"kubernetes.io/hostname": "node-a"}
    apply_policy(policy("place", overlays=[{"name": "rule", "pod": {"nodeSelector": selector}}]))
    api.create(workload("DaemonSet", "agent", namespace))

    def bound_pods():
        pods = {each.spec.get("nodeName"): each for each in api.list("Pod", namespace)}
        return pods.keys() == cluster.nodes.keys() and pods
    assert {node: each.spec.get("nodeSelector") for node, each in wait_for(bound_pods).items()} == {
        **dict.fromkeys(cluster.nodes), "node-a": selector}
    wait_for(lambda: includes(api.get("PodMutationPolicy", "place").status["pods"],
                              {"upToDate": 1, "skipped": len(cluster.nodes) - 1}))


def test_a_scheduled_pod_is_past_a_rules_gate_but_may_lack_the_rest(api, namespace, apply_policy):
    for name, spec in {"plain": {}, "with-the-rest": {"hostname": "h"}}.items():
        created = api.create(pod(name, namespace, **spec))
        wait_for(lambda: api.refresh(created).spec.get("nodeName"))
    api.create(pod("placed", namespace, nodeName="node-a"))
    apply_policy(policy("gate", overlays=[{"name": "rule", "pod": {
        "hostname": "h", "schedulingGates": [{"name": "example.com/wait"}]}}]))
    wait_for(lambda: includes(api.get("PodMutationPolicy", "gate").status["pods"],
                              {"needsRecreation": 1, "upToDate": 1, "skipped": 1}))
