"""Whatever policies go through, the pods end as a fresh cluster with the last valid ones has them.

`render` is that fresh cluster: it gets the policies that the test knows to be the last valid ones,
and nothing that the operator has stored. TEST_SEED and TEST_ROUNDS choose another sequence.

Three policies with `stalePods: Restart` have rules added, edited, moved, renamed and removed, and
their `match`, `percent` and `priority` changed. There are typos, policies are renamed and deleted,
and replicas are killed. Two replicas run behind a stand-in for the Service. After each round of one
to twelve steps, the pods are compared, but for what a deleted policy left. A rename at rest must
roll nothing. At the end both replicas are restarted, and must write nothing. A failure prints the
steps.

    TEST_SEED=7 TEST_ROUNDS=20 hack/test e2e -- -k fresh_cluster    # CI runs 5 rounds of seed 1
"""

import copy
import itertools
import json
import os
import random
import time

import pytest

from support import (ApiError, condition, container, policy, unvalidated, wait_for,
                     wait_for_validation, workload)
from support.commands import succeed
from support.kubelet import is_ready
from support.operators import NO_RATE_LIMIT, SHORT_LEASE
from support.service import Service
from support.status import current_policy, record, wait_for_rest

SEED = int(os.environ.get("TEST_SEED", "1"))
ROUNDS = int(os.environ.get("TEST_ROUNDS", "5"))
# Long rounds let changes overtake each other. In short ones, no later edit makes up for a fault.
STEPS_IN_ROUNDS = [12, 1, 2, 1]
LONGEST_PAUSE = 0.6
MOST_POLICIES = 3
# A workload's number for `percent` follows from these names, so they are the same in every run.
NAMESPACES = ["life-a", "life-b"]
KEYS = ["red", "green"]
OWN_VALUE = "own"
RULE_LISTS = ["overlays", "volumeInjections", "labels"]


def workloads():
    own = {"containers": [container(env=[{"name": "red", "value": OWN_VALUE}])]}
    first, second = NAMESPACES
    return [workload("Deployment", "web", first, {"chosen": "yes"}, replicas=2),
            workload("Deployment", "api", first, {"red": OWN_VALUE}, pod_spec=own),
            workload("Deployment", "front", second, pod_spec=own),
            workload("StatefulSet", "db", second, {"chosen": "yes"}),
            workload("DaemonSet", "agent", second,
                     pod_spec={"nodeSelector": {"kubernetes.io/hostname": "node-a"}})]


class Life:
    """A policy under all the names that it has in turn. They sort alike, so order is kept."""

    def __init__(self, number):
        self._names = (f"p{number:03}-{count}" for count in itertools.count())
        self.name = next(self._names)
        self.spec = {"match": {"namespaces": NAMESPACES}, **{name: [] for name in RULE_LISTS},
                     "reconcile": {"stalePods": "Restart", "maxConcurrentRollouts": 3}}
        self.values = set()
        self.has_typo = False

    def manifest(self):
        return policy(self.name, **copy.deepcopy(self.spec))

    def take_next_name(self):
        self.name = next(self._names)


class Changes:
    """Each method that `make_one` lists makes one random change."""

    def __init__(self, api, operator):
        self.api, self.operator = api, operator
        self.random = random.Random(SEED)
        self.numbers = itertools.count()
        self.lives = []
        self.abandoned_values = set()  # those that a deleted policy may have left in pods
        self.diary = []

    def _pick(self, *choices):
        return self.random.choice(choices)

    def _value(self, life):
        """Mostly a new one, so that it tells who gave it."""
        others = sorted({value for each in self.lives for value in each.values})
        is_shared = others and self.random.random() < 0.15
        value = self._pick(*others) if is_shared else f"v{next(self.numbers)}"
        life.values.add(value)
        return value

    def _rule(self, life, kind, key):
        value = self._value(life)
        if kind == "labels":
            return {"key": key, "value": value}
        if kind == "volumeInjections":
            return {"volumes": [{"name": key, "configMap": {"name": value}}],
                    "volumeMounts": [{"name": key, "mountPath": f"/{key}"}]}
        if self._pick(True, False, False):
            return {"pod": {"containers": [container(key, image=value)]}}
        return {"container": {"env": [{"name": key, "value": value}]},
                "onConflict": self._pick("Keep", "Keep", "Overwrite"),
                "containerSelector": self._pick({}, {"names": ["app"]})}

    def _add(self, life, kind, rule):
        if kind == "labels":
            life.spec[kind] = [each for each in life.spec[kind] if each["key"] != rule["key"]]
        else:
            rule = {**rule, "name": f"r{next(self.numbers)}"}
        life.spec[kind].append(rule)

    def _some_rule(self, life, kinds=RULE_LISTS):
        rules = [(kind, rule) for kind in kinds for rule in life.spec[kind]]
        return self._pick(*rules) if rules else (None, None)

    def _write(self, manifest):
        """A replacement, so that a typo goes, and a status written meanwhile doesn't matter."""
        name = manifest["metadata"]["name"]
        if not self.api.find("PodMutationPolicy", name):
            return self.api.create(manifest)
        return self.api.patch("PodMutationPolicy", name, style="json",
                              body=[{"op": "replace", "path": "/spec", "value": manifest["spec"]}])

    def _apply(self, life):
        self._write(life.manifest())
        life.has_typo = False
        self.diary.append(f"  {life.name}: {json.dumps(life.spec)}")

    def add_policy(self, _=None):
        if len(self.lives) < MOST_POLICIES:
            self.lives.append(Life(next(self.numbers)))
            for _ in range(3):
                self.add_rule(self.lives[-1])

    def add_rule(self, life):
        kind = self._pick("overlays", *RULE_LISTS)
        self._add(life, kind, self._rule(life, kind, self._pick(*KEYS)))
        self._apply(life)

    def edit_value(self, life):
        kind, rule = self._some_rule(life)
        if rule:
            text = json.dumps(rule)
            [old] = [each for each in life.values if f'"{each}"' in text]
            rule.update(json.loads(text.replace(f'"{old}"', f'"{self._value(life)}"')))
        self._apply(life)

    def remove_rule(self, life):
        kind, rule = self._some_rule(life)
        if rule:
            life.spec[kind].remove(rule)
        self._apply(life)

    def move_rule(self, life):
        """To the end of its own policy, or of another."""
        kind, rule = self._some_rule(life)
        target = self._pick(*self.lives)
        if rule:
            life.spec[kind].remove(rule)
            self._add(target, kind, rule)
            target.values |= {each for each in life.values if f'"{each}"' in json.dumps(rule)}
        for each in self._pick((life, target), (target, life)):
            self._apply(each)

    def rename_rule(self, life):
        _, rule = self._some_rule(life, ["overlays", "volumeInjections"])
        if rule:
            rule["name"] = f"r{next(self.numbers)}"
        self._apply(life)

    def edit_match(self, life):
        life.spec["match"].update(
            namespaces=self._pick(NAMESPACES, NAMESPACES[:1], NAMESPACES[1:]),
            podSelector=self._pick({}, {}, {"matchLabels": {"chosen": "yes"}}))
        self._apply(life)

    def edit_percent(self, life):
        life.spec["match"]["percent"] = self._pick(0, 30, 60, 80, 100, 100)
        self._apply(life)

    def edit_priority(self, life):
        life.spec["priority"] = self._pick(0, 1, 2)
        self._apply(life)

    def make_typo(self, life):
        """Beside other edits, none of which may act."""
        manifest = life.manifest()
        mistake = self._pick({"securityContext": {"readOnlyRootFileSystem": True}},
                             {"imagePullPolicy": "Sometimes"})
        manifest["spec"].update(overlays=[{"name": "typo", "container": mistake}], labels=[])
        if not life.has_typo:
            with pytest.raises(ApiError, match=r"spec\.overlays\[0\]"):
                self._write(manifest)
        with unvalidated(self.api, self.operator):
            self._write(manifest)
        life.has_typo = True

    def rename_at_once(self, life):
        old_name = life.name
        life.take_next_name()
        steps = [lambda: self._apply(life), lambda: self.api.delete("PodMutationPolicy", old_name)]
        for step in self._pick(steps, reversed(steps)):
            step()

    def rename_policy(self, life):
        """What the pods had from an earlier generation has no heir."""
        self.abandoned_values |= life.values
        self.rename_at_once(life)

    def delete_policy(self, life):
        self.abandoned_values |= life.values
        self.lives.remove(life)
        self.api.delete("PodMutationPolicy", life.name)
        self.diary.append(f"  {life.name}")

    def kill_replica(self, _):
        leaders = [each for each in self.operator.replicas
                   if each.metrics().total("podmutator_leader")]
        victim = self._pick(*self.operator.replicas)
        victim = leaders[0] if self._pick(True, False) and leaders else victim
        victim.kill()
        victim.start()

    def make_one(self):
        weights = {self.add_policy: 2, self.add_rule: 5, self.edit_value: 4, self.remove_rule: 3,
                   self.move_rule: 2, self.rename_rule: 1, self.edit_match: 2, self.edit_percent: 2,
                   self.edit_priority: 1, self.make_typo: 2, self.rename_policy: 1,
                   self.delete_policy: 1, self.kill_replica: 2}
        [change] = self.random.choices(list(weights), weights.values())
        if not self.lives:
            change = self.add_policy
        self.diary.append(f"{time.strftime('%T')} {change.__name__}")
        change(self._pick(*self.lives or [None]))
        time.sleep(self.random.uniform(0, LONGEST_PAUSE) * self._pick(0, 1))


def traits(pod):
    """All that the rules can give, by where it is. A mount's value is that of its volume."""
    spec, labels = pod["spec"], pod["metadata"]["labels"]
    volumes = {each["name"]: each["configMap"]["name"] for each in spec.get("volumes", [])
               if each["name"] in KEYS}
    found = {**{("label", key): labels[key] for key in KEYS if key in labels},
             **{("volume", name): value for name, value in volumes.items()}}
    for each in spec["containers"]:
        found[each["name"], "image"] = each["image"]
        found.update({(each["name"], "env", entry["name"]): entry["value"]
                      for entry in each.get("env", [])})
        found.update({(each["name"], "mount", entry["name"]): volumes[entry["name"]]
                      for entry in each.get("volumeMounts", []) if entry["name"] in KEYS})
    return found


def fresh_traits(changes, save):
    policies = [each.manifest() for each in changes.lives] or [policy("none")]
    output = succeed("render", "-p", save(*policies), "-f", save(*workloads()), "-o", "json").stdout
    return {each["metadata"]["labels"]["app"]: traits(each) for each in json.loads(output)["items"]}


def unexcused(changes, pod, fresh):
    """What differs from a fresh pod, but for what a deleted policy has left."""
    actual = traits(pod)
    has_leftovers = record(pod).get("policies", {}).keys() - {each.name for each in changes.lives}

    def is_leftover(place):
        is_in_left_container = place[1] in ("env", "mount") and (place[0], "image") not in fresh
        return has_leftovers and place[0] != "label" and (
            is_in_left_container or actual.get(place) in changes.abandoned_values)
    return {place: (actual.get(place), fresh.get(place)) for place in actual.keys() | fresh.keys()
            if actual.get(place) != fresh.get(place) and not is_leftover(place)}


def has_converged(api, changes, fresh):
    pods = api.list("Pod")
    assert len(pods) == sum(each["spec"].get("replicas", 1) for each in workloads())
    for each in pods:
        assert is_ready(each) and "deletionTimestamp" not in each["metadata"], each.name
        assert not (wrong := unexcused(changes, each, fresh[each.labels["app"]])), (
            each.name, "has, and should have", wrong, record(each))
    for life in changes.lives:
        stored = current_policy(api, life.name)
        assert (condition(stored, "Ready")["reason"],
                stored.status["enforcedGeneration"] < stored["metadata"]["generation"]) == (
            ("Invalid", True) if life.has_typo else ("Enforcing", False)), stored.status
        counts = stored.status["pods"]
        reasons = {line.partition(":")[0] for line in stored.status.get("findings", [])}
        assert not counts["pending"] and not counts["leftover"], stored.status
        assert not reasons & {"Rolling", "RolloutWaiting", "RolloutStalled"}, stored.status
        # A deletion earns no second rollout, even for a policy that wants another value there.
        assert not counts["needsRecreation"] or (
            "AlreadyRolled" in reasons
            and any(traits(each) != fresh[each.labels["app"]] for each in pods)), stored.status
    return True


def templates(api):
    return [api.refresh(each).spec["template"] for each in workloads()]


def go_through_life(api, changes, audit, save):
    def settle():
        fresh = fresh_traits(changes, save)
        wait_for(lambda: has_converged(api, changes, fresh), f"seed {SEED} to converge")
        return fresh

    for _ in range(MOST_POLICIES):
        changes.add_policy()
    for number in range(ROUNDS):
        for _ in range(STEPS_IN_ROUNDS[number % len(STEPS_IN_ROUNDS)]):
            changes.make_one()
        settle()
        if number % 8 == 1:
            wait_for_rest(audit)
            before = templates(api)
            for life in changes.lives:
                changes.diary.append("rename at rest")
                changes.rename_rule(life)
                changes.rename_at_once(life)
            settle()
            assert templates(api) == before
    wait_for_rest(audit)
    return settle()


def test_edits_typos_renames_and_kills_end_as_a_fresh_cluster_would(cluster, api, kubelet, audit,
                                                                    start_operator, save):
    for name in NAMESPACES:
        cluster.add_namespace(name)
    with Service() as service:
        # A review that a kill cuts off is then tried again, and doesn't leave a pod unchanged.
        operator = start_operator(service.flag, "--failure-policy=Fail", *SHORT_LEASE,
                                  *NO_RATE_LIMIT, replicas=2)
        service.replicas = operator.replicas
        wait_for_validation(api)
        for each in workloads():
            api.create(each)
        changes = Changes(api, operator)
        try:
            fresh = go_through_life(api, changes, audit, save)
        finally:
            print(*changes.diary, *(json.dumps([each.name, each.status])
                                    for each in api.list("PodMutationPolicy")), sep="\n")

        # New processes know only what is stored, and find nothing to correct.
        audit.reset()
        operator.stop()
        operator.start()
        wait_for(lambda: operator.metrics().total("podmutator_reconciler_evaluations_total",
                                                  resource="pods") >= len(api.list("Pod")))
        wait_for_rest(audit)
        assert audit.writes() == []
        assert has_converged(api, changes, fresh)
