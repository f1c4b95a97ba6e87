/* Image rewrites. */
#include "base/names.h"
#include "pod/image.h"
#include "policy/compile/compile.h"
#include "policy/compile/recipe.h"
#include "policy/scope.h"
#include "policy/syntax.h"

static const char *prefix_fault(struct text written)
{
    AUTO(arena) scratch = {0};

    if (image_prefix(&scratch, written).data)
        return NULL;
    if (text_matches_glob(written, text_of("*://*")))
        return "must not have a scheme, such as https://";
    if (text_is_glob(written))
        return "must not be a glob: it stands for all images under it, and only from may be \"*\"";
    if (text_ends_with(written, text_of("/")))
        return "must not end with a slash";
    if (image_is_well_formed(written))
        return "must not have a tag or a digest: an image keeps its own";
    return "must be a registry, with or without a path in lowercase, such as "
           "mirror.example.com/hub";
}

static const char *from_fault(struct text written)
{
    return text_is(written, "*") ? NULL : prefix_fault(written);
}

/* Without one, every image would go to somebody's account on Docker Hub. */
static const char *to_fault(struct text written)
{
    const char *fault = prefix_fault(written);

    if (fault || image_names_registry(written))
        return fault;
    return "must start with a registry, whose name has a dot or a port, such as "
           "mirror.example.com";
}

static struct text compile_prefix(struct field field, text_fault *fault)
{
    struct text written = field_require(field) ? field_string(field, fault) : NO_TEXT;
    struct arena *arena = &field.policy->arena;

    return written.data ? arena_copy(arena, image_prefix(field.scratch, written)) : NO_TEXT;
}

void compile_image_rewrite(struct field field, struct rule *rule)
{
    struct image_rewrite *rewrite = (struct image_rewrite *)rule;
    AUTO(buffer) recipe = {0};

    field_object(field, NAMES("name", "when", "from", "to", "pullSecret", "containerSelector"));
    rewrite->from = compile_prefix(field_member(field, "from"), from_fault);
    rewrite->to = compile_prefix(field_member(field, "to"), to_fault);
    rewrite->pull_secret = field_string(field_member(field, "pullSecret"), dns_subdomain_fault);
    rewrite->containers = compile_container_selector(field_member(field, "containerSelector"),
                                                     scope_container_types(field.policy));
    rule->containers = &rewrite->containers;
    rule->role = ROLE_REWRITES;

    buffer_add(&recipe, "rewrite");
    recipe_add_text(&recipe, rewrite->from);
    recipe_add_text(&recipe, rewrite->to);
    recipe_add_text(&recipe, rewrite->pull_secret);
    recipe_add_containers(&recipe, &rewrite->containers);
    rule->hash = recipe_hash(&field.policy->arena, &recipe);
}
