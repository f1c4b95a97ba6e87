"""The few fields on which a batch of pods and rules concentrates, so that they often meet.

Every field of the table takes its turn. With it come fields that the schema relates to it, or
some of a theme. So themes make known kinds of collision likelier, and hide no field.
"""

import re
from random import Random

from .schema import Field, Schema

Route = tuple[Field, ...]
# A tree of field names. What is said of `containers` holds for `initContainers` too.
Focus = dict[str, "Focus"]

# Each word is the end of a path.
THEMES = [theme.split() for theme in (
    "containers.resources.limits containers.resources.requests",
    "containers.resources.limits containers.resources.requests spec.resources.limits "
    "spec.resources.requests",
    "containers.resources spec.resources runtimeClassName os resizePolicy spec.restartPolicy",
    "containers.resources.claims resourceClaims spec.resources",
    "hostNetwork ports.hostPort ports.name ports.hostIP ports.protocol",
    "hostNetwork hostPID hostIPC hostUsers shareProcessNamespace sysctls procMount volumeDevices",
    "privileged allowPrivilegeEscalation capabilities.add mountPropagation procMount hostUsers",
    "runAsUser runAsNonRoot hostUsers capabilities seLinuxOptions sysctls",
    "seccompProfile appArmorProfile pod.metadata.annotations os",
    "os spec.securityContext containers.securityContext hostUsers stopSignal nodeSelector",
    "hostProcess hostNetwork os windowsOptions",
    "volumes volumeMounts volumeDevices persistentVolumeClaim ephemeral",
    "volumeMounts.readOnly volumeMounts.subPath volumes.configMap volumes.secret hostPath "
    "volumes.image recursiveReadOnly automountServiceAccountToken",
    "fileKeyRef emptyDir volumes env.value envFrom",
    "sleep spec.terminationGracePeriodSeconds lifecycle stopSignal os",
    "httpGet.host tcpSocket.host livenessProbe readinessProbe startupProbe",
    "containers.restartPolicy restartPolicyRules resizePolicy spec.restartPolicy readinessProbe",
    "dnsPolicy nameservers searches dnsConfig.options hostNetwork",
    "hostnameOverride setHostnameAsFQDN hostNetwork hostname subdomain hostAliases",
    "topologySpreadConstraints.matchLabelKeys topologySpreadConstraints.labelSelector.matchLabels "
    "topologySpreadConstraints.labelSelector.matchExpressions minDomains",
    "matchLabelKeys mismatchLabelKeys podAffinity podAntiAffinity",
    "runtimeClassName nodeSelector tolerations",
    "priorityClassName preemptionPolicy serviceAccountName imagePullSecrets "
    "automountServiceAccountToken serviceAccountToken",
    "nodeName schedulingGates readinessGates nodeSelector matchFields ownerReferences.controller",
    "env.value env.valueFrom.configMapKeyRef containers.args containers.command",
    "nodeSelectorTerms.matchExpressions nodeSelectorTerms.matchFields nodeName "
    "preferredDuringSchedulingIgnoredDuringExecution",
    "imagePullPolicy volumes.image imagePullSecrets volumeMounts",
)]
THEMED_SHARE = 0.75
MOST_NAMES = 4
MOST_ROUTES_FOR_A_NAME = 3


class Foci:
    def __init__(self, schema: Schema, seed: int):
        self._seed = seed
        self._routes = {
            ".".join(["pod", *(field.name for field in route)]): route for route in schema.routes()
            if not any(field.name in ("initContainers", "ephemeralContainers") for field in route)}
        self._turns = list(dict.fromkeys(route[-1] for route in self._routes.values()))
        Random(seed).shuffle(self._turns)
        self._themes = Random(seed).sample(THEMES, len(THEMES))

    def _ending_in(self, name: str) -> list[Route]:
        return [route for path, route in self._routes.items() if f".{path}".endswith(f".{name}")]

    def _related(self, route: Route, random: Random) -> list[Route]:
        """Siblings, namesakes, and fields near the top that the description mentions."""
        words = set(re.findall(r"\w+", route[-1].description.lower())) | {route[-1].name.lower()}
        siblings = [each for each in self._routes.values() if each[:-1] == route[:-1]]
        named = [each for each in self._routes.values()
                 if len(each) <= 4 and each[-1].name.lower() in words]
        return [*_some(random, siblings, 2), *_some(random, named, 2)]

    def _themed(self, number: int, random: Random) -> list[Route]:
        names = _some(random, self._themes[number % len(self._themes)], MOST_NAMES)
        return [route for name in names
                for route in _some(random, self._ending_in(name), MOST_ROUTES_FOR_A_NAME)]

    def draw(self, number: int) -> Focus:
        random = Random(f"{self._seed}/focus/{number}")
        field = self._turns[number % len(self._turns)]
        route = random.choice([each for each in self._routes.values() if each[-1] is field])
        themed = number < len(THEMES) or random.random() < THEMED_SHARE
        focus: Focus = {}
        for each in [route, *(self._themed(number, random) if themed
                              else self._related(route, random))]:
            branch = focus
            for step in each:
                branch = branch.setdefault(step.name, {})
        return focus


def _some(random: Random, population: list, most: int) -> list:
    return random.sample(population, min(most, len(population)))
