/* Scheduler rules. Of a policy's, the first whose tests hold decides. */
#include "engine/expressions/evaluation.h"
#include "engine/match/match.h"
#include "engine/replay/cause.h"
#include "engine/replay/replay.h"
#include "engine/spec/storage.h"
#include "pod/defaults.h"
#include "policy/compile/compile.h"

#define FIELD RECORD_SCHEDULER

enum {
    RULE_STEPS = 20,
    VOLUME_STEPS = 60,
    LONGEST_EXPLANATION = 2048,
};

struct scheduler_rule {
    struct rule rule;
    struct text scheduler_name;
    struct texts storage_drivers; /* by their CSI names */
    struct selector pod_selector;
};

struct drivers {
    VECTOR(struct volume_driver) of_volumes;
    const struct rule *first_asked_by; /* NULL until they have been looked for */
};

/* CSI names and the provisioners of StorageClasses both have the form of an annotation's key. */
static const char *driver_fault(struct text driver)
{
    return annotation_key_fault(driver) ? "must be a driver's name, such as ebs.csi.aws.com" : NULL;
}

static void compile(struct field field, struct rule *rule)
{
    struct scheduler_rule *scheduler = (struct scheduler_rule *)rule;
    struct field name = field_member(field, FIELD);

    field_object(field, NAMES("name", "when", FIELD, "storageDrivers", "podSelector"));
    field_require(name);
    scheduler->scheduler_name = field_string(name, dns_subdomain_fault);
    scheduler->storage_drivers = field_strings(field_member(field, "storageDrivers"), driver_fault);
    VECTOR_EACH(driver, &scheduler->storage_drivers)
        *driver = migrated_driver_name(*driver);
    scheduler->pod_selector = compile_selector(field_member(field, "podSelector"), KEY_LABEL);
}

static void add_needs(const struct rule *rule, struct needs *needs)
{
    if (((const struct scheduler_rule *)rule)->storage_drivers.count)
        needs->facts |= 1U << FACT_CLAIM | 1U << FACT_VOLUME | 1U << FACT_STORAGE_CLASS |
                        1U << FACT_DEFAULT_CLASS;
}

static bool may_change_drivers(const struct journal *journal, const struct edit *edit)
{
    const struct slice *list = edit->place->parent;

    return list->parent == journal->spec && text_is(list->key, "volumes") &&
           (edit->before || may_have_driver(edit->place));
}

static void find_drivers(const struct turn *turn, struct drivers *drivers)
{
    struct run *run = turn->run;

    if (drivers->first_asked_by)
        return;
    drivers->first_asked_by = turn->rule;
    turn_watch(turn, may_change_drivers);
    CHARGED_EACH(volume, slice_get(run->spec, "volumes"), &run->budget, VOLUME_STEPS)
        VECTOR_PUSH(run->arena, &drivers->of_volumes, find_volume_driver(run, volume));
}

static void explain_other_drivers(const struct turn *turn, const struct drivers *drivers)
{
    AUTO(buffer) paths = {0};

    if (!turn->run->engine->explain)
        return;
    VECTOR_EACH(driver, &drivers->of_volumes)
        if (driver->name.data && paths.length < LONGEST_EXPLANATION)
            buffer_printf(&paths, "; %.*s", TEXT_ARGS(driver->path));
    turn_note(turn, REASON_NO_MATCH, "no volume is served by one of storageDrivers%s",
              buffer_string(&paths));
}

/* If a running pod's can't be tested again, it held if the rule's scheduler was chosen. */
static bool condition_holds(const struct turn *turn, struct text scheduler_name)
{
    struct run *run = turn->run;
    const struct rule *rule = turn->rule;
    struct computed answer = test_rules_condition(run, rule, rule->when, (struct subject){0});

    if (answer.failure && !is_unanswerable(answer.failure))
        turn_report(turn, answer.failure);
    else if (answer.failure && run->replay &&
             text_equal(slice_get_string(run->replay->running_spec, FIELD), scheduler_name))
        return true;
    else if (!answer.holds)
        explain_condition(turn, answer.failure);
    return answer.holds;
}

/* `cause` gets the path to the driver, for an explanation. */
static bool tests_hold(const struct turn *turn, struct drivers *drivers, struct text *cause)
{
    const struct scheduler_rule *rule = (const struct scheduler_rule *)turn->rule;
    struct run *run = turn->run;

    if (!rule_selector_holds(turn, "podSelector", &rule->pod_selector,
                             run->own_metadata[KEY_LABEL]))
        return false;
    if (rule->rule.when && !condition_holds(turn, rule->scheduler_name))
        return false;
    if (!rule->storage_drivers.count)
        return true;
    find_drivers(turn, drivers);
    VECTOR_EACH(driver, &drivers->of_volumes) {
        if (!budget_spend(&run->budget, 4 + rule->storage_drivers.count))
            return false;
        if (!driver->name.data || !texts_contain(&rule->storage_drivers, driver->name))
            continue;
        if (driver->path.data)
            *cause = arena_printf(run->arena, " (%s)", driver->path.data);
        return true;
    }
    explain_other_drivers(turn, drivers);
    return false;
}

/* Whether the pod's author, and not the server's default or one of our rules, named a scheduler. */
static bool chose_its_own(struct run *run)
{
    const struct slice *field = slice_get(run->spec, FIELD);
    struct text name = slice_string(field);

    if (!name.length || text_is(name, POD_DEFAULT_SCHEDULER) || draft_changed(field))
        return false;
    /* The record is no proof, so at admission it never lets us replace a name. */
    if (run->moment == MOMENT_RECONCILE && budget_spend(&run->budget, run->record.entries.count))
        VECTOR_EACH(entry, &run->record.entries)
            if (entry_is_scheduler(entry) && text_equal(entry->value, name))
                return false;
    return true;
}

/* The name that the pod came with, or runs with. */
static struct text present_scheduler(struct run *run)
{
    if (run->replay && run->replay->running_spec != run->spec)
        return slice_get_string(run->replay->running_spec, FIELD);
    const struct slice *field = slice_get(run->spec, FIELD);
    return field ? slice_string(journal_original(&run->journal, field)) : NO_TEXT;
}

static void report_choice(const struct turn *turn, bool has_set, struct text name,
                          struct text cause)
{
    struct run *run = turn->run;

    if (run->moment == MOMENT_RECONCILE && !text_equal(present_scheduler(run), name))
        turn_note(turn, REASON_NEEDS_RECREATION, "a new pod gets scheduler %.*s%.*s; %s",
                  TEXT_ARGS(name), TEXT_ARGS(cause), staleness_cause(turn, false));
    else if (run->moment == MOMENT_CREATE && has_set)
        turn_note(turn, REASON_CHANGED, "set " FIELD " to %.*s%.*s", TEXT_ARGS(name),
                  TEXT_ARGS(cause));
    else
        turn_note(turn, REASON_UP_TO_DATE, "the scheduler is %.*s%.*s", TEXT_ARGS(name),
                  TEXT_ARGS(cause));
}

static void set_scheduler(const struct turn *turn, struct text name, struct text cause)
{
    struct run *run = turn->run;
    const struct mark mark = run_mark(run);

    journal_set(&run->journal, turn->rule, run->spec, text_of(FIELD),
                journal_string(&run->journal, name));
    record_put(&run->record, record_rule_entry(turn->rule->policy, text_of(FIELD), name));
    const struct note *overflow = run_overflow(run, &mark);
    if (overflow) {
        run_rollback(run, &mark);
        turn_report(turn, overflow);
    } else {
        report_choice(turn, true, name, cause);
    }
}

static void decide(const struct turn *turn, struct text cause)
{
    struct run *run = turn->run;
    struct text name = ((const struct scheduler_rule *)turn->rule)->scheduler_name;
    struct slice *field = slice_get(run->spec, FIELD);
    const struct rule *rival = journal_rival(&run->journal, turn->rule, field);

    if (text_equal(slice_string(field), name)) {
        journal_hold(&run->journal, turn->rule, field, EDIT_AGREE);
        report_choice(turn, false, name, cause);
    } else if (rival) {
        turn_report(turn, run_outranked(run, rival, text_of("spec." FIELD)));
    } else if (chose_its_own(run)) {
        turn_note(turn, REASON_SCHEDULER_CHOSEN, "the pod chose scheduler %.*s itself",
                  NAME_ARGS(slice_string(field)));
    } else {
        set_scheduler(turn, name, cause);
    }
}

static void report_unknown_drivers(struct turn turn, const struct drivers *drivers)
{
    turn.rule = drivers->first_asked_by;
    VECTOR_EACH(driver, &drivers->of_volumes)
        if (driver->problem.data)
            turn_note(&turn, REASON_DRIVER_UNKNOWN, "volume \"%.*s\": %.*s",
                      NAME_ARGS(driver->volume), TEXT_ARGS(driver->problem));
}

/* The rules are alternatives, so the first one's turn is that of them all. */
static const struct note *apply(const struct turn *first)
{
    struct turn turn = *first;
    struct drivers drivers = {0};
    bool decided = false;

    if (first->rule->position > 0)
        return NULL;
    bool open_to_us = !chose_its_own(turn.run);
    VECTOR_EACH(rule, &first->rule->policy->rules) {
        struct text cause = NO_TEXT;
        if ((*rule)->kind != first->rule->kind || !budget_spend(&turn.run->budget, RULE_STEPS))
            continue;
        turn.rule = *rule;
        if (decided) {
            turn_note(&turn, REASON_NO_MATCH, "an earlier rule has decided");
        } else if (tests_hold(&turn, &drivers, &cause)) {
            decide(&turn, cause);
            decided = true;
        }
    }
    /* The client hears of every such volume; the status only if the pod is left in doubt. */
    if (open_to_us && (!decided || turn.run->moment == MOMENT_CREATE))
        report_unknown_drivers(turn, &drivers);
    return NULL;
}

const struct rule_kind scheduler_rule_kind = {
    .list = "schedulerRules",
    .identity = "name",
    .identity_fault = dns_label_fault,
    .size = sizeof(struct scheduler_rule),
    .compile = compile,
    .add_needs = add_needs,
    .apply = apply,
};
