"""Annotations on workloads' templates, as the webhook gives them."""

import pytest

from support import deployment, example, policy, wait_for, wait_for_webhooks, workload

TAGS = "sidecar.istio.io/extraStatTags"
RECORD = "podmutator.dev/applied"
KINDS = ["Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job"]


def on_templates(name="p", key="k"):
    return policy(name, annotations=[{"key": key, "value": "v", "alsoOnTemplatesOf": KINDS}])


def template_annotations(manifest):
    spec = manifest["spec"].get("jobTemplate", manifest)["spec"]
    return spec["template"]["metadata"].get("annotations", {})


@pytest.fixture
def shop(cluster):
    return cluster.add_namespace("shop")


def test_each_kind_gets_the_annotation_and_keeps_the_record_off_its_template(api, namespace,
                                                                             apply_policy):
    apply_policy(on_templates())
    for kind in KINDS:
        created = api.create(workload(kind, "web", namespace), dry_run=True)
        assert template_annotations(created) == {"k": "v"}, kind
        assert RECORD in created.annotations


def test_append_adds_the_tag_once_and_pods_inherit_it(api, shop, apply_policy):
    apply_policy(example("istio-locality"))
    web = api.create(deployment("web", shop, annotations={TAGS: "a,b"}))
    assert template_annotations(web) == {TAGS: "a,b,destination_locality"}
    # An injector that runs before us sees the pod as its ReplicaSet sends it.
    [replica_set] = wait_for(lambda: api.list("ReplicaSet", shop))
    assert template_annotations(replica_set) == template_annotations(web)
    [made] = wait_for(lambda: api.list("Pod", shop))
    assert made.annotations[TAGS] == "a,b,destination_locality"
    assert TAGS not in made.annotations.get(RECORD, "")


def test_only_a_change_of_the_template_brings_a_new_policy_in(api, kubectl, namespace,
                                                              apply_policy):
    web = api.create(deployment("web", namespace))
    apply_policy(on_templates())
    kubectl("scale", "-n", namespace, "deployment/web", "--replicas=2")
    kubectl("label", "-n", namespace, "deployment/web", "team=a")
    api.patch("Deployment", "web", namespace, body={"spec": {"replicas": 3}})
    assert api.refresh(web).spec["template"] == web.spec["template"]
    kubectl("set", "image", "-n", namespace, "deployment/web", "app=example.com/app:2")
    assert template_annotations(api.refresh(web)) == {"k": "v"}


def test_replacing_with_the_original_manifest_changes_nothing(api, kubectl, shop, apply_policy):
    apply_policy(example("istio-locality"))
    manifests = [deployment("plain", shop), deployment("tagged", shop, annotations={TAGS: "a"})]
    created = [api.create(manifest) for manifest in manifests]
    apply_policy(on_templates("later"))
    for manifest, before in zip(manifests, created):
        kubectl("replace", "-f", "-", input=manifest)
        after = api.refresh(before)
        assert after.spec == before.spec
        assert after.annotations[RECORD] == before.annotations[RECORD]


def test_replica_sets_and_owned_workloads_keep_their_templates(api, namespace, apply_policy):
    apply_policy(on_templates())
    owner = api.create({"apiVersion": "v1", "kind": "ConfigMap",
                        "metadata": {"name": "operator", "namespace": namespace}})
    owned = workload("StatefulSet", "owned", namespace)
    owned["metadata"]["ownerReferences"] = [{
        "apiVersion": "v1", "kind": "ConfigMap", "name": owner.name, "controller": True,
        "uid": owner["metadata"]["uid"]}]
    for manifest in owned, workload("ReplicaSet", "bare", namespace):
        created = api.create(manifest)
        assert template_annotations(created) == {} and RECORD not in created.annotations
    wait_for(lambda: len(api.list("Pod", namespace)) == 2)
    assert [each.annotations["k"] for each in api.list("Pod", namespace)] == ["v", "v"]


def test_a_job_can_still_be_updated_under_a_later_policy(api, namespace, apply_policy):
    api.create(workload("Job", "once", namespace))
    apply_policy(on_templates())
    updated = api.patch("Job", "once", namespace, body={"spec": {"suspend": True}})
    assert template_annotations(updated) == {}


def ours(value, match=None):
    return policy("p", match, annotations=[
        {"key": key, "value": value, "onConflict": key, "alsoOnTemplatesOf": KINDS}
        for key in ("Append", "Overwrite", "Keep")])


def test_a_job_can_be_applied_again_whatever_becomes_of_its_policy(api, kubectl, namespace,
                                                                   apply_policy):
    commands = {"client": ["apply"], "server": ["apply", "--server-side"], "replace": ["replace"]}
    # Only a Job that has a selector of its own can be replaced at all.
    jobs = {name: workload("Job", name, namespace, annotations={"Append": "a", "Overwrite": "b"},
                           manualSelector=True, selector={"matchLabels": {"app": name}})
            for name in commands}

    def apply_again():
        for name, command in commands.items():
            kubectl(*command, "-f", "-", input=jobs[name])
            assert template_annotations(api.get("Job", name, namespace)) == {
                "Append": "a,v", "Overwrite": "v", "Keep": "v"}

    def webhooks():
        return [each["name"] for each in api.get("MutatingWebhookConfiguration",
                                                 "podmutator").get("webhooks", [])]

    apply_policy(ours("v"))
    for name, command in commands.items():
        kubectl(*(["create"] if name == "replace" else command), "-f", "-", input=jobs[name])
    apply_again()
    for match in {}, {"namespaces": ["elsewhere"]}:
        apply_policy(ours("edited", match))
        apply_again()
    api.delete("PodMutationPolicy", "p")
    wait_for(lambda: webhooks() == ["jobs.podmutator.dev"])
    wait_for_webhooks(api)
    apply_again()

    template_annotations(jobs["client"])["Append"] = "changed"
    assert "immutable" in kubectl("apply", "-f", "-", input=jobs["client"], check=False).stderr
    api.delete("Job", None, namespace)
    wait_for(lambda: webhooks() == [])


def test_a_workload_that_has_no_room_for_our_annotations_is_still_accepted(api, namespace,
                                                                           apply_policy):
    full = {"filler": "x" * (256 * 1024 - len("filler") - 8)}
    apply_policy(ours("v"))
    for kind in KINDS:
        without_room_for_the_record = workload(kind, "web", namespace)
        without_room_for_the_record["metadata"]["annotations"] = {"filler": full["filler"][100:]}
        for manifest in (workload(kind, "web", namespace, annotations=full),
                         without_room_for_the_record):
            created = api.create(manifest, dry_run=True)
            assert any("TooLarge" in warning for warning in created.warnings), kind
