/*
 * The stored format, `policies.NAME.gave` in the record. Under a rule's id, "spec" has paths from
 * the pod's spec, and a member such as "containers[app,worker]" has paths from each of those
 * containers, which share it because their paths are the same. A list's entry goes by all that
 * tells it from the others: `tolerations[gpu NoSchedule a100]`, `ports[53 UDP]`. One of args or
 * command is always `args[*]`. A path's value says what the rule did:
 *
 *   - "added": it put a value where the pod had none.
 *   - "added 1a2b3c4d": it added a container. The digest is of the container as the rule gave it.
 *   - "replaced 5e6f7a8b": it overwrote the pod's own value. The digest is of all the rules that
 *     matched the pod. Until one of them changes the pod is judged as it stands, since its own
 *     value is lost.
 *   - "removed 5e6f7a8b": a removal took the value. The digest is as for "replaced". The mounts
 *     that went with a volume aren't listed.
 *   - "joined 9c0d1e2f": it appended or prepended. The digest is of the rule's own part.
 *   - "rewritten": it rewrote the image.
 *   - "rewritten first": a tenant's rule did, and a cluster rule may then have rewritten its
 *     result.
 *   - "derived": it added a limit, from which the API server made this request.
 *   - "=3c4d5e6f" after one of these: the rule has computed values, and overwrites or joins. The
 *     digest, of 32 bits, is of the value that the place ended up with, the author's part of a
 *     joined one included. While the place has that, it isn't computed again.
 *
 * A rule with expressions that ran and changed nothing is listed with no paths, if the pod has a
 * record anyway or the rule reads `request`.
 *
 * `gave` is written last, into the room that is left. A rule whose paths don't fit has none listed.
 * A review gives up on a rule after 4,096 paths, and on all further rules after 8,192. The first
 * release wrote no `gave`, and drops it when it rewrites a record. A rule with no paths listed is
 * judged by its hash alone: any edit of its contents means NeedsRecreation, removing it means
 * Leftover, and a rename is recognised only if nothing else changes with it. After an upgrade, such
 * leftovers are rolled only once the policy has been edited.
 */
#include "engine/replay/footprint.h"

#include "base/escape.h"
#include "base/names.h"
#include "base/sort.h"
#include "engine/path.h"
#include "pod/containers.h"
#include "pod/defaults.h"

#include <inttypes.h>

#define SPEC "spec"

enum {
    /* For all of a pod's rules together. They bound the work that a forged record can cause. */
    MOST_TRACES = 4096,
    MOST_BYTES = 16 * 1024,
    DIGEST_DROPPED_BITS = 32,
};

/* By enum trace_kind. */
static const char *const KIND_NAMES[] = {"added",  "replaced",  "derived", "removed",
                                         "joined", "rewritten", NULL};

/* A path in three parts: "spec.containers[", "app" and "env[TZ]". */
struct split_path {
    struct text list, container, rest; /* the first two are absent outside the containers */
};

static struct split_path split_path(struct text path)
{
    struct split_path split = {.rest = text_from(path, strlen(SPEC "."))};
    struct text rest = split.rest, list, name;

    if (text_split(&rest, '[', &list) && name_index(container_lists, list) >= 0 &&
        text_split(&rest, ']', &name) && text_starts_with(rest, text_of(".")))
        return (struct split_path){list, name, text_from(rest, 1)};
    return split;
}

static bool read_trace(struct run *run, struct text prefix, const struct slice *member,
                       struct traces *traces)
{
    struct text result = slice_string(member), digest = NO_TEXT, word = NO_TEXT;

    text_split(&result, '=', &digest);
    text_split(&digest, ' ', &word);
    int kind = name_index(KIND_NAMES, word);
    if (kind < 0)
        return false;
    struct trace trace = {
        .path = arena_printf(run->arena, "%.*s.%.*s", TEXT_ARGS(prefix), TEXT_ARGS(member->key)),
        .kind = kind,
        .digest = kind == TRACE_ADDED ? digest : NO_TEXT,
        .lineup = kind == TRACE_REPLACED || kind == TRACE_REMOVED ? digest : NO_TEXT,
        .part = kind == TRACE_JOINED || kind == TRACE_REWRITTEN ? digest : NO_TEXT,
        .result = result,
    };
    VECTOR_PUSH(run->arena, traces, trace);
    return true;
}

/* A group is "spec", or containers with the same traces: "containers[app,worker]". */
static bool read_group(struct run *run, const struct slice *group, size_t most,
                       struct traces *traces)
{
    struct text names = group->key, list, name;
    bool is_spec = text_is(group->key, SPEC);

    if (!is_spec && !(text_ends_with(names, text_of("]")) && text_split(&names, '[', &list) &&
                      name_index(container_lists, list) >= 0))
        return false;
    names.length -= !is_spec;
    while (text_split(&names, ',', &name)) {
        struct text prefix = is_spec ? name
                                     : arena_printf(run->arena, SPEC ".%.*s[%.*s]", TEXT_ARGS(list),
                                                    NAME_ARGS(name));
        SLICE_EACH(member, group)
            if (traces->count == most || member->key.length > 2 * (size_t)LONGEST_QUOTED_NAME ||
                !read_trace(run, prefix, member, traces))
                return false;
    }
    return group->type == SLICE_OBJECT;
}

static struct footprint read_footprint(struct run *run, const struct record_entry *entry,
                                       struct footprint_room *left)
{
    const struct slice *stored = record_find_footprint(&run->record, entry);
    struct footprint footprint = {entry, .is_known = slice_is(stored, SLICE_OBJECT) &&
                                                     slice_size(stored) <= left->bytes};

    if (!footprint.is_known)
        return footprint;
    footprint.size = slice_size(stored);
    left->bytes -= footprint.size;
    SLICE_EACH(group, stored)
        footprint.is_known =
            footprint.is_known && read_group(run, group, left->traces, &footprint.traces);
    left->traces -= footprint.traces.count;
    return footprint.is_known ? footprint : (struct footprint){.entry = entry};
}

static struct text name_of(struct arena *arena, struct text policy, struct text rule)
{
    return arena_printf(arena, "%.*s/%.*s", TEXT_ARGS(policy), TEXT_ARGS(rule));
}

static struct footprint *add_footprint(struct run *run, struct footprints *footprints,
                                       struct footprint footprint)
{
    struct footprint *added = memcpy(ARENA_NEW(run->arena, footprint), &footprint, sizeof(*added));
    struct text name = name_of(run->arena, footprint.entry->policy, footprint.entry->key);

    *hash_index_slot(run->arena, &footprints->by_name, name) = added;
    return *VECTOR_PUSH(run->arena, footprints, added);
}

static struct footprint scheduler_footprint(struct run *run, const struct record_entry *entry)
{
    struct footprint footprint = {entry, .is_known = true};

    VECTOR_PUSH(run->arena, &footprint.traces,
                (struct trace){text_of(SPEC "." RECORD_SCHEDULER), .kind = TRACE_REPLACED});
    return footprint;
}

struct footprints footprints_read(struct run *run)
{
    struct footprints footprints = {.room = {MOST_TRACES, MOST_BYTES}};

    VECTOR_EACH(entry, &run->record.entries) {
        if (entry_is_hash(entry))
            add_footprint(run, &footprints, read_footprint(run, entry, &footprints.room));
        else if (entry_is_scheduler(entry))
            add_footprint(run, &footprints, scheduler_footprint(run, entry));
    }
    return footprints;
}

struct footprint *footprints_find(struct run *run, const struct footprints *footprints,
                                  const struct rule *rule)
{
    return footprints->count ? hash_index_get(&footprints->by_name,
                                              name_of(run->arena, rule->policy->name, rule->id))
                             : NULL;
}

/* The traces of the spec itself, or those that each of some containers has. */
struct group {
    struct text list;
    struct texts containers;
    struct text members; /* as JSON */
};

struct groups {
    VECTOR(struct group *) all;
    struct hash_index by_contents;
};

/* A trace whose path has been split once, for all the comparisons of a sort. */
struct placed_trace {
    struct split_path at;
    const struct trace *trace;
};

static void write_member(struct arena *arena, struct buffer *json,
                         const struct placed_trace *placed, struct text result)
{
    const struct trace *trace = placed->trace;
    struct text digest = trace->digest.data ? trace->digest
                         : trace->part.data ? trace->part
                                            : trace->lineup;
    struct text words = text_of(KIND_NAMES[trace->kind]);

    if (digest.data)
        words = arena_printf(arena, "%s %.*s", words.data, TEXT_ARGS(digest));
    if (result.data)
        words = arena_printf(arena, "%s=%.*s", words.data, TEXT_ARGS(result));
    buffer_add_byte(json, ',');
    escape_json(json, placed->at.rest);
    buffer_add_byte(json, ':');
    escape_json(json, words);
}

/* `contents` is the name of the containers' list, and then the members. */
static void join_group(struct arena *arena, struct groups *groups, struct split_path at,
                       struct text contents)
{
    struct group *group = hash_index_get(&groups->by_contents, contents);

    if (!group) {
        contents = arena_copy(arena, contents);
        group = *hash_index_slot(arena, &groups->by_contents, contents) = ARENA_NEW(arena, group);
        /* Each member has a comma before it, which the first doesn't need. */
        *group = (struct group){at.list, .members = text_from(contents, at.list.length + 1)};
        VECTOR_PUSH(arena, &groups->all, group);
    }
    VECTOR_PUSH(arena, &group->containers, at.container);
}

static bool have_one_holder(const struct placed_trace *a, const struct placed_trace *b)
{
    return text_equal(a->at.container, b->at.container) && text_equal(a->at.list, b->at.list);
}

static int compare_traces(const void *first, const void *second)
{
    const struct placed_trace *a = first, *b = second;

    if (!have_one_holder(a, b))
        return text_compare(a->at.list, b->at.list)
                   ?: text_compare(a->at.container, b->at.container);
    return text_compare(a->at.rest, b->at.rest)
               ?: (int)a->trace->kind - (int)b->trace->kind
               ?: text_compare(a->trace->digest, b->trace->digest);
}

static struct placed_trace *sort_traces(struct arena *arena, struct traces traces)
{
    struct placed_trace *sorted = arena_allocate(arena, traces.count * sizeof(*sorted));

    for (size_t i = 0; i < traces.count; i++)
        sorted[i] = (struct placed_trace){split_path(traces.items[i].path), &traces.items[i]};
    sort_stably(sorted, traces.count, sizeof(*sorted), compare_traces);
    return sorted;
}

/*
 * Of a place that a rule has added and then replaced, the first trace counts, and the last result.
 * Returns the next place's.
 */
static const struct placed_trace *write_place(struct arena *arena, struct buffer *json,
                                              const struct placed_trace *first,
                                              const struct placed_trace *end)
{
    const struct placed_trace *next = first + 1;
    const struct trace *latest = first->trace;

    for (; next < end && have_one_holder(first, next) && text_equal(first->at.rest, next->at.rest);
         next++)
        latest = next->trace > latest ? next->trace : latest;
    write_member(arena, json, first, latest->result);
    return next;
}

static struct groups group_traces(struct arena *arena, struct traces traces)
{
    const struct placed_trace *next = sort_traces(arena, traces), *end = next + traces.count;
    struct groups groups = {0};
    AUTO(buffer) contents = {0};

    while (next < end) {
        const struct placed_trace *first = next;
        buffer_set(&contents, first->at.list);
        while (next < end && have_one_holder(first, next))
            next = write_place(arena, &contents, next, end);
        join_group(arena, &groups, first->at, buffer_text(&contents));
    }
    return groups;
}

static void write_group(struct buffer *json, const struct group *group)
{
    AUTO(buffer) key = {0};

    buffer_add_text(&key, group->list.data ? group->list : text_of(SPEC));
    for (size_t i = 0; group->list.data && i < group->containers.count; i++) {
        buffer_add(&key, i ? "," : "[");
        buffer_add_text(&key, group->containers.items[i]);
    }
    buffer_add(&key, group->list.data ? "]" : "");
    escape_json(json, buffer_text(&key));
    buffer_add(json, ":{");
    buffer_add_text(json, group->members);
    buffer_add_byte(json, '}');
}

static const struct slice *footprint_json(struct arena *arena, struct traces traces)
{
    struct groups groups = group_traces(arena, traces);
    AUTO(buffer) json = {0};

    buffer_add_byte(&json, '{');
    VECTOR_EACH(group, &groups.all) {
        buffer_add(&json, group == groups.all.items ? "" : ",");
        write_group(&json, *group);
    }
    buffer_add_byte(&json, '}');
    return slice_parse(arena, arena_copy(arena, buffer_text(&json)), NULL);
}

static void write_footprint(struct run *run, const struct footprint *footprint,
                            struct footprint_room *room)
{
    const struct record_entry *entry = footprint->entry;
    const struct slice *json = footprint->is_known && footprint->traces.count <= room->traces
                                   ? footprint_json(run->arena, footprint->traces)
                                   : NULL;
    const struct mark mark = run_mark(run);

    if (json && slice_size(json) <= room->bytes) {
        record_set_footprint(&run->record, entry, json);
        if (!run_overflow_of_all_room(run, &mark)) {
            room->traces -= footprint->traces.count;
            room->bytes -= slice_size(json);
            return;
        }
        run_rollback(run, &mark);
    }
    record_set_footprint(&run->record, entry, NULL);
}

struct footprint *footprints_open(struct run *run, struct footprints *footprints,
                                  const struct rule *rule)
{
    struct footprint *footprint = footprints_find(run, footprints, rule);

    if (!footprint) {
        struct record_entry *entry = ARENA_NEW(run->arena, record_entry);
        *entry = record_rule_entry(rule->policy, rule->id, rule->hash);
        footprint = add_footprint(run, footprints, (struct footprint){entry, .is_known = true});
    }
    footprint_open(footprints, footprint);
    return footprint;
}

void footprint_open(struct footprints *footprints, struct footprint *footprint)
{
    if (footprint->is_open || !footprint->is_known)
        return;
    footprint->is_open = true;
    footprints->room.traces += footprint->traces.count;
    footprints->room.bytes += footprint->size;
}

void footprints_write(struct run *run, struct footprints *footprints)
{
    VECTOR_EACH(footprint, footprints)
        if ((*footprint)->is_open)
            write_footprint(run, *footprint, &footprints->room);
}

struct text short_digest(struct arena *arena, struct text text)
{
    return arena_printf(arena, "%08" PRIx64, text_fingerprint(text) >> DIGEST_DROPPED_BITS);
}

const struct rule *present_rule(struct run *run, const struct record_entry *entry)
{
    const struct policy *policy = run_policy(run, entry->policy);

    for (size_t i = 0; policy && i < policy->rules.count; i++)
        if (text_equal(policy->rules.items[i]->id, entry->key))
            return policy->rules.items[i];
    return NULL;
}

bool rule_is_unedited(struct run *run, const struct record_entry *entry)
{
    const struct rule *rule = present_rule(run, entry);

    return rule && text_equal(rule->hash, entry->value);
}

struct text result_digest(struct run *run, const struct slice *place)
{
    struct slice *normal = slice_copy(run->arena, place);
    AUTO(buffer) json = {0};

    normalise(&(struct draft){.arena = run->arena}, path_schema(run->pod, place), normal);
    slice_write_canonical(&json, normal);
    return short_digest(run->arena, buffer_text(&json));
}

struct text lineup_digest(struct run *run)
{
    AUTO(buffer) hashes = {0};

    VECTOR_EACH(participant, &run->participants) {
        const struct verdict *verdict = &(*participant)->verdict;
        if (!verdict->matched)
            continue;
        VECTOR_EACH(rule, &verdict->policy->rules) {
            buffer_add_text(&hashes, (*rule)->hash);
            buffer_add(&hashes, (*rule)->hash.data && verdict->policy->audit ? "?" : "");
        }
    }
    return short_digest(run->arena, buffer_text(&hashes));
}
