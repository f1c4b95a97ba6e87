"""The order in which the test files run, and which tests the stage `oldest` leaves out."""

from fnmatch import fnmatch

# Workers take whole files in this order. A long one at the end would leave a worker idle.
LONGEST_FIRST = [
    "test_same_pods.py", "test_load.py", "test_rollback.py", "test_faults.py", "test_last_valid.py",
    "test_rollouts.py", "test_registration.py", "test_random_life.py", "test_safe_rollout.py",
    "test_status.py", "test_certificates.py", "test_objections.py", "test_limits.py",
    "test_expressions.py", "test_tenants.py", "test_helm_releases.py",
]

# These try podmutator's own logic, with requests that other tests make on every release.
# So does test_limits.py, but only the stage `oldest` runs it on the plain binary's own heap.
ANY_RELEASE = [
    *(f"test_{name}.py::*" for name in (
        "causes", "cel_differential", "certificates", "commands", "convergence", "credentials",
        "docs", "eval", "expression_examples", "expressions", "faults", "files", "flags", "ha",
        "helm", "helm_releases", "ownership",
        "includes", "last_valid", "load", "observability", "overrides", "plan", "random_life",
        "proxy_variables", "kuberc", "completion", "match", "percent",
        "reconcile", "revert", "rollback", "rollouts", "safe_rollout", "serving", "stages",
        "staleness", "status", "status_command", "tenant_commands", "tenant_property",
        "tenants", "policy_tests", "edits", "large_pods")),
    # On every release, test_render.py admits a pod under each example.
    "test_changing_examples.py::*",
    "test_overlay_examples.py::*",
    "test_json_schemas.py::*",
    "test_keep_workloads.py::test_a_*",
    "test_pipelines.py::*",
    "test_crd.py::test_a_policy_has_only_so_much_cel",
    "test_standalone_examples.py::test_a_folder_has_*",
    "test_standalone_examples.py::test_each_proxy_*",
    "test_refusals.py::test_a_flood_*",
    "test_refusals.py::test_callers_may_hang_up_*",
    "test_refusals.py::test_without_a_verdict_*",
    "test_release_requests.py::*",
]

# Of those, the ones that lean on how a release's watches, lists, dry runs and controllers behave.
EVERY_RELEASE = [
    "test_faults.py::test_the_api_server_is_killed_and_restarted",
    "test_faults.py::test_etcd_is_compacted_*",
    "test_faults.py::test_a_watch_that_is_cut_*",
    "test_faults.py::test_the_crd_comes_after_the_operator",
    "test_faults.py::test_a_long_list_is_streamed_*",
    "test_ha.py::test_a_clean_stop_*",
    "test_last_valid.py::test_a_typo_changes_nothing",
    "test_last_valid.py::test_what_a_webhook_does_to_a_dry_run_*",
    "test_plan.py::test_plan_foretells_*",
    "test_plan.py::test_explain_takes_each_kind_*",
    "test_plan.py::test_a_reader_recognises_*",
    "test_rollback.py::test_every_kind_stalls_*",
    "test_rollback.py::test_a_controller_with_no_pod_*",
    "test_rollouts.py::test_templates_of_every_kind_*",
    "test_rollouts.py::test_restart_rolls_once_*",
    "test_rollouts.py::test_the_original_manifest_*",
    "test_tenants.py::test_it_reaches_only_*",
    "test_tenants.py::test_it_gets_no_pod_refused_*",
]


def _is_among(item, patterns):
    return any(fnmatch(f"{item.path.name}::{item.name}", pattern) for pattern in patterns)


def pytest_itemcollected(item):
    if _is_among(item, ANY_RELEASE) and not _is_among(item, EVERY_RELEASE):
        item.add_marker("any_release")


def pytest_collection_modifyitems(items):
    places = {name: place for place, name in enumerate(LONGEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))
