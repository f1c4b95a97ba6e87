#include "webhook/admission.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/log.h"
#include "base/metrics.h"

#include <event2/http.h>

enum {
    USUAL_REPLY_SIZE = 4096
};

static struct metric reviews = {
    .name = "podmutator_reviews_total",
    .help = "Admission reviews answered, but for dry runs.",
    .type = METRIC_COUNTER,
    .labels = {"kind", "result"},
};

static struct metric review_duration = {
    .name = "podmutator_review_duration_seconds",
    .help = "Time from a review's arrival to its reply, look-ups included.",
    .type = METRIC_HISTOGRAM,
    .labels = {"kind"},
};

static void finish(struct admission *admission, enum admission_result result)
{
    static const char *const kinds[] = {"pod", "debug", "binding", "workload", "policy", "other"};
    static const char *const results[] = {"unchanged",   "patched", "failed",   "refused",
                                          "unavailable", "invalid", "unchecked"};
    const char *kind = kinds[admission->review.kind];

    if (!admission->review.dry_run) {
        metric_add(&reviews, 1, LABELS(kind, results[result]));
        metric_observe(&review_duration, clock_monotonic() - admission->arrived, LABELS(kind));
    }
    log_debug("review answered", "kind", kind, "result", results[result]);
    LIST_REMOVE(admission, link);
    kube_cancel(admission->binding.call);
    buffer_cleanup(&admission->binding.pod);
    arena_cleanup(&admission->binding.arena);
    trial_cleanup(&admission->trial);
    lookup_cleanup(&admission->lookup);
    arena_cleanup(&admission->arena);
    free(admission->name_of_turn);
    free(admission);
}

void admission_suspend(struct admission *admission)
{
    arena_cleanup(&admission->arena);
}

void admission_resume(struct admission *admission)
{
    review_read(&admission->arena, exchange_body(admission->exchange), &admission->review, NULL);
}

static bool is_abandoned(void *admission)
{
    return exchange_is_abandoned(((struct admission *)admission)->exchange);
}

static void refuse_turn(void *admission, const char *reason)
{
    admission_refuse(admission, HTTP_SERVUNAVAIL, reason);
}

void admission_take_turn(struct admission *admission, void (*work)(void *admission),
                         size_t kept_bytes)
{
    struct text body = exchange_body(admission->exchange);
    struct namespace_turn *turn = &admission->turn;

    /* With the connection, so that small reviews can't take up all of those. */
    turn->bytes = SERVER_BYTES_PER_CONNECTION + body.length + kept_bytes;
    turn->is_abandoned = is_abandoned;
    turn->work = work;
    turn->refuse = refuse_turn;
    turn->context = admission;
    turns_take(admission->turns, turn);
}

void admission_allow(struct admission *admission, enum admission_result result,
                     const struct texts *warnings)
{
    AUTO(buffer) reply = {0};

    buffer_reserve(&reply, USUAL_REPLY_SIZE);
    review_write_reply(&reply, &admission->review, warnings);
    server_reply(admission->exchange, HTTP_OK, "application/json", buffer_text(&reply));
    finish(admission, result);
}

void admission_deny(struct admission *admission, const struct texts *warnings)
{
    AUTO(buffer) reply = {0};

    review_write_denial(&reply, &admission->review, admission->trial.policy, warnings);
    server_reply(admission->exchange, HTTP_OK, "application/json", buffer_text(&reply));
    finish(admission, ADMISSION_INVALID);
}

void admission_refuse(struct admission *admission, int status, const char *reason)
{
    AUTO(buffer) reply = {0};

    escape_line(&reply, text_of(reason));
    buffer_add_byte(&reply, '\n');
    log_debug("review refused", "reason", reason);
    server_reply(admission->exchange, status, "text/plain; charset=utf-8", buffer_text(&reply));
    finish(admission, status == HTTP_SERVUNAVAIL ? ADMISSION_UNAVAILABLE : ADMISSION_REFUSED);
}
