#include "policy/history.h"

#include "base/clock.h"
#include "policy/compile/compile.h"
#include "policy/compile/expression.h"
#include "json/draft.h"

#include <inttypes.h>

enum {
    MOST_PERIODS = 32,
    MOST_MATCH_BYTES = 64 * 1024, /* of all periods together */
};

static const struct onset NOT_YET = {INT64_MAX, INT64_MAX};

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* 0 if there is none. */
static int64_t time_at(const struct slice *object, const char *path)
{
    struct text written = slice_string_at(object, path);
    double time;

    return written.length && timestamp_parse(written, &time) ? (int64_t)time : 0;
}

int64_t creation_time(const struct slice *object)
{
    return time_at(object, "metadata.creationTimestamp");
}

int64_t last_write_of_spec(const struct slice *resource)
{
    static const char spec[] = "\"f:spec\"";
    int64_t last = 0;

    SLICE_EACH(manager, slice_at(resource, "metadata.managedFields")) {
        const struct slice *fields = slice_get(manager, "fieldsV1");
        if (fields && memmem(fields->raw.data, fields->raw.length, spec, strlen(spec)))
            last = later(last, time_at(manager, "time"));
    }
    return last;
}

/*
 * `since` is when the previous generation came into force, or 0. The status is the one that the
 * edit found, unless another process has judged the edit already.
 */
static struct onset onset_of(const struct slice *resource, int64_t since, int64_t now)
{
    const struct slice *ready =
        slice_find_by(slice_at(resource, "status.conditions"), "type", text_of("Ready"));
    struct text reason = slice_get_string(ready, "reason");
    bool was_waiting = text_is(reason, "Invalid") || text_is(reason, "CannotCheck");
    int64_t generation = slice_integer(slice_at(resource, "metadata.generation"), 0);
    int64_t judged = slice_integer(slice_get(ready, "observedGeneration"), 0);
    int64_t created = creation_time(resource);
    int64_t written = last_write_of_spec(resource);
    bool has_always_waited = !since && (!ready || (was_waiting && judged == 1));

    if (!created)
        return NOT_YET;
    if (generation == 1 || has_always_waited)
        written = created;
    else if (was_waiting)
        written = later(time_at(ready, "lastTransitionTime"), since);
    else if (written <= since)
        written = later(now, since);
    return (struct onset){written,
                          judged == generation && !was_waiting ? written : later(now, written)};
}

static struct text canonical_json(struct arena *arena, const struct slice *value)
{
    AUTO(buffer) json = {0};

    slice_write_canonical(&json, value);
    return arena_copy(arena, buffer_text(&json));
}

/* An edit of a variable is an edit of all that uses it. */
static struct text digest_with(struct arena *arena, const struct slice *value,
                               const struct policy *policy, struct expressions expressions)
{
    AUTO(buffer) recipe = {0};

    slice_write_canonical(&recipe, value);
    recipe_add_expressions(&recipe, policy, expressions);
    return arena_printf(arena, "%016" PRIx64, text_fingerprint(buffer_text(&recipe)));
}

/* NULL if this release finds it invalid, or if it has a `when`, whose variables aren't kept. */
static const struct match *compile_earlier_match(struct policy *policy, const struct slice *written)
{
    AUTO(arena) scratch = {0};
    struct policy holder = {.arena = policy->arena};

    compile_match((struct field){&holder, &scratch, written, text_of("match")});
    policy->arena = holder.arena;
    if (holder.problems.count || holder.match.conditions.count)
        return NULL;
    return memcpy(ARENA_NEW(&policy->arena, match), &holder.match, sizeof(holder.match));
}

/* Copies what the period borrows. The last one's match is the policy's own. */
static void add_period(struct policy *policy, struct history *history, struct period period,
                       bool is_last)
{
    struct arena *arena = &policy->arena;

    period.match_digest = arena_copy(arena, period.match_digest);
    period.match = NULL;
    if (period.written_match) {
        period.written_match =
            slice_parse(arena, canonical_json(arena, period.written_match), NULL);
        if (!is_last)
            period.match = compile_earlier_match(policy, period.written_match);
        else if (!policy->match.conditions.count)
            period.match = &policy->match;
    }
    VECTOR_PUSH(arena, &history->periods, period);
}

static void add_rule(struct policy *policy, struct history *history, struct rule_history rule)
{
    rule.id = arena_copy(&policy->arena, rule.id);
    rule.digest = arena_copy(&policy->arena, rule.digest);
    VECTOR_PUSH(&policy->arena, &history->rules, rule);
}

/* Keeps the latest periods, and the matches of as many of those as there is room for. */
static void add_periods(struct policy *policy, struct history *history, struct period *periods,
                        size_t count)
{
    size_t first = count > MOST_PERIODS ? count - MOST_PERIODS : 0, room = MOST_MATCH_BYTES;

    for (size_t i = count; i-- > first;) {
        size_t size = periods[i].written_match ? slice_size(periods[i].written_match) : 0;
        if (size > room)
            periods[i].written_match = NULL;
        else
            room -= size;
    }
    for (size_t i = first; i < count; i++)
        add_period(policy, history, periods[i], i + 1 == count);
}

static void continue_periods(struct policy *policy, struct history *history,
                             const struct history *earlier, const struct slice *match,
                             struct onset onset)
{
    AUTO(arena) scratch = {0};
    VECTOR(struct period) periods = {0};
    struct period present = {onset, policy->audit,
                             digest_with(&scratch, match, policy, policy->match.conditions), match,
                             NULL};

    VECTOR_EACH(period, &earlier->periods)
        VECTOR_PUSH(&scratch, &periods, *period);
    const struct period *last = periods.count ? &periods.items[periods.count - 1] : NULL;
    if (!last || last->audit != present.audit ||
        !text_equal(last->match_digest, present.match_digest))
        VECTOR_PUSH(&scratch, &periods, present);
    add_periods(policy, history, periods.items, periods.count);
}

/* It leaves the name out, so that a renamed rule is known again. */
static struct text rule_digest(struct arena *arena, const struct rule *rule,
                               const struct slice *spec)
{
    if (rule->hash.data)
        return rule->hash;
    struct slice *nameless =
        slice_copy(arena, rule_source(rule, spec) ?: DRAFT_EMPTY(SLICE_OBJECT));
    draft_remove(&(struct draft){.arena = arena}, nameless, text_of(rule->kind->identity));
    return digest_with(arena, nameless, rule->policy, rule->expressions);
}

static const struct rule_history *find_by_id(const struct history *history, struct text id)
{
    VECTOR_EACH(rule, &history->rules)
        if (text_equal(rule->id, id))
            return rule;
    return NULL;
}

static const struct rule_history *find_predecessor(const struct history *earlier,
                                                   const struct rule_history *rule)
{
    const struct rule_history *namesake = find_by_id(earlier, rule->id);

    if (namesake && text_equal(namesake->digest, rule->digest))
        return namesake;
    VECTOR_EACH(other, &earlier->rules)
        if (text_equal(other->digest, rule->digest))
            return other;
    return namesake;
}

static void continue_rules(struct policy *policy, struct history *history,
                           const struct history *earlier, const struct slice *spec,
                           struct onset onset)
{
    AUTO(arena) scratch = {0};
    /* With nothing to go by, any rule may be as old as the policy. */
    bool may_be_older = !earlier->periods.count && onset.written > history->created;
    struct onset added = may_be_older ? (struct onset){history->created, history->created} : onset;

    VECTOR_EACH(each, &policy->rules) {
        if (!(*each)->kind->apply)
            continue;
        struct rule_history rule = {(*each)->id, rule_digest(&scratch, *each, spec), added, onset};
        const struct rule_history *predecessor = find_predecessor(earlier, &rule);
        if (predecessor)
            rule.added = predecessor->added;
        if (predecessor && text_equal(predecessor->digest, rule.digest))
            rule.edited = predecessor->edited;
        add_rule(policy, history, rule);
    }
}

void history_continue(struct policy *policy, const struct policy *previous,
                      const struct slice *resource, double now)
{
    static const struct history none;
    const struct history *earlier = previous && previous->history ? previous->history : &none;
    const struct slice *spec = slice_get(resource, "spec");
    struct onset onset = onset_of(resource, earlier->updated, (int64_t)now);
    struct history *history = ARENA_NEW(&policy->arena, history);

    history->created = earlier->created ?: creation_time(resource) ?: INT64_MAX;
    history->updated = onset.in_force;
    continue_periods(policy, history, earlier, slice_get(spec, "match"), onset);
    continue_rules(policy, history, earlier, spec, onset);
    policy->history = history;
}

const struct rule_history *history_of_rule(const struct rule *rule)
{
    return rule->policy->history ? find_by_id(rule->policy->history, rule->id) : NULL;
}

static struct json_object *build_onset(struct onset onset)
{
    struct json_object *pair = build_array();

    build_push(pair, build_integer(onset.written));
    build_push(pair, build_integer(onset.in_force));
    return pair;
}

static struct json_object *build_period(const struct period *period)
{
    struct json_object *object = build_object();

    build_set(object, "onset", build_onset(period->onset));
    build_set(object, "audit", build_boolean(period->audit));
    build_set_text(object, "matchDigest", period->match_digest);
    if (period->written_match)
        build_set_text(object, "match", period->written_match->raw);
    return object;
}

static struct json_object *build_rule(const struct rule_history *rule)
{
    struct json_object *object = build_object();

    build_set_text(object, "id", rule->id);
    build_set_text(object, "digest", rule->digest);
    build_set(object, "added", build_onset(rule->added));
    build_set(object, "edited", build_onset(rule->edited));
    return object;
}

struct json_object *history_build(const struct policy *policy)
{
    const struct history *history = policy->history;
    struct json_object *object = build_object();

    if (!history)
        return object;
    build_set(object, "created", build_integer(history->created));
    build_set(object, "updated", build_integer(history->updated));
    struct json_object *periods = build_set(object, "periods", build_array());
    struct json_object *rules = build_set(object, "rules", build_array());
    VECTOR_EACH(period, &history->periods)
        build_push(periods, build_period(period));
    VECTOR_EACH(rule, &history->rules)
        build_push(rules, build_rule(rule));
    return object;
}

static struct onset read_onset(const struct slice *object, const char *key)
{
    const struct slice *first = slice_first(slice_get(object, key));

    return (struct onset){slice_integer(first, 0), slice_integer(first ? first->next : NULL, 0)};
}

static struct text read_text(const struct slice *object, const char *key)
{
    struct text text = slice_get_string(object, key);

    return text.data ? text : text_of("");
}

static void read_periods(struct policy *policy, struct history *history, const struct slice *list)
{
    AUTO(arena) scratch = {0};
    VECTOR(struct period) periods = {0};

    SLICE_EACH(period, list)
        VECTOR_PUSH(&scratch, &periods,
                    (struct period){
                        .onset = read_onset(period, "onset"),
                        .audit = slice_is_true(slice_get(period, "audit")),
                        .match_digest = read_text(period, "matchDigest"),
                        .written_match = slice_parse(&scratch, read_text(period, "match"), NULL),
                    });
    add_periods(policy, history, periods.items, periods.count);
}

void history_read(struct policy *policy, const struct slice *stored)
{
    struct history *history = ARENA_NEW(&policy->arena, history);

    history->created = slice_integer(slice_get(stored, "created"), 0);
    history->updated = slice_integer(slice_get(stored, "updated"), 0);
    read_periods(policy, history, slice_get(stored, "periods"));
    SLICE_EACH(rule, slice_get(stored, "rules"))
        if (history->rules.count < policy->rules.count)
            add_rule(policy, history,
                     (struct rule_history){read_text(rule, "id"), read_text(rule, "digest"),
                                           read_onset(rule, "added"), read_onset(rule, "edited")});
    policy->history = history->periods.count ? history : NULL;
}
