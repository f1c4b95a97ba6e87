"""Random policies. An overlay or an injection is cut from a template that the server accepts."""

from collections.abc import Callable

from . import pools
from .drawing import Drawing
from .expressions import Expressions
from .focus import Focus
from .merge import JOINS
from .pods import Pod
from .removals import draw_path
from .repair import repair
from .selection import source_of
from .server import Server
from .trees import CONTAINER_LISTS, Json, containers

MOST_DRAWS = 4
CONSTANT_SHARE = 0.35
DONOR = "donor"
# docs/overlays.md, "What is refused".
REFUSED = {"automountServiceAccountToken", "priority", "preemptionPolicy", "overhead",
           "serviceAccount", "name"}
REFUSED_UNDER_KEEP = {
    "pod": {"dnsPolicy", "enableServiceLinks", "restartPolicy", "schedulerName",
            "serviceAccountName", "terminationGracePeriodSeconds"},
    "container": {"imagePullPolicy", "terminationMessagePath", "terminationMessagePolicy"}}
CONTAINER_SELECTORS = [
    {"types": ["Regular"]}, {"types": ["Regular", "Sidecar"]}, {"types": ["Init", "Sidecar"]},
    {"names": ["app"]}, {"names": ["*p*"]}, {"excludeNames": ["app"]}, {"images": ["*/app:*"]},
    {"images": ["mirror.*"]}, {"first": True}, {"first": True, "excludeNames": ["app"]},
    {"first": True, "images": ["example.com/*"]}]
VOLUME_SELECTORS = [{}, {"names": ["data"]}, {"names": ["c*"]}, {"names": ["*"]}]
# Most test something that rules change.
MATCH_TESTS = [
    {"images": ["example.com/*"]}, {"images": ["nginx", "*/app:*"]}, {"images": ["mirror.*"]},
    {"volumeTypes": ["emptyDir", "secret"]}, {"volumeTypes": ["configMap", "hostPath", "image"]},
    {"volumeTypes": ["persistentVolumeClaim", "projected"]}, {"serviceAccounts": ["default"]},
    {"serviceAccounts": ["plain", "*-secrets"]}, {"podSelector": {"matchLabels": {"app": "a"}}},
    {"annotationSelector": {"matchLabels": {"note": "a"}}}, {"workloadKinds": ["Pod"]},
    {"workloadSelector": {"matchLabels": {"tier": "a"}}}]


def _named(name: str, draw: Callable[[], Json | None], wanted: int) -> list[Json]:
    drawn = filter(None, (draw() for _ in range(wanted * MOST_DRAWS)))
    return [{"name": f"{name}-{number}", **rule} for number, rule in zip(range(wanted), drawn)]


class Rules:
    def __init__(self, drawing: Drawing, server: Server, focus: Focus, pods: list[Pod]):
        self._drawing = drawing
        self._server = server
        self._focus = focus
        self._pods = pods

    def _donor(self, focus: Focus, added: list[str]) -> tuple[Json, Json]:
        """A valid spec without its first container, and that container."""
        for _ in range(MOST_DRAWS):
            template = {**self._drawing.template(focus, [DONOR, *added]), "metadata": {}}
            if repair(self._drawing, template, self._server.template):
                return template["spec"], template["spec"]["containers"].pop(0)
        return {}, {}

    def _selector(self) -> Json:
        drawing = self._drawing
        return {"containerSelector": drawing.pick(CONTAINER_SELECTORS)} if drawing.chance(
            0.3) else {}

    def _cut(self, part: Json, refused: set[str]) -> Json:
        """Some members go, so that the rule counts on the pod for what the donor had."""
        return {name: value for name, value in part.items() if name not in refused and value != []
                and (name in CONTAINER_LISTS or self._drawing.chance(0.85))}

    def _on_conflict(self) -> Json:
        drawing = self._drawing
        settings = {"onConflict": drawing.pick(["Keep", "Overwrite", "Overwrite", *JOINS])}
        if settings["onConflict"] in JOINS and drawing.chance(0.4):
            settings["separator"] = drawing.pick([",", ":", ""])
        return settings

    def _overlay(self) -> Json | None:
        drawing = self._drawing
        added = drawing.random.sample(pools.CONTAINER_NAMES[3:], drawing.pick([0, 0, 0, 1, 1, 2]))
        spec, container = self._donor(self._focus, added)
        if added and "os" not in spec and drawing.chance(0.5):
            drawing.harden(spec, whole_pod=False)
        if added and drawing.chance(0.6):
            container = {}
        if drawing.chance(0.85):
            container.pop("image", None)
        settings = self._on_conflict()
        overwrites = settings["onConflict"] == "Overwrite"
        parts = {name: self._cut(part,
                                 REFUSED | (set() if overwrites else REFUSED_UNDER_KEEP[name]))
                 for name, part in (("pod", spec), ("container", container))}
        parts = {name: part for name, part in parts.items() if part}
        if "volumes" in parts.get("pod", {}) and drawing.chance(0.3):
            settings["safeToEvict"] = True
        return {**settings, **parts, **self._selector()} if parts else None

    def _some_spec(self) -> Json:
        """Mostly that of a pod which the rule will meet, with or without the server's additions."""
        drawing = self._drawing
        if not self._pods or drawing.chance(0.15):
            return drawing.template(self._focus, pools.CONTAINER_NAMES[:2])["spec"]
        pod = drawing.pick(self._pods)
        return (pod.without_us if drawing.chance(0.15) else pod.manifest)["spec"]

    def _volume_overlay(self) -> Json | None:
        """It has no dry run, so it may as well be one that the server would refuse."""
        drawing = self._drawing
        if not (volumes := self._some_spec().get("volumes")):
            return None
        source = source_of(drawing.pick(volumes))
        field = drawing.schema.types["Volume"][source]
        given = drawing.value(field, dict.fromkeys(drawing.schema.types[field.type], {}))
        rule = {"onConflict": drawing.pick(["Keep", "Overwrite", "Overwrite", "Append"]),
                "volume": {source: self._cut(given, set()) or given}}
        if drawing.chance(0.5):
            rule["volumeSelector"] = {**drawing.pick(VOLUME_SELECTORS), "types": [source]}
        if drawing.chance(0.3):
            rule["safeToEvict"] = True
        return rule

    def _paths(self, type_name: str, values: list[Json], focus: Focus) -> list[str]:
        drawing = self._drawing
        drawn = (draw_path(drawing, type_name, drawing.pick(values), focus)
                 for _ in range(drawing.pick([1, 1, 2, 3])))
        return list(dict.fromkeys(filter(None, drawn)))

    def _removal(self) -> Json | None:
        drawing = self._drawing
        spec, focus = self._some_spec(), self._focus.get("spec", {})
        rule: Json = {}
        if drawing.chance(0.65 if "containers" in focus else 0.2) and (
                paths := self._paths("Container", list(containers(spec)),
                                     focus.get("containers", {}))):
            rule = {"containerFields": paths, **self._selector()}
        if drawing.chance(0.2 if rule else 0.7) and (
                paths := self._paths("PodSpec", [spec], focus)):
            rule["podFields"] = paths
        if spec.get("volumes") and drawing.chance(0.3):
            rule["volumeSelector"] = drawing.pick(
                [drawing.pick(VOLUME_SELECTORS), {"types": [source_of(spec["volumes"][0])]}])
        if drawing.chance(0.12):
            rule["serviceAccountToken"] = True
        return rule or None

    def _rewrite(self) -> Json | None:
        drawing = self._drawing
        rule = {"from": drawing.pick(pools.REWRITE_SOURCES),
                "to": drawing.pick(pools.REWRITE_TARGETS), **self._selector()}
        if drawing.chance(0.4):
            rule["pullSecret"] = drawing.pick(pools.WORDS)
        return rule if rule["from"] != rule["to"] else None

    def _match(self) -> Json:
        drawing = self._drawing
        tests = drawing.random.sample(MATCH_TESTS, 3)
        return drawing.pick([tests[0], tests[0], {"anyOf": tests}, {"exclude": tests[:1]},
                             {"anyOf": tests[:2], "exclude": tests[2:]}])

    def _injection(self) -> Json | None:
        spec_focus = self._focus.get("spec", {})
        spec, container = self._donor({"spec": {
            "volumes": spec_focus.get("volumes", {}),
            "containers": {"volumeMounts": spec_focus.get("containers", {}).get("volumeMounts", {})}
        }}, [])
        if not spec.get("volumes"):
            return None
        return {"volumes": spec["volumes"], "volumeMounts": container.get("volumeMounts", []),
                "safeToEvict": self._drawing.chance(0.2), **self._selector()}

    def _keys(self, pool: dict[str, list[str]], *on_conflict: str) -> list[Json]:
        return [{"key": key, "value": value, "onConflict": self._drawing.pick(on_conflict)}
                for key, value in self._drawing.entries(pool).items()
                if value and "," not in value]

    def _metadata_rules(self) -> Json:
        drawing = self._drawing
        rules: Json = {}
        if drawing.chance(0.6 if "matchLabelKeys" in repr(self._focus) else 0.15):
            rules["labels"] = self._keys(pools.LABELS, "Keep", "Overwrite")
        if drawing.chance(0.15):
            rules["annotations"] = self._keys(pools.PLAIN_ANNOTATIONS, "Keep", "Overwrite")
        elif drawing.chance(0.05):
            rules["annotations"] = self._keys({"note": pools.WORDS}, "Append")
        if drawing.chance(0.08):
            rules["labelTransfers"] = [{
                "name": "transfer", "source": "Namespace", "sourceKey": "tier",
                "targetKey": drawing.pick(pools.LABEL_KEYS),
                "onConflict": drawing.pick(["Keep", "Overwrite"])}]
        return rules

    def _policy(self) -> Json:
        drawing = self._drawing
        spec = {"priority": drawing.pick([0, 1]), **self._metadata_rules()}
        has_volumes = "olume" in repr(self._focus)
        if drawing.chance(0.25 if has_volumes else 0.05) and (rule := self._injection()):
            spec["volumeInjections"] = [{"name": "injection", **rule}]
        spec["removals"] = _named("removal", self._removal, drawing.pick([0, 0, 0, 0, 1, 1, 2]))
        if drawing.chance(0.6 if "image" in repr(self._focus) else 0.15):
            spec["imageRewrites"] = _named("rewrite", self._rewrite, drawing.pick([1, 2, 3]))
        has_rules = any(map(spec.get, ("volumeInjections", "removals", "imageRewrites")))
        spec["overlays"] = _named("overlay", self._overlay,
                                  drawing.pick([0, 1] if has_rules else [1, 1, 1, 2]))
        if drawing.chance(0.35 if has_volumes else 0.03):
            spec["overlays"] += _named("volumes", self._volume_overlay, 1)
        if drawing.chance(0.2):
            spec["match"] = self._match()
        if drawing.chance(0.08):
            spec["schedulerRules"] = [{"name": "scheduler", "schedulerName": "ours", **drawing.pick(
                [{}, {"storageDrivers": pools.BY_NAME["driver"]},
                 {"podSelector": {"matchLabels": {"app": "a"}}}])}]
        if drawing.chance(0.03):
            spec["mode"] = "Audit"
        return {name: value for name, value in spec.items() if value != []}

    def policies(self) -> list[Json]:
        """The specs of the policies that will meet a pod together."""
        drawing = self._drawing
        specs = [self._policy() for _ in range(drawing.pick([1, 1, 1, 1, 2, 2, 2, 3]))]
        if drawing.chance(0.03):
            specs.append({"annotations": self._keys(pools.GUARDED_ANNOTATIONS, "Overwrite")})
        if drawing.chance(CONSTANT_SHARE):
            return specs
        return list(map(Expressions(drawing, is_literal=drawing.chance(0.3)).policy, specs))
