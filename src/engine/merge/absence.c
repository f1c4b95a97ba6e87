#include "engine/merge/absence.h"

#include "base/names.h"
#include "engine/authors_pod.h"
#include "engine/list_index.h"
#include "engine/merge/selection.h"
#include "engine/path.h"
#include "pod/containers.h"
#include "pod/defaults.h"
#include "policy/ruleset.h"

static bool charged_fit(struct run *run, const struct path_step *step, struct text key)
{
    return budget_spend(&run->budget,
                        3 + step->word.length / 4 + key.length / BYTES_READ_IN_A_STEP) &&
           step_fits(step, key);
}

static bool item_fits(struct run *run, const struct path_step *step, const struct slice *item)
{
    bool is_entry = item->parent->type == SLICE_ARRAY;

    return item->type != SLICE_NULL && (step->in_brackets || !is_entry) &&
           charged_fit(run, step, is_entry ? list_entry_key(step->field, item) : item->key);
}

/* One pattern on its way through a pod. */
struct search {
    struct run *run;
    const struct pattern *pattern;
    struct victims *found;
};

/*
 * The token's name differs in each pod, and a record that had it couldn't be shared or replayed.
 * And without the seconds of the server's tolerations, a pod would never leave a dead node.
 */
static bool may_enter(const struct path_step *step, const struct slice *item)
{
    return !is_token_volume(item) && !is_token_mount(item) &&
           !(step_is_glob(step) && is_always_tolerated(item));
}

static void search_in(const struct search *search, const struct slice *holder, size_t depth)
{
    const struct path_step *step = &search->pattern->items[depth];

    /* Passing over what earlier rules have removed is work too. */
    for (struct slice *item = slice_is_collection(holder) ? holder->first : NULL;
         item && budget_spend(&search->run->budget, 1); item = item->next) {
        if (slice_is_gone(item) || !item_fits(search->run, step, item))
            continue;
        if (depth + 1 == search->pattern->count)
            VECTOR_PUSH(search->run->arena, search->found, (struct victim){item, search->pattern});
        else if (may_enter(step, item))
            search_in(search, item, depth + 1);
    }
}

struct victims find_victims(struct run *run, const struct removal *removal)
{
    struct slices containers =
        selected_containers(run, &removal->rule, removal->container_fields.count ? SIZE_MAX : 0);
    struct victims found = {0};

    VECTOR_EACH(container, &containers)
        VECTOR_EACH(pattern, &removal->container_fields)
            search_in(&(struct search){run, pattern, &found}, *container, 0);
    VECTOR_EACH(pattern, &removal->pod_fields)
        if (run->moment != MOMENT_DEBUG)
            search_in(&(struct search){run, pattern, &found}, run->spec, 0);
    return found;
}

/* How many steps lead from `root` to the place, if the pattern agrees as far as it goes; or -1. */
static int agreeing_depth(struct run *run, const struct pattern *pattern, const struct slice *root,
                          const struct slice *place)
{
    if (place == root)
        return 0;
    int depth = agreeing_depth(run, pattern, root, place->parent);
    if (depth < 0 ||
        ((size_t)depth < pattern->count && !item_fits(run, &pattern->items[depth], place)))
        return -1;
    return depth + 1;
}

static bool touches(struct run *run, const struct patterns *patterns, const struct slice *root,
                    const struct slice *place)
{
    VECTOR_EACH(pattern, patterns) {
        int depth = agreeing_depth(run, pattern, root, place);
        struct victims inside = {0};
        if (depth >= 0 && (size_t)depth < pattern->count)
            search_in(&(struct search){run, pattern, &inside}, place, (size_t)depth);
        if (inside.count || (depth >= 0 && (size_t)depth >= pattern->count))
            return true;
    }
    return false;
}

static bool names_place(struct run *run, const struct removal *removal, const struct slice *place)
{
    struct location at = journal_locate(&run->journal, place);

    if (at.container)
        return touches(run, &removal->container_fields, at.container, place) &&
               selects_container(run, &removal->rule, at.container);
    if (removal->volumes && place->parent == at.field && text_is(at.field->key, "volumes") &&
        selects_volume(run, &removal->rule, removal->volumes, place))
        return true;
    return touches(run, &removal->pod_fields, run->spec, place);
}

const struct rule *wants_it_absent(struct run *run, const struct rule *giver,
                                   const struct slice *place)
{
    VECTOR_EACH(removal, &run->by_role[ROLE_REMOVES]) {
        if (!budget_spend(&run->budget, 4) ||
            !policy_runs_before((*removal)->policy, giver->policy))
            break;
        if (run_heeds(run, *removal) && names_place(run, (const struct removal *)*removal, place))
            return *removal;
    }
    return NULL;
}

static bool leads_into(struct run *run, const struct pattern *pattern, struct text rest)
{
    VECTOR_EACH(step, pattern) {
        struct path_step own;
        if (!path_take_step(&rest, &own))
            return false;
        bool is_entry = step->in_brackets && step->field->form == FORM_LIST;
        if (!charged_fit(run, step, is_entry ? path_first_key(step->field, own.word) : own.word))
            return false;
    }
    return true;
}

static bool any_leads_into(struct run *run, const struct patterns *patterns, struct text rest)
{
    VECTOR_EACH(pattern, patterns)
        if (leads_into(run, pattern, rest))
            return true;
    return false;
}

bool removal_covers(struct run *run, const struct removal *removal, struct text path,
                    const struct slice *value)
{
    const struct text in_spec = text_from(path, strlen("spec"));
    struct text rest = in_spec;
    struct path_step list = {0}, entry = {0};

    if (any_leads_into(run, &removal->pod_fields, in_spec))
        return true;
    if (!path_take_step(&rest, &list) || !path_take_step(&rest, &entry))
        return false;
    if (text_is(list.word, "volumes") && !rest.length && removal->volumes)
        return value ? selects_volume(run, &removal->rule, removal->volumes, value)
                     : selects_volume_of(run, removal->volumes, entry.word,
                                         removed_volume_type(run, entry.word));
    if (name_index(container_lists, list.word) < 0 ||
        !any_leads_into(run, &removal->container_fields, rest))
        return false;
    const struct slice *container = run_find_container(run, entry.word);
    return container && selects_container(run, &removal->rule, container);
}
