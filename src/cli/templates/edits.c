#include "cli/templates/edits.h"

#include "cli/preview/workload_pod.h"
#include "pod/schema.h"

/* One place in the pod, as its controller made it and as admission left it. Either may be NULL. */
struct change {
    const struct slice *before, *after;
    const struct schema *field;
};

struct slice *template_of(const struct slice *object)
{
    struct text path = text_of(pod_path_prefix(manifest_resource(object))), key;
    const struct slice *template = object;

    while (text_split(&path, '.', &key) && key.length)
        template = slice_find(template, key);
    return (struct slice *)template;
}

static void write_change(struct draft *draft, struct slice *own, struct change change);

static void write_member(struct draft *draft, struct slice *holder, struct text key,
                         struct change change)
{
    struct slice *own = slice_find(holder, key);

    if (slice_equal(change.before, change.after))
        return;
    if (!change.after) {
        draft_remove_item(draft, own);
    } else if (!change.before || !slice_is_collection(change.after)) {
        draft_put(draft, holder, key, change.after);
    } else {
        own = own ?: draft_put(draft, holder, key, DRAFT_EMPTY(change.after->type));
        write_change(draft, own, change);
        /* All that the pod has left there is its controller's. */
        if (!slice_first(own) && slice_first(change.after))
            draft_remove_item(draft, own);
    }
}

static struct change change_of_member(struct change object, struct text key)
{
    return (struct change){slice_find(object.before, key), slice_find(object.after, key),
                           schema_member(object.field, key)};
}

static void write_members(struct draft *draft, struct slice *own, struct change object)
{
    SLICE_EACH(member, object.before)
        if (!slice_find(object.after, member->key))
            write_member(draft, own, member->key, change_of_member(object, member->key));
    SLICE_EACH(member, object.after)
        write_member(draft, own, member->key, change_of_member(object, member->key));
}

/* The same entry in another list. Variables may share a name, and are then paired in order. */
static struct slice *counterpart(const struct schema *field, const struct slice *entry,
                                 const struct slice *list)
{
    size_t namesakes = 0;

    SLICE_EACH(earlier, entry->parent) {
        if (earlier == entry)
            break;
        namesakes += schema_same_entry(field, earlier, entry);
    }
    SLICE_EACH(other, list)
        if (schema_same_entry(field, other, entry) && !namesakes--)
            return other;
    return NULL;
}

/* A controller puts its variable last, where no other can refer to it. */
static bool is_used_by_later_variable(struct arena *arena, const struct schema *field,
                                      const struct slice *entry)
{
    if (field->type != SCHEMA_EnvVar)
        return false;
    struct text use = arena_printf(arena, "*$(%.*s)*", TEXT_ARGS(slice_get_string(entry, "name")));
    for (entry = slice_skip_removed(entry->next); entry; entry = slice_skip_removed(entry->next))
        if (text_matches_glob(slice_get_string(entry, "value"), use))
            return true;
    return false;
}

/* For a list that the controller has changed too: volumes, tolerations, containers or variables. */
static void write_keyed_entries(struct draft *draft, struct slice *own, struct change list)
{
    struct slices gone = {0};

    SLICE_EACH(entry, own)
        if (counterpart(list.field, entry, list.before) &&
            !counterpart(list.field, entry, list.after))
            VECTOR_PUSH(draft->arena, &gone, entry);
    VECTOR_EACH(entry, &gone)
        draft_remove_item(draft, *entry);

    struct slice *next = slice_first(own);
    SLICE_EACH(entry, list.after) {
        struct change change = {counterpart(list.field, entry, list.before), entry,
                                schema_item(list.field, entry)};
        struct slice *own_entry = counterpart(list.field, entry, own);
        if (own_entry) {
            write_change(draft, own_entry, change);
            next = slice_skip_removed(own_entry->next);
        } else if (!slice_equal(change.before, entry) ||
                   is_used_by_later_variable(draft->arena, list.field, entry)) {
            draft_insert(draft, own, next, entry);
        }
    }
}

static void write_entries_in_order(struct draft *draft, struct slice *own, struct change list)
{
    const struct slice *before = slice_first(list.before), *after = slice_first(list.after);

    SLICE_EACH(entry, own) {
        if (!before || !after)
            return;
        write_change(draft, entry, (struct change){before, after, schema_item(list.field, after)});
        before = slice_skip_removed(before->next);
        after = slice_skip_removed(after->next);
    }
}

static void write_change(struct draft *draft, struct slice *own, struct change change)
{
    bool is_list = own->type == SLICE_ARRAY && slice_is(change.after, SLICE_ARRAY);

    if (slice_equal(change.before, change.after))
        return;
    if (own->type == SLICE_OBJECT && slice_is(change.after, SLICE_OBJECT))
        write_members(draft, own, change);
    else if (is_list && !slice_equal(own, change.before))
        write_keyed_entries(draft, own, change);
    else if (is_list && slice_count(own) == slice_count(change.after))
        write_entries_in_order(draft, own, change);
    else
        draft_replace(draft, own, change.after);
}

/* A ReplicationController with no selector selects by all of its template's labels. */
static void keep_selector(struct draft *draft, struct slice *changed, const struct slice *object)
{
    const char *labels = "spec.template.metadata.labels";

    if (manifest_resource(object) == RESOURCE_REPLICATION_CONTROLLER &&
        !slice_first(slice_at(object, "spec.selector")) && slice_at(object, labels) &&
        draft_changed_at(changed, labels))
        draft_put(draft, slice_get(changed, "spec"), text_of("selector"), slice_at(object, labels));
}

struct slice *with_changes_of(const struct admitted_pod *pod, const struct slice *object,
                              struct arena *arena)
{
    struct draft draft = {.arena = arena};
    struct slice *changed = slice_copy(arena, object);

    write_change(&draft, template_of(changed),
                 (struct change){pod->before, pod->after, &schemas[SCHEMA_PodTemplateSpec]});
    keep_selector(&draft, changed, object);
    return changed;
}
