#include "cel/parser.h"

#include "base/names.h"
#include "base/spelling.h"
#include "cel/failure.h"
#include "cel/lexer.h"
#include "cel/macros.h"
#include "cel/number.h"

struct parser {
    struct arena *arena, *scratch;
    const struct cel_token *next;
    unsigned depth;
    struct error **error;
};

struct nodes {
    VECTOR_FIELDS(struct cel_node *);
};

/* From the loosest to the tightest. All bind to the left. */
static const struct level {
    enum cel_node_kind kind;
    const char *const *operators;
} levels[] = {
    {CEL_NODE_OR, NAMES("||")},
    {CEL_NODE_AND, NAMES("&&")},
    {CEL_NODE_CALL, NAMES("==", "!=", "<", "<=", ">", ">=", "in")},
    {CEL_NODE_CALL, NAMES("+", "-")},
    {CEL_NODE_CALL, NAMES("*", "/", "%")},
};

static const char *const reserved_words[] = {
    "as",  "break", "const",   "continue",  "else",   "for", "function", "if",    "import",
    "let", "loop",  "package", "namespace", "return", "var", "void",     "while", NULL};

static struct cel_node *parse_expression(struct parser *parser);

static bool is_symbol(const struct cel_token *token, const char *symbol)
{
    return token->kind == CEL_TOKEN_SYMBOL && text_is(token->text, symbol);
}

static bool take(struct parser *parser, const char *symbol)
{
    bool is_next = is_symbol(parser->next, symbol);

    parser->next += is_next;
    return is_next;
}

static struct cel_node *unexpected(struct parser *parser, const char *wanted)
{
    const struct cel_token *token = parser->next;
    int word = name_index(NAMES("and", "or"), token->text);

    if (token->kind == CEL_TOKEN_END)
        cel_refuse(parser->error, token->position, "expected %s, but the expression ends", wanted);
    else if (token->kind == CEL_TOKEN_WORD && word >= 0)
        cel_refuse(parser->error, token->position, "unexpected %s; did you mean \"%s\"?",
                   quoted(parser->scratch, token->text), word ? "||" : "&&");
    else
        cel_refuse(parser->error, token->position, "expected %s, but found %s", wanted,
                   token->literal.kind == CEL_STRING ? "a string"
                                                     : quoted(parser->scratch, token->text));
    return NULL;
}

static bool expect(struct parser *parser, const char *symbol)
{
    return take(parser, symbol) || unexpected(parser, quoted(parser->scratch, text_of(symbol)));
}

static struct cel_node *too_deep(struct parser *parser, struct cel_position position)
{
    cel_refuse(parser->error, position, "the expression nests more than %d levels deep",
               CEL_DEEPEST_SYNTAX);
    return NULL;
}

/* NULL if any operand is, which has then been reported. */
static struct cel_node *new_node(struct parser *parser, struct cel_node node,
                                 struct cel_node *const *operands, size_t count)
{
    node.operands = arena_allocate(parser->arena, count * sizeof(*operands));
    node.count = count;
    node.name = arena_copy(parser->arena, node.name);
    for (size_t i = 0; i < count; i++) {
        if (!operands[i])
            return NULL;
        node.operands[i] = operands[i];
        if (operands[i]->height > node.height)
            node.height = operands[i]->height;
    }
    if (++node.height > CEL_DEEPEST_SYNTAX)
        return too_deep(parser, node.position);
    return arena_duplicate(parser->arena, &node, sizeof(node));
}

static struct cel_node *new_literal(struct parser *parser, struct cel_position position,
                                    struct cel_value value)
{
    return new_node(parser,
                    (struct cel_node){CEL_NODE_LITERAL, .position = position, .is_constant = true,
                                      .constant = value},
                    NULL, 0);
}

static struct cel_node operator_at(const struct cel_token *token, enum cel_node_kind kind)
{
    return (struct cel_node){kind, CEL_OPERATOR, .position = token->position, .name = token->text};
}

static bool push(struct parser *parser, struct nodes *nodes, struct cel_node *node)
{
    return *VECTOR_PUSH(parser->scratch, nodes, node);
}

/* The sign belongs to the literal, or the least int couldn't be written. */
static bool starts_negative_number(const struct cel_token *token)
{
    return is_symbol(token, "-") &&
           (token[1].literal.kind == CEL_INT || token[1].literal.kind == CEL_DOUBLE);
}

static struct cel_node *parse_literal(struct parser *parser)
{
    struct cel_position position = parser->next->position;
    bool is_negative = take(parser, "-");
    struct cel_value value = parser->next++->literal;

    if (value.kind == CEL_DOUBLE && is_negative)
        value.real = -value.real;
    if (value.kind == CEL_INT && !cel_signed(value.natural, is_negative, &value.integer)) {
        cel_refuse(parser->error, position, "the number is too large for an int");
        return NULL;
    }
    return new_literal(parser, position, value);
}

static bool parse_entry(struct parser *parser, enum cel_node_kind kind, struct nodes *operands)
{
    bool may_be_absent = take(parser, "?");

    if (kind == CEL_NODE_MAP &&
        !(push(parser, operands, parse_expression(parser)) && expect(parser, ":")))
        return false;
    struct cel_node *value = parse_expression(parser);
    if (value)
        value->may_be_absent = may_be_absent;
    return push(parser, operands, value);
}

/* After the opening bracket. A comma may precede the closing one. */
static struct cel_node *parse_collection(struct parser *parser, enum cel_node_kind kind)
{
    struct cel_node node = {kind, .position = parser->next[-1].position};
    const char *closing = kind == CEL_NODE_LIST ? "]" : "}";
    struct nodes operands = {0};

    if (!take(parser, ","))
        while (!is_symbol(parser->next, closing)) {
            if (!parse_entry(parser, kind, &operands))
                return NULL;
            if (!take(parser, ","))
                break;
        }
    if (!take(parser, closing))
        return unexpected(parser, kind == CEL_NODE_LIST ? "\",\" or \"]\"" : "\",\" or \"}\"");
    return new_node(parser, node, operands.items, operands.count);
}

/* After the opening parenthesis. `receiver` is NULL for a function. */
static struct cel_node *parse_call(struct parser *parser, const struct cel_token *name,
                                   struct cel_node *receiver)
{
    struct cel_node node = {CEL_NODE_CALL, receiver ? CEL_METHOD : CEL_FUNCTION,
                            .position = name->position, .name = name->text};
    struct nodes operands = {0};

    if (receiver)
        push(parser, &operands, receiver);
    if (!is_symbol(parser->next, ")"))
        do
            if (!push(parser, &operands, parse_expression(parser)))
                return NULL;
        while (take(parser, ","));
    if (!take(parser, ")"))
        return unexpected(parser, "\",\" or \")\"");
    struct cel_node *call = new_node(parser, node, operands.items, operands.count);
    return call && cel_expand_macro(parser->arena, call, parser->error) ? call : NULL;
}

/* A dot before a name skips the variables of macros. It stays in the name. */
static struct cel_node *parse_name(struct parser *parser)
{
    bool has_dot = take(parser, ".");
    const struct cel_token *word = parser->next;
    struct cel_node node = {CEL_NODE_NAME, .position = word->position, .name = word->text};

    if (word->kind != CEL_TOKEN_WORD)
        return unexpected(parser, has_dot ? "a name" : "a value");
    if (name_index(reserved_words, word->text) >= 0) {
        cel_refuse(parser->error, word->position, "%s is a reserved word, and can't be a name%s",
                   quoted(parser->scratch, word->text),
                   text_is(word->text, "if")          ? "; a choice is written as CONDITION ? A : B"
                   : text_is(word->text, "namespace") ? "; did you mean \"namespaceObject\"?"
                                                      : "");
        return NULL;
    }
    parser->next++;
    if (take(parser, "("))
        return parse_call(parser, word, NULL);
    if (has_dot)
        node.name = arena_printf(parser->scratch, ".%.*s", TEXT_ARGS(word->text));
    return new_node(parser, node, NULL, 0);
}

static struct cel_node *parse_primary(struct parser *parser)
{
    if (parser->next->kind == CEL_TOKEN_LITERAL || starts_negative_number(parser->next))
        return parse_literal(parser);
    if (take(parser, "["))
        return parse_collection(parser, CEL_NODE_LIST);
    if (take(parser, "{"))
        return parse_collection(parser, CEL_NODE_MAP);
    if (!take(parser, "("))
        return parse_name(parser);
    struct cel_node *inner = parse_expression(parser);
    return inner && expect(parser, ")") ? inner : NULL;
}

/* After the dot. */
static struct cel_node *parse_field(struct parser *parser, struct cel_node *holder)
{
    struct cel_node node = {CEL_NODE_ACCESS, .is_field = true, .is_optional = take(parser, "?")};
    const struct cel_token *name = parser->next;

    if (name->kind != CEL_TOKEN_WORD && name->kind != CEL_TOKEN_QUOTED_FIELD)
        return unexpected(parser, "the name of a field");
    parser->next++;
    if (name->kind == CEL_TOKEN_WORD && !node.is_optional && take(parser, "("))
        return parse_call(parser, name, holder);
    node.position = name->position;
    struct cel_node *key =
        new_literal(parser, name->position, cel_string(arena_copy(parser->arena, name->text)));
    return new_node(parser, node, (struct cel_node *[]){holder, key}, 2);
}

/* After the bracket. */
static struct cel_node *parse_index(struct parser *parser, struct cel_node *holder)
{
    struct cel_node node = {CEL_NODE_ACCESS, .position = parser->next[-1].position};

    node.is_optional = take(parser, "?");
    struct cel_node *key = parse_expression(parser);
    return key && expect(parser, "]")
               ? new_node(parser, node, (struct cel_node *[]){holder, key}, 2)
               : NULL;
}

static struct cel_node *refuse_message(struct parser *parser)
{
    const struct cel_token *name = parser->next - 1;

    cel_refuse(parser->error, name->position,
               "messages such as %.*s{...} aren't offered; write a map, as in {\"name\": \"x\"}",
               NAME_ARGS(name->text));
    return NULL;
}

static struct cel_node *parse_member(struct parser *parser)
{
    struct cel_node *node = parse_primary(parser);

    while (node)
        if (take(parser, "."))
            node = parse_field(parser, node);
        else if (take(parser, "["))
            node = parse_index(parser, node);
        else if (is_symbol(parser->next, "{") && parser->next[-1].kind == CEL_TOKEN_WORD)
            return refuse_message(parser);
        else
            break;
    return node;
}

/* As in Kubernetes, pairs of a sign cancel, whatever follows. */
static struct cel_node *parse_unary(struct parser *parser)
{
    const struct cel_token *first = parser->next;
    const char *sign = is_symbol(first, "!") ? "!" : "-";
    bool is_odd = false;

    while (!starts_negative_number(first) && take(parser, sign))
        is_odd = !is_odd;
    struct cel_node *operand = parse_member(parser);
    return is_odd ? new_node(parser, operator_at(first, CEL_NODE_CALL), &operand, 1) : operand;
}

static bool take_operator(struct parser *parser, const struct level *level)
{
    bool is_next = parser->next->kind == CEL_TOKEN_SYMBOL &&
                   name_index(level->operators, parser->next->text) >= 0;

    parser->next += is_next;
    return is_next;
}

static struct cel_node *parse_level(struct parser *parser, const struct level *level);

/* A run of && or of || is one node, so that a long one isn't deep. */
static struct cel_node *parse_run(struct parser *parser, const struct level *level,
                                  struct cel_node *first)
{
    struct cel_node node = operator_at(parser->next - 1, level->kind);
    struct nodes operands = {0};

    push(parser, &operands, first);
    do
        if (!push(parser, &operands, parse_level(parser, level + 1)))
            return NULL;
    while (take_operator(parser, level));
    return new_node(parser, node, operands.items, operands.count);
}

static struct cel_node *parse_level(struct parser *parser, const struct level *level)
{
    if (level == levels + COUNT_OF(levels))
        return parse_unary(parser);
    struct cel_node *left = parse_level(parser, level + 1);
    while (left && take_operator(parser, level)) {
        if (level->kind != CEL_NODE_CALL)
            return parse_run(parser, level, left);
        struct cel_node node = operator_at(parser->next - 1, CEL_NODE_CALL);
        left =
            new_node(parser, node, (struct cel_node *[]){left, parse_level(parser, level + 1)}, 2);
    }
    return left;
}

static struct cel_node *parse_conditional(struct parser *parser)
{
    struct cel_node *operands[3] = {parse_level(parser, levels)};

    if (!operands[0] || !take(parser, "?"))
        return operands[0];
    struct cel_node node = operator_at(parser->next - 1, CEL_NODE_CONDITIONAL);
    operands[1] = parse_level(parser, levels);
    if (operands[1] && expect(parser, ":"))
        operands[2] = parse_expression(parser);
    return new_node(parser, node, operands, COUNT_OF(operands));
}

static struct cel_node *parse_expression(struct parser *parser)
{
    if (parser->depth == CEL_DEEPEST_SYNTAX)
        return too_deep(parser, parser->next->position);
    parser->depth++;
    struct cel_node *node = parse_conditional(parser);
    parser->depth--;
    return node;
}

struct cel_node *cel_parse(struct arena *arena, struct text source, struct error **error)
{
    AUTO(arena) scratch = {0};
    struct cel_tokens tokens = {0};

    if (!cel_tokenize(arena, &scratch, source, &tokens, error))
        return NULL;
    struct parser parser = {arena, &scratch, tokens.items, .error = error};
    struct cel_node *root = parse_expression(&parser);
    return root && parser.next->kind != CEL_TOKEN_END ? unexpected(&parser, "an operator") : root;
}
