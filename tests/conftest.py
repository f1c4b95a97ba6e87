"""The order in which the test files run, and which tests the stage `oldest` leaves out."""

from fnmatch import fnmatch

# Workers take whole files in this order. A long one at the end would leave a worker idle.
LONGEST_FIRST = [
    "test_same_pods.py", "test_load.py", "test_rollback.py", "test_faults.py", "test_last_valid.py",
    "test_rollouts.py", "test_registration.py", "test_random_life.py", "test_safe_rollout.py",
    "test_status.py", "test_certificates.py", "test_objections.py", "test_limits.py",
    "test_expressions.py",
]

# These try podmutator's own logic, with requests that other tests make on every release.
ANY_RELEASE = [
    *(f"test_{name}.py::*" for name in (
        "causes", "cel_differential", "certificates", "commands", "convergence", "credentials",
        "eval", "expression_examples", "expressions", "files", "flags", "includes", "load",
        "observability", "overrides", "random_life", "reconcile", "revert", "safe_rollout",
        "serving", "stages", "staleness", "status", "status_command")),
    "test_crd.py::test_a_policy_has_only_so_much_cel",
    "test_faults.py::test_every_request_is_refused_twice*",
    "test_faults.py::test_*_a_write_is_*",
    "test_faults.py::test_a_missing_permission_*",
    "test_faults.py::test_200_pods_*",
    "test_faults.py::test_a_watch_goes_silent",
    "test_faults.py::test_watches_that_close_at_once_*",
    "test_ha.py::test_the_follower_finishes_a_backfill*",
    "test_last_valid.py::test_a_leader_*",
    "test_last_valid.py::test_a_webhook_that_hangs_*",
    "test_last_valid.py::test_a_typo_is_not_*",
    "test_last_valid.py::test_edits_that_*",
    "test_last_valid.py::test_replicas_*",
    "test_refusals.py::test_a_flood_*",
    "test_refusals.py::test_callers_may_hang_up_*",
    "test_refusals.py::test_without_a_verdict_*",
    "test_rollback.py::test_an_edit_*",
    "test_rollback.py::test_a_workload_that_two_policies_*",
    "test_rollback.py::test_pods_that_their_scheduler_ignores_*",
]


def pytest_itemcollected(item):
    if any(fnmatch(f"{item.path.name}::{item.name}", pattern) for pattern in ANY_RELEASE):
        item.add_marker("any_release")


def pytest_collection_modifyitems(items):
    places = {name: place for place, name in enumerate(LONGEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))
