"""The resource: the CRD, `podmutator validate` and the operator judge tests/policies/ alike."""

import copy
import json
import re

import pytest
import yaml

from support import (OPERATOR_NAMESPACE, ROOT, ApiError, condition, pod, podmutator, policy,
                     wait_for, wait_for_condition, wait_for_validation, wait_for_webhooks)

POLICIES = ROOT / "tests" / "policies"
CRD = yaml.safe_load((ROOT / "crds" / "podmutationpolicies.yaml").read_text())
SCHEMA = CRD["spec"]["versions"][0]["schema"]["openAPIV3Schema"]


def policies_in(name):
    items = yaml.safe_load((POLICIES / f"{name}.yaml").read_text())["items"]
    return [{**policy(""), **item} for item in items]


def examples():
    return [document for path in sorted((ROOT / "examples").glob("*.yaml"))
            for document in yaml.safe_load_all(path.read_text())]


def documented_policies():
    text = "".join((ROOT / "docs" / f"{page}.md").read_text()
                   for page in ("policy", "overlays", "removals", "images"))
    blocks = [yaml.safe_load(block) for block in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL)]
    return [block for block in blocks if "kind" in block]


def problem_of(manifest):
    return manifest["metadata"]["annotations"]["problem"]


def refusal(api, manifest):
    """What the API server says against an object, or None. kubectl is as strict."""
    try:
        api.create(manifest, dry_run=True, fieldValidation="Strict")
    except ApiError as error:
        return error.message
    return None


def validate(manifests, *flags):
    """Each policy's problems as `validate` gives them, without their positions."""
    result = podmutator("validate", "-p", "-", *flags, input="\n".join(map(json.dumps, manifests)))
    problems = [[] for _ in manifests]
    for line, problem in re.findall(r"^[^:]*:(\d+):\d+: (.*)$", result.stderr, re.MULTILINE):
        if ": warning: " not in problem:
            problems[int(line) - 1].append(problem)
    assert result.returncode == any(problems), result.stderr
    return problems


def assert_each_has_its_problem(manifests, problems):
    assert [(problem_of(manifest), found) for manifest, found in zip(manifests, problems)
            if len(found) != 1 or not found[0].startswith(problem_of(manifest))] == []


def create_all(api, manifests):
    return [api.create(each, fieldValidation="Strict").name for each in manifests]


def readiness(api, names):
    """The Ready condition that each policy gets."""
    def judged():
        found = {each.name: condition(each, "Ready") for each in api.list("PodMutationPolicy")}
        return all(found[name] for name in names) and [found[name] for name in names]
    return wait_for(judged, "a Ready condition on every policy")


def assert_invalid(api, manifests, unvalidated):
    """Each is refused at apply, and is Invalid for the same cause if it gets in anyway."""
    wait_for_validation(api)
    assert_each_has_its_problem(manifests, [
        [(refusal(api, each) or "").partition("denied the request: ")[2]] for each in manifests])
    with unvalidated():
        names = create_all(api, manifests)
    conditions = readiness(api, names)
    assert_each_has_its_problem(manifests, [[each["message"]] for each in conditions])
    assert {(each["status"], each["reason"]) for each in conditions} == {("False", "Invalid")}


def test_good_policies_pass_everywhere(api, operator):
    good = policies_in("good") + examples() + documented_policies()
    assert [each for each in validate(good) if each] == []
    wait_for_validation(api)
    names = create_all(api, good)
    assert [(name, ready) for name, ready in zip(names, readiness(api, names))
            if ready["status"] != "True"] == []


def test_the_crd_and_validate_refuse_the_same_field(api):
    refused = policies_in("refused")
    assert_each_has_its_problem(refused, validate(refused))
    for manifest in refused:
        # A CEL rule may name only the list that the field is in.
        field = re.match(r"\w+\.\w+", problem_of(manifest))[0]
        said = (refusal(api, manifest) or "").replace("ObjectMeta", "metadata")
        assert field in said, problem_of(manifest)


def test_what_a_schema_cannot_tell_is_invalid_to_validate_and_the_operator(api, operator,
                                                                           unvalidated):
    invalid = policies_in("invalid")
    assert_each_has_its_problem(invalid, validate(invalid))
    assert_invalid(api, invalid, unvalidated)


def test_the_api_server_judges_volumes_and_overlays(cluster, api, operator, unvalidated):
    judged = policies_in("judged")
    assert_each_has_its_problem(
        judged, validate(judged, "--server", f"--kubeconfig={cluster.kubeconfig}"))
    assert_invalid(api, judged, unvalidated)
    assert api.list("PodTemplate") == []


def test_the_files_can_be_validated_as_they_are():
    assert podmutator("validate", "-p", POLICIES / "good.yaml").returncode == 0
    result = podmutator("validate", "-p", POLICIES / "refused.yaml")
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == len(policies_in("refused"))
    assert podmutator("validate", "-p", ROOT / "examples").stderr == ""


def numbered(count, key, **rest):
    return [{key: f"a{number}", **rest} for number in range(count)]


def text_in_cel(characters):
    return '"' + "é" * (characters - 2) + '"'


LIMITS = [
    (64, lambda n: {"labels": numbered(n, "key")}),
    (64, lambda n: {"annotations": numbered(n, "key")}),
    (64, lambda n: {"overlays": numbered(n, "name")}),
    (64, lambda n: {"volumeInjections": numbered(n, "name")}),
    (64, lambda n: {"labelTransfers": numbered(n, "name", sourceKey="k")}),
    (64, lambda n: {"schedulerRules": numbered(n, "name", schedulerName="s")}),
    (48, lambda n: {"volumeInjections": [{"name": "a", "volumes": numbered(n, "name")}]}),
    (48, lambda n: {"volumeInjections": [{"name": "a", "volumes": [{"name": "v"}],
                                          "volumeMounts": numbered(n, "mountPath", name="v")}]}),
    (64, lambda n: {"match": {"podSelector": {"matchLabels": {f"a{i}": "" for i in range(n)}}}}),
    (64, lambda n: {"match": {"podSelector": {
        "matchExpressions": numbered(n, "key", operator="Exists")}}}),
    (64, lambda n: {"removals": numbered(n, "name", podFields=["hostname"])}),
    (64, lambda n: {"imageRewrites": numbered(n, "name", to="m.example", **{"from": "*"})}),
    (64, lambda n: {"match": {"anyOf": [{"podNames": ["a"]}] * n}}),
    (64, lambda n: {"match": {"exclude": [{"podNames": ["a"]}] * n}}),
    (256, lambda n: {"match": {"anyOf": [{"serviceAccounts": ["a"] * n}]}}),
    (256, lambda n: {"removals": [{"name": "a", "volumeSelector": {"names": ["a"] * n}}]}),
    (256, lambda n: {"removals": [{"name": "a",
                                   "podFields": [f"nodeSelector[a{i}]" for i in range(n)]}]}),
    (512, lambda n: {"removals": [{"name": "a", "containerFields": [f"env[{'A' * (n - 5)}]"]}]}),
    (512, lambda n: {"overlays": [{"name": "a", "onConflict": "Append", "separator": "é" * n}]}),
    (256, lambda n: {"match": {"namespaces": ["a"] * n}}),
    (512, lambda n: {"match": {"images": ["a" * n]}}),
    (512, lambda n: {"match": {"annotationSelector": {"matchLabels": {"a": "é" * n}}}}),
    (63, lambda n: {"labels": [{"key": "example.com/" + "a" * n}]}),
    (253, lambda n: {"labels": [{"key": "a" * n + "/" + "a" * 63}]}),
    (65536, lambda n: {"annotations": [{"key": "a", "value": "é" * n}]}),
    (64, lambda n: {"variables": numbered(n, "name", expression="1")}),
    (63, lambda n: {"variables": [{"name": "a" * n, "expression": "1"}]}),
    (8192, lambda n: {"variables": [{"name": "a", "expression": text_in_cel(n)}]}),
    (8192, lambda n: {"annotations": [{"key": "a", "valueExpression": text_in_cel(n)}]}),
    (8192, lambda n: {"match": {"when": "true".ljust(n)}}),
    (8192, lambda n: {"overlays": [{"name": "a", "when": "true".ljust(n)}]}),
]


def test_the_crd_and_validate_have_the_same_limits(api):
    manifests = [policy(f"limit-{index}-{excess}", **spec(limit + excess))
                 for index, (limit, spec) in enumerate(LIMITS) for excess in (0, 1)]
    expected = [False, True] * len(LIMITS)
    assert [bool(problems) for problems in validate(manifests)] == expected
    assert [bool(refusal(api, each)) for each in manifests] == expected


def test_a_policy_has_only_so_much_cel(api, operator):
    def giving(expression, rules, each, *more):
        lists = [[{"$cel": expression}] * each] * rules + [[{"$cel": one}] for one in more]
        return policy("much", overlays=[{"name": f"a{number}", "container": {"args": items}}
                                        for number, items in enumerate(lists)])
    most, longest = ('""', 4, 128), ('""'.ljust(8192), 8, 1)
    manifests = [giving(*most), giving(*longest), giving(*most, '""'), giving(*longest, '""'),
                 giving(f'"".find("(?i){"[a-é]" * 500}")', 16, 1)]
    too_much = "spec: has too much CEL; the limit is 512 expressions, of 65536 bytes together"
    problems = [[], [], [too_much], [too_much],
                ["spec: takes too much work to compile; use fewer or smaller regular expressions, "
                 "or variables that read fewer fields"]]
    assert validate(manifests) == problems
    wait_for_validation(api)
    assert [(refusal(api, each) or "").partition("denied the request: ")[2]
            for each in manifests] == ["".join(each) for each in problems]


def test_a_field_that_the_server_drops_is_invalid(cluster, apply_invalid):
    if cluster.has_gate("ClusterTrustBundleProjection"):
        pytest.skip("this server keeps the field")
    bundle = {"clusterTrustBundle": {"name": "ca", "path": "ca.crt"}}
    volumes = [{"name": "v", "projected": {"sources": [bundle]}}]
    gated = apply_invalid(policy("gated", overlays=[{"name": "a", "pod": {"volumes": volumes}}]))
    assert condition(gated, "Ready")["message"] == (
        "spec.overlays[0].pod.volumes[0].projected.sources[0].clusterTrustBundle: "
        "the API server drops this field; is its feature gate off?")


def test_a_field_of_a_newer_crd_is_invalid(api, namespace, operator, unvalidated):
    newer = copy.deepcopy(CRD)
    spec = newer["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    spec["properties"]["match"]["properties"]["weekdays"] = {"type": "string"}
    api.apply(newer)
    manifest = policy("newer", {"weekdays": "Monday"}, labels=[{"key": "tier", "value": "web"}])
    wait_for(lambda: "denied the request: spec.match.weekdays" in (refusal(api, manifest) or ""))
    # For some seconds, a watch from before the change would still get the old schema's fields only.
    operator.stop()
    operator.start()
    with unvalidated():
        api.create(manifest)
    [ready] = readiness(api, ["newer"])
    assert ready["status"] == "False"
    assert ready["message"].startswith("spec.match.weekdays: unknown field")
    assert api.create(pod("web", namespace)).labels == {}


def test_a_dry_run_that_fails_is_no_verdict(api, namespace, operator):
    api.create({"apiVersion": "v1", "kind": "ResourceQuota",
                "metadata": {"name": "no-templates", "namespace": OPERATOR_NAMESPACE},
                "spec": {"hard": {"count/podtemplates": "0"}}})
    stub = pod("stub", OPERATOR_NAMESPACE)
    template = {**stub, "kind": "PodTemplate", "template": {"spec": stub["spec"]}}
    del template["spec"]
    host = policy("host", overlays=[{"name": "a", "pod": {"hostname": "h"}}])
    try:
        wait_for(lambda: "quota" in (refusal(api, template) or ""))
        [ready] = readiness(api, create_all(api, [host]))
    finally:
        api.delete("ResourceQuota", "no-templates", OPERATOR_NAMESPACE)
    assert ready["status"] != "True" and ready["reason"] != "Invalid"
    assert "quota" in ready["message"]
    wait_for_condition(api, "host", "Ready")
    wait_for_webhooks(api)
    assert api.create(pod("web", namespace)).spec["hostname"] == "h"


def test_the_server_fills_in_defaults(api):
    without_defaults = {
        "removals": [{"name": "a", "podFields": ["hostname"]}],
        "imageRewrites": [{"name": "a", "from": "*", "to": "m.example", "containerSelector": {}}]}
    given = policy("bare", labels=[{"key": "a"}], overlays=[{"name": "a"}],
                   labelTransfers=[{"name": "a", "sourceKey": "k"}], **without_defaults)
    assert api.create(given, dry_run=True).spec == {
        **without_defaults, "mode": "Enforce", "priority": 0, "match": {"allowOptOut": False},
        "labels": [{"key": "a", "onConflict": "Keep"}],
        "labelTransfers": [{"name": "a", "sourceKey": "k", "source": "Node",
                            "targetType": "Label", "onConflict": "Keep"}],
        "overlays": [{"name": "a", "onConflict": "Keep",
                      "containerSelector": {"types": ["Regular", "Init", "Sidecar"]}}],
        "reconcile": {"pods": "Patch", "templates": "Report", "stalePods": "Report",
                      "maxConcurrentRollouts": 1, "onRemoval": "Revert"}}


def test_kubectl_shows_columns_and_explains_fields(api, kubectl, namespace, apply_policy):
    api.create(pod("old", namespace))
    apply_policy(policy("host", overlays=[{"name": "a", "pod": {"hostname": "h"}}]))
    for name in ("new-1", "new-2"):
        api.create(pod(name, namespace))
    wait_for(lambda: api.get("PodMutationPolicy", "host").status["pods"]["matched"] == 3,
             ignore=(KeyError,))
    heading, row = (line.split() for line in kubectl("get", "pmp").stdout.splitlines())
    assert heading == ["NAME", "MODE", "READY", "MATCHED", "UP-TO-DATE", "NEEDS-RECREATION",
                       "CHANGED", "LEFTOVER", "SUMMARY", "AGE"]
    assert row[:-1] == ["host", "Enforce", "True", "3", "2", "1", "2", "0", "Enforcing"]
    assert "rolling at once" in kubectl("explain", "pmp.spec.reconcile").stdout


def fields(schema, path=()):
    """Yields (path, schema, whether it is required) for every field below `schema`."""
    holder = schema.get("items", schema)
    for name, field in holder.get("properties", {}).items():
        yield (*path, name), field, name in holder.get("required", ())
        yield from fields(field, (*path, name))


def test_every_field_has_a_description():
    # The API server allows none on metadata, and supplies its own.
    assert [path for path, field, _ in fields(SCHEMA) if not field.get("description")] == [
        ("metadata",)]


KEYED_RULES = ("labels", "annotations")
RULES = ("volumeInjections", "schedulerRules", "labelTransfers", "overlays", "removals",
         "imageRewrites", *KEYED_RULES)


def documented_fields():
    """The rows of docs/policy.md's tables, under the paths that the headings above them name."""
    rows, parents = {}, []
    for line in (ROOT / "docs" / "policy.md").read_text().splitlines():
        if line == "### Every rule":
            parents = [f"spec.{name}" for name in RULES]
        elif line.startswith("#"):
            parents = re.findall(r"`([\w.]+)`", line)
        elif parents and (row := re.match(r"\| `([\w.]+)` \| (.*?) \| (.*?) ?\|", line)):
            for parent in parents:
                rows[tuple(f"{parent}.{row[1]}".split("."))] = row[2], row[3]
    # The page says these two things in words.
    for name in KEYED_RULES:
        del rows["spec", name, "name"]
    for name in ("key", "value", "valueExpression"):
        rows["spec", "annotations", name] = rows["spec", "labels", name]
    return rows


def as_documented(field, required):
    """The cells Type and Default."""
    def type_of(schema):
        if schema["type"] == "array":
            return "list of " + type_of(schema["items"])
        if 0 < len(schema.get("enum", ())) < 10:
            return ", ".join(f"`{value}`" for value in schema["enum"])
        return "map" if "additionalProperties" in schema else schema["type"]
    default = field.get("default", {})
    shown = "" if default == {} else "`" + json.dumps(default).replace('"', "") + "`"
    return type_of(field), "required" if required else shown


SELECTOR_TYPES = {"containerSelector": "ContainerSelector", "volumeSelector": "VolumeSelector"}
ONLY_IN_MATCH = {"anyOf", "exclude", "percent", "allowOptOut"}


def test_entries_have_the_tests_of_match():
    match = SCHEMA["properties"]["spec"]["properties"]["match"]["properties"]
    tests = {name: field for name, field in match.items() if name not in ONLY_IN_MATCH}
    assert [match[name]["items"]["properties"] for name in ("anyOf", "exclude")] == [tests, tests]


def documented_under(path):
    """Match's tests are described once, and so is each kind of selector, under its type's name."""
    for index, name in enumerate(path[:-1]):
        if name.endswith("Selector"):
            return (SELECTOR_TYPES.get(name, "Selector"), *path[index + 1:])
    return (*(name for name in path[:-1] if name not in ONLY_IN_MATCH), path[-1])


def test_the_reference_agrees_with_the_crd():
    defined = {}
    for path, field, required in fields(SCHEMA):
        if len(path) > 1:
            kind, default = as_documented(field, required)
            known = defined.setdefault(documented_under(path), (kind, default))
            # For removals and image rewrites, the compiler has a selector's default.
            assert kind == known[0] and default in (known[1], ""), path
    assert documented_fields() == defined
