"""The leaves of expressions. Each function takes a Random, and gives the text of one."""

import re

INTS = """0 1 -1 2 3 -2 5 7 10 255 -256 0x10 -0xfF 010 1000000 2147483648 -2147483649 4294967296
    3037000500 9007199254740992 9007199254740993 9223372036854775806 9223372036854775807
    -9223372036854775807 -9223372036854775808""".split()
UINTS = """0u 1u 2u 3U 10u 0xffu 4294967296u 9007199254740993u 9223372036854775807u
    9223372036854775808u 18446744073709551614u 18446744073709551615u""".split()
DOUBLES = """0.0 -0.0 1.0 -1.0 2.0 3.0 .5 -0.5 1.5 2.5 0.1 -0.01 2.675 9.9999999 0.0001 1e-5 1E+3
    100000.0 1e6 -1234567.891 1e21 1e23 1e100 5e-324 1e-999 1.7976931348623157e308
    9007199254740992.0 9223372036854775808.0 -9223372036854775808.0 9223372036854774784.0
    18446744073709551616.0 (0.0/0.0) (1.0/0.0) (-1.0/0.0)""".split()
PIECES = [*"aaabbbcABkz019,,  .-_%{]éÉßΩ日😀", "ab", "aa", "abc", r"\n", r"\t", r"\r", r"\v", r"\a",
          r"\b", r"\f", r"\\", r"\"", r"\'", r"\?", r"\`", r"\x00", r"\x7f", r"\xff", r"\X41",
          r"\101", r"\303\251"]
CODE_POINTS = [r"\u0085", r"\u00a0", r"\u0301", r"\u2003", r"\u200b", r"\u212a", r"\u3000",
               r"\ufeff", r"\ufffd", r"\U0001F600"]
ODD_SYNTAX = r"""1. 0X1 1e999 1e 0x 9223372036854775808 -9223372036854775809 18446744073709551616u
    -1u 1.0u "\400" "\ud800" "\U00110000" "\q" "\x4" b"\u00e9" rb"a" br"a\n" 'a" [,] {,} [1,] [1,,]
    {1:2,} {1} (1 () 1+ 1=1 1?2 if {"if":1}.if {"in":1}.in .int dyn nothing nothing(1) size()
    has(1) [1].all(1,true) [1].all(x,x,true) [1].map(x) [1].existsOne(x,true) !-1 +1 !!1""".split()
NUMERALS = ["", " 1", "1 ", *"""0 -0 +1 -1 007 42 1_0 _1 0x10 0x1p-2 1.0 1. .5 . 1e3 1E-3 1e 1e999
    1e-999 1u ١ inf -Inf +Infinity infin NaN nan -nan 9223372036854775807 9223372036854775808
    -9223372036854775808 -9223372036854775809 18446744073709551615 18446744073709551616""".split()]
TRUTHS = ["", *"1 t T true TRUE True 0 f F false FALSE False tRue yes 2".split()]
FORMATS = ["", "%", "%%", "a%%%s", "%s", "%s %s", "%d", "%5d", "%-s", "%.2s", "%.2d", "%.f", "%.2",
           "%f", "%e", "%b", "%o", "%x", "%X", "%v", "%S", "%é", "é%s日"]
TYPE_NAMES = "int uint double bool string bytes list map null_type type optional_type".split()
KEYS = {"int": ["0", "1", "-1", "2", "10", "9007199254740993"], "bool": ["true", "false"],
        "uint": ["0u", "1u", "2u", "18446744073709551615u"],
        "string": ['"a"', '"b"', '"ab"', '""', '"é"'],
        "dyn": ["dyn(0)", "dyn(1u)", "dyn(2)", 'dyn("a")', "dyn(true)"]}

AMOUNTS = """0 1 1 2 5 10 100 512 1000 1024 007 0.5 .5 1. 1.0 1.5 0.1 0.001 1.0000000001
    0.0000000001 123456789 123456.789""".split()
SUFFIXES = ["", "", "", *"n u m m k M G T P E Ki Mi Gi Gi Ti Pi Ei e0 e3 E3 e+2 e-3 e-20".split()]
ODD_QUANTITIES = ["", " 1", "1 ", "1 Ki", *""". + - Ki m e3 1e 1K 1ki 1KiB 1i 1e1.5 1e3Ki 1.2.3 --1
    0x10 1_0 1mm NaN 8Ei -9Ei 9223372036854775807 9223372036854775808 -9223372036854775808
    12345678901234567890.123""".split()]
# The server holds these, and their sums, as plain integers. A double holds them exactly.
WHOLE_QUANTITIES = "0 1 -1 +5 007 1. 1k 1.5k -2M 3G 1T 1Ki 512Mi -4Gi 1Ti 1e3 12E2".split()
NOT_INT64 = "0.5 -1500m 1n 0.1Ki 1e-3 1.0000000001 10E -10E 1e19 9223372036854775808".split()


def one_of(choices):
    return lambda random: random.choice(choices)


def quoted(choices):
    return lambda random: f'"{random.choice(choices)}"'


def integer(random):
    return random.choice([random.choice(INTS), str(random.randint(-3, 9)),
                          str(random.randint(0, 3))])


def double(random):
    if random.random() < 0.8:
        return random.choice(DOUBLES)
    return repr(round(random.uniform(-10, 10), random.randint(0, 17))
                * 10.0 ** random.randint(-8, 22))


def _text(random, pieces):
    body = "".join(random.choices(pieces, k=random.choice([0, 1, 1, 2, 3, 4, 6])))
    quote = random.choice(['"'] * 6 + ["'", "'", '"""', "'''"])
    is_raw = random.random() < 0.05 and not re.search("[\"']", body)
    return random.choice("rR") * is_raw + quote + body + quote


def string(random):
    return _text(random, random.choice([["a", "a", "b", ",", "é"], PIECES + CODE_POINTS]))


def amount(random):
    if random.random() < 0.12:
        return f"[{quoted(ODD_QUANTITIES)(random)}][0]"  # We would check a literal as it compiles.
    sign = random.choice(["", "", "", "-", "+"])
    return f'"{sign}{random.choice(AMOUNTS)}{random.choice(SUFFIXES)}"'


SCALARS = {
    "int": integer,
    "uint": lambda random: random.choice([random.choice(UINTS), f"{random.randint(0, 9)}u"]),
    "double": double,
    "bool": one_of(["true", "false"]),
    "string": string,
    "bytes": lambda random: random.choice("bbB") + _text(random, PIECES),
    "null": one_of(["null"]),
    "quantity": lambda random: f"quantity({amount(random)})",
}

# Leaves that suit one place. A template names them as it does types.
SPECIALS = {
    "index": one_of([*"0 0 0 0 0 1 1 1 2 2 3 6 -1 -2".split(), INTS[-3], INTS[-1]]),
    "any_index": one_of("0 1 0u 1u 0.0 -0.0 1.0 0.5 -1.0 1e100 18446744073709551615u".split()),
    "needle": quoted(["", "a", "a", "b", ",", "é", "ab", "aa", "😀"]),
    "field": one_of(["a", "a", "b", "ab"]),
    "order": one_of(["<", "<=", ">", ">="]),
    "equality": one_of(["==", "!="]),
    "type_name": one_of(TYPE_NAMES),
    "numeral": quoted(NUMERALS),
    "truth": quoted(TRUTHS),
    "format": quoted(FORMATS),
    "precision": one_of(["", "", ".0", ".1", ".2", ".9", ".20"]),
    "not_finite": quoted(["NaN", "Infinity", "-Infinity", "Inf", "1.0"]),
    "amount": amount,
    "whole": lambda random: f"quantity({quoted(WHOLE_QUANTITIES)(random)})",
    "not_int64": lambda random: f"quantity({quoted(NOT_INT64)(random)})",
    "failing": one_of(["1 / 0 == 1", "[true][1]", '{"a": true}.b', "dyn(1)"]),
}
