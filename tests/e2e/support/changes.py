"""Random removals, rewrites and joins, and pods for them, from so few words that they collide."""

import copy
import random

from .builders import container, pod, policy

RULE_LISTS = ("removals", "overlays", "imageRewrites")
IMAGES = ["app:1", "team/app", "quay.io/app:2", "m.example/hub/old/app"]
FROM_MAP = {"valueFrom": {"configMapKeyRef": {"name": "options", "key": "java"}}}
CONTAINER_PATHS = ["env[DEBUG]", "env[*]", "env[OPTS]", "args", "args[--own]",
                   "resources.limits.cpu", "resources.limits", "volumeMounts[/scratch]"]
POD_PATHS = ["tolerations", "tolerations[own]", "nodeSelector", "nodeSelector.disk", "dnsConfig",
             "affinity", "imagePullSecrets", "initContainers", "volumes[*].emptyDir.sizeLimit"]
CONTAINER_SELECTORS = [{}, {}, {}, {"first": True}, {"names": ["c0"]}, {"types": ["Regular"]},
                       {"images": ["app*"]}, {"excludeNames": ["c1"]}]
MATCHES = [{}, {}, {}, {"images": ["app:*", "team/*"]}, {"volumeTypes": ["hostPath"]}]


def required(*keys):
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
        "nodeSelectorTerms": [{"matchExpressions": [{"key": key, "operator": "Exists"}]}
                              for key in keys]}}}


class Changes(random.Random):
    def some(self, **members):
        """About half of them."""
        return {key: value for key, value in members.items() if self.random() < 0.5}

    def few(self, choices):
        return self.sample(choices, self.randint(1, 2))

    def own_container(self, name, volumes):
        options = self.choice([{"value": "-own"}, FROM_MAP])
        return container(name, self.choice(IMAGES), **self.some(
            env=self.few([{"name": "OPTS", **options}, {"name": "DEBUG", "value": "1"}]),
            args=["--own", "x"], resources={"limits": {"cpu": "1", "memory": "1Gi"}},
            volumeMounts=[{"name": each["name"], "mountPath": "/" + each["name"]}
                          for each in volumes]))

    def pod(self, namespace):
        volumes = self.few([{"name": "scratch", "emptyDir": self.some(sizeLimit="5Gi")},
                            {"name": "host", "hostPath": {"path": "/host"}}])
        return pod("pod", namespace, schedulerName="none", volumes=volumes, containers=[
            self.own_container(f"c{number}", volumes) for number in range(self.randint(1, 2))
        ], **self.some(
            initContainers=[self.own_container("init", volumes)], nodeSelector={"disk": "own"},
            tolerations=[{"key": "own", "operator": "Exists"}], affinity=required("own"),
            dnsConfig={"searches": ["own.example"]}, imagePullSecrets=[{"name": "own"}]))

    def removal(self):
        return self.choice([
            {"containerFields": self.few(CONTAINER_PATHS),
             "containerSelector": self.choice(CONTAINER_SELECTORS)},
            {"containerFields": self.few(CONTAINER_PATHS)}, {"podFields": self.few(POD_PATHS)},
            {"volumeSelector": {"types": self.few(["hostPath", "emptyDir"])}},
            {"serviceAccountToken": True}])

    def overlay(self):
        word = self.choice("ab")
        part = self.choice([
            {"container": {"env": [{"name": "OPTS", "value": "-" + word}]}},
            {"container": {"env": [{"name": "OPTS", "value": "-" + word}], "args": ["--" + word]}},
            {"container": {"resources": {"limits": {"cpu": "2"}}}},
            {"pod": {"dnsConfig": {"searches": [word + ".example"]}, "affinity": required(word)}},
            {"pod": {"tolerations": [{"key": word, "operator": "Exists"}],
                     "nodeSelector": {"disk": word}}},
            {"pod": {"containers": [container("agent", self.choice(IMAGES), args=["--own"],
                                              resources={"limits": {"cpu": "3"}})]}},
            {"pod": {"volumes": [{"name": word, "emptyDir": {}}]},
             "container": {"volumeMounts": [{"name": word, "mountPath": "/" + word}]}},
            {"volume": {"emptyDir": {"sizeLimit": self.choice(["1Gi", "2Gi"])}}}])
        return {**part, "containerSelector": self.choice(CONTAINER_SELECTORS),
                "onConflict": self.choice(["Keep", "Overwrite", "Append", "Append", "Prepend"])}

    def rewrite(self):
        return {"from": self.choice(["docker.io", "*", "quay.io", "m.example/hub/old"]),
                "to": self.choice(["m.example/hub", "n.example"]), **self.some(
                    pullSecret="mirror", containerSelector=self.choice(CONTAINER_SELECTORS))}

    def rule(self, kind):
        made = dict(zip(RULE_LISTS, (self.removal, self.overlay, self.rewrite)))[kind]()
        return copy.deepcopy({"name": f"rule-{self.getrandbits(16)}", **made})

    def spec_policy(self, name):
        return policy(name, self.choice(MATCHES), priority=self.randint(0, 2), **{
            kind: [self.rule(kind) for _ in range(self.randint(0, most))]
            for kind, most in zip(RULE_LISTS, (1, 2, 1))})

    def edited(self, policies):
        policies = copy.deepcopy(policies)
        spec, other = (each["spec"] for each in self.sample(policies, 2))
        kind = self.choice(RULE_LISTS)
        rules = spec[kind]
        way = self.choice(["rename", "priority", "match", "add"] +
                          ["move", "remove", "member", "member", "member"] * bool(rules))
        if way == "rename":
            self.choice(policies)["metadata"]["name"] += "x"
        elif way == "priority":
            spec["priority"] = self.randint(-1, 3)
        elif way == "match":
            spec["match"] = self.choice(MATCHES)
        elif way == "add":
            rules.append(self.rule(kind))
        elif way == "member":
            self.choice(rules).update([self.choice(list(self.rule(kind).items()))])
        else:
            rule = rules.pop(self.randrange(len(rules)))
            other[kind] += [rule] * (way == "move")
        return policies
