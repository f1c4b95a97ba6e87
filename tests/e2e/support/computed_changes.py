"""Random rules with expressions, among those of changes.py. Most read what some rule changes."""

from .changes import CONTAINER_SELECTORS, Changes

# A namespace's annotations, as its pods are created and afterwards.
INPUTS = {"word": "one", "size": "2", "on": "yes"}
LATER_INPUTS = {"word": "two", "size": "3"}
VARIABLES = {
    "word": ["namespaceObject.metadata.annotations.word", '"fixed"', "object.metadata.namespace"],
    "size": ["int(namespaceObject.metadata.annotations.size)", "size(object.spec.containers) + 3"]}
OF_THE_POD = ["has(object.spec.nodeSelector)", "!has(object.spec.dnsConfig)",
              "object.spec.terminationGracePeriodSeconds == 30", "size(object.spec.containers) < 2",
              "object.spec.containers.exists(c, c.resources.?limits.cpu.hasValue())"]
CONDITIONS = [*OF_THE_POD, *['"on" in namespaceObject.metadata.annotations'] * 2]
OF_A_CONTAINER = ['container.name != "c1"', "container.resources.?limits.memory.hasValue()",
                  "!has(container.workingDir)", "has(container.args)"]


def cel(expression):
    return {"$cel": expression}


WORD = cel("variables.word")
PARTS = [
    {"container": {"env": [{"name": "OPTS", "value": cel('"-" + variables.word')}]}},
    {"container": {"env": [cel('{"name": "OWNER", "value": container.name + variables.word}')]}},
    {"container": {"args": cel('container.?args.orValue([]) + ["--" + variables.word]')}},
    {"container": {"workingDir": cel('"/" + variables.word')}},
    {"container": {"resources": {"limits": {"memory": cel(
        "container.resources.?limits.memory.optMap(m, quantity(m).add(quantity(m)))")}}}},
    {"container": {"resources": {"limits": {"cpu": cel("variables.size")}}}},
    {"pod": {"nodeSelector": {"disk": WORD}}},
    {"pod": {"dnsConfig": {"searches": [cel('variables.word + ".example"')]}}},
    {"pod": {"tolerations": [{"key": WORD, "operator": "Exists"}]}},
    {"pod": {"activeDeadlineSeconds": cel("object.spec.terminationGracePeriodSeconds * 2")}},
    {"pod": {"terminationGracePeriodSeconds": cel(
        "object.spec.terminationGracePeriodSeconds * variables.size")}},
    {"pod": {"containers": [{"name": "agent", "image": cel('"agent:" + variables.word')}]}},
    {"pod": {"volumes": [{"name": "config", "configMap": {"name": WORD}}]},
     "container": {"volumeMounts": [{"name": "config", "mountPath": "/config",
                                     "subPath": cel("container.name")}]}},
    {"volume": {"emptyDir": {"sizeLimit": cel('string(variables.size) + "Gi"')}}}]


class ComputedChanges(Changes):
    def overlay(self):
        if self.random() < 0.25:
            return super().overlay()
        return {**self.choice(PARTS), "containerSelector": self.choice(CONTAINER_SELECTORS),
                "onConflict": self.choice(["Keep", "Overwrite", "Overwrite", "Append"])}

    def rule(self, kind):
        made = super().rule(kind)
        if self.random() < 0.3:
            made["when"] = self.choice(CONDITIONS)
        if "containerSelector" in made and self.random() < 0.2:
            made["containerSelector"]["when"] = self.choice(OF_A_CONTAINER)
        return made

    def variables(self):
        return [{"name": name, "expression": self.choice(choices)}
                for name, choices in VARIABLES.items()]

    def spec_policy(self, name):
        made = super().spec_policy(name)
        made["spec"]["overlays"].append(self.rule("overlays"))
        made["spec"]["variables"] = self.variables()
        if self.random() < 0.2:
            made["spec"]["match"] = {"when": self.choice(OF_THE_POD)}
        return made

    def edited(self, policies):
        if self.random() < 0.75:
            return super().edited(policies)
        chosen = self.choice(policies)
        return [{**each, "spec": {**each["spec"], "variables": self.variables()}}
                if each is chosen else each for each in policies]
