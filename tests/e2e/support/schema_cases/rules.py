"""Random policies. An overlay or an injection is cut from a template that the server accepts."""

from . import pools
from .drawing import Drawing
from .focus import Focus
from .repair import repair
from .server import Server
from .trees import CONTAINER_LISTS, Json

MOST_DRAWS = 4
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
    {"names": ["app"]}, {"names": ["*p*"]}, {"excludeNames": ["app"]}, {"images": ["*/app:*"]}]


class Rules:
    def __init__(self, drawing: Drawing, server: Server, focus: Focus):
        self._drawing = drawing
        self._server = server
        self._focus = focus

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

    def _overlay(self) -> Json | None:
        drawing = self._drawing
        added = drawing.random.sample(pools.CONTAINER_NAMES[3:], drawing.pick([0, 0, 0, 1, 1, 2]))
        spec, container = self._donor(self._focus, added)
        if added and "os" not in spec and drawing.chance(0.5):
            drawing.harden(spec, whole_pod=False)
        if added and drawing.chance(0.6):
            container = {}
        if drawing.chance(0.9):
            container.pop("image", None)
        on_conflict = drawing.pick(["Keep", "Overwrite"])
        parts = {name: self._cut(part, REFUSED | (REFUSED_UNDER_KEEP[name] if on_conflict == "Keep"
                                                  else set()))
                 for name, part in (("pod", spec), ("container", container))}
        parts = {name: part for name, part in parts.items() if part}
        return {"onConflict": on_conflict, **parts, **self._selector()} if parts else None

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
        wanted = drawing.pick([0, 0, 1] if "volumeInjections" in spec else [1, 1, 1, 1, 2])
        drawn = filter(None, (self._overlay() for _ in range(wanted * MOST_DRAWS)))
        spec["overlays"] = [{"name": f"overlay-{number}", **rule}
                            for number, rule in zip(range(wanted), drawn)]
        if drawing.chance(0.08):
            spec["schedulerRules"] = [{"name": "scheduler", "schedulerName": "ours", **drawing.pick(
                [{}, {"storageDrivers": pools.BY_NAME["driver"]},
                 {"podSelector": {"matchLabels": {"app": "a"}}}])}]
        if drawing.chance(0.03):
            spec["mode"] = "Audit"
        return spec

    def policies(self) -> list[Json]:
        """The specs, without `match`, of the policies that will meet a pod together."""
        drawing = self._drawing
        specs = [self._policy() for _ in range(drawing.pick([1, 1, 1, 1, 1, 2, 2, 3]))]
        if drawing.chance(0.03):
            specs.append({"annotations": self._keys(pools.GUARDED_ANNOTATIONS, "Overwrite")})
        return specs
