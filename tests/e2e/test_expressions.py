"""Conditions and computed values, where only a real cluster can tell.

What each does in detail is in tests/unit/engine/cases/.
"""

import re

import pytest

from support import (ApiError, condition, container, deployment, pod, policy, stays, wait_for,
                     wait_for_validation)
from support.admission import admit_twice, first_bound_states
from support.commands import report_of, succeed
from support.kubelet import is_ready
from support.other_webhook import other_webhook
from support.status import RECORD, events, wait_for_counts, wait_for_finding

SECRET = "hunter2-hunter2"
CPU = "quantity(container.resources.requests.cpu)"
TIME_ZONE = 'namespaceObject.metadata.annotations["example.com/tz"]'
TOO_MUCH = "the expression takes more work than it may"


def cel(expression):
    return {"$cel": expression}


def variable_rule(name, expression, **rest):
    """An overlay that gives containers the variable NAME."""
    return {"name": name.lower(), **rest,
            "container": {"env": [{"name": name, "value": cel(expression)}]}}


def computed(**expressions):
    """Rules for labels or annotations."""
    return [{"key": key, "valueExpression": each} for key, each in expressions.items()]


def env(admitted):
    return {each["name"]: each["value"] for each in admitted.spec["containers"][0].get("env", [])}


def unscheduled(name, namespace, *metadata, **spec):
    return pod(name, namespace, *metadata, schedulerName="nobody", **spec)


def annotate(api, kind, name, namespace=None, **annotations):
    api.patch(kind, name, namespace, body={"metadata": {"annotations": annotations}})


def racked_node(cluster):
    cluster.add_node("racked")
    annotate(cluster.api, "Node", "racked", rack="r1")
    return "racked"


def test_a_mistake_is_refused_at_apply_and_changes_nothing(api, namespace, apply_policy,
                                                           apply_invalid):
    def named(expression):
        return policy("named", overlays=[variable_rule("NAME", expression)])
    typo = named('"/" + container.nmae')
    said = 'spec.overlays[0].container.env[0].value: column 17: '
    apply_policy(named("container.name"))
    api.create(unscheduled("before", namespace))
    wait_for_validation(api)
    with pytest.raises(ApiError) as refused:
        api.apply(typo)
    refusal = refused.value.message.partition("denied the request: ")[2]
    assert refusal.startswith(said) and refusal.endswith('did you mean "name"?')

    invalid = apply_invalid(typo)
    assert condition(invalid, "Ready")["message"].startswith(refusal)
    assert invalid.status["enforcedGeneration"] == 1
    assert env(api.create(unscheduled("after", namespace))) == {"NAME": "app"}
    wait_for_counts(api, "named", upToDate=2, leftover=0)


def test_a_request_is_doubled_once_and_so_is_a_late_containers(cluster, api, namespace,
                                                               apply_policy):
    def asking(name, cpu):
        return container(name, resources={"requests": {"cpu": cpu}})

    def requests(admitted):
        return [each["resources"]["requests"]["cpu"] for each in admitted.spec["containers"]]
    apply_policy(policy(
        "double", labels=computed(asked="string(size(object.spec.containers))"),
        overlays=[{"name": "cpu", "onConflict": "Overwrite",
                   "container": {"resources": {"requests": {"cpu": cel(f"{CPU}.add({CPU})")}}}}]))
    manifest = unscheduled("web", namespace, containers=[asking("app", "100m")])
    assert requests(admit_twice(api, manifest)) == ["200m"]

    seen = []

    def add_proxy(admitted):
        seen.append(admitted["spec"]["containers"][0]["resources"]["requests"]["cpu"])
        return [{"op": "add", "path": "/spec/containers/0", "value": asking("proxy", "1")}]
    with other_webhook(cluster, "runs-after-podmutator", "CREATE", add_proxy):
        wait_for(lambda: len(requests(api.create(manifest, dry_run=True))) == 2)
        web = api.create(manifest)
    assert set(seen) == {"200m"} and requests(web) == ["2", "200m"]
    assert web.labels == {"asked": "2"} and web.warnings == []
    wait_for_counts(api, "double", upToDate=1, changed=1, leftover=0)


def test_labels_follow_the_namespace_the_workload_and_the_node(cluster, api, namespace,
                                                               apply_policy):
    annotate(api, "Namespace", namespace, team="retail")
    node = racked_node(cluster)
    apply_policy(policy("follow", labels=[
        *computed(team="namespaceObject.metadata.annotations.?team",
                  release='workload.name + "-" + workload.annotations.release',
                  rack="node.annotations.rack.upperAscii()"),
        {"key": "large", "value": "yes", "when": 'node.labels[?"size"].orValue("") == "large"'}]))
    web = deployment("web", namespace, replicas=3,
                     pod_spec={"nodeSelector": {"kubernetes.io/hostname": node}})
    web["metadata"]["annotations"] = {"release": "1"}
    bound = first_bound_states(api, namespace, api.create(web)["metadata"]["resourceVersion"], 3)

    def ours(each):
        return {key: value for key, value in each.labels.items()
                if key in ("team", "release", "rack", "large")}
    assert list(map(ours, bound)) == [{"team": "retail", "release": "web-1", "rack": "R1"}] * 3

    def becomes(**labels):
        wait_for(lambda: ours(api.refresh(bound[0])) == labels)
    annotate(api, "Node", node, rack="r2")
    becomes(team="retail", release="web-1", rack="R2")
    annotate(api, "Deployment", "web", namespace, release="2")
    becomes(team="retail", release="web-2", rack="R2")
    annotate(api, "Namespace", namespace, team="search")
    api.label("Node", node, labels={"size": "large"})
    becomes(team="search", release="web-2", rack="R2", large="yes")
    annotate(api, "Namespace", namespace, team=None)
    api.label("Node", node, labels={"size": "small"})
    becomes(release="web-2", rack="R2")
    wait_for_counts(api, "follow", upToDate=3)


def test_only_an_edit_rolls_and_its_revert_rolls_back(api, namespace, operator, apply_policy,
                                                      kubelet, audit):
    def zoned(expression, *rules):
        return policy("zone", variables=[{"name": "zone", "expression": expression}],
                      labels=computed(zone=TIME_ZONE), overlays=list(rules),
                      reconcile={"stalePods": "Restart"})

    def wait_for_pod(expected):
        def reached():
            [only] = pods = api.list("Pod", namespace)
            assert env(only) == expected and is_ready(only), pods
            return only
        found = wait_for(reached, ignore=(ValueError,))
        wait_for_counts(api, "zone", upToDate=1, leftover=0)
        return found

    def templates():
        return len(api.list("ReplicaSet", namespace))
    rule = variable_rule("TZ", "variables.zone")
    annotate(api, "Namespace", namespace, **{"example.com/tz": "CET"})
    apply_policy(zoned(TIME_ZONE, rule))
    api.create(deployment("web", namespace))
    first = wait_for_pod({"TZ": "CET"})

    # The label shows that the pod has been judged with the new input.
    annotate(api, "Namespace", namespace, **{"example.com/tz": "EET"})
    stays(lambda: not audit.writes(resource="deployments", namespace=namespace), seconds=1,
          after=lambda: api.refresh(first).labels["zone"] == "EET")
    assert wait_for_pod({"TZ": "CET"}).name == first.name and templates() == 1

    apply_policy(zoned(f"{TIME_ZONE}.lowerAscii()", rule))
    wait_for_pod({"TZ": "eet"})
    assert templates() == 2
    apply_policy(zoned(TIME_ZONE, rule))
    wait_for_pod({"TZ": "EET"})
    apply_policy(zoned(TIME_ZONE))
    wait_for_pod({})


def test_a_capped_pod_is_left_over_only_if_its_authors_value_no_longer_matches(api, namespace,
                                                                               apply_policy):
    def cap(above):
        return policy(
            "cap", {"when": f"object.spec.terminationGracePeriodSeconds > {above}"},
            labels=computed(asked="string(object.spec.terminationGracePeriodSeconds)"),
            overlays=[{"name": "cap", "onConflict": "Overwrite",
                       "pod": {"terminationGracePeriodSeconds": 50}}])
    apply_policy(cap(50))
    slow, slower = (api.create(unscheduled(name, namespace, terminationGracePeriodSeconds=seconds))
                    for name, seconds in (("slow", 60), ("slower", 600)))
    assert (slow.spec["terminationGracePeriodSeconds"], slow.labels) == (50, {"asked": "60"})
    apply_policy(cap(100))
    assert "no longer matches" in wait_for_finding(api, "cap", "Leftover", slow)
    wait_for_counts(api, "cap", upToDate=1, leftover=1)
    wait_for(lambda: api.refresh(slow).labels == {})
    assert api.refresh(slower).labels == {"asked": "600"}


def test_audit_warns_and_the_first_policy_wins_a_conflict(api, namespace, apply_policy):
    apply_policy(policy("first", priority=1, overlays=[
        variable_rule("OWNER", "object.metadata.labels.owner",
                      when="has(object.metadata.labels)")]))
    apply_policy(policy("second", overlays=[variable_rule("OWNER", "workload.kind")]))
    apply_policy(policy("trial", {"when": "has(object.metadata.labels)"}, mode="Audit", overlays=[
        {"name": "host", "pod": {"hostname": cel('"h-" + object.metadata.labels.owner')}}]))

    owned = api.create(unscheduled("owned", namespace, {"owner": "ann"}))
    assert env(owned) == {"OWNER": "ann"} and "hostname" not in owned.spec
    assert any("policy trial" in each and "overlays[host]" in each for each in owned.warnings)
    assert "first" in wait_for_finding(api, "second", "Outranked", owned)

    # A rule whose condition is false wants nothing.
    plain = api.create(unscheduled("plain", namespace))
    assert env(plain) == {"OWNER": "Pod"} and plain.warnings == []
    wait_for_counts(api, "trial", needsRecreation=1)


def test_a_value_from_request_is_set_at_creation_alone(api, kubectl, namespace, apply_policy,
                                                       audit):
    def creator(each):
        return each.annotations.get("by"), env(each).get("BY")
    older = api.create(unscheduled("older", namespace))
    apply_policy(policy(
        "by", labels=[{"key": "seen", "value": "yes"}], reconcile={"stalePods": "Restart"},
        annotations=[{"key": "by", "valueExpression": "request.userInfo.username"}],
        overlays=[variable_rule("BY", "request.userInfo.username", onConflict="Overwrite")]))
    original = api.create(unscheduled("original", namespace))
    assert creator(original) == ("admin", "admin")

    copy = {**unscheduled("copy", namespace, original.labels, original.annotations),
            "spec": original.spec}
    assert RECORD in copy["metadata"]["annotations"]
    kubectl("create", "--as=alice", "--as-group=system:masters", "-f", "-", input=copy)
    wait_for_counts(api, "by", upToDate=3, leftover=0)
    assert api.refresh(older).labels == {"seen": "yes"}
    assert [creator(api.refresh(each)) for each in (older, original, copy)] == [
        (None, None), ("admin", "admin"), ("alice", "alice")]
    assert {each.name for each in audit.writes(resource="pods", namespace=namespace)} <= {"older"}


def test_a_failure_skips_its_rule_and_quotes_no_value(api, namespace, operator, reader,
                                                      apply_policy, save):
    def skips():
        return operator.metrics().total("podmutator_skips_total", policy="failing",
                                        reason="ExpressionFailed")
    token = "object.spec.containers[0].env[0].value"
    failing = policy("failing", labels=computed(token=f'{token} + " "'), overlays=[
        variable_rule("NUMBER", f"string(int({token}))"),
        variable_rule("KEY", f'{{"a": "b"}}[{token}]'),
        {"name": "quantity", "container": {"resources": {"limits": {"cpu": cel(token)}}}},
        variable_rule("GOOD", "container.name")])
    apply_policy(failing)
    apply_policy(policy("undecided", {"when": f"int({token}) > 0"}, labels=[{"key": "a"}]))
    before = skips()
    web = api.create(unscheduled("web", namespace, containers=[
        container(env=[{"name": "TOKEN", "value": SECRET}])]))

    assert env(web) == {"TOKEN": SECRET, "GOOD": "app"} and web.labels == {}
    assert sorted(re.findall(r"policy (\w+): ExpressionFailed: (\S+):", str(web.warnings))) == [
        ("failing", "labels[token]"), ("failing", "overlays[key]"), ("failing", "overlays[number]"),
        ("failing", "overlays[quantity]"), ("undecided", "match.when")]
    assert skips() - before == 4
    assert "column 1" in wait_for_finding(api, "undecided", "ExpressionFailed", web)
    wait_for_finding(api, "failing", "ExpressionFailed", web)
    wait_for_counts(api, "failing", skipped=1)
    said = [wait_for(lambda: events(api, web, "ExpressionFailed")), web.warnings, web.annotations,
            api.list("PodMutationPolicy"), operator.log, operator.metrics().text]
    for command in (["status"], ["plan", "-p", save(failing)],
                    ["explain", "pod/web", "-n", namespace]):
        said.append(succeed(*command, reader).stdout)
        assert "bad result" in said[-1]
    assert SECRET not in str(said)


def test_a_value_from_a_label_is_not_carried_to_the_next_pod(api, namespace, apply_policy):
    apply_policy(policy(
        "zone", variables=[{"name": "zone", "expression": "object.metadata.labels.zone"}],
        overlays=[variable_rule("DEFAULT", 'object.metadata.?labels.zone.orValue("UTC")'),
                  variable_rule("PLAIN", "variables.zone")]))
    has, lacks = (api.create(pod("web", namespace, labels), dry_run=True)
                  for labels in ({"zone": "CET"}, {"app": "web"}))
    assert (env(has), has.warnings) == ({"DEFAULT": "CET", "PLAIN": "CET"}, [])
    [warning] = lacks.warnings
    assert env(lacks) == {"DEFAULT": "UTC"} and "ExpressionFailed: overlays[plain]" in warning


def test_the_budget_ends_variables_that_double_and_a_wrong_type_is_skipped(api, namespace,
                                                                           apply_policy):
    def doubling(name, first):
        return [{"name": f"{name}{n}", "expression": (
            f"variables.{name}{n - 1} + variables.{name}{n - 1}" if n else first)}
            for n in range(32)]
    apply_policy(policy(
        "doubling", variables=doubling("text", "object.metadata.name") + doubling("list", '["a"]'),
        overlays=[variable_rule("TEXT", "variables.text31"),
                  {"name": "list", "container": {"args": cel("variables.list31")}},
                  {"name": "type", "container": {"env": cel("dyn(object.metadata.name)")}},
                  variable_rule("SHORT", "variables.text1")]))
    apply_policy(policy("later", overlays=[variable_rule("NAME", "container.name")]))
    web = api.create(unscheduled("web", namespace))
    assert env(web) == {"SHORT": "webweb", "NAME": "app"}
    text, items, wrong = web.warnings
    assert text.endswith(TOO_MUCH) and items.endswith(TOO_MUCH)
    assert wrong.endswith("bad result: must be a list")
    wait_for_counts(api, "doubling", skipped=1)
    wait_for_counts(api, "later", upToDate=1)


def test_plan_status_and_explain(api, namespace, reader, apply_policy, save):
    pods = {name: api.create(unscheduled(name, namespace, hostname=name))
            for name in ("web", "db")}
    hosts = policy(
        "hosts", {"when": 'variables.host != "db"'},
        variables=[{"name": "host", "expression": "object.spec.hostname"}],
        labels=computed(host="variables.host.upperAscii()"),
        overlays=[variable_rule("HOST", "variables.host"),
                  variable_rule("NEVER", "container.name", when="has(object.spec.subdomain)")])
    report = report_of("plan", reader, "-p", save(hosts))
    assert {(each["name"], each["action"]) for each in report["changes"]} == {
        ("web", "patch"), ("web", "recreate")}
    assert 'metadata.labels[host]: (none) -> "WEB"' in succeed("plan", reader, "-p",
                                                               save(hosts)).stdout

    apply_policy(hosts)
    wait_for(lambda: api.refresh(pods["web"]).labels == {"host": "WEB"})
    counts = wait_for_counts(api, "hosts", needsRecreation=1, changed=1).status["pods"]
    status = report_of("status", reader)
    assert [each["pods"] for each in status["policies"]] == [counts]
    assert [(each["name"], finding["reason"]) for each in status["workloads"]
            for finding in each["findings"]] == [("web", "NeedsRecreation")]

    def explained(name):
        return " ".join(succeed("explain", f"pod/{name}", "-n", namespace, reader).stdout.split())
    assert ('match.when is false: variables.host != "db"; variables.host is object.spec.hostname'
            in explained("db"))
    web = explained("web")
    assert "when is false: has(object.spec.subdomain)" in web
    assert "valueExpression comes from variables.host.upperAscii()" in web
    assert "container.env[0].value comes from variables.host" in web


# Of a pod, a namespace, a node and a workload: what no cache keeps unless an expression reads it.
UNCACHED = {
    "subdomain": ("object.spec.?subdomain", "own"),
    "directory": ("object.spec.containers[0].?workingDir", "work"),
    "team": ("namespaceObject.metadata.annotations.?team", "retail"),
    "rack": ("node.annotations.?rack", "r1"),
    "release": ("workload.annotations.?release", "7"),
}


def test_the_caches_catch_up_with_what_is_read_also_after_a_restart(cluster, api, namespace,
                                                                    operator, apply_policy, audit):
    annotate(api, "Namespace", namespace, team="retail")
    spec = {"subdomain": "own", "nodeName": racked_node(cluster),
            "containers": [container(workingDir="work")]}
    # This starts the caches, with none of those fields.
    rules = computed(start="string(namespaceObject.metadata.labels.size() + node.labels.size() + "
                           "workload.labels.size())")
    apply_policy(policy("reader", labels=rules))
    web = deployment("web", namespace, replicas=3, pod_spec=spec)
    web["metadata"]["annotations"] = {"release": "7"}
    api.create(web)
    wait_for_counts(api, "reader", upToDate=3)
    owners = api.list("Pod", namespace)[0]["metadata"]["ownerReferences"]
    newcomer = pod("new", namespace, {"app": "web"}, **spec)
    newcomer["metadata"]["ownerReferences"] = owners
    admitted = []

    def all_have(key, value):
        admitted.append(api.create(newcomer, dry_run=True))
        return [each.labels.get(key)
                for each in (admitted[-1], *api.list("Pod", namespace))] == [value] * 4

    def patches(least):
        ours = {"resource": "pods", "namespace": namespace, "code": 200}
        wait_for(lambda: len(audit.writes(**ours)) >= least)
        return audit.writes(**ours)
    for key, (expression, value) in UNCACHED.items():
        rules += computed(**{key: f'{expression}.orValue("not-cached")'})
        api.apply(policy("reader", labels=rules))
        wait_for(lambda: all_have(key, value), f"the label {key}")
    wait_for_counts(api, "reader", upToDate=3)
    assert "not-cached" not in str(patches(3 * len(UNCACHED))) + str(admitted)

    operator.stop()
    annotate(api, "Namespace", namespace, team="search")
    audit.reset()
    operator.start()
    wait_for(lambda: all_have("team", "search"))
    assert len(patches(3)) == 3 and "not-cached" not in str(patches(3)) + str(admitted)
