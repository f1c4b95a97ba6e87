#include "cel/reads.h"

/* Past these a value is taken whole, which keeps the work linear in the expression. */
enum {
    MOST_PLACES = 6,
    MOST_MEMBERS = 64,
};

/* A part of a variable. A list and its items share a subset, and only the type tells them apart. */
struct place {
    struct subset *subset;
    const struct cel_type *type;
};

/* Those that a value may be, or be an optional of. What else it may be is accounted for already. */
struct places {
    size_t count;
    struct place at[MOST_PLACES];
};

struct reader {
    struct arena *arena;
    struct subset **variables;
    struct places locals[CEL_MOST_LOCALS];
};

static struct places places_of(struct reader *reader, const struct cel_node *node);

static struct places take_whole(struct places places)
{
    for (size_t i = 0; i < places.count; i++)
        places.at[i].subset->is_whole = true;
    return (struct places){0};
}

static struct places read_whole(struct reader *reader, const struct cel_node *node, size_t first)
{
    for (size_t i = first; i < node->count; i++)
        take_whole(places_of(reader, node->operands[i]));
    return (struct places){0};
}

static struct places either(struct places a, struct places b)
{
    if (a.count + b.count > MOST_PLACES)
        b = take_whole(b);
    for (size_t i = 0; i < b.count; i++)
        a.at[a.count++] = b.at[i];
    return a;
}

/* A subset has all of a list's items, but not all of a map's keys, so any other is taken whole. */
static struct places lists_among(struct places places)
{
    struct places lists = {0};

    for (size_t i = 0; i < places.count; i++)
        if (places.at[i].type->kind == CEL_LIST)
            lists.at[lists.count++] = places.at[i];
        else
            places.at[i].subset->is_whole = true;
    return lists;
}

static struct places items_of(struct places places)
{
    places = lists_among(places);
    for (size_t i = 0; i < places.count; i++)
        places.at[i].type = places.at[i].type->element;
    return places;
}

static bool is_full(const struct subset *subset)
{
    size_t count = 0;

    for (const struct subset *member = subset->first; member; member = member->next)
        count++;
    return count >= MOST_MEMBERS;
}

static struct places members_of(struct reader *reader, struct places holders, struct text name)
{
    struct places members = {0};

    for (size_t i = 0; i < holders.count; i++) {
        struct place holder = holders.at[i];
        if (is_full(holder.subset))
            holder.subset->is_whole = true;
        if (!holder.subset->is_whole)
            members.at[members.count++] = (struct place){
                subset_add(reader->arena, holder.subset, name), cel_member_type(holder.type, name)};
    }
    return members;
}

static struct places read_access(struct reader *reader, const struct cel_node *node)
{
    struct places holders = places_of(reader, node->operands[0]);
    const struct cel_node *key = node->operands[1];

    if (cel_node_is_text(key))
        return members_of(reader, holders, cel_text(key->constant));
    read_whole(reader, node, 1);
    return items_of(holders);
}

/* `"key" in x` asks only for that member, unless x may be a list. */
static void read_key_test(struct reader *reader, struct text key, struct places holders)
{
    for (size_t i = 0; i < holders.count; i++)
        if (!cel_type_has_keys(holders.at[i].type))
            holders.at[i].subset->is_whole = true;
    members_of(reader, holders, key);
}

static struct places read_call(struct reader *reader, const struct cel_node *node)
{
    struct cel_node *const *operands = node->operands;

    if (cel_node_calls(node, "dyn") || cel_node_calls(node, "value") ||
        cel_node_calls(node, "optional.of"))
        return places_of(reader, operands[0]);
    if (cel_node_calls(node, "first") || cel_node_calls(node, "last"))
        return items_of(places_of(reader, operands[0]));
    if (cel_node_calls(node, "+"))
        return lists_among(either(places_of(reader, operands[0]), places_of(reader, operands[1])));
    if (cel_node_calls(node, "hasValue"))
        places_of(reader, operands[0]);
    else if (cel_node_calls(node, "size"))
        lists_among(places_of(reader, operands[0]));
    else if (cel_node_calls(node, "in") && cel_node_is_text(operands[0]))
        read_key_test(reader, cel_text(operands[0]->constant), places_of(reader, operands[1]));
    else
        read_whole(reader, node, 0);
    return (struct places){0};
}

static struct places read_macro(struct reader *reader, const struct cel_node *node)
{
    struct places range = places_of(reader, node->operands[0]);
    struct places *locals = &reader->locals[node->index];
    enum cel_macro_kind kind = node->macro->kind;

    if (cel_macro_is_for_optionals(node->macro)) {
        locals[0] = range;
        return places_of(reader, cel_macro_body(node));
    }
    range = lists_among(range);
    locals[0] = (struct places){0};
    locals[node->macro->variable_count - 1] = items_of(range);
    read_whole(reader, node, 1);
    return kind == CEL_MACRO_FILTER || kind == CEL_MACRO_SORT_BY ? range : (struct places){0};
}

static struct places read_variable(struct reader *reader, const struct cel_node *node)
{
    struct subset **subset = &reader->variables[node->index];

    if (!*subset)
        *subset = ARENA_NEW(reader->arena, subset);
    return (struct places){1, {{*subset, node->type}}};
}

static struct places places_of(struct reader *reader, const struct cel_node *node)
{
    switch (node->kind) {
    case CEL_NODE_VARIABLE:
        return read_variable(reader, node);
    case CEL_NODE_LOCAL:
        return reader->locals[node->index];
    case CEL_NODE_ACCESS:
        return read_access(reader, node);
    case CEL_NODE_HAS:
        read_access(reader, node);
        return (struct places){0};
    case CEL_NODE_CALL:
        return read_call(reader, node);
    case CEL_NODE_CONDITIONAL:
        take_whole(places_of(reader, node->operands[0]));
        return either(places_of(reader, node->operands[1]), places_of(reader, node->operands[2]));
    case CEL_NODE_FALLBACK:
        return either(places_of(reader, node->operands[0]), places_of(reader, node->operands[1]));
    case CEL_NODE_MACRO:
        return read_macro(reader, node);
    default:
        return read_whole(reader, node, 0);
    }
}

struct subset **cel_reads(struct arena *arena, const struct cel_context *context,
                          const struct cel_node *root)
{
    size_t size = context->variable_count * sizeof(struct subset *);
    struct reader reader = {arena, .variables = arena_zeroed(arena, size)};

    take_whole(places_of(&reader, root));
    return reader.variables;
}
