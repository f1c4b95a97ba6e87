/* What a name stands for: a macro's variable, one of the context's, or a type. */
#include "base/spelling.h"
#include "base/utf8.h"
#include "cel/checker.h"
#include "cel/functions/table.h"

struct names {
    VECTOR_FIELDS(const char *);
};

static struct text global_name(const struct cel_node *node)
{
    struct text name = node->name;

    take_prefix(&name, ".");
    return name;
}

/* The innermost of that name, or NULL. */
static const struct cel_field *find_local(const struct cel_checker *checker, struct text name)
{
    for (size_t i = checker->local_count; i--;)
        if (text_is(name, checker->locals[i].name))
            return &checker->locals[i];
    return NULL;
}

/* The kind, or -1. */
static int find_type(struct text name)
{
    for (int kind = CEL_NULL; kind <= CEL_TYPE; kind++)
        if (text_is(name, cel_kind_name((enum cel_kind)kind)))
            return kind;
    return -1;
}

/* What follows `family` and a dot in the variable's name. Absent if it doesn't start so. */
static struct text name_within(const struct cel_variable *variable, struct text family)
{
    struct text rest = text_of(variable->name), first;

    return text_split(&rest, '.', &first) && text_equal(first, family) ? rest : NO_TEXT;
}

/* `member` is absent for a name of one part. */
static const struct cel_variable *find_variable(const struct cel_checker *checker, struct text name,
                                                struct text member)
{
    for (size_t i = 0; i < checker->context->variable_count; i++) {
        const struct cel_variable *variable = &checker->context->variables[i];
        if (member.data ? text_equal(name_within(variable, name), member)
                        : text_is(name, variable->name))
            return variable;
    }
    return NULL;
}

/* The first variable whose name starts with this one and a dot, or NULL. */
static const struct cel_variable *find_family(const struct cel_checker *checker, struct text name)
{
    for (size_t i = 0; i < checker->context->variable_count; i++)
        if (name_within(&checker->context->variables[i], name).data)
            return &checker->context->variables[i];
    return NULL;
}

static bool is_family(const struct cel_checker *checker, const struct cel_node *node)
{
    return node->kind == CEL_NODE_NAME && !find_local(checker, node->name) &&
           !find_variable(checker, global_name(node), NO_TEXT) &&
           find_family(checker, global_name(node));
}

bool cel_is_a_name(const struct cel_checker *checker, const struct cel_node *node)
{
    return node->kind == CEL_NODE_NAME || (node->is_field && is_family(checker, node->operands[0]));
}

bool cel_is_unknown_name(const struct cel_checker *checker, const struct cel_node *node)
{
    return node->kind == CEL_NODE_NAME && !find_local(checker, node->name) &&
           !find_variable(checker, global_name(node), NO_TEXT) &&
           !find_family(checker, global_name(node)) && find_type(global_name(node)) < 0;
}

static void add_name(struct cel_checker *checker, struct names *names, struct text name)
{
    if (name.length && (!names->count || !text_is(name, names->items[names->count - 1])))
        VECTOR_PUSH(checker->scratch, names, arena_copy(checker->scratch, name).data);
}

/* Those that can be used here: the members of a family, or if that is absent all first parts. */
static const char *const *usable_names(struct cel_checker *checker, struct text family)
{
    struct names names = {0};

    for (size_t i = 0; !family.data && i < checker->local_count; i++)
        add_name(checker, &names, text_of(checker->locals[i].name));
    for (size_t i = 0; i < checker->context->variable_count; i++) {
        const struct cel_variable *variable = &checker->context->variables[i];
        struct text rest = text_of(variable->name), first;
        if (!variable->refusal && text_split(&rest, '.', &first))
            add_name(checker, &names, family.data ? name_within(variable, family) : first);
    }
    VECTOR_PUSH(checker->scratch, &names, NULL);
    return names.items;
}

static bool refuse_variable(struct cel_checker *checker, struct cel_position position,
                            const struct cel_variable *variable)
{
    return cel_refuse(checker->error, position, "%s %s",
                      quoted(checker->scratch, text_of(variable->name)), variable->refusal);
}

static bool refuse_name(struct cel_checker *checker, const struct cel_node *node)
{
    struct text name = global_name(node);
    const char *const *names = usable_names(checker, NO_TEXT);
    const char *shown = quoted(checker->scratch, name);
    const char *literal = name_mistyped(NAMES("true", "false", "null"), name);
    const struct cel_variable *member = find_family(checker, name);

    if (member)
        return cel_refuse(checker->error, node->position, "%s needs a name after it, as in %s",
                          shown, quoted(checker->scratch, text_of(member->name)));
    if (cel_is_left_out(name))
        return cel_refuse(checker->error, node->position, "%s isn't offered here", shown);
    if (literal || name_resembling(names, name))
        return cel_refuse(checker->error, node->position, "no variable %s; did you mean \"%s\"?",
                          shown, literal ? literal : name_resembling(names, name));
    return cel_refuse(checker->error, node->position, "no variable %s; %s%sa string needs quotes",
                      shown, spelling_advice(checker->scratch, names, name),
                      names[0] ? ", and " : "");
}

static bool use_variable(struct cel_checker *checker, struct cel_node *node,
                         const struct cel_variable *variable)
{
    if (variable->refusal)
        return refuse_variable(checker, node->position, variable);
    node->kind = CEL_NODE_VARIABLE;
    node->count = 0;
    node->index = (size_t)(variable - checker->context->variables);
    node->type = variable->type;
    return true;
}

static bool refuse_member(struct cel_checker *checker, const struct cel_node *node,
                          struct text family, struct text member)
{
    const char *const *names = usable_names(checker, family);
    struct text name = arena_printf(checker->scratch, "%s.%s", family.data, member.data);

    return cel_refuse(checker->error, node->position, "no variable %s%s%s",
                      quoted(checker->scratch, name), names[0] ? "; " : "",
                      spelling_advice(checker->scratch, names, member));
}

static bool check_qualified(struct cel_checker *checker, struct cel_node *node)
{
    struct text family = global_name(node->operands[0]),
                member = cel_text(node->operands[1]->constant);
    const struct cel_variable *variable = find_variable(checker, family, member);

    if (!variable)
        return refuse_member(checker, node, family, member);
    node->position = node->operands[0]->position;
    if (!variable->refusal && (node->kind == CEL_NODE_HAS || node->is_optional))
        return cel_refuse(checker->error, node->position,
                          "%s is always there, so it takes neither has() nor .?",
                          quoted(checker->scratch, text_of(variable->name)));
    return use_variable(checker, node, variable);
}

bool cel_check_name(struct cel_checker *checker, struct cel_node *node)
{
    if (node->kind != CEL_NODE_NAME)
        return check_qualified(checker, node);
    const struct cel_field *local = find_local(checker, node->name);
    if (local) {
        node->kind = CEL_NODE_LOCAL;
        node->index = (size_t)(local - checker->locals);
        node->type = local->type;
        return true;
    }
    const struct cel_variable *variable = find_variable(checker, global_name(node), NO_TEXT);
    if (variable)
        return use_variable(checker, node, variable);
    int kind = find_type(global_name(node));
    if (kind < 0)
        return refuse_name(checker, node);
    node->kind = CEL_NODE_LITERAL;
    node->is_constant = true;
    node->constant = cel_type_value((enum cel_kind)kind);
    node->type = &cel_type_type;
    return true;
}
