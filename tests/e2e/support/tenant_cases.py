"""Random pods, with policies of the cluster's and a tenant's, from so few words that they collide.

Every policy is valid. It selects its case's pods by a label, so many cases can be in force at once.
The label is "cluster" or "tenant", so a pod that lacks one of them meets only the other side.
"""

import collections
import copy
import random

from .builders import container, pod, policy
from .changes import FROM_MAP, required
from .computed_changes import cel
from .control_plane import ZONE
from .tenants import tenant_policy

Case = collections.namedtuple("Case", "cluster tenant pods")

# Each policy sets a label that starts so, to show that it matches.
WITNESS = "matched.example.com/"
# No request is spelled as a limit, so a request that equals its limit is the API server's work.
LIMITS, REQUESTS = ["500m", "1", "2"], ["100m", "700m"]
# No rule gives these defaults either.
DEFAULT_LIMIT, DEFAULT_REQUEST = "900m", "10m"
LIMIT_RANGE = {"limits": [{"type": "Pod", "max": {"cpu": "3"}},
                          {"type": "Container", "default": {"cpu": DEFAULT_LIMIT},
                           "defaultRequest": {"cpu": DEFAULT_REQUEST}}]}
KIB = 1024

WORDS = ["a", "b"]
KEYS = ["tier", "team"]
SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"
NOTES = ["note", "tier", SAFE_TO_EVICT]
NAMES = ["app", "proxy", "agent"]
IMAGES = ["app:1", "quay.io/app:2", "m.example/hub/app:1", "n.example/app:1"]
REGISTRIES = ["docker.io", "quay.io", "m.example", "m.example/hub", "n.example"]
VOLUMES = ["data", "cache", "certs"]
SOURCES = [{"emptyDir": {}}, {"emptyDir": {"sizeLimit": "5Gi"}}, {"hostPath": {"path": "/host"}},
           {"configMap": {"name": "settings"}}]
PATHS = ["/data", "/data/inner", "/certs"]
CONTAINER_PATHS = ["env[OPTS]", "env[*]", "args", "resources.limits.cpu", "resources", "ports",
                   "securityContext", "volumeMounts[/data]", "workingDir"]
POD_PATHS = ["tolerations[a]", "nodeSelector", "nodeSelector.disk", "dnsConfig", "affinity",
             "imagePullSecrets", "initContainers", "securityContext", "hostNetwork",
             "volumes[*].emptyDir.sizeLimit"]
CONDITIONS = ["has(object.spec.nodeSelector)", "!has(object.spec.dnsConfig)",
              "size(object.spec.containers) < 2", "!has(object.spec.initContainers)",
              'object.metadata.?labels.tier.orValue("") != "a"',
              'object.spec.containers.all(c, !c.image.startsWith("m."))',
              "object.spec.volumes.exists(v, has(v.emptyDir))",
              "object.spec.containers.exists(c, has(c.args))"]
CONTAINER_SELECTORS = [
    {"first": True}, {"names": ["app"]}, {"excludeNames": ["proxy"]}, {"types": ["Regular"]},
    {"types": ["Init", "Sidecar"]}, {"images": ["app:*", "m.*"]}, {"when": "has(container.args)"},
    {"when": "!container.resources.?limits.cpu.hasValue()"}]
VOLUME_SELECTORS = [{"types": ["emptyDir"]}, {"names": ["data"]},
                    {"when": "!has(volume.configMap)"}]
SELECTORS = [{"matchLabels": {"tier": "a"}},
             {"matchExpressions": [{"key": "tier", "operator": "DoesNotExist"}]}]
TESTS = [{"images": ["app:*", "quay.io/*"]}, {"images": ["m.*", "n.*"]},
         {"volumeTypes": ["hostPath"]}, {"volumeTypes": ["emptyDir"]},
         {"serviceAccounts": ["default"]}, *({"when": each} for each in CONDITIONS),
         *({key: each} for key in ("podSelector", "annotationSelector") for each in SELECTORS)]
COMPUTED_PARTS = [
    {"container": {"env": [{"name": "OPTS", "value": cel('"-" + container.name')}]}},
    {"container": {"env": [{"name": "IMAGE", "value": cel("container.image")}]}},
    {"container": {"args": cel('container.?args.orValue([]) + ["--more"]')}},
    {"container": {"workingDir": cel('"/" + container.resources.limits.cpu')}},
    {"pod": {"activeDeadlineSeconds": cel("size(object.spec.containers) * 1000")}},
    {"pod": {"nodeSelector": {"disk": cel('object.metadata.?labels.tier.orValue("none")')}}}]
COMPUTED_VALUES = ["string(size(object.spec.containers))", "object.metadata.labels.tier",
                   "string(has(object.spec.nodeSelector))"]


def witness(manifest):
    return f"{WITNESS}{manifest['kind']}.{manifest['metadata']['name']}"


def placed(manifest, namespace, without=None):
    """A case's pod in this namespace, perhaps without one side's label."""
    labels = {key: value for key, value in manifest["metadata"]["labels"].items() if key != without}
    return {**manifest,
            "metadata": {**manifest["metadata"], "namespace": namespace, "labels": labels}}


class Dice(random.Random):
    def chance(self, share):
        return self.random() < share

    def some(self, share, **members):
        return {key: value for key, value in members.items() if self.chance(share)}

    def few(self, choices, least=1):
        return self.sample(choices, self.randint(least, 2))

    def one_or_two(self, members):
        return dict(self.few(list(members.items())))

    def value(self):
        return "x" * self.choice([KIB, 60 * KIB]) if self.chance(0.05) else self.choice(WORDS)

    def volumes(self):
        return [{"name": name, **self.choice(SOURCES)} for name in self.few(VOLUMES)]

    def mounts(self, volumes):
        return [{"name": volume["name"], "mountPath": path, **self.some(0.3, readOnly=True)}
                for volume, path in zip(volumes, self.sample(PATHS, 2))]

    def container_fields(self):
        return {
            "env": [{"name": self.choice(["OPTS", "OPTS", "TZ"]),
                     **(FROM_MAP if self.chance(0.15) else {"value": "-" + self.value()})}],
            "args": ["--" + self.choice(WORDS)],
            "resources": self.choice([{"limits": {"cpu": each}} for each in LIMITS]
                                     + [{"requests": {"cpu": each}} for each in REQUESTS]),
            "ports": [{"containerPort": self.choice([80, 81]), **self.some(0.5, name="http")}],
            "securityContext": self.choice([
                {"privileged": True}, {"allowPrivilegeEscalation": False}, {"runAsUser": 0},
                {"runAsNonRoot": True}, {"capabilities": {"drop": ["ALL"]}}])}

    def pod_fields(self):
        word = self.choice(WORDS)
        return {"nodeSelector": {self.choice(["disk", "pool"]): word}, "affinity": required(word),
                "tolerations": [{"key": word, "operator": "Exists"}],
                "dnsConfig": {"searches": [word + ".example"]},
                "imagePullSecrets": [{"name": word}],
                "securityContext": self.choice([{"runAsUser": 1000}, {"runAsNonRoot": True}]),
                **self.some(0.2, hostNetwork=True)}

    def container(self, name, volumes):
        return container(name, self.choice(IMAGES), **self.some(0.35, **self.container_fields()),
                         **self.some(0.6 * bool(volumes), volumeMounts=self.mounts(volumes)))

    def pod(self, name, case):
        volumes, names = self.volumes(), self.sample([*NAMES, "web", "setup"], 3)
        annotations = {key: self.choice(WORDS) for key in self.few(NOTES, 0)}
        containers = [self.container(each, volumes) for each in names[:self.randint(1, 2)]]
        # These leave room for only some of the rules, or for only a part of the record.
        if self.chance(0.06):
            annotations["ballast"] = "x" * (self.choice([128, 256]) * KIB - self.randint(200, 2500))
        elif self.chance(0.01):
            containers[0]["command"] = ["x" * (1536 * KIB - self.randint(3 * KIB, 8 * KIB))]
        labels = {"cluster": case, "tenant": case,
                  **{key: self.choice(WORDS) for key in self.few(KEYS, 0)}}
        return pod(name, None, labels, annotations, containers=containers, volumes=volumes,
                   **self.some(0.3, initContainers=[self.container(names[2], volumes)],
                               **self.pod_fields()))

    def selector(self):
        return self.some(0.35, containerSelector=self.choice(CONTAINER_SELECTORS))

    def injection(self):
        volumes = self.volumes()[:1]
        return {"volumes": volumes, "volumeMounts": self.mounts(volumes), **self.selector(),
                **self.some(0.3, safeToEvict="configMap" not in volumes[0])}

    def overlay(self):
        volumes = self.volumes()[:self.chance(0.3)]
        added = self.container(self.choice(NAMES), volumes)
        part = self.choice([
            *[{"container": self.one_or_two(self.container_fields()), **self.selector()}] * 4,
            *[{"pod": self.one_or_two(self.pod_fields())}] * 2, *self.sample(COMPUTED_PARTS, 2),
            {"container": {"image": self.choice(IMAGES)}, **self.selector()},
            {"pod": {"containers": [added], "volumes": volumes}},
            {"pod": {"initContainers": [{**added, **self.some(0.5, restartPolicy="Always")}],
                     "volumes": volumes}},
            {"volume": {"emptyDir": self.one_or_two({"sizeLimit": self.choice(["1Gi", "2Gi"]),
                                                     "medium": "Memory"})},
             **self.some(0.5, volumeSelector=self.choice(VOLUME_SELECTORS), safeToEvict=True)}])
        return {**part,
                "onConflict": self.choice(["Keep", "Overwrite", "Overwrite", "Append", "Prepend"])}

    def removal(self):
        return self.choice([
            *[{"containerFields": self.few(CONTAINER_PATHS), **self.selector()}] * 2,
            *[{"podFields": self.few(POD_PATHS)}] * 2, {"serviceAccountToken": True},
            {"volumeSelector": self.choice([*VOLUME_SELECTORS, {"types": ["hostPath"]}])}])

    def rewrite(self):
        return {"from": self.choice([*REGISTRIES, "*"]), "to": self.choice(REGISTRIES[1:]),
                **self.some(0.3, pullSecret=self.choice(WORDS)), **self.selector()}

    def scheduler_rule(self):
        return {"schedulerName": self.choice(WORDS),
                **self.some(0.3, podSelector=self.choice(SELECTORS))}

    def transfer(self):
        source, key = self.choice([("Node", ZONE), ("Namespace", "team"), ("Workload", "tier")])
        return {"source": source, "sourceKey": key, "targetKey": self.choice(KEYS),
                **self.some(0.4, targetType="Annotation", onConflict="Overwrite")}

    def key_rule(self, key, value, *on_conflict):
        given = ({"valueExpression": self.choice(COMPUTED_VALUES)} if self.chance(0.15)
                 else {"value": value})
        return {"key": key, **given, "onConflict": self.choice(on_conflict), **self.condition()}

    def condition(self):
        return self.some(0.12, when=self.choice(CONDITIONS))

    def rules(self, make, *counts):
        return [{"name": f"r{number}", **make(), **self.condition()}
                for number in range(self.choice(counts))]

    def spec(self, side, case, priorities):
        test = self.choice(TESTS)
        match = copy.deepcopy(self.choice([{}, {}, {}, {}, test, test, {"exclude": [test]}]))
        match.setdefault("podSelector", {}).setdefault("matchLabels", {})[side] = case
        return dict(
            match=match, priority=self.choice(priorities), **self.some(0.06, mode="Audit"),
            overlays=self.rules(self.overlay, 0, 1, 2, 3),
            volumeInjections=self.rules(self.injection, 0, 0, 1),
            removals=self.rules(self.removal, 0, 0, 1, 1, 2),
            imageRewrites=self.rules(self.rewrite, 0, 0, 1, 2),
            schedulerRules=self.rules(self.scheduler_rule, 0, 0, 0, 1),
            labelTransfers=self.rules(self.transfer, 0, 0, 0, 1),
            labels=[self.key_rule(key, self.choice(WORDS), "Keep", "Overwrite")
                    for key in KEYS if self.chance(0.3)],
            annotations=[self.key_rule(key, self.value(), "Keep", "Overwrite", "Append")
                         for key in NOTES if self.chance(0.25)])

    def case(self, name, namespace, pods):
        """The tenant's policies are named like the cluster's. The pods have no namespace."""
        cluster = [policy(f"{name}-{number}", **self.spec("cluster", name, [-5, 0, 1]))
                   for number in range(self.randint(1, 3))]
        tenant = [tenant_policy(f"{name}-{number}", namespace,
                                **self.spec("tenant", name, [0, 2**31 - 1]))
                  for number in range(self.randint(1, 2))]
        for each in cluster + tenant:
            each["spec"]["labels"].append({"key": witness(each)})
        return Case(cluster, tenant,
                    [self.pod(f"{name}-pod{number}", name) for number in range(pods)])
