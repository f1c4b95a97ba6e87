"""Runs the measures that hack/bench was asked for, prints their tables and draws the chart."""

import argparse
import dataclasses
import os
import re
import sys
from pathlib import Path

from chart import draw
from cluster import Cluster
from lab import FULL, SMOKE, Lab
from last_release import Unavailable, last_release
from measure_bounds import audit, flood, growth, limits
from measure_churn import churn
from measure_create import create, together
from measure_edit import edit, largest_edit
from measure_expressions import expressions
from measure_handover import handover
from measure_latency import latency
from measure_memory import bulky, every_kind, largest, memory, unique
from measure_reconcile import backfill, busy, relabel, rest
from measure_review import release, review
from measure_tenants import tenants
from results import Result
from support import ROOT

# In the order in which they run: first those that need an empty cluster, then those that can share
# one filling of it.
MEASURES = {measure.__name__: measure for measure in [
    review, release, expressions, create, together, limits, audit, growth, flood, handover, tenants,
    memory, rest, relabel, busy, latency, backfill, churn, every_kind, edit, unique, bulky, largest,
    largest_edit]}
ON_REQUEST = {"largest", "largest_edit"}
NOT_IN_THE_LAST_RELEASE = {"together", "tenants"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="hack/bench", formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,  # hack/bench looks for some flags too
        description="Measures the operator on a throwaway control plane; see docs/performance.md.",
        epilog="measures:\n" + "\n".join(f"  {name:14}{measure.__doc__}"
                                         for name, measure in MEASURES.items()))
    parser.add_argument("measures", nargs="*", metavar="MEASURE",
                        help=f"by default, all but: {', '.join(ON_REQUEST)}")
    parser.add_argument("--smoke", action="store_true",
                        help="run at a tiny size, only to show that the benchmark works")
    parser.add_argument("--rounds", type=int, choices=range(1, 100), metavar="N",
                        help="repeat each comparison this often: fewer for a quick look")
    parser.add_argument("--last-release", action="store_true",
                        help="measure the last release instead of this commit")
    parser.add_argument("--system-libraries", action="store_true",
                        help="use this machine's libraries instead of the image's, as --smoke does")
    arguments = parser.parse_args()
    for name in set(arguments.measures) - set(MEASURES):
        parser.error(f"no measure '{name}'; there are: {', '.join(MEASURES)}")
    return arguments


def describe_machine(cluster: Cluster) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    version = cluster.api.request("GET", "/version")["gitVersion"]
    return (f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}, "
            f"Kubernetes {version}")


def describe_libraries() -> str:
    is_as_in_image = os.environ["PODMUTATOR"].endswith("-image")
    return "the image's libraries" if is_as_in_image else "this machine's libraries"


def main() -> None:
    arguments = parse_arguments()
    chosen = arguments.measures or set(MEASURES) - (set() if arguments.smoke else ON_REQUEST)
    output = ROOT / "build" / ("bench" + "-last-release" * arguments.last_release
                               + "-smoke" * arguments.smoke)
    output.mkdir(parents=True, exist_ok=True)
    sizes = SMOKE if arguments.smoke else FULL
    if arguments.rounds:
        sizes = dataclasses.replace(sizes, rounds=arguments.rounds, long_rounds=arguments.rounds,
                                    heavy_rounds=arguments.rounds)
    if arguments.last_release:
        os.environ["PODMUTATOR"] = last_release()
        chosen = set(chosen) - NOT_IN_THE_LAST_RELEASE
    with Cluster() as cluster:
        print(f"{describe_machine(cluster)}, {describe_libraries()}")
        if arguments.smoke:
            print("At this size the figures, and whether they meet a target, mean nothing.")
        lab = Lab(cluster, sizes)
        for name in filter(chosen.__contains__, MEASURES):
            print(f"\n{name}: {MEASURES[name].__doc__}\n")
            try:
                result = MEASURES[name](lab)
            except Unavailable as reason:
                print(f"Skipped: {reason}")
                continue
            result.save(output / f"{name}.json")
            print(result.table())
    saved = (output / f"{name}.json" for name in MEASURES)
    chart = output / "performance.svg"
    chart.write_text(draw([Result.read(path) for path in saved if path.exists()]))
    print(f"\nThe latest result of each measure is drawn in {chart.relative_to(ROOT)}")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("interrupted")
    except Unavailable as reason:
        sys.exit(str(reason))
