#include "controller/webhook_config/reach.h"

struct reach reach_by_name(const struct match *match)
{
    return (struct reach){.included = match->namespaces, .excluded = match->exclude_namespaces};
}

static bool is_spelt_out(const struct texts *names)
{
    VECTOR_EACH(name, names)
        if (text_is_glob(*name))
            return false;
    return names->count;
}

static void add_all(struct arena *arena, struct texts *to, const struct texts *more)
{
    VECTOR_EACH(text, more)
        VECTOR_PUSH(arena, to, *text);
}

static bool has_one_test(const struct match *entry)
{
    return match_test_names(entry).count == 1;
}

static bool any_admits(const struct matches *entries, struct text name)
{
    VECTOR_EACH(entry, entries)
        if (match_admits_namespace(entry, name))
            return true;
    return !entries->count;
}

/* None if an entry lists none. */
static struct texts namespaces_of_all(struct arena *arena, const struct matches *entries)
{
    struct texts names = {0};

    VECTOR_EACH(entry, entries) {
        if (!entry->namespaces.count)
            return (struct texts){0};
        add_all(arena, &names, &entry->namespaces);
    }
    return names;
}

static struct texts included_by(struct arena *arena, const struct match *match)
{
    struct texts of_entries = namespaces_of_all(arena, &match->any_of);

    return is_spelt_out(&match->namespaces) || !of_entries.count ? match->namespaces : of_entries;
}

static void add_unadmitted(struct arena *arena, struct texts *to, const struct texts *names,
                           const struct matches *any_of)
{
    VECTOR_EACH(name, names)
        if (!text_is_glob(*name) && !any_admits(any_of, *name))
            VECTOR_PUSH(arena, to, *name);
}

static struct texts excluded_by(struct arena *arena, const struct match *match)
{
    struct texts globs = {0};

    add_all(arena, &globs, &match->exclude_namespaces);
    VECTOR_EACH(entry, &match->exclude)
        if (has_one_test(entry))
            add_all(arena, &globs, &entry->namespaces);
    add_unadmitted(arena, &globs, &match->namespaces, &match->any_of);
    if (match->any_of.count)
        add_unadmitted(arena, &globs, &match->any_of.items[0].exclude_namespaces, &match->any_of);
    return globs;
}

/* A test of the key that an object without it fails, or NULL. */
static const struct requirement *demand_of(const struct selector *selector, struct text key)
{
    VECTOR_EACH(term, selector)
        if (text_equal(term->key, key) &&
            (term->comparison == SELECTOR_IN || term->comparison == SELECTOR_EXISTS))
            return term;
    return NULL;
}

/* If every entry demands the key, adds a term that takes any value that one of them does. */
static void add_united(struct arena *arena, struct selector *labels, const struct matches *any_of,
                       struct text key)
{
    struct requirement united = {key, SELECTOR_IN, {0}};

    VECTOR_EACH(entry, any_of) {
        const struct requirement *demand = demand_of(&entry->namespace_selector, key);
        if (!demand)
            return;
        if (demand->comparison == SELECTOR_EXISTS)
            united.comparison = SELECTOR_EXISTS;
        add_all(arena, &united.values, &demand->values);
    }
    if (united.comparison == SELECTOR_EXISTS)
        united.values.count = 0;
    VECTOR_PUSH(arena, labels, united);
}

static bool all_have(const struct matches *entries, const struct requirement *term)
{
    VECTOR_EACH(entry, entries)
        if (!selector_has(&entry->namespace_selector, term))
            return false;
    return true;
}

static void add_terms_of_any(struct arena *arena, struct selector *labels,
                             const struct matches *any_of)
{
    const struct selector *first = &any_of->items[0].namespace_selector;

    VECTOR_EACH(term, first) {
        if (all_have(any_of, term))
            VECTOR_PUSH(arena, labels, *term);
        else if (term == demand_of(first, term->key))
            add_united(arena, labels, any_of, term->key);
    }
}

struct reach reach_of(struct arena *arena, const struct match *match)
{
    struct reach reach = {included_by(arena, match), excluded_by(arena, match), {0}};

    VECTOR_EACH(term, &match->namespace_selector)
        VECTOR_PUSH(arena, &reach.labels, *term);
    if (match->any_of.count)
        add_terms_of_any(arena, &reach.labels, &match->any_of);
    /* The opposite of several terms is an "or", which a selector doesn't have. */
    VECTOR_EACH(entry, &match->exclude)
        if (has_one_test(entry) && entry->namespace_selector.count == 1)
            VECTOR_PUSH(arena, &reach.labels,
                        requirement_negated(entry->namespace_selector.items[0]));
    return reach;
}
