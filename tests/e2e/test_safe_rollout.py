"""safe_rollout.md, command by command, with two replicas."""

from support import ROOT, find_program, pod, unvalidated, wait_for, wait_for_validation, workload
from support.kubelet import is_ready
from support.operators import binary
from support.service import Service
from support.status import wait_for_rest
from support.transcript import Reader

PAGE = ROOT / "tests/e2e/safe_rollout.md"
GOOD, BAD = "example.com/shipper:1.0", "example.com/shipper:2.0"
WORKLOADS = {"api": ("Deployment", 2), "web": ("Deployment", 2), "db": ("StatefulSet", 1)}


def sidecar_of(each):
    return next((entry["image"] for entry in each.spec.get("initContainers", [])), None)


def wait_for_shop(api, expected):
    """For each workload: how often it has been rolled, and then each of its pods' sidecars."""
    def state(name, kind):
        selected = {"labelSelector": f"app={name}"}
        revisions = api.list("ReplicaSet" if kind == "Deployment" else "ControllerRevision", "shop",
                             **selected)
        pods = api.list("Pod", "shop", **selected)
        assert all(is_ready(each) or sidecar_of(each) == BAD for each in pods)
        return len(revisions) - 1, *sorted(map(sidecar_of, pods), key=str)

    def reached():
        assert {name: state(name, kind) for name, (kind, _) in WORKLOADS.items()} == expected
        return True
    wait_for(reached)


def test_the_page_from_the_plan_to_the_rollback(cluster, api, kubelet, start_operator, audit,
                                                tmp_path):
    reader = Reader(PAGE, cluster, tmp_path, podmutator=binary(), kubectl=find_program("kubectl"))
    cluster.add_namespace("shop")
    kubelet.keep_unready(lambda each: sidecar_of(each) == BAD)
    for name, (kind, replicas) in WORKLOADS.items():
        api.create(workload(kind, name, "shop", replicas=replicas))
    untouched = {"api": (0, None, None), "web": (0, None, None), "db": (0, None)}
    served = {"api": (1, GOOD, GOOD), "web": (1, GOOD, GOOD), "db": (1, GOOD)}

    def story(title, **expected):
        reader.follow(title)
        wait_for_shop(api, expected)

    with Service() as service:
        operator = start_operator(service.flag, replicas=2)
        service.replicas = operator.replicas
        wait_for_validation(api)
        story("Plan", **untouched)
        story("Audit", **untouched)
        story("Give it to a tenth", **{**untouched, "api": served["api"]})
        story("Give it to all", **served)
        story("A typo", **served)

        with unvalidated(api, operator):
            assert "configured" in reader.run("kubectl apply -f typo.yaml")
        operator.stop()
        operator.start()
        story("A typo that gets in", **served)
        assert sidecar_of(api.create(pod("new", "shop"), dry_run=True)) == GOOD

        api.patch("Deployment", "api", "shop", body={"spec": {"progressDeadlineSeconds": 2}})
        story("A bad edit", **{**served, "api": (2, GOOD, GOOD, BAD)})
        story("Revert", **{**served, "api": (3, GOOD, GOOD)})
        wait_for_rest(audit)
        wait_for_shop(api, {**served, "api": (3, GOOD, GOOD)})
    assert not reader.sections
