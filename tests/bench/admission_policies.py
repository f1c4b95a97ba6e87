"""MutatingAdmissionPolicies that give a pod what the examples do.

Each has a single mutation, since the API server encodes and decodes the pod for each. None makes
podmutator's checks, such as whether a volume's name is taken, or keeps a record.
"""

import copy
import json

from manifests import Json
from support import Api, example

PATHS = [f"/apis/admissionregistration.k8s.io/v1beta1/mutatingadmission{plural}"
         for plural in ("policies", "policybindings")]
EVICTION = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"
NAME_LABEL = "kubernetes.io/metadata.name"
RESTRICTED = {"pod-security.kubernetes.io/enforce": "restricted"}
SHIPS_LOGS = {"example.com/ship-logs": "true"}
RUNS_GO = {"example.com/runtime": "go"}

[LXCFS] = example("lxcfs")["spec"]["volumeInjections"]
[MIRROR] = example("registry-mirror")["spec"]["imageRewrites"]
[SIDECAR] = example("native-sidecar")["spec"]["overlays"]
CONTAINER = "Object.spec.containers"
FROM_THE_HUB = ("c.image.startsWith('docker.io/') || "
                "!c.image.matches('^(localhost|[^/]*[.:][^/]*)/')")


def _literal(value: object, type_name: str) -> str:
    """A JSON value as CEL writes it."""
    if isinstance(value, list):
        return f"[{', '.join(_literal(item, type_name) for item in value)}]"
    if not isinstance(value, dict):
        return json.dumps(value)
    fields = (f"{key}: {_literal(member, f'{type_name}.{key}')}" for key, member in value.items())
    return f"{type_name}{{{', '.join(fields)}}}"


def _untyped(value: object) -> str:
    """The same with maps, since the API server fails on a patch's list of typed objects."""
    if isinstance(value, list):
        return f"[{', '.join(map(_untyped, value))}]"
    if not isinstance(value, dict):
        return json.dumps(value)
    return f"{{{', '.join(f'{key!r}: dyn({_untyped(each)})' for key, each in value.items())}}}"


def _add(path: str, value: str) -> str:
    """Both are CEL."""
    return f"JSONPatch{{op: 'add', path: {path}, value: {value}}}"


def _json_patch(lists: list[str]) -> Json:
    return {"patchType": "JSONPatch", "jsonPatch": {"expression": " + ".join(lists)}}


def _policy(mutation: Json, namespaces: Json | None = None, pods: Json | None = None,
            **members: object) -> Json:
    """A policy's spec, for the namespaces and pods with these labels."""
    return {"mutations": [mutation], "reinvocationPolicy": "Never", **members, "matchConstraints": {
        "namespaceSelector": {"matchLabels": namespaces or {}},
        "objectSelector": {"matchLabels": pods or {}},
        "resourceRules": [{"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"],
                           "resources": ["pods"]}]}}


def _lxcfs_policy(mutation: Json) -> Json:
    asks = "object.metadata.?annotations['initializer.kubernetes.io/lxcfs'].orValue('') == 'true'"
    return _policy(mutation, matchConditions=[{"name": "asks", "expression": asks}])


def _lxcfs_names() -> str:
    return json.dumps(",".join(volume["name"] for volume in LXCFS["volumes"]))


def lxcfs_by_json_patch() -> list[Json]:
    """Knows that the pod has one container, and that the lists exist: that can only help it."""
    operations = [
        _add(f"'/metadata/annotations/{EVICTION.replace('/', '~1')}'", _lxcfs_names()),
        *(_add("'/spec/volumes/-'", _literal(volume, "Object.spec.volumes"))
          for volume in LXCFS["volumes"]),
        *(_add("'/spec/containers/0/volumeMounts/-'", _literal(mount, f"{CONTAINER}.volumeMounts"))
          for mount in LXCFS["volumeMounts"])]
    return [_lxcfs_policy(_json_patch([f"[{', '.join(operations)}]"]))]


def lxcfs_by_apply_configuration() -> list[Json]:
    mounts = _literal(LXCFS["volumeMounts"], f"{CONTAINER}.volumeMounts")
    expression = (
        f"Object{{metadata: Object.metadata{{annotations: {{'{EVICTION}': {_lxcfs_names()}}}}}, "
        f"spec: Object.spec{{volumes: {_literal(LXCFS['volumes'], 'Object.spec.volumes')}, "
        f"containers: object.spec.containers.map(c, {CONTAINER}{{name: c.name, "
        f"volumeMounts: {mounts}}})}}}}")
    return [_lxcfs_policy({"patchType": "ApplyConfiguration",
                           "applyConfiguration": {"expression": expression}})]


def _for_containers(test: str, operation: str) -> str:
    """An operation for each container `c` that passes the test. Its index is `i`."""
    return f"object.spec.containers.transformList(i, c, {test}, {operation})"


def _in_container(path: str) -> str:
    return f"'/spec/containers/' + string(i) + '/{path}'"


def _append(list_exists: str, path: str, item: str) -> str:
    """`path` is CEL that ends in a quote."""
    end = path[:-1] + "/-'"
    return f"{list_exists} ? {_add(end, item)} : {_add(path, f'[{item}]')}"


def _mirror() -> list[str]:
    name = "(c.image.startsWith('docker.io/') ? c.image.substring(10) : c.image)"
    image = f"'{MIRROR['to']}/' + ({name}.contains('/') ? '' : 'library/') + {name}"
    secret = _untyped({"name": MIRROR["pullSecret"]})
    with_secret = _append("has(object.spec.imagePullSecrets)", "'/spec/imagePullSecrets'", secret)
    return [_for_containers(FROM_THE_HUB, _add(_in_container("image"), image)),
            f"(object.spec.containers.exists(c, {FROM_THE_HUB}) ? [{with_secret}] : [])"]


def _sidecar() -> list[str]:
    """It is written out with its GOMEMLIMIT, since admission policies run in no set order."""
    [container], [volume] = SIDECAR["pod"]["initContainers"], SIDECAR["pod"]["volumes"]
    [mount] = SIDECAR["container"]["volumeMounts"]
    container = {**container, "env": [{"name": "GOMEMLIMIT", "value": str(int(0.9 * (64 << 20)))}]}
    with_container = _append("has(object.spec.initContainers)", "'/spec/initContainers'",
                             _untyped(container))
    with_volume = _append("has(object.spec.volumes)", "'/spec/volumes'",
                          _untyped(volume))
    return [f"[{with_container}, {with_volume}]",
            _for_containers("true", _append("has(c.volumeMounts)", _in_container("volumeMounts"),
                                            _untyped(mount)))]


def _defaults() -> list[str]:
    """The API server gives every pod a securityContext, but no container."""
    of_pods = {"seccompProfile": {"type": "RuntimeDefault"}, "runAsNonRoot": True}
    of_containers = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    lists = [_for_containers("!has(c.securityContext)", _add(
        _in_container("securityContext"), _untyped(of_containers)))]
    for key, value in of_containers.items():
        lists.append(_for_containers(
            f"has(c.securityContext) && !has(c.securityContext.{key})",
            _add(_in_container(f"securityContext/{key}"), _untyped(value))))
    for key, value in of_pods.items():
        operation = _add(f"'/spec/securityContext/{key}'",
                         _untyped(value))
        lists.append(f"(has(object.spec.securityContext.{key}) ? [] : [{operation}])")
    return lists


def _computed_value() -> list[str]:
    value = "string(int(quantity(c.resources.limits.memory).asApproximateFloat() * 0.9))"
    return [_for_containers(
        "c.?resources.limits.memory.hasValue() && "
        "!c.?env.orValue([]).exists(e, e.name == 'GOMEMLIMIT')",
        _append("has(c.env)", _in_container("env"),
                f"{{'name': 'GOMEMLIMIT', 'value': {value}}}"))]


def a_policy_for_each_job() -> list[Json]:
    """Each has its example's selector."""
    return [_policy(_json_patch(_mirror())), _policy(_json_patch(_sidecar()), pods=SHIPS_LOGS),
            _policy(_json_patch(_defaults()), namespaces=RESTRICTED),
            _policy(_json_patch(_computed_value()), pods=RUNS_GO)]


def one_policy_for_all_jobs() -> list[Json]:
    """Knows that every pod wants all four: that can only help it."""
    return [_policy(_json_patch([*_mirror(), *_sidecar(), *_defaults(), *_computed_value()]))]


def one_policy_that_is_invoked_again() -> list[Json]:
    """As podmutator is, so that it reaches a container that a later webhook adds."""
    has_sidecar = "object.spec.?initContainers.orValue([]).exists(c, c.name == 'log-shipper')"
    sidecar = f"({has_sidecar} ? [] : {' + '.join(_sidecar())})"
    return [_policy(_json_patch([*_mirror(), sidecar, *_defaults(), *_computed_value()]),
                    reinvocationPolicy="IfNeeded")]


def add_policies(api: Api, namespace: str, specs: list[Json]) -> None:
    """Binds each to that namespace alone."""
    for number, spec in enumerate(specs):
        name = f"{namespace}-{number}"
        spec = copy.deepcopy(spec)
        spec["matchConstraints"]["namespaceSelector"]["matchLabels"][NAME_LABEL] = namespace
        for path, each in zip(PATHS, [spec, {"policyName": name}]):
            api.request("POST", path, {"metadata": {"name": name}, "spec": each})


def remove_policies(api: Api) -> None:
    for path in PATHS:
        api.request("DELETE", path)
