"""A real control plane, and the operator on it, for the tests, the demo and the benchmark.

    with ControlPlane() as cluster:
        install(cluster)
        with Operator(cluster):
            apply_policy(cluster.api, policy("tier", labels=[{"key": "tier", "value": "web"}]))
            print(cluster.api.create(pod("web", "default")).labels)

Variables:
    PODMUTATOR                  the binary under test
    KUBEBUILDER_ASSETS          a folder searched before the PATH for etcd and Kubernetes
    TEST_APISERVER_FLAGS        more flags for kube-apiserver; its feature gates win
"""

from .api import Api, ApiError, Object
from .audit import Audit
from .builders import container, deployment, namespace_object, node, pod, policy, workload
from .control_plane import NO_TOPOLOGY_LABELS, NODES, REGION, TOPOLOGY_GATE, ZONE, ControlPlane
from .installation import OPERATOR_NAMESPACE, OPERATOR_USER, install, manifests
from .kubelet import StandInKubelet
from .metrics import Metrics
from .operators import Operator, Replica, podmutator
from .policies import (apply_invalid, apply_policy, condition, example, unvalidated,
                       wait_for_condition, wait_for_validation, wait_for_webhooks)
from .process import ROOT, Process, find_program, free_port
from .tenants import member, tenant_policy
from .waiting import stays, wait_for, wait_for_count

__all__ = [
    "Api", "ApiError", "Audit", "ControlPlane", "Metrics", "NODES", "NO_TOPOLOGY_LABELS",
    "OPERATOR_NAMESPACE", "OPERATOR_USER", "Object", "Operator", "Process", "REGION", "ROOT",
    "Replica", "StandInKubelet", "TOPOLOGY_GATE", "ZONE", "apply_invalid", "apply_policy",
    "condition", "container", "deployment", "example", "find_program", "free_port", "install",
    "manifests", "member", "namespace_object", "node", "pod", "podmutator", "policy", "stays",
    "tenant_policy", "unvalidated", "wait_for", "wait_for_condition", "wait_for_count",
    "wait_for_validation", "wait_for_webhooks", "workload",
]
