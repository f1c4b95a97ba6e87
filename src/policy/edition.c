/*
 * What becomes of pods that only a correction makes stale goes by the policy's Ready condition:
 *
 *   - It is of this generation, with an earlier edition or none: they wait for an edit.
 *   - It is of this generation, with this edition: they are rolled.
 *   - It is missing or of an earlier generation, so the policy was made or edited while no operator
 *     ran: they are rolled.
 *
 * A pod that is also stale for another reason is rolled as usual, unless a rule now applies to it
 * that the earlier release skipped. That may be why other rules want more of it, as when one adds a
 * sidecar and another gives every container a variable. All the rules of a policy that the earlier
 * release found invalid count as skipped.
 */
#include "policy/edition.h"

#include "json/draft.h"

#include <ctype.h>

/* Those of the CRD. A path goes through each entry of a list, and comes before its parent's. */
static const struct {
    const char *path, *json;
} DEFAULTS[] = {
    {"mode", "\"Enforce\""},
    {"priority", "0"},
    {"match.allowOptOut", "false"},
    {"volumeInjections.containerSelector.types", "[\"Regular\",\"Init\",\"Sidecar\"]"},
    {"volumeInjections.containerSelector", "{}"},
    {"volumeInjections.safeToEvict", "false"},
    {"labelTransfers.source", "\"Node\""},
    {"labelTransfers.targetType", "\"Label\""},
    {"labelTransfers.onConflict", "\"Keep\""},
    {"labels.onConflict", "\"Keep\""},
    {"annotations.onConflict", "\"Keep\""},
    {"overlays.onConflict", "\"Keep\""},
    {"overlays.containerSelector.types", "[\"Regular\",\"Init\",\"Sidecar\"]"},
    {"overlays.containerSelector", "{}"},
    {"reconcile.pods", "\"Patch\""},
    {"reconcile.templates", "\"Report\""},
    {"reconcile.stalePods", "\"Report\""},
    {"reconcile.maxConcurrentRollouts", "1"},
    {"reconcile.onRemoval", "\"Revert\""},
    {"reconcile", "{}"},
};

static const struct slice *condition_of(const struct slice *status, int64_t generation,
                                        const char *type)
{
    const struct slice *found =
        slice_find_by(slice_get(status, "conditions"), "type", text_of(type));

    return slice_integer(slice_get(found, "observedGeneration"), 0) == generation ? found : NULL;
}

const struct slice *ready_condition(const struct slice *status, int64_t generation)
{
    return condition_of(status, generation, "Ready");
}

int edition_in_status(const struct slice *status, int64_t generation, int fallback)
{
    const struct slice *ready = ready_condition(status, generation);
    int64_t edition = slice_integer(slice_get(ready, EDITION_MEMBER), FIRST_EDITION);

    if (!ready)
        return fallback;
    /* After a downgrade, new pods get our meanings, whatever a later release's were. */
    if (edition > THIS_EDITION)
        return THIS_EDITION;
    return edition < FIRST_EDITION ? FIRST_EDITION : (int)edition;
}

bool edition_found_invalid(const struct slice *status, int64_t generation)
{
    struct text reason = slice_get_string(ready_condition(status, generation), "reason");

    return edition_in_status(status, generation, THIS_EDITION) < THIS_EDITION &&
           (text_is(reason, "Invalid") ||
            condition_of(status, generation, AWAITING_EDIT_CONDITION));
}

size_t edition_offset_of_in_force(struct text message)
{
    for (size_t offset = message.length; offset--;) {
        struct text rest = text_from(message, offset);
        if (!text_starts_with(rest, text_of(BEFORE_IN_FORCE)))
            continue;
        rest = text_from(rest, strlen(BEFORE_IN_FORCE));
        while (rest.length && isdigit((unsigned char)*rest.data))
            rest = text_from(rest, 1);
        if (text_starts_with(rest, text_of(AFTER_IN_FORCE)))
            return offset;
    }
    return message.length;
}

/* Whether an earlier edition has switched the policy off for a generation after this one. */
static bool was_switched_off(const struct slice *status, int64_t generation)
{
    int64_t newest = slice_integer(slice_get(status, "observedGeneration"), 0);
    const struct slice *ready = ready_condition(status, newest);
    struct text message = slice_get_string(ready, "message");

    return newest > generation && text_is(slice_get_string(ready, "reason"), "Invalid") &&
           edition_found_invalid(status, newest) &&
           edition_offset_of_in_force(message) == message.length;
}

void edition_read(struct policy *policy, const struct slice *status, int fallback)
{
    policy->was_invalid |= edition_found_invalid(status, policy->generation) ||
                           was_switched_off(status, policy->generation);
    policy->predates_edition |= policy->was_invalid || edition_in_status(status, policy->generation,
                                                                         fallback) < THIS_EDITION;
}

void edition_carry_over(struct policy *planned, const struct policy *present)
{
    if (!text_equal(planned->name, present->name) || planned->spec_digest != present->spec_digest)
        return;
    planned->predates_edition |= present->predates_edition;
    planned->was_invalid |= present->was_invalid;
}

static void remove_default(struct draft *draft, struct slice *value, struct text path,
                           const struct slice *usual)
{
    struct text key;

    if (slice_is(value, SLICE_ARRAY)) {
        SLICE_EACH(entry, value)
            remove_default(draft, entry, path, usual);
    } else if (value && text_split(&path, '.', &key)) {
        remove_default(draft, slice_find(value, key), path, usual);
        if (!path.data && slice_equal(slice_find(value, key), usual))
            draft_remove(draft, value, key);
    }
}

uint64_t spec_digest(const struct slice *spec)
{
    AUTO(arena) arena = {0};
    AUTO(buffer) json = {0};
    struct draft draft = {.arena = &arena};
    struct slice *bare = slice_copy(&arena, spec);

    for (size_t i = 0; i < COUNT_OF(DEFAULTS); i++)
        remove_default(&draft, bare, text_of(DEFAULTS[i].path),
                       slice_constant(&arena, DEFAULTS[i].json));
    slice_write_canonical(&json, bare);
    return text_fingerprint(buffer_text(&json));
}
