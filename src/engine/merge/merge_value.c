#include "engine/merge/merge_value.h"

#include "engine/authors_pod.h"
#include "engine/checks/checks.h"
#include "engine/merge/absence.h"
#include "engine/merge/built_on.h"
#include "engine/merge/comparison.h"
#include "engine/merge/derived.h"
#include "engine/merge/join.h"
#include "engine/replay/replay.h"
#include "pod/containers.h"

enum {
    MEMBER_STEPS = 12
};

bool merge_goes_on(struct merge *merge)
{
    return !merge->conflict && budget_spend(&merge->run->budget, MEMBER_STEPS);
}

static bool is_volume(const struct merge *merge, const struct slice *place)
{
    return place->parent->parent == merge->run->spec && text_is(place->parent->key, "volumes");
}

static bool is_computed_already(const struct merge *merge, const struct slice *place)
{
    return merge->earlier && progress_at(merge->run, merge->earlier, place) == PLACE_DONE;
}

/* Whether the edit is to a place that the rule left alone when it computed its values. */
static bool comes_too_late(const struct merge *merge, const struct slice *place)
{
    return merge->earlier && (merge->earlier->is_untraced ||
                              progress_at(merge->run, merge->earlier, place) == PLACE_UNTOUCHED);
}

/* In a first admission's further rounds, only `container` and `volume` read otherwise. */
static bool gives_the_same_again(const struct merge *merge)
{
    return merge->run->moment == MOMENT_CREATE && !merge->run->record.stored.data &&
           !(merge->rule->inputs & INPUTS_BEING_CHANGED);
}

bool merely_passes_by(const struct turn *turn, const struct slice *container)
{
    const struct container_selector *selector = turn->rule->containers;

    return journal_superior(&turn->run->journal, turn->rule, container) && !selector->names.count &&
           !selector->images.count;
}

/* The rest of a rule mostly relies on its volumes and mounts, as an option names a file. */
bool merge_gives_way(struct merge *merge, const struct journal *mark)
{
    const struct edit edit = merge->journal->edits.items[merge->journal->edits.count - 1];
    const struct slice *place = edit.place;

    if (comes_too_late(merge, place) && !gives_the_same_again(merge) &&
        !journal_was_cleared(merge->journal, &edit)) {
        journal_rollback(merge->journal, mark);
        if (edit.before)
            journal_hold(merge->journal, merge->rule, edit.place, EDIT_AGREE);
        return true;
    }
    const struct rule *superior = journal_superior(merge->journal, merge->rule, place);
    if (superior && !edit.before &&
        merely_passes_by(merge->turn, journal_locate(merge->journal, place).container)) {
        journal_rollback(merge->journal, mark);
        return true;
    }
    const struct rule *winner = superior ?: wants_it_absent(merge->run, merge->rule, place);
    if (!winner)
        return false;
    const struct note *loss =
        run_outranked(merge->run, winner, journal_path(merge->journal, place));
    if (name_index(NAMES("volumes", "volumeMounts", "volumeDevices"), place->parent->key) >= 0)
        merge->conflict = loss;
    else
        turn_report(merge->turn, loss);
    journal_rollback(merge->journal, mark);
    return true;
}

void merge_insert(struct merge *merge, struct slice *list, struct slice *before,
                  struct fragment wanted)
{
    const struct journal mark = *merge->journal;

    journal_insert(merge->journal, merge->rule, list, before, wanted);
    merge_gives_way(merge, &mark);
}

static void merge_set(struct merge *merge, struct slice *object, struct fragment member)
{
    const struct journal mark = *merge->journal;

    journal_set(merge->journal, merge->rule, object, member.written->key, member);
    merge_gives_way(merge, &mark);
}

static void merge_replace(struct merge *merge, struct slice *place, struct fragment wanted)
{
    const struct journal mark = *merge->journal;

    journal_replace(merge->journal, merge->rule, place, wanted);
    merge_gives_way(merge, &mark);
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
    bool is_ours = merge->turn->recorded && text_equal(slice_get_string(entry, "name"),
                                                       slice_get_string(wanted.written, "name"));

    if (is_volume(merge, entry))
        merge->conflict = taken_volume_conflict(merge->turn, entry);
    else if (!is_ours)
        merge->conflict = taken_path_conflict(merge->turn, entry);
    if (!merge->conflict && is_ours &&
        !insists_on_request(merge->turn, is_volume(merge, entry) ? OVERLAY_POD : OVERLAY_CONTAINER))
        journal_hold(merge->journal, merge->rule, entry, EDIT_AGREE);
    else if (!merge->conflict)
        journal_replace(merge->journal, merge->rule, entry, wanted);
}

/* True, with a note, if an earlier rule has won the place. */
static bool is_outranked(struct merge *merge, const struct slice *place)
{
    const struct rule *rival = journal_rival(merge->journal, merge->rule, place);

    /* It is the one value that some rules take whole, and others merge into. */
    if (!rival && merge->on_conflict == ON_CONFLICT_OVERWRITE && is_volume(merge, place))
        rival = journal_rival_within(merge->journal, merge->rule, place);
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

/* On the host's network the server gives each port of a pod, but not of our stub, a hostPort. */
static bool is_port_on_host(struct run *run, const struct slice *place, struct fragment wanted)
{
    const struct slice *host_port = slice_get(place, "hostPort");

    return host_port && slice_is_true(slice_get(run->spec, "hostNetwork")) &&
           slice_equal(host_port, slice_get(place, "containerPort")) &&
           slice_count(place) == slice_count(wanted.normal) + 1 &&
           value_includes(&run->budget, place, wanted);
}

bool has_wanted_value(struct run *run, const struct slice *place, struct fragment wanted)
{
    return journal_has_value(&run->journal, place, wanted) ||
           (run->moment == MOMENT_RECONCILE && is_expanded(&run->budget, place, wanted)) ||
           is_port_on_host(run, place, wanted) || is_built_on(run, place, wanted);
}

/* Unlike other agreements, this one has the rule's value. See returning_note_present(). */
static void agree(struct merge *merge, struct slice *place, struct fragment wanted)
{
    journal_hold(merge->journal, merge->rule, place, EDIT_AGREE);
    merge->journal->edits.items[merge->journal->edits.count - 1].after = wanted;
}

void merge_present(struct merge *merge, struct slice *place, struct fragment wanted)
{
    if (has_wanted_value(merge->run, place, wanted))
        agree(merge, place, wanted);
    else if (is_computed_already(merge, place))
        journal_hold(merge->journal, merge->rule, place, EDIT_AGREE);
    else if (merge->on_conflict == ON_CONFLICT_SKIP)
        insist(merge, place, wanted);
    else if (may_replace(merge, place))
        merge_replace(merge, place, wanted);
}

void merge_absence(struct merge *merge, struct slice *object, const struct slice *zero)
{
    struct slice *place = draft_reserve(&merge->journal->draft, object, zero->key);

    if (!slice_find(object, zero->key) || slice_equal(place, zero))
        journal_hold(merge->journal, merge->rule, place, EDIT_AGREE);
    else if (may_replace(merge, place))
        journal_remove(merge->journal, merge->rule, place);
}

/* Up to 1.33 the server copies a profile to an annotation, also one that we gave. */
static bool has_own_profile_annotation(struct run *run, struct slice *settings, struct text key)
{
    return profile_annotation(run, APPARMOR_ANNOTATION_PREFIX, settings->parent) &&
           !replay_spot_at(run, draft_reserve(&run->journal.draft, settings, key));
}

/* Whether the user gave this absent member somewhere else, which adding it would override. */
static bool is_given_elsewhere(struct run *run, struct target target, struct text key)
{
    const struct slice *shadowed = slice_find(target.inherited, key);

    /* A further round stands for a second admission, to which our edits are the pod's own. */
    return (shadowed && (run->is_further_round || !draft_changed(shadowed))) ||
           (text_is(key, "appArmorProfile") && has_own_profile_annotation(run, target.object, key));
}

void merge_join(struct merge *merge, const struct schema *field, struct slice *place,
                struct fragment ours)
{
    const struct journal mark = *merge->journal;
    const struct slice *result = is_computed_already(merge, place)
                                     ? NULL
                                     : joined(merge->run, merge->joiner, field,
                                              journal_normal_form(merge->journal, place), ours);

    if (result)
        journal_replace(merge->journal, merge->rule, place, (struct fragment){result, result});
    else
        journal_hold(merge->journal, merge->rule, place, EDIT_AGREE);
    journal_call_it_a_join(merge->journal, ours.normal);
    if (result)
        merge_gives_way(merge, &mark);
}

/* The server has given a volume of ours its defaults only by the second admission. */
static bool counts_as_absent(struct merge *merge, const struct slice *place, struct fragment wanted)
{
    return !journal_normal_form(merge->journal, place) ||
           (place->type == SLICE_ARRAY && !slice_first(place)) ||
           (merge->is_into_volume && !fragment_equals(wanted, place) &&
            is_default_in_our_volume(merge->run, place));
}

/* True, with a note, if a tenant's container would get around what the cluster gives the pod. */
static bool shadows_superior(struct merge *merge, struct target target, struct fragment member)
{
    const struct slice *shadowed = slice_find(target.inherited, member.written->key);

    return journal_superior(merge->journal, merge->rule, shadowed) &&
           !fragment_equals(member, shadowed) && is_outranked(merge, shadowed);
}

void merge_whole(struct merge *merge, struct target target, struct fragment member)
{
    struct text key = member.written->key;
    struct slice *place = slice_place(target.object, key);
    const struct schema *field = merge->joiner ? schema_member(target.schema, key) : NULL;

    if (shadows_superior(merge, target, member))
        return;
    if (!slice_find(target.object, key) || counts_as_absent(merge, place, member)) {
        if ((merge->on_conflict == ON_CONFLICT_OVERWRITE ||
             !is_given_elsewhere(merge->run, target, key)) &&
            !(journal_winner(merge->journal, place) && is_outranked(merge, place)))
            merge_set(merge, target.object, member);
    } else if (is_joinable(field) && member.normal) {
        merge_join(merge, field, place, member);
    } else {
        merge_present(merge, place, member);
    }
}
