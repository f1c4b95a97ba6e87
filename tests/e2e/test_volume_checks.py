"""Rules whose volumes, mounts or references would get a pod refused, or keep it from starting."""

import json

import pytest

from support import ApiError, pod, podmutator, policy, wait_for, workload
from support.volume_cases import policy_of, skip_reasons, volume_cases

RECORD = "podmutator.dev/applied"
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}


def refusal(api, manifest):
    try:
        api.create(manifest, dry_run=True)
    except ApiError as error:
        return str(error)
    return None


def test_each_rule_is_applied_or_skipped_as_its_case_says(api, cluster, namespace, apply_policy):
    cases = volume_cases(cluster)
    apply_policy(policy_of(cases))
    for case in cases:
        admitted = api.create(case.pod(namespace), dry_run=True)
        assert skip_reasons(admitted) == ([case.skipped] if case.skipped else []), case.name
        assert (RECORD in admitted.annotations) != bool(case.skipped), case.name
        refused = refusal(api, case.forced_pod(namespace))
        assert case.refused in refused if case.refused else not refused, case.name

        again = api.create({**case.pod(namespace), "spec": admitted.spec, "metadata": {
            **case.pod(namespace)["metadata"], "annotations": admitted.annotations}}, dry_run=True)
        assert (again.spec, again.annotations) == (admitted.spec, admitted.annotations), case.name


def test_an_ephemeral_volumes_claim_needs_a_name_that_fits(api, namespace, apply_policy):
    volumes = [{"name": "temp", "ephemeral": {"volumeClaimTemplate": {"spec": CLAIM}}}]
    longest = "a" * (253 - len("-temp"))
    assert "253" in refusal(api, pod(longest + "a", namespace, volumes=volumes))
    apply_policy(policy("p", volumeInjections=[{"name": "r", "volumes": volumes}]))

    def reasons(name):
        return skip_reasons(api.create(pod(name, namespace), dry_run=True))
    assert reasons(longest) == reasons(longest + "-") == []
    assert reasons(longest + "a") == ["SettingConflict"]


@pytest.mark.parametrize("where", ["server", "render"])
def test_a_statefulset_keeps_its_claims(api, namespace, apply_policy, tmp_path, where):
    def overwrite(name, **source):
        return {"name": name, "onConflict": "Overwrite",
                "pod": {"volumes": [{"name": name, **source}]}}
    rules = policy("p", overlays=[overwrite("data", emptyDir={}), overwrite("listed", emptyDir={})])
    listed = {"name": "listed", "persistentVolumeClaim": {"claimName": "shared"}}
    database = workload("StatefulSet", "db", namespace, replicas=2, pod_spec={"volumes": [listed]},
                        podManagementPolicy="Parallel",
                        volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": CLAIM}])
    if where == "server":
        apply_policy(rules)
        created = api.create(database)
        wait_for(lambda: api.refresh(created).status.get("replicas") == 2)
        made = api.get("Pod", "db-0", namespace)
    else:
        (tmp_path / "db.json").write_text(json.dumps(database))
        result = podmutator("render", "-p", "-", "-f", tmp_path / "db.json", "-o", "json",
                            input=json.dumps(rules))
        assert "SettingConflict: overlays[data]" in result.stderr
        made = json.loads(result.stdout)
    volumes = {each.pop("name"): each for each in made["spec"]["volumes"]}
    assert volumes["data"] == {"persistentVolumeClaim": {"claimName": "data-db-0"}}
    assert volumes["listed"] == {"emptyDir": {}}
