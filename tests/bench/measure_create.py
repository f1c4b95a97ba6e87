"""What a client waits for a dry-run pod create, beside mutation inside the API server.

Each contender has a namespace of its own, and must give the same pod but for podmutator's record.
The operator is registered as by default, with the others' namespaces added to those it leaves out.
Of the admission policies' forms, the fastest counts:

- Under the lxcfs rule, they are a JSON Patch and an apply configuration.
- The four jobs are one policy, or one each. All are JSON Patches, since an apply configuration may
  not set an atomic list, such as the capabilities that the sidecar and the defaults drop. They
  handle any number of containers, but leave a pod's own init containers alone.

The API server mounts the service account's token in a new sidecar, and so calls podmutator a second
time. Only one of the forms asks to be invoked again too.

The API server's CPU is the whole process's, and includes a TLS handshake for each turn.
"""

import json
from dataclasses import dataclass
from statistics import median

import admission_policies as peers
from lab import Lab
from load import Call, Load
from manifests import Json, application
from results import Figure, Result, ratio
from support import Metrics, example, wait_for
from usage import cpu_seconds

PLAIN, OURS = "No mutation", "podmutator"
RECORD = "podmutator.dev/applied"
# In a round. The API server's speed drifts from second to second, so each turn is short.
TURNS = 10


@dataclass(frozen=True)
class Contest:
    name: str
    template: Json  # of the pod
    examples: list[str]
    rivals: dict[str, list[Json]]  # the specs of each form's admission policies
    namespace_labels: dict[str, str]


def _usual_template() -> Json:
    template: Json = application("storefront", "", 1)["spec"]["template"]
    template["metadata"]["generateName"] = "storefront-"
    return template


def _dry_run(lab: Lab, namespace: str, template: Json) -> Load:
    return lab.api_load("POST", [f"/api/v1/namespaces/{namespace}/pods?dryRun=All"],
                        {"apiVersion": "v1", "kind": "Pod", **template}, "application/json")


def _admitted(load: Load) -> str:
    """What admission made of the pod. Its token's volume has a random name."""
    pod = load.once().json()
    pod["metadata"]["annotations"].pop(RECORD, None)
    [token] = [each["name"] for each in pod["spec"]["volumes"] if "projected" in each]
    parts = [pod["metadata"]["labels"], pod["metadata"]["annotations"], pod["spec"]]
    return json.dumps(parts).replace(token, "token")


def _wait_until_all_agree(loads: dict[str, Load]) -> None:
    def agree() -> bool:
        pods = {name: _admitted(load) for name, load in loads.items()}
        assert pods.pop(PLAIN) != pods[OURS] and len(set(pods.values())) == 1, pods
        return True
    wait_for(agree, "every contender to give the same pod")


def _webhook_calls(lab: Lab) -> float:
    return Metrics(lab.api.send("GET", "/metrics").text).total(
        "apiserver_admission_webhook_request_total")


def _round(lab: Lab, loads: dict[str, Load]) -> dict[str, tuple[float, float]]:
    """For each contender's create, the median wait and the API server's mean CPU, in seconds."""
    server = lab.cluster.processes["kube-apiserver"]
    calls: dict[str, list[Call]] = {name: [] for name in loads}
    cpu = dict.fromkeys(loads, 0.0)
    for _ in range(TURNS):
        for name, load in loads.items():
            before = cpu_seconds(server)
            calls[name] += load.start(lab.sizes.creates // TURNS, connections=1).wait()
            cpu[name] += cpu_seconds(server) - before
    return {name: (median(call.seconds for call in made), cpu[name] / len(made))
            for name, made in calls.items()}


def _compare(lab: Lab, loads: dict[str, Load], target: float) -> list[Figure]:
    calls_before = _webhook_calls(lab)
    rounds = [_round(lab, loads) for _ in range(lab.sizes.rounds)]
    reviews = (_webhook_calls(lab) - calls_before) / (lab.sizes.rounds * lab.sizes.creates)
    assert reviews in (1, 2), f"{reviews} reviews for each create"
    waits = {name: Figure(name, [each[name][0] * 1e3 for each in rounds], "ms", peer=name != OURS)
             for name in loads}
    cpu = {name: Figure(f"API server's CPU: {name}", [each[name][1] * 1e6 for each in rounds], "µs")
           for name in loads}
    fastest, *slower = sorted(loads.keys() - {PLAIN, OURS}, key=lambda name: waits[name].value)
    return [
        *waits.values(),
        ratio("podmutator ÷ the fastest policy", waits[OURS], waits[fastest], at_most=target),
        *(ratio(f"podmutator ÷ {name[0].lower()}{name[1:]}", waits[OURS], waits[name])
          for name in [*slower, PLAIN]),
        *cpu.values(),
        ratio("API server's CPU: podmutator ÷ the fastest policy", cpu[OURS], cpu[fastest]),
        Figure("Reviews for each create", [reviews], "")]


def _hold(lab: Lab, contest: Contest, target: float) -> list[Figure]:
    namespaces = {name: f"{contest.name}-{number}"
                  for number, name in enumerate([PLAIN, *contest.rivals, OURS])}
    for name, namespace in namespaces.items():
        # Pod Security would refuse the pod that lacks the defaults.
        lab.cluster.add_namespace(namespace, None if name == PLAIN else contest.namespace_labels)
        peers.add_policies(lab.api, namespace, contest.rivals.get(name, []))
    loads = {name: _dry_run(lab, each, contest.template) for name, each in namespaces.items()}
    others = ",".join(each for name, each in namespaces.items() if name != OURS)
    with lab.operator(f"--exclude-namespaces=kube-system,{others}",
                      policies=[example(name) for name in contest.examples]):
        _wait_until_all_agree(loads)
        figures = _compare(lab, loads, target)
    peers.remove_policies(lab.api)
    return figures


def create(lab: Lab) -> Result:
    """A dry-run pod create, beside no mutation and beside a MutatingAdmissionPolicy"""
    contest = Contest("create", _usual_template(), ["lxcfs"], {
        "Admission policy, JSON Patch": peers.lxcfs_by_json_patch(),
        "Admission policy, apply configuration": peers.lxcfs_by_apply_configuration()}, {})
    return Result("Dry-run pod create", _hold(lab, contest, target=0.92))


def together(lab: Lab) -> Result:
    """The same with a mirror, a sidecar, defaults and a computed value"""
    template = _usual_template()
    template["metadata"]["labels"] |= peers.SHIPS_LOGS | peers.RUNS_GO
    template["spec"]["containers"][0]["image"] = "retail/storefront:1.42.7"
    contest = Contest(
        "together", template,
        ["registry-mirror", "native-sidecar", "restricted-defaults", "gomemlimit"],
        {"One admission policy": peers.one_policy_for_all_jobs(),
         "One policy, invoked again": peers.one_policy_that_is_invoked_again(),
         "An admission policy for each job": peers.a_policy_for_each_job()}, peers.RESTRICTED)
    return Result("Dry-run pod create, with four jobs", _hold(lab, contest, target=0.8))
