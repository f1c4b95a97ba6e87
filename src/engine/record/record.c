/*
 * The stored format, where docs/record.md stops. The same contents are always the same bytes.
 * Unknown members are carried over: at the top, in a policy and in a rollout. In `policies` and
 * `rollouts`, the NAMESPACE/NAME of another namespace counts for nothing.
 *
 * `policies.NAME.rules` maps these keys to strings:
 *
 *   - A rule's id, such as `overlays[agent]`, for each volume injection, overlay, removal and image
 *     rewrite that changed the pod: a hash of what it does to a spec, with its expressions and
 *     their variables. It stays for the pod's life, unless another rule takes it over.
 *   - `schedulerName`: the scheduler that we chose. It stays likewise.
 *   - `lostMatch`: "true" if the pod came back to the webhook with this policy's changes and no
 *     longer matched it, as when a later webhook has rewritten an image. That alone then makes no
 *     leftover.
 *   - `matched`: "true" for a policy whose match.when held, and that has no other entry.
 *   - `addedVolumes`, `addedContainers`: the names of those that we added, with commas between.
 *     `match` ignores them, also once the rule is edited or deleted.
 *   - `ownVolumes[NAME]`, `ownContainers[NAME]`: the type or image that the pod's own volume or
 *     container had before a rule overwrote, rewrote or removed it. `match` tests these. The
 *     token's volume is `ownVolumes[kube-api-access-*]`.
 *   - `ownServiceAccount`: the same for serviceAccountName.
 *   - `rewrittenContainers[NAME]`, `rewrittenVolumes[NAME]`: the image that a rewrite found, where
 *     that isn't the one in `ownContainers`, as in a container that we added.
 *   - `firstContainer[DIGEST]`: the container that a selector with `first` chose. It stays the
 *     choice when a later webhook puts another in front.
 *   - `gaveWay[RULE]`: for a tenant's rule that was skipped for a cluster policy's sake, a digest
 *     of the policies that matched, the winner, and what it would have lost. The rule stays skipped
 *     for this pod until one of those policies changes.
 *   - `fromKubernetes[KEY]`: the value that Kubernetes itself gave to the zone or region label. A
 *     label that still has it follows the node. Our updates count as having replaced it, so they
 *     stay when the policy goes. The entry goes then.
 *
 * `rollouts.NAME` has:
 *
 *   - `revision`: the start of the policy's uid, its generation and a digest of its spec, as in
 *     0a1b2c3d/4/9f86d081884c7d65. A workload rolls at most once for each. The first release wrote
 *     no digest.
 *   - `since`: when it was asked for, in microseconds, and the workload's resourceVersion then. The
 *     webhook accepts a request only on that version, so one that `rollout undo` brings back does
 *     nothing.
 *   - `state`: Requested, Rolling or Done. See enum rollout_state.
 *   - `restart`: true if the pods need recreation, and not only an annotation. The webhook's edit
 *     is then the template annotation podmutator.dev/restarted.
 *
 * `gave` is described in engine/replay/footprint.c, and `had` in engine/expressions/own_values.c.
 */
#include "engine/record/record.h"

#include "base/escape.h"
#include "base/names.h"
#include "engine/kinds.h"
#include "policy/scope.h"

#define EMPTY_RECORD "{\"v\":1}"
#define FOOTPRINTS "gave"
#define OWN_VALUES "had"

enum {
    LONGEST_RECORD = 256 * 1024
};

/* By enum entry_type, and by enum rollout_state. */
static const char *const SECTIONS[] = {"labels", "annotations", "items", "rules"};
static const char *const REPLACED_SECTIONS[] = {"replacedLabels", "replacedAnnotations",
                                                "replacedByItems"};
static const char *const STATES[] = {"Requested", "Rolling", "Done", NULL};

/* The stored order of the members of the record, of a policy and of a rollout. Others follow. */
static const char *const *const MEMBERS =
    NAMES("v", "policies", "rollouts", "onRemoval", "labels", "replacedLabels", "annotations",
          "replacedAnnotations", "items", "replacedByItems", "rules", FOOTPRINTS, "revision",
          "since", "state", "restart");

/* Whether it is absent, or an object in which no key is repeated. */
static bool is_map(const struct slice *value)
{
    SLICE_EACH(member, value)
        if (member != slice_place(value, member->key))
            return false;
    return !value || value->type == SLICE_OBJECT;
}

static bool is_about_a_policy(const struct slice *member)
{
    struct text name = member->key;

    return name.length && name.length <= LONGEST_SCOPED_NAME &&
           !memchr(name.data, '\0', name.length) && is_map(member);
}

static struct slice *replaced_section(const struct slice *policy, enum entry_type type)
{
    return type == ENTRY_RULE ? NULL : slice_get(policy, REPLACED_SECTIONS[type]);
}

static bool list_entry(struct record *record, struct record_entry entry, struct slice *value)
{
    entry.value = slice_string(value);
    entry.place = value;
    /* No policy can give one of our own annotations, and reverting one would lose the record. */
    if (!entry.value.data || text_starts_with(entry.key, text_of(POLICY_GROUP "/")) ||
        record->entries.count == RECORD_MOST_ENTRIES)
        return false;
    VECTOR_PUSH(record->draft.arena, &record->entries, entry);
    return true;
}

static bool list_section(struct record *record, const struct slice *policy,
                         struct record_entry entry)
{
    const struct slice *section = slice_get(policy, SECTIONS[entry.type]);
    const struct slice *replaced = replaced_section(policy, entry.type);

    if (!is_map(section) || !is_map(replaced) || slice_count(replaced) > slice_count(section))
        return false;
    SLICE_EACH(member, section) {
        entry.key = member->key;
        entry.replaced = slice_string(slice_find(replaced, member->key));
        if (entry.type != ENTRY_ITEM ? !list_entry(record, entry, member)
                                     : member->type != SLICE_ARRAY)
            return false;
        SLICE_EACH(item, member)
            if (!list_entry(record, entry, item))
                return false;
    }
    return true;
}

static bool is_retained(const struct slice *policy)
{
    return text_is(slice_get_string(policy, "onRemoval"), "Retain");
}

static bool list_policy(struct record *record, const struct slice *policy)
{
    struct record_entry entry = {.policy = arena_copy(record->draft.arena, policy->key),
                                 .retain = is_retained(policy)};

    for (entry.type = ENTRY_LABEL; entry.type <= ENTRY_RULE; entry.type++)
        if (!list_section(record, policy, entry))
            return false;
    return true;
}

const struct rollout_marker *record_find_rollout(const struct record *record, struct text policy)
{
    const struct slice *rollout = slice_find(slice_get(record->root, "rollouts"), policy);
    int state = name_index(STATES, slice_get_string(rollout, "state"));

    if (state < 0)
        return NULL;
    struct rollout_marker *marker = ARENA_NEW(record->draft.arena, rollout_marker);
    *marker = (struct rollout_marker){
        arena_copy(record->draft.arena, policy), slice_get_string(rollout, "revision"),
        slice_get_string(rollout, "since"), state, slice_is_true(slice_get(rollout, "restart"))};
    return marker;
}

/* False if the tree doesn't have the record's form. */
static bool list_contents(struct record *record)
{
    const struct slice *policies = slice_get(record->root, "policies");
    const struct slice *rollouts = slice_get(record->root, "rollouts");

    if (!is_map(record->root) || !is_map(policies) || !is_map(rollouts))
        return false;
    SLICE_EACH(policy, policies)
        if (!is_about_a_policy(policy) || !list_policy(record, policy))
            return false;
    SLICE_EACH(rollout, rollouts) {
        const struct rollout_marker *marker = record_find_rollout(record, rollout->key);
        if (!marker || !is_about_a_policy(rollout) || record->rollouts.count == RECORD_MOST_ENTRIES)
            return false;
        VECTOR_PUSH(record->draft.arena, &record->rollouts, *marker);
    }
    return true;
}

void record_list_again(struct record *record)
{
    /* The earlier lists stay as they are, since others point into them. */
    record->entries = (__typeof__(record->entries)){0};
    record->rollouts = (__typeof__(record->rollouts)){0};
    list_contents(record);
}

struct record record_read(struct arena *arena, const struct slice *metadata)
{
    struct text json = slice_get_string(slice_get(metadata, "annotations"), RECORD_ANNOTATION);
    struct record record = {.stored = json, .draft.arena = arena};

    if (json.length && json.length <= LONGEST_RECORD)
        record.root = slice_parse(arena, json, NULL);
    int64_t version = slice_integer(slice_get(record.root, "v"), 0);
    if (version == RECORD_VERSION && list_contents(&record)) {
        record.count = record.entries.count;
        return record;
    }
    return (struct record){.is_later = version > RECORD_VERSION,
                           .stored = version > RECORD_VERSION ? json : NO_TEXT,
                           .root = slice_parse(arena, text_of(EMPTY_RECORD), NULL),
                           .draft.arena = arena};
}

/* With its JSON text if that has escapes, so that the draft counts them too. */
static struct slice string_of(struct record *record, struct text text)
{
    struct slice string = *DRAFT_STRING(text);
    AUTO(buffer) json = {0};

    if (needs_json_escapes(text)) {
        escape_json(&json, text);
        string.raw = arena_copy(record->draft.arena, buffer_text(&json));
    }
    return string;
}

static struct slice *put_string(struct record *record, struct slice *object, struct text key,
                                struct text value)
{
    struct slice *present = slice_find(object, key);

    if (slice_is(present, SLICE_STRING) && text_equal(present->string, value))
        return present;
    struct slice string = string_of(record, value);
    return draft_put(&record->draft, object, key, &string);
}

static struct slice *ensure(struct record *record, struct slice *object, struct text key,
                            enum slice_type type)
{
    return slice_find(object, key) ?: draft_put(&record->draft, object, key, DRAFT_EMPTY(type));
}

static struct slice *ensure_in(struct record *record, const char *section, struct text policy)
{
    return ensure(record, ensure(record, record->root, text_of(section), SLICE_OBJECT), policy,
                  SLICE_OBJECT);
}

/* Whether the collection has nothing, or nothing but the member `key`. */
static bool has_at_most(const struct slice *collection, const char *key)
{
    const struct slice *first = slice_first(collection);

    return !first || (key && text_is(first->key, key) && !slice_skip_removed(first->next));
}

/* Removes the place, and each collection that it leaves with nothing to say. Takes NULL. */
static void prune(struct record *record, struct slice *place)
{
    while (place && place->parent) {
        struct slice *holder = place->parent;
        bool is_policy = holder->parent && holder->parent->parent == record->root;
        draft_remove_item(&record->draft, place);
        place = has_at_most(holder, is_policy ? "onRemoval" : NULL) ? holder : NULL;
    }
}

static struct slice *find_policy(const struct record *record, struct text policy)
{
    return slice_find(slice_get(record->root, "policies"), policy);
}

bool record_has_policy(const struct record *record, struct text policy)
{
    return find_policy(record, policy);
}

static bool is_idle(const struct slice *own, struct text id)
{
    const struct slice *footprint = slice_find(slice_get(own, FOOTPRINTS), id);

    return footprint && !slice_first(footprint);
}

bool record_says_idle(const struct record *record, const struct rule *rule)
{
    return rule->expressions.count && is_idle(find_policy(record, rule->policy->name), rule->id);
}

bool record_has_changes_of(const struct record *record, struct text policy)
{
    const struct slice *own = find_policy(record, policy);

    for (enum entry_type type = ENTRY_LABEL; type < ENTRY_RULE; type++)
        if (slice_get(own, SECTIONS[type]))
            return true;
    SLICE_EACH(rule, slice_get(own, SECTIONS[ENTRY_RULE]))
        if (name_index(NAMES(RECORD_MATCHED, RECORD_LOST_MATCH), rule->key) < 0 &&
            !text_starts_with(rule->key, text_of(RECORD_GAVE_WAY)) && !is_idle(own, rule->key))
            return true;
    return false;
}

static void set_retain(struct record *record, struct slice *policy, bool retain)
{
    if (policy && retain)
        put_string(record, policy, text_of("onRemoval"), text_of("Retain"));
    else if (is_retained(policy))
        draft_remove(&record->draft, policy, text_of("onRemoval"));
}

void record_set_retain(struct record *record, struct text policy, bool retain)
{
    set_retain(record, find_policy(record, policy), retain);
}

const struct record_entry *record_put(struct record *record, struct record_entry entry)
{
    struct slice *policy = ensure_in(record, "policies", entry.policy);
    struct slice *section = ensure(record, policy, text_of(SECTIONS[entry.type]), SLICE_OBJECT);
    bool is_new_key = !slice_find(section, entry.key);

    set_retain(record, policy, entry.retain);
    if (entry.type == ENTRY_ITEM) {
        struct slice item = string_of(record, entry.value);
        entry.place =
            draft_append(&record->draft, ensure(record, section, entry.key, SLICE_ARRAY), &item);
    } else {
        entry.place = put_string(record, section, entry.key, entry.value);
    }
    record->count += is_new_key || entry.type == ENTRY_ITEM;
    if (entry.replaced.data)
        put_string(record,
                   ensure(record, policy, text_of(REPLACED_SECTIONS[entry.type]), SLICE_OBJECT),
                   entry.key, entry.replaced);
    else if (is_new_key || entry.type != ENTRY_ITEM)
        prune(record, slice_find(replaced_section(policy, entry.type), entry.key));
    return memcpy(ARENA_NEW(record->draft.arena, record_entry), &entry, sizeof(entry));
}

void record_drop(struct record *record, const struct record_entry *entry)
{
    const struct slice *policy = find_policy(record, entry->policy);

    if (slice_is_gone(entry->place))
        return;
    record->count--;
    if (entry->type == ENTRY_RULE)
        record_set_footprint(record, entry, NULL);
    prune(record, entry->place);
    if (!slice_find(slice_get(policy, SECTIONS[entry->type]), entry->key))
        prune(record, slice_find(replaced_section(policy, entry->type), entry->key));
}

struct text record_find_rule(const struct record *record, struct text policy, struct text id)
{
    return slice_string(slice_find(slice_get(find_policy(record, policy), "rules"), id));
}

struct record_entry record_rule_entry(const struct policy *policy, struct text id,
                                      struct text value)
{
    return (struct record_entry){policy->name, ENTRY_RULE, id, value,
                                 .retain = !policy->reconcile.revert};
}

bool entry_is_hash(const struct record_entry *entry)
{
    return entry->type == ENTRY_RULE && kind_of_rule(entry->key);
}

bool entry_is_scheduler(const struct record_entry *entry)
{
    return entry->type == ENTRY_RULE && text_is(entry->key, RECORD_SCHEDULER);
}

const struct slice *record_find_footprint(const struct record *record,
                                          const struct record_entry *entry)
{
    return slice_find(slice_get(find_policy(record, entry->policy), FOOTPRINTS), entry->key);
}

void record_set_footprint(struct record *record, const struct record_entry *entry,
                          const struct slice *footprint)
{
    struct slice *policy = find_policy(record, entry->policy);

    if (policy && footprint)
        draft_put(&record->draft, draft_ensure(&record->draft, policy, FOOTPRINTS, SLICE_OBJECT),
                  entry->key, footprint);
    else
        prune(record, slice_find(slice_get(policy, FOOTPRINTS), entry->key));
}

const struct slice *record_own_values(const struct record *record)
{
    return slice_get(record->root, OWN_VALUES);
}

void record_set_own_values(struct record *record, const struct slice *values)
{
    if (values && !slice_equal(values, record_own_values(record)))
        draft_put(&record->draft, record->root, text_of(OWN_VALUES), values);
}

void record_set_rollout(struct record *record, struct rollout_marker marker)
{
    struct slice *rollout = ensure_in(record, "rollouts", marker.policy);

    put_string(record, rollout, text_of("revision"), marker.revision);
    put_string(record, rollout, text_of("since"), marker.since);
    put_string(record, rollout, text_of("state"), text_of(STATES[marker.state]));
    if (marker.restart)
        draft_put(&record->draft, rollout, text_of("restart"),
                  slice_constant(record->draft.arena, "true"));
    else
        draft_remove(&record->draft, rollout, text_of("restart"));
}

void record_drop_rollout(struct record *record, struct text policy)
{
    prune(record, slice_find(slice_get(record->root, "rollouts"), policy));
}

/* Our own members, at every other level, go in their order. Users' names and items are sorted. */
static int compare_items(const void *first, const void *second)
{
    const struct slice *a = first, *b = second;
    const struct slice *above = a->parent->parent;

    if (a->parent->type == SLICE_ARRAY)
        return text_compare(a->string, b->string);
    if (!above || (above->parent && !above->parent->parent)) {
        unsigned a_rank = name_index(MEMBERS, a->key), b_rank = name_index(MEMBERS, b->key);
        if (a_rank != b_rank)
            return a_rank < b_rank ? -1 : 1;
    }
    return text_compare(a->key, b->key);
}

/* Whether it is a collection of our format, and not part of a member that we don't know. */
static bool is_known(const struct slice *value)
{
    const struct slice *parent = value->parent;

    if (!slice_is_collection(value) || !parent)
        return !parent;
    if (!parent->parent)
        return name_index(NAMES("policies", "rollouts"), value->key) >= 0;
    if (!parent->parent->parent)
        return true;
    if (!parent->parent->parent->parent)
        return text_is(parent->parent->key, "policies") && value->type == SLICE_OBJECT &&
               name_index(MEMBERS, value->key) >= 0;
    return text_is(parent->key, SECTIONS[ENTRY_ITEM]) && value->type == SLICE_ARRAY;
}

static void write_value(struct buffer *out, const struct slice *value)
{
    if (is_known(value))
        slice_write_sorted(out, value, compare_items, write_value);
    else
        slice_write(out, value);
}

static bool is_as_stored(const struct record *record)
{
    return record->is_later || !draft_changed(record->root);
}

struct text record_text(const struct record *record)
{
    AUTO(buffer) json = {0};

    if (is_as_stored(record))
        return record->stored;
    if (has_at_most(record->root, "v"))
        return NO_TEXT;
    write_value(&json, record->root);
    return arena_copy(record->draft.arena, buffer_text(&json));
}

size_t record_size(const struct record *record)
{
    if (is_as_stored(record))
        return record->stored.length;
    if (has_at_most(record->root, "v"))
        return 0;
    return (record->stored.length ?: strlen(EMPTY_RECORD)) + record->draft.growth;
}
