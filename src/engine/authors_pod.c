#include "engine/authors_pod.h"

#include "pod/containers.h"
#include "pod/pod.h"

#define OWN_SERVICE_ACCOUNT "ownServiceAccount"

/* In the record, by enum part. */
static const struct {
    const char *added;      /* a list of names */
    const char *own_prefix; /* ahead of a name and "]" */
} RECORD_KEYS[] = {{"addedVolumes", "ownVolumes["}, {"addedContainers", "ownContainers["}};

static const struct slice *without_ours(struct run *run, enum key_type type)
{
    const struct slice *map = metadata_map(run->pod, type);
    struct draft scratch = {.arena = run->arena};
    struct slice *own = NULL;

    VECTOR_EACH(ownership, &run->ownerships) {
        struct text original = key_original(ownership);
        if (ownership->type != type || !slice_is(map, SLICE_OBJECT))
            continue;
        own = own ?: draft_replace(&scratch, ARENA_NEW(run->arena, slice), map);
        if (original.data)
            draft_put(&scratch, own, ownership->key, DRAFT_STRING(original));
        else
            draft_remove(&scratch, own, ownership->key);
    }
    return own ?: map;
}

void authors_pod_read(struct run *run)
{
    run->ownerships = key_ownerships_read(&run->record, run->pod);
    run->own_metadata[KEY_LABEL] = without_ours(run, KEY_LABEL);
    run->own_metadata[KEY_ANNOTATION] = without_ours(run, KEY_ANNOTATION);
}

void authors_pod_read_parts_again(struct run *run)
{
    record_list_again(&run->record);
    run->origins = NULL;
}

static void index_entry(struct run *run, enum part part, const struct record_entry *entry)
{
    struct text prefix = text_of(RECORD_KEYS[part].own_prefix), names = NO_TEXT, name;

    if (text_is(entry->key, RECORD_KEYS[part].added))
        names = entry->value;
    else if (text_starts_with(entry->key, prefix) && text_ends_with(entry->key, text_of("]")))
        names =
            (struct text){entry->key.data + prefix.length, entry->key.length - prefix.length - 1};
    while (text_split(&names, ',', &name)) {
        void **origin = name.length ? hash_index_slot(run->arena, &run->origins[part], name) : NULL;
        if (origin && !*origin)
            *origin = (void *)entry;
    }
}

/* What the record says of a part. NULL if it is as the pod's author had it. */
static const struct record_entry *origin_of(struct run *run, enum part part, struct text name)
{
    if (!run->origins) {
        size_t size = COUNT_OF(RECORD_KEYS) * sizeof(*run->origins);
        run->origins = memset(arena_allocate(run->arena, size), 0, size);
        VECTOR_EACH(entry, &run->record.entries)
            for (enum part each = 0; entry->type == ENTRY_RULE && each <= PART_CONTAINER; each++)
                index_entry(run, each, entry);
    }
    return budget_read(&run->budget, name.length) ? hash_index_get(&run->origins[part], name)
                                                  : NULL;
}

static bool says_added(const struct record_entry *origin, enum part part)
{
    return origin && text_is(origin->key, RECORD_KEYS[part].added);
}

static struct text string_or_empty(const struct slice *value)
{
    return slice_is(value, SLICE_STRING) ? value->string : text_of("");
}

struct text authors_trait(struct run *run, enum part part, const struct slice *entry)
{
    const struct record_entry *origin = origin_of(run, part, slice_get_string(entry, "name"));

    if (origin)
        return says_added(origin, part) ? NO_TEXT : origin->value;
    if (part == PART_CONTAINER)
        return string_or_empty(slice_get(entry, "image"));
    return budget_read(&run->budget, slice_size(entry)) ? volume_type(entry) : NO_TEXT;
}

static struct slices parts_of(struct run *run, enum part part)
{
    struct slices volumes = {0};

    if (part == PART_CONTAINER)
        return run_containers(run, NULL, SIZE_MAX);
    CHARGED_EACH(volume, slice_get(run->spec, "volumes"), &run->budget, 1)
        VECTOR_PUSH(run->arena, &volumes, volume);
    return volumes;
}

static bool says_own(const struct record_entry *entry, enum part part)
{
    return entry->type == ENTRY_RULE &&
           text_starts_with(entry->key, text_of(RECORD_KEYS[part].own_prefix));
}

struct texts authors_traits(struct run *run, enum part part)
{
    struct slices parts = parts_of(run, part);
    struct texts traits = {0};

    VECTOR_EACH(each, &parts)
        if (!origin_of(run, part, slice_get_string(*each, "name")))
            VECTOR_PUSH(run->arena, &traits, authors_trait(run, part, *each));
    budget_spend(&run->budget, run->record.entries.count);
    VECTOR_EACH(entry, &run->record.entries)
        if (says_own(entry, part))
            VECTOR_PUSH(run->arena, &traits, entry->value);
    return traits;
}

struct text authors_service_account(struct run *run)
{
    struct text name = slice_get_string(run->spec, "serviceAccountName");

    budget_spend(&run->budget, run->record.entries.count);
    VECTOR_EACH(entry, &run->record.entries)
        if (entry->type == ENTRY_RULE && text_is(entry->key, OWN_SERVICE_ACCOUNT))
            return entry->value;
    name = name.length ? name : slice_get_string(run->spec, "serviceAccount");
    return name.length ? name : text_of("default");
}

bool is_superseded(const struct turn *turn, enum part part, struct text name)
{
    struct run *run = turn->run;
    /* A further round's record also has what this run has added. */
    bool may_be = run->moment == MOMENT_RECONCILE && !run->is_settled && !run->is_further_round;
    const struct record_entry *origin = may_be ? origin_of(run, part, name) : NULL;

    if (!says_added(origin, part))
        return false;
    const struct participant *giver = hash_index_get(&run->participants_by_name, origin->policy);
    return !giver || !(giver->verdict.matched || giver->verdict.undecided) ||
           giver->verdict.policy->audit ||
           !policy_runs_before(giver->verdict.policy, turn->rule->policy);
}

static void record_added(struct run *run, const struct policy *policy, enum part part,
                         const struct texts *names)
{
    struct text key = text_of(RECORD_KEYS[part].added);
    AUTO(buffer) list = {0};

    if (!names->count)
        return;
    struct text earlier = record_find_rule(&run->record, policy->name, key);
    buffer_add_text(&list, earlier);
    VECTOR_EACH(name, names) {
        if (!budget_spend(&run->budget, earlier.length / 4) || text_list_contains(earlier, *name))
            continue;
        buffer_add(&list, list.length ? "," : "");
        buffer_add_text(&list, *name);
    }
    record_put(&run->record,
               record_rule_entry(policy, key, arena_copy(run->arena, buffer_text(&list))));
}

static void record_own(const struct turn *turn, enum part part, const struct slice *entry,
                       struct text trait)
{
    struct run *run = turn->run;
    struct text name = slice_get_string(entry, "name");

    if (origin_of(run, part, name) || budget_is_spent(&run->budget))
        return;
    struct text key =
        arena_printf(run->arena, "%s%.*s]", RECORD_KEYS[part].own_prefix, TEXT_ARGS(name));
    run_record(run, record_rule_entry(turn->rule->policy, key, trait));
}

/* A part that an earlier rule added or overwrote counts too, if this one wants the same. */
void authors_pod_record(const struct turn *turn, size_t first, size_t end)
{
    const struct journal *journal = &turn->run->journal;
    struct texts added[COUNT_OF(RECORD_KEYS)] = {0};

    for (size_t i = first; i < end; i++) {
        const struct slice *place = journal->edits.items[i].place;
        if (place->state != SLICE_ADDED && place->state != SLICE_REPLACED)
            continue;
        struct location at = journal_locate(journal, place);
        bool is_volume =
            !at.container && place->parent == at.field && text_is(at.field->key, "volumes");
        if (place->state == SLICE_ADDED && (is_volume || place == at.container))
            VECTOR_PUSH(turn->run->arena, &added[is_volume ? PART_VOLUME : PART_CONTAINER],
                        slice_get_string(place, "name"));
        else if (is_volume)
            record_own(turn, PART_VOLUME, place, volume_type(journal_original(journal, place)));
        else if (at.container && at.container->state != SLICE_ADDED && place == at.field &&
                 text_is(place->key, "image"))
            record_own(turn, PART_CONTAINER, at.container,
                       string_or_empty(journal_original(journal, place)));
    }
    record_added(turn->run, turn->rule->policy, PART_VOLUME, &added[PART_VOLUME]);
    record_added(turn->run, turn->rule->policy, PART_CONTAINER, &added[PART_CONTAINER]);
}

bool entry_lists_added_parts(const struct record_entry *entry)
{
    return entry->type == ENTRY_RULE &&
           (says_added(entry, PART_VOLUME) || says_added(entry, PART_CONTAINER));
}

void authors_pod_hand_over(struct run *run, const struct record_entry *entry,
                           const struct policy *heir)
{
    for (enum part part = 0; entry->type == ENTRY_RULE && part <= PART_CONTAINER; part++) {
        struct texts names = {0};
        if (says_added(entry, part)) {
            for (struct text rest = entry->value, name; text_split(&rest, ',', &name);)
                VECTOR_PUSH(run->arena, &names, name);
            record_added(run, heir, part, &names);
        } else if (text_starts_with(entry->key, text_of(RECORD_KEYS[part].own_prefix))) {
            record_put(&run->record, record_rule_entry(heir, entry->key, entry->value));
        } else {
            continue;
        }
        record_drop(&run->record, entry);
    }
}

bool authors_volume_was_overwritten(const struct run *run)
{
    VECTOR_EACH(entry, &run->record.entries)
        if (entry->type == ENTRY_RULE &&
            text_starts_with(entry->key, text_of(RECORD_KEYS[PART_VOLUME].own_prefix)))
            return true;
    return false;
}
