"""A rule about mounts is skipped exactly if what it would have made fails to start."""

from in_cluster import POD_TIMEOUT
from support import wait_for
from support.volume_cases import policy_of, skip_reasons, volume_cases

FAILURES = {"StartError", "CreateContainerError", "CreateContainerConfigError"}


def fates(api, namespace, pods):
    """Waits until each of the pods, whose containers end at once, has "started" or "failed"."""
    def verdicts():
        reasons = {each.name: {state.get("reason")
                               for field in ("initContainerStatuses", "containerStatuses")
                               for status in each.status.get(field, [])
                               for state in status["state"].values()}
                   for each in api.list("Pod", namespace)}
        # Other mounts can fail for a moment too, until the kubelet has seen their ConfigMap.
        unmountable = {event["involvedObject"]["name"] for event in
                       api.list("Event", namespace, fieldSelector="reason=FailedMount")
                       if "container absent not found" in event["message"]}
        found = {}
        for case, created in pods.items():
            if reasons[created.name] == {"Completed"}:
                found[case] = "started"
            else:
                assert reasons[created.name] & FAILURES or created.name in unmountable, case
                found[case] = "failed"
        return found
    return wait_for(verdicts, timeout=POD_TIMEOUT)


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
    assert fates(api, namespace, admitted) == dict.fromkeys(admitted, "started")
    assert fates(api, namespace, forced) == dict.fromkeys(forced, "failed")
