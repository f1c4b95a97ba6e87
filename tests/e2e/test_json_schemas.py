"""The JSON Schemas in crds/schemas/ take what podmutator takes, and catch what its CRDs would."""

import copy
import functools
import json
import runpy

import jsonschema
import pytest
import yaml

from support import ROOT, policy

# What kubeconform's -schema-location has for it in docs/pipelines.md.
LOCATION = "crds/schemas/{kind}_{version}.json"
KINDS = ["PodMutationPolicy", "NamespacedPodMutationPolicy", "PodMutationTest"]
TEST = {"apiVersion": "podmutator.dev/v1alpha1", "kind": "PodMutationTest",
        "metadata": {"name": "mirror"}, "policies": ["mirror.yaml"],
        "cases": [{"name": "a", "manifests": ["web.yaml"], "node": "node-a",
                   "expect": {"spec": {"containers": [{"name": "app"}]}},
                   "expectAbsent": ["spec.nodeSelector"], "expectSkipped": ["PodSecurity"]},
                  {"name": "b", "object": {"kind": "Pod"}, "expectUnchanged": True}]}


@functools.cache
def validator(kind):
    schema = json.loads((ROOT / LOCATION.format(kind=kind.lower(), version="v1alpha1")).read_text())
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def problems(document, kind=None):
    return [each.message for each in validator(kind or document["kind"]).iter_errors(document)]


def documents_in(path):
    for document in yaml.load_all(path.read_text(), yaml.CSafeLoader):
        if document and "items" in document:
            yield from ({"apiVersion": document["apiVersion"],
                         "kind": document["kind"].removesuffix("List"), **item}
                        for item in document["items"])
        elif document:
            yield document


def test_every_example_and_every_good_policy_passes():
    paths = [*(ROOT / "examples").rglob("*.yaml"),
             *(ROOT / f"tests/policies/{name}.yaml" for name in (
                 "good", "warned", "unwarned", "tenant_warned"))]
    ours = [(path.name, each) for path in paths for each in documents_in(path)
            if each.get("kind") in KINDS] + [("TEST", TEST)]
    assert {each["kind"] for _, each in ours} == set(KINDS)
    assert [(name, found) for name, each in ours if (found := problems(each))] == []


def test_a_stored_policy_passes(api, apply_policy):
    """It has defaults, a status and the server's metadata."""
    stored = api.refresh(apply_policy(policy("tier", labels=[{"key": "tier", "value": "web"}])))
    assert stored["status"]["conditions"] and problems(dict(stored)) == []


def members(value, path=()):
    """The path of each member of each object."""
    for key, inner in (value.items() if isinstance(value, dict) else
                       enumerate(value) if isinstance(value, list) else ()):
        if isinstance(key, str):
            yield (*path, key)
        yield from members(inner, (*path, key))


def misspelt(document, path):
    result = copy.deepcopy(document)
    holder = functools.reduce(lambda value, step: value[step], path[:-1], result)
    holder[path[-1] + "x"] = holder.pop(path[-1])
    return result


def test_any_misspelt_field_fails_but_for_the_pods_own_and_users_keys():
    examples = [each for path in (ROOT / "examples").glob("*.yaml") for each in documents_in(path)]
    tenants = {**examples[0], "kind": "NamespacedPodMutationPolicy"}
    open_holders = {"pod", "container", "volume", "volumes", "volumeMounts", "matchLabels",
                    "object"}
    tried = [(each, path) for each in (*examples, tenants, TEST) for path in members(each)
             if not open_holders & set(path[:-1]) and "expect" not in path[:-2]]
    assert len(tried) > 400
    assert [path for each, path in tried if not problems(misspelt(each, path), each["kind"])] == []


def test_what_the_crd_refuses_by_its_schema_fails():
    refused = {each["metadata"]["name"]: each
               for each in documents_in(ROOT / "tests/policies/refused.yaml")}
    names = ["no-match", "misspelt-list", "mode", "priority-fraction", "priority-range",
             "priority-string", "namespaces-string", "namespace-regex"]
    assert [name for name in names if not problems(refused[name])] == []


@pytest.mark.parametrize("kind", KINDS)
def test_the_kind_and_the_version_are_pinned(kind):
    good = TEST if kind == "PodMutationTest" else {**policy("a"), "kind": kind}
    assert not problems(good)
    assert problems({**good, "apiVersion": "podmutator.dev/v1"})
    assert all(problems({**good, "kind": other}, kind) for other in KINDS if other != kind)
    assert problems({**good, "metadata": {"name": "a", "labels": {"version": 1}}})


def test_a_port_may_be_a_number_or_a_name():
    """No field of today's CRDs is such, since the fields of a pod are left open."""
    converted = runpy.run_path(ROOT / "hack/lib/json_schemas.py")["converted"]
    port = jsonschema.Draft7Validator(converted({"x-kubernetes-int-or-string": True}))
    assert [port.is_valid(each) for each in (80, "http", 1.5, {})] == [True, True, False, False]
