"""Regular expressions, with the syntax that RE2 and PCRE2 read differently."""

import json

ATOMS = [*"aaaabbb..,é k😀", *r"""\d \D \w \W \s \S \n \v \t \. \\ \_ \- \141 \0 \x61 \x{e9} \pL \PL
    \p{Lu} \p{Greek} \p{^Greek} \p{Han} \p{Any} [ab] [^a] [a-c] [^\n] []a] [^]a] [a-] [\w.-] [\w-.]
    [\d\s] [^\W] [\S] [é-ü] [\pL0] [[:alpha:]] [[:^alpha:]] [[:space:]] [[:upper:]] [[:word:]]
    [:alpha:] [[.a.]] [[a] \Qa.\E { } ] a{,2} a{x}""".split()]
ANCHORS = r"^ ^ $ $ \A \z \b \B".split()
REPEATS = "* * + + ? ? *? +? ?? {2} {0} {1,} {0,2} {1,2}?".split()
GROUPS = "( ( (?: (?: (?i: (?s: (?m: (?U: (?-i: (?i-s: (?P<n> (?<m>".split()
FLAGS = "(?i) (?m) (?s) (?U) (?im) (?)".split()
ODD = r"""( ) [ [] [^] [b-a] [a-\d] [\b] [[:nope:]] * a** a++ a?+ a{1}{2} a{2,1} a{1000} a{1001}
    (a{100}){11} ^* $? \b+ (?=a) (?!a) (?<=a) (?<!a) (?>a) (?#a) (?|a) (?x) (?-) (?R) (?1) (?P<>a)
    (?P<1>a) (?P=n) (?'n'a) (*UTF8) (*FAIL) (a)\1 \8 \g1 \k<n> \Z \G \K \R \X \C \N \h \e \cA \E \Qa
    \x6 \x{110000} \o{141} \u0061 \é \p \p{Nope} \p{L&} \p{Xan}""".split() + ["\\"]


def _term(random, depth):
    chance = random.random()
    if chance < 0.12:
        return random.choice(ANCHORS)
    if chance < 0.32 and depth:
        atom = f"{random.choice(GROUPS)}{_alternatives(random, depth - 1)})"
    else:
        atom = random.choice(ATOMS)
    return atom + random.choice(REPEATS) * (random.random() < 0.45)


def _alternatives(random, depth):
    return "|".join("".join(_term(random, depth) for _ in range(random.choice([0, 1, 1, 1, 2, 3])))
                    for _ in range(random.choice([1, 1, 1, 2])))


def pattern(random):
    text = random.choice(FLAGS) * (random.random() < 0.2) + _alternatives(random, 2)
    if random.random() < 0.15:
        odd = random.choice(ODD)
        text = random.choice([odd, odd + text, text + odd])
    literal = json.dumps(text, ensure_ascii=False)
    # A literal is checked when the expression compiles, and anything else when it runs.
    return literal if random.random() < 0.6 else f"[{literal}][0]"
