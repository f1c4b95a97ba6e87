/*
 * The stored format. A policy has one ControllerRevision, podmutator-policy.UID.GENERATION.HASH,
 * whose `revision` is the generation. The policy is named in the annotation podmutator.dev/policy.
 * These stay the same in every version of the format. A tenant's policy is named as NAMESPACE/NAME,
 * and its revision is kept while tenants are turned off. For the owner, see kube/owner.h.
 * `data` has:
 *
 *   - `version`: 1.
 *   - `policy`: the `spec`, and `metadata` with the name, uid and generation. A tenant's also has
 *     its kind and namespace.
 *   - `normalForms`: by rule, such as `overlays[agent]`, its `pod` and `container` with the
 *     server's defaults and spelling. Only those that we couldn't work out ourselves, as for a
 *     field that is newer than this build.
 *   - `edition`: the one under which the generation came into force. See policy/edition.h.
 *   - `wasInvalid`: whether an earlier release had switched the policy off.
 *   - `history`: `created`, `updated`, `periods` and `rules`, in seconds since 1970. See
 *     policy/history.h. It only serves to say why a pod is stale.
 *
 * What becomes of a revision:
 *
 *   - An outdated one is deleted by the leader once its successor is stored, or an attempt at that
 *     has failed, so that a restart can't bring back rules that were withdrawn.
 *   - One of a deleted policy is deleted by the garbage collector or the leader.
 *   - One that somebody else deletes is stored again by a running replica.
 *   - A garbled one is ignored and deleted, and stored again if a replica has the generation.
 *   - One of a later `version`, or with a spec that this release can't compile, is ignored, and
 *     kept until it is outdated.
 *
 * We delete no ControllerRevision of another name. Generations are compared by content, since a
 * restore of etcd can have a number used again. Every replica takes a stored generation over its
 * own verdict, and makes no dry run for it, but no revision overrides a newest generation that is
 * valid.
 */
#include "cache/policies/revision.h"

#include "base/escape.h"
#include "engine/kinds.h"
#include "policy/dry_run/dry_run.h"
#include "policy/edition.h"
#include "policy/history.h"
#include "policy/scope.h"

#include <inttypes.h>

#define NAME_PREFIX "podmutator-policy."
#define POLICY_ANNOTATION "podmutator.dev/policy"

enum {
    FORMAT_VERSION = 1,
    /* A name may be taken by a revision that we can't read, and mustn't delete. */
    NAMES_TO_TRY = 3,
};

struct text revision_policy_uid(struct text name)
{
    struct text uid = NO_TEXT;

    if (!text_starts_with(name, text_of(NAME_PREFIX)))
        return NO_TEXT;
    name = text_from(name, strlen(NAME_PREFIX));
    text_split(&name, '.', &uid);
    return name.length && uid.length ? uid : NO_TEXT;
}

static uint64_t fingerprint_of(const struct slice *data)
{
    AUTO(buffer) json = {0};

    slice_write_canonical(&json, data);
    return text_fingerprint(buffer_text(&json));
}

static char *json_of(const struct slice *value)
{
    AUTO(buffer) json = {0};

    slice_write(&json, value);
    return text_copy(buffer_text(&json));
}

static struct policy *compile_stored(const struct slice *data)
{
    struct policy *policy = policy_compile(slice_get(data, "policy"));

    policy->predates_edition = slice_integer(slice_get(data, "edition"), 0) < THIS_EDITION;
    policy->was_invalid = slice_is_true(slice_get(data, "wasInvalid"));
    return policy;
}

static enum revision_form read_data(struct revision *revision, const struct slice *data)
{
    int64_t version = slice_integer(slice_get(data, "version"), 0);

    if (version > FORMAT_VERSION)
        return REVISION_FOREIGN;
    if (version < FORMAT_VERSION || !slice_is(slice_at(data, "policy.spec"), SLICE_OBJECT))
        return REVISION_GARBLED;
    AUTO(policy) *policy = compile_stored(data);
    if (!text_is(policy->name, revision->policy_name) ||
        !text_is(policy->uid, revision->policy_uid) || policy->generation != revision->generation)
        return REVISION_GARBLED;
    if (policy->problems.count)
        return REVISION_FOREIGN;
    revision->data = json_of(data);
    revision->fingerprint = fingerprint_of(data);
    revision->spec_digest = policy->spec_digest;
    revision->hold = edition_hold(policy);
    return REVISION_READABLE;
}

struct revision *revision_read(const struct slice *object)
{
    const struct slice *metadata = slice_get(object, "metadata");
    struct text name = slice_get_string(metadata, "name"), policy_uid = revision_policy_uid(name);
    struct text policy = slice_get_string(slice_get(metadata, "annotations"), POLICY_ANNOTATION);

    if (!policy_uid.data)
        return NULL;
    struct revision *revision = NEW(revision);
    *revision = (struct revision){
        .name = text_copy(name),
        .version = text_copy(slice_get_string(metadata, "resourceVersion")),
        .policy_name = text_copy(policy),
        .policy_uid = text_copy(policy_uid),
        .generation = slice_integer(slice_get(object, "revision"), 0),
    };
    revision->form =
        policy.length ? read_data(revision, slice_get(object, "data")) : REVISION_GARBLED;
    return revision;
}

void revision_free(struct revision *revision)
{
    while (revision) {
        AUTO_FREE struct revision *gone = revision;
        revision = gone->next;
        free(gone->name);
        free(gone->version);
        free(gone->policy_name);
        free(gone->policy_uid);
        free(gone->data);
    }
}

struct generation *revision_load(const struct revision *revision)
{
    AUTO(arena) arena = {0};
    const struct slice *data = slice_parse(&arena, text_of(revision->data), NULL);
    struct generation *generation = NEW(generation);

    *generation = (struct generation){
        .policy = compile_stored(data),
        .resource = json_of(slice_get(data, "policy")),
        .state = POLICY_VALID,
        .fingerprint = revision->fingerprint,
    };
    dry_run_read_forms(generation->policy, slice_get(data, "normalForms"));
    history_read(generation->policy, slice_get(data, "history"));
    return generation;
}

static void add_name_and_uid(struct buffer *out, const struct policy *policy)
{
    buffer_add(out, "\"name\":");
    escape_json(out, name_within_scope(policy->name));
    if (is_tenants(policy)) {
        buffer_add(out, ",\"namespace\":");
        escape_json(out, policy->namespace);
    }
    buffer_add(out, ",\"uid\":");
    escape_json(out, policy->uid);
}

/*
 * To patch an object the server writes it anew, and it refuses the patch if `data` then has other
 * bytes. The garbage collector must be able to patch, so this is JSON as Go writes it.
 */
static void add_as_go_would(struct buffer *out, struct text json)
{
    for (size_t i = 0; i < json.length; i++) {
        char byte = json.data[i];
        if (byte == '<' || byte == '>' || byte == '&')
            buffer_printf(out, "\\u%04x", (unsigned)byte);
        else
            buffer_add_byte(out, byte);
    }
}

/* Members are sorted for the same reason, and the spec is as the server wrote it. */
static void write_data(const struct generation *generation, struct buffer *out)
{
    const struct policy *policy = generation->policy;
    AUTO(arena) arena = {0};
    AUTO(json_object) *history = history_build(policy);

    buffer_printf(out, "{\"edition\":%d,\"history\":",
                  policy->predates_edition ? THIS_EDITION - 1 : THIS_EDITION);
    slice_write_canonical(out, slice_parse(&arena, build_json(history), NULL));
    buffer_add(out, ",\"normalForms\":");
    dry_run_write_forms(policy, out);
    buffer_printf(out, ",\"policy\":{%s\"metadata\":{\"generation\":%" PRId64 ",",
                  is_tenants(policy) ? "\"kind\":\"" TENANT_POLICY_KIND "\"," : "",
                  policy->generation);
    add_name_and_uid(out, policy);
    buffer_add(out, "},\"spec\":");
    slice_write(out, slice_get(slice_parse(&arena, text_of(generation->resource), NULL), "spec"));
    buffer_printf(out, "},\"version\":%d,\"wasInvalid\":%s}", FORMAT_VERSION,
                  policy->was_invalid ? "true" : "false");
}

static struct text free_name(struct arena *arena, const struct policy *policy,
                             const struct revision *all)
{
    for (int attempt = 0; attempt < NAMES_TO_TRY; attempt++) {
        struct text content = arena_printf(arena, "%" PRIx64 " %d %d", policy->spec_digest,
                                           edition_hold(policy), attempt);
        struct text name =
            arena_printf(arena, NAME_PREFIX "%s.%" PRId64 ".%08" PRIx32, policy->uid.data,
                         policy->generation, (uint32_t)text_fingerprint(content));
        const struct revision *namesake = all;
        while (namesake && !text_is(name, namesake->name))
            namesake = namesake->next;
        if (!namesake)
            return name;
    }
    return NO_TEXT;
}

/*
 * The policy isn't the owner. A tenant's is in another namespace, and the garbage collector never
 * deletes an object whose owner's CRD has gone before the collector learnt of it.
 */
static void write_metadata(const struct policy *policy, struct text name, const char *owners,
                           struct buffer *out)
{
    buffer_add(out, "{\"name\":");
    escape_json(out, name);
    buffer_add(out, ",\"labels\":{\"app.kubernetes.io/managed-by\":\"podmutator\"},"
                    "\"annotations\":{\"" POLICY_ANNOTATION "\":");
    escape_json(out, policy->name);
    buffer_printf(out, "},\"ownerReferences\":%s}", owners ? owners : "[]");
}

bool revision_write(struct generation *generation, const struct revision *all, const char *owners,
                    struct buffer *out)
{
    const struct policy *policy = generation->policy;
    AUTO(arena) arena = {0};
    AUTO(buffer) data = {0};
    struct text name = free_name(&arena, policy, all);

    if (!name.data)
        return false;
    write_data(generation, &data);
    generation->fingerprint = fingerprint_of(slice_parse(&arena, buffer_text(&data), NULL));
    buffer_add(out, "{\"apiVersion\":\"apps/v1\",\"kind\":\"ControllerRevision\",\"metadata\":");
    write_metadata(policy, name, owners, out);
    buffer_printf(out, ",\"revision\":%" PRId64 ",\"data\":", policy->generation);
    add_as_go_would(out, buffer_text(&data));
    buffer_add_byte(out, '}');
    return true;
}

/* Once etcd has been restored, a number may have stood for two specs. */
static bool is_in_the_past_of(const struct revision *revision, const struct policy *latest)
{
    if (!latest || !text_is(latest->uid, revision->policy_uid) ||
        !text_is(latest->name, revision->policy_name))
        return false;
    if (revision->generation != latest->generation)
        return revision->generation < latest->generation;
    return revision->form != REVISION_READABLE || revision->spec_digest == latest->spec_digest;
}

static bool outranks(const struct revision *a, const struct revision *b)
{
    if (a->generation != b->generation)
        return a->generation > b->generation;
    return a->hold != b->hold ? a->hold > b->hold : strcmp(a->name, b->name) < 0;
}

const struct revision *revision_choose(const struct revision *all, const struct policy *latest)
{
    const struct revision *best = NULL;

    for (const struct revision *each = all; each; each = each->next)
        if (each->form == REVISION_READABLE && is_in_the_past_of(each, latest) &&
            (!best || outranks(each, best)))
            best = each;
    return best;
}

bool revisions_cover(const struct revision *all, const struct policy *policy)
{
    for (const struct revision *each = all; each; each = each->next)
        if (each->form == REVISION_READABLE &&
            (each->generation > policy->generation ||
             (each->generation == policy->generation && each->spec_digest == policy->spec_digest &&
              each->hold >= edition_hold(policy))))
            return true;
    return false;
}

enum revision_fate revision_fate(const struct revision *revision, const struct revision *all,
                                 const struct policy *latest)
{
    if (revision->form == REVISION_GARBLED)
        return REVISION_NEEDLESS;
    if (!is_in_the_past_of(revision, latest))
        return REVISION_ORPHANED;
    const struct revision *chosen = revision_choose(all, latest);
    if (revision->form == REVISION_FOREIGN)
        return chosen && chosen->generation > revision->generation ? REVISION_NEEDLESS
                                                                   : REVISION_KEPT;
    return chosen == revision ? REVISION_KEPT : REVISION_NEEDLESS;
}
