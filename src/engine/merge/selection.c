#include "engine/merge/selection.h"

#include "engine/authors_pod.h"
#include "engine/expressions/spec_rule.h"
#include "pod/containers.h"
#include "pod/defaults.h"
#include "pod/pod.h"

static enum container_type type_of(const struct slice *container)
{
    if (container_is_init(container))
        return runs_to_completion(container) ? CONTAINER_INIT : CONTAINER_SIDECAR;
    return container_is_debug(container) ? CONTAINER_DEBUG : CONTAINER_REGULAR;
}

/* No selector sees what a rewrite has made of it, but the cluster's rewrites follow a tenant's. */
static struct text image_of(struct run *run, const struct rule *rule, const struct slice *container)
{
    const struct slice *image = slice_get(container, "image");
    const struct edit *rewrite =
        rule->role == ROLE_REWRITES ? journal_tenants_rewrite(&run->journal, image) : NULL;

    return slice_string(rewrite && !is_tenants(rule->policy)
                            ? rewrite->after.written
                            : journal_untransformed(&run->journal, image));
}

static bool passes_tests(struct run *run, const struct rule *rule, const struct slice *container)
{
    const struct container_selector *selector = rule->containers;
    struct budget *budget = &run->budget;
    struct text name = container_name(container);

    return (selector->types & type_of(container)) &&
           (!selector->names.count || charged_match(budget, &selector->names, name)) &&
           !charged_match(budget, &selector->exclude_names, name) &&
           (!selector->images.count ||
            charged_match(budget, &selector->images, image_of(run, rule, container))) &&
           selector_holds(run, rule, selector->when, (struct subject){.container = container});
}

static struct text choice_key(struct run *run, const struct rule *rule)
{
    return arena_printf(run->arena, RECORD_FIRST_CONTAINER "%s]", rule->containers->first.data);
}

/* What this run has added isn't among the record's entries yet. */
static struct text first_in(struct run *run, const struct rule *rule, const char *list)
{
    CHARGED_EACH(container, slice_get(run->spec, list), &run->budget, 3)
        if (container->state != SLICE_ADDED && container->type == SLICE_OBJECT &&
            passes_tests(run, rule, container) &&
            authors_trait(run, PART_CONTAINER, container).data)
            return container_name(container);
    return NO_TEXT;
}

struct text first_container(struct run *run, const struct rule *rule)
{
    if (!rule->containers || !rule->containers->first.data || !budget_spend(&run->budget, 20))
        return NO_TEXT;
    struct text name = record_find_rule(&run->record, rule->policy->name, choice_key(run, rule));
    if (name.data && run_find_container(run, name))
        return name;
    name = first_in(run, rule, "containers");
    return name.data ? name : first_in(run, rule, INIT_CONTAINERS);
}

void record_first_container(struct run *run, const struct rule *rule, struct text name)
{
    if (name.data)
        run_record(run, record_rule_entry(rule->policy, choice_key(run, rule), name));
}

/* `first` is what first_container() gives. */
static bool is_selected(struct run *run, const struct rule *rule, const struct slice *container,
                        struct text first)
{
    return (!rule->containers->first.data ||
            (first.data && text_equal(first, container_name(container)))) &&
           passes_tests(run, rule, container);
}

bool selects_container(struct run *run, const struct rule *rule, const struct slice *container)
{
    return is_selected(run, rule, container, first_container(run, rule));
}

static void add_selected(struct run *run, const struct rule *rule, struct slice *list, size_t most,
                         struct slices *selected)
{
    struct text first = first_container(run, rule);

    CHARGED_EACH(container, slice_is(list, SLICE_ARRAY) ? list : NULL, &run->budget, 3) {
        if (selected->count == most)
            return;
        if (container->type == SLICE_OBJECT && is_selected(run, rule, container, first))
            VECTOR_PUSH(run->arena, selected, container);
    }
}

struct slices selected_containers(struct run *run, const struct rule *rule, size_t most)
{
    struct slices selected = {0};

    VECTOR_EACH(container, &run->debug_containers)
        if (selected.count < most && selects_container(run, rule, *container))
            VECTOR_PUSH(run->arena, &selected, *container);
    for (const char *const *list = container_lists; *list && run->moment != MOMENT_DEBUG; list++)
        add_selected(run, rule, slice_get(run->spec, *list), most, &selected);
    return selected;
}

bool selects_volume_of(struct run *run, const struct volume_selector *selector, struct text name,
                       struct text type)
{
    return budget_spend(&run->budget, 4 + selector->types.count) &&
           (!selector->types.count || texts_contain(&selector->types, type)) &&
           (!selector->names.count || charged_match(&run->budget, &selector->names, name));
}

bool selects_volume(struct run *run, const struct rule *rule,
                    const struct volume_selector *selector, const struct slice *volume)
{
    return volume->type == SLICE_OBJECT && !is_token_volume(volume) &&
           selects_volume_of(run, selector, slice_get_string(volume, "name"),
                             volume_type(volume)) &&
           selector_holds(run, rule, selector->when, (struct subject){.volume = volume});
}

struct slices selected_volumes(struct run *run, const struct rule *rule,
                               const struct volume_selector *selector)
{
    struct slice *list = slice_get(run->spec, "volumes");
    struct slices selected = {0};

    CHARGED_EACH(volume, slice_is(list, SLICE_ARRAY) ? list : NULL, &run->budget, 2)
        if (selects_volume(run, rule, selector, volume))
            VECTOR_PUSH(run->arena, &selected, volume);
    return selected;
}
