#include "policy/match_index.h"

/* Leaving out a gate, or the end of a start, only lets more policies through to their tests. */
enum {
    MOST_GATES = 32,
    LONGEST_START = 96
};

/* No key has this byte, so it can stand between a key and its value. */
static const struct text SEPARATOR = {"=", 1};

struct gate {
    uint32_t policy, bit;
};

struct trie_node {
    struct trie_node *first_child, *next;
    VECTOR(struct gate) gates; /* that a text which leads here opens */
    uint32_t number;           /* among the nodes that have gates */
    char byte;
};

static struct trie_node *find_child(const struct trie_node *node, char byte)
{
    struct trie_node *child = node->first_child;

    while (child && child->byte != byte)
        child = child->next;
    return child;
}

static struct trie_node *ensure_path(struct arena *arena, struct trie_node *node, struct text path)
{
    for (size_t i = 0; i < path.length; i++) {
        struct trie_node *child = find_child(node, path.data[i]);
        if (!child) {
            child = ARENA_NEW(arena, trie_node);
            *child = (struct trie_node){.next = node->first_child, .byte = path.data[i]};
            node->first_child = child;
        }
        node = child;
    }
    return node;
}

/* Gives the newest policy one more gate, and returns the trie to file it in. NULL if it is full. */
static struct trie_node *new_gate(struct match_index *index, enum trait trait, struct gate *gate)
{
    uint32_t policy = (uint32_t)index->gates.count - 1, *gates = &index->gates.items[policy];

    if (*gates >> (MOST_GATES - 1))
        return NULL;
    *gate = (struct gate){policy, *gates + 1};
    *gates |= gate->bit;
    if (!index->tries[trait])
        index->tries[trait] = ARENA_NEW(&index->arena, trie_node);
    return index->tries[trait];
}

static void file_gate(struct match_index *index, struct trie_node *node, struct text start,
                      struct gate gate)
{
    node = ensure_path(&index->arena, node, text_truncate(start, LONGEST_START));
    if (!node->gates.count)
        node->number = index->gated_nodes++;
    VECTOR_PUSH(&index->arena, &node->gates, gate);
}

static void add_globs(struct match_index *index, enum trait trait, const struct texts *globs)
{
    struct gate gate;
    struct trie_node *trie = globs->count ? new_gate(index, trait, &gate) : NULL;

    if (!trie)
        return;
    VECTOR_EACH(glob, globs) {
        struct text rest = *glob, start = NO_TEXT;
        text_split(&rest, '*', &start);
        file_gate(index, trie, start, gate);
    }
}

static void add_selector(struct match_index *index, enum trait trait,
                         const struct selector *selector)
{
    VECTOR_EACH(requirement, selector) {
        bool needs_key =
            requirement->comparison == SELECTOR_IN || requirement->comparison == SELECTOR_EXISTS;
        struct gate gate;
        struct trie_node *node = needs_key ? new_gate(index, trait, &gate) : NULL;
        if (!node)
            continue;
        node = ensure_path(&index->arena, node, requirement->key);
        node = ensure_path(&index->arena, node, SEPARATOR);
        if (requirement->comparison == SELECTOR_EXISTS)
            file_gate(index, node, NO_TEXT, gate);
        VECTOR_EACH(value, &requirement->values)
            file_gate(index, node, *value, gate);
    }
}

void match_index_add(struct match_index *index, const struct match *match)
{
    VECTOR_PUSH(&index->arena, &index->gates, 0);
    add_globs(index, TRAIT_NAMESPACE, &match->namespaces);
    add_globs(index, TRAIT_NAME, &match->pod_names);
    add_globs(index, TRAIT_OWNER_KIND, &match->owner_kinds);
    add_globs(index, TRAIT_IMAGE, &match->images);
    add_globs(index, TRAIT_VOLUME_TYPE, &match->volume_types);
    add_selector(index, TRAIT_LABEL, &match->pod_selector);
    add_selector(index, TRAIT_ANNOTATION, &match->annotation_selector);
    add_selector(index, TRAIT_NAMESPACE_LABEL, &match->namespace_selector);
}

void match_index_cleanup(struct match_index *index)
{
    arena_cleanup(&index->arena);
    *index = (struct match_index){0};
}

struct match_query match_query_begin(const struct match_index *index, struct arena *arena)
{
    size_t size = index->gates.count * sizeof(uint32_t);
    struct match_query query = {
        index, arena_allocate(arena, size),
        memset(arena_allocate(arena, index->gated_nodes), 0, index->gated_nodes)};

    if (size)
        memcpy(query.closed, index->gates.items, size);
    return query;
}

static void open_gates(struct match_query *query, const struct trie_node *node)
{
    if (!node->gates.count || query->visited[node->number])
        return;
    query->visited[node->number] = true;
    VECTOR_EACH(gate, &node->gates)
        query->closed[gate->policy] &= ~gate->bit;
}

/* Opens the gates along the path, and returns its end: NULL if the trie ends first. */
static const struct trie_node *walk(struct match_query *query, const struct trie_node *node,
                                    struct text path)
{
    for (size_t i = 0; node && i < path.length; i++) {
        node = find_child(node, path.data[i]);
        if (node)
            open_gates(query, node);
    }
    return node;
}

void match_query_add(struct match_query *query, enum trait trait, struct text text)
{
    const struct trie_node *trie = query->index->tries[trait];

    if (!trie)
        return;
    open_gates(query, trie);
    walk(query, trie, text);
}

void match_query_add_map(struct match_query *query, enum trait trait, const struct slice *keys)
{
    const struct trie_node *trie = query->index->tries[trait];

    SLICE_EACH(member, trie ? keys : NULL) {
        const struct trie_node *node = walk(query, trie, member->key);
        walk(query, walk(query, node, SEPARATOR), slice_string(member));
    }
}

static void open_all(struct match_query *query, const struct trie_node *node)
{
    for (; node; node = node->next) {
        open_gates(query, node);
        open_all(query, node->first_child);
    }
}

void match_query_waive(struct match_query *query, enum trait trait)
{
    open_all(query, query->index->tries[trait]);
}
