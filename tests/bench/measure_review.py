"""CPU time for one review.

The reviews are those that the API server sent for a Deployment's pod, replayed over TLS on 16
keep-alive connections. CPU is the process's user and kernel time, from after the handshakes. The
operator caches no replies.

The floor is bare_server.c, which has only OpenSSL and epoll, and sends the operator's reply without
a look at the request. The same reply from the operator's own server code shows what evhttp and our
limits add to that. All have a key of one type, and must agree on the same protocol and cipher. They
take turns at 110 blocks of 2,000 reviews.

For `release`, both binaries serve the lxcfs rule in one cluster as standby replicas, and take turns
in the same way. The last release is built with the same optimization. Without git history the
measure is skipped, unless $LAST_RELEASE names a folder that has its binary.
"""

import base64
import contextlib
import dataclasses
import json
import math
import socket
import ssl
from collections.abc import Iterator

import jsonpatch
import requests
from cluster import Cluster
from lab import Lab, review_load
from last_release import last_release
from load import Load, program
from manifests import Json
from results import Figure, Result, ratio
from support import Operator, Process, example, free_port, policy, wait_for
from support.operators import NO_RATE_LIMIT
from usage import apart, cpu_seconds

CONNECTIONS = 16
# Blocks this much shorter than a round, and this many more, are quicker than the machine drifts.
BLOCKS_IN_A_ROUND = 10
# Two copies of one binary differ by about this much.
SAME_COST = 1.03


def _other_policy(number: int) -> Json:
    """They take turns at every kind of test, and each fails the pod on that test alone."""
    name = f"tenant-{number}"
    matches = [
        {"namespaces": [name]},
        {"namespaces": [f"{name}-*"]},
        {"namespaceSelector": {"matchLabels": {"example.com/tenant": name}}},
        {"podSelector": {"matchLabels": {"app": name}}},
        {"podSelector": {"matchExpressions": [{"key": name, "operator": "Exists"}]}},
        {"annotationSelector": {"matchLabels": {f"example.com/{name}": "true"}}},
        {"podNames": [f"{name}-*"]},
        {"images": [f"registry.example.com/{name}/*"]},
    ]
    return policy(name, matches[number % len(matches)],
                  labels=[{"key": "cost-center", "value": name}])


def _pod_size(review: str) -> str:
    pod = json.loads(review)["request"]["object"]
    return f"{len(json.dumps(pod, separators=(',', ':'))) / 1000:.1f} KB"


def _require_lxcfs(load: Load) -> None:
    """A quick answer would prove nothing if it were the wrong one."""
    patch = base64.b64decode(load.once().json()["response"]["patch"])
    pod = jsonpatch.apply_patch(json.loads(load.body)["request"]["object"], json.loads(patch))
    [rule] = example("lxcfs")["spec"]["volumeInjections"]
    assert "cost-center" not in pod["metadata"]["labels"]
    for container in pod["spec"]["containers"]:
        assert all(mount in container["volumeMounts"] for mount in rule["volumeMounts"]), pod


def _cipher(load: Load) -> tuple[str, str, int] | None:
    """With the protocol's version."""
    tls = ssl.create_default_context(cafile=load.authority)
    with (socket.create_connection(("127.0.0.1", load.port)) as plain,
          tls.wrap_socket(plain, server_hostname="127.0.0.1") as connection):
        return connection.cipher()


@contextlib.contextmanager
def _fixed_reply(cluster: Cluster, name: str, like: Load) -> Iterator[tuple[Process, Load]]:
    """Runs a program that gives every request the reply that `like` gets. Gives its load too."""
    port, reply = free_port(), like.once().text
    server = Process([program(name), str(port), *cluster.identity, reply],
                     cluster.directory / f"{name}.log")
    try:
        load = dataclasses.replace(like, port=port, authority=cluster.identity[0])
        assert wait_for(load.once, ignore=(requests.ConnectionError,)).text == reply
        assert _cipher(load) == _cipher(like)
        yield server, load
    finally:
        server.kill()


def _microseconds(server: Process, load: Load, count: int) -> float:
    run = load.prepare(count, CONNECTIONS)
    with apart([server], [run.process]):
        before = cpu_seconds(server)
        run.resume()
        run.wait()
    return (cpu_seconds(server) - before) / count * 1e6


def compare(lab: Lab, contenders: dict[str, tuple[Process, Load]]) -> list[Figure]:
    blocks = math.ceil(BLOCKS_IN_A_ROUND / lab.sizes.heavy_divisor)
    figures = [Figure(name, [], "µs") for name in contenders]
    for _ in range(lab.sizes.rounds * blocks):
        for figure, (server, load) in zip(figures, contenders.values()):
            figure.rounds.append(_microseconds(server, load, lab.sizes.reviews // blocks))
    return figures


def review(lab: Lab) -> Result:
    """CPU for a review, beside a bare TLS server; with more policies; with a larger pod"""
    usual_pod, large_pod = lab.reviews
    lxcfs = example("lxcfs")
    others = [_other_policy(number) for number in range(lab.sizes.other_policies)]
    # Policies belong to the whole cluster, so two sets at once need two clusters.
    with (lab.operator(policies=[lxcfs]) as lone, Cluster() as second,
          Lab(second, lab.sizes).operator(*NO_RATE_LIMIT, policies=[lxcfs, *others]) as busy):
        usual, large = (review_load(lone, lone.replica, pod) for pod in (usual_pod, large_pod))
        among_others = review_load(busy, busy.replica, usual_pod)
        for load in (usual, large, among_others):
            _require_lxcfs(load)
        with (_fixed_reply(lab.cluster, "bare-server", usual) as bare_server,
              _fixed_reply(lab.cluster, "fixed-reply", usual) as our_server):
            figures = bare, fixed, one, many, tenfold = compare(lab, {
                "A bare OpenSSL server": bare_server,
                "Our server, with a fixed reply": our_server,
                f"lxcfs, {_pod_size(usual_pod)} pod": (lone.replica.process, usual),
                f"With {len(others):,} more policies": (busy.replica.process, among_others),
                f"With a {_pod_size(large_pod)} pod": (lone.replica.process, large)})
    bare.peer = fixed.peer = True
    return Result("CPU for a review", [
        *figures, ratio("lxcfs ÷ the bare server", one, bare, at_most=2),
        ratio("Our fixed reply ÷ the bare server", fixed, bare),
        ratio("More policies ÷ one", many, one, at_most=2),
        ratio("Large pod ÷ usual", tenfold, one, at_most=10)])


def release(lab: Lab) -> Result:
    """CPU for the usual review, beside the last release"""
    usual_pod = lab.reviews[0]
    # Both stand by, so that they have the same background work, which is none.
    ours, theirs = Operator(lab.cluster), Operator(lab.cluster)
    if lab.sizes.builds_last_release:
        theirs.program = last_release()
    with lab.operator(policies=[example("lxcfs")]), theirs, ours:
        contenders = {name: (each.replica.process, review_load(each, each.replica, usual_pod))
                      for name, each in [("The last release", theirs), ("This one", ours)]}
        for _, load in contenders.values():
            _require_lxcfs(load)
        before, now = compare(lab, contenders)
    before.peer = True
    return Result("CPU for the usual review", [
        before, now, ratio("This ÷ the last release", now, before, at_most=SAME_COST)])
