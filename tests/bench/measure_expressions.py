"""What expressions add to a review, and what the costliest ones take.

The computed values are nine tenths of the memory limit, the image's name and a namespace's
annotation. The condition looks for a container with a memory limit.
"""

import base64
import json

import jsonpatch
from lab import Lab, review_load
from load import Load
from manifests import Json
from measure_review import compare
from results import Figure, Result, ratio
from support import Operator, policy
from support.heavy import stored_pod
from support.reviews import review_of
from usage import cpu_seconds

MOST_TIMES_CONSTANTS, MOST_MILLISECONDS = 1.5, 50

MEMORY_SHARE = "string(quantity(container.resources.limits.memory).asInteger() * 9 / 10)"
COMPUTED = {
    "GOMEMLIMIT": MEMORY_SHARE,
    "IMAGE": "image(container.image).repository()",
    "TZ": 'namespaceObject.metadata.?annotations["example.com/tz"].orValue("UTC")',
}
RESULTS = {"GOMEMLIMIT": "241591910", "IMAGE": "retail/storefront", "TZ": "UTC"}
CONDITION = "object.spec.containers.exists(c, c.resources.?limits.memory.hasValue())"

LARGE_POD = "large-pod"
LETTERS = f'"{"a" * 1000}"'


def _a_million_times(body: str) -> str:
    return f"lists.range(1000).all(i, lists.range(1000).all(j, [{body}].size() > 0))"


# Each spends all of its steps on one sort of work.
COSTLIEST = {
    "arithmetic": _a_million_times("i + j"),
    "backtracking": _a_million_times(f'{LETTERS}.matches("(a*)*b")'),
    "scanning": _a_million_times(f'{LETTERS}.matches(r"\\Bb")'),
    "computed-patterns": _a_million_times(r'"a".matches(r"(?i)[\W\pL]" + "")'),
    "long-lists": _a_million_times("lists.range(2100)"),
    "long-strings": _a_million_times(f'{LETTERS}.replace("a", {LETTERS})'),
    LARGE_POD: _a_million_times("object.spec.containers.map(c, size(c.env))"),
}


def _variables(namespace: str, values: Json, **match: str) -> Json:
    env = [{"name": name, "value": value} for name, value in values.items()]
    return policy(namespace, {"namespaces": [namespace], **match},
                  overlays=[{"name": "runtime", "container": {"env": env}}])


def _load(lab: Lab, operator: Operator, namespace: str) -> Load:
    review = (json.dumps(review_of(stored_pod(namespace))) if namespace == LARGE_POD
              else lab.reviews[0].replace(lab.namespace, namespace))
    return review_load(operator, operator.replica, review)


def _require_results(load: Load) -> None:
    """A quick answer would prove nothing if it were the wrong one."""
    patch = base64.b64decode(load.once().json()["response"]["patch"])
    pod = jsonpatch.apply_patch(json.loads(load.body)["request"]["object"], json.loads(patch))
    given = {each["name"]: each["value"] for each in pod["spec"]["containers"][0]["env"]}
    assert RESULTS.items() <= given.items(), given


def _until_it_runs_out(lab: Lab, operator: Operator, name: str) -> Figure:
    figure = Figure(f"Out of steps: {name}", [], "ms", at_most=MOST_MILLISECONDS)
    with _load(lab, operator, name).connected() as send:
        for _ in range(lab.sizes.heavy_rounds):
            before = cpu_seconds(operator.replica.process)
            [warning] = send().json()["response"]["warnings"]
            figure.rounds.append((cpu_seconds(operator.replica.process) - before) * 1000)
            assert "takes more work than it may" in warning, warning
    return figure


def expressions(lab: Lab) -> Result:
    """CPU for a condition and three computed values, beside constants; the worst expressions"""
    holes = {name: {"$cel": source} for name, source in COMPUTED.items()}
    policies = [_variables("constant", RESULTS), _variables("computed", holes, when=CONDITION),
                *(_variables(name, RESULTS, when=source) for name, source in COSTLIEST.items())]
    assert lab.reviews  # They are captured while no operator runs.
    for each in policies:
        lab.cluster.add_namespace(each["metadata"]["name"])
    with lab.operator(policies=policies) as operator:
        loads = {"Three constants": _load(lab, operator, "constant"),
                 "A condition and three computed values": _load(lab, operator, "computed")}
        for load in loads.values():
            _require_results(load)
        constant, computed = compare(
            lab, {name: (operator.replica.process, load) for name, load in loads.items()})
        worst = [_until_it_runs_out(lab, operator, name) for name in COSTLIEST]
    constant.peer = True
    return Result("Expressions", [
        constant, computed,
        ratio("Computed ÷ constants", computed, constant, at_most=MOST_TIMES_CONSTANTS), *worst])
