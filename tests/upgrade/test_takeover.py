"""This commit takes a cluster over from the last release, and hands it back.

Each brings its own CRD and RBAC, as `kubectl apply -k` would. The examples are the last release's.

The cluster has an overwritten label, two rollouts under way and a third waiting. Whichever takes
over writes only statuses, Events, its stored policies and its registrations. The certificate, the
webhooks, the counts, the conditions and the findings' reasons stay. Each rollout finishes once, and
deleting a policy reverts what the other wrote.
"""

import collections
import re

import yaml

from comparison import plan_output
from support import (NODES, OPERATOR_NAMESPACE, REGION, ZONE, Audit, Operator, StandInKubelet,
                     apply_policy, condition, container, deployment, install, pod, policy, stays,
                     wait_for, wait_for_webhooks, workload)
from support.clients import connect
from support.commands import CACHE, CLAIMED, LONGHORN_CLASS, LXCFS, claim
from support.installation import CRD, manifests, wait_until_served
from support.kubelet import is_ready
from support.status import (COVERAGES, coverage_of, current_policy, record, wait_for_counts,
                            wait_for_rest)

WORKLOAD_KINDS = ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "CronJob")
OPTED_IN = {"example.com/ship-logs": "true", "example.com/proxy": "true"}
NAMESPACES = {"shop": {"example.com/default-requests": "true"}, "batch": {},
              "team-strict": {"pod-security.kubernetes.io/enforce": "restricted"}}
# All that a new leader may write where nothing has changed: its reports, whose wording may be new,
# its verdicts on the policies, its registrations, and an owner for its Secret.
OWN_OBJECTS = {"podmutationpolicies/status", "events", "controllerrevisions", "secrets",
               "mutatingwebhookconfigurations", "validatingwebhookconfigurations"}
FINDING = re.compile(r"(\w+): \w+ ([^/]+)/[^ :]+(?: \((\d+) pods?\))?: ")


def furnish(cluster):
    """Adds what the examples presume."""
    for name, labels in NAMESPACES.items():
        cluster.add_namespace(name, labels)
    cluster.api.label("Node", next(iter(NODES)), labels={"example.com/pool": "batch"})
    cluster.kubectl("create", "priorityclass", "node-agents", "--value=1000000")
    cluster.kubectl("create", "serviceaccount", "pv-recycler")
    cluster.api.create(LONGHORN_CLASS)
    cluster.api.create(claim("shop"))


def install_over(cluster, release):
    """`install` alone would keep the CRDs that are there. As with kubectl, none is deleted."""
    for each in manifests("workload-changes", root=release.sources):
        if each["kind"] == CRD:
            cluster.api.apply(each)
            wait_until_served(cluster.api, each)
    install(cluster, root=release.sources)


def examples_in(sources):
    return [document for path in sorted((sources / "examples").glob("*.yaml"))
            for document in yaml.safe_load_all(path.read_text()) if document]


def subjects_of_the_examples(tag):
    """Each example changes some of these. On the last two, rules are skipped."""
    private = {"containers": [container(image="private.example.com/web:1")]}
    return [
        deployment(f"web-{tag}", "shop", replicas=2, labels=OPTED_IN, pod_spec=private,
                   annotations={**LXCFS, "sidecar.istio.io/extraStatTags": "own"}),
        workload("DaemonSet", f"agent-{tag}", "shop"),
        workload("StatefulSet", f"queue-{tag}", "batch",
                 pod_spec={"nodeSelector": {"example.com/pool": "web"}}),
        workload("CronJob", f"nightly-{tag}", "shop"),
        pod(f"db-{tag}", "shop", volumes=CLAIMED),
        pod(f"recycler-for-{tag}", "default"),
        pod(f"strict-{tag}", "team-strict", OPTED_IN, LXCFS),
        pod(f"own-{tag}", "shop", {**OPTED_IN, "locality": "mine"},
            containers=[container("log-shipper")])]


def conditions_in_common(webhook):
    """This commit lets mirror pods pass by itself, unless the webhook fails closed."""
    return [each for each in webhook.get("matchConditions", [])
            if each["name"] != "not-a-mirror-pod" or webhook["failurePolicy"] == "Fail"]


def common_webhooks(api):
    """Only this commit has those for rolling back."""
    return [{**each, "matchConditions": conditions_in_common(each)}
            for each in api.get("MutatingWebhookConfiguration", "podmutator")["webhooks"]
            if not each["name"].startswith("rollouts")]


def everything(api):
    """What must not change. The status of pods and workloads is other controllers' to write."""
    objects = [each for kind in ("Pod", *WORKLOAD_KINDS) for each in api.list(kind)]
    secret = api.get("Secret", "podmutator-tls", OPERATOR_NAMESPACE)
    return {
        **{(each["kind"], each.namespace, each.name):
           (each["metadata"]["uid"], each.labels, each.annotations, each.spec) for each in objects},
        "certificate": (secret["metadata"]["uid"], secret.labels, secret["type"], secret["data"]),
        "webhooks": common_webhooks(api)}


def findings_by_namespace(status):
    """The last release has a line for each pod, and this commit one for a workload's pods."""
    counts = collections.Counter()
    for line in status.get("findings", []):
        reason, namespace, pods = FINDING.match(line).groups()
        counts[reason, namespace] += int(pods or 1)
    return counts


def status_without_wording(status):
    return (coverage_of(status["pods"]),
            {each["type"]: (each["status"], each["reason"], each["lastTransitionTime"])
             for each in status["conditions"]},
            findings_by_namespace(status))


def statuses(api):
    return {each.name: status_without_wording(each.status)
            for each in api.list("PodMutationPolicy")}


def statuses_are_current(cluster, operator):
    """Silence doesn't show that, since a status is written with a delay. `plan` counts afresh."""
    policies = cluster.api.list("PodMutationPolicy")
    planned = plan_output(operator.program, policies, cluster.kubeconfig)["policies"]
    assert ({each["name"]: coverage_of(each["pods"]) for each in planned}
            == {each.name: coverage_of(each.status["pods"]) for each in policies})
    return True


def served_serial(operator):
    with connect(operator) as connection:
        return connection.serial


class Term:
    """One binary's time in charge, and what it leaves to the next. `tag` is in all of its names."""

    def __init__(self, cluster, kubelet, tag):
        self.cluster, self.api, self.kubelet, self.tag = cluster, cluster.api, kubelet, tag
        self.namespace = cluster.add_namespace(tag)
        self.audit = Audit(cluster)
        self.rolled = {}

    def apply(self, name, match=None, **spec):
        return apply_policy(self.api, policy(f"{name}-{self.tag}",
                                             {"namespaces": [self.namespace], **match}, **spec))

    def run_examples(self, examples):
        earlier = self.api.create(pod(f"earlier-{self.tag}", "shop", OPTED_IN, LXCFS))
        for each in examples:
            self.api.apply(each)
        wait_for(lambda: all(condition(each, "Ready").get("status") == "True"
                             for each in self.api.list("PodMutationPolicy")))
        wait_for_webhooks(self.api)
        for each in subjects_of_the_examples(self.tag):
            self.api.create(each)

        def all_have_acted():
            pods = [each for each in self.api.list("Pod") if self.tag in each.name]
            assert len(pods) == 8 + len(NODES)
            # No scheduler of that name runs.
            assert all(is_ready(each) or each.spec["schedulerName"] == "longhorn" for each in pods)
            assert {name for each in pods for name in record(each).get("policies", {})} == {
                each["metadata"]["name"] for each in examples}
            return ZONE in self.api.refresh(earlier).labels
        wait_for(all_have_acted)

    def overwrite_a_label(self):
        """The second policy goes on matching only for as long as the record is understood."""
        self.apply("tier", {"podNames": ["labelled"]},
                   labels=[{"key": "tier", "value": "web", "onConflict": "Overwrite"},
                           {"key": "team", "value": "shop"}],
                   annotations=[{"key": "tags", "value": "ours", "onConflict": "Append"}])
        self.apply("untiered", {"podSelector": {"matchLabels": {"tier": "unknown"}}},
                   labels=[{"key": "guessed", "value": "yes"}], reconcile={"onRemoval": "Retain"})
        self.labelled = self.api.create(pod("labelled", self.namespace, {"tier": "unknown"},
                                            {"tags": "own"}))
        assert self.labelled.labels == {"tier": "web", "team": "shop", "guessed": "yes"}
        assert self.labelled.annotations["tags"] == "own,ours"

    def rollout_states(self):
        return {name: [entry["state"] for entry
                       in record(self.api.refresh(each)).get("rollouts", {}).values()]
                for name, each in self.rolled.items()}

    def start_rollouts(self):
        """Leaves a backfill and a restart under way, and a second backfill waiting for a place."""
        self.rolled = {name: self.api.create(deployment(name, self.namespace))
                       for name in ("tagged-a", "tagged-b", "stale")}
        wait_for(lambda: all(self.api.refresh(each).status.get("availableReplicas")
                             for each in self.rolled.values()))
        running = {each["metadata"]["uid"] for each in self.api.list("Pod", self.namespace)}
        self.kubelet.keep_unready(lambda each: each.namespace == self.namespace
                                  and each["metadata"]["uid"] not in running)
        self.apply("tags", {"podNames": ["tagged-*"]},
                   reconcile={"pods": "Report", "templates": "Patch"},
                   annotations=[{"key": "tags", "value": "ours", "onConflict": "Append",
                                 "alsoOnTemplatesOf": ["Deployment"]}])
        self.apply("cache", {"podNames": ["stale-*"]}, reconcile={"stalePods": "Restart"},
                   volumeInjections=[CACHE])
        wait_for_counts(self.api, f"tags-{self.tag}", pending=2, upToDate=1)
        wait_for_counts(self.api, f"cache-{self.tag}", needsRecreation=1, upToDate=1)
        wait_for(lambda: all(each.status["phase"] == "Running"
                             for each in self.api.list("Pod", self.namespace)))
        assert self.rollout_states() == {"tagged-a": ["Rolling"], "tagged-b": [],
                                         "stale": ["Rolling"]}

    def hand_over(self, operator, successor):
        """Nothing may change when the Release `successor` takes over."""
        wait_for(lambda: statuses_are_current(self.cluster, operator))
        wait_for_rest(self.audit)
        before, reported, serial = everything(self.api), statuses(self.api), served_serial(operator)
        assert all(any(counts[coverage] for counts, *_ in reported.values())
                   for coverage in COVERAGES)
        install_over(self.cluster, successor)
        operator.stop()
        self.audit.reset()
        operator.program = successor.binary
        operator.start()

        def has_counted_the_same():
            metrics = operator.metrics()
            for name, (counts, *_) in reported.items():
                for coverage in COVERAGES:
                    assert counts[coverage] == metrics.total(
                        "podmutator_pods", policy=name, coverage=coverage), (name, coverage)
            return (metrics.total("podmutator_reconciler_evaluations_total", resource="deployments")
                    and not metrics.total("podmutator_queue_depth"))

        def has_only_reported():
            assert [each for each in self.audit.writes() if each.resource not in OWN_OBJECTS] == []
            assert all(each.verb == "patch" and each.body.keys() == {"metadata"}
                       for each in self.audit.writes(resource="secrets"))
            return True
        stays(has_only_reported, after=has_counted_the_same, seconds=3)
        assert everything(self.api) == before
        assert statuses(self.api) == reported
        assert served_serial(operator) == serial

    def finish_rollouts(self):
        self.kubelet.release()
        wait_for(lambda: self.rollout_states() == dict.fromkeys(self.rolled, ["Done"]))
        wait_for_counts(self.api, f"tags-{self.tag}", upToDate=2)
        wait_for_counts(self.api, f"cache-{self.tag}", upToDate=1)

    def check_each_rolled_once(self):
        for name, each in self.rolled.items():
            assert self.api.refresh(each).annotations["deployment.kubernetes.io/revision"] == "2"
            assert len(self.api.list("ReplicaSet", self.namespace,
                                     labelSelector=f"app={name}")) == 2

    def delete_policies(self):
        """What they added goes. What was overwritten or retained stays."""
        for name in (f"tier-{self.tag}", f"untiered-{self.tag}", "node-labels"):
            assert self.api.delete("PodMutationPolicy", name)

        def reverted():
            labelled = self.api.refresh(self.labelled)
            assert labelled.labels == {"tier": "web", "guessed": "yes"}
            assert labelled.annotations["tags"] == "own"
            for each in self.api.list("Pod"):
                assert not {ZONE, REGION} & set(each.labels), each.name
                assert "node-labels" not in record(each).get("policies", {}), each.name
            return True
        wait_for(reverted)
        assert current_policy(self.api, "istio-locality").status["pods"]["upToDate"]


def test_each_takes_over_from_the_other(cluster, last_release, this_commit):
    furnish(cluster)
    operator = Operator(cluster)
    operator.program = last_release.binary
    with operator, StandInKubelet(cluster.api) as kubelet:
        terms = []
        for tag, successor in (("old", this_commit), ("new", last_release)):
            term = Term(cluster, kubelet, tag)
            terms.append(term)
            try:
                term.run_examples(examples_in(last_release.sources))
                term.overwrite_a_label()
                term.start_rollouts()
                term.hand_over(operator, successor)
                term.finish_rollouts()
                term.delete_policies()
                for each in terms:
                    each.check_each_rolled_once()
            except Exception:
                print(f"In the {tag} binary's term. The end of the log:", operator.log[-8000:])
                raise
