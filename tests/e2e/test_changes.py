"""Image rewrites, removals, joins and debug containers, where only a real cluster can tell.

What each rule does in detail is in tests/unit/engine/cases/.
"""

import json
import re

import pytest

from support import (ApiError, container, deployment, example, pod, podmutator, policy, wait_for,
                     wait_for_validation)
from support.admission import admit_twice
from support.commands import report_of, succeed
from support.other_webhook import other_webhook
from support.status import RECORD, current_policy, wait_for_counts, wait_for_finding

SECRET = "hunter2-hunter2"
DIGEST = "@sha256:" + "a" * 64
HUB = {"name": "hub", "from": "docker.io", "to": "m.example/hub"}
EVERY_REGISTRY = {"name": "all", "from": "*", "to": "m.example/all"}
AGENT = {"name": "agent", "onConflict": "Append",
         "container": {"env": [{"name": "OPTS", "value": "-agent"}]}}
NO_CPU_LIMITS = {"name": "no-cpu-limits", "containerFields": ["resources.limits.cpu"]}
ONE_CPU = {"limits": {"cpu": "1"}}


def labelled(name, **spec):
    """A policy for the pods that have the label of its name."""
    return policy(name, {"podSelector": {"matchLabels": {name: "yes"}}}, **spec)


def reasons(admitted):
    return re.findall(r"podmutator: policy \S+: (\w+): ", "\n".join(admitted.warnings))


def images(admitted, member="containers"):
    return [each["image"] for each in admitted.spec[member]]


def named(images_, **fields):
    return [container(f"c{number}", image, **fields) for number, image in enumerate(images_)]


def test_images_go_to_the_mirror_once(api, namespace, apply_policy):
    apply_policy(labelled("hub", imageRewrites=[{**HUB, "pullSecret": "mirror"}]))
    apply_policy(labelled("all", imageRewrites=[EVERY_REGISTRY]))

    def admit(label, *written):
        return admit_twice(api, pod("web", namespace, {label: "yes"}, containers=named(written)))
    mirrored = admit("hub", "nginx", "a/b" + DIGEST, "localhost:5000/x", "Not::an/image")
    assert images(mirrored) == ["m.example/hub/library/nginx", "m.example/hub/a/b" + DIGEST,
                                "localhost:5000/x", "Not::an/image"]
    assert mirrored.spec["imagePullSecrets"] == [{"name": "mirror"}]
    assert "imagePullSecrets" not in admit("hub", "quay.io/x").spec
    assert images(admit("all", "nginx:1", "quay.io/x", "m.example/all/y")) == [
        "m.example/all/docker.io/library/nginx:1", "m.example/all/quay.io/x", "m.example/all/y"]
    with_port = admit("all", "nginx", "localhost:5000/x")
    assert (images(with_port), reasons(with_port)) == (["nginx", "localhost:5000/x"],
                                                       ["InvalidValue"])


def test_exclude_keeps_a_rewrite_from_an_operator_s_pods(api, namespace, apply_policy):
    apply_policy(policy("hub", {"exclude": [{"workloadKinds": ["Cluster"]}]}, imageRewrites=[HUB]))
    manifest = pod("db-1", namespace, containers=named(["postgres:17"]))
    assert images(api.create(manifest, dry_run=True)) == ["m.example/hub/library/postgres:17"]

    manifest["metadata"]["ownerReferences"] = [{
        "apiVersion": "db.example.com/v1", "kind": "Cluster", "name": "db", "uid": "1",
        "controller": True}]
    assert images(api.create(manifest, dry_run=True)) == ["postgres:17"]


def test_volumes_go_with_their_mounts_and_the_token_with_its_own(api, namespace, apply_policy):
    apply_policy(policy("strip", {"volumeTypes": ["hostPath"]}, removals=[
        {"name": "host-paths", "volumeSelector": {"types": ["hostPath"]}},
        {"name": "token", "serviceAccountToken": True}]))
    volumes = [{"name": "h1", "hostPath": {"path": "/1"}}, {"name": "keep", "emptyDir": {}},
               {"name": "h2", "hostPath": {"path": "/2"}}]
    mounts = [{"name": each["name"], "mountPath": "/" + each["name"]} for each in volumes]

    stripped = admit_twice(api, pod("web", namespace, volumes=volumes,
                                    containers=[container(volumeMounts=mounts)]))

    assert stripped.spec["volumes"] == [volumes[1]]
    assert stripped.spec["containers"][0]["volumeMounts"] == [mounts[1]]
    assert stripped.spec["automountServiceAccountToken"] is False


def test_a_removal_is_skipped_where_the_server_would_put_the_value_back(api, namespace,
                                                                        apply_policy):
    apply_policy(labelled("request", removals=[
        {"name": "rule", "containerFields": ["resources.requests.cpu"]}]))
    apply_policy(labelled("limit", removals=[
        {"name": "rule", "containerFields": ["resources.limits.cpu",
                                             "resources.limits[example.com/gpu]"]}]))
    amounts = {"limits": {"cpu": "1", "example.com/gpu": "1"},
               "requests": {"cpu": "100m", "example.com/gpu": "1"}}

    def admit(label):
        admitted = admit_twice(api, pod("web", namespace, {label: "yes"},
                                        containers=[container(resources=amounts)]))
        return admitted.spec["containers"][0]["resources"], reasons(admitted)
    assert admit("request") == (amounts, ["SettingConflict"])
    assert admit("limit") == ({"requests": {"cpu": "100m"}}, [])

    api.create({"apiVersion": "v1", "kind": "LimitRange",
                "metadata": {"name": "defaults", "namespace": namespace},
                "spec": {"limits": [{"type": "Container", "default": {"cpu": "2"}}]}})
    wait_for(lambda: admit("limit") == (amounts, ["LimitRange"]))


def test_a_removal_and_an_overlay_replace_a_list(api, namespace, apply_policy):
    ours = {"key": "ours", "operator": "Exists"}
    apply_policy(policy("replace", removals=[{"name": "old", "podFields": ["tolerations"]}],
                        overlays=[{"name": "new", "pod": {"tolerations": [ours]}}]))

    replaced = admit_twice(api, pod("web", namespace,
                                    tolerations=[{"key": "own", "operator": "Exists"}]))

    assert [each["key"] for each in replaced.spec["tolerations"]] == [
        "node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable", "ours"]


def test_a_variable_is_joined_to_whatever_the_pod_has(api, namespace, apply_policy):
    apply_policy(policy("agent", overlays=[AGENT]))
    from_map = {"name": "OPTS", "valueFrom": {"configMapKeyRef": {"name": "java", "key": "opts"}}}

    joined = admit_twice(api, pod("web", namespace, containers=[
        container("none"), container("own", env=[{"name": "OPTS", "value": SECRET}]),
        container("map", env=[from_map])]))

    assert [each["env"] for each in joined.spec["containers"]] == [
        [{"name": "OPTS", "value": "-agent"}], [{"name": "OPTS", "value": SECRET + " -agent"}],
        [from_map, {"name": "OPTS", "value": "$(OPTS) -agent"}]]
    assert SECRET not in joined.annotations[RECORD]


def mesh(seen):
    """Puts its proxy first, and adds to the app's options."""
    options = seen["spec"]["containers"][0]["env"][0]["value"]
    return [{"op": "add", "path": "/spec/containers/0/env/0/value", "value": options + " -mesh"},
            {"op": "add", "path": "/spec/containers/0",
             "value": container("proxy", "proxy:1", resources=ONE_CPU)}]


def test_a_later_webhook_brings_no_second_change(cluster, api, namespace, apply_policy):
    apply_policy(policy("all", {"images": ["app:*"]}, imageRewrites=[EVERY_REGISTRY],
                        removals=[NO_CPU_LIMITS],
                        overlays=[{**AGENT, "containerSelector": {"first": True}}]))
    manifest = pod("web", namespace, containers=[
        container(image="app:1", env=[{"name": "OPTS", "value": "-own"}], resources=ONE_CPU)])
    with other_webhook(cluster, "runs-after-podmutator", "CREATE", mesh):
        wait_for(lambda: len(images(api.create(manifest, dry_run=True))) == 2)
        proxy, app = api.create(manifest).spec["containers"]

    assert (proxy["image"], app["image"]) == ("m.example/all/docker.io/library/proxy:1",
                                              "m.example/all/docker.io/library/app:1")
    assert "env" not in proxy and app["env"] == [{"name": "OPTS", "value": "-own -agent -mesh"}]
    assert "limits" not in proxy["resources"] and "limits" not in app["resources"]
    wait_for_counts(api, "all", upToDate=1, changed=1, leftover=0)


def test_kubectl_debug_works_twice_where_pods_rely_on_our_defaults(cluster, api, kubectl,
                                                                   apply_policy):
    namespace = cluster.add_namespace("debugged", {"pod-security.kubernetes.io/enforce":
                                                   "restricted"})
    everywhere = {"types": ["Regular", "Ephemeral"]}
    mount = {"name": "shared", "mountPath": "/shared"}
    defaults = example("restricted-defaults")
    defaults["spec"]["match"] = {"namespaces": [namespace]}
    apply_policy(defaults)
    apply_policy(policy("more", imageRewrites=[HUB], overlays=[{
        "name": "refused-there", "containerSelector": everywhere,
        "pod": {"volumes": [{"name": "shared", "emptyDir": {}}]},
        "container": {
            "resources": ONE_CPU, "ports": [{"containerPort": 80}],
            "readinessProbe": {"tcpSocket": {"port": 80}},
            "volumeMounts": [mount, {**mount, "mountPath": "/part", "subPath": "part"}]}}]))
    web = api.create(pod("web", namespace, schedulerName="none"))

    def debug(name):
        kubectl("debug", "web", "-n", namespace, "--image=busybox", "--profile=legacy", "-c", name)
        return api.refresh(web)
    first = debug("first").spec["ephemeralContainers"]
    apply_policy(policy("late", volumeInjections=[{
        "name": "new", "containerSelector": everywhere, "volumes": [{"name": "new"}],
        "volumeMounts": [{"name": "new", "mountPath": "/new"}]}], overlays=[{
            "name": "zone", "containerSelector": everywhere,
            "container": {"env": [{"name": "TZ", "value": "UTC"}]}}]))
    debugged = debug("second")

    earlier, second = debugged.spec["ephemeralContainers"]
    assert [earlier] == first and "env" not in earlier
    assert second["image"] == earlier["image"] == "m.example/hub/library/busybox"
    assert second["volumeMounts"] == [mount] and second["env"] == [{"name": "TZ", "value": "UTC"}]
    assert debugged.annotations == web.annotations
    wait_for_counts(api, "more", upToDate=1)

    api.delete("PodMutationPolicy", defaults["metadata"]["name"])

    def refusal():
        try:
            api.patch("Pod", "web", namespace, subresource="ephemeralcontainers", dry_run=True,
                      style="strategic", body={"spec": {"ephemeralContainers": [container("d")]}})
        except ApiError as error:
            return error.message
    assert "violates PodSecurity" in wait_for(refusal)


def test_changes_are_audited_rolled_out_and_rolled_back(api, namespace, operator, reader, kubelet,
                                                        apply_policy, save):
    own = container(image="app:1", resources=ONE_CPU, args=["--password=" + SECRET],
                    env=[{"name": "OPTS", "value": SECRET}, {"name": "DEBUG", "value": SECRET}])
    web = api.create(deployment("web", namespace, pod_spec={"containers": [own]}))
    rules = {"imageRewrites": [HUB], "overlays": [AGENT], "removals": [
        {"name": "strip", "containerFields": ["resources.limits.cpu", "env[DEBUG]",
                                              "args[--password=*]"]}]}

    def changes(mode, **rules_):
        return policy("changes", {"images": ["app:*"]}, mode=mode,
                      reconcile={"stalePods": "Restart"}, **rules_)

    def running():
        pods = api.list("Pod", namespace)
        assert len(pods) == 1
        app = pods[0].spec["containers"][0]
        return app["image"], app["env"], app.get("args"), app["resources"].get("limits")

    apply_policy(changes("Audit", **rules))
    warnings = "\n".join(api.create(pod("new", namespace, containers=[own]), dry_run=True).warnings)
    for path in ("image", "env[OPTS]", "env[DEBUG]", "args[*]", "resources.limits.cpu"):
        assert f"spec.containers[app].{path}: " in warnings
    wait_for_counts(api, "changes", needsRecreation=1)
    assert "m.example/hub/library/app:1" in succeed(
        "plan", "-p", save(changes("Enforce", **rules)), reader).stdout

    apply_policy(changes("Enforce", **rules))
    wait_for(lambda: running() == ("m.example/hub/library/app:1",
                                   [{"name": "OPTS", "value": SECRET + " -agent"}], None, None))
    wait_for_counts(api, "changes", upToDate=1, changed=1, leftover=0)
    explained = succeed("explain", "deployment/web", "-n", namespace, reader).stdout
    assert all(rule in explained for rule in ("imageRewrites[hub]", "removals[strip]"))
    record = api.list("Pod", namespace)[0].annotations[RECORD]

    apply_policy(policy("changes", {"images": ["app:*"]}, labels=[{"key": "a", "value": "b"}]))
    assert "the rule was removed" in wait_for_finding(api, "changes", "Leftover", web)
    (listed,) = report_of("status", reader)["workloads"]
    assert "Leftover" in {each["reason"] for each in listed["findings"]}
    told = [warnings, record, json.dumps(current_policy(api, "changes").status),
            json.dumps(api.list("Event")), json.dumps(listed), operator.replica.process.log]
    assert not [each for each in told if SECRET in each]

    apply_policy(changes("Enforce"))
    wait_for(lambda: running() == ("app:1", own["env"], own["args"], ONE_CPU["limits"]))
    wait_for_counts(api, "changes", upToDate=1, changed=0, leftover=0)


def test_a_bad_path_or_reference_is_refused_at_apply_with_its_field(api, operator, save):
    bad = policy("bad", removals=[{"name": "r", "containerFields": ["resources.limts.cpu"]}],
                 imageRewrites=[{**HUB, "to": "mirror/hub"}])
    wait_for_validation(api)

    with pytest.raises(ApiError) as refusal:
        api.create(bad)

    for said in (refusal.value.message, podmutator("validate", "-p", save(bad)).stderr):
        assert re.search(r'spec.removals\[0\].containerFields\[0\]: .*did you mean "limits"', said)
        assert re.search(r"spec.imageRewrites\[0\].to: .*must start with a registry", said)
