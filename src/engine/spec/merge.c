#include "engine/spec/merge.h"

#include "engine/authors_pod.h"
#include "engine/checks/checks.h"
#include "engine/checks/volumes.h"
#include "engine/spec/derived.h"
#include "engine/spec/variables.h"
#include "pod/containers.h"

enum {
    MEMBER_STEPS = 12
};

struct merge {
    const struct turn *turn;
    struct run *run;
    struct journal *journal;
    const struct rule *rule;
    enum on_conflict on_conflict;
    const struct note *conflict;
};

/* An object that is being merged into. */
struct target {
    struct slice *object;
    const struct schema *schema;
    const struct slice *inherited; /* the pod's settings that members of `object` would shadow */
};

static void merge_member(struct merge *merge, struct target target, struct fragment member);

static bool list_includes(struct budget *budget, const struct slice *list, struct fragment part)
{
    SLICE_EACH(entry, list)
        if (budget_is_spent(budget) || value_includes(budget, entry, part))
            return true;
    return false;
}

bool value_includes(struct budget *budget, const struct slice *value, struct fragment part)
{
    /* In a list of strings, such as a command, more is different. */
    if (!value || (!slice_is(part.written, SLICE_OBJECT) &&
                   !slice_is(slice_first(part.written), SLICE_OBJECT)))
        return budget_spend(budget, 4 + part.written->raw.length / 4) &&
               fragment_equals(part, value);
    if (!budget_spend(budget, 2) || value->type != part.written->type)
        return false;
    if (value->type == SLICE_ARRAY) {
        FRAGMENT_EACH(element, part)
            if (!list_includes(budget, value, element))
                return false;
        return true;
    }
    SLICE_EACH(member, part.written)
        if (!value_includes(budget, slice_find(value, member->key),
                            (struct fragment){member, slice_find(part.normal, member->key)}))
            return false;
    return true;
}

const struct note *taken_volume_conflict(const struct turn *turn, const struct slice *volume)
{
    struct run *run = turn->run;
    const struct rule *rival = journal_rival(&run->journal, turn->rule, volume);
    struct text name = slice_get_string(volume, "name");

    if (rival)
        return run_outranked(run, rival, arena_printf(run->arena, "volume %.*s", NAME_ARGS(name)));
    /* If we added it, a later webhook or another server version has since filled it in. */
    if (turn->recorded || is_superseded(turn, PART_VOLUME, name))
        return NULL;
    return run_conflict(run, REASON_NAME_TAKEN, "the pod has another volume named \"%.*s\"",
                        NAME_ARGS(name));
}

static const struct note *taken_path_conflict(const struct turn *turn, const struct slice *mount)
{
    struct run *run = turn->run;
    const struct rule *rival = journal_rival(&run->journal, turn->rule, mount);
    const struct slice *container = mount->parent->parent;
    struct text path = slice_get_string(mount, "mountPath");

    if (rival)
        return run_outranked(run, rival,
                             arena_printf(run->arena, "mount path %.*s", NAME_ARGS(path)));
    /* A container that we added may have come with the mount, and would do so again. */
    if (is_superseded(turn, PART_VOLUME, slice_get_string(mount, "name")) &&
        authors_trait(run, PART_CONTAINER, container).data)
        return NULL;
    return run_conflict(run, REASON_PATH_TAKEN, "container \"%.*s\" already has a mount at %.*s",
                        NAME_ARGS(container_name(container)), NAME_ARGS(path));
}

/* For a volume or a mount that differs. Replacing it tells that a running pod needs recreation. */
static void insist(struct merge *merge, struct slice *entry, struct fragment wanted)
{
    bool is_volume = entry->parent->parent == merge->run->spec;
    bool is_ours = merge->turn->recorded && text_equal(slice_get_string(entry, "name"),
                                                       slice_get_string(wanted.written, "name"));

    if (is_volume)
        merge->conflict = taken_volume_conflict(merge->turn, entry);
    else if (!is_ours)
        merge->conflict = taken_path_conflict(merge->turn, entry);
    if (!merge->conflict && is_ours)
        journal_hold(merge->journal, merge->rule, entry, EDIT_AGREE);
    else if (!merge->conflict)
        journal_replace(merge->journal, merge->rule, entry, wanted);
}

/* True, with a note, if an earlier rule has won the place. */
static bool is_outranked(struct merge *merge, const struct slice *place)
{
    const struct rule *rival = journal_rival(merge->journal, merge->rule, place);

    if (rival)
        turn_report(merge->turn,
                    run_outranked(merge->run, rival, journal_path(merge->journal, place)));
    return rival;
}

/* Whether the rule may replace a value that differs from its own. */
static bool may_replace(struct merge *merge, struct slice *place)
{
    if (is_outranked(merge, place))
        return false;
    if (merge->on_conflict == ON_CONFLICT_OVERWRITE)
        return true;
    journal_hold(merge->journal, merge->rule, place, EDIT_KEEP);
    if (merge->run->engine->explain)
        turn_note(merge->turn, REASON_UP_TO_DATE, "the pod keeps its own %s",
                  journal_path(merge->journal, place).data);
    return false;
}

static bool has_label_keys(const struct slice *value)
{
    SLICE_EACH(item, value)
        if (name_index(NAMES("matchLabelKeys", "mismatchLabelKeys"), item->key) >= 0 ||
            has_label_keys(item))
            return true;
    return false;
}

/* After admission, the server adds a test to a selector for each of the label keys beside it. */
static bool is_expanded(struct run *run, const struct slice *place, struct fragment wanted)
{
    return run->moment == MOMENT_RECONCILE && has_label_keys(wanted.normal) &&
           value_includes(&run->budget, place, wanted);
}

/* On the host's network the server gives each port of a pod, but not of our stub, a hostPort. */
static bool is_port_on_host(struct run *run, const struct slice *place, struct fragment wanted)
{
    const struct slice *host_port = slice_get(place, "hostPort");

    return host_port && slice_is_true(slice_get(run->spec, "hostNetwork")) &&
           slice_equal(host_port, slice_get(place, "containerPort")) &&
           slice_count(place) == slice_count(wanted.normal) + 1 &&
           value_includes(&run->budget, place, wanted);
}

static void merge_present(struct merge *merge, struct slice *place, struct fragment wanted)
{
    if (journal_has_value(merge->journal, place, wanted) ||
        is_expanded(merge->run, place, wanted) || is_port_on_host(merge->run, place, wanted))
        journal_hold(merge->journal, merge->rule, place, EDIT_AGREE);
    else if (merge->on_conflict == ON_CONFLICT_SKIP)
        insist(merge, place, wanted);
    else if (may_replace(merge, place))
        journal_replace(merge->journal, merge->rule, place, wanted);
}

/* A rule that wants a zero value, such as `hostNetwork: false`, wants the member to be absent. */
static void merge_absence(struct merge *merge, struct slice *object, const struct slice *zero)
{
    struct slice *place = draft_reserve(&merge->journal->draft, object, zero->key);

    if (!slice_find(object, zero->key) || slice_equal(place, zero))
        journal_hold(merge->journal, merge->rule, place, EDIT_AGREE);
    else if (may_replace(merge, place))
        journal_remove(merge->journal, merge->rule, place);
}

/* Whether the user gave this absent member somewhere else, which adding it would override. */
static bool is_given_elsewhere(struct run *run, struct target target, struct text key)
{
    const struct slice *shadowed = slice_find(target.inherited, key);

    /* A further round stands for a second admission, to which our edits are the pod's own. */
    return (shadowed && (run->is_further_round || !draft_changed(shadowed))) ||
           is_about_to_be_derived(run, target.object, key) ||
           (text_is(key, "appArmorProfile") &&
            profile_annotation(run, APPARMOR_ANNOTATION_PREFIX, target.object->parent));
}

static void merge_whole(struct merge *merge, struct target target, struct fragment member)
{
    struct text key = member.written->key;
    struct slice *place = slice_place(target.object, key);

    if (slice_find(target.object, key) && journal_normal_form(merge->journal, place) &&
        (place->type != SLICE_ARRAY || slice_first(place)))
        merge_present(merge, place, member);
    else if ((merge->on_conflict == ON_CONFLICT_OVERWRITE ||
              !is_given_elsewhere(merge->run, target, key)) &&
             !(place && is_outranked(merge, place)))
        journal_set(merge->journal, merge->rule, target.object, key, member);
}

static struct slices find_entries(struct run *run, struct target list, struct fragment wanted)
{
    return list_find(run->arena, &run->budget, list.object, list.schema,
                     list_entry_key(list.schema, wanted.written));
}

/* Under Overwrite, a whole claim takes the place of all the requests that the container had of it.
 */
static void drop_repeated_claim(struct merge *merge, struct slice *claim, const struct slice *first)
{
    if (slice_equal(claim, first) && draft_changed(claim))
        journal_remove(merge->journal, merge->rule, claim);
}

static void merge_keyed_entry(struct merge *merge, struct target list, struct fragment wanted)
{
    struct slices entries = find_entries(merge->run, list, wanted);
    const struct slice *first = NULL;

    /* The server allows two spellings of one path. Only the nearer one is the rule's concern. */
    if (entries.count > 1 && schema_keyed_by_path(list.schema)) {
        entries.items[0] = find_mount(merge->run, list.object->parent,
                                      list_entry_key(list.schema, wanted.written));
        entries.count = entries.items[0] != NULL;
    }
    /* A pod may repeat a variable, and then the last one counts. */
    VECTOR_EACH(entry, &entries) {
        if (merge->conflict || !budget_spend(&merge->run->budget, 4) ||
            !schema_same_entry(list.schema, *entry, wanted.written))
            continue;
        merge_present(merge, *entry, wanted);
        if (first && list.schema->type == SCHEMA_ResourceClaim)
            drop_repeated_claim(merge, *entry, first);
        first = first ?: *entry;
    }
    if (!first)
        journal_insert(merge->journal, merge->rule, list.object, NULL, wanted);
}

/* Whether the first release, to which `entry` and the rule's were one value, left it as it was. */
static bool was_left(const struct merge *merge, const struct slice *entry)
{
    return merge->on_conflict == ON_CONFLICT_KEEP ||
           journal_rival(merge->journal, merge->rule, entry);
}

/* The first release told tolerations apart by key and effect alone. */
static void merge_toleration(struct merge *merge, struct target list, struct fragment wanted)
{
    struct slices entries = find_entries(merge->run, list, wanted);
    size_t changes = merge->journal->changes;
    bool is_correction = false;

    VECTOR_EACH(entry, &entries)
        is_correction |=
            schema_same_keys(list.schema, *entry, wanted.written) && was_left(merge, *entry);
    merge_keyed_entry(merge, list, wanted);
    if (is_correction)
        merge->run->corrections.edits += merge->journal->changes - changes;
}

static bool has_hostname(struct run *run, const struct slice *alias, const struct slice *hostname)
{
    return list_find(run->arena, &run->budget, slice_get(alias, "hostnames"),
                     &schemas[SCHEMA_HostAlias_hostnames], slice_string(hostname))
        .count;
}

/* The first line of /etc/hosts that has a name decides its address. */
static bool would_redirect(struct run *run, const struct slice *alias, const struct slice *hostname)
{
    while ((alias = slice_skip_removed(alias->next)) && budget_spend(&run->budget, 2))
        if (has_hostname(run, alias, hostname))
            return true;
    return false;
}

static void add_hostname(struct merge *merge, struct slices aliases, struct fragment hostname)
{
    struct slice *last = aliases.items[aliases.count - 1];

    VECTOR_EACH(alias, &aliases)
        if (!budget_spend(&merge->run->budget, 2) ||
            has_hostname(merge->run, *alias, hostname.written))
            return;
    if (merge->on_conflict == ON_CONFLICT_OVERWRITE ||
        !would_redirect(merge->run, last, hostname.written))
        journal_insert(merge->journal, merge->rule,
                       draft_ensure(&merge->journal->draft, last, "hostnames", SLICE_ARRAY), NULL,
                       hostname);
}

/* An address has any number of names, so the rule's join the pod's. */
static void merge_host_alias(struct merge *merge, struct target list, struct fragment wanted)
{
    struct slices aliases = find_entries(merge->run, list, wanted);
    struct slice *last = aliases.count ? aliases.items[aliases.count - 1] : NULL;

    /* A rule that has several entries for an address gives them as it has them. */
    if (!slice_is(last, SLICE_OBJECT) || (journal_is_rules_own(merge->journal, merge->rule, last) &&
                                          !journal_original(merge->journal, last))) {
        journal_insert(merge->journal, merge->rule, list.object, NULL, wanted);
        return;
    }
    FRAGMENT_EACH(hostname, fragment_member(wanted, text_of("hostnames")))
        add_hostname(merge, aliases, hostname);
    journal_hold(merge->journal, merge->rule, last, EDIT_KEEP);
}

static void merge_union(struct merge *merge, struct target list, struct fragment wanted)
{
    /* The last source of a variable wins, so defaults go ahead of the user's. */
    bool goes_first =
        merge->on_conflict == ON_CONFLICT_KEEP && list.schema == &schemas[SCHEMA_Container_envFrom];
    struct slice *before = goes_first ? slice_first(list.object) : NULL;

    FRAGMENT_EACH(element, wanted) {
        struct slices entries = find_entries(merge->run, list, element);
        struct slice *same = NULL;
        VECTOR_EACH(entry, &entries)
            same = same ?: journal_has_value(merge->journal, *entry, element) ? *entry : NULL;
        if (budget_is_spent(&merge->run->budget))
            return;
        if (same)
            journal_hold(merge->journal, merge->rule, same, EDIT_AGREE);
        else
            journal_insert(merge->journal, merge->rule, list.object, before, element);
    }
}

static bool goes_on(struct merge *merge)
{
    return !merge->conflict && budget_spend(&merge->run->budget, MEMBER_STEPS);
}

static void merge_entries(struct merge *merge, struct target list, struct fragment wanted)
{
    FRAGMENT_EACH(element, wanted) {
        if (!goes_on(merge))
            return;
        if (list.schema->type == SCHEMA_Toleration)
            merge_toleration(merge, list, element);
        else if (list.schema->type == SCHEMA_HostAlias)
            merge_host_alias(merge, list, element);
        else
            merge_keyed_entry(merge, list, element);
    }
}

/* Whether the first release, which took this list as one value, left it as it was. */
static bool was_left_whole(const struct merge *merge, struct target list)
{
    /* The pod's own gates, for which Keep left it, may have been lifted since. */
    if (list.schema->type == SCHEMA_PodSchedulingGate && merge->on_conflict == ON_CONFLICT_KEEP)
        return true;
    CHARGED_EACH(entry, list.object, &merge->run->budget, 1)
        if (was_left(merge, entry))
            return true;
    return false;
}

static void merge_once_whole_list(struct merge *merge, struct target list, struct fragment wanted)
{
    struct corrections *corrections = &merge->run->corrections;
    size_t changes = merge->journal->changes;
    bool is_correction = was_left_whole(merge, list);

    merge_entries(merge, list, wanted);
    size_t edits = merge->journal->changes - changes;
    corrections->edits += is_correction ? edits : 0;
    /* With only the pod's claims or only the rule's, a container's claim led nowhere. */
    if (list.schema->type == SCHEMA_PodResourceClaim)
        corrections->lifts_skip |=
            is_correction ? edits > 0 : slice_count(list.object) > slice_count(wanted.written);
}

static void merge_collection(struct merge *merge, struct target target, struct fragment wanted)
{
    enum merge_strategy strategy = schema_merge_strategy(target.schema, wanted.written);

    if (strategy == MERGE_AS_UNION) {
        merge_union(merge, target, wanted);
    } else if (strategy == MERGE_BY_KEY) {
        merge_entries(merge, target, wanted);
    } else if (strategy == MERGE_BY_LATER_KEY) {
        merge_once_whole_list(merge, target, wanted);
    } else {
        SLICE_EACH(written, wanted.written)
            merge_member(merge, target, fragment_around(wanted, written));
    }
}

static void merge_member(struct merge *merge, struct target target, struct fragment member)
{
    struct text key = member.written->key;

    if (!goes_on(merge))
        return;
    struct target inner = {slice_find(target.object, key), schema_member(target.schema, key),
                           slice_find(target.inherited, key)};
    if (!member.normal && !slice_is_collection(member.written)) {
        merge_absence(merge, target.object, member.written);
    } else if (schema_merge_strategy(inner.schema, member.written) == MERGE_WHOLE ||
               (inner.object && inner.object->type != member.written->type)) {
        merge_whole(merge, target, member);
    } else if (inner.object) {
        merge_collection(merge, inner, member);
    } else {
        /* A parent that stays empty would be a patch at every admission. */
        const struct journal mark = *merge->journal;
        inner.object = draft_put(&merge->journal->draft, target.object, key,
                                 DRAFT_EMPTY(member.written->type));
        merge_collection(merge, inner, member);
        if (!slice_first(inner.object))
            journal_rollback(merge->journal, &mark);
    }
}

static struct merge merge_of(const struct turn *turn, const struct overlay *overlay)
{
    return (struct merge){turn, turn->run, &turn->run->journal, turn->rule, overlay->on_conflict,
                          NULL};
}

/* Gates are there to be lifted, so a running pod that once got them lacks nothing. */
static bool is_lifted(const struct turn *turn, struct text key)
{
    return turn->run->moment == MOMENT_RECONCILE && turn->recorded &&
           text_is(key, "schedulingGates");
}

const struct note *merge_into_pod(const struct turn *turn, const struct overlay *overlay)
{
    struct merge merge = merge_of(turn, overlay);
    struct target target = {turn->run->spec, pod_spec_schema, NULL};

    SLICE_EACH(written, overlay->pod.written)
        if (name_index(container_lists, written->key) < 0 && !is_lifted(turn, written->key))
            merge_member(&merge, target, fragment_around(overlay->pod, written));
    return merge.conflict;
}

static bool has_entry_with(const struct slice *list, const char *key, const char *value)
{
    return slice_find_by(list, key, text_of(value));
}

/* An init container's `restartPolicy` says whether it is a sidecar. */
static bool would_change_kind(const struct slice *container, const struct slice *given)
{
    struct text policy = slice_get_string(given, "restartPolicy");

    return policy.data && container_is_init(container) &&
           text_is(policy, "Always") == runs_to_completion(container);
}

/* Whether a member of the rule's `container`, which is `given`, is for this kind of container. */
static bool suits(const struct slice *container, const struct slice *given,
                  const struct slice *member)
{
    const char *const *only_for_lasting =
        NAMES("lifecycle", "livenessProbe", "readinessProbe", "startupProbe");

    if (name_index(NAMES("restartPolicy", "restartPolicyRules"), member->key) >= 0 &&
        would_change_kind(container, given))
        return false;
    if (runs_to_completion(container))
        return name_index(only_for_lasting, member->key) < 0 &&
               !(text_is(member->key, "resizePolicy") &&
                 has_entry_with(member, "restartPolicy", "RestartContainer"));
    /* A sidecar restarts anyway. Only a server that can restart them all lets it have rules. */
    return !container_is_init(container) || !text_is(member->key, "restartPolicyRules") ||
           has_entry_with(member, "action", "RestartAllContainers");
}

const struct note *merge_into_container(const struct turn *turn, const struct overlay *overlay,
                                        struct slice *container)
{
    const struct slice *variables = slice_get(overlay->container.written, "env");
    struct merge merge = merge_of(turn, overlay);

    SLICE_EACH(written, overlay->container.written) {
        bool inherits = text_is(written->key, "securityContext");
        struct target target = {container, container_schema, inherits ? turn->run->spec : NULL};
        if (suits(container, overlay->container.written, written))
            merge_member(&merge, target, fragment_around(overlay->container, written));
    }
    order_variables(turn, container, variables);
    if (overlay->on_conflict == ON_CONFLICT_KEEP)
        note_hidden_sources(turn, container, variables);
    return merge.conflict;
}
