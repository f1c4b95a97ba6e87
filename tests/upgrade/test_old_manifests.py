"""At first only the binary is upgraded, and the CRD and the RBAC stay the last release's.

It names what it lacks, and writes nothing at rest. Admission, patches, statuses, rollouts and the
last valid generation work. A sidecar whose rule was removed before the upgrade is rolled only after
the policy's next edit, and a rename rolls nothing. It recovers without a restart once this commit's
manifests are applied. The last release then takes over again, and rolls nothing.
"""

import pytest

from support import (OPERATOR_NAMESPACE, ApiError, Audit, Operator, StandInKubelet, apply_policy,
                     condition, container, deployment, pod, policy, stays, tenant_policy, wait_for,
                     wait_for_validation)
from support.installation import CRD, TENANT_CRD, operator_state
from support.operators import SHORT_LEASE
from support.service import Service
from support.status import current_policy, wait_for_counts, wait_for_finding, wait_for_rest
from support.tenants import TENANT_FLAG
from test_takeover import OWN_OBJECTS, install_over

NAMESPACE = "shop"
LACKS = ("controllerrevisions", "validatingwebhookconfigurations", "crd")
TYPO = {"name": "typo", "container": {"securityContext": {"readOnlyRootFileSystem": True}}}
# At rest it may ask whether what it lacks has come, but not in a tight loop.
REST_SECONDS = 3
# Two replicas ask again for six resources, after pauses of 0.8 s or more.
MOST_REFUSALS_AT_REST = 50


def sidecar(image="side:1"):
    return {"name": "sidecar", "pod": {"containers": [container("side", image)]}}


VARIABLE = {"name": "variable", "container": {"env": [{"name": "TZ", "value": "UTC"}]}}


class Scene:
    """Each Deployment has a policy of its name, which gives it a sidecar and a variable."""

    APPS = ("shrunk", "renamed", "edited", "mistyped")

    def __init__(self, cluster, operator):
        self.cluster, self.api, self.operator = cluster, cluster.api, operator
        self.audit = Audit(cluster)
        self.rollouts = dict.fromkeys(self.APPS, 0)
        cluster.add_namespace(NAMESPACE)

    def policy(self, app, *overlays, name=None, **spec):
        return policy(name or app, {"podSelector": {"matchLabels": {"app": app}}},
                      overlays=list(overlays or (sidecar(), VARIABLE)),
                      reconcile={"stalePods": "Restart"}, **spec)

    def apply(self, *arguments, **options):
        return apply_policy(self.api, self.policy(*arguments, **options))

    def pods(self, app):
        return self.api.list("Pod", NAMESPACE, labelSelector=f"app={app}")

    def sidecars(self, *pods):
        return [each["image"] for one in pods for each in one.spec["containers"][1:]]

    def new_pod(self, app):
        return self.api.create(pod("new", NAMESPACE, {"app": app}), dry_run=True)

    def wait_rolled(self, app, *sidecars, name=None):
        self.rollouts[app] += 1
        wait_for(lambda: self.sidecars(*self.pods(app)) == list(sidecars))
        wait_for_counts(self.api, name or app, upToDate=1)

    def check_rollouts(self):
        wait_for_rest(self.audit)
        assert {app: len(self.api.list("ReplicaSet", NAMESPACE, labelSelector=f"app={app}")) - 1
                for app in self.APPS} == self.rollouts

    def restart_as(self, release):
        """Returns once the leader has looked at everything."""
        self.operator.stop()
        self.audit.reset()
        self.operator.program = release.binary
        self.operator.start()
        wait_for(lambda: self.operator.metrics().total("podmutator_pods") == len(self.APPS))

    def lacking(self):
        metrics = self.operator.metrics()
        return {each for each in LACKS if metrics.total("podmutator_installation_lacks", what=each)}

    def set_up_under_the_last_release(self):
        for app in self.APPS:
            self.apply(app)
            self.api.create(deployment(app, NAMESPACE))
        wait_for(lambda: all(each.status.get("availableReplicas")
                             for each in self.api.list("Deployment", NAMESPACE)))
        self.apply("shrunk", VARIABLE)
        for app in self.APPS:
            wait_for_counts(self.api, app, upToDate=1)

    def check_that_the_lacks_are_named(self):
        wait_for(lambda: self.lacking() == set(LACKS))

        def named():
            found = current_policy(self.api, "edited")
            message = condition(found, "InstallationIncomplete").get("message", "")
            assert all(each.removesuffix("s") in message.lower() for each in LACKS), found.status
            return condition(found, "Ready")["status"] == "True"
        wait_for(named)
        assert all(f"lacks={each}" in self.operator.log for each in LACKS)

    def check_that_it_rests(self):
        wait_for_rest(self.audit)
        assert [each for each in self.audit.writes()
                if each.resource not in OWN_OBJECTS and each.code < 400] == []
        self.audit.reset()
        stays(lambda: not self.audit.writes(), after=lambda: True, seconds=REST_SECONDS)
        assert len(self.audit.requests(code=403)) <= MOST_REFUSALS_AT_REST

    def check_that_a_leftover_waits_for_an_edit(self):
        shrunk = deployment("shrunk", NAMESPACE)
        assert "next edit" in wait_for_finding(self.api, "shrunk", "Leftover", shrunk)
        self.check_rollouts()
        self.apply("shrunk", VARIABLE, priority=1)
        self.wait_rolled("shrunk")

    def check_that_a_rename_rolls_nothing(self):
        self.apply("renamed", {**sidecar(), "name": "shipper"}, VARIABLE, name="successor")
        self.api.delete("PodMutationPolicy", "renamed")
        wait_for(lambda: not self.operator.metrics().total("podmutator_pods", policy="renamed"))
        wait_for_counts(self.api, "successor", upToDate=1)
        self.check_rollouts()

    def check_that_it_works(self):
        self.apply("edited", sidecar("side:2"), VARIABLE)
        self.wait_rolled("edited", "side:2")
        self.apply("edited", sidecar("side:2"), VARIABLE, labels=[{"key": "tier", "value": "web"}])
        wait_for(lambda: self.pods("edited")[0].labels.get("tier") == "web")
        # Nothing can refuse it yet, but the running replicas remember the last valid generation.
        apply_policy(self.api, self.policy("mistyped", sidecar("side:2"), TYPO), ready=False)
        assert self.sidecars(self.new_pod("mistyped")) == ["side:1"]

    def check_that_it_recovers(self):
        def recovered():
            for each in self.api.list("PodMutationPolicy"):
                assert not condition(each, "InstallationIncomplete"), each.status
                assert "enforcedGeneration" in each.status and "changed" in each.status["pods"]
            assert len(self.api.list("ControllerRevision", OPERATOR_NAMESPACE)) >= len(self.APPS)
            return not self.lacking()
        wait_for(recovered)
        wait_for(lambda: all(each["metadata"].get("ownerReferences")
                             for each in operator_state(self.api)), "everything to have an owner")
        wait_for_validation(self.api)
        with pytest.raises(ApiError, match="readOnlyRootFileSystem"):
            self.api.apply(self.policy("edited", TYPO))


def test_it_works_under_the_old_manifests_and_recovers_under_the_new(cluster, last_release,
                                                                     this_commit):
    with Service() as service, StandInKubelet(cluster.api):
        operator = Operator(cluster, service.flag, *SHORT_LEASE, replicas=2)
        service.replicas, operator.program = operator.replicas, last_release.binary
        scene = Scene(cluster, operator)
        try:
            operator.start()
            scene.set_up_under_the_last_release()

            assert not cluster.api.find(CRD, TENANT_CRD)
            scene.restart_as(this_commit)
            scene.check_that_the_lacks_are_named()
            scene.check_that_it_rests()
            scene.check_that_a_leftover_waits_for_an_edit()
            scene.check_that_a_rename_rolls_nothing()
            scene.check_that_it_works()

            install_over(cluster, this_commit)
            scene.check_that_it_recovers()
            scene.restart_as(this_commit)
            assert scene.sidecars(scene.new_pod("mistyped")) == ["side:1"]
            scene.apply("renamed", sidecar("side:3"), VARIABLE, name="successor")
            scene.wait_rolled("renamed", "side:3", name="successor")
            scene.apply("mistyped")
            scene.check_rollouts()

            scene.restart_as(last_release)
            assert operator.metrics().total("podmutator_pods", coverage="upToDate") == 4
            scene.apply("edited", sidecar("side:2"), VARIABLE)
            wait_for(lambda: "tier" not in scene.pods("edited")[0].labels)
            scene.check_rollouts()
        except Exception:
            print("The end of the log:", operator.log[-8000:])
            raise
        finally:
            operator.stop()


def test_the_flag_for_tenants_waits_for_the_new_manifests(cluster, last_release, this_commit):
    def lacks():
        return condition(current_policy(api, "tier"), "InstallationIncomplete").get("message", "")
    api = cluster.api
    web = api.create(pod("web", cluster.add_namespace(NAMESPACE)))
    with Operator(cluster, TENANT_FLAG) as operator:
        apply_policy(api, policy("tier", labels=[{"key": "tier", "value": "web"}]))
        wait_for(lambda: TENANT_FLAG in lacks())

        install_over(cluster, this_commit)
        apply_policy(api, tenant_policy("team", NAMESPACE, labels=[{"key": "team"}]))
        wait_for(lambda: set(api.refresh(web).labels) == {"tier", "team"})
        wait_for(lambda: TENANT_FLAG not in lacks())

        # To the last release, a tenant's policy is one that has been deleted.
        operator.stop()
        operator.flags, operator.program = [], last_release.binary
        operator.start()
        wait_for(lambda: api.refresh(web).labels == {"tier": "web"})
