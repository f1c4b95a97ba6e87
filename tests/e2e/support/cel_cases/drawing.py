"""Fills in the templates of `forms`. A type is a tuple, such as ("list", ("int",))."""

import functools
import re
from typing import NamedTuple

from .forms import FORMS, Form
from .literals import KEYS, ODD_SYNTAX, SCALARS, SPECIALS
from .patterns import pattern

SLOT = re.compile(r"\$\{([^}]*)\}")
PARAMETERS = {"list": 1, "optional": 1, "map": 2, "key": 1}
LEAVES = {**SCALARS, **SPECIALS, "pattern": pattern}
NUMBERS = ["int", "uint", "double"]
ORDERED = [*NUMBERS, "string", "bool", "bytes"]
PLAIN = [*ORDERED, "int", "string", "list", "map"]
ANY = [*PLAIN, "optional", "dyn", "quantity"]
# The names that each may be made of. The server mishandles `==` on some quantities, hence D
# for dyn() and E for equality, and an optional of anything but PLAIN, hence P and Q.
TYPE_VARIABLES = {"N": NUMBERS, "M": NUMBERS, "I": ["int", "uint"], "C": ORDERED,
                  "K": ["string", "int", "uint", "bool"], "T": ANY, "U": ANY, "P": PLAIN,
                  "Q": PLAIN, "D": [*PLAIN, "optional", "null"], "E": [*PLAIN, "optional", "dyn"]}
WRONG_TYPES = [*ORDERED, "null", "list int"]
LONGEST = 2000
ILL_TYPED_SHARE = 0.08
ODD_SYNTAX_SHARE = 0.01


class Case(NamedTuple):
    text: str
    form: Form  # The outermost, if it is used as it should be.
    parts: list  # The text of each expression inside it.


def _take_type(words):
    name = next(words)
    return (name, *(_take_type(words) for _ in range(PARAMETERS.get(name, 0))))


@functools.cache
def _type(text):
    return _take_type(iter(text.split()))


def _is_made_of(whole, names):
    return whole[0] in names and all(_is_made_of(each, names) for each in whole[1:])


def _fits(general, wanted, bound):
    """Whether `general` can be the type `wanted`. Adds what its variables must be to `bound`."""
    name, *parameters = general
    if name in TYPE_VARIABLES:
        bound[name] = wanted
        return _is_made_of(wanted, TYPE_VARIABLES[name])
    return name == wanted[0] and all(
        _fits(each, other, bound) for each, other in zip(parameters, wanted[1:]))


@functools.cache
def _forms_giving(wanted):
    return [(form, bound) for form in FORMS if _fits(_type(form.result), wanted, bound := {})]


class Drawing:
    """Draws one case."""

    def __init__(self, random):
        self.random = random
        self.parts = []

    def any_type(self, names, depth=2):
        name = self.random.choice([each for each in names if depth or each not in PARAMETERS])
        if name not in PARAMETERS:
            return (name,)
        keys = [each for each in KEYS if each in names]
        key = [(self.random.choice(keys),)] if name == "map" else []
        return (name, *key, self.any_type(PLAIN if name == "optional" else names, depth - 1))

    def resolve(self, general, bound):
        name, *parameters = general
        if name not in TYPE_VARIABLES:
            return (name, *(self.resolve(each, bound) for each in parameters))
        if name not in bound:
            bound[name] = self.any_type(TYPE_VARIABLES[name])
        return bound[name]

    def literal(self, wanted, item):
        """`item` draws what a list, a map or an optional holds."""
        name, *parameters = wanted
        count = self.random.choice([0, 1, 1, 2, 2, 2, 3, 3, 3, 4])
        if name == "list":
            items = ", ".join(item(parameters[0]) for _ in range(count or 1))
            return f"[{items}]" + ".filter(e, false)" * (count == 0)
        if name == "map":
            keys = KEYS[parameters[0][0]]
            entries = ", ".join(f"{key}: {item(parameters[1])}"
                                for key in self.random.sample(keys, min(count or 1, len(keys))))
            return f"{{{entries}}}" + ".transformMap(e, f, false, f)" * (count == 0)
        if name == "optional":
            return f"optional.of({item(parameters[0])})" if count > 1 else (
                f"[{item(parameters[0])}][?{count}]")
        if name == "key":
            return self.random.choice(KEYS[parameters[0][0]])
        if name == "dyn":
            return f"dyn({item(self.any_type(TYPE_VARIABLES['D']))})"
        return LEAVES[name](self.random)

    def expression(self, wanted, scope, depth):
        variables = [name for name, its_type in scope.items() if its_type == wanted]
        if variables and self.random.random() < 0.6:
            return self.random.choice(variables)
        forms = _forms_giving(wanted)
        if not forms or depth <= 0 or self.random.random() < 0.35:
            text = self.literal(wanted, lambda each: self.expression(each, scope, depth - 1))
        else:
            form, bound = self.random.choice(forms)
            text = self.fill(form.template, dict(bound), scope, depth - 1)
        self.parts.append(text)
        return text

    def slot(self, text, bound, scope, depth):
        wanted, semicolon, declarations = text.partition(";")
        declared = {name: self.resolve(_type(its_type), bound)
                    for name, its_type in re.findall(r"(\w+): ([\w ]+)", declarations)}
        scope = {} if semicolon and not declared else {**scope, **declared}
        # A leaf would seldom use the new variables.
        return self.expression(self.resolve(_type(wanted), bound), scope,
                               max(depth, 1) if declared and depth >= 0 else depth)

    def fill(self, template, bound, scope, depth):
        return SLOT.sub(lambda slot: self.slot(slot[1], bound, scope, depth), template)

    def ill_typed(self, form):
        """Has an argument of any type, for the checker to find, or else hidden from it by dyn()."""
        # Without variables, whose types could change, and so make a literal a mixed one.
        template = re.sub(r";[^}]+", "", form.template)
        slot = self.random.choice([each for each in SLOT.finditer(template)
                                   if each[1] not in ("order", "equality")])
        wrong = self.random.choice(["[${%s}][0]", "[dyn(${%s})][0]"])
        is_unreached = self.random.random() < 0.3
        # The server's checker lets null stand for a quantity, an optional or a time. Ours doesn't.
        types = [each for each in WRONG_TYPES if each != "null" or not is_unreached]
        template = (template[:slot.start()] + wrong % self.random.choice(types)
                    + template[slot.end():])
        text = self.fill(template, {}, {}, 0)
        # Only an error at compile time gets out of this.
        return f"true || [{text}].size() == 1" if is_unreached else text


def draw(random, form):
    """A Case, nearly always with this form outermost."""
    drawing, chance = Drawing(random), random.random()
    if chance < ODD_SYNTAX_SHARE:
        return Case(random.choice(ODD_SYNTAX), None, [])
    if chance < ILL_TYPED_SHARE and not form.keeps_types:
        return Case(drawing.ill_typed(form), None, drawing.parts)
    depth = random.choice([0, 0, 1, 1, 2, 3])
    text = drawing.fill(form.template, {}, {}, depth)
    return Case(text, form, drawing.parts) if len(text) <= LONGEST else draw(random, form)
