#include "cli/reports/reported.h"

#include "controller/reconciler/status/findings.h"

bool finding_line_is(struct text line, unsigned finding)
{
    struct text reason = NO_TEXT;

    return text_split(&line, ':', &reason) && text_is(reason, finding_name(finding));
}

/* The last line may end in " [12 more: ...]". */
static struct text without_count_of_others(struct text message)
{
    const char *bracket = text_find_last(message, '[');

    if (bracket && text_ends_with(message, text_of("]")))
        message.length = (size_t)(bracket - message.data);
    return message;
}

/* A line is "REASON: KIND NAMESPACE/NAME: MESSAGE", and may have a count after the name. */
static struct text message_on(const struct subject *subject, struct text line)
{
    AUTO_FREE char *wanted = xasprintf("%.*s %.*s/%.*s ", TEXT_ARGS(subject->kind),
                                       TEXT_ARGS(subject->namespace), TEXT_ARGS(subject->name));
    struct text rest = line, reason, object;

    if (!text_split(&rest, ':', &reason) || !text_split(&rest, ':', &object) || !rest.data)
        return NO_TEXT;
    AUTO_FREE char *named = xasprintf("%.*s ", TEXT_ARGS(text_trim(object)));
    return text_starts_with(text_of(named), text_of(wanted))
               ? text_trim(without_count_of_others(rest))
               : NO_TEXT;
}

struct text reported_finding(const struct live_policy *policy, unsigned finding,
                             const struct subject *subject)
{
    SLICE_EACH(line, slice_at(policy->resource, "status.findings")) {
        struct text message = finding_line_is(slice_string(line), finding)
                                  ? message_on(subject, line->string)
                                  : NO_TEXT;
        if (message.data)
            return message;
    }
    return NO_TEXT;
}

bool is_overruled(const struct live_policy *policy, enum reason reason,
                  const struct subject *subject)
{
    return (reason == REASON_NEEDS_RECREATION || reason == REASON_PENDING) &&
           live_policy_ready(policy) && reported_finding(policy, REASON_OUTRANKED, subject).data &&
           !reported_finding(policy, reason, subject).data;
}

struct text reported_conflict(const struct live_policy *policy)
{
    const struct slice *conflict =
        slice_find_by(slice_at(policy->resource, "status.conditions"), "type", text_of("Conflict"));

    return text_is(slice_get_string(conflict, "status"), "True")
               ? slice_get_string(conflict, "message")
               : NO_TEXT;
}

struct texts reported_lines(const struct live_policy *policy, const struct subject *subject,
                            struct arena *arena)
{
    struct text conflict = reported_conflict(policy);
    struct texts lines = {0};

    if (conflict.data)
        VECTOR_PUSH(arena, &lines, arena_printf(arena, "Conflict: %.*s", TEXT_ARGS(conflict)));
    SLICE_EACH(line, slice_at(policy->resource, "status.findings"))
        if (slice_string(line).length && (!subject || message_on(subject, line->string).data))
            VECTOR_PUSH(arena, &lines, line->string);
    return lines;
}
