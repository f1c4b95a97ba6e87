/* From text to a program: parse, check, and see what it reads. */
#include "cel/checker.h"
#include "cel/parser.h"
#include "cel/reads.h"

enum {
    /* The stack between two programs: a frame, and whatever gives a variable. */
    LEVELS_FOR_A_PROGRAM = 8,
};

static unsigned levels_of(const struct cel_program *program, const struct cel_context *context)
{
    unsigned below = 0;

    for (size_t i = 0; i < context->variable_count; i++)
        if (program->reads[i] && context->variables[i].levels > below)
            below = context->variables[i].levels;
    return below + program->root->height + LEVELS_FOR_A_PROGRAM;
}

const struct cel_program *cel_compile(struct arena *arena, struct text source,
                                      const struct cel_context *context, struct error **error)
{
    AUTO(arena) scratch = {0};
    struct cel_checker checker = {arena, &scratch, context,
                                  .constants = {arena, CEL_STEPS_TO_COMPILE, .quotes_values = true},
                                  .error = error};
    struct cel_node *root = cel_parse(arena, source, error);
    bool is_good = root && cel_check(&checker, root) &&
                   (!context->wanted || cel_check_wanted(&checker, root, context->wanted));

    if (context->steps_spent)
        *context->steps_spent += (size_t)(CEL_STEPS_TO_COMPILE - checker.constants.steps_left);
    if (!is_good)
        return NULL;
    struct cel_program *program = ARENA_NEW(arena, cel_program);
    *program = (struct cel_program){root->type, cel_reads(arena, context, root), .root = root};
    program->levels = levels_of(program, context);
    if (program->levels <= CEL_DEEPEST_EVALUATION)
        return program;
    error_set(error, "with the variables that it uses, it nests more than %d levels deep",
              CEL_DEEPEST_EVALUATION);
    return NULL;
}
