#include "webhook/policy_review.h"

#include "base/escape.h"
#include "engine/kinds.h"
#include "policy/scope.h"
#include "json/draft.h"

enum {
    /* Past 4096 in all, the API server cuts each short. The rest is for the count of the others. */
    MOST_WARNING_BYTES = 3600,
    LONGEST_FAILURE = 512,
};

bool policy_review_keeps_spec(const struct review *review)
{
    return review->old_object &&
           slice_equal(slice_get(review->object, "spec"), slice_get(review->old_object, "spec"));
}

/* The API server has made up a name by now. Another caller may have left that to us. */
struct policy *policy_review_compile(const struct review *review)
{
    struct text prefix = slice_string_at(review->object, "metadata.generateName");

    if (!prefix.length || slice_string_at(review->object, "metadata.name").length)
        return policy_compile(review->object);
    AUTO(arena) arena = {0};
    struct draft draft = {.arena = &arena};
    struct slice *named = slice_copy(&arena, review->object);
    draft_put(&draft, slice_get(named, "metadata"), text_of("name"),
              DRAFT_STRING(arena_printf(&arena, "%.*sx", TEXT_ARGS(prefix))));
    return policy_compile(named);
}

/* Each names its policy: kubectl shows a warning only once, however many files it applies. */
static struct text warning_of(struct arena *arena, const struct policy *policy, struct text words)
{
    AUTO(buffer) line = {0};

    buffer_add(&line, "podmutator: policy ");
    escape_line(&line, text_truncate(policy->name, LONGEST_QUOTED_NAME));
    buffer_add(&line, ": ");
    escape_line(&line, words);
    return arena_copy(arena, buffer_text(&line));
}

static struct text no_verdict(struct arena *arena, const struct policy *policy, const char *failure)
{
    failure = is_tenants(policy) ? CAUSE_FOR_A_TENANT : failure;
    return arena_printf(arena, "%s the API server's verdict on %s: %.*s",
                        policy->problems.count ? "could not get" : "admitted without",
                        policy->problems.count
                            ? "every rule"
                            : "its volumes and overlays, so watch its Ready condition",
                        TEXT_ARGS(text_truncate(text_of(failure), LONGEST_FAILURE)));
}

struct texts policy_review_conclude(const struct review *review, struct policy *policy,
                                    const struct circumstances *known, const char *failure,
                                    struct arena *arena)
{
    struct policy_warnings found = policy_critique(policy, review->object, known);
    struct texts warnings = {0};
    size_t bytes = 0, left = found.count;

    if (failure)
        bytes = VECTOR_PUSH(arena, &warnings,
                            warning_of(arena, policy, no_verdict(arena, policy, failure)))
                    ->length;
    VECTOR_EACH(each, &found) {
        struct text warning = warning_of(
            arena, policy, arena_printf(arena, "%s: %s", each->field.data, each->cause.data));
        bytes += warning.length;
        if (bytes > MOST_WARNING_BYTES)
            break;
        VECTOR_PUSH(arena, &warnings, warning);
        left--;
    }
    if (left)
        VECTOR_PUSH(
            arena, &warnings,
            warning_of(
                arena, policy,
                arena_printf(arena, "and %zu more, which `podmutator validate` lists", left)));
    return warnings;
}
