/*
 * A debug container has no record, so its rewrite can't be undone. If a later webhook has us called
 * again for one, a longer `from` that fits our own result rewrites it a second time.
 */
#include "engine/spec/images.h"

#include "engine/authors_pod.h"
#include "engine/checks/volumes.h"
#include "engine/merge/selection.h"
#include "pod/containers.h"
#include "pod/image.h"
#include "policy/compile/compile.h"
#include "policy/kind.h"
#include "policy/syntax.h"

enum {
    PARSE_STEPS = 40,
    RULE_STEPS = 4,
};

/* An image that a container or a volume names. */
struct use {
    enum part part;
    struct slice *owner, *place;
    struct image image;
    struct text name;                 /* in full form */
    size_t shortest_from;             /* for an image that is under a rule's `to` already */
    const struct image_rewrite *rule; /* the first that fits, or NULL */
};

struct uses {
    VECTOR_FIELDS(struct use);
};

struct undone {
    struct use use;
    struct text found, given_back; /* on arrival, and to the other rules */
};

struct images {
    VECTOR(struct undone) undone;
    struct uses plan;
};

static const struct image_rewrite *as_rewrite(const struct rule *rule)
{
    return (const struct image_rewrite *)rule;
}

static struct slice *place_in(enum part part, const struct slice *owner)
{
    return slice_at(owner, part == PART_CONTAINER ? "image" : "image.reference");
}

/* An image that is never pulled is on the node under the name that it has. */
static void add_use(struct run *run, struct uses *uses, enum part part, struct slice *owner)
{
    struct slice *place = place_in(part, owner);
    const char *policy = part == PART_CONTAINER ? "imagePullPolicy" : "image.pullPolicy";

    if (slice_is(place, SLICE_STRING) && !text_is(slice_string_at(owner, policy), "Never"))
        VECTOR_PUSH(run->arena, uses, (struct use){part, owner, .place = place});
}

static struct uses find_uses(struct run *run)
{
    struct slices containers = run_containers(run);
    struct uses uses = {0};

    VECTOR_EACH(container, &containers)
        add_use(run, &uses, PART_CONTAINER, *container);
    CHARGED_EACH(volume, run->moment == MOMENT_DEBUG ? NULL : slice_get(run->spec, "volumes"),
                 &run->budget, 2)
        add_use(run, &uses, PART_VOLUME, volume);
    return uses;
}

/* A volume goes with the containers that mount it. */
static bool is_selected(struct run *run, const struct rule *rule, const struct use *use)
{
    if (use->part == PART_CONTAINER)
        return selects_container(run, rule, use->owner);
    if (selects_every(rule->containers, CONTAINERS_OF_A_NEW_POD))
        return true;
    struct slices mounts = volume_uses(run, "volumeMounts", slice_get_string(use->owner, "name"));
    VECTOR_EACH(mount, &mounts)
        if (selects_container(run, rule, (*mount)->parent->parent))
            return true;
    return false;
}

static bool fits(struct run *run, const struct image_rewrite *rule, const struct use *use)
{
    return use->name.data && budget_spend(&run->budget, RULE_STEPS) &&
           image_is_under(use->name, rule->from) &&
           image_prefix_length(use->name, rule->from) >= use->shortest_from &&
           is_selected(run, &rule->rule, use);
}

/* Among the cluster's rules, or else the tenant's. */
static void choose_among(struct run *run, struct use *use, bool of_tenant)
{
    const struct rules *rules = &run->by_role[ROLE_REWRITES];

    run->budget.for_tenant = of_tenant;
    VECTOR_EACH(rule, rules) {
        struct text to = as_rewrite(*rule)->to;
        if (budget_spend(&run->budget, RULE_STEPS) && run_heeds(run, *rule) &&
            image_is_under(use->name, to) &&
            image_prefix_length(use->name, to) >= use->shortest_from)
            use->shortest_from = image_prefix_length(use->name, to) + 1;
    }
    VECTOR_EACH(rule, rules)
        if (!use->rule && is_tenants((*rule)->policy) == of_tenant && run_heeds(run, *rule) &&
            fits(run, as_rewrite(*rule), use))
            use->rule = as_rewrite(*rule);
}

/* The server admits a malformed image. No rule fits that, since no kubelet could pull it. */
static void choose_rule(struct run *run, struct use *use, bool with_tenant)
{
    const bool was_for_tenant = run->budget.for_tenant;

    if (!budget_spend(&run->budget, PARSE_STEPS + use->place->string.length) ||
        !image_parse(run->arena, use->place->string, &use->image))
        return;
    use->name = image_name(run->arena, &use->image);
    choose_among(run, use, false);
    if (with_tenant && !use->rule)
        choose_among(run, use, true);
    run->budget.for_tenant = was_for_tenant;
}

static struct text rewritten(struct run *run, const struct image_rewrite *rule,
                             const struct use *use)
{
    budget_spend(&run->budget, PARSE_STEPS + rule->to.length + use->place->string.length);
    return image_moved(run->arena, &use->image, rule->from, rule->to);
}

/* A registry with no path after it would be read as a repository of Docker Hub. */
static bool is_reference(struct run *run, struct text result)
{
    struct image image;

    return image_parse(run->arena, result, &image) && memchr(result.data, '/', result.length);
}

/* A later webhook may have pinned our image to a digest, which leaves it ours. */
static bool have_one_name(struct run *run, struct text first, struct text second)
{
    struct image a, b;

    return budget_spend(&run->budget, PARSE_STEPS + first.length + second.length) &&
           image_parse(run->arena, first, &a) && image_parse(run->arena, second, &b) &&
           text_equal(image_name(run->arena, &a), image_name(run->arena, &b));
}

/* Like the edit that undid it, this is no rule's, so it wins nothing and leaves no trace. */
static void redo(struct run *run, const struct undone *undone)
{
    journal_transform(&run->journal, NULL, undone->use.place, undone->found);
}

/* NULL if it wasn't undone. */
static const struct undone *undone_at(struct run *run, const struct slice *place)
{
    budget_spend(&run->budget, run->images->undone.count / 8);
    VECTOR_EACH(undone, &run->images->undone)
        if (undone->use.place == place)
            return undone;
    return NULL;
}

/* Chooses among the cluster's rules, whose selectors see this as the image that was written. */
static void choose_after_tenant(struct run *run, struct use *use, struct text image)
{
    const struct journal mark = run->journal;

    journal_replace(&run->journal, NULL, use->place, journal_string(&run->journal, image));
    choose_rule(run, use, false);
    journal_rollback(&run->journal, &mark);
}

/* What the use's rule makes of the image, and after a tenant's, what the cluster's make of that. */
static struct text final_image(struct run *run, const struct use *use)
{
    struct text image = rewritten(run, use->rule, use);
    struct use next = {use->part, use->owner, .place = use->place};

    if (!is_tenants(use->rule->rule.policy))
        return image;
    choose_after_tenant(run, &next, image);
    return next.rule ? rewritten(run, next.rule, &next) : image;
}

/* A tenant's rule must not take the credit for an image that a cluster overlay gave. */
static bool may_have_rewritten(const struct run *run, const struct rule *rule)
{
    return !is_tenants(rule->policy) || record_hash_of(&run->record, rule).data;
}

static void undo(struct run *run, struct use use)
{
    struct text before = image_before_rewrite(run, use.part, slice_get_string(use.owner, "name"));
    struct text found = use.place->string;
    const struct journal mark = run->journal;

    if (!before.data || text_equal(before, found))
        return;
    journal_replace(&run->journal, NULL, use.place, journal_string(&run->journal, before));
    choose_rule(run, &use, run->tenant->policies.count);
    if (use.rule && may_have_rewritten(run, &use.rule->rule) &&
        have_one_name(run, final_image(run, &use), found))
        VECTOR_PUSH(run->arena, &run->images->undone, (struct undone){use, found, before});
    else
        journal_rollback(&run->journal, &mark);
}

void images_undo(struct run *run)
{
    if (!run->by_role[ROLE_REWRITES].count)
        return;
    run->images = ARENA_NEW(run->arena, images);
    if (!run->record.count || run->moment == MOMENT_DEBUG)
        return;
    struct uses uses = find_uses(run);
    VECTOR_EACH(use, &uses)
        undo(run, *use);
}

/* The journal doesn't tell, since redo() is no rule's edit. */
static bool is_redone_for_tenant(struct run *run, const struct slice *place)
{
    const struct undone *undone = undone_at(run, place);

    return undone && text_equal(slice_string(place), undone->found) &&
           is_tenants(undone->use.rule->rule.policy);
}

void images_plan(struct run *run, bool of_tenant)
{
    if (!run->images)
        return;
    run->images->plan = find_uses(run);
    VECTOR_EACH(use, &run->images->plan)
        if (!of_tenant && is_redone_for_tenant(run, use->place))
            choose_after_tenant(run, use, use->place->string);
        else
            choose_rule(run, use, of_tenant);
}

void images_restore(struct run *run)
{
    for (size_t i = 0; run->images && i < run->images->undone.count; i++) {
        const struct undone *undone = &run->images->undone.items[i];
        const struct use *use = &undone->use;
        if (!slice_is_gone(use->owner) && place_in(use->part, use->owner) == use->place &&
            text_equal(slice_string(use->place), undone->given_back))
            redo(run, undone);
    }
}

size_t images_idle_changes(const struct run *run)
{
    size_t changes = 0;

    for (size_t i = 0; run->images && i < run->images->undone.count; i++) {
        const struct undone *undone = &run->images->undone.items[i];
        changes += text_equal(slice_string(undone->use.place), undone->found) ? 2 : 0;
    }
    return changes;
}

bool is_rewrites_pull_secret(struct run *run, const struct slice *entry)
{
    struct text name = slice_get_string(entry, "name");

    VECTOR_EACH(rule, &run->by_role[ROLE_REWRITES])
        if (budget_spend(&run->budget, 2) && run_heeds(run, *rule) && name.length &&
            text_equal(as_rewrite(*rule)->pull_secret, name))
            return true;
    return false;
}

static const struct note *rewrite(const struct turn *turn, const struct use *use)
{
    struct run *run = turn->run;
    struct text image = use->place->string, result = rewritten(run, use->rule, use);

    if (!is_reference(run, result))
        return run_conflict(run, REASON_INVALID_VALUE,
                            "the image %.*s would become %.*s, which isn't a valid reference",
                            NAME_ARGS(image), NAME_ARGS(result));
    const struct undone *undone = undone_at(run, use->place);
    if (undone && text_equal(image, undone->given_back) &&
        have_one_name(run, final_image(run, use), undone->found)) {
        redo(run, undone);
        return NULL;
    }
    authors_pod_record_rewrite(turn, use->part, use->owner,
                               slice_string(journal_untransformed(&run->journal, use->place)));
    journal_transform(&run->journal, turn->rule, use->place, result);
    return NULL;
}

static const struct note *add_pull_secret(const struct turn *turn, struct text name)
{
    struct run *run = turn->run;
    struct slice secret = {.type = SLICE_OBJECT};

    if (run_find(run, SCHEMA_PodSpec_imagePullSecrets, name))
        return NULL;
    if (run->moment == MOMENT_DEBUG)
        return run_conflict(run, REASON_SETTING_CONFLICT,
                            "the pod has no pull secret \"%.*s\", and can't be given one now",
                            NAME_ARGS(name));
    draft_put(&(struct draft){.arena = run->arena}, &secret, text_of("name"), DRAFT_STRING(name));
    const struct slice *entry = slice_copy(run->arena, &secret);
    journal_insert(&run->journal, turn->rule,
                   draft_ensure(&run->journal.draft, run->spec, "imagePullSecrets", SLICE_ARRAY),
                   NULL, (struct fragment){entry, entry});
    return NULL;
}

/* A policy's own rules are alternatives, and another's may lead to the same image. */
static void note_loss(const struct turn *turn, const struct use *use)
{
    struct run *run = turn->run;
    const struct image_rewrite *rule = as_rewrite(turn->rule);

    if (use->rule->rule.policy != rule->rule.policy && fits(run, rule, use) &&
        !text_equal(rewritten(run, rule, use), rewritten(run, use->rule, use)))
        turn_report(turn,
                    run_outranked(run, &use->rule->rule, journal_path(&run->journal, use->place)));
}

static const struct note *apply(const struct turn *turn)
{
    struct run *run = turn->run;
    const struct image_rewrite *rule = as_rewrite(turn->rule);
    bool has_rewritten = false;

    /* The plan was made outside the rule's turn, where a `when` that fails goes unreported. */
    if (rule->containers.when)
        selected_containers(run, turn->rule, SIZE_MAX);
    VECTOR_EACH(use, &run->images->plan) {
        if (!use->rule || !budget_spend(&run->budget, 1))
            continue;
        if (use->rule != rule) {
            note_loss(turn, use);
            continue;
        }
        const struct rule *superior = journal_superior(&run->journal, turn->rule, use->place);
        if (superior) {
            turn_report(turn,
                        run_outranked(run, superior, journal_path(&run->journal, use->place)));
            continue;
        }
        RETURN_CONFLICT(rewrite(turn, use));
        has_rewritten = true;
    }
    if (!has_rewritten && !turn->notes->count)
        turn_note(turn, REASON_NO_MATCH, "no image is left for it to rewrite");
    return has_rewritten && rule->pull_secret.data ? add_pull_secret(turn, rule->pull_secret)
                                                   : NULL;
}

static void add_needs(const struct rule *rule, struct needs *needs)
{
    needs->whole_spec = true;
    needs->debug_containers |= (rule->containers->types & CONTAINER_DEBUG) != 0;
}

const struct rule_kind image_rewrite_kind = {
    .list = "imageRewrites",
    .identity = "name",
    .identity_fault = dns_label_fault,
    .size = sizeof(struct image_rewrite),
    .compile = compile_image_rewrite,
    .add_needs = add_needs,
    .apply = apply,
    .change = "rewrite the pod's images",
};
