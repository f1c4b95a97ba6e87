#include "cli/reports/rows.h"

#include "base/sort.h"
#include "engine/workload.h"
#include "pod/pod.h"

struct subject subject_of_pod(const struct slice *pod, struct text namespace,
                              const struct facts *facts, struct arena *arena)
{
    struct workload_name workload = find_workload(pod, namespace, facts, arena);

    /* A bare pod goes by its whole name, which is what kubectl takes. */
    if (!controller_of(pod))
        workload.name = slice_string_at(pod, "metadata.name");
    return (struct subject){namespace, workload.kind, workload.name, false};
}

int subject_compare(const struct subject *a, const struct subject *b)
{
    int order = text_compare(a->namespace, b->namespace);

    if (!order)
        order = text_compare(a->kind, b->kind);
    return order ? order : text_compare(a->name, b->name);
}

static char *key_of(struct subject subject, struct text policy, unsigned topic)
{
    return xasprintf("%.*s %.*s %.*s %.*s %u %d", TEXT_ARGS(subject.namespace),
                     TEXT_ARGS(subject.kind), TEXT_ARGS(subject.name), TEXT_ARGS(policy), topic,
                     subject.itself);
}

struct row *rows_find(const struct rows *rows, struct subject subject, struct text policy,
                      unsigned topic)
{
    AUTO_FREE char *key = key_of(subject, policy, topic);

    return map_get(&rows->by_key, text_of(key));
}

struct row *rows_open(struct rows *rows, struct subject subject, const struct verdict *verdict,
                      unsigned topic)
{
    AUTO_FREE char *key = key_of(subject, verdict->name, topic);
    struct map_entry *entry = map_insert(&rows->by_key, text_of(key));
    struct arena *arena = &rows->arena;

    if (entry->value)
        return entry->value;
    struct row *row = entry->value = ARENA_NEW(arena, row);
    row->subject =
        (struct subject){arena_copy(arena, subject.namespace), arena_copy(arena, subject.kind),
                         arena_copy(arena, subject.name), subject.itself};
    row->policy = arena_copy(arena, verdict->name);
    row->topic = topic;
    row->audit = verdict->policy && verdict->policy->audit;
    return *VECTOR_PUSH(arena, rows, row);
}

/* A number that is kept for each different key, and is 0 at first. */
PRINTF_LIKE(3, 4)
static size_t *counter(struct rows *rows, const struct row *row, const char *format, ...)
{
    AUTO_FREE char *rest = FORMAT_ARGUMENTS(format);
    AUTO_FREE char *key = xasprintf("%p %s", (const void *)row, rest);

    return &map_insert(&rows->seen, text_of(key))->count;
}

static bool admits_variant(const struct rows *rows, struct row *row, size_t *variants)
{
    bool has_room = !rows->most_variants || (*variants)++ < rows->most_variants;

    row->has_more_notes |= !has_room;
    return has_room;
}

static void add_difference(struct rows *rows, struct row *row, size_t note,
                           struct difference difference)
{
    size_t *times =
        counter(rows, row, "values %zu %.*s\n%.*s\n%.*s", note, TEXT_ARGS(difference.path),
                TEXT_ARGS(difference.before), TEXT_ARGS(difference.after));

    if ((*times)++ ||
        !admits_variant(rows, row,
                        counter(rows, row, "path %zu %.*s", note, TEXT_ARGS(difference.path))))
        return;
    difference.path = arena_copy(&rows->arena, difference.path);
    difference.before = arena_copy(&rows->arena, difference.before);
    difference.after = arena_copy(&rows->arena, difference.after);
    VECTOR_PUSH(&rows->arena, &row->notes.items[note].differences, difference);
}

/* Every rule gets a place, however many different things another has to say. */
void rows_add_note(struct rows *rows, struct row *row, const struct note *note)
{
    struct arena *arena = &rows->arena;
    size_t *number = counter(rows, row, "note %d %.*s %.*s", note->reason, TEXT_ARGS(note->rule),
                             TEXT_ARGS(note->detail));

    if (!*number) {
        if (!admits_variant(rows, row, counter(rows, row, "rule %.*s", TEXT_ARGS(note->rule))))
            return;
        VECTOR_PUSH(arena, &row->notes,
                    (struct note){.reason = note->reason,
                                  .rule = arena_copy(arena, note->rule),
                                  .detail = arena_copy(arena, note->detail),
                                  .winner = arena_copy(arena, note->winner)});
        *number = row->notes.count;
    }
    VECTOR_EACH(difference, &note->differences)
        add_difference(rows, row, *number - 1, *difference);
}

void rows_add_pod(struct rows *rows, struct row *row, struct text name)
{
    if (!row->pods.count || !text_equal(row->pods.items[row->pods.count - 1], name))
        VECTOR_PUSH(&rows->arena, &row->pods, arena_copy(&rows->arena, name));
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
    const int orders[] = {subject_compare(&a->subject, &b->subject),
                          text_compare(a->policy, b->policy),
                          a->subject.itself - b->subject.itself};

    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return (int)a->topic - (int)b->topic;
}

void rows_sort(struct rows *rows)
{
    sort_stably(rows->items, rows->count, sizeof(struct row *), compare_rows);
}

void rows_cleanup(struct rows *rows)
{
    map_cleanup(&rows->by_key);
    map_cleanup(&rows->seen);
    arena_cleanup(&rows->arena);
}
