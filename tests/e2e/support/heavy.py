"""Policies and pods that make a review costly, for the tests of load and for the benchmark.

The first policy of each list has the highest priority, and the last name, so that an order by name
can't pass for one by priority.
"""

import json
from concurrent.futures import ThreadPoolExecutor

from .builders import container, pod, policy
from .reviews import review_of
from .status import RECORD

MOST_LABELS_IN_A_POLICY = 64
MOST_RECORD_ENTRIES = 1024
MOST_ANNOTATION_BYTES = 256 * 1024


def policies(count, rules, namespaces, prefix="heavy", **spec):
    """`rules` gives a policy's rules from its name: one of the functions below."""
    names = (f"{prefix}-{number:04}" for number in range(count, 0, -1))
    return [policy(name, {"namespaces": list(namespaces)}, priority=-rank, **rules(name), **spec)
            for rank, name in enumerate(names)]


def label(name):
    return {"labels": [{"key": name, "value": "set"}]}


def most_labels(name):
    return {"labels": [{"key": f"{name}-{number}", "value": "set"}
                       for number in range(MOST_LABELS_IN_A_POLICY)]}


def variable(name):
    return {"overlays": [{"name": "variable",
                          "container": {"env": [{"name": name, "value": "set"}]}}]}


def ten_variables(name):
    """On a `stored_pod`, 30 such policies ask for more than the object can hold."""
    env = [{"name": f"{name}-{number}", "value": "set"} for number in range(10)]
    return {"overlays": [{"name": "variables", "container": {"env": env}}]}


def contested_variable(name):
    """Overwrites the last variable of each container of a `wide_pod`."""
    return {"overlays": [{"name": "variable", "onConflict": "Overwrite",
                          "container": {"env": [{"name": "V1", "value": name}]}}]}


def mount(name):
    return {"volumeInjections": [{"name": "mount", "volumes": [{"name": name, "emptyDir": {}}],
                                  "volumeMounts": [{"name": name, "mountPath": f"/mnt/{name}"}]}]}


def sidecar(name):
    return {"overlays": [{"name": "sidecar", "pod": {"containers": [container(name)]}}]}


def failing_sidecar(name):
    """That the pod lacks its volume shows only once every other rule has run."""
    mounts = [{"name": "absent", "mountPath": "/absent"}]
    return {"overlays": [{"name": "sidecar",
                          "pod": {"containers": [container(name, volumeMounts=mounts)]}}]}


def wide_pod(namespace, containers, variables, **variable_fields):
    env = [{"name": f"V{number}", **variable_fields} for number in range(variables, 0, -1)]
    return pod("wide", namespace,
               containers=[container(f"app-{number}", env=env) for number in range(containers)])


def stored_pod(namespace, containers=200):
    """Nearly 1 MB, which etcd still takes."""
    return wide_pod(namespace, containers, 160, value="v")


def pod_with_full_record(namespace):
    """Its record is forged: a deleted policy has left it as many labels as can be ours."""
    labels = {f"left-{number}": "set" for number in range(MOST_RECORD_ENTRIES)}
    record = {"v": 1, "policies": {"deleted": {"onRemoval": "Retain", "labels": labels}}}
    return pod("recorded", namespace, labels, {RECORD: json.dumps(record, separators=(",", ":"))})


def annotated_pod(namespace, room=10):
    """Its annotations are `room` bytes short of Kubernetes' limit."""
    key = "padding"
    return pod("annotated", namespace,
               annotations={key: "x" * (MOST_ANNOTATION_BYTES - len(key) - room)})


def costly_policies(namespace):
    """Half are Audit policies, which cost as much and leave the others their room."""
    return [*policies(200, variable, [namespace]),
            *policies(200, variable, [namespace], prefix="audited", mode="Audit")]


def worst_policies(namespace):
    """These also have the spec rules tried again and again, and want too many labels."""
    return [*costly_policies(namespace), *policies(40, failing_sidecar, [namespace], "failing"),
            *policies(40, most_labels, [namespace], "labels"),
            *policies(40, most_labels, [namespace], "audited-labels", mode="Audit")]


def repeating_policies(namespace):
    """Six small ones, under which 1,400 strings are copied into each container four times."""
    def strings(field):
        return lambda _: {"overlays": [{"name": field, "container": {field: [""] * 1400}}]}
    return [*policies(1, strings("args"), [namespace]),
            *policies(3, failing_sidecar, [namespace], "failing"),
            *policies(2, strings("command"), [namespace], "audited", mode="Audit")]


def storage_rule(name):
    return {"schedulerRules": [{"name": "storage", "schedulerName": name,
                                "storageDrivers": ["disk.example.com"]}]}


def with_missing_claim(manifest):
    """Under a `storage_rule`, the claim is looked up, and all the rules then run again."""
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "missing"}}]
    return {**manifest, "spec": {**manifest["spec"], "volumes": volumes}}


def worst_pod(namespace):
    """Under `costly_policies`, it asks for 80,000 variables, and is quick to send."""
    return wide_pod(namespace, 200, 0)


def largest_review(namespace):
    """About 3 MB, of values so small that reading them is costly too."""
    return json.dumps(review_of(wide_pod(namespace, 200, 800))).encode()


def create_all(api, manifests):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(api.create, manifests))
