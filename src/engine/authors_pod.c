#include "engine/authors_pod.h"

#include "pod/containers.h"
#include "pod/defaults.h"
#include "pod/pod.h"

#define OWN_SERVICE_ACCOUNT "ownServiceAccount"

/* In the record, by enum part. */
static const struct {
    const char *added; /* a list of names */
    /* These two stand ahead of a name and "]". */
    const char *own_prefix, *rewritten_prefix;
} RECORD_KEYS[] = {
    {"addedVolumes", "ownVolumes[", "rewrittenVolumes["},
    {"addedContainers", "ownContainers[", "rewrittenContainers["},
};

/* The record's entries about one kind of part, by the parts' names. */
struct origins {
    struct hash_index own, added, rewritten;
};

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

/* The NAME of a key such as ownVolumes[NAME]. Absent if the key has another prefix. */
static struct text name_in(const struct record_entry *entry, const char *prefix)
{
    size_t length = strlen(prefix);

    if (entry->type != ENTRY_RULE || !text_starts_with(entry->key, text_of(prefix)) ||
        !text_ends_with(entry->key, text_of("]")))
        return NO_TEXT;
    return (struct text){entry->key.data + length, entry->key.length - length - 1};
}

static void file_under(struct run *run, struct hash_index *index, struct text names,
                       const struct record_entry *entry)
{
    for (struct text name; text_split(&names, ',', &name);) {
        void **first = name.length ? hash_index_slot(run->arena, index, name) : NULL;
        if (first && !*first)
            *first = (void *)entry;
    }
}

static void index_entry(struct run *run, enum part part, const struct record_entry *entry)
{
    struct origins *origins = &run->origins[part];

    if (text_is(entry->key, RECORD_KEYS[part].added))
        file_under(run, &origins->added, entry->value, entry);
    file_under(run, &origins->own, name_in(entry, RECORD_KEYS[part].own_prefix), entry);
    file_under(run, &origins->rewritten, name_in(entry, RECORD_KEYS[part].rewritten_prefix), entry);
}

static const struct origins *origins_of(struct run *run, enum part part)
{
    if (!run->origins) {
        size_t size = COUNT_OF(RECORD_KEYS) * sizeof(*run->origins);
        run->origins = arena_zeroed(run->arena, size);
        VECTOR_EACH(entry, &run->record.entries)
            for (enum part each = 0; entry->type == ENTRY_RULE && each <= PART_CONTAINER; each++)
                index_entry(run, each, entry);
    }
    return &run->origins[part];
}

static const struct record_entry *look_up(struct run *run, const struct hash_index *index,
                                          struct text name)
{
    return index->count && budget_read(&run->budget, name.length) ? hash_index_get(index, name)
                                                                  : NULL;
}

/*
 * What the record says of a part that the pod has. NULL if it is as the pod's author had it. One
 * that we added may have the name of one that we removed.
 */
static const struct record_entry *origin_of(struct run *run, enum part part, struct text name)
{
    const struct origins *origins = origins_of(run, part);

    return look_up(run, &origins->added, name) ?: look_up(run, &origins->own, name);
}

static bool says_added(const struct record_entry *origin, enum part part)
{
    return origin && text_is(origin->key, RECORD_KEYS[part].added);
}

static struct text string_or_empty(const struct slice *value)
{
    return slice_is(value, SLICE_STRING) ? value->string : text_of("");
}

struct text present_trait(enum part part, const struct slice *entry)
{
    return part == PART_CONTAINER ? string_or_empty(slice_get(entry, "image")) : volume_type(entry);
}

struct text authors_trait(struct run *run, enum part part, const struct slice *entry)
{
    const struct record_entry *origin = origin_of(run, part, slice_get_string(entry, "name"));

    if (origin)
        return says_added(origin, part) ? NO_TEXT : origin->value;
    if (part == PART_VOLUME && !budget_read(&run->budget, slice_size(entry)))
        return NO_TEXT;
    return present_trait(part, entry);
}

bool is_added_part(struct run *run, enum part part, const struct slice *entry)
{
    return says_added(origin_of(run, part, slice_get_string(entry, "name")), part);
}

struct slices parts_of(struct run *run, enum part part)
{
    struct slices volumes = {0};

    if (part == PART_CONTAINER)
        return run_containers(run);
    CHARGED_EACH(volume, slice_get(run->spec, "volumes"), &run->budget, 1)
        VECTOR_PUSH(run->arena, &volumes, volume);
    return volumes;
}

static bool says_own(const struct record_entry *entry, enum part part)
{
    return name_in(entry, RECORD_KEYS[part].own_prefix).data;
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

static const struct record_entry *own_service_account(struct run *run)
{
    budget_spend(&run->budget, run->record.entries.count);
    VECTOR_EACH(entry, &run->record.entries)
        if (entry->type == ENTRY_RULE && text_is(entry->key, OWN_SERVICE_ACCOUNT))
            return entry;
    return NULL;
}

struct text authors_service_account(struct run *run)
{
    const struct record_entry *own = own_service_account(run);
    struct text name = own ? own->value : slice_get_string(run->spec, "serviceAccountName");

    name = name.length || own ? name : slice_get_string(run->spec, "serviceAccount");
    return name.length ? name : text_of("default");
}

struct text removed_volume_type(struct run *run, struct text name)
{
    const struct record_entry *own = look_up(run, &origins_of(run, PART_VOLUME)->own, name);

    return own ? own->value : NO_TEXT;
}

/* Mostly that is the author's own image, and then the record has it only once. */
struct text image_before_rewrite(struct run *run, enum part part, struct text name)
{
    const struct origins *origins = origins_of(run, part);
    const struct record_entry *entry = look_up(run, &origins->rewritten, name);

    if (!entry && part == PART_CONTAINER)
        entry = look_up(run, &origins->own, name);
    return entry ? entry->value : NO_TEXT;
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

static void record_about(const struct turn *turn, const char *prefix, const struct slice *part,
                         struct text value)
{
    struct run *run = turn->run;
    struct text name = slice_get_string(part, "name");

    if (!budget_is_spent(&run->budget))
        run_record(run, record_rule_entry(
                            turn->rule->policy,
                            arena_printf(run->arena, "%s%.*s]", prefix, TEXT_ARGS(name)), value));
}

static void record_own(const struct turn *turn, enum part part, const struct slice *entry,
                       struct text trait)
{
    struct run *run = turn->run;
    struct text name = slice_get_string(entry, "name");

    /* No rule gives a part that could be removed, so it was no rule's, whatever the record says. */
    if (slice_is_gone(entry) ? !look_up(run, &origins_of(run, part)->own, name)
                             : !origin_of(run, part, name))
        record_about(turn, RECORD_KEYS[part].own_prefix, entry, trait);
}

static struct text original_image(struct run *run, const struct slice *container)
{
    const struct slice *image = slice_place(container, text_of("image"));

    return string_or_empty(image ? journal_original(&run->journal, image) : NULL);
}

/* As the record has it, or will once the rule's edits are recorded. Absent in one of ours. */
static struct text authors_image(struct run *run, const struct slice *container)
{
    if (container->state == SLICE_ADDED)
        return NO_TEXT;
    return origin_of(run, PART_CONTAINER, container_name(container))
               ? authors_trait(run, PART_CONTAINER, container)
               : original_image(run, container);
}

void authors_pod_record_rewrite(const struct turn *turn, enum part part, const struct slice *entry,
                                struct text image)
{
    struct run *run = turn->run;
    const struct record_entry *earlier =
        look_up(run, &origins_of(run, part)->rewritten, slice_get_string(entry, "name"));

    if (earlier)
        record_drop(&run->record, earlier);
    if (part == PART_VOLUME || !text_equal(image, authors_image(run, entry)))
        record_about(turn, RECORD_KEYS[part].rewritten_prefix, entry, image);
}

static bool is_volume_at(const struct slice *place, struct location at)
{
    return !at.container && place->parent == at.field && text_is(at.field->key, "volumes");
}

/* For a place that a rule has overwritten or removed. */
static void record_loss(const struct turn *turn, const struct slice *place, struct location at)
{
    struct run *run = turn->run;
    const struct slice *original = journal_original(&run->journal, place);

    if (at.container) {
        bool is_image = place == at.field && text_is(place->key, "image");
        if ((is_image || place == at.container) && at.container->state != SLICE_ADDED)
            record_own(turn, PART_CONTAINER, at.container, original_image(run, at.container));
    } else if (is_volume_at(place, at)) {
        if (!is_token_volume(original))
            record_own(turn, PART_VOLUME, place, volume_type(original));
    } else if (text_is(at.field->key, "serviceAccountName") && !own_service_account(run)) {
        run_record(run, record_rule_entry(turn->rule->policy, text_of(OWN_SERVICE_ACCOUNT),
                                          string_or_empty(original)));
    }
}

/* A part that an earlier rule added or overwrote counts too, if this one wants the same. */
void authors_pod_record(const struct turn *turn, size_t first, size_t end)
{
    const struct journal *journal = &turn->run->journal;
    struct texts added[COUNT_OF(RECORD_KEYS)] = {0};

    for (size_t i = first; i < end; i++) {
        const struct slice *place = journal->edits.items[i].place;
        if (!draft_changed(place) || place->state == SLICE_EDITED_INSIDE)
            continue;
        struct location at = journal_locate(journal, place);
        bool is_volume = is_volume_at(place, at);
        if (place->state == SLICE_ADDED && (is_volume || place == at.container))
            VECTOR_PUSH(turn->run->arena, &added[is_volume ? PART_VOLUME : PART_CONTAINER],
                        slice_get_string(place, "name"));
        else
            record_loss(turn, place, at);
    }
    record_added(turn->run, turn->rule->policy, PART_VOLUME, &added[PART_VOLUME]);
    record_added(turn->run, turn->rule->policy, PART_CONTAINER, &added[PART_CONTAINER]);
}

bool entry_lists_added_parts(const struct record_entry *entry)
{
    return entry->type == ENTRY_RULE &&
           (says_added(entry, PART_VOLUME) || says_added(entry, PART_CONTAINER));
}

/* Whether it tells of something that the pod had, and goes to an heir as it is. */
static bool is_heirloom(const struct record_entry *entry)
{
    for (enum part part = 0; part <= PART_CONTAINER; part++)
        if (says_own(entry, part) || name_in(entry, RECORD_KEYS[part].rewritten_prefix).data)
            return true;
    return name_in(entry, RECORD_FIRST_CONTAINER).data ||
           (entry->type == ENTRY_RULE && text_is(entry->key, OWN_SERVICE_ACCOUNT));
}

void authors_pod_hand_over(struct run *run, const struct record_entry *entry,
                           const struct policy *heir)
{
    struct texts names = {0};

    if (entry_lists_added_parts(entry)) {
        for (struct text rest = entry->value, name; text_split(&rest, ',', &name);)
            VECTOR_PUSH(run->arena, &names, name);
        record_added(run, heir, says_added(entry, PART_VOLUME) ? PART_VOLUME : PART_CONTAINER,
                     &names);
    } else if (is_heirloom(entry)) {
        record_put(&run->record, record_rule_entry(heir, entry->key, entry->value));
    } else {
        return;
    }
    record_drop(&run->record, entry);
}

bool authors_volume_was_overwritten(const struct run *run)
{
    VECTOR_EACH(entry, &run->record.entries)
        if (says_own(entry, PART_VOLUME))
            return true;
    return false;
}
