"""Random cases drawn from src/pod/schema_table.h, and the API server's verdict on them.

    schema      the table, with the server's enums and required members
    pools       the few values that each field takes
    focus       the related fields on which some cases concentrate
    drawing     a random pod that has those fields
    repair      mends it until the server admits it
    world       the namespaces, and the objects that pods name
    pods        admitted pods
    rules       policies, cut from valid pod templates
    holes       where a value may be computed, and a policy's twin with constants
    hostile     values that are bad for their field
    expressions puts conditions and computed values into policies
    selection   the containers and volumes that a rule selects
    removals    paths to remove, and what they name
    images      what a rewrite makes of an image
    server      dry runs, with and without the operator
    installer   puts policies in force
    merge       what a rule would have made
    allowances  what the rules may do to a pod's own values
    survival    which of a pod's own values are gone
    oracle      judges one case
    shrink      cuts a failing case down
    report      counts, and the summary
    campaign    runs it all
"""
