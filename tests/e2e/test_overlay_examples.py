"""The overlays in examples/, on the real API server."""

import pytest

from support import ApiError, container, example, pod, wait_for, wait_for_condition, workload

ENFORCE = "pod-security.kubernetes.io/enforce"
RECORD = "podmutator.dev/applied"


@pytest.fixture
def is_up_to_date(api):
    """Checks that a pod counts as up to date, and that a copy of it is admitted unchanged."""
    def check(policy_name, admitted):
        metadata = {key: value for key, value in admitted["metadata"].items()
                    if key in ("namespace", "labels", "annotations", "ownerReferences")}
        again = api.create({**admitted, "status": {},
                            "metadata": {**metadata, "name": admitted.name + "-copy"}},
                           dry_run=True)
        assert (again.spec, again.annotations) == (admitted.spec, admitted.annotations)
        assert [each for each in again.warnings if "podmutator" in each] == []

        def counted():
            counts = wait_for_condition(api, policy_name, "Synced").status["pods"]
            return counts["upToDate"] == counts["matched"] > 0
        wait_for(counted)
    return check


def names(entries):
    return [each["name"] for each in entries if not each["name"].startswith("kube-api-access-")]


def test_volume_recycler(api, apply_policy, is_up_to_date):
    """The pod is the one that the controller manager makes for a released volume."""
    api.apply({"apiVersion": "v1", "kind": "ServiceAccount",
               "metadata": {"name": "pv-recycler", "namespace": "default"}})
    apply_policy(example("volume-recycler"))
    api.create({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "data"},
                "spec": {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"],
                         "hostPath": {"path": "/tmp/data"},
                         "persistentVolumeReclaimPolicy": "Recycle",
                         "claimRef": {"namespace": "default", "name": "gone", "uid": "gone"}}})
    recycler = wait_for(lambda: api.find("Pod", "recycler-for-data", "default"))
    [scrub] = recycler.spec["containers"]
    assert recycler.spec["serviceAccountName"] == "pv-recycler"
    assert {"image": "registry.example.com/recycler:1.0", "imagePullPolicy": "IfNotPresent",
            "command": ["/usr/bin/openshift-recycle"], "args": ["/scrub"],
            "securityContext": {"runAsUser": 0}}.items() <= scrub.items()
    assert scrub["volumeMounts"][0]["mountPath"] == "/scrub"
    is_up_to_date("volume-recycler", recycler)

    latest = pod("recycler-for-b", "default", containers=[container(image="busybox:latest")])
    assert api.create(latest).spec["containers"][0]["imagePullPolicy"] == "IfNotPresent"
    assert RECORD not in api.create(pod("web", "default")).annotations


def test_proxy_and_ca(api, namespace, apply_policy, is_up_to_date):
    apply_policy(example("proxy-and-ca"))
    own = {"name": "NO_PROXY", "value": "*"}
    web = api.create(pod("web", namespace, {"example.com/proxy": "true"},
                         containers=[container(env=[own])], initContainers=[container("setup")]))
    assert names(web.spec["volumes"]) == ["ca-bundle"]
    [app], [setup] = web.spec["containers"], web.spec["initContainers"]
    for each, no_proxy in ((app, "*"), (setup, "localhost,127.0.0.1,.svc,.cluster.local")):
        env = {variable["name"]: variable["value"] for variable in each["env"]}
        assert len(env) == len(each["env"]) == 7
        assert (env["HTTPS_PROXY"], env["NO_PROXY"], env["SSL_CERT_FILE"]) == (
            "http://proxy.example.com:3128", no_proxy, "/etc/ca-bundle/ca.crt")
        assert each["volumeMounts"][-1] == {
            "name": "ca-bundle", "mountPath": "/etc/ca-bundle", "readOnly": True}
    is_up_to_date("proxy-and-ca", web)
    assert RECORD not in api.create(pod("other", namespace)).annotations


def test_native_sidecar(api, namespace, apply_policy, is_up_to_date):
    apply_policy(example("native-sidecar"))
    labels = {"example.com/ship-logs": "true"}
    web = api.create(pod("web", namespace, labels, initContainers=[container("setup")]))
    shipper, setup = web.spec["initContainers"]
    assert (shipper["name"], shipper["restartPolicy"]) == ("log-shipper", "Always")
    assert [names(each["volumeMounts"]) for each in (shipper, setup, *web.spec["containers"])] == [
        ["shipped-logs"], [], ["shipped-logs"]]
    is_up_to_date("native-sidecar", web)

    own = api.create(pod("own", namespace, labels, containers=[container("log-shipper")]))
    assert "initContainers" not in own.spec and names(own.spec["volumes"]) == []
    [warning] = own.warnings
    assert "NameTaken: overlays[log-shipper]" in warning


def test_default_requests(cluster, api, namespace, apply_policy, is_up_to_date):
    cluster.add_namespace(namespace, {"example.com/default-requests": "true"})
    apply_policy(example("default-requests"))
    web = api.create(pod("web", namespace, containers=[
        container("bare"), container("asks", resources={"requests": {"cpu": "2"}}),
        container("limited", resources={"limits": {"memory": "64Mi"}})]))
    assert [each["resources"]["requests"] for each in web.spec["containers"]] == [
        {"cpu": "100m", "memory": "128Mi"}, {"cpu": "2", "memory": "128Mi"},
        {"cpu": "100m", "memory": "64Mi"}]
    is_up_to_date("default-requests", web)
    declines = pod("declines", namespace, annotations={"podmutator.dev/skip": "default-requests"})
    assert api.create(declines).spec["containers"][0]["resources"] == {}


def test_dedicated_nodes(cluster, api, kubectl, apply_policy, is_up_to_date):
    cluster.add_namespace("batch")
    cluster.add_node("batch-1", {})
    kubectl("label", "node", "batch-1", "example.com/pool=batch")
    kubectl("taint", "node", "batch-1", "example.com/pool=batch:NoSchedule")
    apply_policy(example("dedicated-nodes"))
    job = api.create(pod("job", "batch",
                         nodeSelector={"example.com/pool": "web", "kubernetes.io/os": "linux"}))
    assert job.spec["nodeSelector"] == {"example.com/pool": "batch", "kubernetes.io/os": "linux"}
    assert wait_for(lambda: api.refresh(job).spec.get("nodeName")) == "batch-1"
    is_up_to_date("dedicated-nodes", job)


def test_pull_secret(api, namespace, apply_policy, is_up_to_date):
    apply_policy(example("pull-secret"))
    web = api.create(pod("web", namespace, imagePullSecrets=[{"name": "own"}],
                         initContainers=[container("setup", "private.example.com/shop/setup:1")]))
    assert names(web.spec["imagePullSecrets"]) == ["own", "private-registry"]
    is_up_to_date("pull-secret", web)
    lookalike = pod("other", namespace, containers=[container(image="private.example.com.test/a")])
    assert "imagePullSecrets" not in api.create(lookalike).spec


def test_daemonset_priority(api, kubectl, namespace, apply_policy, is_up_to_date):
    api.delete("PriorityClass", "node-agents")
    kubectl("create", "priorityclass", "node-agents", "--value=1000000",
            "--preemption-policy=Never")
    apply_policy(example("daemonset-priority"))
    api.create(workload("DaemonSet", "agent", namespace))
    agent = wait_for(lambda: api.list("Pod", namespace))[0]
    assert {"priorityClassName": "node-agents", "priority": 1000000,
            "preemptionPolicy": "Never"}.items() <= agent.spec.items()
    is_up_to_date("daemonset-priority", agent)
    assert api.create(pod("web", namespace)).spec["priority"] == 0


def test_restricted_defaults(cluster, api, namespace, apply_policy, is_up_to_date):
    cluster.add_namespace(namespace, {ENFORCE: "restricted"})
    plain = pod("web", namespace, {"example.com/ship-logs": "true"},
                initContainers=[container("setup")])

    def refused(manifest):
        try:
            api.create(manifest, dry_run=True)
        except ApiError as error:
            return "violates PodSecurity" in error.message
        return False
    wait_for(lambda: refused(plain))
    apply_policy(example("restricted-defaults"))
    apply_policy(example("native-sidecar"))
    web = api.create(plain)
    assert names(web.spec["initContainers"]) == ["log-shipper", "setup"]
    assert web.spec["securityContext"] == {
        "runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
    assert web.spec["containers"][0]["securityContext"] == {
        "allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    is_up_to_date("restricted-defaults", web)
    for name in ("debug-1", "debug-2"):
        debugged = api.patch("Pod", "web", namespace, subresource="ephemeralcontainers",
                             style="strategic",
                             body={"spec": {"ephemeralContainers": [container(name)]}})
    assert [each["securityContext"] for each in debugged.spec["ephemeralContainers"]] == [
        web.spec["containers"][0]["securityContext"]] * 2
    assert refused(pod("root", namespace, securityContext={"runAsNonRoot": False}))
