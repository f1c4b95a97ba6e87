#include "controller/webhook_config/fail_closed.h"

#include "controller/webhook_config/namespace_globs.h"
#include "policy/syntax.h"

enum {
    /* For the words around a test's names and patterns, and its negation. */
    TEST_OVERHEAD = 128,
};

/* A test, or one policy's share of it. Each item of a part starts with its separator. */
struct draft_test {
    struct buffer names;    /* "|shop|bank" */
    struct buffer patterns; /* "|team-.*|.*-prod" */
    struct buffer clauses;  /* " || (A && !B)", for globs with exceptions */
};

struct planner {
    struct arena *arena;
    size_t most_tests;
    struct map seen; /* the items that some test has */
    struct draft_test open;
    struct closed_group group; /* that of `open` */
    struct closed_namespaces result;
};

static void draft_test_cleanup(struct draft_test *test)
{
    buffer_cleanup(&test->names);
    buffer_cleanup(&test->patterns);
    buffer_cleanup(&test->clauses);
}

static size_t size_of(const struct draft_test *test)
{
    return test->names.length + test->patterns.length + test->clauses.length;
}

static void add_unless_seen(struct planner *planner, struct buffer *part, struct text item,
                            struct texts *added)
{
    if (!item.length || map_find(&planner->seen, item))
        return;
    map_insert(&planner->seen, item);
    buffer_add_text(part, item);
    VECTOR_PUSH(planner->arena, added, item);
}

/* Only a glob needs its exceptions spelt out: a name is either excluded or not. */
static struct texts draft_share(struct planner *planner, const struct match *match,
                                struct draft_test *share)
{
    struct arena *arena = planner->arena;
    AUTO(buffer) globs = {0};
    AUTO(buffer) exceptions = {0};
    struct texts added = {0};

    VECTOR_EACH(name, &match->exclude_namespaces)
        buffer_add_text(&exceptions, namespace_pattern(arena, *name));
    VECTOR_EACH(name, &match->namespaces) {
        if (text_is_glob(*name) && exceptions.length)
            buffer_add_text(&globs, namespace_pattern(arena, *name));
        else if (!texts_match_glob(&match->exclude_namespaces, *name))
            add_unless_seen(planner, text_is_glob(*name) ? &share->patterns : &share->names,
                            namespace_pattern(arena, *name), &added);
    }
    if (globs.length)
        add_unless_seen(planner, &share->clauses,
                        arena_printf(arena, " || (%s && !%s)",
                                     namespace_matches(arena, &globs).data,
                                     namespace_matches(arena, &exceptions).data),
                        &added);
    return added;
}

/* A regular expression costs the API server its whole length for each pod, so names stay out. */
static struct text expression_of(struct arena *arena, const struct draft_test *test)
{
    AUTO(buffer) out = {0};

    if (test->names.length)
        buffer_printf(&out, " || '%.*s|'.contains('|' + request.namespace + '|')",
                      TEXT_ARGS(buffer_text(&test->names)));
    if (test->patterns.length)
        buffer_printf(&out, " || %s", namespace_matches(arena, &test->patterns).data);
    buffer_add_text(&out, buffer_text(&test->clauses));
    return arena_copy(arena, text_from(buffer_text(&out), strlen(" || ")));
}

/* A policy may name what no namespace can be called, and a selector may not. */
static struct texts names_for_a_selector(struct arena *arena, const struct draft_test *test)
{
    struct texts names = {0};

    if (test->patterns.length || test->clauses.length)
        return names;
    struct text rest = arena_copy(arena, text_from(buffer_text(&test->names), 1));
    for (struct text name; text_split(&rest, '|', &name);)
        if (!dns_label_fault(name))
            VECTOR_PUSH(arena, &names, name);
    return names.count > SELECTOR_MOST_NAMES ? (struct texts){0} : names;
}

static void close_group(struct planner *planner)
{
    struct draft_test *test = &planner->open;

    if (!size_of(test))
        return;
    planner->group.test = expression_of(planner->arena, test);
    planner->group.names = names_for_a_selector(planner->arena, test);
    VECTOR_PUSH(planner->arena, &planner->result.groups, planner->group);
    planner->group = (struct closed_group){0};
    draft_test_cleanup(test);
}

static bool make_room(struct planner *planner, size_t size)
{
    const size_t room = LONGEST_NAMESPACE_TEST - TEST_OVERHEAD;

    if (size_of(&planner->open) + size <= room)
        return true;
    if (size > room || planner->result.groups.count + 1 == planner->most_tests)
        return false;
    close_group(planner);
    return true;
}

static void add_policy(struct planner *planner, const struct policy *policy)
{
    AUTO(draft_test) share = {0};
    struct texts added = draft_share(planner, &policy->match, &share);

    if (!added.count)
        return;
    if (!make_room(planner, size_of(&share))) {
        VECTOR_PUSH(planner->arena, &planner->result.left_out, policy);
        VECTOR_EACH(item, &added)
            map_remove(&planner->seen, map_find(&planner->seen, *item));
        return;
    }
    buffer_add_text(&planner->open.names, buffer_text(&share.names));
    buffer_add_text(&planner->open.patterns, buffer_text(&share.patterns));
    buffer_add_text(&planner->open.clauses, buffer_text(&share.clauses));
    VECTOR_PUSH(planner->arena, &planner->group.policies, policy);
}

static struct closed_namespaces finish(struct planner *planner)
{
    close_group(planner);
    map_cleanup(&planner->seen);
    return planner->result;
}

struct closed_namespaces closed_namespaces_of(struct arena *arena, const struct ruleset *rules)
{
    struct planner planner = {.arena = arena, .most_tests = MOST_NAMESPACE_TESTS};

    VECTOR_EACH(policy, &rules->cluster.policies)
        if (policy_asks_to_fail_closed(*policy))
            add_policy(&planner, *policy);
    return finish(&planner);
}

static bool is_left_out(const struct closed_namespaces *closed, const struct policy *policy)
{
    VECTOR_EACH(each, &closed->left_out)
        if (*each == policy)
            return true;
    return false;
}

struct closed_namespaces closed_to_debugging(struct arena *arena, const struct ruleset *rules,
                                             const struct closed_namespaces *for_pods)
{
    struct planner planner = {.arena = arena, .most_tests = MOST_TESTS_FOR_DEBUGGING};

    VECTOR_EACH(policy, &rules->cluster.policies) {
        if (!(*policy)->needs.debug_containers || !policy_asks_to_fail_closed(*policy))
            continue;
        if (is_left_out(for_pods, *policy))
            VECTOR_PUSH(arena, &planner.result.left_out, *policy);
        else
            add_policy(&planner, *policy);
    }
    return finish(&planner);
}
