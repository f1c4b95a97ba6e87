"""What the tests ask of a pod's admission."""

import copy


def admit_twice(api, manifest):
    """Returns the admitted pod, which must come through a second admission as it is."""
    first = api.create(manifest, dry_run=True)
    again = copy.deepcopy(dict(first))
    for member in ("uid", "creationTimestamp", "managedFields"):
        again["metadata"].pop(member, None)
    second = api.create(again, dry_run=True)
    assert (second.spec, second.annotations) == (first.spec, first.annotations)
    return first


def first_bound_states(api, namespace, since, count):
    """Each pod as it was in the event that bound it, which is all that a kubelet first sees."""
    states = {}
    for _, seen in api.watch("Pod", namespace, resourceVersion=since, timeoutSeconds=60):
        if seen.spec.get("nodeName"):
            states.setdefault(seen.name, seen)
        if len(states) == count:
            return list(states.values())
    raise AssertionError(f"only {len(states)} of {count} pods were bound")
