"""What a client waits for a dry-run pod create, beside mutation inside the API server.

The MutatingAdmissionPolicy makes the same change, once as a JSON Patch and once as an apply
configuration. The faster counts. For a webhook, the server must encode the pod, apply the patch and
compare the result, which is most of the difference from no mutation.
"""

import json
from statistics import median

from lab import Lab
from load import Call, Load
from manifests import Json, application
from results import Figure, Result, ratio
from support import Api, Metrics, example, wait_for

EVICTION = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"
ASKS_FOR_LXCFS = ("object.metadata.?annotations['initializer.kubernetes.io/lxcfs'].orValue('')"
                  " == 'true'")
PEER_PATHS = [f"/apis/admissionregistration.k8s.io/v1beta1/mutatingadmission{plural}"
              for plural in ("policies", "policybindings")]
# In a round. The API server's speed drifts from second to second, so each turn is short.
TURNS = 10
[RULE] = example("lxcfs")["spec"]["volumeInjections"]
VOLUME_NAMES = json.dumps(",".join(volume["name"] for volume in RULE["volumes"]))


def _literal(value: object, type_name: str) -> str:
    """A JSON value as CEL writes it."""
    if not isinstance(value, dict):
        return json.dumps(value)
    fields = (f"{key}: {_literal(member, f'{type_name}.{key}')}" for key, member in value.items())
    return f"{type_name}{{{', '.join(fields)}}}"


def _each(name: str, type_name: str, form: str = "{}") -> str:
    return f"[{', '.join(form.format(_literal(item, type_name)) for item in RULE[name])}]"


def _by_apply_configuration() -> list[Json]:
    mounts = _each("volumeMounts", "Object.spec.containers.volumeMounts")
    containers = ("object.spec.containers.map(c, Object.spec.containers{name: c.name, "
                  f"volumeMounts: {mounts}}})")
    return [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": (
        f"Object{{metadata: Object.metadata{{annotations: {{'{EVICTION}': {VOLUME_NAMES}}}}}, "
        f"spec: Object.spec{{volumes: {_each('volumes', 'Object.spec.volumes')}, "
        f"containers: {containers}}}}}")}}]


def _by_json_patch() -> list[Json]:
    """Knows that the pod has one container, and that the lists exist: that can only help it."""
    def additions(path: str, name: str, type_name: str) -> str:
        return _each(name, type_name, f"JSONPatch{{{{op: 'add', path: '{path}/-', value: {{}}}}}}")
    return [{"patchType": "JSONPatch", "jsonPatch": {"expression": " + ".join([
        f"[JSONPatch{{op: 'add', path: '/metadata/annotations/{EVICTION.replace('/', '~1')}', "
        f"value: {VOLUME_NAMES}}}]",
        additions("/spec/volumes", "volumes", "Object.spec.volumes"),
        additions("/spec/containers/0/volumeMounts", "volumeMounts",
                  "Object.spec.containers.volumeMounts")])}}]


def _add_admission_policy(api: Api, namespace: str, mutations: list[Json]) -> None:
    constraints = {
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
        "resourceRules": [{"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"],
                           "resources": ["pods"]}]}
    specs = [{"matchConstraints": constraints, "reinvocationPolicy": "Never",
              "mutations": mutations,
              "matchConditions": [{"name": "asks", "expression": ASKS_FOR_LXCFS}]},
             {"policyName": namespace}]
    for path, spec in zip(PEER_PATHS, specs):
        api.request("POST", path, {"metadata": {"name": namespace}, "spec": spec})


def _dry_run(lab: Lab, namespace: str) -> Load:
    template = application("storefront", namespace, 1)["spec"]["template"]
    template["metadata"]["generateName"] = "storefront-"
    return lab.api_load("POST", [f"/api/v1/namespaces/{namespace}/pods?dryRun=All"],
                        {"apiVersion": "v1", "kind": "Pod", **template}, "application/json")


def _has_lxcfs(load: Load) -> bool:
    pod = load.once().json()
    return (EVICTION in pod["metadata"]["annotations"]
            and all(each in pod["spec"]["volumes"] for each in RULE["volumes"])
            and all(each in pod["spec"]["containers"][0]["volumeMounts"]
                    for each in RULE["volumeMounts"]))


def _webhook_calls(lab: Lab) -> float:
    return Metrics(lab.api.send("GET", "/metrics").text).total(
        "apiserver_admission_webhook_request_total")


def _compare(lab: Lab, contenders: dict[str, Load]) -> list[Figure]:
    figures = [Figure(name, [], "ms", peer=name != "podmutator") for name in contenders]
    calls_before = _webhook_calls(lab)
    for _ in range(lab.sizes.rounds):
        calls: dict[str, list[Call]] = {name: [] for name in contenders}
        for _ in range(TURNS):
            for name, load in contenders.items():
                calls[name] += load.start(lab.sizes.creates // TURNS, connections=1).wait()
        for figure in figures:
            figure.rounds.append(median(call.seconds for call in calls[figure.name]) * 1000)
    calls_made = _webhook_calls(lab) - calls_before
    assert calls_made == lab.sizes.rounds * lab.sizes.creates, f"{calls_made} webhook calls"
    return figures


def create(lab: Lab) -> Result:
    """A dry-run pod create, beside no mutation and beside a MutatingAdmissionPolicy"""
    contenders = {"No mutation": "unchanged", "Admission policy, JSON Patch": "json-patch",
                  "Admission policy, apply configuration": "apply", "podmutator": "webhook"}
    loads = {name: _dry_run(lab, lab.cluster.add_namespace(namespace))
             for name, namespace in contenders.items()}
    _add_admission_policy(lab.api, "json-patch", _by_json_patch())
    _add_admission_policy(lab.api, "apply", _by_apply_configuration())
    with lab.operator("--watch-namespaces=webhook", policies=[example("lxcfs")]):
        wait_for(lambda: [_has_lxcfs(load) for load in loads.values()] == [False, True, True, True])
        figures = plain, *policies, ours = _compare(lab, loads)
    for path in PEER_PATHS:
        lab.api.request("DELETE", path)
    return Result("Dry-run pod create", [
        *figures, ratio("podmutator ÷ no mutation", ours, plain),
        ratio("podmutator ÷ the faster policy", ours, min(policies, key=lambda each: each.value),
              at_most=1.1)])
