"""A template for each operator, macro and overload, by the type of its result.

`${TYPE}` is any expression of that type, and `${TYPE; x: TYPE}` one that may use the variable x.
Types are written with their parameters after them, as `map string list int`. Capitals stand for
the types of drawing.TYPE_VARIABLES. Other names are leaves: see drawing.LEAVES.

Every form has exactly its stated type, or the server would take a list of them for a mixed one.
Some step around the test's MEANT differences: `[${T}][0]` hides a constant from the server's
folding, `.or(optional.none())` ends a chain of selections, and `${T;}` uses no variable.
"""

from typing import NamedTuple


class Form(NamedTuple):
    result: str
    template: str
    # Whether an argument of the wrong type could run into a difference that is meant.
    keeps_types: bool


def _forms(result, templates, keeps_types=False):
    return [Form(result, line.strip(), keeps_types)
            for line in templates.strip().splitlines()]


def _well_typed(result, templates):
    return _forms(result, templates, keeps_types=True)


OPERATORS = [
    *_forms("N", """
        (${N} + ${N})
        (${N} - ${N})
        (${N} * ${N})
        (${N} / ${N})
        (${N} - ${N} * ${N} + ${N} / ${N})"""),
    *_forms("I", "(${I} % ${I})"),
    *_forms("int", "(-${int})"),
    *_forms("double", "(-${double})"),
    *_forms("string", "(${string} + ${string})"),
    *_forms("bytes", "(${bytes} + ${bytes})"),
    *_forms("list T", """
        (${list T} + ${list T})
        (${list T} + [])"""),
    *_forms("bool", """
        (!${bool})
        (${bool} && ${bool})
        (${bool} || ${bool})
        (${failing} && ${bool})
        (${bool} && ${failing})
        (${failing} || ${bool})
        (${bool} || ${failing})
        (${bool} || !${bool} && ${N} ${order} ${N} == ${bool})
        (${C} ${order} ${C})
        (${N} ${order} ${M})
        (dyn(${N}) ${order} dyn(${M}))
        (dyn(${N}) ${equality} ${M})
        (${dyn} ${equality} ${dyn})
        (${C} ${equality} ${C})
        (${optional P} ${equality} null)"""),
    *_well_typed("bool", """
        (${E} ${equality} ${E})
        (${list T} ${equality} [])
        (${map K T} ${equality} {})
        (dyn(${list N}) == ${list M})
        (dyn(${map I N}) == ${map uint M})
        [${E}].all(x, x == x)
        (${E} in ${list E})
        (dyn(${N}) in [${list M}][0])
        (${key K} in ${map K T})
        (dyn(${any_index}) in ${map I T})
        has(${map string T}.${field})"""),
    *_well_typed("T", """
        (${bool} ? ${T} : ${T})
        (${bool} ? ${T} : ${bool} ? ${T} : ${T})
        ${list T}[${index}]
        ${list T}[dyn(${any_index})]
        ${map K T}[${key K}]
        ${map I T}[dyn(${any_index})]
        ${map string T}.${field}"""),
    *_well_typed("dyn", """
        dyn(${D})
        dyn(dyn(${N}) + dyn(${M}))
        dyn(dyn(${C}) + dyn(${C}))
        dyn(-dyn(${N}))
        dyn(dyn(${bool}) ? ${D} : ${dyn})
        dyn(type(${D}))
        dyn(${type_name})"""),
    *_well_typed("map K T", "{${K}: ${T}}"),
]

CONVERSIONS = [
    *_forms("int", """
        int([${N}][0])
        int([${numeral}][0])
        size(${string})
        size(${bytes})
        size(${list T})
        size(${map K T})
        ${string}.size()
        ${bytes}.size()
        ${list T}.size()
        ${map K T}.size()"""),
    *_forms("uint", """
        uint([${N}][0])
        uint([${numeral}][0])"""),
    *_forms("double", """
        double([${N}][0])
        double([${numeral}][0])"""),
    *_forms("string", """
        string([${C}][0])
        string([${double}][0])"""),
    *_forms("bytes", """
        bytes([${string}][0])
        bytes([${bytes}][0])"""),
    *_forms("bool", """
        bool([${truth}][0])
        bool([${bool}][0])
        (type(${T}) == ${type_name})
        (type(${T}) == type(${U}))"""),
]

MACROS = [
    *_forms("bool", """
        ${list T}.all(x, ${bool; x: T})
        ${list T}.exists(x, ${bool; x: T})
        ${list T}.exists_one(x, ${bool; x: T})
        ${list int}.all(x, 6 / x > 1)
        ${list int}.exists(x, 6 / x > 1)
        ${list int}.exists_one(x, 6 / x > 1)
        ${map K T}.all(k, ${bool; k: K})
        ${map K T}.exists(k, ${bool; k: K})
        ${map K T}.exists_one(k, ${bool; k: K})
        ${list T}.all(i, x, ${bool; i: int, x: T})
        ${list T}.exists(i, x, ${bool; i: int, x: T})
        ${list T}.existsOne(i, x, ${bool; i: int, x: T})
        ${list T}.exists_one(i, x, ${bool; i: int, x: T})
        ${map K T}.all(k, y, ${bool; k: K, y: T})
        ${map K T}.exists(k, y, ${bool; k: K, y: T})
        ${map K T}.existsOne(k, y, ${bool; k: K, y: T})"""),
    *_forms("list T", """
        ${list U}.map(x, ${T; x: U})
        ${list U}.map(y, ${bool; y: U}, ${T; y: U})
        ${list T}.filter(x, ${bool; x: T})
        ${list U}.transformList(i, x, ${T; i: int, x: U})
        ${list U}.transformList(i, y, ${bool; i: int, y: U}, ${T; i: int, y: U})"""),
    *_forms("map int T", """
        ${list U}.transformMap(i, x, ${T; i: int, x: U})
        ${list U}.transformMap(i, x, ${bool; i: int, x: U}, ${T; i: int, x: U})"""),
    *_forms("map K T", """
        ${map K U}.transformMap(k, y, ${T; k: K, y: U})
        ${map K U}.transformMap(k, y, ${bool; k: K, y: U}, ${T; k: K, y: U})"""),
    *_well_typed("map K T", """
        ${list K}.transformMapEntry(i, x, {x: ${T; i: int, x: K}})
        ${list U}.transformMapEntry(i, x, ${bool; i: int, x: U}, ${map K T; i: int, x: U})
        ${map K U}.transformMapEntry(k, y, {k: ${T; k: K, y: U}})"""),
    # The order of a map's keys must not show.
    *_well_typed("map K bool", """
        ${map K T}.filter(k, ${bool; k: K}).transformMapEntry(i, k, {k: true})
        ${map K T}.map(k, [k]).transformMapEntry(i, k, {k[0]: true})"""),
    *_well_typed("map K T", """
        ${map K U}.transformList(k, y, {k: ${T; k: K, y: U}}).transformMapEntry(i, x, x)"""),
]

OPTIONALS = [
    *_forms("optional P", """
        optional.of(${P})
        optional.ofNonZeroValue(${P})
        ${list P}.first()
        ${list P}.last()"""),
    *_well_typed("optional P", """
        (${bool} ? optional.of(${P}) : optional.none())
        ${list P}[?${index}]
        ${list P}[?dyn(${any_index})]
        ${map K P}[?${key K}]
        ${map string P}.?${field}
        ${map string map string P}.?${field}.${field}
        ${optional map string P}.or(optional.none()).?${field}
        ${optional list P}.or(optional.none())[${index}]
        ${optional map K P}.or(optional.none())[?${key K}]
        ${optional P}.or(${optional P})
        ${optional Q}.optMap(x, ${P; x: Q})
        ${optional Q}.optFlatMap(y, ${optional P; y: Q})"""),
    *_forms("bool", """
        ${optional P}.hasValue()
        optional.ofNonZeroValue(${T}).hasValue()"""),
    *_forms("T", """
        optional.of(${T}).value()
        ${list T}.last().orValue(${T})"""),
    *_well_typed("bool", "[has(${map string map string P}.?${field}.${field})][0]"),
    *_forms("P", "${optional P}.value()"),
    *_well_typed("P", "${optional P}.orValue(${P})"),
    *_forms("list P", """
        optional.unwrap(${list optional P})
        ${list optional P}.unwrapOpt()"""),
    *_well_typed("list P", """
        [?${optional P}]
        [${P}, ?${optional P}, ?${optional P}]"""),
    *_well_typed("map K P", "{?${K}: ${optional P}}"),
    *_well_typed("map string P", '{"a": ${P}, ?"b": ${optional P}}'),
]

STRINGS = [
    *_forms("bool", """
        ${string}.contains(${needle})
        ${string}.contains(${string})
        ${string}.startsWith(${needle})
        ${string}.endsWith(${needle})"""),
    *_forms("int", """
        ${string}.indexOf(${needle})
        ${string}.lastIndexOf(${needle})"""),
    *_well_typed("int", """
        [${string}].map(s, s.indexOf(${needle} + "a", [${index}, size(s)].min()))[0]
        [${string}].map(s, s.indexOf(${needle}, [0, ${index}].max() % (size(s) + 1)))[0]
        [${string}].map(s, s.lastIndexOf(${needle} + "a", [${index}, size(s)].min()))[0]
        [${string}].map(s, s.lastIndexOf(${needle}, [0, ${index}].max() % (size(s) + 1)))[0]"""),
    *_forms("string", """
        ${string}.charAt(${index})
        ${string}.lowerAscii()
        ${string}.upperAscii()
        ${string}.replace(${needle}, ${string})
        ${string}.replace(${needle}, ${string}, ${index})
        ${string}.substring(${index})
        ${string}.substring(${index}, ${index})
        ${string}.trim()
        ${list string}.join()
        ${list string}.join(${string})
        strings.quote(${string})"""),
    *_forms("list string", """
        ${string}.split(${needle})
        ${string}.split(${needle}, ${index})"""),
    *_forms("string", """
        "%s".format([${C}])
        "%s".format([${dyn}])
        "%s and %s".format([[${list C}][0], [${map K C}][0]])
        "%d%%".format([${I}])
        "%b %b %o".format([${I}, ${bool}, ${I}])
        "%x %X".format([${I}, ${I}])
        "%x %X".format([${string}, ${bytes}])
        ${format}.format([${C}])
        [${format}][0].format(${list dyn})"""),
    *_well_typed("string", """
        "%${precision}f".format([${double}])
        "%${precision}e".format([${double}])
        "%f".format([${not_finite}])"""),
]

PATTERNS = [
    *_forms("bool", """
        ${string}.matches(${pattern})
        matches([${string}][0], ${pattern})"""),
    *_forms("string", "${string}.find(${pattern})"),
    *_forms("list string", """
        ${string}.findAll(${pattern})
        "aab, Ab1_é\\nkΩ".findAll(${pattern})
        ${string}.findAll(${pattern}, ${index})"""),
]

LISTS = [
    *_forms("bool", """
        ${list C}.isSorted()
        sets.contains(${list E}, ${list E})
        sets.equivalent(${list E}, ${list E})
        sets.intersects(${list E}, ${list E})
        sets.contains(${list N}, dyn(${list M}))"""),
    *_forms("N", "${list N}.sum()"),
    *_forms("C", """
        ${list C}.min()
        ${list C}.max()"""),
    *_well_typed("dyn", """
        dyn([dyn(${N}), dyn(${M}), dyn(${N})].min())
        dyn([dyn(${N}), dyn(${M})].max())
        dyn([dyn(${N}), dyn(${M})].sum())
        dyn([dyn(${N}), dyn(${M})].isSorted())"""),
    *_well_typed("int", """
        ${list E}.indexOf(${E})
        ${list E}.lastIndexOf(${E})
        [${list E}].map(l, (l + l).lastIndexOf(l[0]))[0]
        ${list N}.indexOf(dyn(${M}))"""),
]

QUANTITIES = [
    *_forms("quantity", """
        quantity(${amount})
        ${quantity;}.add(${quantity})
        ${quantity;}.sub(${quantity})
        ${quantity;}.add(${int})"""),
    *_well_typed("quantity", "${quantity;}.sub([${int}, -9223372036854775807].max())"),
    *_well_typed("bool", """
        (${quantity} ${equality} quantity(${amount}))
        (${quantity} in [${whole}, ${whole}, quantity(${amount})])"""),
    *_forms("bool", """
        isQuantity(${amount})
        isQuantity(${string})
        ${quantity}.isLessThan(${quantity})
        ${quantity}.isGreaterThan(${quantity})
        ${whole}.isInteger()
        ${not_int64}.isInteger()
        (${quantity}.asApproximateFloat() ${order} 0.7)"""),
    *_forms("int", """
        sign(${quantity})
        ${quantity}.compareTo(${quantity})
        ${whole}.asInteger()"""),
    *_well_typed("int", """
        ${whole}.add(${whole}).sub(${whole}).asInteger()
        (${bool} ? ${whole} : ${not_int64}).asInteger()"""),
    *_forms("double", "${whole}.asApproximateFloat()"),
]

FORMS = [*OPERATORS, *CONVERSIONS, *MACROS, *OPTIONALS, *STRINGS, *PATTERNS, *LISTS, *QUANTITIES]
