"""Where `podmutator eval` differs from expected results. One process takes many expressions."""

import json
from typing import NamedTuple

from ..operators import podmutator
from .values import Failure, Value, describe, read

LONGEST_EXPRESSION = 8192
DESCRIBE_EACH = f".map(whole, {describe('whole[0]')})"
CHARACTERS_AT_ONCE = LONGEST_EXPRESSION - len(DESCRIBE_EACH)
CHARACTERS_AROUND_EACH = 20
EXPRESSION_FAILED = 1


class Difference(NamedTuple):
    expression: str
    expected: object
    ours: object

    def __str__(self):
        return f"{self.expression}\n    the server: {self.expected}\n    ours:       {self.ours}"


def _run(expression):
    """What it prints, or a Failure."""
    result = podmutator("eval", f" {expression}", encoding="utf-8")
    if result.returncode == EXPRESSION_FAILED:
        return Failure(result.stderr.strip())
    assert result.returncode == 0, f"{expression}: status {result.returncode}: {result.stderr}"
    assert result.stdout.count("\n") == 1, f"{expression}: not one line: {result.stdout}"
    return json.loads(result.stdout)


def _values(expressions):
    items = ", ".join(f"[dyn({each})]" for each in expressions)
    printed = _run(f"[{items}]{DESCRIBE_EACH}")
    return printed if isinstance(printed, Failure) else [read(each) for each in printed]


def _evaluate(expression):
    """A Value or a Failure. Only the expression itself can give the latter, never our wrapping."""
    printed = _run(expression)
    if isinstance(printed, Failure):
        return printed
    values = _values([expression])
    if isinstance(values, Failure):
        return Value(f"{json.dumps(printed)}, whose description gives {values}")
    return values[0]


def _all_equal(batch):
    return _values([expression for expression, _ in batch]) == [value for _, value in batch]


def _all_fail_to_run(batch):
    """`||` is true if any has a value. One that didn't compile would hide that, so look first."""
    any_value = " || ".join(f"[{expression}].size() == 1" for expression, _ in batch)
    return _run(f"true || {any_value}") is True and _run(any_value) == Failure()


def _batches(pairs):
    batches, room = [], 0
    for pair in pairs:
        length = len(pair[0]) + CHARACTERS_AROUND_EACH
        if length > room:
            batches.append([])
            room = CHARACTERS_AT_ONCE
        batches[-1].append(pair)
        room -= length
    return batches


def _unsettled(pairs, agrees):
    return [pair for batch in _batches(pairs) if not agrees(batch) for pair in batch]


def differences(expressions, results):
    """Compares our result for each expression with the server's. None stands for no result."""
    pairs = list(zip(expressions, results, strict=True))
    values = [pair for pair in pairs if isinstance(pair[1], Value)]
    failures = [pair for pair in pairs if isinstance(pair[1], Failure)]
    doubtful = [*_unsettled(values, _all_equal),
                *_unsettled([pair for pair in failures if pair[1].compiles], _all_fail_to_run),
                *(pair for pair in failures if not pair[1].compiles)]
    return [Difference(expression, expected, ours) for expression, expected in doubtful
            if (ours := _evaluate(expression)) != expected]
