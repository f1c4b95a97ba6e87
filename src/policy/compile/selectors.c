/* Globs, and the selectors with which a rule chooses among a pod's containers and volumes. */
#include "policy/compile/compile.h"

#include "base/names.h"
#include "pod/pod.h"
#include "policy/compile/expression.h"
#include "policy/compile/recipe.h"

#define LOWERCASE_AND_DIGITS "abcdefghijklmnopqrstuvwxyz0123456789"

/* These catch a regular expression, or a list in one string, which would silently match nothing. */
const char *name_glob_fault(struct text glob)
{
    return text_is_made_of(glob, LOWERCASE_AND_DIGITS "-*")
               ? NULL
               : "must be a name or a glob: lowercase letters, digits, '-' and '*'";
}

const char *pod_glob_fault(struct text glob)
{
    return text_is_made_of(glob, LOWERCASE_AND_DIGITS "-.*")
               ? NULL
               : "must be a name or a glob: lowercase letters, digits, '-', '.' and '*'";
}

const char *image_glob_fault(struct text glob)
{
    return text_is_made_of(glob, LOWERCASE_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ-._/:@+[]*")
               ? NULL
               : "must be an image or a glob, in which only '*' is special";
}

static struct text digest_of_tests(struct policy *policy, struct container_selector *selector)
{
    AUTO(buffer) recipe = {0};

    recipe_add_containers(&recipe, selector);
    if (selector->when)
        recipe_add_expressions(&recipe, policy, (struct expressions){&selector->when, .count = 1});
    return recipe_hash(&policy->arena, &recipe);
}

struct container_selector compile_container_selector(struct field field, unsigned default_types)
{
    struct field first = field_member(field, "first");
    struct container_selector selector = {0};

    field_object(field, NAMES("types", "names", "excludeNames", "images", "first", "when"));
    selector.types = field_choice_set(field_member(field, "types"),
                                      NAMES("Regular", "Init", "Sidecar", "Ephemeral"));
    selector.names = field_strings(field_member(field, "names"), name_glob_fault);
    selector.exclude_names = field_strings(field_member(field, "excludeNames"), name_glob_fault);
    selector.images = field_strings(field_member(field, "images"), image_glob_fault);
    selector.when =
        compile_condition(field_member(field, "when"), INPUTS_OF_A_RULE | 1U << INPUT_CONTAINER);
    bool wants_first = field_boolean(first);
    if (wants_first && (selector.types & CONTAINER_DEBUG))
        field_problem(first, "can't go with the type Ephemeral: a debug container is never the "
                             "first of the pod's own");
    if (!selector.types)
        selector.types = wants_first ? CONTAINERS_OF_A_NEW_POD : default_types;
    if (wants_first)
        selector.first = digest_of_tests(field.policy, &selector);
    return selector;
}

struct texts compile_volume_types(struct field field)
{
    const char *const *names = volume_types(field.scratch);
    uint64_t set = field_choice_set(field, names);
    struct texts types = {0};

    for (size_t i = 0; names[i]; i++)
        if (set & (UINT64_C(1) << i))
            VECTOR_PUSH(&field.policy->arena, &types, text_of(names[i]));
    return types;
}

struct volume_selector compile_volume_selector(struct field field)
{
    struct volume_selector selector = {0};

    field_object(field, NAMES("types", "names", "when"));
    selector.types = compile_volume_types(field_member(field, "types"));
    selector.names = field_strings(field_member(field, "names"), name_glob_fault);
    selector.when =
        compile_condition(field_member(field, "when"), INPUTS_OF_A_RULE | 1U << INPUT_VOLUME);
    return selector;
}
