"""A value in a form that shows its type, and that either implementation can give.

`describe` is CEL that writes a value as a line of JSON, and `read` makes that a Value. Neither
side's `==` has a say in the comparison, since it takes 1 for 1u and NaN for nothing.
"""

import decimal
import json
from dataclasses import dataclass, field

DEEPEST = 6
TOO_DEEP = "..."
QUANTITY_TYPE = 'type(quantity("0"))'
TYPES = {**{name: name for name in ("int", "uint", "double", "bool", "string", "bytes", "list",
                                    "map", "null_type", "type", "optional_type")},
         "quantity": QUANTITY_TYPE}
NANO = decimal.Decimal("1e-9")
# Two doubles hold a quantity to about 30 digits.
QUANTITY_DIGITS = decimal.Context(prec=28)
EXACT = decimal.Context(prec=400)


@dataclass(frozen=True)
class Value:
    """Equal texts mean equal values of equal types."""

    text: str

    def __str__(self):
        return self.text


@dataclass(frozen=True)
class Failure:
    """All failures are equal, whenever they come and whatever they say."""

    message: str = field(default="", compare=False)
    compiles: bool = field(default=False, compare=False)

    def __str__(self):
        return f"an error: {self.message}"


def _quantity(name):
    """The server can't print a quantity, so this gives a double near it, and the remainder."""
    near = f"{name}.asApproximateFloat()"
    # There, sub() can change its receiver, so that is a copy.
    rest = f'quantity("0").add({name}).sub(quantity(string({near}))).asApproximateFloat()'
    return f'string({near}) + " " + ({near} * 0.0 == 0.0 ? string({rest}) : "0")'


def _scalar(name):
    def is_one_of(*types):
        return " || ".join(f"type({name}) == {each}" for each in types)
    return (f'{is_one_of("int", "uint", "double", "bool")} ? string({name})'
            f' : {is_one_of("string", "bytes")} ? "%x".format([{name}])'
            f' : {is_one_of("type")} ? {_type_name(name)}'
            f' : {is_one_of(QUANTITY_TYPE)} ? {_quantity(name)} : ""')


def _type_name(type_value):
    return f"string(types.indexOf(dyn({type_value})))"


def _parts(name):
    return (f"type({name}) == list ? {name}"
            f" : type({name}) == map ? dyn({name}.map(key, [dyn(key), dyn({name}[key])]))"
            f" : type({name}) == optional_type && {name}.hasValue() ? dyn([{name}.value()])"
            " : dyn([])")


def _describe(name, depth):
    """No variable is read that holds a part itself, since the server would spoil some optionals."""
    inner = _describe(f"p{depth}[i]", depth - 1) if depth else f'"{TOO_DEEP}"'
    parts = f'[{_parts(name)}].map(p{depth}, p{depth}.transformList(i, _, {inner}).join(","))[0]'
    pieces = ['"["', _type_name(f"type({name})"), """',"'""", _scalar(name), """'",['""", parts,
              '"]]"']
    return f"[{', '.join(pieces)}].join()"


def describe(name):
    """CEL for `[TYPE, "SCALAR", [PART, ...]]`, from a path to a value of the type dyn."""
    types = ", ".join(f"dyn({each})" for each in TYPES.values())
    return f"[[{types}]].map(types, {_describe(name, DEEPEST)})[0]"


def _read_quantity(text):
    near, rest = map(decimal.Decimal, text.split())
    if not near.is_finite():
        return str(near)
    # quantity() rounds away from zero.
    total = EXACT.add(near.quantize(NANO, decimal.ROUND_UP, EXACT), rest)
    return str(QUANTITY_DIGITS.normalize(total.quantize(NANO, context=EXACT)) or 0)


def _read_scalar(kind, text):
    readers = {
        "uint": lambda: f"{text}u",
        "double": lambda: repr(float(text)),
        "string": lambda: json.dumps(bytes.fromhex(text).decode(errors="surrogateescape")),
        "bytes": lambda: repr(bytes.fromhex(text)),
        "null_type": lambda: "null",
        "type": lambda: list(TYPES)[int(text)],
        "quantity": lambda: f'quantity("{_read_quantity(text)}")'}
    return readers[kind]() if kind in readers else text


def _spell(described):
    number, text, parts = described
    assert number >= 0, "a value is of no known type"
    kind = list(TYPES)[number]
    if kind == "list":
        return f"[{', '.join(map(_spell, parts))}]"
    if kind == "map":
        return "{" + ", ".join(sorted(": ".join(map(_spell, pair)) for _, _, pair in parts)) + "}"
    if kind == "optional_type":
        return f"optional.of({_spell(parts[0])})" if parts else "optional.none()"
    return _read_scalar(kind, text)


def read(description):
    """None for a value that is nested too deeply to be described."""
    return None if TOO_DEEP in description else Value(_spell(json.loads(description)))
