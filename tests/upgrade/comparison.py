"""Runs one case through two binaries, and says how their results differ."""

import dataclasses
import json
import re

import jsonpatch

from random_cases import RULE_KINDS, WORKLOAD_KINDS
from support import podmutator
from support.status import coverage_of

TITLE = r"(?P<title>\w+ [^\s,:]+)"
RULE = r"\w+\[[^\]\s]+\]"
WARNING = re.compile(rf"Warning: {TITLE}: podmutator: policy (?P<policy>[^:]+): (?P<reason>[\w ]+):"
                     rf" (?P<rule>{RULE})?")
ERROR = re.compile(r"(?m)^[^:\n]+:(\d+):\d+: (?!.*warning: )")
STEP_HEADING = re.compile(rf"=== {TITLE}, (?P<moment>.*)")
POLICY_HEADING = re.compile(r"[\w.-]+")
NOTE = re.compile(rf"  (?P<rule>{RULE}|-) +(?P<reason>[A-Z]\w+) *(?P<detail>.*)")


@dataclasses.dataclass
class Result:
    """What became of one manifest. No wording is compared."""

    manifest: dict
    pod: dict
    audited: set  # the names of the case's Audit policies
    warnings: set = dataclasses.field(default_factory=set)  # of (policy, reason, rule)
    notes: set = dataclasses.field(default_factory=set)  # of (policy, reason, rule, occasion)
    # These two aren't compared, but tell what caused a difference.
    details: set = dataclasses.field(default_factory=set, compare=False)  # of (policy, rule, line)
    rules: dict = dataclasses.field(default_factory=dict, compare=False)  # by (policy, rule)

    @property
    def reasons(self):
        return {each[1] for each in self.warnings | self.notes}


def title_of(manifest):
    metadata = manifest["metadata"]
    return (f"{manifest['kind']} {metadata.get('namespace', 'default')}/"
            f"{metadata.get('name') or metadata['generateName']}")


def _audited(case):
    return {each["metadata"]["name"] for each in case.policies if each["spec"]["mode"] == "Audit"}


def _named_rules(case):
    return {(each["metadata"]["name"], f"{kind}[{rule['name']}]"): rule for each in case.policies
            for kind in RULE_KINDS for rule in each["spec"].get(kind, []) if "name" in rule}


def _lines(documents):
    return "".join(json.dumps(each) + "\n" for each in documents)


def save(case, folder):
    """As JSON, because PyYAML leaves the string "n" bare, and Kubernetes reads that as false."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "policies.json").write_text(_lines(case.policies))
    (folder / "manifests.json").write_text(_lines(case.manifests))


def validate(program, policies):
    """For each policy, the lines that give its errors."""
    result = podmutator("validate", "-p", "-", input=_lines(policies), program=program)
    errors = [[] for _ in policies]
    for line in result.stderr.splitlines():
        for number in re.findall(ERROR, line):
            errors[int(number) - 1].append(line)
    assert result.returncode == (1 if any(errors) else 0), result.stderr
    return errors


def _take_warnings(results, text):
    for line in text.splitlines():
        if found := WARNING.match(line):
            results[found["title"]].warnings.add(
                (found["policy"], found["reason"], found["rule"] or "-"))
        else:
            assert ": podmutator: " not in line, f"a warning of an unknown form: {line}"


def _take_notes(results, text):
    step = policy = None
    for line in text.splitlines():
        if found := STEP_HEADING.match(line):
            step = found
        elif found := POLICY_HEADING.match(line):
            policy = found[0]
        elif found := NOTE.match(line):
            results[step["title"]].notes.add(
                (policy, found["reason"], found["rule"], step["moment"]))
            results[step["title"]].details.add(
                (policy, found["rule"], f"{found['reason']}: {found['detail']}"))


def render(program, case, directory):
    """A Result for each manifest. No two may have one kind, namespace and name."""
    save(case, directory)

    def run(output):
        result = podmutator("render", "-p", "policies.json", "-f", "manifests.json", "-o", output,
                            *case.flags, program=program, cwd=directory)
        assert result.returncode == 0, f"{program}, in {directory}:\n{result.stderr}"
        return result

    rendered = run("json")
    output = json.loads(rendered.stdout)
    pods = output["items"] if len(case.manifests) > 1 else [output]
    rules = _named_rules(case)
    results = {title_of(manifest): Result(manifest, pod, _audited(case), rules=rules)
               for manifest, pod in zip(case.manifests, pods)}
    assert len(results) == len(pods) == len(case.manifests)
    _take_warnings(results, rendered.stderr)
    _take_notes(results, run("explain").stdout)
    return list(results.values())


def _owners_of(manifest):
    """As much of each as a reference tells."""
    return [{"kind": owner["kind"], "spec": {},
             "metadata": {"name": owner["name"], "namespace": manifest["metadata"]["namespace"]}}
            for owner in manifest["metadata"].get("ownerReferences", [])]


def plan_output(program, policies, kubeconfig):
    result = podmutator("plan", "-p", "-", "-o", "json", f"--kubeconfig={kubeconfig}",
                        input=_lines(policies), program=program)
    assert result.returncode == 0, f"{program}:\n{result.stderr}"
    return json.loads(result.stdout)


def plan(program, case, kubeconfig):
    """Returns a Result for each manifest and owner, by its title, and each policy's counts."""
    output = plan_output(program, case.policies, kubeconfig)
    # A pod's rows bear its controller's name, even if that doesn't exist.
    owners = [owner for each in case.manifests for owner in _owners_of(each)]
    rules = _named_rules(case)
    results = {title_of(each): Result(each, each, _audited(case), rules=rules)
               for each in [*owners, *case.manifests]}
    for row in output["changes"]:
        action = f"({row['mode']}: {row['action']} {row['target']}, {row['pods']})"
        result = results[f"{row['kind']} {row['namespace']}/{row['name']}"]
        result.details.update(
            (row["policy"], note.get("rule", "-"), f"{note['reason']}: {note.get('detail', '')}")
            for note in row["notes"])
        result.notes.update(
            (row["policy"], note.get("reason", "-"), note.get("rule", "-"), action)
            for note in row["notes"] or [{}])
    return results, [{**each, "pods": coverage_of(each["pods"])} for each in output["policies"]]


def _member_at(document, pointer):
    return jsonpatch.JsonPointer(pointer).resolve(document, None)


def describe(old, new):
    lines = [f"{title_of(old.manifest)} differs:"]
    for step in jsonpatch.make_patch(old.pod, new.pod):
        lines += [f"  {step['path']}", f"    old: {_member_at(old.pod, step['path'])!s:.600}",
                  f"    new: {_member_at(new.pod, step['path'])!s:.600}"]
    for part in ("warnings", "notes"):
        olds, news = getattr(old, part), getattr(new, part)
        lines += [f"  only in the old {part}: {' '.join(each)}" for each in sorted(olds - news)]
        lines += [f"  only in the new {part}: {' '.join(each)}" for each in sorted(news - olds)]
    return "\n".join(lines)


def _fewest(items, still_differs):
    """Leaves out ever shorter runs of items, for as long as the difference stays."""
    length = len(items)
    while length:
        for start in reversed(range(0, len(items), length)):
            if still_differs(rest := items[:start] + items[start + length:]):
                items = rest
        length //= 2
    return items


def _with_rules(policies, rules):
    """`rules` has a (policy's name, kind, rule) for each that stays."""
    def spec_of(policy):
        own = policy["metadata"]["name"]
        kept = {kind: [rule for *place, rule in rules if place == [own, kind]]
                for kind in RULE_KINDS}
        return {name: value for name, value in {**policy["spec"], **kept}.items() if value != []}
    return [{**each, "spec": spec_of(each)} for each in policies
            if any(name == each["metadata"]["name"] for name, *_ in rules)]


class Comparison:
    """`is_intended(old, new)` excuses a pair of Results that differ."""

    def __init__(self, old, new, directory, is_intended=lambda old, new: False):
        self.old, self.new, self.directory, self.is_intended = old, new, directory, is_intended

    def run(self, case):
        """Returns the old binary's Results, and the pairs that differ with no excuse."""
        olds, news = (render(program, case, self.directory) for program in (self.old, self.new))
        return olds, [(old, new) for old, new in zip(olds, news)
                      if old != new and not self.is_intended(old, new)]

    def _shrink(self, case, manifest):
        def differs(**changes):
            smaller = dataclasses.replace(case, **changes)
            try:
                return any(old.manifest is manifest for old, _ in self.run(smaller)[1])
            except AssertionError:  # Too much is gone, such as the Node that --node names.
                return False

        # A pod comes after its controller.
        others = [each for each in case.manifests if each is not manifest
                  and (each["kind"] not in ("Pod", *WORKLOAD_KINDS)
                       or each["kind"] != "Pod" and manifest["kind"] == "Pod")]
        if differs(flags=()):
            case = dataclasses.replace(case, flags=())
        others = _fewest(others, lambda rest: differs(manifests=[*rest, manifest]))
        case = dataclasses.replace(case, manifests=[*others, manifest])
        rules = [(each["metadata"]["name"], kind, rule) for each in case.policies
                 for kind in RULE_KINDS for rule in each["spec"].get(kind, [])]
        rules = _fewest(rules, lambda rest: differs(policies=_with_rules(case.policies, rest)))
        policies = _with_rules(case.policies, rules)
        return dataclasses.replace(case, policies=policies) if differs(policies=policies) else case

    def report(self, case, differences, folder):
        """Saves the least of `case` that shows the first difference, and describes that."""
        case = self._shrink(case, differences[0][0].manifest)
        save(case, folder)
        return "\n".join([
            *(describe(*pair) for pair in self.run(case)[1]),
            f"It is the first of {len(differences)} in its case. To see it again:",
            f"  podmutator render -p {folder}/policies.json -f {folder}/manifests.json "
            + " ".join(case.flags)])
