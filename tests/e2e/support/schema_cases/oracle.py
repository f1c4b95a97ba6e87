"""Judges one pod under one set of policies, by asking the server."""

import json
import re
from dataclasses import dataclass, field

from . import removals
from .holes import has_expressions
from .hostile import SECRET
from .installer import CHOICE, PolicySet
from .merge import apply_injection, apply_overlay
from .pods import Pod
from .schema import Schema
from .server import Reply, Server
from .survival import Survival
from .trees import Json, Path, at, clone, differences, dotted, one_line, remove_all

RECORD = "podmutator.dev/applied"
WARNING = re.compile(r"podmutator: policy (\S+): (\w+): (\w+)\[(.*?)\]: (.*)")
SPEC_RULES = ("overlays", "volumeInjections", "removals", "imageRewrites")
# These come with a rule that applied.
ADVICE = {"QoSChanged", "MayNeverEnd", "MayHideEnvFrom"}
# The server derives these, or adds to them, so a pod that is sent again has them as first written.
DERIVED = ("affinity", "topologySpreadConstraints", "resources", "nodeSelector", "overhead",
           "priority", "preemptionPolicy", "serviceAccount")
# docs/checks.md, "Computed values": the server may take these as constants.
ONLY_AS_A_CONSTANT = re.compile(
    "ExpressionFailed.*(not a reference to an image|by default|feature gate|usual form|also for 0)")
# The last lists a namespace's LimitRanges in any order.
BESIDE_THE_POINT = (CHOICE, RECORD, "kubernetes.io/limit-ranger")
BLANKS = [(r'^(Pod|pods) "pod" is \w+: \[?', ""), (r"(violates PodSecurity .*?) \(.*", r"\1"),
          (r"(Invalid|Duplicate|Unsupported) value: (\S*\{.*\}|\[.*\])", r"\1 value: _"),
          (r'"(baseline|restricted)(:[\w.]+)?"', r"\1"), (r'"[^"]*"', "_"), (r"\[[^\]]*\]", "[]"),
          (r"\b(initC|c)ontainers\[\]", "containers[]"),
          (r"\b(cpu|memory|ephemeral-storage)\b", "RESOURCE"), (r"(?<![\w/])/[\w./]+", "PATH"),
          (r"(?<=container )(app|proxy|setup|logs|agent)\b|(?<=/)(app|proxy)\b", "_"),
          (r"\b\d[\w.]*", "N")]


def blanked(message: str) -> str:
    """Without names and numbers, so that messages of one kind are equal."""
    for pattern, replacement in BLANKS:
        message = re.sub(pattern, replacement, message)
    return message


@dataclass(frozen=True)
class Failure:
    group: str
    detail: str


# A known limit. It is counted, and fails no test.
DOUBTED_RECORD = Failure("cases that a policy met only at the second admission", "")


@dataclass(frozen=True)
class Skip:
    reason: str
    message: str
    admitted_anyway: bool | None  # None if not tried, as when other rules changed the spec.


@dataclass
class Verdict:
    failure: Failure | None = None
    changed: bool = False
    met_twin: bool = False
    applied: list[tuple[str, Json]] = field(default_factory=list)  # Each rule's kind, and the rule.
    skips: list[Skip] = field(default_factory=list)


def _refusal(what: str, reply: Reply) -> Failure:
    message = reply.body.get("message", "")
    first = next((f"{cause.get('field')}: {cause['message']}" for cause in reply.causes),
                 re.sub(r"(?<=\w), (?=m(in|ax)imum |cpu |memory ).*|\]$", "", message))
    return Failure(f"{what}: {blanked(first)}", message)


def _content(pod: Json) -> Json:
    """What matters of an admitted pod, in a form that can be sent again."""
    kept = ("labels", "annotations", "ownerReferences", "generateName")
    return {"metadata": {name: value for name, value in pod["metadata"].items() if name in kept},
            "spec": pod["spec"]}


def _rule(spec: Json, kind: str, name: str) -> Json:
    return next(rule for rule in spec[kind] if rule.get("name", rule.get("key")) == name)


def _applied(result: Json, policies: PolicySet) -> list[tuple[str, Json]]:
    record = json.loads(at(result, ("metadata", "annotations", RECORD)) or "{}")
    return [(kind, rule) for name, spec in policies.specs.items()
            for kind in SPEC_RULES for rule in spec.get(kind, [])
            if at(record, ("policies", name, "rules", f"{kind}[{rule['name']}]"))
            # A rule with expressions that changed nothing is listed with no paths.
            and at(record, ("policies", name, "gave", f"{kind}[{rule['name']}]")) != {}]


def _has_doubted_record(policies: PolicySet, first: Json, second: Json) -> bool:
    """engine/forgery.c: a policy that no forged record may keep away also tests a pod that still
    has some of our changes. It does with its conditions, and where a value came from the spec."""
    def is_doubting(spec: Json) -> bool:
        text = one_line(spec)
        return bool(re.search(r'"removals"|"imageRewrites"|request\.userInfo', text) and (
            re.search(r'"(when|expression)":"[^"]*object\.spec', text)
            or re.search("images|volumeTypes|serviceAccounts", one_line(spec.get("match")))
            and re.search(r'"(\$cel|expression)":"([^"]|\\")*(object\.spec|container\.)',
                          one_line(policies.specs))))

    def entries(pod: Json, name: str) -> set[tuple[str, str]]:
        record = json.loads(at(pod, ("metadata", "annotations", RECORD)) or "{}")
        return {(kind, key) for kind in ("rules", "labels", "annotations", "items")
                for key in at(record, ("policies", name, kind)) or {}}

    return any(entries(second, name) - entries(first, name)
               for name, spec in policies.specs.items() if is_doubting(spec))


def _looks_summed(pod: Pod, resource: str, server: Server) -> bool:
    """Whether the server would have given the pod the very request that its author wrote."""
    manifest = clone(pod.manifest)
    del manifest["spec"]["resources"]["requests"][resource]
    path = ("spec", "resources", "requests", resource)
    reply = server.pod(manifest, pod.namespace.twin)
    return reply.admitted and at(reply.body, path) == at(pod.without_us, path)


def _is_excused(path: Path, pod: Pod, result: Json) -> bool:
    """Whether the loss of this value is the server's doing, or follows from a new class."""
    before, after = pod.without_us["spec"], result["spec"]
    if not at(pod.manifest, path) and at(pod.without_us, path) is None:
        return True  # A value such as `hostNetwork: false` is stored as no field.
    if path[1] == "tolerations":  # With a class, the server drops those that are redundant.
        return "runtimeClassName" in before or "runtimeClassName" in after
    if path[1:] == ("nodeSelector", "pool") and "runtimeClassName" in before:
        return before["runtimeClassName"] != after.get("runtimeClassName")
    return path[1] in ("priority", "preemptionPolicy") and (
        before.get("priorityClassName") != after.get("priorityClassName"))


def _put_back(pod: Pod, applied: list[tuple[str, Json]], result: Json) -> Failure | None:
    """A removal that the server undoes has to be skipped, or its author would never know."""
    if {kind for kind, _ in applied} == {"removals"} and result["spec"] == pod.without_us["spec"]:
        return Failure("the server put back all that was removed", one_line(applied))
    return None


def _told_secret(reply: Reply) -> Failure | None:
    return next((Failure("a warning quotes a computed value", each) for each in reply.warnings
                 if "ExpressionFailed" in each and SECRET in each.lower()), None)


class Oracle:
    def __init__(self, schema: Schema, server: Server):
        self._schema = schema
        self._server = server
        self._survival = Survival(schema)

    def _lost_value(self, pod: Pod, policies: PolicySet, result: Json) -> Failure | None:
        lost = self._survival.lost(pod.manifest, result, list(policies.specs.values()))
        anyway = self._survival.lost(pod.manifest, pod.without_us, []) if lost else []
        for path in lost:
            is_request = path[:-1] == ("spec", "resources", "requests")
            if not (path in anyway or _is_excused(path, pod, result)
                    or is_request and _looks_summed(pod, path[-1], self._server)):
                return Failure(f"lost its own value: {blanked(dotted(path))}",
                               f"{dotted(path)} had {one_line(at(pod.manifest, path))}")
        return None

    def _has_dropped_fields(self, pod: Pod) -> bool:
        """The server drops a field whose gate is off, but only after we have seen it."""
        if "hostUsers" in pod.manifest["spec"] and "hostUsers" not in pod.without_us["spec"]:
            return True  # Survival takes an absent `false` for the same value.
        return any(path[0] == "spec" and (at(pod.without_us, path) is None
                                          or path[-2] in ("volumeMounts", "volumes")
                                          or path[-1] == "procMount")
                   for path in self._survival.lost(pod.manifest, pod.without_us, []))

    def _second_admission(self, pod: Pod, policies: PolicySet, result: Json) -> Failure | None:
        again = self._server.pod(result, pod.namespace.name)
        if again.admitted and _content(again.body) == result:
            return None
        without_us = self._server.pod(result, pod.namespace.twin)
        if not without_us.admitted:
            return None
        if not again.admitted:
            return _refusal("refused the second time", again)
        expected, found = _content(without_us.body), _content(again.body)
        paths = sorted((path for path in differences(expected, found)
                        if at(found, path) != at(result, path)), key=lambda path: path[0] != "spec")
        if not paths:
            return None
        if _has_doubted_record(policies, result, found):
            return DOUBTED_RECORD
        return Failure(f"changed the second time: {blanked(dotted(paths[0][:3]))}",
                       f"{dotted(paths[0])} was {one_line(at(expected, paths[0]))}, "
                       f"and became {one_line(at(found, paths[0]))}")

    def _would_be_gone(self, pod: Pod, merged: Json, rule: Json) -> bool:
        """Whether the server admits the pod without what the rule names, and adds none back."""
        spec = merged["spec"]
        remove_all(spec, removals.taken(self._schema, spec, rule))
        if rule.get("serviceAccountToken"):
            spec["automountServiceAccountToken"] = False
        reply = self._server.pod(merged, pod.namespace.twin)
        return reply.admitted and all(
            not at(reply.body["spec"], path)
            for path in removals.taken(self._schema, reply.body["spec"], rule))

    def _would_be_admitted(self, pod: Pod, result: Json, kind: str, rule: Json) -> bool:
        merged = clone(result)
        spec = merged["spec"]
        for name in DERIVED:
            spec.pop(name, None)
            if name in pod.manifest["spec"]:
                spec[name] = clone(pod.manifest["spec"][name])
        if kind == "removals":
            return self._would_be_gone(pod, merged, rule)
        if kind == "overlays":
            apply_overlay(self._schema, spec, rule)
        elif kind == "volumeInjections":
            apply_injection(spec, rule)
        elif kind == "labelTransfers":
            merged["metadata"]["labels"][rule["targetKey"]] = pod.namespace.labels["tier"]
        elif kind in ("labels", "annotations"):
            merged["metadata"].setdefault(kind, {})[rule["key"]] = rule.get("value", "")
        return self._server.pod(merged, pod.namespace.twin).admitted

    def _skips(self, pod: Pod, policies: PolicySet, reply: Reply, try_them: bool) -> list[Skip]:
        skips = {}
        for found in filter(None, map(WARNING.fullmatch, reply.warnings)):
            name, reason, kind, rule_name, message = found.groups()
            spec = policies.specs.get(name)
            if spec and spec.get("mode") != "Audit" and reason not in ADVICE:
                rule = _rule(spec, kind, rule_name)
                skips[name, kind, rule_name] = Skip(
                    reason, blanked(message),
                    self._would_be_admitted(pod, _content(reply.body), kind, rule)
                    if try_them and not has_expressions(rule) else None)
        return list(skips.values())

    def _send(self, pod: Pod, policies: PolicySet) -> Reply:
        metadata = pod.manifest["metadata"]
        labels = {**metadata.get("labels", {}), CHOICE: policies.label}
        return self._server.pod({**pod.manifest, "metadata": {**metadata, "labels": labels}},
                                pod.namespace.name)

    def _unlike_twin(self, pod: Pod, twin: PolicySet, ours: Reply) -> Failure | None:
        theirs = self._send(pod, twin)
        if not theirs.admitted:
            return _refusal("refused under the twin", theirs)
        expected, found = _content(theirs.body), _content(ours.body)
        for each in expected, found:
            each["metadata"] = {kind: {key: value for key, value in each["metadata"].get(
                kind, {}).items() if key not in BESIDE_THE_POINT}
                for kind in ("labels", "annotations")}
        for path in differences(expected, found):
            return Failure(f"unlike its twin: {blanked(dotted(path[:4]))}",
                           f"{dotted(path)} is {one_line(at(found, path))}, and not "
                           f"{one_line(at(expected, path))}; {ours.warnings}; {theirs.warnings}")
        return None

    def judge(self, pod: Pod, policies: PolicySet) -> Verdict:
        if message := policies.wrong_refusal:
            return Verdict(Failure(f"only its twin is accepted: {blanked(message)[-80:]}", message))
        reply = self._send(pod, policies)
        if not reply.admitted:
            return Verdict(_refusal("refused", reply))
        result = _content(reply.body)
        applied = _applied(result, policies)
        changed = RECORD in result["metadata"].get("annotations", {})
        is_whole = not self._has_dropped_fields(pod)
        # docs/checks.md: no dry run has told the rule's author that the server drops this.
        is_dropped = any(name in one_line(applied) and name not in one_line(result["spec"])
                         for name in ("podCertificate", "clusterTrustBundle"))
        skips = self._skips(pod, policies, reply, try_them=is_whole and not applied)
        failure = self._lost_value(pod, policies, reply.body) or _put_back(pod, applied, result)
        # A rule that was skipped for a dropped field would apply the second time.
        if not failure and not is_dropped and (is_whole if skips else changed):
            failure = self._second_admission(pod, policies, result)
        meets_twin = bool(policies.twin) and not any(policies.twin.refusals) and not any(
            map(ONLY_AS_A_CONSTANT.search, reply.warnings))
        if not failure and meets_twin:
            failure = self._unlike_twin(pod, policies.twin, reply)
        return Verdict(failure or _told_secret(reply), changed, meets_twin, applied, skips)
