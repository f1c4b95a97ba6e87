"""The promises hold for pods and policies drawn from the schema table. The API server judges.

A pod that is admitted without us is admitted with us, keeps those of its own values that no rule
asks for, and doesn't change when it is admitted again. Few rules are skipped whose result the
server would have admitted. A policy whose expressions are literals does what its twin with
constants does, and no warning quotes a computed value.

The pods go as dry runs to namespaces of each Pod Security level, with and without LimitRanges. Each
namespace has a twin that the operator leaves out, which shows what happens without us. Up to three
policies meet each pod, with injections, overlays of each `onConflict`, overlays on volumes,
removals and image rewrites, and some match on what they change. Debug containers aren't drawn.
About two thirds of the sets of policies get expressions, wherever those may stand. A computed value
is a literal, is read from the pod, builds on the value that it replaces, is null, or fails. Or it
is bad for its field, and hidden from the compiler by dyn().

The test also fails if:

- the pod has an image or a variable that no rewrite or join would make of its own;
- the server puts back all that a removal took;
- over 5% of the skips that it tries are needless. It merges the skipped rule itself, if that has no
  expression and no other rule changed the spec, and asks the server. Skips for a pod's later fate
  are counted apart: see LATER_FATE in support/schema_cases/report.py.

Cases that a policy meets only at the second admission, because the record isn't believed, are
counted apart too. CI runs about 300 cases. After each round, build/property/ gets a summary, which
names the fields that nothing reached, and one example of each kind of failure. The examples are cut
down at the end.

    GOGC=400 PROPERTY_CASES=100000 PROPERTY_SEED=2 hack/test e2e -- -n 0 -s -k promises_hold

A long run still fails. With seed 18, 3 of 20,408 cases differed from their twin, each because a
computed value made a volume's name clash (docs/checks.md, "Computed values"). Other seeds have
found single pods that change at a second admission.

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
