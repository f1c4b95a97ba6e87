"""The examples that change what a pod already has, on the real API server.

test_render.py shows that `render` gives the same for each.
"""

import functools

import pytest

from support import container, deployment, example, pod, wait_for, workload
from support.admission import admit_twice

DIGEST = "@sha256:" + "0123456789abcdef" * 4
AGENT = "-javaagent:/otel/javaagent.jar"
SPOT = {"example.com/spot": "true"}
ON_SPOT = {"key": "example.com/capacity", "operator": "In", "values": ["spot"]}
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


@pytest.fixture
def admit(api):
    return functools.partial(admit_twice, api)


def test_registry_mirror(namespace, apply_policy, admit):
    apply_policy(example("registry-mirror"))
    web = admit(pod("web", namespace, initContainers=[container("setup", "a/b" + DIGEST)],
                    containers=[container(image="nginx"), container("local", "localhost:5000/x")]))
    assert [each["image"] for each in web.spec["initContainers"] + web.spec["containers"]] == [
        "mirror.example.com/hub/a/b" + DIGEST, "mirror.example.com/hub/library/nginx",
        "localhost:5000/x"]
    assert web.spec["imagePullSecrets"] == [{"name": "mirror"}]
    assert "imagePullSecrets" not in admit(pod("elsewhere", namespace)).spec
    database = pod("db-1", namespace, {"cnpg.io/cluster": "db"},
                   containers=[container(image="postgres")])
    assert admit(database).spec["containers"][0]["image"] == "postgres"


def test_no_cpu_limits(api, team, apply_policy, admit):
    apply_policy(example("no-cpu-limits"))
    limited = [container(resources={"limits": {"cpu": "1", "memory": "1Gi"}})]
    web = pod("web", team, containers=limited)
    assert admit(web).spec["containers"][0]["resources"] == {
        "limits": {"memory": "1Gi"}, "requests": {"cpu": "1", "memory": "1Gi"}}
    declines = pod("web", team, annotations={"podmutator.dev/skip": "no-cpu-limits"},
                   containers=limited)
    assert admit(declines).spec["containers"][0]["resources"]["limits"]["cpu"] == "1"

    api.create({"apiVersion": "v1", "kind": "LimitRange",
                "metadata": {"name": "defaults", "namespace": team},
                "spec": {"limits": [{"type": "Container", "default": {"cpu": "2"}}]}})
    wait_for(lambda: "LimitRange: removals[cpu-limits]" in str(
        api.create(web, dry_run=True).warnings))
    assert admit(web).spec["containers"][0]["resources"]["limits"]["cpu"] == "1"


def test_java_agent(namespace, apply_policy, admit):
    apply_policy(example("java-agent"))

    def with_variables(*own):
        return admit(pod("web", namespace, {"example.com/java-agent": "true"},
                         containers=[container(env=list(own)), container("exporter")]))

    def options(admitted):
        return [each.get("value") for each in admitted.spec["containers"][0]["env"]
                if each["name"] == "JAVA_TOOL_OPTIONS"]
    collector = {"name": "OTEL_EXPORTER_OTLP_ENDPOINT", "value": "http://own:4318"}
    web = with_variables({"name": "JAVA_TOOL_OPTIONS", "value": "-Xmx1g"}, collector)
    [copier], [app, exporter] = web.spec["initContainers"], web.spec["containers"]
    assert app["env"] == [{"name": "JAVA_TOOL_OPTIONS", "value": f"-Xmx1g {AGENT}"}, collector]
    assert "env" not in exporter and "env" not in copier
    assert ["/otel" in [mount["mountPath"] for mount in each["volumeMounts"]]
            for each in (copier, app, exporter)] == [True, True, False]
    assert web.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"] == (
        "otel-agent")
    assert options(with_variables()) == [AGENT]
    mapped = {"name": "JAVA_TOOL_OPTIONS",
              "valueFrom": {"configMapKeyRef": {"name": "jvm", "key": "options"}}}
    assert options(with_variables(mapped)) == [None, f"$(JAVA_TOOL_OPTIONS) {AGENT}"]


@pytest.mark.parametrize("of_pod, of_container, expected", [
    ({}, {}, 65532),
    ({"runAsUser": 0}, {}, 65532),
    ({"runAsUser": 1000}, {}, 1000),
    # As OpenShift fills it in, from the namespace's range.
    ({"runAsUser": 1000}, {"runAsUser": 1000680000}, 1000680000),
])
def test_the_java_agent_is_copied_as_the_applications_user(namespace, apply_policy, admit, of_pod,
                                                           of_container, expected):
    apply_policy(example("java-agent"))
    web = admit(pod("web", namespace, {"example.com/java-agent": "true"}, securityContext=of_pod,
                    containers=[container(securityContext=of_container)]))
    assert web.spec["initContainers"][0]["securityContext"]["runAsUser"] == expected


def test_empty_dir_cap(team, apply_policy, admit):
    apply_policy(example("empty-dir-cap"))
    larger = {"name": "larger", "emptyDir": {"sizeLimit": "5Gi"}}
    host = {"name": "host", "hostPath": {"path": "/var/log", "type": "Directory"}}
    web = admit(pod("web", team, automountServiceAccountToken=False, volumes=[
        {"name": "bare"}, {"name": "memory", "emptyDir": {"medium": "Memory"}}, larger, host]))
    assert web.spec["volumes"] == [
        {"name": "bare", "emptyDir": {"sizeLimit": "1Gi"}},
        {"name": "memory", "emptyDir": {"medium": "Memory", "sizeLimit": "1Gi"}}, larger, host]


def test_no_token(api, team, apply_policy, admit):
    api.create({"apiVersion": "v1", "kind": "ServiceAccount",
                "metadata": {"name": "reader", "namespace": team}})
    apply_policy(example("no-token"))
    identity = {"name": "identity", "projected": {"sources": [
        {"serviceAccountToken": {"audience": "cloud", "path": "token"}}]}}
    web = admit(pod("web", team, volumes=[identity], initContainers=[container("setup")]))
    assert web.spec["automountServiceAccountToken"] is False
    assert [each["name"] for each in web.spec["volumes"]] == ["identity"]
    assert not any(each.get("volumeMounts")
                   for each in web.spec["initContainers"] + web.spec["containers"])
    [token] = admit(pod("reader", team, serviceAccountName="reader")).spec["volumes"]
    assert token["name"].startswith("kube-api-access-")


def test_spot_nodes(cluster, api, namespace, apply_policy, admit):
    spot = cluster.add_namespace(f"spot-{namespace}", SPOT)
    apply_policy(example("spot-nodes"))

    def terms(admitted):
        required = admitted.spec["affinity"]["nodeAffinity"][REQUIRED]
        return [term["matchExpressions"] for term in required["nodeSelectorTerms"]]
    own = [{"key": "pool", "operator": "In", "values": [pool]} for pool in ("a", "b")]
    either = {"nodeSelectorTerms": [{"matchExpressions": [test]} for test in own]}
    choosy = admit(pod("choosy", namespace, SPOT, affinity={"nodeAffinity": {REQUIRED: either}}))
    assert terms(choosy) == [[test, ON_SPOT] for test in own]
    assert "example.com/capacity" in [each["key"] for each in choosy.spec["tolerations"]]
    assert terms(admit(pod("web", spot))) == [[ON_SPOT]]
    assert "affinity" not in admit(pod("web", namespace)).spec
    api.create(workload("StatefulSet", "db", spot))
    assert "affinity" not in wait_for(lambda: api.find("Pod", "db-0", spot)).spec


def test_cost_labels(cluster, api, team, apply_policy):
    cluster.add_namespace(team, {"example.com/cost-center": "shared"})
    apply_policy(example("cost-labels"))
    web = deployment("web", team)
    web["metadata"].update(labels={"example.com/team": "checkout"},
                           annotations={"example.com/cost-center": "4711"})
    api.create(web)
    [created] = wait_for(lambda: api.list("Pod", team))

    def charged_to():
        labels = api.refresh(created).labels
        return labels.get("example.com/team"), labels.get("example.com/cost-center")
    assert charged_to() == ("checkout", "4711")
    api.patch("Deployment", "web", team, body={"metadata": {
        "labels": {"example.com/team": "search"},
        "annotations": {"example.com/cost-center": None}}})
    wait_for(lambda: charged_to() == ("search", "shared"))
