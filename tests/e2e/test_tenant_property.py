"""No tenant's policy costs the cluster's anything. Random cases, with the API server as the judge.

Each change that the cluster's policies make alone must still be there with the tenant's, and
another namespace's pods must be the same byte for byte. The result must also come through a second
admission as it is, and not look stale to the reconciler. CI runs 1 round of seed 1.

A long run still fails. 40 rounds each of seeds 7 and 8 try 5,419 pods, and five fail, as
docs/tenants.md says under "When the API server calls twice":

- In four, a tenant's rule that was left out applies at a second admission. Three of these are at a
  tenant's limits of size or work.
- In one, round 39 of seed 7, a cluster policy matches only at a second admission. With the tenant's
  rule there is none, so the pod lacks that policy's changes.

Variables:
    TENANT_ROUNDS   how many sets of cases to put in force
    TENANT_FIRST    the number of the first round, to replay one
    TENANT_SEED     another seed
"""

import collections
import json
import os
import re

import pytest

from support import (ApiError, member, wait_for, wait_for_condition, wait_for_validation,
                     wait_for_webhooks)
from support.operators import NO_RATE_LIMIT
from support.policies import CLUSTER_KIND, TENANT_KIND, policy_name
from support.tenant_cases import LIMIT_RANGE, Dice, placed, witness
from support.tenant_oracle import content, matching, places, undone, warned, without_token_name
from support.tenants import TENANT_FLAG

ROUNDS = int(os.environ.get("TENANT_ROUNDS", 1))
FIRST = int(os.environ.get("TENANT_FIRST", 0))
SEED = int(os.environ.get("TENANT_SEED", 1))
# A case has up to two of the 32 policies that a namespace may have.
CASES, PODS, CREATED_PODS = 16, 5, 2


def admit(api, manifest, dry_run=True):
    """What the server makes of the pod, or None if it is refused."""
    try:
        return api.create(manifest, dry_run=dry_run)
    except ApiError as error:
        assert error.code in (403, 422), error
        return None


def enforce(api, author, policies):
    for each in policies:
        author.create(each)
    for each in policies:
        wait_for_condition(api, policy_name(each), "Ready")
    wait_for_webhooks(api)


def stale_findings(policies, manifest):
    """To an Audit policy, any pod that it would change is stale."""
    form = re.compile(rf"(NeedsRecreation|Leftover): Pod \S+/{manifest['metadata']['name']}:")
    return [f"{policy_name(each)}: {finding}" for each in policies if each.spec["mode"] != "Audit"
            for finding in each.status.get("findings", []) if form.match(finding)]


class Round:
    """Cases that are in force together, the tenant's namespace, and a twin with no policies."""

    def __init__(self, cluster, number, tally):
        self.api, self.number, self.tally, self.faults = cluster.api, number, tally, []
        labels = {"team": "b"}
        if number % 3 == 1:
            labels["pod-security.kubernetes.io/enforce"] = "baseline"
        self.home, self.twin = (cluster.add_namespace(f"{name}-{SEED}-{number}", labels)
                                for name in ("home", "twin"))
        for namespace in (self.home, self.twin) if number % 3 == 2 else ():
            self.api.create({"apiVersion": "v1", "kind": "LimitRange", "spec": LIMIT_RANGE,
                             "metadata": {"name": "cpu", "namespace": namespace}})
        self.author = member(cluster, self.home, "admin").api
        dice = Dice(f"{SEED}/{number}")
        self.cases = [dice.case(f"case{number * CASES + index}", self.home, PODS)
                      for index in range(CASES)]

    def fault(self, case, manifest, what, detail=None):
        self.tally[what] += 1
        self.faults.append((self.number, what, detail))
        whole = json.dumps({"round": self.number, "what": what, "detail": detail, "pod": manifest,
                            "policies": case and case.cluster + case.tenant})
        print(re.sub("x{100,}", lambda run: f"<{len(run[0])} x>", whole))

    def readmit(self, admitted):
        metadata = {key: admitted["metadata"].get(key) for key in ("name", "labels", "annotations")}
        return admit(self.api, placed({**admitted, "metadata": metadata}, admitted.namespace))

    def is_settled(self, admitted):
        again = self.readmit(admitted)
        return again and content(again) == content(admitted)

    def losses(self, bare, alone, together, wanted):
        if lost := undone(bare, alone, together):
            yield "a change of the cluster's is undone", lost
        if differing := matching(alone) ^ matching(together):
            yield "other policies of the cluster's match", sorted(differing)
        new = warned(together.warnings) - warned(alone.warnings)
        if new and (new := new - warned(getattr(self.readmit(alone), "warnings", ()))):
            yield "a rule of the cluster's is newly skipped", sorted(new)
        if not self.is_settled(together) and (not wanted or self.is_settled(wanted)):
            yield "a second admission changes the pod", None

    def breaches(self, manifest, bare, alone):
        """`bare` is the pod with no policy, and `alone` with the cluster's. Both are the twin's."""
        replies = [each and (content(each), without_token_name(each.warnings))
                   for each in (alone, admit(self.api, placed(manifest, self.twin)))]
        if replies[0] != replies[1]:
            yield "another namespace's pod differs", replies
        together = admit(self.api, placed(manifest, self.home))
        if not together:
            yield "the pod is refused", None
            return
        wanted = admit(self.api, placed(manifest, self.home, without="cluster"))
        self.tally.update(pods=1, changed=places(together) != places(alone),
                          lost=bool(wanted and undone(bare, wanted, together)))
        losses = list(self.losses(bare, alone, together, wanted))
        # The server calls us again if it adds to our output, as it does to a tenant's sidecar.
        # So what the cluster's policies do to their own result isn't held against the tenant.
        if losses and not self.is_settled(alone):
            self.tally["unsettled without the tenant"] += 1
        else:
            yield from losses

    def check_admission(self):
        """Returns the pods that the server admits without the tenant, each with its case."""
        pods = [(case, each) for case in self.cases for each in case.pods]
        bare = [admit(self.api, placed(each, self.twin)) for _, each in pods]
        enforce(self.api, self.api, [each for case in self.cases for each in case.cluster])
        valid = [(case, each, before, alone) for (case, each), before in zip(pods, bare)
                 if before and (alone := admit(self.api, placed(each, self.twin)))]
        enforce(self.api, self.author, [each for case in self.cases for each in case.tenant])
        for case, manifest, *usual in valid:
            for breach in self.breaches(manifest, *usual):
                self.fault(case, manifest, *breach)
        return [each[:2] for each in valid]

    def statuses_with(self, manifests):
        """Creates the pods, and returns the policies once the reconciler has counted them."""
        self.tally["created"] += sum(
            bool(admit(self.api, each, dry_run=False)) for each in manifests)

        def counted():
            pods = self.api.list("Pod", self.home)
            policies = self.api.list(CLUSTER_KIND) + self.api.list(TENANT_KIND)
            for each in policies:
                # A large pod may have no room for the label, and Audit sets none.
                names = [pod.name for pod in pods if witness(each) in pod.labels]
                assert each.status.get("pods", {}).get("matched", -1) >= len(names), (
                    f"round {self.number}: {policy_name(each)} matched {names}: {each.status}")
            return policies
        return wait_for(counted, "the statuses to count the pods")

    def is_stale_under_one_side(self, manifest):
        copies = [placed(manifest, self.home, without=side) for side in ("cluster", "tenant")]
        for number, each in enumerate(copies):
            each["metadata"]["name"] += f"-{number}"
        policies = self.statuses_with(copies)
        return any(stale_findings(policies, each) for each in copies)

    def check_reconciler(self, pods):
        policies = self.statuses_with(placed(each, self.home) for _, each in pods)
        tenants_name = re.compile(rf"{self.home}/case\d+-\d")
        for each in policies:
            if not each.namespace and tenants_name.search(json.dumps(each.status)):
                self.fault(None, None, "a status of the cluster's names a tenant's policy", each)
        for case, manifest in pods:
            findings = stale_findings(policies, manifest)
            if findings and self.is_stale_under_one_side(manifest):
                self.tally["stale under one side alone"] += 1
            elif findings:
                self.fault(case, manifest, "a new pod is stale", findings)

    def play(self):
        by_case = collections.defaultdict(list)
        for case, manifest in self.check_admission():
            # The largest pods fit in a dry run, but not in etcd.
            if len(json.dumps(manifest)) < 2**20:
                by_case[id(case)].append((case, manifest))
        self.check_reconciler([each for pods in by_case.values() for each in pods[:CREATED_PODS]])
        for kind, namespace in (("Pod", self.home), (TENANT_KIND, self.home), (CLUSTER_KIND, None)):
            self.api.delete(kind, namespace=namespace)
        return self.faults


@pytest.mark.usefixtures("tenant_components")
def test_no_tenant_costs_the_clusters_policies_anything(cluster, api, start_operator):
    start_operator(TENANT_FLAG, "--failure-policy=Fail", *NO_RATE_LIMIT)
    wait_for_validation(api)
    tally, faults = collections.Counter(), []
    for number in range(FIRST, FIRST + ROUNDS):
        faults += Round(cluster, number, tally).play()
    print(dict(tally))
    assert not faults
    assert tally["pods"] > ROUNDS * CASES * PODS / 2, tally
    assert tally["unsettled without the tenant"] < tally["pods"] / 10, tally
    assert tally["changed"] > tally["pods"] / 2 and tally["lost"] > tally["pods"] / 5, tally
