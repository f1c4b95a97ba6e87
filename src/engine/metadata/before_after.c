#include "engine/metadata/before_after.h"

#include "base/escape.h"

/* It repeats the whole manifest, with its env. */
#define LAST_APPLIED_ANNOTATION "kubectl.kubernetes.io/last-applied-configuration"

/* An annotation may have 256 KiB, and a note for each of many policies. */
enum {
    LONGEST_EXPLAINED_VALUE = 4096,
    LONGEST_AUDITED_VALUE = 256,
};

static struct note *last_note(const struct turn *turn)
{
    return &turn->notes->items[turn->notes->count - 1];
}

static bool is_read(const struct turn *turn)
{
    return turn->run->engine->explain ||
           (last_note(turn)->reason == REASON_CHANGED && turn->participant->verdict.policy->audit);
}

static size_t longest_value(const struct run *run)
{
    return run->engine->explain ? LONGEST_EXPLAINED_VALUE : LONGEST_AUDITED_VALUE;
}

static struct text as_json(struct run *run, struct text value)
{
    struct text shown = text_truncate(value, longest_value(run));
    AUTO(buffer) json = {0};

    if (!value.data)
        return NO_TEXT;
    if (shown.length < value.length)
        shown = arena_printf(run->arena, "%.*s...", TEXT_ARGS(shown));
    escape_json(&json, shown);
    return arena_copy(run->arena, buffer_text(&json));
}

static const char *path_to_pod(const struct run *run)
{
    if (run->moment != MOMENT_TEMPLATE)
        return "";
    return run->template_kind == WORKLOAD_CRON_JOB ? "spec.jobTemplate.spec.template."
                                                   : "spec.template.";
}

static struct difference *show(const struct turn *turn, const struct slot *slot, struct text before,
                               struct text after)
{
    struct run *run = turn->run;

    return VECTOR_PUSH(
        run->arena, &last_note(turn)->differences,
        (struct difference){
            .path = arena_printf(run->arena, "%smetadata.%s[%.*s]", path_to_pod(run),
                                 metadata_map_names[slot->came.type], NAME_ARGS(slot->came.key)),
            .before = as_json(run, before),
            .after = as_json(run, after),
            .may_be_secret = text_is(slot->came.key, LAST_APPLIED_ANNOTATION),
        });
}

/* In a list that is too long to show, the item is an entry with a path of its own. */
static void show_item(const struct turn *turn, const struct slot *slot, struct text before,
                      struct text after)
{
    struct difference *difference = show(turn, slot, before, after);

    difference->path = arena_printf(turn->run->arena, "%s[%.*s]", difference->path.data,
                                    NAME_ARGS(before.data ? before : after));
}

static struct text present_value(const struct run *run, const struct slot *slot)
{
    return metadata_value(run->pod, slot->came.type, slot->came.key);
}

static void add_item(struct buffer *list, struct text item)
{
    buffer_add(list, list->length ? "," : "");
    buffer_add_text(list, item);
}

/* `base`, followed by our items but for `dropped` and those that a new base has in it. */
static struct text value_around(struct run *run, const struct slot *slot, struct text base,
                                const struct record_entry *dropped)
{
    AUTO(buffer) list = {0};

    if (base.length > longest_value(run))
        return base;
    buffer_add_text(&list, base);
    VECTOR_EACH(item, &slot->now.items) {
        if (list.length > longest_value(run))
            break;
        if (*item != dropped && (dropped || !text_list_contains(base, (*item)->value)))
            add_item(&list, text_truncate((*item)->value, longest_value(run) + 1));
    }
    return list.length ? arena_copy(run->arena, buffer_text(&list)) : base;
}

/* A rule that adds several items makes one change, which its last note shows. */
static void take_in_previous_item(const struct turn *turn, struct difference *difference)
{
    struct note *note = last_note(turn), *previous = turn->notes->count > 1 ? note - 1 : NULL;

    if (!previous || previous->rule.data != note->rule.data || previous->differences.count != 1 ||
        !text_equal(previous->differences.items[0].path, difference->path))
        return;
    difference->before = previous->differences.items[0].before;
    previous->differences.count = 0;
}

void show_grant(const struct turn *turn, const struct slot *slot, const struct want *want)
{
    struct run *run = turn->run;

    if (!is_read(turn))
        return;
    if (want->on_conflict != ON_CONFLICT_APPEND) {
        show(turn, slot, slot->came.value, value_around(run, slot, want->value, NULL));
        return;
    }
    struct text list = present_value(run, slot);
    if (list.length + want->value.length >= longest_value(run)) {
        show_item(turn, slot, NO_TEXT, want->value);
        return;
    }
    struct text longer = arena_printf(run->arena, "%.*s%s%.*s", TEXT_ARGS(list),
                                      list.length ? "," : "", TEXT_ARGS(want->value));
    take_in_previous_item(turn, show(turn, slot, list, longer));
}

void show_revert(const struct turn *turn, const struct slot *slot, const struct record_entry *entry)
{
    struct run *run = turn->run;
    bool is_item = entry->type == ENTRY_ITEM;

    if (!is_read(turn))
        return;
    struct text value = present_value(run, slot);
    if (is_item && value.length > longest_value(run))
        show_item(turn, slot, entry->value, NO_TEXT);
    else
        show(turn, slot, value, value_around(run, slot, is_item ? slot->now.base : NO_TEXT, entry));
}
