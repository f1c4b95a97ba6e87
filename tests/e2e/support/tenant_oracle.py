"""What a tenant has cost the cluster's policies, told from admitted pods and warnings alone."""

import json
import re

from .policies import CLUSTER_KIND
from .status import RECORD
from .tenant_cases import DEFAULT_LIMIT, DEFAULT_REQUEST, SAFE_TO_EVICT, WITNESS

# What tells a list's entries apart. Any other list is one value.
IDENTITIES = {"containers": "{name}", "initContainers": "{name}", "volumes": "{name}",
              "env": "{name}", "imagePullSecrets": "{name}", "volumeMounts": "{name} {mountPath}",
              "ports": "{containerPort}", "tolerations": "{key}"}
BOOKKEEPING = [("annotations", RECORD), ("annotations", "kubernetes.io/limit-ranger"),
               ("labels", "cluster"), ("labels", "tenant")]
TOKEN_VOLUME = re.compile(r"kube-api-access-\w{5}")
WARNING = re.compile(r"podmutator: policy ([^ :]+): (\w+): (\w+\[.*?\])?")
HARMS = ("QoSChanged", "MayNeverEnd")


def without_token_name(value):
    return json.loads(TOKEN_VOLUME.sub("token", json.dumps(value)))


def content(pod):
    """The pod without its namespace, and without what the API server makes up."""
    kept = {key: pod["metadata"].get(key, {}) for key in ("labels", "annotations")}
    return without_token_name({**kept, "spec": pod["spec"]})


def _leaves(value, path):
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _leaves(member, (*path, key))
    elif path[-1] in IDENTITIES:
        for entry in value:
            yield from _leaves(entry, (*path, IDENTITIES[path[-1]].format(**entry)))
    else:
        yield path, value


def places(pod):
    """The values at each path, but for bookkeeping. A variable that is listed twice has two."""
    found = {}
    for path, value in _leaves(content(pod), ()):
        found.setdefault(path, []).append(value)
    for path in BOOKKEEPING:
        found.pop(path, None)
    # The cluster's rules may list a tenant's volumes too, so each item is a place.
    for items in found.pop(("annotations", SAFE_TO_EVICT), []):
        found.update({("annotations", SAFE_TO_EVICT, each): [True]
                      for each in items.split(",") if each})
    return {path: values for path, values in found.items() if not path[1].startswith(WITNESS)}


def _is_servers(found, path):
    """Whether the API server fills this in by itself, as it does for a cluster's sidecar."""
    if path in found and (path[-2].startswith("token /") or path[-1] == "hostPort"):
        return True
    limit = path[-2] == "requests" and found.get((*path[:-2], "limits", path[-1])) or []
    return found.get(path) in ([DEFAULT_LIMIT], [DEFAULT_REQUEST], limit)


def undone(bare, alone, together):
    """Where the cluster's policies change the pod, and it is otherwise with the tenant's."""
    bare, alone, together = map(places, (bare, alone, together))
    return [f"{'.'.join(path)}: {alone.get(path)!s:.80} became {together.get(path)!s:.80}"
            for path in sorted({*bare, *alone})
            if bare.get(path) != alone.get(path) != together.get(path)
            and not _is_servers(alone, path)]


def matching(pod):
    return {key for key in pod["metadata"]["labels"] if key.startswith(WITNESS + CLUSTER_KIND)}


def warned(warnings):
    """The policy, reason and rule of each skip of an enforced policy of the cluster's.

    The others tell of the pod as it is: an Audit policy's preview takes in a tenant's sidecar.
    """
    found = [match.groups("") for match in map(WARNING.match, warnings) if match]
    return {each for each in found if "/" not in each[0] and each[1] not in HARMS}
