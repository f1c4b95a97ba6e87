#include "engine/merge/merge_list.h"

#include "engine/checks/volumes.h"
#include "engine/merge/derived.h"
#include "engine/merge/join.h"
#include "pod/containers.h"
#include "pod/references.h"

static struct slices find_entries(struct run *run, struct target list, struct fragment wanted)
{
    return list_find(run->arena, &run->budget, list.object, list.schema,
                     list_entry_key(list.schema, wanted.written));
}

/* Under Overwrite, a whole claim takes the place of all the container's requests of it. */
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
        merge_insert(merge, list.object, NULL, wanted);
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

    if (is_about_to_be_pruned(merge->run, wanted.written))
        return;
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
        merge_insert(merge, draft_ensure(&merge->journal->draft, last, "hostnames", SLICE_ARRAY),
                     NULL, hostname);
}

/* Under Overwrite, the first alias with one of these names, unless a rule has won one. Or NULL. */
static struct slice *alias_to_precede(struct merge *merge, struct target list,
                                      struct fragment wanted)
{
    struct slice *first = NULL;

    SLICE_EACH(alias, merge->on_conflict == ON_CONFLICT_OVERWRITE ? list.object : NULL)
        CHARGED_EACH(hostname, slice_get(wanted.written, "hostnames"), &merge->run->budget, 2) {
            if (!has_hostname(merge->run, alias, hostname))
                continue;
            if (journal_winner(merge->journal, alias))
                return NULL;
            first = first ?: alias;
        }
    return first;
}

/* A rule with expressions also holds those that it gave in an earlier round. */
static bool is_just_given(const struct merge *merge, const struct slice *entry)
{
    const struct edit *won = journal_winner(merge->journal, entry);

    return won && won->rule == merge->rule && won->kind == EDIT_INSERT;
}

/* An address has any number of names, so the rule's join the pod's. */
static void merge_host_alias(struct merge *merge, struct target list, struct fragment wanted)
{
    struct slices aliases = find_entries(merge->run, list, wanted);
    struct slice *last = aliases.count ? aliases.items[aliases.count - 1] : NULL;

    /* A rule that has several entries for an address gives them as it has them. */
    if (!slice_is(last, SLICE_OBJECT) || is_just_given(merge, last)) {
        merge_insert(merge, list.object, alias_to_precede(merge, list, wanted), wanted);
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
            merge_insert(merge, list.object, before, element);
    }
}

static bool refers_to_itself(const struct slice *variable)
{
    REFERENCES_EACH(name, slice_get_string(variable, "value"))
        if (text_equal(name, slice_get_string(variable, "name")))
            return true;
    return false;
}

/* The last entry counts, and through its reference to its own name, the one before it. */
static struct slice *entry_with_our_item(struct merge *merge, struct target list,
                                         struct slices entries, struct fragment ours)
{
    while (entries.count) {
        struct slice *entry = entries.items[--entries.count];
        if (!joined(merge->run, merge->joiner, list.schema, entry, ours))
            return entry;
        if (!refers_to_itself(entry))
            break;
    }
    return NULL;
}

/* Only the kubelet will know the value, and it resolves a reference to an earlier entry. */
static void join_to_source(struct merge *merge, struct target list, struct slice *own,
                           struct fragment ours)
{
    struct run *run = merge->run;
    struct text name = slice_get_string(own, "name");
    const struct slice *later =
        joined(run, merge->joiner, list.schema, reference_to(run, name), ours);
    const struct journal mark = *merge->journal;

    SLICE_EACH(source, slice_get(own, "valueFrom"))
        if (slice_is_true(slice_get(source, "optional")))
            merge->conflict = run_conflict(
                run, REASON_SETTING_CONFLICT,
                "container \"%.*s\" has %.*s from an optional source, and a reference to it would "
                "stay as it is if that were missing",
                NAME_ARGS(container_name(list.object->parent)), NAME_ARGS(name));
    if (merge->conflict || !later)
        return;
    journal_insert(merge->journal, merge->rule, list.object, own->next,
                   (struct fragment){later, later});
    journal_call_it_a_join(merge->journal, ours.normal);
    merge_gives_way(merge, &mark);
}

static void join_variable(struct merge *merge, struct target list, struct fragment ours)
{
    struct slices entries = find_entries(merge->run, list, ours);

    if (!entries.count) {
        merge_insert(merge, list.object, NULL, ours);
        return;
    }
    struct slice *entry =
        entry_with_our_item(merge, list, entries, ours) ?: entries.items[entries.count - 1];
    /* A later entry would hide the cluster's, though it leaves that as it is. */
    if (slice_get(entry, "valueFrom") && journal_superior(merge->journal, merge->rule, entry)) {
        merge_present(merge, entry, ours);
        return;
    }
    if (slice_get(entry, "valueFrom"))
        join_to_source(merge, list, entry, ours);
    else
        merge_join(merge, list.schema, entry, ours);
    /* A later rule that overwrote the earlier entries would change what ours builds on. */
    VECTOR_EACH(each, &entries)
        if (!merge->conflict && !journal_winner(merge->journal, *each))
            journal_hold(merge->journal, merge->rule, *each, EDIT_AGREE);
}

static bool is_refused_in_debugging(const struct merge *merge, struct target list,
                                    struct fragment entry)
{
    return merge->run->moment == MOMENT_DEBUG && list.schema->type == SCHEMA_VolumeMount &&
           mount_sub_path(entry.written).length;
}

static void merge_entries(struct merge *merge, struct target list, struct fragment wanted)
{
    FRAGMENT_EACH(element, wanted) {
        if (!merge_goes_on(merge))
            return;
        if (is_refused_in_debugging(merge, list, element))
            continue;
        if (list.schema->type == SCHEMA_Toleration)
            merge_toleration(merge, list, element);
        else if (list.schema->type == SCHEMA_HostAlias)
            merge_host_alias(merge, list, element);
        else if (merge->joiner && is_joinable(list.schema) && has_text_to_join(element.written))
            join_variable(merge, list, element);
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

void merge_list(struct merge *merge, struct target list, struct fragment wanted,
                enum merge_strategy strategy)
{
    if (strategy == MERGE_AS_UNION)
        merge_union(merge, list, wanted);
    else if (strategy == MERGE_BY_LATER_KEY)
        merge_once_whole_list(merge, list, wanted);
    else
        merge_entries(merge, list, wanted);
}
