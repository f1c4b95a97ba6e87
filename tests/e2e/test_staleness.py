"""A pod is stale just if a new pod would differ. Random edits, with the API server as the judge.

After each edit the server admits each pod again as a dry run, and the two specs are compared. One
test has rules that give constants, and one has removals, rewrites and joins. A third, with half as
many rounds, has conditions and computed values. It also reverts each edit, after which no pod may
be stale. It then changes the namespace's annotations, which the expressions read, and no pod may be
stale for a rule that it got. CI runs 3 rounds of seed 1.

Variables:
    STALENESS_ROUNDS   how many sets of policies to edit
    STALENESS_SEED     another seed
"""

import collections
import copy
import json
import os
import re

import pytest

from support import (ApiError, wait_for, wait_for_condition, wait_for_validation,
                     wait_for_webhooks)
from support.changes import Changes
from support.commands import report_of
from support.computed_changes import INPUTS, LATER_INPUTS, ComputedChanges
from support.generators import Generator
from support.operators import NO_RATE_LIMIT
from support.status import record

ROUNDS = int(os.environ.get("STALENESS_ROUNDS", 3))
SEED = int(os.environ.get("STALENESS_SEED", 1))
PODS, EDITS = 12, 4
RULE_LISTS = ("volumeInjections", "overlays", "schedulerRules")
STALE = ("needsRecreation", "leftover")
TOKEN_VOLUME = re.compile(r"kube-api-access-\w+")


def in_any_order(value):
    """Also of the items that are joined to a variable."""
    if isinstance(value, str):
        return sorted(value.split(" "))
    if isinstance(value, dict):
        return {key: in_any_order(member) for key, member in value.items()}
    if isinstance(value, list):
        return sorted(map(in_any_order, value), key=lambda each: json.dumps(each, sort_keys=True))
    return value


def comparable(admitted):
    return json.loads(TOKEN_VOLUME.sub("token", json.dumps(admitted.spec)))


class Editor(Generator):
    def spec_policy(self, name):
        made = self.policy(name)
        made["spec"] = {key: made["spec"][key] for key in ("match", "priority", *RULE_LISTS)}
        return made

    def pod(self, namespace):
        return super().pod(namespace, self.chance(0.3))

    def drop_a_part(self, value):
        """Removes a member or an entry, at any depth."""
        key = self.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if isinstance(value[key], (dict, list)) and value[key] and self.chance(0.8):
            self.drop_a_part(value[key])
        else:
            del value[key]

    def edited(self, policies):
        policies = copy.deepcopy(policies)
        spec, other = (each["spec"] for each in self.sample(policies, 2))
        rules = spec["overlays"]
        rule = self.choice(rules) if rules else {}
        way = self.choice(["rename", "priority", "match", "move", "select", "insist", "add", "part",
                           "part", "remove"])
        if way == "rename":
            self.choice(policies)["metadata"]["name"] += "x"
        elif way == "priority":
            spec["priority"] = self.randint(-1, 3)
        elif way == "match":
            spec["match"] = self.spec_policy("other")["spec"]["match"]
        elif way == "move" and rule:
            rules.remove(rule)
            other["overlays"].append({**rule, "name": f"moved-{self.getrandbits(16)}"})
        elif way == "select":
            rule["containerSelector"] = self.overlay()["containerSelector"]
        elif way == "insist":
            rule["onConflict"] = "Keep" if rule.get("onConflict") == "Overwrite" else "Overwrite"
        elif way == "part" and rule.get(part := self.choice(["pod", "container"])):
            self.drop_a_part(rule[part])
        elif way == "remove":
            spec[self.choice(RULE_LISTS)] = []
        else:
            rules.append({"name": f"added-{self.getrandbits(16)}", **self.overlay()})
        return policies


def accepted(api, manifest, **options):
    """What the server makes of it, or None if it is refused."""
    try:
        return api.create(manifest, **options)
    except ApiError as error:
        assert error.code in (400, 403, 422), error
        return None


def is_valid(api, manifest):
    """Asks again while the operator warns that it got no verdict in time."""
    def verdict():
        trial = accepted(api, {**manifest, "metadata": {"name": "trial"}}, dry_run=True)
        assert not trial or "admitted without" not in str(trial.warnings)
        return "valid" if trial else "invalid"
    return wait_for(verdict) == "valid"


def valid_edit(api, dice, policies):
    while True:
        edited = dice.edited(policies)
        if all(is_valid(api, each) for each in edited):
            return edited


def put(api, manifest):
    """Server-side apply would make null of an object that an edit has emptied."""
    name = manifest["metadata"]["name"]
    if not api.find("PodMutationPolicy", name):
        return api.create(manifest)
    return api.patch("PodMutationPolicy", name, style="json",
                     body=[{"op": "replace", "path": "/spec", "value": manifest["spec"]}])


def install(api, policies):
    names = [put(api, each).name for each in policies]
    for each in api.list("PodMutationPolicy"):
        if each.name not in names:
            api.delete("PodMutationPolicy", each.name)
    # The operator reads one watch in order, so it has seen the deletions once it has seen this.
    api.delete("PodMutationPolicy", "barrier")
    api.create({**policies[0], "metadata": {"name": "barrier"}, "spec": {"match": {}}})
    for name in [*names, "barrier"]:
        wait_for_condition(api, name, "Ready")
    wait_for_webhooks(api)


def stale_pods(reader, namespace):
    """The findings that call each pod stale."""
    return {name: finding for workload in report_of("status", reader, "-n", namespace)["workloads"]
            for finding in workload["findings"]
            if finding["state"] in STALE for name in finding["podNames"]}


def has_lost_values(running):
    footprints = [each.get("gave") for each in record(running).get("policies", {}).values()]
    return re.search('"(replaced|removed) ', json.dumps(footprints))


def judge(api, reader, namespace, pods, is_edited, tally):
    """Yields what there is to know of each pod that is misjudged."""
    stale = stale_pods(reader, namespace)
    for manifest, running in pods:
        new = accepted(api, {**manifest, "metadata": {**manifest["metadata"], "name": "new"}},
                       dry_run=True)
        # A pod may be valid only with what a rule gave it.
        differs = not new or in_any_order(comparable(new)) != in_any_order(comparable(running))
        # Of a change of order alone, only some kinds are seen, such as that from Append to Prepend.
        differs |= running.name in stale and bool(new) and comparable(new) != comparable(running)
        if differs == (running.name in stale):
            tally["stale" if differs else "up to date"] += 1
        elif is_edited and has_lost_values(running):
            tally["unknowable"] += 1
        else:
            yield {"differs": differs, "manifest": manifest, "running": running, "new": new,
                   "finding": stale.get(running.name)}


def populate(api, dice, namespace):
    """Returns the policies, and each pod's manifest with what became of it."""
    policies = []
    while len(policies) < 3:
        policies += [each for each in [dice.spec_policy(f"p{len(policies)}")]
                     if is_valid(api, each)]
    install(api, policies)
    pods = []
    while len(pods) < PODS:
        manifest = dice.pod(namespace)
        manifest["metadata"]["name"] = f"pod-{len(pods)}"
        pods += [(manifest, running) for running in [accepted(api, manifest)] if running]
    return policies, pods


@pytest.mark.parametrize("editor", [Editor, Changes])
def test_a_pod_is_stale_just_if_a_new_pod_would_differ(cluster, api, start_operator, reader,
                                                       editor):
    start_operator("--failure-policy=Fail", *NO_RATE_LIMIT)
    wait_for_validation(api)
    tally, misjudged = collections.Counter(), []
    for number in range(ROUNDS):
        dice = editor(f"{SEED}/{number}")
        namespace = cluster.add_namespace(f"{editor.__name__.lower()}-{SEED}-{number}")
        policies, pods = populate(api, dice, namespace)
        for edited in [policies, *(valid_edit(api, dice, policies) for _ in range(EDITS))]:
            install(api, edited)
            found = judge(api, reader, namespace, pods, edited != policies, tally)
            misjudged += [{"before": policies, "after": edited, **each} for each in found]
        for _, running in pods:
            api.delete("Pod", running.name, namespace)
    print(dict(tally))
    assert not misjudged, json.dumps(misjudged[0])
    assert min(tally["stale"], tally["up to date"]) > tally["unknowable"]


def stale_for_what_it_got(reader, namespace, pods):
    """The findings about a rule that is in the pod's record."""
    records = {running.name: record(running).get("policies", {}) for _, running in pods}
    for workload in report_of("status", reader, "-n", namespace)["workloads"]:
        for finding in workload["findings"]:
            for name in finding["podNames"] if finding["state"] in STALE else []:
                got = records[name].get(finding["policy"], {}).get("rules", {})
                if any(note.get("rule") in got for note in finding["notes"]):
                    yield {"finding": finding, "record": records[name]}


def test_computed_values_go_stale_with_an_edit_and_not_with_their_inputs(
        cluster, api, start_operator, reader):
    start_operator("--failure-policy=Fail", *NO_RATE_LIMIT)
    wait_for_validation(api)
    tally, misjudged = collections.Counter(), []

    def note(moment, found):
        misjudged.extend({"moment": moment, "policies": policies, **each} for each in found)

    for number in range((ROUNDS + 1) // 2):
        dice = ComputedChanges(f"{SEED}/{number}")
        namespace = cluster.add_namespace(f"computed-{SEED}-{number}", annotations=INPUTS)
        policies, pods = populate(api, dice, namespace)
        note("at rest", judge(api, reader, namespace, pods, False, tally))
        for _ in range(EDITS // 2):
            install(api, edited := valid_edit(api, dice, policies))
            note({"edited": edited}, judge(api, reader, namespace, pods, True, tally))
            install(api, policies)
            note({"reverted": edited}, judge(api, reader, namespace, pods, False, tally))
        cluster.add_namespace(namespace, annotations=LATER_INPUTS)
        note("with other inputs", stale_for_what_it_got(reader, namespace, pods))
        for _, running in pods:
            api.delete("Pod", running.name, namespace)
    print(dict(tally))
    assert not misjudged, json.dumps(misjudged[0])
    assert tally["stale"] > tally["unknowable"]
