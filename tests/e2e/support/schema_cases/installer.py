"""Puts many sets of policies in force at once. A pod chooses its set by a label."""

import itertools
from collections import Counter
from concurrent.futures import Executor
from dataclasses import dataclass, replace

from ..api import Api, ApiError
from ..builders import policy
from ..policies import condition, wait_for_webhooks
from ..waiting import wait_for
from .holes import has_expressions, has_idle_rule, twin
from .schema import Schema
from .trees import Json, clone

CHOICE = "example.com/policies"
KIND = "PodMutationPolicy"


@dataclass(frozen=True)
class PolicySet:
    label: str
    specs: dict[str, Json]  # Of those that are in force, by name.
    refusals: tuple[str | None, ...]  # For each that was wanted.
    twin: "PolicySet | None" = None  # The same with constants.

    @property
    def wrong_refusal(self) -> str | None:
        """Of a policy whose twin was accepted."""
        pairs = zip(self.refusals, self.twin.refusals if self.twin else ())
        return next((ours for ours, twins in pairs if ours and not twins), None)


class Installer:
    """`refusals` counts why policies weren't put in force."""

    def __init__(self, api: Api, schema: Schema, executor: Executor):
        self._api = api
        self._schema = schema
        self._executor = executor
        self._batches = itertools.count()
        self._registration = None
        self.refusals: Counter[str] = Counter()

    def _create(self, batch: str, label: str, name: str, spec: Json) -> str | None:
        match = clone(spec.get("match", {}))
        match.setdefault("podSelector", {}).setdefault("matchLabels", {})[CHOICE] = label
        manifest = policy(name, **{**spec, "match": match})
        manifest["metadata"]["labels"] = {"batch": batch}
        try:
            self._api.create(manifest)
        except ApiError as error:
            if error.code not in (400, 422):
                raise
            return error.message.partition("is invalid: ")[2] or error.message
        return None

    def _verdicts(self, batch: str, count: int) -> dict[str, Json]:
        def judged() -> list[dict[str, Json]]:
            verdicts = {each.name: condition(each, "Ready") for each in self._api.list(
                KIND, labelSelector=f"batch={batch}", resourceVersion="0")}
            assert len(verdicts) == count
            for ready in verdicts.values():
                assert ready.get("status") == "True" or ready.get("reason") == "Invalid", ready
            return [verdicts]
        return wait_for(judged, "a verdict on each policy")[0]

    def _await_registration(self) -> None:
        found = self._api.find("MutatingWebhookConfiguration", "podmutator") or {}
        if found.get("webhooks") != self._registration:
            self._registration = found.get("webhooks")
            wait_for_webhooks(self._api)

    def _install(self, sets: list[list[Json]]) -> list[PolicySet]:
        batch = f"b{next(self._batches)}"
        named = {f"{batch}-{number}": {f"{batch}-{number}-{position}": spec
                                       for position, spec in enumerate(specs)}
                 for number, specs in enumerate(sets)}
        errors = dict(self._executor.map(lambda each: (each[1], self._create(batch, *each)), [
            (label, name, spec) for label, specs in named.items() for name, spec in specs.items()]))
        self._api.delete(KIND, labelSelector=f"batch!={batch}")
        verdicts = self._verdicts(batch, list(errors.values()).count(None))
        self._await_registration()
        errors.update((name, each["message"]) for name, each in verdicts.items()
                      if each["status"] != "True")
        return [PolicySet(label, {name: spec for name, spec in specs.items() if not errors[name]},
                          tuple(map(errors.get, specs))) for label, specs in named.items()]

    def _twins(self, specs: list[Json]) -> list[Json]:
        twins = [twin(self._schema, spec) for spec in specs]
        return twins if has_expressions(specs) and None not in twins else []

    def install(self, sets: list[list[Json]]) -> list[PolicySet]:
        """Replaces the policies of the call before."""
        made = self._install([*sets, *map(self._twins, sets)])
        for each in made[:len(sets)]:
            self.refusals.update(filter(None, each.refusals))
        # A twin lacks the rules that never apply, and with them their mistakes.
        return [each if not its_twin.refusals or any(each.refusals) and has_idle_rule(specs)
                else replace(each, twin=its_twin)
                for specs, each, its_twin in zip(sets, made, made[len(sets):])]
