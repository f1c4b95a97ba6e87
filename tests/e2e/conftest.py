"""Fixtures for tests against a real control plane.

    def test_label_is_added(api, namespace, apply_policy):
        apply_policy(policy("tier", labels=[{"key": "tier", "value": "web"}]))
        assert api.create(pod("web", namespace)).labels["tier"] == "web"

After each test its policies, pods, workloads, storage objects and extra webhook configurations are
deleted, and the nodes, the CRDs and the operator's RBAC are restored.

The validating webhook fails open, and is registered a moment after the operator turns ready. A test
that needs its verdict or its warnings calls `wait_for_validation` first. Where a helper takes a
policy's name, NAMESPACE/NAME means a tenant's.
"""

import contextlib
import itertools

import pytest
import yaml

import support
from support.cleanup import reset
from support.commands import user_with
from support.fault_proxy import FaultProxy
from support.installation import remove_operator_state
from support.offline import IdleConnections, OfflineOperator
from support.tenants import TENANT_FLAG, install_components, remove_components

_namespace_numbers = itertools.count(1)
SHOWN_LOG_CHARACTERS = 8000


class Operators:
    """Lets one installation run at a time: the shared operator, or a test's own."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.shared = None
        self.shared_flags = []  # Those that the present test wants the shared one to have.
        self.own = []
        self.shared_failures = []

    def use_shared(self):
        if self.shared and self.shared.flags != self.shared_flags:
            self.retire_shared()
        if not self.shared:
            self.shared = support.Operator(self.cluster, *self.shared_flags)
            self.shared.start()
        return self.shared

    def retire_shared(self):
        """A leak shows only now, and isn't the current test's, so it fails the session instead."""
        if self.shared:
            try:
                self.shared.stop()
            except AssertionError as failure:
                self.shared_failures.append(str(failure))
            self.shared = None
            remove_operator_state(self.cluster.api)

    def start_own(self, *flags, wait=True, workload_changes=True, **options):
        self.retire_shared()
        if not workload_changes:
            support.install(self.cluster, workload_changes=False)
        operator = support.Operator(self.cluster, *flags, **options)
        self.own.append(operator)
        operator.start(wait)
        return operator

    def stop_own(self):
        own, self.own = self.own, []
        with contextlib.ExitStack() as afterwards:
            if own:
                afterwards.callback(remove_operator_state, self.cluster.api)
            for operator in own:
                afterwards.callback(operator.stop)

    def check_shared(self):
        """Fails the test during which it crashed. One that was stopped is replaced."""
        shared = self.shared
        if shared and not shared.replica.running:
            self.shared = None
            remove_operator_state(self.cluster.api)
            shared.check()
        elif shared:
            shared.replica.resume()

    def in_use(self):
        """The test's own, or else the shared one, which it brings up."""
        return self.own or [self.use_shared()]

    @property
    def log(self):
        return "".join(each.log for each in (self.shared, *self.own) if each)


@pytest.fixture(scope="session")
def control_plane():
    """The session's ControlPlane, with no clean-up between tests. Most tests want `cluster`."""
    with support.ControlPlane() as running:
        support.install(running)
        yield running


@pytest.fixture(scope="session")
def operators(control_plane):
    tracker = Operators(control_plane)
    yield tracker
    tracker.retire_shared()
    assert not tracker.shared_failures, "the shared operator: " + "".join(tracker.shared_failures)


@pytest.fixture
def cluster(control_plane, operators, request):
    """The ControlPlane, with the CRDs and RBAC installed and the Nodes of `support.NODES`."""
    if "tenant_operator" in request.fixturenames:
        operators.shared_flags = [TENANT_FLAG]
    yield control_plane
    operators.shared_flags = []
    with contextlib.ExitStack() as afterwards:
        afterwards.callback(operators.check_shared)
        afterwards.callback(reset, control_plane)
        if "kube-apiserver" not in control_plane.processes:
            control_plane.start_apiserver()
        operators.stop_own()


@pytest.fixture
def api(cluster):
    """The administrator's Api."""
    return cluster.api


@pytest.fixture
def kubectl(cluster):
    """kubectl("get", "pods").stdout; see ControlPlane.kubectl."""
    return cluster.kubectl


@pytest.fixture
def proxy(cluster):
    """The FaultProxy through which the operators of `start_proxied` reach the API server."""
    with FaultProxy(cluster) as running:
        yield running


@pytest.fixture
def namespace(cluster):
    """The name of a new namespace. For a chosen name or labels, call `cluster.add_namespace`."""
    return cluster.add_namespace(f"test-{next(_namespace_numbers)}")


@pytest.fixture
def team(cluster, namespace):
    """A new namespace, which the examples' "team-*" matches."""
    return cluster.add_namespace(f"team-{namespace}")


@pytest.fixture
def operator(cluster, operators):
    """The Operator that tests share: one replica with default flags, ready.

    Its log and counters go back to earlier tests. A test may stop it and start it again.
    """
    return operators.use_shared()


@pytest.fixture
def tenant_operator(operator):
    """As `operator`, but with --tenant-policies. `apply_policy` and `apply_invalid` then use it.

    Going from one of the two to the other takes a restart, so keep such tests together.
    """
    return operator


@pytest.fixture(scope="module")
def tenant_components(control_plane):
    """The roles and the ValidatingAdmissionPolicy of `tenants` and `viewers`, for a whole file."""
    install_components(control_plane)
    yield
    remove_components(control_plane)


@pytest.fixture
def start_operator(cluster, operators):
    """Stops the shared operator, and gives a function that starts and returns the test's own.

    start_operator("--failure-policy=Fail", replicas=2) takes Operator's arguments, and also
    `wait=False`, to skip waiting for /readyz, and `workload_changes=False`, to go without that
    component's permissions. The first one finds no Lease, certificate or registration.
    """
    operators.retire_shared()
    return operators.start_own


@pytest.fixture
def start_proxied(start_operator, proxy):
    """As `start_operator`, but behind `proxy`."""
    def start(*flags, **options):
        return start_operator(*flags, server=proxy.url, ca_file=proxy.ca_file, **options)
    return start


@pytest.fixture
def apply_policy(api, operators):
    """apply_policy(manifest, ready=True) returns the policy once it acts on the very next pod.

    It brings up the shared operator, unless the test has started its own.
    """
    def apply(manifest, ready=True):
        operators.in_use()
        return support.apply_policy(api, manifest, ready)
    return apply


@pytest.fixture
def apply_invalid(api, operators):
    """apply_invalid(manifest) gets a bad policy past the webhook, and returns it once Invalid."""
    return lambda manifest: support.apply_invalid(api, manifest, *operators.in_use())


@pytest.fixture
def unvalidated(api, operators):
    """`with unvalidated():` stores policies unchecked. The operator is paused meanwhile."""
    return lambda: support.unvalidated(api, *operators.in_use())


@pytest.fixture
def kubelet(api):
    """A StandInKubelet. Without it, bound pods stay Pending and rollouts never finish."""
    with support.StandInKubelet(api) as running:
        yield running


@pytest.fixture
def save(tmp_path):
    """save(manifest, ...) returns a new file that holds them."""
    def write(*manifests):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.yaml"
        path.write_text(yaml.safe_dump_all(manifests, sort_keys=False))
        return path
    return write


@pytest.fixture(scope="session")
def reader(control_plane):
    """The --kubeconfig flag of a user who may only get and list."""
    return user_with(control_plane, "reader",
                     [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}])


@pytest.fixture
def audit(cluster):
    """An Audit of the operator's requests, from the start of the test or `audit.reset()`."""
    return support.Audit(cluster)


@pytest.fixture(scope="session")
def idle_connections(tmp_path_factory):
    """IdleConnections, opened as the session starts so that they age while other tests run."""
    with OfflineOperator(tmp_path_factory.mktemp("idle")) as running:
        with IdleConnections(running) as idle:
            yield idle


@pytest.fixture(scope="session", autouse=True)
def _start_idling(request):
    if any("idle_connections" in test.fixturenames for test in request.session.items):
        request.getfixturevalue("idle_connections")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """Shows the end of the operator's log with a failure."""
    report = (yield).get_result()
    tracker = (getattr(item, "funcargs", None) or {}).get("operators")
    if report.failed and report.when == "call" and tracker:
        report.sections.append(("operator log", tracker.log[-SHOWN_LOG_CHARACTERS:]))
