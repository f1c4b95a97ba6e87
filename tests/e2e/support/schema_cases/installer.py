"""Puts many sets of policies in force at once. A pod chooses its set by a label."""

import itertools
from collections import Counter
from concurrent.futures import Executor
from dataclasses import dataclass

from ..api import Api, ApiError
from ..builders import policy
from ..policies import condition, wait_for_webhooks
from ..waiting import wait_for
from .trees import Json, clone

CHOICE = "example.com/policies"
KIND = "PodMutationPolicy"


@dataclass(frozen=True)
class PolicySet:
    label: str
    specs: dict[str, Json]  # Of those that are in force, by name.


class Installer:
    """`refusals` counts why policies weren't put in force."""

    def __init__(self, api: Api, executor: Executor):
        self._api = api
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

    def install(self, sets: list[list[Json]]) -> list[PolicySet]:
        """Replaces the policies of the call before."""
        batch = f"b{next(self._batches)}"
        named = {f"{batch}-{number}": {f"{batch}-{number}-{position}": spec
                                       for position, spec in enumerate(specs)}
                 for number, specs in enumerate(sets)}
        errors = list(self._executor.map(lambda each: self._create(batch, *each), [
            (label, name, spec) for label, specs in named.items() for name, spec in specs.items()]))
        self._api.delete(KIND, labelSelector=f"batch!={batch}")
        verdicts = self._verdicts(batch, errors.count(None))
        self._await_registration()
        self.refusals.update(filter(None, errors))
        self.refusals.update(each["message"] for each in verdicts.values()
                             if each["status"] != "True")
        return [PolicySet(label, {name: spec for name, spec in specs.items()
                                  if verdicts.get(name, {}).get("status") == "True"})
                for label, specs in named.items()]
