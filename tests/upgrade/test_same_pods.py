"""The last release and this commit come to the same on random policies and pods.

UPGRADE_SEEDS=100-300 tries other seeds. A failure leaves a small case in build/upgrade/.

These must be the same, though wording isn't compared:

- `validate`: whether each policy is valid, except that one may now change what it matches on.
- `render`, on new pods and workloads, and then on the last release's output under policies that
  have been edited, renamed, reordered or deleted: the pod, with its record byte for byte but for
  the new members; and the policy, rule and reason of each warning and explanation.
- `plan`, on that output as running pods: each row's action, rules and reasons, and the counts.

A test also fails if too few of its cases are valid or change a pod. Each of the usual seeds, 1 to
4, must reach every kind of rule, Audit, priorities, opt-outs, added containers and the common
reasons for a skip. A difference on purpose goes in INTENDED_CHANGES or INTENDED_REPORTS.

Other seeds often fail on `render`, with differences that no entry covers, as when a pod meets two
of the intended changes at once. Rarely, a label or annotation differs too. The last release
sometimes runs all the rules again on its own output, whereas this commit decides labels and
annotations once. So the safe-to-evict annotation can list the same volumes in another order, or a
label can stay until a second admission.

To compare any two binaries with no build, of which the first is FOLDER/podmutator:

    LAST_RELEASE=FOLDER PODMUTATOR=BINARY /usr/bin/python3 -m pytest tests/upgrade -k render
"""

import collections
import contextlib
import copy
import dataclasses
import itertools
import json
import os
import re

import pytest

from comparison import Comparison, describe, plan, render, save, validate
from random_cases import LEVELS, RECORD, RULE_KINDS, WORKLOAD_KINDS, Case, Cases, was_renamed
from support import NO_TOPOLOGY_LABELS, NODES, ROOT, ApiError, ControlPlane
from support.operators import binary

NEARLY_FULL = 250_000
CAUTIONS = {"QoSChanged", "MayNeverEnd", "MayHideEnvFrom"}
CHECKED = {"PodSecurity", "PrivilegeConflict", "SettingConflict", "Windows", "RequestAboveLimit"}
NEWLY_KEYED = {"hostAliases", "resourceClaims", "schedulingGates", "tolerations"}
METADATA_RULES = ("labels[", "annotations[", "labelTransfers[")


def record_of(manifest):
    return manifest["metadata"].get("annotations", {}).get(RECORD)


def parsed_record(manifest):
    with contextlib.suppress(ValueError):
        return json.loads(record_of(manifest) or "{}")
    return {}


def without_unknown_members(result):
    """random_cases names each such member "later"."""
    result, record = copy.deepcopy(result), parsed_record(result.pod)
    for holder in (record, *dict(record.get("policies", {})).values()):
        holder.pop("later", None)
    known = {name: entry for name, entry in dict(record.pop("policies", {})).items()
             if set(entry) - {"onRemoval"}}
    annotations = result.pod["metadata"].setdefault("annotations", {})
    annotations[RECORD] = known
    return result


def keeps_unknown_members(old, new):
    return ('"later"' in (record_of(new.pod) or "")
            and without_unknown_members(old) == without_unknown_members(new))


def leaves_a_later_record(old, new):
    return (parsed_record(old.manifest).get("v") == 2
            and record_of(new.pod) == record_of(old.manifest)
            and new.pod["spec"] == old.pod["spec"])


def is_at_a_size_limit(old, new):
    """The old binary didn't measure a running pod's spec rules, so it may not say so itself."""
    return "TooLarge" in old.reasons or (
        "TooLarge" in new.reasons and len(json.dumps(old.manifest)) > NEARLY_FULL)


def without_notes(result, is_left_out):
    """`is_left_out` gets the policy, the reason and the rule of each note and warning."""
    def rest(notes):
        return {each for each in notes if not is_left_out(*each[:3])}
    return dataclasses.replace(result, notes=rest(result.notes), warnings=rest(result.warnings))


def decides_metadata_once(old, new):
    """When a spec rule cleared the way for another, the old binary ran every rule again. Its notes
    on labels and annotations were then those of a second admission."""
    def is_on_metadata(_, reason, rule):
        return reason != "Changed" and (
            rule == "-" or rule.startswith(METADATA_RULES)
            or reason == "UpToDate" and rule.startswith("volumeInjections"))

    return (any(reason == "Changed" and rule.startswith(("overlays", "volumeInjections"))
                for _, reason, rule, _ in old.notes)
            and without_notes(old, is_on_metadata) == without_notes(new, is_on_metadata))


def audits_in_place(old, new):
    """The old binary ran every rule again for each Audit policy. Now the enforced ones act as they
    really do, which shows only where they contend with it."""
    contending = {policy for policy, reason, *_ in old.notes | new.notes
                  if policy in old.audited and reason not in ("NoMatch", "Revert")}

    def is_audited(policy, *_):
        return policy.removesuffix(" (Audit)") in contending

    return (len({policy for policy, *_ in old.notes}) > 1
            and without_notes(old, is_audited) == without_notes(new, is_audited))


def adds_containers_at_once(old, new):
    """The old binary added them only when its own output was admitted again."""
    def rules(result, wanted):
        return {(policy, rule) for policy, reason, rule, _ in result.notes
                if reason == wanted and rule.startswith("overlays")}

    def count(result):
        return json.dumps(result.pod["spec"]).count('"image"')

    return count(new) > count(old) and bool(rules(old, "NoMatch") & rules(new, "Changed"))


def with_sorted_volumes(result):
    result, record = copy.deepcopy(result), parsed_record(result.pod)
    for entry in record["policies"].values():
        rules = entry.get("rules", {})
        rules["addedVolumes"] = sorted(rules.get("addedVolumes", "").split(","))
    result.pod["metadata"]["annotations"][RECORD] = record
    return result


def lists_volumes_in_order(old, new):
    """The old binary put last those that another rule had added in another form."""
    return (all("addedVolumes" in (record_of(each.pod) or "") and parsed_record(each.pod)
                for each in (old, new))
            and with_sorted_volumes(old) == with_sorted_volumes(new))


def rules_told(result, pattern):
    return {(policy, rule) for policy, rule, line in result.details if re.search(pattern, line)}


def now_skips(pattern):
    """The rules after one that is skipped, or no longer skipped, meet another pod."""
    return lambda old, new: bool(rules_told(new, pattern) - rules_told(old, pattern))


def no_longer_skips(pattern):
    return lambda old, new: now_skips(pattern)(new, old)


def containers_in(manifest):
    spec = manifest.get("spec", {})
    for holder in ("jobTemplate", "template"):
        spec = spec.get(holder, {"spec": spec})["spec"]
    return [*spec.get("initContainers", []), *spec.get("containers", [])]


def amounts(container, part):
    return container.get("resources", {}).get(part, {})


def applied_overlays(result):
    return [result.rules[policy, rule] for policy, rule in rules_told(result, "^Changed")
            if rule.startswith("overlays")]


def mounts_in_projections(result):
    projected = {each["name"] for each in result.pod.get("spec", {}).get("volumes", [])
                 if {"configMap", "secret", "downwardAPI", "projected"} & set(each)}
    return {(each["name"], inner["mountPath"]) for each in containers_in(result.pod)
            for outer, inner in itertools.permutations(each.get("volumeMounts", []), 2)
            if outer["name"] in projected
            and inner["mountPath"].startswith(outer["mountPath"].rstrip("/") + "/")}


def mounts_in_a_projection(old, new):
    """The old binary's note may be of an earlier round, in which something else was in the way."""
    return (no_longer_skips("^ReadOnlyParent")(old, new)
            or bool(mounts_in_projections(new) - mounts_in_projections(old)))


def keeps_a_derived_request(old, new):
    """The old binary skipped the rule. It is now tried as a second admission would try it, when
    the server has made a request of each limit that had none."""
    lifted = [new.rules[each] for each in skipped_rules(old) & rules_told(new, "^Changed")]
    kept = {name for rule in lifted if rule.get("onConflict") != "Overwrite"
            for name in rule.get("container", {}).get("resources", {}).get("requests", {})}
    return any(amounts(each, "requests").get(name) == limit for each in containers_in(new.pod)
               for name, limit in amounts(each, "limits").items() if name in kept)


def foresees_a_derived_request(old, new):
    """The same for a running pod, which still lacks the limit."""
    stale = rules_told(new, "^NeedsRecreation")
    lifted = stale & rules_told(old, "^RequestAboveLimit")

    def is_lifted(policy, _, rule):
        return (policy, rule) in lifted
    return (any(amounts(new.rules.get(each, {}).get("container", {}), "limits")
                for each in stale - lifted)
            and all(new.rules[each].get("onConflict") != "Overwrite" for each in lifted)
            and without_notes(old, is_lifted) == without_notes(new, is_lifted))


def knows_a_renamed_rule(old, new):
    """The old binary would add its containers anew, which then lacked what other rules give."""
    def is_stale(_, reason, __):
        return reason == "NeedsRecreation"
    return (new.notes < old.notes and without_notes(old, is_stale) == without_notes(new, is_stale)
            and any(was_renamed(policy, rule) for policy, _, rule, _ in old.notes - new.notes))


def keeps_a_running_volume_evictable(old, new):
    """The old binary took it off the list as soon as another rule would win it in a new pod."""
    policies = ({policy for policy, _ in rules_told(old, "^Revert: .*safe-to-evict")}
                & {policy for policy, _ in rules_told(new, "^Outranked: volume")})

    def is_its_revert(policy, reason, _):
        return policy in policies and reason == "Revert"
    return without_notes(old, is_its_revert) == new


def without_fields(result, names):
    result = copy.deepcopy(result)
    for name in names:
        result.pod.get("spec", {}).pop(name, None)
    return result


def merges_by_key(old, new):
    lists = NEWLY_KEYED & {name for rule in applied_overlays(new) for name in rule.get("pod", {})}
    old, new = (without_fields(each, lists) for each in (old, new))
    return bool(lists) and (old == new or decides_metadata_once(old, new))


def skips_a_sidecars_host_port(old, new):
    added = [each for rule in new.rules.values()
             for each in rule.get("pod", {}).get("initContainers", [])]
    return (now_skips("already uses the host port")(old, new)
            and any(each.get("restartPolicy") == "Always"
                    for each in added + containers_in(old.manifest)))


def stays_on_its_node(old, new):
    """The note of a DaemonSet's pod may be of a later round, with something else in the way."""
    skipped = rules_told(old, "^Changed") & skipped_rules(new)
    return now_skips("would rule out the pod's own node")(old, new) or (
        old.manifest["kind"] == "DaemonSet"
        and any("nodeSelector" in old.rules[each].get("pod", {}) for each in skipped))


def without_cautions(old, new):
    """A rule that gets one has no UpToDate beside it."""
    cautioned = {(policy, rule) for policy, reason, rule, _ in new.notes if reason in CAUTIONS}

    def is_left_out(policy, reason, rule):
        return reason in CAUTIONS or reason == "UpToDate" and (policy, rule) in cautioned
    return without_notes(old, is_left_out), without_notes(new, is_left_out)


def without_daemon_tolerations(old, new):
    if old.manifest["kind"] != "DaemonSet" or new.pod["kind"] != "Pod":
        return old, new
    new, had = copy.deepcopy(new), old.pod["spec"].get("tolerations", [])
    rest = [each for each in new.pod["spec"].pop("tolerations", [])
            if each in had or not each.get("key", "").startswith("node.kubernetes.io/")]
    if rest or "tolerations" in old.pod["spec"]:
        new.pod["spec"]["tolerations"] = rest
    return old, new


def without_written_defaults(old, new):
    """Those that the server gave for the author's image or limit, which a rule has changed."""
    authors = {each["name"]: each for each in containers_in(old.manifest)}
    olds, new = {each["name"]: each for each in containers_in(old.pod)}, copy.deepcopy(new)
    for now in containers_in(new.pod):
        first, before = authors.get(now["name"]), olds.get(now["name"])
        if not first or not before:
            continue
        if "imagePullPolicy" not in before and now["image"] != first["image"]:
            now.pop("imagePullPolicy", None)
        for name, limit in amounts(first, "limits").items():
            has_changed = amounts(now, "limits").get(name) != limit
            if has_changed and name not in amounts(before, "requests"):
                amounts(now, "requests").pop(name, None)
        if "requests" not in before.get("resources", {}) and not amounts(now, "requests"):
            now.get("resources", {}).pop("requests", None)
    return old, new


def without_in_record(member, remove):
    """`remove` gets the new Result, and each policy's name and entry. The other bytes stay."""
    def leave_out(old, new):
        text = record_of(new.pod) or ""
        if f'"{member}"' not in text or text == record_of(old.pod):
            return old, new
        new, record = copy.deepcopy(new), parsed_record(new.pod)
        for name, entry in record["policies"].items():
            remove(new, name, entry)
        new.pod["metadata"]["annotations"][RECORD] = json.dumps(record, separators=(",", ":"),
                                                                ensure_ascii=False)
        return old, new
    return leave_out


def remove_footprints(_, __, entry):
    entry.pop("gave", None)


def remove_lost_match(result, name, entry):
    """Only a pod that came with the policy's rules, and doesn't match it, may have the mark."""
    if (name in parsed_record(result.manifest).get("policies", {})
            and not any(policy == name and rule != "-" for policy, _, rule, _ in result.notes)):
        entry.get("rules", {}).pop("lostMatch", None)


def remove_own_account(_, __, entry):
    entry.get("rules", {}).pop("ownServiceAccount", None)


def without_leftovers(old, new):
    return old, without_notes(new, lambda _, reason, __: reason == "Leftover")


def skipped_rules(result):
    return {(policy, rule) for policy, reason, rule, _ in result.notes if reason in CHECKED}


def without_reasons_for_common_skips(old, new):
    """A rule that fails several checks is reported for the first, and their order is new."""
    common = skipped_rules(old) & skipped_rules(new)

    def is_left_out(policy, reason, rule):
        return reason in CHECKED and (policy.removesuffix(" (Audit)"), rule) in common
    return without_notes(old, is_left_out), without_notes(new, is_left_out)


# Where this commit differs from the last release on purpose. Each entry is what changed, and a test
# of the old and the new comparison.Result that holds for those cases and as few others as can be.
# A release empties the list.
INTENDED_CHANGES = {
    "The record's unknown members are carried over": keeps_unknown_members,
    "A record of a later version is left alone": leaves_a_later_record,
    "At a size limit, the rule that no longer fits is skipped": is_at_a_size_limit,
    "Labels and annotations are decided once, after the spec": decides_metadata_once,
    "An Audit policy is tried at its own turn": audits_in_place,
    "A rule that selects only a later rule's container adds its own too": adds_containers_at_once,
    "The record names a rule's added volumes in the rule's order": lists_volumes_in_order,
    "A pod stays schedulable on its own node": stays_on_its_node,
    "Nothing is mounted under a file": now_skips("^PathTaken: .* under the file"),
    "No new volume leaves a mount without a mount point": now_skips("^ReadOnlyParent"),
    "A volume isn't both a device and a mount": now_skips("both a block device and a mount"),
    "A directory may be mounted in a ConfigMap and its like": mounts_in_a_projection,
    "An init container on the host's network may map a port":
        no_longer_skips("hostNetwork can't map the host port"),
    "A pod that was bound later may be given a scheduling gate":
        no_longer_skips("nodeName and schedulingGates exclude each other"),
    "A sidecar's host port clashes with a container's": skips_a_sidecars_host_port,
    "Keep leaves the request that the server derives from a limit": keeps_a_derived_request,
    "A running pod is judged with that request too": foresees_a_derived_request,
    "A renamed rule or policy leaves a pod up to date": knows_a_renamed_rule,
    "A pod's volume stays safe to evict while the pod has it": keeps_a_running_volume_evictable,
    "Lists merge as the schema keys them": merges_by_key,
}
# Changes of reports alone, which many pods meet beside one of the above. Each takes its own
# difference out of the two Results, so it excuses nothing else.
INTENDED_REPORTS = {
    "The record lists the places that each rule has changed":
        without_in_record("gave", remove_footprints),
    "The record tells that a policy no longer matched at a later admission":
        without_in_record("lostMatch", remove_lost_match),
    "The record has the service account that a rule has overwritten":
        without_in_record("ownServiceAccount", remove_own_account),
    "plan reports what no policy gives any more": without_leftovers,
    "What is legal but harmful gets a warning": without_cautions,
    "A skipped rule may name another of its faults": without_reasons_for_common_skips,
    "render shows the tolerations that a DaemonSet's controller adds": without_daemon_tolerations,
    "render writes out a default that the server would now give otherwise":
        without_written_defaults,
}


def intended_change(old, new):
    """The name of the entry that excuses this difference, or None."""
    for name, leave_out in INTENDED_REPORTS.items():
        old, new = leave_out(old, new)
        if old == new:
            return name
    return next((name for name, holds in INTENDED_CHANGES.items() if holds(old, new)), None)


USUAL_SEEDS = range(1, 5)
CASES_PER_SEED = 12
MANIFESTS_PER_CASE = 40
CLUSTERS_PER_SEED = 3
PLANS_PER_CLUSTER = 5
# The cases of each usual seed must come upon all of these. Another seed may miss one by chance.
COMMON_REASONS = {"Changed", "UpToDate", "NoMatch", "Revert", "ValueKept", "SchedulerChosen",
                  "Outranked", "NameTaken", "PathTaken", "PodSecurity", "Windows",
                  "RequestAboveLimit", "PrivilegeConflict", "SettingConflict"}
COMMON_FEATURES = {*RULE_KINDS, "containers", "initContainers", "audited", "opted out",
                   "priority over name"}
PLANNED_REASONS = {"NeedsRecreation", "TemplateOutdated", "Pending", "Revert", "Outranked",
                   "ValueKept"}


def seeds():
    if "UPGRADE_SEEDS" not in os.environ:
        return USUAL_SEEDS
    first, last = map(int, os.environ["UPGRADE_SEEDS"].split("-"))
    return range(first, last + 1)


def features_of(result, policies):
    """The kinds of rule that changed a pod, its lists of containers that grew, and more."""
    specs = {each["metadata"]["name"]: each["spec"] for each in policies}
    changes = {(name, rule) for name, reason, rule, _ in result.notes if reason == "Changed"}
    enforced = {(name, rule) for name, rule in changes if specs[name]["mode"] == "Enforce"}
    features = {rule.partition("[")[0] for _, rule in enforced}
    if changes != enforced:
        features.add("audited")
    if any(winner > loser and specs[winner]["priority"] > specs[loser]["priority"]
           for loser, reason, *_ in result.notes if reason == "Outranked"
           for winner, _ in enforced):
        features.add("priority over name")
    if (result.pod["metadata"].get("annotations", {}).get("podmutator.dev/skip") == "*"
            and any(spec["match"].get("allowOptOut") for spec in specs.values())):
        features.add("opted out")
    if result.manifest["kind"] == "Pod":
        features.update(name for name in ("containers", "initContainers")
                        if len(result.pod["spec"].get(name, []))
                        > len(result.manifest["spec"].get(name, [])))
    return features


class Trial:
    """Compares the binaries on one seed's cases, and counts what those came upon."""

    def __init__(self, old, seed, directory):
        self.reproducers = ROOT / "build" / "upgrade" / f"seed-{seed}"
        self.counts, self.excused = collections.Counter(), collections.Counter()
        self.comparison = Comparison(old, binary(), directory, self.is_intended)

    def is_intended(self, old, new):
        change = intended_change(old, new)
        self.excused.update([change] if change in INTENDED_CHANGES else [])
        return bool(change)

    def is_valid(self, policies):
        errors = validate(self.comparison.old, policies)
        for policy, old, new in zip(policies, errors, validate(self.comparison.new, policies)):
            is_lifted = all("may not change what it matches on" in line for line in old)
            assert old if new else is_lifted, f"only one of the binaries takes {policy}"
        verdicts = [not each for each in errors]
        self.counts.update(policies=len(verdicts), valid=sum(verdicts))
        return verdicts

    def compare(self, case):
        """Returns the manifests as the old binary renders them."""
        results, differences = self.comparison.run(case)
        if differences:
            pytest.fail(self.comparison.report(case, differences, self.reproducers / "render"),
                        pytrace=False)
        for each in results:
            if each.pod["kind"] == "Pod":
                before, after = record_of(each.manifest), record_of(each.pod)
                self.counts.update(each.reasons | features_of(each, case.policies), pods=1,
                                   changed=before != after,
                                   revised=bool(before) and before != after)
        return [each.pod for each in results]

    def compare_plans(self, case, kubeconfig):
        (olds, old_counts), (news, new_counts) = (
            plan(program, case, kubeconfig)
            for program in (self.comparison.old, self.comparison.new))
        differing = [(old, news[title]) for title, old in olds.items() if old != news[title]]
        faults = [describe(*pair) for pair in differing if not self.is_intended(*pair)]
        if not differing and old_counts != new_counts:
            faults.append(f"The counts were\n  {old_counts}\nand are\n  {new_counts}")
        if faults:
            save(case, self.reproducers / "plan")
            pytest.fail("\n".join([*faults[:5], f"The policies, and the cluster's objects, are in "
                                   f"{self.reproducers / 'plan'}"]), pytrace=False)
        for each in olds.values():
            self.counts.update(each.reasons, subjects=1, affected=bool(each.notes))


@pytest.mark.parametrize("seed", seeds())
def test_both_render_the_same(last_release, seed, tmp_path):
    trial = Trial(last_release.binary, seed, tmp_path)
    cases = Cases(seed, trial.is_valid)
    for _ in range(CASES_PER_SEED):
        first = cases.first(MANIFESTS_PER_CASE)
        trial.compare(cases.second(first, trial.compare(first)))

    counts = trial.counts
    print(dict(counts), dict(trial.excused))
    assert counts["valid"] > counts["policies"] / 2
    assert counts["changed"] > counts["pods"] / 2
    assert counts["revised"] > counts["pods"] / 8
    assert max(trial.excused.values(), default=0) < counts["pods"] / 12, trial.excused
    if seed in USUAL_SEEDS:
        assert (COMMON_REASONS | COMMON_FEATURES) - set(counts) == set()


@pytest.fixture(scope="module")
def still_cluster():
    """With no operator, controllers or scheduler, so that both binaries find it the same."""
    with ControlPlane(gates=NO_TOPOLOGY_LABELS) as cluster:
        for name in LEVELS:
            cluster.add_namespace(name)
        for program in ("kube-controller-manager", "kube-scheduler"):
            cluster.processes.pop(program).kill()
        yield cluster


def fill(api, cases, manifests):
    """Replaces the pods and workloads. Returns those that the API server took, as it has them."""
    for namespace in LEVELS:
        for kind in {"Pod", *WORKLOAD_KINDS}:
            api.delete(kind, None, namespace)
    stored = []
    for each in manifests:
        uids = {(owner["kind"], owner.name): owner["metadata"]["uid"] for owner in stored}
        for owner in each["metadata"].get("ownerReferences", []):
            owner["uid"] = uids.get((owner["kind"], owner["name"]), owner["uid"])
        with contextlib.suppress(ApiError):
            stored.append(api.create(each) if each["kind"] in ("Pod", *WORKLOAD_KINDS)
                          else api.apply(each))
            if each["kind"] == "Pod" and cases.chance(0.8):
                api.bind(stored[-1], cases.choice(list(NODES)))
                stored[-1] = api.refresh(stored[-1])
    return stored


@pytest.mark.parametrize("seed", seeds())
def test_both_plan_the_same(last_release, still_cluster, seed, tmp_path):
    """`render` never judges a running pod, as the reconciler does."""
    trial = Trial(last_release.binary, seed, tmp_path)
    cases = Cases(seed, trial.is_valid)
    for _ in range(CLUSTERS_PER_SEED):
        first = cases.first(MANIFESTS_PER_CASE)
        pods = [each.pod for each in render(last_release.binary, first, tmp_path)]
        stored = fill(still_cluster.api, cases, cases.second(first, pods).manifests)
        trial.counts.update(recorded=sum(bool(record_of(each)) for each in stored))
        for number in range(PLANS_PER_CLUSTER):
            policies = cases.later_policies(first.policies) if number else first.policies
            trial.compare_plans(Case(policies, stored), still_cluster.kubeconfig)

    counts = trial.counts
    print(dict(counts), dict(trial.excused))
    assert counts["recorded"] > CLUSTERS_PER_SEED * MANIFESTS_PER_CASE / 5
    assert max(trial.excused.values(), default=0) < counts["affected"] / 10, trial.excused
    if seed in USUAL_SEEDS:
        assert PLANNED_REASONS - set(counts) == set()
