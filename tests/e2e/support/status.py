"""What the reconciler reports, and knowing when it has come to rest."""

import json
import re
import time

from .policies import condition, get_policy
from .waiting import wait_for

RECORD = "podmutator.dev/applied"
COVERAGES = ("upToDate", "pending", "needsRecreation", "skipped")
# Longer than the pause between two writes of a status.
QUIET_SECONDS = 1.5


def record(owner):
    """The parsed record of a pod or workload, or {}."""
    return json.loads(owner.annotations.get(RECORD, "{}"))


def current_policy(api, name):
    """The policy NAME or NAMESPACE/NAME. Asserts that its status is for its present generation."""
    policy = get_policy(api, name)
    assert condition(policy, "Ready"), policy.status
    return policy


def all_counts(**counts):
    """The five counts of coverage, given those that aren't zero."""
    return {**dict.fromkeys(COVERAGES, 0), **counts, "matched": sum(counts.values())}


def coverage_of(counts):
    """Those five members of a `status.pods`."""
    return {name: counts.get(name) for name in (*COVERAGES, "matched")}


def wait_for_counts(api, name, **counts):
    """wait_for_counts(api, "tier", upToDate=2, skipped=1) returns the policy.

    The other counts of coverage are 0. `changed`, `keptOwn` and `leftover` are checked if given.
    """
    beside = {key: counts.pop(key) for key in list(counts) if key not in COVERAGES}

    def reached():
        policy = current_policy(api, name)
        found = policy.status.get("pods", {})
        assert coverage_of(found) == all_counts(**counts), policy.status
        assert beside.items() <= found.items(), policy.status
        return policy
    return wait_for(reached, f"the counts {counts | beside} on the policy {name}")


def wait_for_finding(api, name, reason, subject):
    """Waits for a finding about `subject`, a manifest, and returns its message.

    A pod that has a controller is reported under its workload.
    """
    metadata = subject["metadata"]
    start = f"{reason}: {subject['kind']} {metadata['namespace']}/{metadata['name']}"
    form = re.compile(re.escape(start) + r"(?: \(\d+ pods?\))?: (.*?)(?: \[\d+ more: .*\])?")

    def found():
        findings = current_policy(api, name).status.get("findings", [])
        messages = [match[1] for match in map(form.fullmatch, findings) if match]
        assert messages, findings
        return messages[0]
    return wait_for(found, f"the finding '{start}' on the policy {name}")


def events(api, subject, reason):
    """The Events with this reason on an object that the API server returned."""
    return api.list("Event", subject.namespace or "default", fieldSelector=(
        f"involvedObject.uid={subject['metadata']['uid']},reason={reason}"))


def wait_for_rest(audit):
    """Returns once the operator has written nothing for a while, so it fails on a loop."""
    last = {"count": None}

    def quiet():
        count, now = len(audit.writes()), time.monotonic()
        if count != last["count"]:
            last.update(count=count, at=now)
        return now - last["at"] > QUIET_SECONDS
    wait_for(quiet, "the operator to stop writing")
