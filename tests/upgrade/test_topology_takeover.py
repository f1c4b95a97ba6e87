"""A takeover, and going back, where Kubernetes copies the zone and the region itself."""

import pytest

from support import (REGION, TOPOLOGY_GATE, ZONE, ControlPlane, Operator, apply_policy, example,
                     install, pod, wait_for)
from support.status import record, wait_for_counts


def test_the_last_releases_pods_follow_their_node_and_it_reads_our_records(last_release,
                                                                           this_commit):
    with ControlPlane() as cluster:
        if not cluster.has_gate(TOPOLOGY_GATE):
            pytest.skip("this API server copies no labels")
        api = cluster.api
        install(cluster)

        def operator_of(release):
            operator = Operator(cluster)
            operator.program = release.binary
            return operator

        def bound(name):
            created = api.create(pod(name, "default", schedulerName="nobody"))
            api.bind(created, "node-a")
            return created

        with operator_of(last_release):
            apply_policy(api, example("node-labels"))
            named = api.create(pod("named", "default", nodeName="node-a"))
            labelled_by_the_last_release = bound("earlier")
            api.label("Node", "node-a", labels={ZONE: "zone-c"})
            wait_for(lambda: api.refresh(labelled_by_the_last_release).labels[ZONE] == "zone-c")

        moved = {ZONE: "zone-d", REGION: "north"}
        with operator_of(this_commit):
            copied = [named, bound("later")]
            api.label("Node", "node-a", labels=moved)
            for each in *copied, labelled_by_the_last_release:
                wait_for(lambda: api.refresh(each).labels == moved)
            wait_for_counts(api, "node-labels", upToDate=3)

        with operator_of(last_release):
            api.delete("PodMutationPolicy", "node-labels")
            for each in copied:
                wait_for(lambda: record(api.refresh(each))["policies"]["node-labels"].keys()
                         == {"rules"})
                assert api.refresh(each).labels == moved
