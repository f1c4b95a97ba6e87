"""The examples that have conditions and computed values, on the real API server.

test_render.py shows that `render` gives the same for each.
"""

import pytest
import yaml

from support import ApiError, container, example, namespace_object, pod, wait_for
from support.admission import admit_twice
from support.commands import CLAIMED, succeed
from support.status import RECORD, wait_for_counts

ENFORCE = "pod-security.kubernetes.io/enforce"
APP = "app.kubernetes.io/name"
CREATED_BY = "example.com/created-by"
BACKUP = "backup.velero.io/backup-volumes"


@pytest.fixture
def admit(api):
    """A dry run's result. No rule may be skipped, and a second admission may change nothing."""
    def dry_run(manifest):
        admitted = admit_twice(api, manifest)
        assert [each for each in admitted.warnings if "podmutator" in each] == []
        return admitted
    return dry_run


def variables(admitted):
    return [{each["name"]: each["value"] for each in owner.get("env", [])}
            for owner in admitted.spec["containers"]]


def limited(name, limits, **fields):
    return container(name, resources={"limits": limits}, **fields)


def test_gomemlimit(namespace, apply_policy, admit):
    apply_policy(example("gomemlimit"))
    web = admit(pod("web", namespace, {"example.com/runtime": "go"}, containers=[
        limited("whole", {"memory": "1G"}), limited("fraction", {"memory": "1.1Gi"}),
        limited("own", {"memory": "1G"}, env=[{"name": "GOMEMLIMIT", "value": "off"}]),
        limited("zero", {"memory": "0"}), limited("cpu", {"cpu": "1"}), container("bare")]))
    assert [each.get("GOMEMLIMIT") for each in variables(web)] == [
        "900000000", "1063004405", "off", None, None, None]


def test_requests_equal_limits(cluster, namespace, apply_policy, admit):
    cluster.add_namespace(namespace, {"example.com/requests-equal-limits": "true"})
    apply_policy(example("requests-equal-limits"))
    requests, limits = {"cpu": "100m", "memory": "64Mi"}, {"cpu": "2", "memory": "1Gi"}
    with_devices = {**limits, "example.com/gpu": "1", "hugepages-2Mi": "4Mi"}

    def asking(name, limits):
        return container(name, resources={"requests": requests, "limits": limits})
    web = admit(pod("web", namespace, containers=[
        asking("memory", {"memory": "1Gi"}), asking("none", {}), container("bare")]))
    assert [each["resources"].get("requests") for each in web.spec["containers"]] == [
        {"cpu": "100m", "memory": "1Gi"}, requests, None]
    assert admit(pod("web", namespace, containers=[asking("both", limits)],
                     initContainers=[asking("setup", limits)])).status["qosClass"] == "Guaranteed"
    [model] = admit(pod("model", namespace, containers=[asking("gpu", with_devices)])).spec[
        "containers"]
    assert model["resources"]["requests"] == with_devices


def test_grace_period_cap(api, team, apply_policy, admit):
    apply_policy(example("grace-period-cap"))
    assert [admit(pod("web", team, terminationGracePeriodSeconds=asked)).spec[
        "terminationGracePeriodSeconds"] for asked in (None, 0, 120, 121)] == [30, 0, 120, 120]
    api.create(pod("slow", team, terminationGracePeriodSeconds=3600))
    wait_for_counts(api, "grace-period-cap", upToDate=1, changed=1, leftover=0)


def test_image_name(team, apply_policy, admit):
    apply_policy(example("image-name"))
    apply_policy(example("registry-mirror"))
    pinned = "localhost:5000/shop/web@sha256:" + "a" * 64
    web = admit(pod("web", team, containers=[container(image="nginx:1.27"),
                                             container("pinned", pinned)]))
    assert web.spec["containers"][0]["image"].startswith("mirror.example.com/")
    assert variables(web) == [{"IMAGE": "nginx:1.27", "IMAGE_NAME": "library/nginx"},
                              {"IMAGE": pinned, "IMAGE_NAME": "shop/web"}]


def test_backup_volumes(api, team, apply_policy, admit):
    volumes = [*CLAIMED, {"name": "scratch", "emptyDir": {}},
               {"name": "logs", "persistentVolumeClaim": {"claimName": "other"}}]
    running = api.create(pod("running", team, volumes=CLAIMED))
    apply_policy(example("backup-volumes"))
    assert admit(pod("db", team, volumes=volumes)).annotations[BACKUP] == "data,logs"
    own = api.create(pod("own", team, annotations={BACKUP: "logs"}, volumes=volumes), dry_run=True)
    assert own.annotations[BACKUP] == "logs"
    for mounts_token in (True, False):
        assert admit(pod("web", team, automountServiceAccountToken=mounts_token)).annotations == {}
    wait_for(lambda: api.refresh(running).annotations.get(BACKUP) == "data")


def test_dns_search(team, apply_policy, admit):
    apply_policy(example("dns-search"))
    ours = f"{team}.corp.example.com"
    assert admit(pod("web", team)).spec["dnsConfig"] == {"searches": [ours]}
    own = admit(pod("own", team, dnsConfig={"searches": ["own.example.com"]}))
    assert own.spec["dnsConfig"] == {"searches": ["own.example.com", ours]}
    assert "dnsConfig" not in admit(pod("node", team, dnsPolicy="Default")).spec


def test_add_capability(namespace, apply_policy, admit):
    apply_policy(example("add-capability"))
    own = [{"add": ["NET_ADMIN"], "drop": ["NET_RAW"]}, {"drop": ["IPC_LOCK"]}, {"drop": ["all"]}]
    web = admit(pod("web", namespace, {"example.com/lock-memory": "true"}, containers=[
        container("bare"), container("user", securityContext={"runAsUser": 7}),
        *(container(f"c{number}", securityContext={"capabilities": capabilities})
          for number, capabilities in enumerate(own))]))
    assert [each["securityContext"]["capabilities"] for each in web.spec["containers"]] == [
        {"add": ["IPC_LOCK"]}, {"add": ["IPC_LOCK"]},
        {"add": ["NET_ADMIN", "IPC_LOCK"], "drop": ["NET_RAW"]}, *own[1:]]


def test_default_spread(api, team, apply_policy, admit):
    apply_policy(example("default-spread"))
    assert admit(pod("web", team, {APP: "web"})).spec["topologySpreadConstraints"] == [{
        "topologyKey": "topology.kubernetes.io/zone", "maxSkew": 1,
        "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": {"matchLabels": {APP: "web"}}}]
    own = [{"topologyKey": "rack", "maxSkew": 2, "whenUnsatisfiable": "DoNotSchedule"}]
    assert admit(pod("own", team, {APP: "web"}, topologySpreadConstraints=own)).spec[
        "topologySpreadConstraints"] == own
    assert RECORD not in admit(pod("nameless", team)).annotations
    api.create(pod("web", team, {APP: "web"}))
    wait_for_counts(api, "default-spread", upToDate=1, changed=1, leftover=0)


def test_created_by(api, kubectl, team, apply_policy, admit):
    apply_policy(example("created-by"))
    web = pod("web", team, annotations={CREATED_BY: "somebody else"})
    assert admit(web).annotations[CREATED_BY] == "admin"
    kubectl("create", "--as=alice", "--as-group=system:masters", "-f", "-", input=web)
    assert api.refresh(web).annotations[CREATED_BY] == "alice"


@pytest.mark.parametrize("version, host_users, is_given", [
    (None, False, False), ("latest", False, False), ("v1.35", False, False),
    ("v1.100", False, False), ("v1.34", False, True), ("v1.4", False, True),
    ("v1.35", True, True), ("v1.35", None, True)])
def test_restricted_defaults_let_a_user_namespace_have_root(save, version, host_users, is_given):
    """No server of these tests is that new, so `render` stands in for one."""
    labels = {ENFORCE: "restricted", **({f"{ENFORCE}-version": version} if version else {})}
    result = succeed("render", "-p", save(example("restricted-defaults")), "-f", save(
        pod("web", "locked", hostUsers=host_users), namespace_object("locked", labels)))
    spec = next(yaml.safe_load_all(result.stdout))["spec"]
    assert result.stderr == ""
    assert spec["securityContext"] == {"seccompProfile": {"type": "RuntimeDefault"},
                                       **({"runAsNonRoot": True} if is_given else {})}
    assert spec["containers"][0]["securityContext"]["capabilities"] == {"drop": ["ALL"]}


def test_restricted_defaults_on_an_older_cluster(cluster, api, namespace, apply_policy, admit):
    """It does as the example's comment says."""
    if cluster.minor_version >= 35 or not cluster.has_gate("UserNamespacesSupport"):
        pytest.skip("this server excuses user namespaces, or has none")
    cluster.add_namespace(namespace, {ENFORCE: "restricted"})
    defaults, web = example("restricted-defaults"), pod("web", namespace, hostUsers=False)
    apply_policy(defaults)

    def refusal():
        try:
            api.create(web, dry_run=True)
        except ApiError as error:
            return error.message
        return ""
    wait_for(lambda: 'PodSecurity "restricted:latest": runAsNonRoot != true' in refusal())
    api.label("Namespace", namespace, labels={f"{ENFORCE}-version": "v1.30"})
    wait_for(lambda: not refusal())
    assert admit(web).spec["securityContext"]["runAsNonRoot"]

    api.label("Namespace", namespace, labels={f"{ENFORCE}-version": None})
    wait_for(refusal)
    del defaults["spec"]["overlays"][1]["when"]
    apply_policy(defaults)
    assert admit(web).spec["securityContext"]["runAsNonRoot"]
