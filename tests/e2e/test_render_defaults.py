"""render's output, sent to the server without the operator, is stored as the original is with it.

The cases are those in which the server derives a value from another, or from another object.
"""

import json
import re

import pytest
import yaml

from support import (
    container, example, pod, policy, wait_for, wait_for_condition, wait_for_webhooks, workload)
from support.commands import succeed, user_with


def runtime_class(name, overhead, pool, *tolerations):
    return {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": name},
            "handler": "runc", "overhead": {"podFixed": {"cpu": overhead}},
            "scheduling": {"nodeSelector": {pool: "yes"}, "tolerations": list(tolerations)}}


def limit_range(namespace):
    return {"apiVersion": "v1", "kind": "LimitRange",
            "metadata": {"name": "usual", "namespace": namespace},
            "spec": {"limits": [{"type": "Container", "default": {"cpu": 0.5, "memory": "256Mi"},
                                 "defaultRequest": {"cpu": "100m"}}]}}


def own(**fields):
    return {"containers": [container(**fields)]}


def overwrite(**parts):
    return {"onConflict": "Overwrite", **parts}


def sidecar(**resources):
    return {"pod": {"initContainers": [
        container("side", restartPolicy="Always", resources=resources)]}}


CLASSES = [runtime_class("light", 0.1, "small", {"key": "a", "operator": "Exists"}),
           runtime_class("heavy", "250m", "large", {"key": "b", "operator": "Exists"})]
NARROW = [{"key": "a", "operator": "Equal", "value": "1"}, {"key": "c", "operator": "Exists"}]
REQUESTS = {"requests": {"cpu": "100m", "memory": "64Mi"}}
POD_LIMITS = {"resources": {"limits": {"cpu": "2", "memory": "1Gi"}}}
# Each has a rule, and the pod's own spec. It is tried with and without a LimitRange.
CASES = {
    "image": (overwrite(container={"image": "app:latest"}), {}),
    "latest": (overwrite(container={"image": "app:2"}), own(image="app")),
    "malformed": (overwrite(container={"image": "app"}), own(image="App")),
    "limit": (overwrite(container={"resources": {"limits": {"cpu": "2"}}}),
              own(resources={"limits": {"cpu": "1"}})),
    "new-limit": (overwrite(container={"resources": {"limits": {"cpu": "2"}}}), {}),
    "request": ({"container": {"resources": {"requests": {"cpu": "50m"}}}}, {}),
    "sidecar": (sidecar(), {}),
    "greedy": (sidecar(requests={"cpu": "1"}), {}),
    "host-ports": (overwrite(pod={"hostNetwork": False}),
                   {"hostNetwork": True, **own(ports=[{"containerPort": 80}])}),
    "tolerant": ({"pod": {"tolerations": [{"operator": "Exists"}]}}, {}),
    "class": ({"pod": {"runtimeClassName": "light"}}, {"tolerations": NARROW}),
    "other-class": (overwrite(pod={"runtimeClassName": "heavy"}),
                    {"runtimeClassName": "light", "tolerations": NARROW}),
    "classs-selector": ({"pod": {"nodeSelector": {"small": "no", "disk": "ssd"}}},
                        {"runtimeClassName": "light"}),
    "pruned": (overwrite(pod={"tolerations": [{"key": "c", "operator": "Exists"},
                                              {"key": "d", "operator": "Exists"}]}),
               {"runtimeClassName": "light", "tolerations": NARROW}),
}
POD_LEVEL_CASES = {
    "pod-limits": (sidecar(**REQUESTS), {**POD_LIMITS, **own(resources=REQUESTS)}),
    "only-pod-limits": (sidecar(**REQUESTS), POD_LIMITS),
    "pod-request": ({"pod": {"resources": {"requests": {"cpu": "1"}}}},
                    {**POD_LIMITS, **own(resources=REQUESTS)}),
    "lower-request": (overwrite(container={"resources": {"requests": {"memory": "32Mi"}}}),
                      {**POD_LIMITS, **own(resources=REQUESTS)}),
}


def stored(api, manifest):
    """Without the token's random name, and the order of the lists that the server adds to."""
    created = api.create(manifest, dry_run=True)
    spec = json.loads(re.sub(r"kube-api-access-\w+", "token", json.dumps(created.spec)))
    spec["tolerations"].sort(key=json.dumps)
    return {"annotations": created.annotations, **spec}


@pytest.fixture
def limited(cluster, api):
    """The name of a namespace with a LimitRange. The runtime classes exist too."""
    name = cluster.add_namespace("with-limit-range")
    for each in (limit_range(name), *CLASSES):
        api.apply(each)
    wait_for(lambda: api.create(pod("web", name), dry_run=True).annotations)
    return name


def test_render_writes_out_what_the_server_would_derive_otherwise(cluster, api, namespace, limited,
                                                                  operator, save):
    cases = {**CASES, **(POD_LEVEL_CASES if cluster.has_gate("PodLevelResources") else {})}
    policies = [policy(name, {"podNames": [name]}, overlays=[{"name": "a", **rule}])
                for name, (rule, _) in cases.items()]
    pods = [pod(name, place, **spec) for name, (_, spec) in cases.items()
            for place in (namespace, limited)]
    result = succeed("render", "-p", save(*policies), "-f",
                     save(*pods, limit_range(limited), *CLASSES),
                     f"--kubernetes-version=1.{cluster.minor_version}")
    rendered = list(yaml.safe_load_all(result.stdout))[:len(pods)]

    def results(manifests):
        return {(each["metadata"]["name"], each["metadata"]["namespace"]): stored(api, each)
                for each in manifests}
    expected = results(rendered)
    for name in [api.create(each).name for each in policies]:
        wait_for_condition(api, name, "Ready")
    wait_for_webhooks(api)
    assert results(pods) == expected
    assert {name for (name, _), each in expected.items()
            if "podmutator.dev/applied" not in each["annotations"]} <= {"request", "greedy",
                                                                        "pod-request"}
    assert rendered[0]["spec"]["containers"] == [
        {"name": "app", "image": "app:latest", "imagePullPolicy": "IfNotPresent"}]
    assert "resources" not in rendered[1]["spec"]["containers"][0]


def test_the_pull_policy_of_any_image_is_the_servers(api, save):
    digest = "@sha256:" + "0" * 64
    images = ["app", "app:latest", "app:1", "App", "App:latest", "a/B", "A/b", "a_b.c/d", "a__b",
              "a___b", "a--b", "a-.b", "a.", "-a", "a//b", "a/", "/a", "a:", ":latest", "a b",
              "host:5000/a", "host:5000/a:latest", "host:port/a", "-host.com/a", "Host.com/a",
              "[::1]:5000/a", "[::1/a", "a:1:latest", "a" + digest, "a:latest" + digest,
              "a:latest@sha256:1", "a:latest@md5:" + "0" * 32, "a@", "0" * 64, "0" * 63, "a" * 200,
              "a" * 256, "${IMAGE}", "{{ .Values.image }}:latest", "https://example.com/a", "é"]
    web = pod("web", "default", containers=[container(f"c{number}", image)
                                            for number, image in enumerate(images)])
    pinning = policy("a", overlays=[{"name": "a", **overwrite(container={"image": "app:1"})}])
    ours = yaml.safe_load(succeed("render", "-p", save(pinning), "-f", save(web)).stdout)

    def pull_policies(manifest):
        return {image: each.get("imagePullPolicy", "IfNotPresent")
                for image, each in zip(images, manifest["spec"]["containers"])}
    assert pull_policies(ours) == pull_policies(api.create(web, dry_run=True))


def test_a_workloads_pod_has_what_its_controller_adds(api, namespace, save):
    unreachable = {"key": "node.kubernetes.io/unreachable", "operator": "Exists",
                   "effect": "NoExecute"}
    briefly = {**unreachable, "tolerationSeconds": 5}
    specs = [{}, {"hostNetwork": True}, {"tolerations": [{"operator": "Exists"}, briefly]},
             {"tolerations": [briefly, unreachable]}]
    workloads = [workload("DaemonSet", f"agent{number}", namespace, pod_spec=spec)
                 for number, spec in enumerate(specs)]
    workloads.append(workload("Job", "indexed", namespace, completionMode="Indexed", completions=1))
    for each in workloads:
        api.create(each)
    output = succeed("render", "-p", save(example("lxcfs")), "-f", save(*workloads)).stdout

    def real_pod(ours):
        return wait_for(lambda: api.list("Pod", namespace, labelSelector="app=" + ours[
            "metadata"]["labels"]["app"]))[0]
    *daemons, job = yaml.safe_load_all(output)
    for ours in daemons:
        assert ours["spec"]["tolerations"] == real_pod(ours).spec["tolerations"]
    real, ours = real_pod(job), api.create(job, dry_run=True)
    assert ours["metadata"]["generateName"] == real["metadata"]["generateName"]
    assert ours.spec["hostname"] == real.spec["hostname"]
    assert ours.spec["containers"][0]["env"] == real.spec["containers"][0]["env"]


def test_a_runtime_class_that_render_lacks_is_unknown_and_not_absent(save):
    setting = policy("a", overlays=[{"name": "a", "pod": {"runtimeClassName": "light"}}])
    web = pod("web", "shop", nodeSelector={"small": "no"})
    alone = succeed("render", "-p", save(setting), "-f", save(web))
    assert "runtimeClassName: light" in alone.stdout and "Warning" not in alone.stderr
    assert "runtime classes that aren't among the manifests: light" in alone.stderr
    beside = succeed("render", "-p", save(setting), "-f", save(web, *CLASSES))
    assert "runtimeClassName" not in beside.stdout and "Warning" in beside.stderr


def test_plan_and_explain_read_limit_ranges_and_classes_if_they_may(cluster, api, limited, reader,
                                                                    apply_policy, save):
    api.create(pod("web", limited))
    both = policy("both", {"namespaces": [limited]}, overlays=[
        {"name": "greedy", **CASES["greedy"][0]},
        {"name": "class", "pod": {"runtimeClassName": "absent"}}])
    apply_policy(both)
    restricted = user_with(cluster, "first-release", [{
        "apiGroups": ["", "podmutator.dev"], "verbs": ["get", "list"],
        "resources": ["pods", "namespaces", "podmutationpolicies"]}])
    for user, action, result, notes in ((reader, "skip", "skipped", 0),
                                        (restricted, "recreate", "needsRecreation", 2)):
        plan = succeed("plan", "-p", save(both), "-o", "json", user)
        [row] = json.loads(plan.stdout)["changes"]
        assert (row["action"], len(row["notes"])) == (action, 2)
        explanation = succeed("explain", "web", "-n", limited, "-o", "json", user)
        assert json.loads(explanation.stdout)["policies"][0]["result"] == result
        assert {each.stderr.count("you may not read") for each in (plan, explanation)} == {notes}


def test_the_version_decides_what_the_rules_see(save):
    """From 1.37, a pod's own requests are derived only after admission."""
    rule, spec = POD_LEVEL_CASES["pod-request"]
    arguments = ["render", "-p", save(policy("a", overlays=[{"name": "a", **rule}])),
                 "-f", save(pod("web", "shop", **spec)), "-o", "diff"]
    changes = {flags: bool(succeed(*arguments, *flags.split()).stdout) for flags in (
        "", "--kubernetes-version v1.37.0", "--kubernetes-version 1.36+",
        "--kubernetes-version v1.34.3-eks-1")}
    assert list(changes.values()) == [True, True, False, False]
