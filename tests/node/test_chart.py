"""The Helm chart, with pods that run."""

import shlex

import pytest

from in_cluster import POD_TIMEOUT, admit, documented
from support import OPERATOR_NAMESPACE, wait_for
from support.helm import CHART, Helm
from support.installation import CRD, operator_state

HOST_PORTS = {"webhook": 10260, "metrics": 10261}
# OpenShift gives each namespace a range of such ids, which no image knows.
OPENSHIFTS_USER = 1000680000


@pytest.fixture
def helm(cluster, installation, tmp_path):
    """No other installation is left in the cluster."""
    installation.remove()
    return Helm("helm4", tmp_path, cluster)


def wait_until_nothing_is_left(api, namespace):
    wait_for(lambda: not (api.list("Pod", namespace) or operator_state(api, namespace)
                          or api.list_metadata(CRD)), timeout=POD_TIMEOUT)
    assert api.list("Secret", namespace) == []


def test_the_documented_commands_install_and_uninstall(api, helm, installation, namespace):
    helm(*shlex.split(documented("### With Helm").replace("\\\n", ""))[1:])
    installation.wait_for_rollout()
    installation.put_in_force(namespace)
    labelled = admit(api, namespace)

    helm(*shlex.split(documented("## Uninstall").splitlines()[0])[1:])

    wait_until_nothing_is_left(api, OPERATOR_NAMESPACE)
    assert api.refresh(labelled).labels == {"tier": "web"}


def test_a_replica_on_the_only_nodes_network_is_replaced(cluster, api, helm, installation,
                                                         namespace):
    def roll_out(*flags):
        helm("upgrade", "--install", *release, CHART, hostNetwork=True, replicas=1,
             ports=HOST_PORTS, extraArgs=["--shutdown-delay=0s", *flags],
             podSecurityContext={"runAsUser": OPENSHIFTS_USER, "runAsGroup": 0})
        installation.wait_for_rollout(replicas=1)
        installation.put_in_force(namespace)
        [replica] = installation.replicas()
        return replica

    installation.namespace = cluster.add_namespace("platform")
    release = ("--namespace=platform", "mutations")
    first = roll_out()
    second = roll_out("--log-format=json")
    assert first.name != second.name and second.status["podIP"] == cluster.address
    assert [each["hostPort"] for each in second.spec["containers"][0]["ports"]] == [10260, 10261]

    helm("uninstall", *release)
    wait_until_nothing_is_left(api, "platform")
