#include "engine/merge/join.h"

#include "base/names.h"
#include "engine/merge/comparison.h"

#include <ctype.h>

enum joining {
    JOINS_NOT,
    JOINS_AS_TEXT,  /* a variable's value, with a separator */
    JOINS_AS_A_RUN, /* entries that mean something only together, such as a flag and its value */
    JOINS_AS_A_SET,
    JOINS_BY_AND, /* a node must fit one of the pod's terms, and one of ours */
};

static const enum joining joinings[SCHEMA_COUNT] = {
    [SCHEMA_Container_args] = JOINS_AS_A_RUN,
    [SCHEMA_Container_command] = JOINS_AS_A_RUN,
    [SCHEMA_Container_env] = JOINS_AS_TEXT,
    [SCHEMA_NodeAffinity_preferredDuringSchedulingIgnoredDuringExecution] = JOINS_AS_A_SET,
    [SCHEMA_NodeSelector_nodeSelectorTerms] = JOINS_BY_AND,
    [SCHEMA_PodAffinity_preferredDuringSchedulingIgnoredDuringExecution] = JOINS_AS_A_SET,
    [SCHEMA_PodAffinity_requiredDuringSchedulingIgnoredDuringExecution] = JOINS_AS_A_SET,
    [SCHEMA_PodAntiAffinity_preferredDuringSchedulingIgnoredDuringExecution] = JOINS_AS_A_SET,
    [SCHEMA_PodAntiAffinity_requiredDuringSchedulingIgnoredDuringExecution] = JOINS_AS_A_SET,
    [SCHEMA_PodDNSConfig_nameservers] = JOINS_AS_A_SET,
    [SCHEMA_PodDNSConfig_searches] = JOINS_AS_A_SET,
};

static const char *const *const TESTS_OF_A_TERM = NAMES("matchExpressions", "matchFields");

/* One join under way. `result` is a scratch value, and not part of the pod. */
struct join {
    struct run *run;
    struct text separator;
    bool goes_first;
    struct draft draft;
    struct slice *result;
};

bool is_joinable(const struct schema *field)
{
    return field && joinings[field - schemas];
}

/* A value is copied on its way here, to the result and into the pod. */
static bool pay_to_copy(struct run *run, const struct slice *value)
{
    return budget_spend(&run->budget, 8 + (value->type == SLICE_ARRAY ? 3 * slice_size(value)
                                                                      : slice_size(value) / 2));
}

/* `side` is the text beside an item: what follows it, or else what precedes it. */
static bool adjoins(struct text side, bool follows, struct text part)
{
    return follows ? text_starts_with(side, part) : text_ends_with(side, part);
}

/* Whether another join has put its item there, with a separator of its own. */
static bool adjoins_other_item(struct join *join, struct text side, bool follows)
{
    struct run *run = join->run;

    VECTOR_EACH(each, &run->by_role[ROLE_BUILDS]) {
        const struct overlay *rule = (const struct overlay *)*each;
        if (!budget_spend(&run->budget, 4) || !run_heeds(run, *each) ||
            rule->on_conflict != (follows ? ON_CONFLICT_APPEND : ON_CONFLICT_PREPEND) ||
            !adjoins(side, follows, rule->separator))
            continue;
        struct text beyond = {side.data + (follows ? rule->separator.length : 0),
                              side.length - rule->separator.length};
        CHARGED_EACH(variable, slice_get(rule->container.written, "env"), &run->budget, 4)
            if (slice_equal(slice_get(variable, "name"), slice_get(join->result, "name")) &&
                has_text_to_join(variable) &&
                adjoins(beyond, follows, slice_get_string(variable, "value")))
                return true;
    }
    return false;
}

/* Whoever writes options on several lines means the line breaks as spaces. */
static bool is_boundary(struct join *join, struct text side, bool follows)
{
    return !side.length || adjoins(side, follows, join->separator) ||
           (text_is(join->separator, " ") &&
            isspace((unsigned char)side.data[follows ? 0 : side.length - 1])) ||
           adjoins_other_item(join, side, follows);
}

static bool has_item(struct join *join, struct text value, struct text item)
{
    struct text rest = value;
    const char *found;

    while (item.data && budget_read(&join->run->budget, item.length) && rest.length &&
           (found = memmem(rest.data, rest.length, item.data, item.length))) {
        struct text before = {value.data, (size_t)(found - value.data)};
        struct text after = text_from(value, before.length + item.length);
        if (is_boundary(join, before, false) && is_boundary(join, after, true))
            return true;
        rest = text_from(value, before.length + 1);
    }
    return false;
}

/* In a list such as NO_PROXY each item stands alone, whereas options may take arguments. */
static bool has_every_item(struct join *join, struct text value, struct text items)
{
    struct text item;

    if (join->separator.length != 1 || text_is(join->separator, " "))
        return has_item(join, value, items);
    while (text_split(&items, join->separator.data[0], &item))
        if (item.length && !has_item(join, value, item))
            return false;
    return value.length;
}

static bool join_text(struct join *join, struct text ours)
{
    struct text own = slice_get_string(join->result, "value");
    struct text separator = own.length ? join->separator : NO_TEXT;
    AUTO(buffer) value = {0};

    if (has_every_item(join, own, ours))
        return false;
    buffer_add_text(&value, join->goes_first ? ours : own);
    buffer_add_text(&value, separator);
    buffer_add_text(&value, join->goes_first ? own : ours);
    draft_put(&join->draft, join->result, text_of("value"),
              DRAFT_STRING(arena_copy(join->run->arena, buffer_text(&value))));
    return true;
}

static bool starts_run(struct join *join, const struct slice *own, const struct slice *ours)
{
    SLICE_EACH(entry, ours) {
        if (!own || !budget_read(&join->run->budget, entry->raw.length) || !slice_equal(own, entry))
            return false;
        own = own->next;
    }
    return true;
}

static bool join_run(struct join *join, const struct slice *ours)
{
    struct slice *before = join->goes_first ? slice_first(join->result) : NULL;

    SLICE_EACH(own, join->result)
        if (starts_run(join, own, ours))
            return false;
    /* Each one that goes first is linked in by a walk past those before it. */
    size_t steps = before ? slice_count(ours) / 4 : 0;
    CHARGED_EACH(entry, ours, &join->run->budget, steps)
        draft_insert(&join->draft, join->result, before, entry);
    return true;
}

static bool has_entry(struct run *run, const struct slice *list, struct fragment wanted)
{
    CHARGED_EACH(entry, list, &run->budget, 2 + wanted.written->raw.length / 4)
        if (fragment_equals(wanted, entry) || is_expanded(&run->budget, entry, wanted))
            return true;
    return false;
}

static bool join_set(struct join *join, struct fragment ours)
{
    struct slice *before = join->goes_first ? slice_first(join->result) : NULL;

    FRAGMENT_EACH(entry, ours)
        if (!has_entry(join->run, join->result, entry))
            draft_insert(&join->draft, join->result, before, entry.normal ?: entry.written);
    return draft_mark(&join->draft);
}

/* A term without tests fits no node, and would fit some if it gained any. */
static bool has_tests(const struct slice *term)
{
    return slice_first(slice_get(term, "matchExpressions")) ||
           slice_first(slice_get(term, "matchFields"));
}

static bool has_test(struct join *join, const struct slice *term, const struct slice *test)
{
    return has_entry(join->run, slice_find(term, test->parent->key), (struct fragment){test, test});
}

static bool implies(struct join *join, const struct slice *term, const struct slice *ours)
{
    for (const char *const *list = TESTS_OF_A_TERM; *list; list++)
        SLICE_EACH(test, slice_get(ours, *list))
            if (!has_test(join, term, test))
                return false;
    return true;
}

static bool needs_narrowing(struct join *join, const struct slice *term, const struct slice *ours)
{
    bool has_our_tests = false;

    CHARGED_EACH(our_term, has_tests(term) ? ours : NULL, &join->run->budget, 4) {
        if (has_tests(our_term) && implies(join, term, our_term))
            return false;
        has_our_tests |= has_tests(our_term);
    }
    return has_our_tests;
}

static void append_both(struct join *join, const struct slice *own, const struct slice *ours)
{
    struct slice *term = draft_append(&join->draft, join->result, own);

    for (const char *const *list = TESTS_OF_A_TERM; *list; list++)
        SLICE_EACH(test, slice_get(ours, *list))
            if (!has_test(join, own, test))
                draft_append(&join->draft, draft_ensure(&join->draft, term, *list, SLICE_ARRAY),
                             test);
}

/* Appends the term once for each of ours, or just as it is if it has all of one. */
static bool narrow_term(struct join *join, const struct slice *term, const struct slice *ours)
{
    if (!needs_narrowing(join, term, ours)) {
        draft_append(&join->draft, join->result, term);
        return false;
    }
    SLICE_EACH(our_term, ours)
        if (has_tests(our_term) &&
            budget_spend(&join->run->budget, 3 * (slice_size(term) + slice_size(our_term))))
            append_both(join, term, our_term);
    return true;
}

static bool join_terms(struct join *join, const struct slice *ours)
{
    const struct slice *own = join->result;
    bool is_narrowed = false;

    join->result = slice_copy(join->run->arena, DRAFT_EMPTY(SLICE_ARRAY));
    SLICE_EACH(term, own)
        is_narrowed |= narrow_term(join, term, ours);
    return is_narrowed;
}

static bool join_by(struct join *join, enum joining joining, struct fragment ours)
{
    switch (joining) {
    case JOINS_AS_TEXT:
        return join_text(join, slice_get_string(ours.written, "value"));
    case JOINS_AS_A_RUN:
        return join_run(join, ours.written);
    case JOINS_AS_A_SET:
        return join_set(join, ours);
    default:
        return join_terms(join, ours.normal);
    }
}

const struct slice *joined(struct run *run, const struct overlay *rule, const struct schema *field,
                           const struct slice *own, struct fragment ours)
{
    struct join join = {run, rule->separator, rule->on_conflict == ON_CONFLICT_PREPEND,
                        .draft.arena = run->arena};
    enum joining joining = joinings[field - schemas];
    /* `env` has one field for the list and for its entries, and only those are joined. */
    enum slice_type type = joining == JOINS_AS_TEXT ? SLICE_OBJECT : SLICE_ARRAY;

    if (own->type != type || ours.written->type != type || !pay_to_copy(run, own) ||
        !pay_to_copy(run, ours.written))
        return NULL;
    join.result = slice_copy(run->arena, own);
    return join_by(&join, joining, ours) ? slice_copy(run->arena, join.result) : NULL;
}

const struct slice *reference_to(struct run *run, struct text name)
{
    struct draft draft = {.arena = run->arena};
    struct slice variable = {.type = SLICE_OBJECT};

    draft_put(&draft, &variable, text_of("name"), DRAFT_STRING(name));
    draft_put(&draft, &variable, text_of("value"),
              DRAFT_STRING(arena_printf(run->arena, "$(%.*s)", TEXT_ARGS(name))));
    return slice_copy(run->arena, &variable);
}
