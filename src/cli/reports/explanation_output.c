#include "cli/reports/explanation_output.h"

#include "cli/preview/verdicts.h"
#include "cli/reports/survey_output.h"
#include "cli/terminal/json_output.h"

enum {
    MOST_NAMES_SHOWN = 5
};

static const struct live_policies *policies_of(const struct explanation *explanation)
{
    return &explanation->cluster->policies;
}

static void print_section(const char *heading)
{
    putchar('\n');
    print_line(stdout, STYLE_BOLD, "=== %s", heading);
}

static void print_new_pod(const struct explanation *explanation)
{
    bool awaits_node = false;

    print_section("A new pod");
    VECTOR_EACH(verdict, &explanation->outcome.verdicts) {
        verdict_print(verdict);
        awaits_node |= verdict->matched && verdict->policy->needs.bindings;
    }
    if (awaits_node)
        puts("\nIt gets its node's labels later, when it is bound.");
}

static void print_template(const struct explanation *explanation)
{
    size_t shown = 0;

    VECTOR_EACH(verdict, &explanation->template.verdicts) {
        if (!verdict_applies(verdict))
            continue;
        if (!shown++)
            print_section("Its template");
        verdict_print(verdict);
    }
}

static void print_rollouts(const struct explanation *explanation)
{
    if (!explanation->rollouts.count)
        return;
    print_section("Its rollouts");
    putchar('\n');
    VECTOR_EACH(rollout, &explanation->rollouts)
        print_line(stdout, STYLE_PLAIN, "%s: %s: %.*s", rollout->policy.data,
                   finding_name(rollout->state.finding), TEXT_ARGS(rollout->state.message));
}

/* Why a policy doesn't match is said once, for the new pod. */
static bool is_said_already(const struct explanation *explanation, const struct verdict *verdict)
{
    const struct verdict *for_new_pod =
        outcome_find(&explanation->outcome, &policies_of(explanation)->rules, verdict->name);

    return !verdict->matched && !verdict_applies(verdict) && for_new_pod && !for_new_pod->matched;
}

static void print_group(const struct explanation *explanation, const struct pod_group *group)
{
    size_t count = group->names.count, shown = 0;
    AUTO(buffer) heading = {0};

    buffer_printf(&heading, "%zu running %s:", count, plural(count, "pod", "pods"));
    for (size_t i = 0; i < count && i < MOST_NAMES_SHOWN; i++)
        buffer_printf(&heading, "%s %s", i ? "," : "", group->names.items[i].data);
    if (count > MOST_NAMES_SHOWN)
        buffer_printf(&heading, " and %zu more", count - MOST_NAMES_SHOWN);
    print_section(buffer_string(&heading));
    VECTOR_EACH(verdict, &group->outcome.verdicts) {
        if (!is_said_already(explanation, verdict)) {
            verdict_print(verdict);
            shown++;
        }
    }
    if (!shown)
        puts("\nNo policy matches.");
}

static void print_workload(const struct explanation *explanation)
{
    print_new_pod(explanation);
    print_template(explanation);
    print_rollouts(explanation);
    VECTOR_EACH(group, &explanation->groups)
        print_group(explanation, group);
    if (!explanation->groups.count)
        print_section("No pod is running");
}

static void print_unseen(const struct explanation *explanation)
{
    if (!explanation->is_pod && (explanation->hidden.count || explanation->reports.count))
        print_section("What only the operator can see");
    VECTOR_EACH(name, &explanation->hidden) {
        putchar('\n');
        print_line(stdout, STYLE_PLAIN, "%s: has made a change, but you may not read this policy",
                   name->data);
    }
    VECTOR_EACH(report, &explanation->reports)
        reported_print(report->policy, &report->lines);
}

void explanation_print(const struct explanation *explanation)
{
    const struct subject *subject = &explanation->subject;

    print_line(stdout, STYLE_BOLD, "%.*s %.*s/%.*s", TEXT_ARGS(subject->kind),
               TEXT_ARGS(subject->namespace), TEXT_ARGS(subject->name));
    if (explanation->remark)
        print_line(stdout, STYLE_YELLOW, "%s", explanation->remark);
    VECTOR_EACH(policy, policies_of(explanation))
        if (policy->remark.data)
            live_policy_print(policy);
    if (explanation->is_pod)
        VECTOR_EACH(verdict, &explanation->outcome.verdicts)
            verdict_print(verdict);
    else if (explanation->is_evaluated)
        print_workload(explanation);
    print_unseen(explanation);
}

static struct json_object *build_verdicts(struct json_object *holder,
                                          const struct explanation *explanation,
                                          const struct outcome *outcome)
{
    struct json_object *entries = build_set(holder, "policies", build_array());

    VECTOR_EACH(verdict, &outcome->verdicts) {
        const struct live_policy *policy =
            live_policies_find(policies_of(explanation), verdict->name);
        struct json_object *entry = build_push(entries, verdict_build(verdict));
        if (policy)
            live_policy_build(entry, policy);
    }
    return entries;
}

static const char *result_of_unapplied(const struct live_policy *policy)
{
    if (policy->place)
        return "notApplied";
    return policy->latest->problems.count ? "invalid" : "undecided";
}

static void add_unapplied(struct json_object *entries, const struct explanation *explanation)
{
    VECTOR_EACH(policy, policies_of(explanation)) {
        if (policy->in_force)
            continue;
        struct json_object *entry = build_push(entries, build_object());
        build_set_text(entry, "name", policy->latest->name);
        build_set_string(entry, "result", result_of_unapplied(policy));
        live_policy_build(entry, policy);
    }
}

static void build_group(struct json_object *entry, const struct explanation *explanation,
                        const struct pod_group *group)
{
    struct json_object *names = build_set(entry, "names", build_array());

    VECTOR_EACH(name, &group->names)
        build_push(names, build_text(*name));
    build_verdicts(entry, explanation, &group->outcome);
}

static void build_workload(struct json_object *root, const struct explanation *explanation)
{
    add_unapplied(build_verdicts(build_set(root, "newPod", build_object()), explanation,
                                 &explanation->outcome),
                  explanation);
    build_verdicts(build_set(root, "template", build_object()), explanation,
                   &explanation->template);
    struct json_object *rollouts = build_set(root, "rollouts", build_array());
    VECTOR_EACH(rollout, &explanation->rollouts) {
        struct json_object *entry = build_push(rollouts, build_object());
        build_set_text(entry, "policy", rollout->policy);
        build_set_string(entry, "reason", finding_name(rollout->state.finding));
        build_set_text(entry, "message", rollout->state.message);
    }
    struct json_object *groups = build_set(root, "pods", build_array());
    VECTOR_EACH(group, &explanation->groups)
        build_group(build_push(groups, build_object()), explanation, group);
}

static void build_unseen(struct json_object *root, const struct explanation *explanation)
{
    if (explanation->is_partial)
        build_set(root, "partial", build_boolean(true));
    build_set_texts(root, "hiddenPolicies", &explanation->hidden);
    if (!explanation->reports.count)
        return;
    struct json_object *reported = build_set(root, "reported", build_object());
    VECTOR_EACH(report, &explanation->reports)
        build_set_texts(reported, report->policy.data, &report->lines);
}

void explanation_print_json(const struct explanation *explanation)
{
    AUTO(json_object) *root = build_object();

    subject_build(root, &explanation->subject);
    if (explanation->is_pod)
        build_set_text(root, "pod", explanation->subject.name);
    build_set_if_present(root, "remark", text_of(explanation->remark));
    if (explanation->is_pod)
        add_unapplied(build_verdicts(root, explanation, &explanation->outcome), explanation);
    else
        build_workload(root, explanation);
    build_unseen(root, explanation);
    print_built_json(root);
}
