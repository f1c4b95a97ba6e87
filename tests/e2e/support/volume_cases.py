"""The cases of volume_cases.yaml, for the API server and for the node."""

import copy

import yaml

from .builders import container, pod, policy
from .process import ROOT

_TABLE = yaml.safe_load((ROOT / "tests/e2e/volume_cases.yaml").read_text())
_COMMAND = {"image": "example.com/busybox:test", "command": ["/busybox", "true"]}


def _mount(text):
    name, path, *options = text.split()
    mount = {"name": name, "mountPath": path}
    for option in options:
        if option == "ro":
            mount["readOnly"] = True
        else:
            mount["subPathExpr" if "$" in option else "subPath"] = option
    return mount


def _device(text):
    return dict(zip(("name", "devicePath"), text.split()))


def _spell_out(holder):
    """Makes objects of the holder's mounts and devices, and returns their volumes."""
    names = set()
    for field, parse in ("volumeMounts", _mount), ("volumeDevices", _device):
        if field in holder:
            holder[field] = [parse(each) for each in holder[field]]
            names |= {each["name"] for each in holder[field]}
    return [{"name": name, **_TABLE["volumes"][name]} for name in sorted(names)]


def _merge_lists(target, fragment):
    for field, entries in fragment.items():
        key = {"volumeMounts": "mountPath", "volumeDevices": "devicePath"}.get(field, "name")
        target[field] = list({each[key]: each for each in target.get(field, []) + entries}.values())


class VolumeCase:
    """Its rule selects only a container that has the case's name, so all can share a policy."""

    def __init__(self, name, row):
        row = copy.deepcopy(row)
        self.name = name
        self.skipped, self.refused, self.gate = map(row.get, ("skipped", "refused", "gate"))
        self.is_runnable = not (self.refused or row.get("unrunnable"))
        self._pod_name = row.get("podName", f"{name}-")
        has = row.get("has", {})
        self._own = {"volumeMounts": has} if isinstance(has, list) else has
        self._own_volumes = _spell_out(self._own)
        self.is_injection = "injects" in row
        self._overlay = row.get("overlay") or {"container": {"volumeMounts": row["injects"]}}
        spec = self._overlay.setdefault("pod", {})
        for holder in (self._overlay.get("container", {}), *spec.get("initContainers", [])):
            _merge_lists(spec, {"volumes": _spell_out(holder)})
        for added in spec.get("initContainers", []):
            added.update(_COMMAND)

    def rule(self):
        body = self._overlay
        if self.is_injection:
            body = {**body["pod"], **body["container"]}
        return {"name": self.name, "containerSelector": {"names": [self.name]}, **body}

    def pod(self, namespace):
        return copy.deepcopy(pod(self._pod_name, namespace, restartPolicy="Never",
                                 volumes=self._own_volumes,
                                 containers=[container(self.name, **_COMMAND, **self._own)]))

    def forced_pod(self, namespace):
        """What the rule would make of the pod if nothing were checked. No rule selects it."""
        made = self.pod(namespace)
        made["spec"]["containers"][0]["name"] = "forced"
        _merge_lists(made["spec"]["containers"][0], self._overlay.get("container", {}))
        _merge_lists(made["spec"], self._overlay["pod"])
        return made


def volume_cases(cluster):
    """Those for which the cluster has the feature gate."""
    cases = [VolumeCase(*each) for each in _TABLE["cases"].items()]
    return [case for case in cases if not case.gate or cluster.has_gate(case.gate)]


def policy_of(cases):
    return policy("volumes", volumeInjections=[each.rule() for each in cases if each.is_injection],
                  overlays=[each.rule() for each in cases if not each.is_injection])


def skip_reasons(admitted):
    return [warning.split(": ")[2] for warning in admitted.warnings
            if warning.startswith("podmutator: ")]
