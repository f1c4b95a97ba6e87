/* Chooses and cuts an outcome's notes to fit an admission reply's few, short warnings. */
#include "engine/outcome.h"

#include "base/escape.h"

enum {
    /* The API server cuts longer warnings once there are many. */
    LONGEST_WARNING = 256,
    LONGEST_VALUE = 176,
    SHORTEST_VALUE = 16,
    VALUE_STEP = 8,
    /* For " (and 1000 more)". */
    ROOM_FOR_A_COUNT = 16,
};

/* One note's part of the warnings. */
struct share {
    const struct verdict *verdict;
    const struct note *note;
    struct texts lines;     /* unescaped */
    size_t shown;           /* of its differences */
    struct difference next; /* the first of the others, without its secrets */
    struct arena *arena;
};

struct shares {
    VECTOR_FIELDS(struct share);
    size_t left_out; /* notes */
};

static bool is_audited(const struct verdict *verdict)
{
    return verdict->policy && verdict->policy->audit;
}

/* A rule that appends items has a note for each, and the last may show what they all change. */
static bool is_shown_by_next(const struct notes *notes, const struct note *note)
{
    const struct note *next = note + 1 < notes->items + notes->count ? note + 1 : NULL;

    return !note->differences.count && !note->differences.left_out && next &&
           next->reason == REASON_CHANGED && next->rule.data == note->rule.data;
}

static bool is_warning(const struct verdict *verdict, const struct note *note)
{
    return reasons[note->reason].warns || (is_audited(verdict) && note->reason == REASON_CHANGED &&
                                           !is_shown_by_next(&verdict->notes, note));
}

/* What an Audit policy would do never crowds out what has happened to the pod. */
static struct shares choose_notes(const struct outcome *outcome, struct arena *arena, size_t most)
{
    struct shares shares = {0};
    size_t enforced = 0;

    VECTOR_EACH(verdict, &outcome->verdicts)
        VECTOR_EACH(note, &verdict->notes)
            enforced += !is_audited(verdict) && is_warning(verdict, note);
    size_t places[] = {most, enforced < most ? most - enforced : 0};
    VECTOR_EACH(verdict, &outcome->verdicts) {
        VECTOR_EACH(note, &verdict->notes) {
            size_t *free_places = &places[is_audited(verdict)];
            if (is_warning(verdict, note) && *free_places) {
                --*free_places;
                VECTOR_PUSH(arena, &shares,
                            (struct share){.verdict = verdict, .note = note, .arena = arena});
            } else {
                shares.left_out += is_warning(verdict, note);
            }
        }
    }
    return shares;
}

static size_t differences_left(const struct share *share)
{
    return share->note->reason == REASON_CHANGED ? share->note->differences.count - share->shown
                                                 : 0;
}

static size_t differences_unshown(const struct share *share)
{
    return differences_left(share) + share->note->differences.left_out;
}

static void prepare_next(struct share *share)
{
    if (differences_left(share))
        share->next =
            difference_without_secrets(&share->note->differences.items[share->shown], share->arena);
}

/* Adds the next difference, unless the line would be too long and its values could be shorter. */
static bool add_if_it_fits(struct buffer *line, struct share *share, const char *separator,
                           size_t longest_value)
{
    size_t start = line->length, reserved = differences_unshown(share) > 1 ? ROOM_FOR_A_COUNT : 0;

    buffer_add(line, separator);
    difference_describe(line, &share->next, longest_value);
    if (line->length + reserved > LONGEST_WARNING && longest_value > SHORTEST_VALUE) {
        line->length = start;
        return false;
    }
    share->shown++;
    prepare_next(share);
    return true;
}

/* A line's first difference is cut until it fits. Others join it only if they fit as they are. */
static void add_differences(struct buffer *line, struct share *share)
{
    const char *separator = share->note->rule.length ? ": " : "";

    buffer_add_text(line, share->note->rule);
    for (size_t longest = LONGEST_VALUE; !add_if_it_fits(line, share, separator, longest);)
        longest -= VALUE_STEP;
    while (differences_left(share) && add_if_it_fits(line, share, "; ", LONGEST_VALUE))
        continue;
}

/* The note's own words come too, where there is room for them and for all that it changes. */
static bool add_whole_note(struct buffer *line, struct share *share)
{
    size_t start = line->length;

    if (share->shown || differences_left(share) > 1)
        return false;
    note_describe(line, share->note);
    if (!differences_left(share) || add_if_it_fits(line, share, "; ", LONGEST_VALUE))
        return true;
    line->length = start;
    return false;
}

static void add_line(struct share *share)
{
    enum reason reason = share->note->reason;
    AUTO(buffer) line = {0};

    buffer_printf(&line, "podmutator: policy %.*s%s: %s: ", TEXT_ARGS(share->verdict->name),
                  is_audited(share->verdict) ? " (Audit)" : "",
                  reason == REASON_CHANGED ? "would change" : reasons[reason].name);
    if (!add_whole_note(&line, share))
        add_differences(&line, share);
    VECTOR_PUSH(share->arena, &share->lines, arena_copy(share->arena, buffer_text(&line)));
}

/* Every note gets a line before any gets another. */
static void deal_lines(struct shares *shares, size_t most)
{
    size_t dealt = 0, before;

    VECTOR_EACH(share, shares)
        prepare_next(share);
    do {
        before = dealt;
        VECTOR_EACH(share, shares) {
            if (dealt < most && (!share->lines.count || differences_left(share))) {
                add_line(share);
                dealt++;
            }
        }
    } while (dealt > before);
}

static struct text finish(struct arena *arena, struct text line, size_t more_differences,
                          size_t more_notes)
{
    AUTO(buffer) escaped = {0};
    AUTO(buffer) ending = {0};

    if (more_differences)
        buffer_printf(&ending, " (and %zu more)", more_differences);
    if (more_notes)
        buffer_printf(&ending, " [%zu more left out]", more_notes);
    escape_line(&escaped, line);
    return arena_printf(
        arena, "%.*s%s",
        TEXT_ARGS(text_truncate(buffer_text(&escaped), LONGEST_WARNING - ending.length)),
        buffer_string(&ending));
}

struct texts outcome_warnings(const struct outcome *outcome, struct arena *arena, size_t most)
{
    struct shares shares = choose_notes(outcome, arena, most);
    struct texts warnings = {0};

    deal_lines(&shares, most);
    VECTOR_EACH(share, &shares) {
        VECTOR_EACH(line, &share->lines) {
            bool ends_note = line + 1 == share->lines.items + share->lines.count;
            bool ends_all = ends_note && share + 1 == shares.items + shares.count;
            VECTOR_PUSH(arena, &warnings,
                        finish(arena, *line, ends_note ? differences_unshown(share) : 0,
                               ends_all ? shares.left_out : 0));
        }
    }
    return warnings;
}
