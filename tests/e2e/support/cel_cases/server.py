"""Has the API server evaluate expressions.

Each is a variable of one ValidatingAdmissionPolicy, so it is compiled just as it is written, and
evaluated only when it is read. A dry run of a ConfigMap names a variable, and the policy denies
it with that value for a message. Warnings would be cut short, and would hide the errors.
"""

import contextlib
import re
import secrets

from ..api import ApiError
from ..waiting import wait_for
from .values import Failure, describe, read

VERSION = "admissionregistration.k8s.io/v1"
LABEL = "example.com/cel"
NO_DESCRIPTION = "too long, or not to be described"
REFUSAL = re.compile(r"spec\.variables\[(\d+)\]\.expression: ")
OVER_BUDGET = re.compile("out of cost budget|cost limit exceeded")


def _policy(name, expressions):
    variables = [{"name": f"v{number}", "expression": expression}
                 for number, expression in enumerate(expressions)]
    chosen = {"name": "chosen", "expression": "dyn(variables)[object.metadata.name]"}
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"],
            "operations": ["CREATE"]}
    # An error in a messageExpression is only logged, so `expression` reads the value first.
    validation = {"expression": "[variables.chosen].size() == 0", "message": NO_DESCRIPTION,
                  "messageExpression": describe("variables.chosen")}
    return {"apiVersion": VERSION, "kind": "ValidatingAdmissionPolicy", "metadata": {"name": name},
            "spec": {"variables": [*variables, chosen], "validations": [validation],
                     "matchConstraints": {"resourceRules": [rule],
                                          "objectSelector": {"matchLabels": {LABEL: name}}}}}


def _binding(name):
    return {"apiVersion": VERSION, "kind": "ValidatingAdmissionPolicyBinding",
            "metadata": {"name": name}, "spec": {"policyName": name, "validationActions": ["Deny"]}}


def _cause(refusal):
    return refusal.rpartition("compilation failed: ")[2].splitlines()[0]


def _create_policy(api, name, expressions):
    """Returns the failures of those that don't compile, by number. They are left out."""
    try:
        api.create(_policy(name, expressions))
        return {}
    except ApiError as error:
        pieces = REFUSAL.split(error.message)[1:]
        refused = {int(number): Failure(_cause(why))
                   for number, why in zip(pieces[::2], pieces[1::2])}
        if not refused:
            raise
    api.create(_policy(name, ["0" if number in refused else expression
                              for number, expression in enumerate(expressions)]))
    return refused


def _denial(api, name, number):
    """The policy's message, or None while it isn't in force."""
    metadata = {"name": f"v{number}", "namespace": "default", "labels": {LABEL: name}}
    try:
        api.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}, dry_run=True)
    except ApiError as error:
        _, denied, message = error.message.partition(f"binding '{name}' denied request: ")
        if not denied:
            raise
        return message
    return None


def _result(message):
    if message == NO_DESCRIPTION or OVER_BUDGET.search(message):
        return None
    if message.startswith("["):
        return read(message)
    _, failed, why = message.partition("resulted in error: ")
    assert failed, message
    return Failure(why.rpartition("fails to evaluate: ")[2], compiles=True)


def ask_server(api, expressions):
    """A Value or a Failure for each, or None where it met a limit of cost, length or depth."""
    name = f"cel-{secrets.token_hex(4)}"
    with contextlib.ExitStack() as afterwards:
        afterwards.callback(api.delete, "ValidatingAdmissionPolicy", name)
        afterwards.callback(api.delete, "ValidatingAdmissionPolicyBinding", name)
        api.create(_binding(name))
        refused = _create_policy(api, name, expressions)
        wait_for(lambda: _denial(api, name, 0), "the policy to be in force")
        return [refused.get(number) or _result(_denial(api, name, number))
                for number in range(len(expressions))]
