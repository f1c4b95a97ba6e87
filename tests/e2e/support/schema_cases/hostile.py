"""Values that are likely to be bad for their field. No dry run sees a computed one."""

from typing import Any

from . import pools
from .drawing import Drawing
from .holes import Place, inner_places
from .trees import at, clone

# No warning about an expression may have it.
SECRET = "s3cret"
TEXTS = ["", "", f"Not Valid={SECRET}", f"../{SECRET}", f"/{SECRET}", f"..{SECRET}", SECRET.upper(),
         f"{SECRET}-", f"_{SECRET}", f"{SECRET}.", f" {SECRET}", f"{SECRET}\\", SECRET * 11,
         SECRET * 43, "80", "$(A)", "::", 1, [SECRET]]
NUMBERS = [-1, 0, 2, 101, 256, 512, 65536, 2**31, 2**62, 1.5, SECRET]
BY_TYPE = {"Int32": NUMBERS, "Int64": NUMBERS, "Boolean": [True, False, SECRET],
           "IntOrString": [0, 65536, "", "80", SECRET.upper()],
           "Quantity": ["", "0", "-1", "1n", "1500m", "3Mi", "1000", "1e3", "+1", " 1", "1e30", 1,
                        0.5, SECRET]}
KEYS = ["", f"{SECRET} a", f"A/{SECRET}", "storage", "hugepages-3Mi", f"hugepages-{SECRET}",
        f"requests.example.com/{SECRET}", f"kubernetes.io/{SECRET}", "example.com/gpu"]
# docs/checks.md, "What can't be checked": the server refuses a name that leads to no object.
NAMING_AN_OBJECT = {"PodSpec.priorityClassName", "PodSpec.serviceAccountName"}


def _scalar(drawing: Drawing, place: Place) -> Any:
    if drawing.chance(0.25):
        return drawing.pick(pools.values_for(place.field))
    if place.field.id in NAMING_AN_OBJECT:
        return f"Not Valid={SECRET}"
    return drawing.pick(BY_TYPE.get(place.field.type, TEXTS))


def _object(drawing: Drawing, place: Place) -> Any:
    value = place.value
    field = drawing.pick(drawing.schema.types[place.field.type].values())
    dropped = drawing.pick(value or [None])
    other = {**value, field.name: drawing.value(field, {})}
    return drawing.pick([{}, other, other, other, {**value, SECRET: 1}, SECRET,
                         *[{name: value[name] for name in value if name != dropped}] * 3])


def _list(drawing: Drawing, place: Place) -> Any:
    value = place.value
    return drawing.pick([[], value + value[:1], value * 21, [None], SECRET,
                         *[value + drawing.value(place.field, {})] * 2])


def _instead_of(drawing: Drawing, place: Place) -> Any:
    if place.form == "LIST":
        return _list(drawing, place)
    if place.form == "MAP":
        return {**place.value, drawing.pick(KEYS): drawing.pick(place.value.values() or ["1"])}
    return (_object if place.field.type in drawing.schema.types else _scalar)(drawing, place)


def spoiled(drawing: Drawing, place: Place) -> Any:
    """The place's value with one change, at any depth."""
    inner = drawing.pick(inner_places(drawing.schema, place))
    holder = [clone(place.value)]
    path = (0, *inner.path[len(place.path):])
    at(holder, path[:-1])[path[-1]] = _instead_of(drawing, inner)
    return holder[0]
