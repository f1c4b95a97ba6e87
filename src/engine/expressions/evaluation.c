#include "engine/expressions/evaluation.h"

#include "cel/cel.h"
#include "cel/steps.h"
#include "engine/forgery.h"
#include "policy/compile/fragment.h"
#include "policy/inputs.h"

enum {
    SETUP_STEPS = 8,
    LONGEST_DESCRIPTION = 1024,
};

/* A value that was computed for these subjects, or with this trust: see stamp_for(). */
struct memo {
    size_t stamp;
    struct cel_value value;
};

/* One policy's, through a run. */
struct workings {
    struct memo *memos; /* by the context's variables */
    ptrdiff_t *spent;   /* by each expression */
    size_t evaluations;
};

struct evaluation {
    struct cel_evaluation cel;
    struct run *run;
    const struct question *question;
    struct workings *workings;
    struct input_value missing; /* the last input that couldn't be had */
    ptrdiff_t allowance;
};

static struct workings *workings_of(struct run *run, const struct policy *policy)
{
    void **slot = hash_index_slot(run->arena, &run->workings, policy->name);
    const struct cel_of_policy *cel = &policy->cel;

    if (!*slot) {
        budget_spend(&run->budget, 3 * cel->variables.count + cel->expressions.count);
        *(struct workings *)(*slot = ARENA_NEW(run->arena, workings)) = (struct workings){
            arena_zeroed(run->arena, (INPUT_COUNT + cel->variables.count) * sizeof(struct memo)),
            .spent = arena_zeroed(run->arena, cel->expressions.count * sizeof(ptrdiff_t))};
    }
    return *slot;
}

/* What reads a container or a volume lasts for one evaluation, and anything else for the run. */
static size_t stamp_for(const struct evaluation *evaluation, unsigned inputs_read)
{
    if (inputs_read & INPUTS_BEING_CHANGED)
        return TRUST_COUNT + evaluation->workings->evaluations;
    return 1 + (has_input(inputs_read, INPUT_OBJECT) ? evaluation->question->trust : 0);
}

static struct cel_value value_of_input(struct evaluation *evaluation, enum input input)
{
    const struct question *question = evaluation->question;
    const struct policy *policy = question->policy;
    const struct reads *reads = has_input(INPUTS_BEING_CHANGED, input)
                                    ? &question->expression->reads
                                    : &policy->needs.reads;
    struct input_value value =
        input_value(evaluation->run, input, reads, &question->subject, question->trust);

    if (value.json)
        return cel_from_json(&evaluation->cel, value.json, policy->cel.input_types[input]);
    evaluation->missing = value;
    return cel_error(&evaluation->cel, value.problem);
}

static struct cel_value value_of_variable(struct evaluation *evaluation,
                                          const struct variable *variable)
{
    struct cel_evaluation *cel = &evaluation->cel;
    struct cel_value value = cel_evaluate(cel, variable->expression->program);

    if (!cel_is_error(value) || cel->steps_left < 0)
        return value;
    struct text message = cel_error_message(cel, value);
    cel->steps_left -= (ptrdiff_t)message.length;
    /* The names of a whole chain would crowd the cause out of a warning. */
    if (text_starts_with(message, text_of("variables.")))
        return value;
    return cel_error(cel,
                     arena_printf(cel->arena, "%s: %.*s", variable->name.data, TEXT_ARGS(message)));
}

/* What has met a gap or the end of its steps may come out otherwise for the next who asks. */
static bool is_conclusive(const struct evaluation *evaluation)
{
    return evaluation->cel.steps_left >= 0 && !evaluation->cel.has_met_unknown &&
           !evaluation->missing.problem.data;
}

static struct cel_value look_up(struct cel_evaluation *cel, size_t index)
{
    struct evaluation *evaluation = CONTAINER_OF(cel, struct evaluation, cel);
    const struct variable *variable =
        index < INPUT_COUNT
            ? NULL
            : &evaluation->question->policy->cel.variables.items[index - INPUT_COUNT];
    struct memo *memo = &evaluation->workings->memos[index];
    size_t stamp = stamp_for(evaluation, variable ? variable->expression->inputs : 1U << index);

    if (memo->stamp == stamp)
        return memo->value;
    struct cel_value value =
        variable ? value_of_variable(evaluation, variable) : value_of_input(evaluation, index);
    if (!budget_is_spent(&evaluation->run->budget) &&
        (variable ? is_conclusive(evaluation) : !cel_is_error(value)))
        *memo = (struct memo){stamp, value};
    return value;
}

static ptrdiff_t least(ptrdiff_t a, ptrdiff_t b)
{
    return a < b ? a : b;
}

static ptrdiff_t first_steps_left(const struct budget *budget, ptrdiff_t spent)
{
    return least(FIRST_STEPS_OF_AN_EXPRESSION - least(spent, FIRST_STEPS_OF_AN_EXPRESSION),
                 reserve_left(budget, RESERVE_OF_FIRST_STEPS));
}

static struct evaluation begin(struct run *run, const struct question *question)
{
    struct workings *workings = workings_of(run, question->policy);
    ptrdiff_t spent = workings->spent[question->expression->number];
    ptrdiff_t allowance = least(BUDGET_FOR_AN_EXPRESSION - spent,
                                first_steps_left(&run->budget, spent) +
                                    reserve_left(&run->budget, RESERVE_OF_FURTHER_STEPS));

    workings->evaluations++;
    if (!budget_spend(&run->budget, SETUP_STEPS))
        allowance = 0;
    return (struct evaluation){{run->arena, allowance, .variable = look_up},
                               run,
                               question,
                               workings,
                               .allowance = allowance};
}

static void pay(const struct evaluation *evaluation)
{
    struct budget *budget = &evaluation->run->budget;
    ptrdiff_t *spent = &evaluation->workings->spent[evaluation->question->expression->number];
    ptrdiff_t steps =
        least(evaluation->allowance, evaluation->allowance - evaluation->cel.steps_left);
    ptrdiff_t first = least(steps, first_steps_left(budget, *spent));

    reserve_spend(budget, RESERVE_OF_FIRST_STEPS, (size_t)first);
    reserve_spend(budget, RESERVE_OF_FURTHER_STEPS, (size_t)(steps - first));
    *spent += steps;
}

static const struct note *failure(struct run *run, const struct question *question,
                                  enum reason reason, const char *what, struct text cause)
{
    const struct subject *subject = &question->subject;
    const struct slice *part = subject->container ?: subject->volume;
    const char *where = "";

    if (part)
        where = arena_printf(run->arena, ", for %s \"%.*s\"",
                             subject->container ? "container" : "volume",
                             NAME_ARGS(slice_get_string(part, "name")))
                    .data;
    return run_conflict(run, reason, "%s%s: %s%.*s", question->expression->field.data, where, what,
                        TEXT_ARGS(cause));
}

const struct note *bad_result(struct run *run, const struct question *question, const char *fault)
{
    return failure(run, question, REASON_EXPRESSION_FAILED, "bad result: ", text_of(fault));
}

/* NULL if the value stands. */
static const struct note *conclude(struct evaluation *evaluation, struct cel_value value)
{
    struct run *run = evaluation->run;
    const struct input_value *missing = &evaluation->missing;

    pay(evaluation);
    if (budget_is_spent(&run->budget))
        return &over_budget;
    if (evaluation->cel.has_met_unknown)
        return failure(run, evaluation->question, REASON_COMPUTED, "", text_of(LOST_VALUE));
    if (!cel_is_error(value))
        return NULL;
    if (missing->problem.data)
        return failure(run, evaluation->question, missing->reason, "", missing->problem);
    return failure(run, evaluation->question, REASON_EXPRESSION_FAILED, "",
                   cel_error_message(&evaluation->cel, value));
}

struct computed compute_condition(struct run *run, const struct question *question)
{
    struct evaluation evaluation = begin(run, question);
    struct cel_value value = cel_evaluate(&evaluation.cel, question->expression->program);
    const struct note *why = conclude(&evaluation, value);

    if (!why && !cel_is_bool(value))
        why = bad_result(run, question, "must be true or false");
    return (struct computed){why, .holds = !why && cel_is_true(value)};
}

/* A collection is checked against the schema, and a list's entries against each other. */
static size_t steps_to_check(const struct slice *result, size_t size)
{
    size_t entries = result->type == SLICE_ARRAY ? slice_count(result) : 0;

    if (!slice_is_collection(result))
        return size / 2;
    return 3 * size + (entries <= POLICY_MOST_ITEMS ? entries * entries / 2 : 0);
}

static struct computed compute_with_trust(struct run *run, const struct question *question)
{
    struct evaluation evaluation = begin(run, question);
    struct cel_value value = cel_evaluate(&evaluation.cel, question->expression->program);
    struct computed result = {0};
    size_t size = cel_to_json(&evaluation.cel, &value, CEL_JSON_DATA, &result.json) && result.json
                      ? slice_size(result.json)
                      : 0;

    if (size && size <= FRAGMENT_MOST_BYTES &&
        !cel_spend(&evaluation.cel, steps_to_check(result.json, size)))
        value = cel_over_budget();
    result.failure = conclude(&evaluation, value);
    if (!result.failure && size > FRAGMENT_MOST_BYTES)
        result.failure = bad_result(run, question, "must take at most 64 KiB as JSON");
    return result;
}

/* A record that says that an input is lost mustn't keep a value from `request` away. */
struct computed compute_value(struct run *run, const struct question *question)
{
    struct computed result = compute_with_trust(run, question);
    struct question by_proof = *question;

    if (!result.failure || !has_input(question->expression->inputs, INPUT_REQUEST) ||
        !run->authors_specs[TRUST_PROOF])
        return result;
    by_proof.trust = TRUST_PROOF;
    return compute_with_trust(run, &by_proof);
}

bool compute_to_show(struct run *run, const struct question *question, struct slice **json,
                     struct error **error)
{
    struct evaluation evaluation = begin(run, question);

    evaluation.cel.quotes_values = true;
    struct cel_value value = cel_evaluate(&evaluation.cel, question->expression->program);
    return cel_to_json(&evaluation.cel, &value, CEL_JSON_SHOWN, json) ||
           error_set(error, "%.*s", TEXT_ARGS(cel_error_message(&evaluation.cel, value)));
}

struct computed test_rules_condition(struct run *run, const struct rule *rule,
                                     const struct expression *when, struct subject subject)
{
    struct question question = {rule->policy, when, subject, TRUST_RECORD};
    struct computed answer = compute_condition(run, &question);

    if (answer.holds || !rule_ignores_the_record(rule) || is_tenants(rule->policy) ||
        !run->authors_specs[TRUST_PROOF])
        return answer;
    question.trust = TRUST_PROOF;
    return compute_condition(run, &question).holds
               ? (struct computed){.holds = true, .doubts_record = true}
               : answer;
}

static void add_on_one_line(struct buffer *out, struct text source)
{
    for (struct text line; text_split(&source, '\n', &line);)
        if (text_trim(line).length)
            buffer_printf(out, " %.*s", TEXT_ARGS(text_trim(line)));
}

struct text describe_expression(struct run *run, const struct policy *policy,
                                const struct expression *expression)
{
    AUTO(buffer) out = {0};

    add_on_one_line(&out, expression->source);
    for (size_t i = policy->cel.variables.count; i-- && out.length <= LONGEST_DESCRIPTION;) {
        const struct variable *variable = &policy->cel.variables.items[i];
        if (!(expression->variables >> i & 1))
            continue;
        buffer_printf(&out, "; %s is", variable->name.data);
        add_on_one_line(&out, variable->expression->source);
    }
    struct text shown = text_truncate(buffer_text(&out), LONGEST_DESCRIPTION);
    return arena_printf(run->arena, "%.*s%s", TEXT_ARGS(text_trim(shown)),
                        shown.length < out.length ? "..." : "");
}

void explain_condition(const struct turn *turn, const struct note *failure)
{
    const struct rule *rule = turn->rule;

    if (failure)
        turn_note(turn, REASON_NO_MATCH, "%s", failure->detail.data);
    else if (turn->run->engine->explain)
        turn_note(turn, REASON_NO_MATCH, "when is false: %s",
                  describe_expression(turn->run, rule->policy, rule->when).data);
}

void explain_origin(const struct turn *turn, const struct expression *value)
{
    if (turn->run->engine->explain)
        turn_note(turn, REASON_COMPUTED, "%s comes from %s", value->field.data,
                  describe_expression(turn->run, turn->rule->policy, value).data);
}
