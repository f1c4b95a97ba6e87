"""The commands with tenants' policies, and with only a tenant's rights."""

import json
import re

import pytest
import yaml

from support import container, deployment, pod, podmutator, policy, wait_for
from support.commands import TIER, report_of, succeed, user_with
from support.installation import user_may
from support.policies import condition, get_policy, wait_for_validation
from support.process import ROOT
from support.tenants import member, member_with, tenant_policy

POLICIES = ROOT / "tests" / "policies"
TEAM = [{"key": "team", "value": "a"}]
ZONE = [{"name": "zone", "sourceKey": "topology.kubernetes.io/zone", "targetKey": "zone"}]
# Nothing that a tenant reads may tell of these.
OUTSIDE = ("podmutator-system", "kube-system", "MutatingWebhook", "elsewhere", "unrelated")


def timezone(value):
    return [{"name": "tz", "onConflict": "Overwrite",
             "container": {"env": [{"name": "TZ", "value": value}]}}]


def homeless(name, **spec):
    return {**tenant_policy(name, "", **spec), "metadata": {"name": name}}


def cases_in(name):
    """[(the policy, what its annotation expects)]"""
    items = yaml.safe_load((POLICIES / f"{name}.yaml").read_text())["items"]
    return [({**homeless(""), **item}, list(item["metadata"].get("annotations", {}).values()))
            for item in items]


def said_by_validate(manifests, *flags):
    """Each policy's problems and warnings, without their positions."""
    result = podmutator("validate", "-p", "-", *flags, input="\n".join(map(json.dumps, manifests)))
    said = [[] for _ in manifests]
    for line, words in re.findall(r"^<stdin>:(\d+):\d+: (.*)$", result.stderr, re.M):
        said[int(line) - 1].append(words)
    return said


def as_tenant(user, *arguments, status=0):
    result = podmutator(*arguments, user.kubeconfig)
    assert result.returncode == status, result.stderr
    assert [word for word in OUTSIDE if word in result.stdout + result.stderr] == []
    return result


def actions_in(report):
    return {(each["name"], each["policy"], each["action"]) for each in report["changes"]}


def findings_in(report):
    return {(each["name"], finding["policy"], finding["reason"])
            for each in report["workloads"] for finding in each["findings"]}


def test_each_field_that_a_tenant_may_not_use_is_refused():
    manifests, wanted = zip(*cases_in("tenant_refused"))
    for [start], said in zip(wanted, said_by_validate(manifests)):
        [problem] = [each for each in said if ": warning: " not in each]
        assert problem.startswith(start)
    succeed("validate", "-p", "-", input="\n".join(
        json.dumps({**each, "kind": "PodMutationPolicy"}) for each in manifests))


def test_warnings_name_no_other_namespace_and_no_refused_field():
    manifests, wanted = zip(*cases_in("tenant_warned"))
    for starts, said in zip(wanted, said_by_validate(manifests), strict=True):
        assert len(said) == len(starts) and "templates" not in str(said), said
        assert all(each.replace(": warning", "").startswith(start)
                   for each, start in zip(said, starts))
    [rack] = [each for each in manifests if each["metadata"]["name"] == "label"]
    assert said_by_validate([rack], "--tenant-node-labels=example.com/*") == [[]]
    assert said_by_validate([homeless("a", labels=TEAM)], "--watch-namespaces=kube-system") == [[
        "metadata.namespace: warning: the policy does nothing: "
        "the operator leaves this namespace alone"]]


@pytest.mark.parametrize("typo, said", [
    ({"kind": "NamespacedPodMutationPolicey"}, 'did you mean "NamespacedPodMutationPolicy"'),
    ({"apiVersion": "podmutater.dev/v1alpha1"}, "apiVersion: unsupported value"),
    ({"metadata": {"name": "a", "namespace": 5}}, "metadata.namespace: must be a string"),
])
def test_a_typo_is_reported(typo, said):
    [[problem]] = said_by_validate([{**tenant_policy("a", "shop", labels=TEAM), **typo}])
    assert said in problem


def test_render_keeps_each_policy_to_its_namespace(save):
    def labels(*flags):
        result = succeed("render", "-p", policies, "-f", pods, "-o", "json", *flags)
        assert result.stderr == ""
        return [each["metadata"]["labels"] for each in json.loads(result.stdout)["items"]]
    policies = save(TIER, homeless("tier", labels=TEAM),
                    tenant_policy("tier", "bank", labels=[{"key": "team", "value": "b"}]))
    pods = save(*(pod("web", name) for name in ("default", "shop", "bank")))
    plain, a, b = {"tier": "web"}, {"tier": "web", "team": "a"}, {"tier": "web", "team": "b"}
    assert labels() == [a, plain, b]
    assert labels("-n", "shop") == [plain, a, b]


def test_only_so_many_policies_have_a_place(save):
    many = [homeless(f"p{number}", labels=[{"key": f"k{number}"}]) for number in range(33)]
    *placed, [last] = said_by_validate(many)
    assert not any(placed) and "only a namespace's oldest 32 are in force" in last
    result = succeed("render", "-p", save(*many), "-f", save(pod("web", "default")))
    assert set(yaml.safe_load(result.stdout)["metadata"]["labels"]) == {f"k{n}" for n in range(32)}


def test_the_commands_say_that_tenants_are_off(cluster, api, namespace, operator, reader, save,
                                               tenant_components):
    name, off = f"{namespace}/team", "the operator runs without --tenant-policies"
    team = tenant_policy("team", namespace, labels=TEAM)
    api.create(pod("web", namespace))
    wait_for_validation(api)
    assert off in api.create(team).warnings[0]
    assert f"{name}: not applied: {off}" in succeed("status", reader, name).stdout
    [verdict] = report_of("explain", "web", "-n", namespace, reader)["policies"]
    assert verdict["result"] == "notApplied"

    viewer = member(cluster, namespace, "view")
    wait_for(lambda: condition(get_policy(api, name), "Ready"))
    for user in reader, viewer.kubeconfig:
        result = succeed("plan", user, "-p", save(tenant_policy("new", namespace, labels=TEAM)))
        assert f"does nothing: {off}" in result.stderr and "none to change" in result.stdout
    older = user_with(cluster, "no-tenants", [{
        "apiGroups": ["*"], "verbs": ["get", "list"],
        "resources": ["pods", "podmutationpolicies", "mutatingwebhookconfigurations"]}])
    assert succeed("status", older).stderr == ""


def check_an_administrators_view(cluster, namespace, reader, save):
    name = f"{namespace}/base"
    everything = report_of("status", reader)
    assert [each["name"] for each in everything["policies"]] == [
        "base", "unrelated", f"{namespace}-elsewhere/team", name, f"{namespace}/team"]
    assert findings_in(everything) == {
        ("web", name, "Outranked"), ("old", "base", "NeedsRecreation"), ("old", name, "Outranked")}
    for arguments, meant in [([name], name), (["npmp/base", "-n", namespace], name),
                             (["base", "-n", namespace], "base"),
                             (["team", "-n", namespace], f"{namespace}/team")]:
        report = report_of("status", reader, *arguments)
        assert ([each["name"] for each in report["policies"]], report["podsExamined"]) == (
            [meant], 2)
    assert report_of("status", reader, f"{namespace}/team")["allIsWell"]
    assert podmutator("status", reader, name, "-n", "default").returncode == 2
    removal = report_of("plan", reader, "--remove", f"{namespace}/team")
    assert removal["podsExamined"] == 2 and actions_in(removal) == {
        (each, f"{namespace}/team", "revert") for each in ("web", "old")}
    crowd = [homeless(f"p{number}", labels=TEAM) for number in range(31)]
    for flags, warnings in ([], 1), (["--remove", "team"], 0):
        result = succeed("plan", reader, "-n", namespace, "-p", save(*crowd), *flags)
        assert result.stderr.count("oldest 32") == warnings

    older = user_with(cluster, "only-the-clusters", [
        {"apiGroups": ["", "apps", "node.k8s.io", "admissionregistration.k8s.io"],
         "resources": ["*"], "verbs": ["get", "list"]},
        {"apiGroups": ["*"], "resources": ["podmutationpolicies"], "verbs": ["list"]}])
    result = succeed("status", older)
    assert "you may not list namespacedpodmutationpolicies" in result.stderr
    assert "/team" not in result.stdout
    assert succeed("status", older, "base").stderr == ""


def check_a_tenants_view(user, namespace, save):
    name, team = f"{namespace}/base", f"{namespace}/team"
    result = as_tenant(user, "status", "-o", "json")
    for note in (f"the context's namespace, {namespace}", "the cluster's policies", "read nodes"):
        assert note in result.stderr
    report = json.loads(result.stdout)
    assert report["partial"] and not report["allIsWell"]
    assert {reason for _, _, reason in findings_in(report)} <= {"Outranked"}
    base, labeller = report["policies"]
    assert (base["name"], base["pods"]["skipped"], labeller["pods"]["upToDate"]) == (name, 2, 2)
    assert base["reported"][0].startswith("Conflict: policy base wins")
    assert "All is well" not in as_tenant(user, "status", "team").stdout

    text = as_tenant(user, "explain", "deploy/web").stdout
    assert "\nbase: has made a change, but you may not read this policy\n" in text
    assert f"\n{name}: the operator reports\n  Conflict: " in text
    assert not re.search("deleted|Revert|Leftover", text)

    renamed = save(homeless("crew", labels=[{"key": "crew", "value": "a"}]))
    result = as_tenant(user, "plan", "-p", renamed, "--remove=npmp/team", "-o=json")
    assert actions_in(json.loads(result.stdout)) == {
        (each, *rest) for each in ("web", "old")
        for rest in [(team, "revert"), (f"{namespace}/crew", "patch")]}


def test_the_commands_work_with_a_tenants_rights(cluster, api, namespace, tenant_operator,
                                                 tenant_components, apply_policy, apply_invalid,
                                                 reader, save):
    elsewhere = cluster.add_namespace(f"{namespace}-elsewhere")
    api.create(pod("old", namespace, nodeName="node-a"))
    api.create(pod("far", elsewhere))
    api.create(policy("unrelated", {"podNames": ["none"]}, labels=TEAM))
    api.create(tenant_policy("team", elsewhere, labels=TEAM))
    api.create(tenant_policy("team", namespace, labels=TEAM, labelTransfers=ZONE))
    api.create(tenant_policy("base", namespace, overlays=timezone("CET")))
    apply_policy(policy("base", {"namespaces": [namespace]}, overlays=timezone("UTC"),
                        labels=TIER["spec"]["labels"]))
    api.create(deployment("web", namespace, pod_spec={"containers": [container()]}))
    admin, editor, viewer = (member(cluster, namespace, role) for role in ("admin", "edit", "view"))
    wait_for(lambda: [get_policy(api, f"{namespace}/{name}").status.get("pods", {}).get(count)
                      for name, count in [("base", "skipped"), ("team", "upToDate")]] == [2, 2])
    wait_for(lambda: all({"zone", "tier"} <= set(each.labels)
                         for each in api.list("Pod", namespace)))
    wait_for(lambda: "team" in api.get("Pod", "far", elsewhere).labels)

    check_an_administrators_view(cluster, namespace, reader, save)
    for user in admin, editor, viewer:
        check_a_tenants_view(user, namespace, save)

    # What takes the cluster's policies, or any right at all, is still refused.
    assert "forbidden" in as_tenant(admin, "plan", "-p", save(TIER), status=2).stderr
    assert "forbidden" in as_tenant(admin, "status", "-n", "default", status=2).stderr
    assert "you may not list the cluster's" in as_tenant(admin, "status", "tier", status=2).stderr
    nobody = member_with(cluster, namespace, [("get", "", "configmaps")])
    as_tenant(nobody, "status", status=2)

    # Only the API server knows that this field doesn't exist.
    volume = {"name": "cache", "hostPath": {"path": "/cache", "kind": "Folder"}}
    bad = save(homeless("base", volumeInjections=[{"name": "cache", "volumes": [volume]}]))
    good = save(homeless("base", overlays=timezone("CET")))
    wait_for_validation(api)
    assert not user_may(api, admin.user, "create", "", "podtemplates", namespace)
    assert "offline" not in as_tenant(admin, "validate", "--server", "-p", good).stderr
    assert re.search(rf"^{bad}:\d+:\d+: spec.volumeInjections\[0\].*unknown field",
                     as_tenant(admin, "validate", "--server", "-p", bad, status=1).stderr, re.M)
    assert "only offline" in as_tenant(editor, "validate", "--server", "-p", bad).stderr
    as_tenant(nobody, "validate", "--server", "-p", good, status=2)

    manifests = [{**each, "metadata": {**each["metadata"], "namespace": namespace}}
                 for each, _ in cases_in("tenant_warned")]
    assert [[warning.split(": ", 2)[2] for warning in admin.api.create(each, dry_run=True).warnings]
            for each in manifests] == [[each.replace(": warning", "") for each in said]
                                       for said in said_by_validate(manifests)]

    api.create(tenant_policy("team", "kube-system", labels=TEAM))
    assert "leaves its namespace alone" in succeed("status", reader, "kube-system/team").stdout
    apply_invalid(tenant_policy("team", namespace, labels=[{"key": "a", "when": "typo"}]))
    text = as_tenant(viewer, "status", "team").stdout
    assert "generation 1 is in force" in text and "Revert" not in text
