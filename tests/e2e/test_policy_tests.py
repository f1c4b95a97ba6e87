"""podmutator test. A file holds many cases, since starting the sanitized binary is what costs."""

import re
import shlex
from xml.etree import ElementTree

import pytest
import yaml

from support import ROOT, container, deployment, pod, podmutator, policy
from support.builders import namespace_object, node
from support.commands import CACHE, TIER, succeed

EXAMPLES = ROOT / "examples"
LABELS = TIER["spec"]["labels"]
WEB = pod("web", "shop")
HAS_TIER = {"metadata": {"labels": {"tier": "web"}}}


def a_test(*cases, name="t", policies=("tier.yaml",)):
    return {"apiVersion": "podmutator.dev/v1alpha1", "kind": "PodMutationTest",
            "metadata": {"name": name}, "policies": list(policies), "cases": list(cases)}


def case(name="c", subject=WEB, **members):
    return {"name": name, "object": subject, **(members or {"expect": HAS_TIER})}


def together(*objects):
    return {"apiVersion": "v1", "kind": "List", "items": list(objects)}


@pytest.fixture
def write(tmp_path, monkeypatch):
    """write(path, document, ...), in a working folder that has tier.yaml."""
    def write_file(path, *documents):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(yaml.safe_dump_all(documents, sort_keys=False))
        return path
    monkeypatch.chdir(tmp_path)
    write_file("tier.yaml", TIER)
    return write_file


def run(*arguments, **options):
    """The exit status, and what the JUnit report has against each case: "" if it has passed."""
    result = podmutator("test", "-o", "junit", *arguments, **options)
    root = ElementTree.fromstring(result.stdout)
    for element in (root, *root):
        assert [int(element.get(count)) for count in ("tests", "failures", "errors")] == [
            len(element.findall(f".//{tag}")) for tag in ("testcase", "failure", "error")]
    return result.returncode, [
        (each.get("name"), "".join(f"{fault.tag}: {fault.text}" for fault in each))
        for each in root.iter("testcase")]


def assert_reports(reports, wanted):
    """Each report holds its words. For no words, there is no report."""
    assert [(name, report, words) for (name, report), words in zip(reports, wanted, strict=True)
            if words not in report or bool(words) != bool(report)] == []


def test_every_example_has_a_test_that_passes():
    assert {path.name for path in EXAMPLES.glob("*.yaml")} <= {
        path.name for path in (EXAMPLES / "tests").glob("*.yaml")}
    result = succeed("test", EXAMPLES / "tests")
    assert result.stderr == ""
    assert re.search(r"^\d\d+ passed, 0 failed$", result.stdout, re.M)


def test_every_examples_test_needs_its_example(write):
    """Under a policy that matches nothing, some case of each must fail."""
    write("idle.yaml", policy("idle", {"podNames": ["none"]}, labels=LABELS))
    names = [path.name for path in EXAMPLES.glob("*.yaml")]
    for name in names:
        test = yaml.safe_load((EXAMPLES / "tests" / name).read_text())
        assert f"../{name}" in test["policies"]
        for each in test["cases"]:
            if "manifests" in each:
                each["manifests"] = [str(EXAMPLES / "tests" / path) for path in each["manifests"]]
        write(f"tests/{name}", {**test, "policies": ["../idle.yaml"]})
    root = ElementTree.fromstring(podmutator("test", "-o", "junit", "tests").stdout)
    assert (len(root), root.get("errors")) == (len(names), "0")
    assert [suite.get("name") for suite in root if suite.get("failures") == "0"] == []


FULL = pod("web", "shop", {"app": "web", "blank": ""}, containers=[
    container("first"),
    container(
        args=["-a", "-b"], resources={"limits": {"cpu": "100m", "memory": "1Gi", "a.io/b": "1.1T"}},
        env=[{"name": "A", "value": "old"}, {"name": "B"}, {"name": "A", "value": "new"}],
        ports=[{"containerPort": 53, "protocol": "UDP", "name": "udp"},
               {"containerPort": 53, "name": "tcp"}],
        envFrom=[{"configMapRef": {"name": "a"}}, {"secretRef": {"name": "a"}}],
        volumeMounts=[{"name": "data", "mountPath": "/data/", "readOnly": False},
                      {"name": "scratch", "mountPath": "/tmp"}],
        securityContext={"capabilities": {"drop": ["NET_RAW", "CHOWN"]}})],
    volumes=[{"name": "data", "emptyDir": {}}, {"name": "host", "hostPath": {"path": "/"}},
             {"name": "scratch", "emptyDir": {}}],
    tolerations=[{"key": "gpu", "effect": "NoSchedule", "value": "a100"}, {"operator": "Exists"}],
    imagePullSecrets=[], affinity={"nodeAffinity": {
        "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
            {"matchExpressions": [{"key": "a", "operator": "In", "values": ["1"]}]}]}}})


def app(fields):
    return f"spec: {{containers: [{{name: app, {fields}}}]}}"


def terms(entries):
    return ("spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
            f"{{nodeSelectorTerms: [{entries}]}}}}}}}}")


EXPECTATIONS = [
    ("{apiVersion: v1, kind: Pod, metadata: {labels: {tier: web, blank: ''}}}", ""),
    ("metadata: {labels: {tier: db}}",
     'metadata.labels[tier]\n  expected: "db"\n  found:    "web"'),
    ("metadata: {labels: {other: ''}}", "found:    (none)"),
    ("metadata: {labels: {other: null}}", ""),
    ("metadata: {labels: {blank: null}}", 'expected: (none)\n  found:    ""'),
    ("metadata: {labels: {}}", "expected: {}"),
    ("spec: {containers: [{name: app}, {name: first}]}", ""),
    ("spec: {containers: [{name: ap}]}", '(none; the list has "first", "app")'),
    ("spec: {containers: [{name: first, args: [-a, -b]}]}", "spec.containers[first].args"),
    (app("args: [-a, -b]"), ""),
    (app("args: [-b, -a]"), 'found:    ["-a","-b"]'),
    (app("args: [-a]"), 'found:    ["-a","-b"]'),
    (app("args: []"), 'found:    ["-a","-b"]'),
    (app("command: []"), ""),
    (app("resources: {limits: {cpu: 0.1, memory: 1024Mi, a.io/b: 1100G}}"), ""),
    (app("resources: {limits: {memory: 1073741825}}"), "resources.limits[memory]"),
    (app("resources: {limits: {memory: 1G}}"), 'found:    "1Gi"'),
    (app("resources: {requests: {cpu: 0}}"), "found:    (none)"),
    (app("resources: {}"), "expected: {}"),
    ("spec: {containers: [{name: first, resources: {}}], nodeSelector: {}, imagePullSecrets: []}",
     ""),
    (app("env: [{name: A, value: new}, {name: B, value: ''}]"), ""),
    (app("env: [{name: A, value: old}, {name: A, value: new}]"), ""),
    (app("env: [{name: A, value: old}]"), "spec.containers[app].env[A].value"),
    (app("ports: [{containerPort: 53, protocol: TCP, name: tcp}, {containerPort: 53, name: udp}]"),
     ""),
    (app("ports: [{containerPort: 53, protocol: UDP, name: tcp}]"), "ports[53 UDP].name"),
    (app("envFrom: [{secretRef: {name: a}}]"), ""),
    (app("envFrom: [{secretRef: {name: b}}]"), "envFrom[b secret]"),
    (app("volumeMounts: [{mountPath: /data, name: data, readOnly: false}], tty: false"), ""),
    (app("volumeMounts: [{mountPath: /data, readOnly: true}]"), "volumeMounts[/data].readOnly"),
    (app("securityContext: {capabilities: {drop: [CHOWN]}}"), ""),
    (app("securityContext: {capabilities: {drop: [ALL]}}"), "capabilities.drop[ALL]"),
    (app("securityContext: {allowPrivilegeEscalation: false}"), "found:    (none)"),
    ("spec: {volumes: [{name: data, emptyDir: {}}]}", ""),
    ("spec: {volumes: [{name: host, emptyDir: {}}]}", "spec.volumes[host].emptyDir"),
    ("spec: {volumes: [{name: data, emptyDir: {medium: '', sizeLimit: null}}]}", ""),
    ("spec: {volumes: [{name: host, emptyDir: {sizeLimit: null}}]}", "volumes[host].emptyDir"),
    (app("livenessProbe: {initialDelaySeconds: 0}"), "livenessProbe\n"),
    (app("resources: {requests: {cpu: null}}, lifecycle: {preStop: null}"), ""),
    ("spec: {volumes: []}", "expected: []"),
    ("spec: {tolerations: [{operator: Exists}, {key: gpu}]}", ""),
    ("spec: {tolerations: [{key: gpu, effect: NoExecute}]}", 'found:    "NoSchedule"'),
    (terms("{matchExpressions: [{key: a}]}"), ""),
    (terms("{matchExpressions: [{key: b}]}"), "nodeSelectorTerms[0].matchExpressions[0].key"),
    (terms("{matchExpressions: [{key: a}]}, {matchExpressions: [{key: a}]}"), "Terms\n"),
]


def test_expect_is_a_part_of_the_pod(write):
    status, reports = run(write("t.yaml", a_test(*(
        case(part, FULL, expect=yaml.safe_load(part)) for part, _ in EXPECTATIONS))))
    assert status == 1
    assert_reports(reports, [words for _, words in EXPECTATIONS])


ABSENCES = [
    ("spec.containers[app].resources.requests.cpu", ""),
    ("spec.containers[app].resources.limits.cpu", 'expected: (none)\n  found:    "100m"'),
    (".spec.containers[*].resources.limits[a.io/*]", "spec.containers[app].resources.limits[a.io"),
    ("spec.containers[first].args", ""),
    ("spec.containers[app].args[-b]", '"-b"'),
    ("spec.containers[app].ports[53 UDP]", '"udp"'),
    ("spec.containers[app].volumeMounts[/data]", "failure"),
    ("spec.containers[app].volumeMounts[/data].readOnly", ""),
    ("spec.containers[app].ports[tcp]", '"containerPort":53'),
    ("spec.containers[app].ports[http]", ""),
    ("spec.containers[app].volumeMounts[scr*]", '"/tmp"'),
    ("spec.containers[app].volumeMounts[scratch]", '"/tmp"'),
    ("spec.containers[app].volumeMounts[/scratch]", ""),
    ("spec.containers[proxy]", ""),
    ("spec.containers[apq].resources", 'did you mean "app"?'),
    ("spec.initContainers[setup].env", '(an entry "setup" in initContainers'),
    ("spec.initContainers[*].env", ""),
    ("spec.imagePullSecrets", ""),
    ("spec.tolerations[gpu NoSchedule a100]", "failure"),
    ("spec.tolerations[gpu NoExecute]", ""),
    ("spec.volumes[host].hostPath", ""),
    ("metadata.labels[blank]", 'found:    ""'),
    ("metadata.labels.tier", 'found:    "web"'),
]


def test_expect_absent_takes_the_paths_of_explain(write):
    write("less.yaml", policy("less", removals=[
        {"name": "host", "volumeSelector": {"types": ["hostPath"]}}]))
    status, reports = run(write("t.yaml", a_test(
        *(case(path, FULL, expectAbsent=[path]) for path, _ in ABSENCES),
        policies=["tier.yaml", "less.yaml"])))
    assert status == 1
    assert_reports(reports, [words for _, words in ABSENCES])


def test_skips_changes_and_their_causes(write):
    zone = {"name": "zone", "sourceKey": "zone"}
    write("more.yaml", policy("cache", {"podNames": ["web"]}, volumeInjections=[CACHE]),
          policy("zone", {"podNames": ["bound"]}, labelTransfers=[zone]),
          policy("trial", {"podNames": ["tried"]}, mode="Audit", volumeInjections=[CACHE]))
    taken = pod("web", "shop", volumes=[{"name": "cache", "hostPath": {"path": "/"}}])
    kept = pod("other", "shop", {"tier": "own"})
    bound = together(pod("bound", "shop"), node("a", {"zone": "z"}))
    has_zone = {"metadata": {"labels": {"zone": "z"}}}
    cases = [
        (case("unasked", taken), "policy cache: NameTaken: volumeInjections[cache]"),
        (case("listed", taken, expectSkipped=["NameTaken"]), ""),
        (case("another", taken, expectSkipped=["PathTaken"]), "found:    [NameTaken]"),
        (case("too many", taken, expectSkipped=["NameTaken", "Windows"]), "found:    [NameTaken]"),
        (case("kept", kept, expectUnchanged=True), ""),
        (case("kept, listed", kept, expectSkipped=["ValueKept"]), ""),
        (case("kept, denied", kept, expectSkipped=[]), "found:    [ValueKept]"),
        (case("no change", kept, expectUnchanged=False), "policy cache: NoMatch: match.podNames"),
        (case("a change", expectUnchanged=False), ""),
        (case("diff", expectUnchanged=True), "\n  +    tier: web\n"),
        (case("excluded", pod("web", "kube-system")), "leaves this namespace alone"),
        (case("audited", pod("tried", "shop"), expect={"spec": {"volumes": [{"name": "cache"}]}}),
         "policy trial: it is in Audit mode"),
        (case("bound", bound, node="a", expect=has_zone), ""),
        (case("unbound", bound, expect=has_zone), "policy zone: the case has no node"),
    ]
    status, reports = run(write("t.yaml", a_test(*(each for each, _ in cases),
                                                 policies=["tier.yaml", "more.yaml"])))
    assert status == 1
    assert_reports(reports, [words for _, words in cases])


def test_what_render_prints_passes_as_an_expectation(write):
    subjects = [FULL, deployment("web", "shop", labels={"example.com/java-agent": "true"})]
    rendered = yaml.safe_load_all(
        succeed("render", "-p", EXAMPLES, "-f", write("in.yaml", *subjects)).stdout)
    cases = [case(subject["kind"], subject, expect=result, expectUnchanged=False)
             for subject, result in zip(subjects, rendered)]
    assert run(write("t.yaml", a_test(*cases, policies=[str(EXAMPLES)]))) == (
        0, [("Pod", ""), ("Deployment", "")])


GOOD = """apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: t}
policies: [tier.yaml]
cases:
- name: c
  manifests: [web.yaml]
  expect: {spec: {containers: [{name: app}]}}
"""
EXPECT = "expect: {spec: {containers: [{name: app}]}}"
INLINE = "object: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [%s]}}"
MISTAKES = [
    ("apiVersion:", "apiVersoin:", '1:1: apiVersoin: unknown field; did you mean "apiVersion"?'),
    ("v1alpha1", "v1alpha", 'did you mean "podmutator.dev/v1alpha1"?'),
    ("podmutator.dev", "podmutater.dev", "1:1: apiVersion: unsupported value"),
    ("kind:", "knid:", '2:1: knid: unknown field; did you mean "kind"?'),
    ("PodMutationTest", "Test", 'did you mean "PodMutationTest"?'),
    ("{name: t}", "{nmae: t}", '3:12: metadata.nmae: unknown field; did you mean "name"?'),
    ("policies:", "polices:", '4:1: polices: unknown field; did you mean "policies"?'),
    ("[tier.yaml]", "[]", "4:1: policies: must not be empty"),
    ("[tier.yaml]", "tier.yaml", "must be a list"),
    ("[tier.yaml]", "[teir.yaml]", "teir.yaml: No such file"),
    ("[tier.yaml]", "[web.yaml]", "no PodMutationPolicy found"),
    ("[tier.yaml]", "[tier.yaml, '-']", "./-: No such file"),
    ("[tier.yaml]", '["tier.yaml\\0"]', "has a null character"),
    ("cases:", "case:", '5:1: case: unknown field; did you mean "cases"?'),
    (GOOD[GOOD.index("cases:"):], "cases: []", "5:1: cases: must not be empty"),
    ("- name: c\n ", "-", "cases[0].name: is required"),
    (EXPECT, f"{EXPECT}\n- {{name: c, manifests: [web.yaml], expectUnchanged: false}}",
     '9:4: cases[1].name: "c" is a duplicate'),
    ("manifests:", "manifest:", '7:3: cases[0].manifest: unknown field; did you mean "manifests"?'),
    ("  manifests: [web.yaml]\n", "", "6:3: cases[0]: has no pod"),
    ("[web.yaml]", "[tier.yaml]", "6:3: cases[0]: has no pod or workload"),
    ("[web.yaml]", "[web.yaml, web.yaml]", "has 2 pods or workloads"),
    ("[web.yaml]", "[wbe.yaml]", "wbe.yaml: No such file"),
    ("[web.yaml]", "[web.yaml]\n  node: a", "8:3: cases[0].node: the case has no Node named a"),
    ("manifests: [web.yaml]", INLINE % "{name: app, imaeg: a}", 'did you mean "image"?'),
    ("manifests: [web.yaml]", INLINE % "{name: App, image: a}", "7:81: spec.containers[0].name"),
    ("manifests: [web.yaml]", "object: {apiVersion: v1, kind: Namespace, metadata: {lables: {}}}",
     '7:56: metadata.lables: unknown field; did you mean "labels"?'),
    ("expect:", "expects:", '8:3: cases[0].expects: unknown field; did you mean "expect"?'),
    (EXPECT, f"{EXPECT}\n  {EXPECT}", '8:3: duplicate key "expect"'),
    ("{name: app}", "{name: ap, name: app}", '8:33: duplicate key "name"'),
    (EXPECT, f"{EXPECT}\n  <<: {{expect: {{metadata: {{name: web}}}}}}", 'duplicate key "expect"'),
    (EXPECT, "", "6:3: cases[0]: expects nothing"),
    (EXPECT, "expectAbsent: []", "expects nothing"),
    (EXPECT, "expect: {}", "expects nothing"),
    (EXPECT, "expect: {spec: {}}", "expects nothing"),
    (EXPECT, "expect:\n  expectUnchanged: false", "8:3: cases[0].expect: has no value"),
    ("containers:", "contianers:", '8:19: cases[0].expect.spec.contianers: unknown field; did you'),
    ("{name: app}", "{name: app, imagee: null}", 'did you mean "image"?'),
    ("{name: app}", "{image: a}", "containers[0].name: is required"),
    ("{name: app}", "null", "has no value"),
    ("{name: app}", "{name: app, tty: 'false'}", "must be a boolean"),
    ("{name: app}", "{name: app, resources: {limits: {cpu: 1GB}}}", "must be a quantity"),
    ("{name: app}", "{name: app, resources: {limits: {cpus: null}}}", '"cpus"'),
    (EXPECT, "expect: {spec: {template: {}}}", "describe the pod itself"),
    (EXPECT, "expectUnchanged: 'true'", "must be a boolean"),
    (EXPECT, "expectSkipped: [NameTakn]", '8:19: cases[0].expectSkipped[0]: unsupported value '
     '"NameTakn"; did you mean "NameTaken"?'),
    (EXPECT, "expectSkipped: [NoMatch]", "unsupported value"),
    *((EXPECT, f"expectAbsent: [{path!r}]", words) for path, words in [
        ("spec.containers[app].resorces", '8:18: cases[0].expectAbsent[0]: "spec.containers[app].'
         'resorces" has the unknown field "resorces"; did you mean "resources"?'),
        ("containers[app]", "expected metadata or spec"),
        ("spec.containers.app", "needs [NAME] or [*]"),
        ("spec.containers[app", "isn't a path"),
        ("spec.volumes[0]", "by its position"),
        ("spec.volumes[name=data]", 'has the key "name=data"'),
        ("spec.containers[name: app]", "has the key"),
        ("spec.containers[app].env[?(@.name==TZ)]", "has the key"),
        ("spec.containers[app].ports[0]", "by its position"),
        ("spec.containers[app].resources.limits.cpus", 'has the key "cpus"'),
        ('metadata.labels["tier"]', "has the key"),
        ("metadata.labels.example.com/a", "goes on past a single value"),
        ("", "must not be empty")]),
]


def test_a_mistake_is_an_error_and_hides_no_other_result(write, tmp_path):
    write("web.yaml", WEB)
    for number, (old, new, _) in enumerate([*MISTAKES, ("", "", "")]):
        assert old in GOOD
        (tmp_path / f"{number:02}.yaml").write_text(GOOD.replace(old, new))
    status, reports = run(*sorted(path.name for path in tmp_path.glob("[0-9]*")))
    assert status == 2
    assert_reports(reports, [*(words for _, _, words in MISTAKES), ""])
    for number, (_, report) in enumerate(reports[:-1]):
        assert re.match(rf"error: (.*\n)*{number:02}\.yaml:\d+:\d+: ", report)


INLINE_KINDS = {
    "v1": ["Namespace", "Node", "PersistentVolume", "PersistentVolumeClaim", "LimitRange",
           "ReplicationController"],
    "apps/v1": ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"],
    "batch/v1": ["Job", "CronJob"], "storage.k8s.io/v1": ["StorageClass"],
    "node.k8s.io/v1": ["RuntimeClass"]}
UNCHECKED = re.compile(r"\.(status|allowedTopologies|configSource)[.[]|"
                       r"^PersistentVolume\.spec\.(?!csi\.)\w+\.|Ref\.")


def with_twins(types, schema, path, twins):
    """A value with every field of its type, and a misspelt twin of each. Pods are tried above."""
    if "items" in schema:
        entry = with_twins(types, schema["items"], f"{path}[0]", twins)
        return entry and [entry]
    if reference := schema.get("allOf", [schema])[0].get("$ref"):
        schema = {} if reference.endswith(".PodSpec") else types[reference.split("/")[-1]]
    value = {}
    for name, inner in schema.get("properties", {}).items():
        value[name] = with_twins(types, inner, f"{path}.{name}", twins)
        if not UNCHECKED.search(f"{path}."):
            value[f"{name}q"] = "a"
            twins.add(f"{path}.{name}q")
    return value or None


def test_an_inline_object_may_have_the_servers_fields_and_no_others(api, write):
    cases, twins = [], set()
    for version, kinds in INLINE_KINDS.items():
        group = "apis" if "/" in version else "api"
        types = api.request("GET", f"/openapi/v3/{group}/{version}")["components"]["schemas"]
        for kind in kinds:
            [schema] = [each for name, each in types.items() if name.endswith(f".v1.{kind}")]
            cases.append(case(kind, {**with_twins(types, schema, kind, twins),
                                     "apiVersion": version, "kind": kind}))
    _, reports = run(write("t.yaml", a_test(*cases)))
    assert "Deployment.spec.selector.matchLabelsq" in twins
    assert {f"{kind}.{path}" for kind, report in reports
            for path in re.findall(r"(\S+): unknown field", report)} == twins


def test_anchors_may_be_overridden(write):
    shared = GOOD.replace("- name: c", "- &c\n  name: c") + "- <<: *c\n  name: d\n"
    write("web.yaml", WEB)
    assert run("-", input=shared) == (0, [("c", ""), ("d", "")])


def test_folders_hold_tests_beside_other_files(write):
    write("all/tier.yaml", TIER, a_test(case("beside its policy"), policies=["."]))
    write("all/two.yml", a_test(case("first")), together(a_test(case("in a list"))))
    write("all/values.yaml", {"replicas": 2}, ["a"], WEB)
    write("all/stored.yaml", {**together(), "apiVersion": TIER["apiVersion"],
                              "kind": "PodMutationPolicyList"})
    write("all/deeper/t.yaml", a_test(case("deeper"), policies=["../tier.yaml"]))
    own = [("beside its policy", ""), ("first", ""), ("in a list", "")]
    assert run("all/tier.yaml", "all/two.yml", "all/values.yaml")[1][1:] == own[1:]
    write("all/values.yaml", WEB)
    assert run("all") == (0, own)
    assert run("-R", "all/") == (0, [("deeper", ""), *own])
    assert succeed("validate", "-R", "-p", "all").stdout == "1 policy is valid\n"


def test_a_pod_may_come_with_its_controllers(write):
    def owned(manifest, kind):
        manifest["metadata"]["ownerReferences"] = [
            {"apiVersion": "apps/v1", "kind": kind, "name": "web", "uid": "1", "controller": True}]
        return manifest
    write("tier.yaml", policy("tier", {"workloadKinds": ["Deployment"]}, labels=LABELS))
    family = together(deployment("web", "shop"), owned(pod("web-1", "shop"), "ReplicaSet"),
                      owned({**deployment("web", "shop"), "kind": "ReplicaSet"}, "Deployment"))
    expect = {"metadata": {"name": "web-1", "labels": {"tier": "web"}}}
    assert run(write("t.yaml", a_test(case("c", family, expect=expect)))) == (0, [("c", "")])


def test_cases_share_no_objects(write):
    write("tier.yaml", policy("tier", {"namespaceSelector": {"matchLabels": {"a": "b"}}},
                              labels=LABELS))
    assert run(write("t.yaml", a_test(
        case("with", together(WEB, namespace_object("shop", {"a": "b"}))),
        case("without", expectUnchanged=True)))) == (0, [("with", ""), ("without", "")])


def test_the_flags_of_render_and_a_tenants_policy(write):
    write("tier.yaml", {**TIER, "kind": "NamespacedPodMutationPolicy"})
    path = write("t.yaml", a_test(case("own", pod("web", None)), case("shop")))
    assert_reports(run(path)[1], ["", "none of the policies is for the pod's namespace"])
    assert run(path, "-n", "shop", "--kubernetes-version=1.30")[0] == 0
    assert_reports(run(path, "-n", "shop", "--exclude-namespaces=shop")[1],
                   ["leaves this namespace alone"] * 2)


@pytest.mark.parametrize("arguments, status, message", [
    ("", 2, "test needs a PATH"),
    ("tier.yaml -o xml", 2, "not one of: text, junit"),
    ("tier.yaml", 2, "found no case to run"),
    ("-", 2, "found no case to run"),
    ("good.yaml tier.yaml", 0, "Note: tier.yaml: no PodMutationTest found"),
    ("good.yaml policies", 2, "policies: no PodMutationTest found; -R reads subfolders too"),
    ("absent.yaml good.yaml", 2, "absent.yaml: No such file"),
    ("torn.yaml good.yaml", 2, "torn.yaml:2:1: "),
    ("invalid.yaml good.yaml", 1, "policies/bad.yaml:7:3: spec.mode"),
])
def test_exit_statuses(write, tmp_path, arguments, status, message):
    write("good.yaml", a_test(case()))
    write("policies/bad.yaml", policy("a", mode=1))
    write("invalid.yaml", a_test(case(), policies=["policies/bad.yaml"]))
    (tmp_path / "torn.yaml").write_text("cases: [")
    result = podmutator("test", *arguments.split())
    assert result.returncode == status and message in result.stderr
    assert ("ok    t: c\n" in result.stdout) == ("good.yaml" in arguments)


def test_a_run_without_a_case_is_an_error_in_the_report_too(write):
    assert run("tier.yaml") == (2, [("podmutator test", "error: found no case to run\n")])


def test_users_text_breaks_neither_report(write):
    odd = "<a b='&\">]]>\x01\x1b[2J\n\uffffé"
    shown = "<a b='&\">]]>\\x01\\x1b[2J\\x0a\ufffdé"
    path = write("a&b.yaml", a_test(
        case(odd, expect={"metadata": {"annotations": {"a": odd}}}), name=odd))
    [(name, report)] = run(path)[1]
    assert name == shown and report.startswith("failure: a&b.yaml:")
    assert not re.search("[\x01\x1b]", podmutator("test", path).stdout)


def test_the_page_shows_what_happens(write, tmp_path):
    page = (ROOT / "docs/policy-tests.md").read_text()
    for text, name in re.findall(r"^```yaml\n(# (\S+)\n.*?)^```", page, re.M | re.S):
        (tmp_path / name).write_text(text)
    runs = re.findall(r"^```console\n\$ podmutator (.*?)\n(.*?)^```", page, re.M | re.S)
    for status, (command, shown) in zip((0, 1), runs, strict=True):
        result = podmutator(*shlex.split(command))
        assert (result.returncode, result.stderr, result.stdout) == (status, "", shown)
        edited = tmp_path / "mirror.yaml"
        edited.write_text(edited.read_text().replace("/hub", "/docker"))
