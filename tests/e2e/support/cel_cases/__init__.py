"""Random CEL expressions, and their values from the API server and from podmutator.

    literals    the leaves, which favour corners
    patterns    regular expressions, good and bad
    forms       a template for each operator, macro and overload
    drawing     fills the templates in, by type
    values      a value in a form that can be compared
    server      the API server's results
    ours        where `podmutator eval` differs from them
"""
