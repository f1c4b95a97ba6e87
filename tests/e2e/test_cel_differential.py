"""Random expressions give the same value from `podmutator eval` and the API server, or both fail.

The server evaluates them as the variables of a ValidatingAdmissionPolicy, whose messageExpression
returns the value. Types must agree too. A failure prints the seed and the shortest expressions that
differ, each cut down to a part that differs too. The test also fails if under 60% of the
expressions have a value, or if some operator, macro or overload never gave one.

To add a function, put a template in support/cel_cases/forms.py and its name in FUNCTIONS. A
difference that is meant goes in MEANT, and the templates must then not draw it.

    CEL_CASES=20000 CEL_SEED=5 hack/test e2e -- -n 0 -s -k random_expressions

That run, against Kubernetes 1.34.3 and with the plain build, compared 20,018 expressions in under
three minutes on two shared cores. 73% had a value, the rest failed on both sides, and none
differed. CI runs about 600 of seed 1.

Variables:
    CEL_CASES    how many expressions to draw, at least
    CEL_SEED     another seed
"""

import itertools
import os
import re
from random import Random

import pytest

from support.cel_cases.drawing import draw
from support.cel_cases.forms import FORMS
from support.cel_cases.ours import differences
from support.cel_cases.server import ask_server
from support.cel_cases.values import Failure, Value

CASES = int(os.environ.get("CEL_CASES", 400))
SEED = int(os.environ.get("CEL_SEED", 1))
CASES_A_POLICY = 1000
SPARE_CASES = 20
TRIES_A_FORM = 8
MOST_EXTRA_ROUNDS = 5
LEAST_SHARE_OF_VALUES = 0.6
MOST_SHARE_UNANSWERED = 0.005
SHOWN_DIFFERENCES = 30

FUNCTIONS = """has all exists exists_one map filter int uint double string bytes bool dyn type size
    contains startsWith endsWith matches optional.of optional.ofNonZeroValue optional.none
    optional.unwrap unwrapOpt hasValue value or orValue optMap optFlatMap first last existsOne
    transformList transformMap transformMapEntry charAt indexOf lastIndexOf lowerAscii upperAscii
    replace split join substring trim format strings.quote isSorted sum min max sets.contains
    sets.equivalent sets.intersects find findAll quantity isQuantity sign isInteger asInteger
    asApproximateFloat add sub isLessThan isGreaterThan compareTo""".split()

FAILS = Failure()
MANY_KEYS = f'"{"x" * 50}".split("").transformMap(i, x, x)'
# Each difference that is meant, with examples: the expression, the server's result, and ours.
# The forms step around these.
MEANT = {
    "our own functions": [
        ('image("nginx:1").tag()', FAILS, '"1"'),
        ('string(quantity("1"))', FAILS, '"1"')],
    "functions that the server documents, or keeps for stored expressions": [
        ('quantity("1").sign()', FAILS, "1"),
        ("lists.range(3).sortBy(x, -x).slice(0, 2).reverse()", FAILS, "[1, 2]"),
        ("[[2], [1, 2]].flatten().distinct().sort()", FAILS, "[1, 2]")],
    "null leaves a field out, and a map stands for an object": [
        ("true ? 1 : null", FAILS, "1"),
        ('true ? {"a": 1} : {"b": "c"}', FAILS, '{"a": 1}')],
    "what can only fail doesn't compile": [
        ('true || sign(quantity("1K")) == 1', "true", FAILS),
        ("true || [null][0].asInteger() == 1", "true", FAILS),
        ('true || string([null][0]) == ""', "true", FAILS)],
    "has() gives a bool wherever it stands": [
        ('1 > 2 ? true : has({"a": {"b": 1}}.?c.b)', "optional.none()", "false")],
    "patterns are matched by backtracking": [
        (f'"{"a" * 40}".matches("(a+)+b")', "false", FAILS),
        ('"bab".find("(b*|a??a??)+")', '"bab"', '"b"'),
        (r'"a".matches(r"\p{Letter}")', "true", FAILS)],
    "a map's keys come in a fixed order": [
        (f"[{MANY_KEYS}].all(m, m.all(i, m.map(k, k) == m.map(k, k)))", "false", "true")],
    "a quantity is only its value, however it was written or used": [
        ('quantity("1.5Gi").add(quantity("512Mi")).asInteger()', FAILS, "2147483648"),
        ('quantity("0.3").asApproximateFloat() == 0.3', "false", "true"),
        ('[quantity("1.5Gi")].all(q, q.add(1) == q)', "true", "false"),
        ('quantity("2") == quantity("1").add(1)', FAILS, "true"),
        ('sign(quantity("1").sub(-9223372036854775808))', "-1", "1"),
        ('dyn(quantity("1")) == 1', FAILS, "false")],
    "a quantity has at most 36 digits": [
        ('sign(quantity("1e40").add(1))', "1", FAILS)],
    "we follow CEL's conformance cases": [
        ('[1, "a"]', FAILS, '[1, "a"]'),
        ('{"a-b": 1}.`a-b`', FAILS, "1"),
        ("{1: 1, 1: 2}", "{1: 2}", FAILS),
        ('"abc".indexOf("c", 4)', "-1", FAILS),
        ('"abc".indexOf("", -1)', "-1", FAILS),
        ('{"a": dyn(1)}.?a.b', "optional.none()", FAILS)],
    "a constant behaves as any other value": [
        ('true || int("x") == 1', FAILS, "true"),
        ("1 / 0 in []", "false", FAILS),
        ('dyn(b"a") in [1]', FAILS, "false"),
        ('"%s".format([[?optional.of(1)]])', FAILS, '"[1]"')],
    "an optional is the same wherever it comes from": [
        ("[optional.of(optional.of(1))].map(x, x)", "[optional.of(1)]",
         "[optional.of(optional.of(1))]"),
        ("[optional.of([1])][0][0]", FAILS, "optional.of(1)")],
}
EXAMPLES = [example for examples in MEANT.values() for example in examples]

# No two of these may pass for each other.
LOOKALIKES = [
    "1", "1u", "1.0", '"1"', 'b"1"', "[1]", "[1u]", "{1: [1]}", "{1u: [1]}", "{1: [1.0]}", "0.0",
    "-0.0", "0.0 / 0.0", "1.0 / 0.0", "null", "optional.none()", "optional.of(1)",
    "[optional.of(1)]", "[optional.of(optional.of(1))]", "int", '"int"', 'quantity("1")',
    'quantity("1E")', 'quantity("1E").add(quantity("1n"))', "1 / 0"]


def result_of(stated):
    return stated if stated is FAILS else Value(stated)


@pytest.fixture(scope="module")
def servers(control_plane):
    """The server's result for each of the fixed expressions."""
    expressions = [*LOOKALIKES, *(expression for expression, _, _ in EXAMPLES)]
    return dict(zip(expressions, ask_server(control_plane.api, expressions)))


@pytest.mark.parametrize("difference", MEANT)
def test_a_meant_difference_is_as_stated(servers, difference):
    for expression, theirs, ours in MEANT[difference]:
        assert theirs != ours
        assert servers[expression] == result_of(theirs), expression
    expressions, _, stated = zip(*MEANT[difference])
    assert not differences(expressions, map(result_of, stated))


def test_lookalikes_are_told_apart(servers):
    results = [servers[each] for each in LOOKALIKES]
    assert len(set(results) - {None}) == len(LOOKALIKES)
    assert not differences(LOOKALIKES, results)


@pytest.mark.parametrize("ours, theirs", [("1u", "1"), ("1 / 0", "1"), ("1", "1 / 0")])
def test_a_wrong_answer_is_caught_among_right_ones(servers, ours, theirs):
    found = differences([theirs, ours], [servers[theirs]] * 2)
    assert [each.expression for each in found] == [ours]


class Run:
    def __init__(self, api):
        self.api = api
        self.random = Random(SEED)
        self.results = []
        self.forms_with_values = set()
        self.differences = []

    def compare(self, forms):
        cases = {case.text: case for case in (draw(self.random, form) for form in forms)}
        results = ask_server(self.api, list(cases))
        self.results += results
        self.forms_with_values |= {case.form for case, result in zip(cases.values(), results)
                                   if isinstance(result, Value)}
        self.differences += [(each, cases[each.expression].parts)
                             for each in differences(list(cases), results)]

    def forms_without_values(self):
        return [form for form in FORMS if form not in self.forms_with_values]

    def share(self, kind):
        return sum(isinstance(result, kind) for result in self.results) / len(self.results)

    def report(self):
        """The shortest differences, each cut down to its shortest part that differs too."""
        shown = sorted(self.differences, key=lambda pair: len(pair[0].expression))
        del shown[SHOWN_DIFFERENCES:]
        parts = sorted({part for _, its_parts in shown for part in its_parts}, key=len)
        smaller = differences(parts, ask_server(self.api, parts)) if parts else []
        smallest = [min([whole, *(each for each in smaller if each.expression in its_parts)],
                        key=lambda each: len(each.expression)) for whole, its_parts in shown]
        heading = f"CEL_SEED={SEED} CEL_CASES={CASES}: {len(self.differences)} differ"
        return "\n".join([heading, *dict.fromkeys(map(str, smallest))])


def test_random_expressions_agree(control_plane):
    run, forms = Run(control_plane.api), itertools.cycle(FORMS)
    while (missing := CASES - len(run.results)) > 0:
        # With some to spare, since repeats are dropped.
        run.compare(itertools.islice(forms, min(missing + SPARE_CASES, CASES_A_POLICY)))
    for _ in range(MOST_EXTRA_ROUNDS):
        if run.forms_without_values():
            run.compare(run.forms_without_values() * TRIES_A_FORM)
    print(f"{len(run.results)} expressions, {run.share(Value):.0%} with a value, "
          f"{run.share(Failure):.0%} failing, {len(run.differences)} differing")

    if run.differences:
        pytest.fail(run.report(), pytrace=False)
    assert run.share(Value) >= LEAST_SHARE_OF_VALUES
    assert run.share(type(None)) <= MOST_SHARE_UNANSWERED
    assert not run.forms_without_values()
    called = {name for form in FORMS for name in re.findall(r"(\w[\w.]*)\(", form.template)}
    assert set(FUNCTIONS) <= called
