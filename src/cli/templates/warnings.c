#include "cli/templates/warnings.h"

#include "cli/terminal/terminal.h"

static const char *const misfit_words[] = {
    [MISFIT_READS_REQUEST] = "it reads request, which is known only when a pod is created",
    [MISFIT_VARIES] = "its result differs from pod to pod",
    [MISFIT_REFUSED] = "the API server refuses its result in this kind's template",
    [MISFIT_OVERRIDDEN] = "it changes what the controller or the API server gives each pod",
    [MISFIT_NAMES_TOKEN] = "its result needs the token's volume, which only a pod has",
};

void warn_of_rules_left_out(const struct choice *choice, struct text title)
{
    VECTOR_EACH(each, &choice->left_out)
        print_line(stderr, STYLE_YELLOW, "Warning: %s: policy %s: %s is left out: %s", title.data,
                   each->rule->policy->name.data, each->rule->id.data, misfit_words[each->misfit]);
}

static void warn_of_verdict(const struct verdict *verdict, struct text title)
{
    VECTOR_EACH(note, &verdict->notes)
        if (note->reason == REASON_CHANGED && note->differences.count)
            print_line(stderr, STYLE_YELLOW,
                       "Warning: %s: policy %s: %.*s would change the output again, in the webhook "
                       "or in a second render: %s",
                       title.data, verdict->name.data, TEXT_ARGS(note->rule),
                       note->differences.items[0].path.data);
}

void warn_of_further_changes(const struct choice *choice, const struct slice *changed,
                             struct text title)
{
    AUTO(arena) arena = {0};
    struct admission explaining = choice->admission;

    explaining.engine.explain = true;
    struct admitted_pod pod = admit_for_template(&explaining, changed, &arena);
    if (slice_equal(pod.before, pod.after))
        return;
    VECTOR_EACH(step, &pod.steps)
        VECTOR_EACH(verdict, &step->outcome.verdicts)
            if (verdict->matched && !verdict->policy->audit)
                warn_of_verdict(verdict, title);
}
