#include "policy/compile/expression.h"

#include "policy/compile/recipe.h"
#include "policy/inputs.h"
#include "policy/scope.h"
#include "json/draft.h"

#include <ctype.h>

enum {
    STEPS_TO_MERGE_A_PATH = 8
};

_Static_assert(POLICY_MOST_RULES <= 64, "an expression's variables are the bits of a uint64_t");

static const char *input_refusal(struct arena *arena, enum input input, const char *subject)
{
    return arena_printf(arena, "%scan be used only %s", subject, inputs[input].where).data;
}

static const char *refusal_here(struct arena *arena, enum input input, unsigned available)
{
    return has_input(available, input) ? NULL : input_refusal(arena, input, "");
}

static const char *variable_refusal(struct arena *arena, const struct expression *expression,
                                    unsigned available)
{
    for (enum input input = 0; expression && input < INPUT_COUNT; input++)
        if (has_input(expression->inputs & ~available, input))
            return input_refusal(arena, input,
                                 arena_printf(arena, "reads %s, which ", inputs[input].name).data);
    return NULL;
}

/* The variables from `defined` on are known by name, only to say that they come too late. */
static struct cel_context context_of(struct field field, unsigned available, size_t defined)
{
    struct cel_of_policy *cel = &field.policy->cel;
    struct arena *arena = field.scratch;
    VECTOR(struct cel_variable) all = {0};

    cel->input_types = cel->input_types ?: input_types(&field.policy->arena);
    for (enum input input = 0; input < INPUT_COUNT; input++)
        VECTOR_PUSH(arena, &all,
                    (struct cel_variable){inputs[input].name, cel->input_types[input],
                                          .refusal = scope_refusal(field.policy, input)
                                                         ?: refusal_here(arena, input, available)});
    VECTOR_EACH(variable, &cel->variables) {
        const struct expression *own = variable->expression;
        bool is_defined = variable < cel->variables.items + defined;
        VECTOR_PUSH(arena, &all,
                    (struct cel_variable){variable->name.data,
                                          own ? own->program->type : &cel_dyn_type,
                                          is_defined ? variable_refusal(arena, own, available)
                                                     : "isn't defined yet: a variable can use "
                                                       "only those before it",
                                          own ? own->program->levels : 0});
    }
    return (struct cel_context){all.items, all.count, .steps_spent = &cel->steps};
}

static void find_reads(struct policy *policy, struct expression *expression)
{
    struct subset *const *direct = expression->program->reads;

    for (size_t i = 0; i < policy->cel.variables.count; i++) {
        const struct expression *used = policy->cel.variables.items[i].expression;
        if (!direct[INPUT_COUNT + i] || !used)
            continue;
        expression->variables |= used->variables | UINT64_C(1) << i;
        reads_merge(&policy->arena, &expression->reads, &used->reads);
        for (enum input input = 0; input < INPUT_COUNT; input++)
            policy->cel.steps += STEPS_TO_MERGE_A_PATH * subset_size(used->reads.of[input]);
    }
    for (enum input input = 0; input < INPUT_COUNT; input++) {
        subset_merge(&policy->arena, &expression->reads.of[input], direct[input]);
        expression->inputs |= expression->reads.of[input] ? 1U << input : 0;
    }
}

/* A note names its rule already. */
static struct text path_for_notes(struct text path)
{
    struct text rest = path, skipped;

    text_split(&rest, '.', &skipped);
    if (!text_starts_with(rest, text_of("match.")))
        text_split(&rest, '.', &skipped);
    return rest.data ? rest : path;
}

static const struct expression *compile(struct field field, const struct cel_context *context)
{
    struct policy *policy = field.policy;
    AUTO(error) *error = NULL;
    const struct cel_program *program =
        cel_compile(&policy->arena, field.value->string, context, &error);

    if (!program) {
        field_problem(field, "%s", error->message);
        return NULL;
    }
    struct expression *expression = ARENA_NEW(&policy->arena, expression);
    *expression = (struct expression){
        program, policy->cel.expressions.count, arena_copy(&policy->arena, field.value->string),
        .field = arena_copy(&policy->arena, path_for_notes(field.path))};
    find_reads(policy, expression);
    return *VECTOR_PUSH(&policy->arena, &policy->cel.expressions, expression);
}

/* All of a policy is compiled in one go, on the thread that answers reviews. */
static bool is_compilable(struct field field)
{
    struct cel_of_policy *cel = &field.policy->cel;

    if (!field_has_type(field, SLICE_STRING))
        return false;
    cel->bytes += field.value->string.length;
    field.path = text_of("spec");
    if (++cel->tried > POLICY_MOST_EXPRESSIONS || cel->bytes > POLICY_MOST_CEL_BYTES)
        field_problem(field, "has too much CEL; the limit is %d expressions, of %d bytes together",
                      POLICY_MOST_EXPRESSIONS, POLICY_MOST_CEL_BYTES);
    else if (cel->steps > POLICY_MOST_STEPS_TO_COMPILE)
        field_problem(field, "takes too much work to compile; use fewer or smaller regular "
                             "expressions, or variables that read fewer fields");
    else
        return true;
    return false;
}

const struct expression *compile_expression(struct field field, unsigned available,
                                            const struct cel_type *wanted)
{
    struct policy *policy = field.policy;

    if (!is_compilable(field))
        return NULL;
    struct cel_context context = context_of(field, available, policy->cel.variables.count);
    context.wanted = wanted;
    const struct expression *expression = compile(field, &context);
    if (expression)
        reads_merge(&policy->arena, &policy->needs.reads, &expression->reads);
    return expression;
}

const struct expression *compile_condition(struct field field, unsigned available)
{
    return compile_expression(field, available, &cel_bool_type);
}

struct policy *policy_of_expression(struct text source)
{
    AUTO(arena) scratch = {0};
    struct policy *policy = NEW(policy);

    policy->name = text_of("eval");
    compile_expression((struct field){policy, &scratch, DRAFT_STRING(source), text_of("")},
                       ALL_INPUTS, NULL);
    add_input_needs(policy);
    return policy;
}

static const char *variable_name_fault(struct text name)
{
    enum {
        LONGEST = 63
    };
    bool is_good = name.length && name.length <= LONGEST && !isdigit((unsigned char)name.data[0]);

    for (size_t i = 0; i < name.length; i++)
        is_good &= isalnum((unsigned char)name.data[i]) || name.data[i] == '_';
    if (name_index(NAMES("true", "false", "null", "in"), name) >= 0)
        return "is a word of CEL's own";
    return is_good ? NULL : "must be at most 63 letters, digits or '_', and not start with a digit";
}

static struct variable declare(const struct fields *all, const struct field *field)
{
    struct field name = field_member(*field, "name");

    if (field_object(*field, NAMES("name", "expression"))) {
        field_require(name);
        field_require(field_member(*field, "expression"));
        field_check_unique(all, field, "name");
    }
    struct text own = field_string(name, variable_name_fault);
    return (struct variable){
        .name = arena_printf(&field->policy->arena, "variables.%.*s", TEXT_ARGS(own))};
}

void compile_variables(struct field list)
{
    struct fields fields = field_list(list, POLICY_MOST_RULES);
    struct cel_of_policy *cel = &list.policy->cel;

    VECTOR_EACH(field, &fields)
        VECTOR_PUSH(&list.policy->arena, &cel->variables, declare(&fields, field));
    for (size_t i = 0; i < fields.count; i++) {
        struct field source = field_member(fields.items[i], "expression");
        if (!is_compilable(source))
            continue;
        const struct cel_context context = context_of(source, ALL_INPUTS, i);
        cel->variables.items[i].expression = compile(source, &context);
    }
}

struct expressions expressions_since(const struct policy *policy, size_t count)
{
    const struct expressions *all = &policy->cel.expressions;

    return all->count > count ? (struct expressions){all->items + count, all->count - count, 0}
                              : (struct expressions){0};
}

void recipe_add_expressions(struct buffer *recipe, const struct policy *policy,
                            struct expressions expressions)
{
    uint64_t used = 0;

    VECTOR_EACH(expression, &expressions) {
        recipe_add_text(recipe, (*expression)->field);
        recipe_add_text(recipe, text_trim((*expression)->source));
        used |= (*expression)->variables;
    }
    for (size_t i = 0; i < policy->cel.variables.count; i++) {
        const struct variable *variable = &policy->cel.variables.items[i];
        if (!(used >> i & 1))
            continue;
        recipe_add_text(recipe, variable->name);
        recipe_add_text(recipe, text_trim(variable->expression->source));
    }
}
