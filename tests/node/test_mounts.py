"""A rule about mounts is skipped exactly if what it would have made fails to start."""

from in_cluster import POD_TIMEOUT
from support import wait_for
from support.volume_cases import policy_of, skip_reasons, volume_cases

FAILURES = {"StartError", "CreateContainerError", "CreateContainerConfigError"}


def has_started(api, created):
    """Waits for the kubelet's verdict on a pod whose containers end at once."""
    def verdict():
        status = api.refresh(created).status
        reasons = {state.get("reason") for each in status.get("containerStatuses", [])
                   for state in each["state"].values()}
        if status["phase"] == "Succeeded":
            return "started"
        # A mount can also fail for a moment, until the kubelet has seen its ConfigMap.
        events = api.list("Event", created.namespace,
                          fieldSelector=f"involvedObject.name={created.name},reason=FailedMount")
        if reasons & FAILURES or any("container absent not found" in each["message"]
                                     for each in events):
            return "failed"
    return wait_for(verdict, f"a verdict on {created.name}", POD_TIMEOUT) == "started"


def test_admitted_pods_run_and_skipped_rules_would_have_broken_them(api, cluster, installation,
                                                                    namespace):
    cases = [case for case in volume_cases(cluster) if case.is_runnable]
    installation.apply()
    installation.put_in_force(namespace, policy_of(cases))
    for kind, member in ("ConfigMap", "data"), ("Secret", "stringData"):
        api.create({"apiVersion": "v1", "kind": kind, member: {"key": "value"},
                    "metadata": {"name": "settings", "namespace": namespace}})
    admitted = {case.name: api.create(case.pod(namespace)) for case in cases}
    forced = {case.name: api.create(case.forced_pod(namespace)) for case in cases if case.skipped}

    assert ({name: skip_reasons(each) for name, each in admitted.items()}
            == {case.name: [case.skipped] if case.skipped else [] for case in cases})
    assert [name for name, each in admitted.items() if not has_started(api, each)] == []
    assert [name for name, each in forced.items() if has_started(api, each)] == []
