"""The promises hold for pods and policies drawn from the schema table. The API server judges.

A pod that is admitted without us is admitted with us, keeps those of its own values that no rule
asks for, and doesn't change when it is admitted again. Few rules are skipped whose result the
server would have admitted. A policy whose expressions are literals does what its twin with
constants does, and no warning quotes a computed value.

Variables:
    PROPERTY_CASES    how many cases to run, at least
    PROPERTY_SEED     another seed
    PROPERTY_ROUND    only this round, to replay a failure
    PROPERTY_SHRINK   which examples to cut down: `failures`, `failures,needless` or `none`
"""

import itertools
import os

from support import ROOT
from support.operators import NO_RATE_LIMIT
from support.schema_cases.campaign import Campaign
from support.schema_cases.world import LEVELS, World

CASES = int(os.environ.get("PROPERTY_CASES", 200))
SEED = int(os.environ.get("PROPERTY_SEED", 1))
ROUND = os.environ.get("PROPERTY_ROUND")
SHRINK = set(os.environ.get("PROPERTY_SHRINK", "failures").split(","))
MOST_NEEDLESS_SHARE = 0.05


def run(campaign, folder):
    if ROUND:
        campaign.run_round(int(ROUND))
        return
    for number in itertools.count():
        before = campaign.report.totals["cases"]
        if before >= CASES:
            return
        campaign.run_round(number)
        campaign.save_examples(folder, shrink=set())  # To be read while a long run goes on.
        assert campaign.report.totals["cases"] > before, campaign.report.summary()


def test_promises_hold(cluster, start_operator):
    folder = ROOT / "build/property" / f"1.{cluster.minor_version}-seed-{SEED}"
    with World(cluster, SEED) as world:
        # Under the default failure policy, a webhook that is never reached would pass.
        start_operator("--failure-policy=Fail", *NO_RATE_LIMIT,
                       f"--exclude-namespaces=kube-system,{','.join(world.twins)}")
        with Campaign(cluster, world, SEED) as campaign:
            report = campaign.report
            try:  # A long run that is cut short still leaves what it found.
                run(campaign, folder)
            finally:
                print(report.summary(), f"\nExamples go to {folder}", sep="\n", flush=True)
                campaign.save_examples(folder, shrink=set())
            failures = campaign.save_examples(folder, SHRINK)

    assert not report.failures, failures
    assert report.needless_share <= MOST_NEEDLESS_SHARE
    totals = report.totals
    assert totals["cases that changed the pod"] > totals["cases"] / 3
    assert totals["skips tried without us"] > totals["cases"] / 50
    assert totals["cases compared with a twin"] > totals["cases"] / 20
    assert totals["skips for a bad result"] > totals["cases"] / 50
    for kind in ("removals", "imageRewrites", "overlays: Append", "overlays: Prepend",
                 "overlays.volume", "overlays with holes", "overlays.when"):
        assert report.applied[kind] or ROUND, kind
    for level in LEVELS:
        assert totals[f"cases at the level {level}"] > totals["cases"] / 20
