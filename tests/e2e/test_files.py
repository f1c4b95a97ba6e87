"""Files as people save them: what real kubectl reads, we read; what it refuses, we explain."""

import json

import pytest
import yaml

from support import ROOT, pod, podmutator, policy

POLICY = json.dumps(policy("tier", labels=[{"key": "tier", "value": "web"}]))
HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: one}\n"
TWO = HEAD + "data:\n  text: |\n    é\n    😀\n---\n" + HEAD.replace("one", "two")
SCALARS = """y Y yes Yes YES yEs on On ON n N no off OFF true True TRUE tRUE false ~ null Null NULL
    nULL 0 -0 +1 0644 -0644 0o644 0O644 0x1A4 0X1a4 -0x10 4_20 _1 1_ 0b101 -0b11 0b2 08 09.5 1e3 1E3
    1e-3 1e+3 1e 1.0 1. .5 -.5 +.5 . 1.10 1_0.5 1e21 1e-7 1e999 0x 0x1p3 1.2.3 12:30 190:20:30
    2025-01-02 2025-01-02T03:04:05Z 9223372036854775807 -9223372036854775808 inf nan 128Mi 500m
    = "yes" '0644' "1e3" """.split()


def as_json(name):
    return json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name},
                       "data": {"a/b": "😀"}}, indent="\t").replace("/", "\\/")


READABLE = {
    "scalars": HEAD + "values:\n" + "".join(f"- {each}\n" for each in SCALARS),
    "tags": HEAD + "values: [!!str 1, !!int '2', !!float 3, !!binary aGk=, !custom 4, ! 5]\n",
    "keys": HEAD + "values: {on: a, 0x10: b, 1.5: c, 'on': d, twice: 1, twice: 2}\n",
    "empty documents": "---\n# nothing\n---\n" + HEAD + "--- # more\n\n---\nnull\n---\n" + TWO,
    "end marker": HEAD + "...\n---\n" + TWO,
    "anchors": HEAD + "a: &a {x: 1, z: 1}\nb: {x: 2, <<: *a, z: 3}\nc: {<<: [{x: 4}, *a]}\n",
    "null members": HEAD + "data:\nimmutable: ~\n",
    "no final newline": HEAD + "data:\n  text: |\n    end",
    "CRLF": TWO.replace("\n", "\r\n"),
    "BOM": "\ufeff" + TWO,
    "UTF-16 LE": ("\ufeff" + TWO.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16 BE": ("\ufeff" + TWO).encode("utf-16-be"),
    "Latin-1": ("# Zoë\n" + HEAD + "data: {a: cafés}\n").encode("latin-1"),
    "CR": ("# one\n" + HEAD).replace("\n", "\r"),
    "JSON": as_json("one"),
    "JSON stream": as_json("one") + as_json("two") + "\n" + as_json("three"),
    "flow style": "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: one}}",
    "List": f"apiVersion: v1\nkind: List\nitems:\n- {json.dumps(yaml.safe_load(HEAD))}\n",
    "typed list": "apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: one}\n",
    "empty list": "apiVersion: v1\nkind: List\nitems: []\n---\n" + HEAD,
}

POD = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n  - name: app\n" \
      "    image: app\n"
REFUSED = {
    "tab": (HEAD + "data:\n\ta: b\n", "5:1: a tab can't indent YAML"),
    "text after ---": (HEAD + "--- " + HEAD, '4:1: only a comment may follow "---"'),
    "directive": ("%YAML 1.1\n---\n" + HEAD, "1:1: kubectl reads no % directives"),
    "infinity": (HEAD + "a: .inf\n", "4:4: .inf is not a number that JSON can hold"),
    "null key": (HEAD + "~: a\n", "4:1: a key can't be null"),
    "template": (HEAD + "data: {{ .Values.data }}\n", "4:8: a key can't be a list or a mapping"),
    "cycle": (HEAD + "a: &a [*a]\n", "4:8: the anchor &a contains itself"),
    "anchor of another document": (HEAD + "a: &a 1\n---\n" + HEAD + "a: *a\n", "9:4: no anchor &a"),
    "alias bomb": (HEAD + "a0: &a0 x\n" + "".join(
        f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)), "aliases expand the doc"),
    "cut JSON": (json.dumps(yaml.safe_load(HEAD), indent="\t")[:-2],
                 "did not find expected ',' or '}'"),
    "Markdown": (f"```yaml\n{HEAD}```\n", "1:1: this is a Markdown fence"),
    "no-break space": (HEAD.replace("kind: ", "kind:\u00a0"), "2:6: this is a no-break space"),
    "comment in JSON": (as_json("one").replace("\n", "\n// why\n", 1), "2:1: JSON has no comments"),
    "kind in lower case": (POD.replace("Pod", "pod"), '2:1: kind: there is no kind "pod"; did you'),
    "full-width kind": (POD.replace("Pod", "Ｐｏｄ"), "must be ASCII letters and digits"),
    "old version": ("apiVersion: extensions/v1beta1\nkind: Deployment\nmetadata: {name: web}\n",
                    '1:1: apiVersion: must be "apps/v1" for a Deployment'),
    "no name": (POD.replace("name: web", "labels: {}"), "3:1: metadata.name: is required"),
    "no kind": ("apiVersion: v1\nmetadata: {name: one}\n", "1:1: kind: is required"),
    "not an object": ("- a\n", "1:1: expected a Kubernetes object"),
    "true for a label": (POD.replace("web\n", "web\n  labels: {a: true}\n"),
                         '5:12: metadata.labels["a"]: must be a string, but YAML reads it as true'),
    "number for a variable": (POD + "    env: [{name: A, value: 80}]\n",
                              "9:21: spec.containers[0].env[0].value: must be a string"),
    "quoted boolean": (POD + "    securityContext: {privileged: 'true'}\n",
                       "9:23: spec.containers[0].securityContext.privileged: must be a boolean"),
    "quoted number": (POD + "    ports: [{containerPort: '80'}]\n",
                      "9:14: spec.containers[0].ports[0].containerPort: must be a number"),
    "not a quantity": (POD + "    resources: {limits: {example.com/a: 1GB}}\n",
                       '9:26: spec.containers[0].resources.limits["example.com/a"]: must be a qua'),
    "not a default": ("apiVersion: v1\nkind: LimitRange\nmetadata: {name: a}\n"
                      "spec: {limits: [{type: Container, default: {memory: 1GB}}]}\n",
                      '4:45: spec.limits[0].default["memory"]: must be a quantity'),
    "not an overhead": ("apiVersion: node.k8s.io/v1\nkind: RuntimeClass\nmetadata: {name: a}\n"
                        "handler: a\noverhead: {podFixed: {cpu: 1e3m}}\n",
                        '5:23: overhead.podFixed["cpu"]: must be a quantity'),
    "past 32 bits": (POD + "    readinessProbe: {grpc: {port: 1}, periodSeconds: 2147483648}\n",
                     "9:39: spec.containers[0].readinessProbe.periodSeconds: must be a whole"),
    "mapping for a list": (POD + "  volumes: {name: a}\n", "9:3: spec.volumes: must be a list"),
    "no container": (POD.split("  containers")[0], "5:1: spec.containers: a pod needs a container"),
}


def save(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def render(path, output="json", *flags):
    return podmutator("render", "-p", "-", "-f", path, "-o", output, *flags, input=POLICY)


def objects_in(text):
    """The objects in a stream of JSON, with a List flattened, and without their namespaces."""
    found = []
    while text.strip():
        value, end = json.JSONDecoder().raw_decode(text.lstrip())
        found += value.get("items", [value])
        text = text.lstrip()[end:]
    for each in found:
        each["metadata"].pop("namespace", None)
    return found


def read_by_kubectl(control_plane, path, *flags):
    return objects_in(control_plane.kubectl(
        "create", "--dry-run=client", "--validate=false", "-o", "json", "-f", path, *flags).stdout)


@pytest.mark.parametrize("name", READABLE)
def test_files_read_as_in_kubectl(control_plane, tmp_path, name):
    path = save(tmp_path / "in.yaml", READABLE[name])
    result = render(path)
    assert result.returncode == 0, result.stderr
    assert objects_in(result.stdout) == read_by_kubectl(control_plane, path)


def test_bytes_that_are_replaced_get_a_warning(tmp_path):
    path = save(tmp_path / "in.yaml", READABLE["Latin-1"])
    assert render(path).stderr.startswith(f"{path}:1:5: warning: this isn't UTF-8")


def test_our_yaml_means_the_same_to_kubectl_and_to_python(control_plane, tmp_path):
    strings = [*SCALARS, "", " a", "a: b", "#", "<<", "a\n---\n", "\n\n", "\tx\ny", "\x1b[0m", "é😀"]
    manifest = {**yaml.safe_load(HEAD), "values": strings, "keys": dict.fromkeys(strings, 1)}
    written = render(save(tmp_path / "in.json", json.dumps(manifest)), "yaml").stdout
    assert yaml.safe_load(written) == manifest
    assert read_by_kubectl(control_plane, save(tmp_path / "out.yaml", written)) == [manifest]


@pytest.mark.parametrize("flags, names", [([], "abz"), (["-R"], "abcz")])
def test_a_folder_gives_the_files_that_kubectl_takes(control_plane, tmp_path, flags, names):
    (tmp_path / "c.yaml").mkdir()
    (tmp_path / "c.yaml/circle").symlink_to(tmp_path)
    for name in ("b.yml", "a.json", "z.yaml", "d.txt", "e.YAML", "c.yaml/f.yaml"):
        save(tmp_path / name, as_json(name[0]))
    ours = objects_in(render(tmp_path, "json", *flags).stdout)
    assert [each["metadata"]["name"] for each in ours] == list(names)
    assert ours == read_by_kubectl(control_plane, tmp_path, *flags)


@pytest.mark.parametrize("name", REFUSED)
def test_what_kubectl_refuses_is_explained(control_plane, tmp_path, name):
    content, message = REFUSED[name]
    path = save(tmp_path / "in.yaml", content)
    assert control_plane.kubectl("create", "--dry-run=server", "-f", path, check=False).returncode
    result = render(path)
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    assert line.startswith(f"{path}:") and message in line


@pytest.mark.parametrize("content, message", [
    (lambda: "[" * 10**6, "1:201: nested more than 200 deep"),
    (lambda: '{"a":' * 10**5, "nested more than 200 deep"),
    (lambda: "[" + "[]," * 500000 + "]", "more than 500000 values"),
], ids=["nesting", "JSON nesting", "values"])
def test_input_past_a_limit_is_refused(content, message):
    result = podmutator("validate", "-p", "-", input=content())
    assert result.returncode == 2 and message in result.stderr


def test_endless_input_is_refused():
    result = podmutator("validate", "-p", "/dev/zero")
    assert result.returncode == 2 and "larger than the limit of 268435456 bytes" in result.stderr


def test_an_octal_mode_in_a_policy_reaches_the_pod(tmp_path):
    text = (ROOT / "examples" / "node-labels.yaml").read_text() + """  volumeInjections:
  - name: settings
    volumes: [{name: settings, configMap: {name: settings, defaultMode: 0644}}]
    volumeMounts: [{name: settings, mountPath: /settings, subPath: null}]
"""
    result = podmutator("render", "-p", save(tmp_path / "policy.yaml", text.encode("utf-16")),
                        "-f", "-", input=json.dumps(pod("web", "shop")))
    assert yaml.safe_load(result.stdout)["spec"]["volumes"][0]["configMap"]["defaultMode"] == 420
