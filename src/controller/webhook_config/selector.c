#include "controller/webhook_config/selector.h"

#include "controller/webhook_config/reach.h"
#include "policy/syntax.h"

static void add_name_test(struct arena *arena, struct selector *selector,
                          enum selector_operator comparison, const struct texts *names)
{
    if (names->count)
        VECTOR_PUSH(arena, selector, (struct requirement){text_of(NAME_LABEL), comparison, *names});
}

/* Leaves out globs, and anything else that no namespace can be called. */
static void add_name(struct arena *arena, struct texts *names, struct text name)
{
    if (!dns_label_fault(name) && !texts_contain(names, name))
        VECTOR_PUSH(arena, names, name);
}

static bool all_exclude(const struct reaches *reaches, struct text name)
{
    VECTOR_EACH(reach, reaches)
        if (!texts_match_glob(&reach->excluded, name))
            return false;
    return true;
}

static struct texts excluded_names(struct arena *arena, const struct reaches *reaches,
                                   const struct cache_options *scope)
{
    struct texts names = {0};

    add_name(arena, &names, text_of(scope->namespace));
    VECTOR_EACH(name, &scope->exclude_namespaces)
        add_name(arena, &names, *name);
    if (!reaches->count)
        return names;
    VECTOR_EACH(name, &reaches->items[0].excluded)
        if (names.count < SELECTOR_MOST_NAMES && all_exclude(reaches, *name))
            add_name(arena, &names, *name);
    return names;
}

/* Empty unless every policy spells its namespaces out. */
static struct texts included_names(struct arena *arena, const struct reaches *reaches)
{
    struct texts names = {0};

    VECTOR_EACH(reach, reaches) {
        if (!reach->included.count)
            return (struct texts){0};
        VECTOR_EACH(name, &reach->included) {
            add_name(arena, &names, *name);
            if (text_is_glob(*name) || names.count > SELECTOR_MOST_NAMES)
                return (struct texts){0};
        }
    }
    return names;
}

static bool all_require(const struct reaches *reaches, const struct requirement *requirement)
{
    VECTOR_EACH(reach, reaches)
        if (!selector_has(&reach->labels, requirement))
            return false;
    return true;
}

static struct selector selector_around(struct arena *arena, const struct reaches *reaches,
                                       const struct cache_options *scope)
{
    struct selector selector = {0};
    struct texts excluded = excluded_names(arena, reaches, scope);
    struct texts included = included_names(arena, reaches);

    add_name_test(arena, &selector, SELECTOR_NOT_IN, &excluded);
    add_name_test(arena, &selector, SELECTOR_IN, &scope->watch_namespaces);
    add_name_test(arena, &selector, SELECTOR_IN, &included);
    if (!reaches->count)
        return selector;
    VECTOR_EACH(requirement, &reaches->items[0].labels)
        if (all_require(reaches, requirement))
            VECTOR_PUSH(arena, &selector, *requirement);
    return selector;
}

struct selector namespaces_named_by(struct arena *arena, const struct policy_list *policies,
                                    const struct cache_options *scope)
{
    struct reaches reaches = {0};

    VECTOR_EACH(policy, policies)
        VECTOR_PUSH(arena, &reaches, reach_by_name(&(*policy)->match));
    return selector_around(arena, &reaches, scope);
}

struct selector namespaces_matched_by(struct arena *arena, const struct policy_list *policies,
                                      const struct cache_options *scope)
{
    struct reaches reaches = {0};

    VECTOR_EACH(policy, policies)
        VECTOR_PUSH(arena, &reaches, reach_of(arena, &(*policy)->match));
    return selector_around(arena, &reaches, scope);
}

struct selector namespaces_covered(struct arena *arena, const struct cache_options *scope)
{
    return namespaces_named_by(arena, &(struct policy_list){0}, scope);
}

/* A selector has no "or", so there is one for each term that may be the first to fail. */
struct selectors namespaces_outside(struct arena *arena, const struct selector *inside,
                                    const struct cache_options *scope)
{
    struct selectors parts = {0};
    struct selector holding = namespaces_covered(arena, scope);

    VECTOR_EACH(term, inside) {
        if (selector_has(&holding, term))
            continue;
        struct selector *part = VECTOR_PUSH(arena, &parts, (struct selector){0});
        VECTOR_EACH(earlier, &holding)
            VECTOR_PUSH(arena, part, *earlier);
        VECTOR_PUSH(arena, part, requirement_negated(*term));
        VECTOR_PUSH(arena, &holding, *term);
    }
    return parts;
}

void selector_keep_names(struct arena *arena, struct selector *selector, const struct texts *names)
{
    add_name_test(arena, selector, SELECTOR_IN, names);
}

void selector_drop_names(struct arena *arena, struct selector *selector, const struct texts *names)
{
    add_name_test(arena, selector, SELECTOR_NOT_IN, names);
}

static void add_expression(struct json_object *expressions, const struct requirement *requirement)
{
    struct json_object *expression = build_push(expressions, build_object());

    build_set_text(expression, "key", requirement->key);
    build_set_string(expression, "operator", selector_operator_names[requirement->comparison]);
    if (!requirement->values.count)
        return;
    struct json_object *values = build_set(expression, "values", build_array());
    VECTOR_EACH(value, &requirement->values)
        build_push(values, build_text(*value));
}

struct json_object *build_selector(const struct selector *selector)
{
    struct json_object *object = build_object();

    if (!selector->count)
        return object;
    struct json_object *expressions = build_set(object, "matchExpressions", build_array());
    VECTOR_EACH(requirement, selector)
        add_expression(expressions, requirement);
    return object;
}
