"""What a run found, and its summary."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from .holes import HOLE, has_expressions, outline
from .oracle import DOUBTED_RECORD, Skip, Verdict, blanked
from .pods import Pod
from .schema import POD, Schema
from .shrink import Case
from .trees import Json, one_line

# The server admits these pods. The rule is skipped for what would happen to them later, or
# because it would take what is the pod's.
LATER_FATE = re.compile("|".join([
    "^(NameTaken|PathTaken|ReadOnlyParent|SelectorKey|UnknownController|LookupFailed):",
    "^DriverUnknown:", "runAsNonRoot excludes", "DaemonSet's pod", "the pod's own node",
    "that the StatefulSet makes", "POSIX hostPath", "already uses the host port",
    "to read the resources of", "both a block device and a mount", "volumeMode: Block",
    "for the subPathExpr", "wait for the missing port", "is a single file",
    "^InvalidValue:", "no longer be a sidecar", "from an optional source", "still refer to the"]))
FEATURES = ("containerFields", "podFields", "volumeSelector", "serviceAccountToken", "pullSecret",
            "volume", "separator", "safeToEvict", "first", "when")
# Why a field can't appear. The first pattern that fits the field's id counts.
NEVER_IN_A_POD = {
    r"EphemeralContainer\.|PodSpec\.ephemeralContainers": "a new pod has no ephemeral containers",
    r"ObjectMeta\.(deletion|selfLink|resourceVersion)|ManagedFieldsEntry\.subresource":
        "the server clears it"}
NEVER_IN_A_RULE = {
    r"EphemeralContainer\.|PodSpec\.(ephemeralContainers|automountServiceAccountToken|priority$"
    r"|preemptionPolicy|overhead|serviceAccount$)": "an overlay may not set it",
    r"PodTemplateSpec\.|ObjectMeta\.(?!labels|annotations)|OwnerReference\.|ManagedFieldsEntry\.":
        "of metadata, rules write only labels and annotations"}


@dataclass
class Group:
    """The cases with one kind of failure or of needless skip, and the smallest of them."""

    example: Case
    detail: str
    count: int = 0


def _size(case: Case) -> int:
    return 4 * len(one_line(case.specs)) + len(one_line(case.pod.manifest))


def _add(groups: dict[str, Group], name: str, case: Case, detail: str) -> None:
    group = groups.setdefault(name, Group(case, detail))
    group.count += 1
    if _size(case) < _size(group.example):
        group.example, group.detail = case, detail


def skip_group(skip: Skip) -> str:
    return f"{skip.reason}: {skip.message}"


def _features(kind: str, rule: Json) -> list[str]:
    members = {**rule, **rule.get("containerSelector", {})}
    return [kind, *[f"{kind} with holes"] * (HOLE in one_line(rule)),
            *(f"{kind}.{name}" for name in FEATURES if name in members),
            *([f"{kind}: {rule['onConflict']}"] if "onConflict" in rule else [])]


def _table(title: str, counts: Iterable[tuple[str, int]]) -> list[str]:
    rows = [f"{count:8}  {name}" for name, count in sorted(counts, key=lambda row: -row[1])]
    return ["", title, *rows] if rows else []


class Report:
    def __init__(self, schema: Schema):
        self._schema = schema
        self._in_pods: set[str] = set()
        self._in_rules: set[str] = set()
        self.totals: Counter[str] = Counter()
        self.applied: Counter[str] = Counter()
        self.failures: dict[str, Group] = {}
        self.needless: dict[str, Group] = {}
        self.later_fate: Counter[str] = Counter()
        self.invalid: Counter[str] = Counter()

    def add_pod(self, pod: Pod) -> None:
        self._in_pods.update(self._schema.used_in(pod.without_us, POD))

    def add_refusals(self, messages: Counter[str]) -> None:
        for message, count in messages.items():
            self.invalid[blanked(message)[:150]] += count

    def _add_rule(self, kind: str, rule: Json) -> None:
        rule = outline(self._schema, {kind: [rule]})[kind][0]
        spec, container = (rule.get("pod", {}), rule.get("container", {})) if kind == "overlays" \
            else (rule, rule)
        self._in_rules.update(self._schema.used_in(spec, "PodSpec"),
                              self._schema.used_in(container, "Container"),
                              self._schema.used_in(rule.get("volume", {}), "Volume"))

    def _add_skip(self, case: Case, skip: Skip) -> None:
        self.totals["skips"] += 1
        self.totals["skips for a bad result"] += "bad result" in skip.message
        if skip.admitted_anyway is None:
            return
        self.totals["skips tried without us"] += 1
        if skip.admitted_anyway and LATER_FATE.search(skip_group(skip)):
            self.later_fate[skip_group(skip)] += 1
        elif skip.admitted_anyway:
            self.totals["skips that were needless"] += 1
            _add(self.needless, skip_group(skip), case, skip.message)

    def add(self, case: Case, verdict: Verdict) -> None:
        namespace = case.pod.namespace
        self.totals["cases"] += 1
        self.totals[f"cases at the level {namespace.level}"] += 1
        self.totals["cases with a LimitRange"] += bool(namespace.limit_ranges)
        self.totals["cases that changed the pod"] += verdict.changed
        self.totals["cases with expressions"] += has_expressions(case.specs)
        self.totals["cases compared with a twin"] += verdict.met_twin
        for kind, rule in verdict.applied:
            self._add_rule(kind, rule)
        self.applied.update({feature for each in verdict.applied for feature in _features(*each)})
        for skip in verdict.skips:
            self._add_skip(case, skip)
        if verdict.failure is DOUBTED_RECORD:
            self.totals[DOUBTED_RECORD.group] += 1
        elif verdict.failure:
            self.totals["cases that failed"] += 1
            _add(self.failures, verdict.failure.group, case, verdict.failure.detail)

    @property
    def needless_share(self) -> float:
        return self.totals["skips that were needless"] / (
            self.totals["skips tried without us"] or 1)

    def _unseen(self, where: str, seen: set[str], reasons: dict[str, str]) -> list[str]:
        missing = [field.id for field in self._schema.fields() if field.id not in seen]
        counts = [("this server doesn't have it", len(self._schema.unknown))]
        for pattern, reason in reasons.items():
            rest = [name for name in missing if not re.match(pattern, name)]
            counts.append((reason, len(missing) - len(rest)))
            missing = rest
        counts.append((f"not reached: {', '.join(missing[:40])}", len(missing)))
        return _table(f"Fields never in {where} ({len(seen)} were)",
                      (row for row in counts if row[1]))

    def summary(self) -> str:
        def counts(groups: dict[str, Group]) -> list[tuple[str, int]]:
            return [(name, group.count) for name, group in groups.items()]

        return "\n".join([
            *_table("Totals", self.totals.items()),
            *_table("Cases that a rule changed, by what it has", self.applied.items()),
            *_table("Failures", counts(self.failures)),
            *_table(f"Needless skips ({self.needless_share:.1%} of those tried)",
                    counts(self.needless)),
            *_table("Skips for the pod's later fate", self.later_fate.items()),
            *_table("Commonest reasons for an invalid policy", self.invalid.most_common(12)),
            *self._unseen("an admitted pod", self._in_pods, NEVER_IN_A_POD),
            *self._unseen("an applied rule", self._in_rules, NEVER_IN_A_RULE)])
