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

/* Gives the newest policy one more gate. Its bit is 0 if there is no room. */
static struct gate new_gate(struct match_index *index)
{
    uint32_t policy = (uint32_t)index->gates.count - 1, *gates = &index->gates.items[policy];
    struct gate gate = {policy, *gates >> (MOST_GATES - 1) ? 0 : *gates + 1};

    *gates |= gate.bit;
    return gate;
}

static struct trie_node *ensure_trie(struct match_index *index, enum trait trait)
{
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

/* A test that only holds if one of the pod's texts starts in a certain way. */
struct lock {
    enum trait trait;
    struct text key;            /* of a label or an annotation; otherwise absent */
    const struct texts *starts; /* each up to its first `*`; with none, any value will do */
};

struct locks {
    VECTOR_FIELDS(struct lock);
};

static void add_globs(struct arena *arena, struct locks *locks, enum trait trait,
                      const struct texts *globs)
{
    if (globs->count)
        VECTOR_PUSH(arena, locks, (struct lock){trait, NO_TEXT, globs});
}

static void add_selector(struct arena *arena, struct locks *locks, enum trait trait,
                         const struct selector *selector)
{
    VECTOR_EACH(requirement, selector)
        if (requirement->comparison == SELECTOR_IN || requirement->comparison == SELECTOR_EXISTS)
            VECTOR_PUSH(arena, locks, (struct lock){trait, requirement->key, &requirement->values});
}

static struct locks locks_of(struct arena *arena, const struct match *match)
{
    struct locks locks = {0};

    add_globs(arena, &locks, TRAIT_NAMESPACE, &match->namespaces);
    add_globs(arena, &locks, TRAIT_NAME, &match->pod_names);
    add_globs(arena, &locks, TRAIT_SERVICE_ACCOUNT, &match->service_accounts);
    add_globs(arena, &locks, TRAIT_OWNER_KIND, &match->owner_kinds);
    add_globs(arena, &locks, TRAIT_IMAGE, &match->images);
    add_globs(arena, &locks, TRAIT_VOLUME_TYPE, &match->volume_types);
    add_selector(arena, &locks, TRAIT_LABEL, &match->pod_selector);
    add_selector(arena, &locks, TRAIT_ANNOTATION, &match->annotation_selector);
    add_selector(arena, &locks, TRAIT_NAMESPACE_LABEL, &match->namespace_selector);
    return locks;
}

static void file_lock(struct match_index *index, const struct lock *lock, struct gate gate)
{
    if (!gate.bit)
        return;
    struct trie_node *node = ensure_trie(index, lock->trait);
    if (lock->key.data)
        node = ensure_path(&index->arena, ensure_path(&index->arena, node, lock->key), SEPARATOR);
    if (!lock->starts->count)
        file_gate(index, node, NO_TEXT, gate);
    VECTOR_EACH(glob, lock->starts) {
        struct text rest = *glob, start = NO_TEXT;
        text_split(&rest, '*', &start);
        file_gate(index, node, start, gate);
    }
}

/* None if an entry has no lock, since any pod may then pass. */
static struct locks first_lock_of_each(struct arena *arena, const struct matches *entries)
{
    struct locks firsts = {0};

    VECTOR_EACH(entry, entries) {
        struct locks locks = locks_of(arena, entry);
        if (!locks.count)
            return (struct locks){0};
        VECTOR_PUSH(arena, &firsts, locks.items[0]);
    }
    return firsts;
}

void match_index_add(struct match_index *index, const struct match *match)
{
    AUTO(arena) scratch = {0};
    struct locks own = locks_of(&scratch, match);
    struct locks alternatives = first_lock_of_each(&scratch, &match->any_of);

    VECTOR_PUSH(&index->arena, &index->gates, 0);
    VECTOR_EACH(lock, &own)
        file_lock(index, lock, new_gate(index));
    struct gate shared = alternatives.count ? new_gate(index) : (struct gate){0};
    VECTOR_EACH(lock, &alternatives)
        file_lock(index, lock, shared);
}

void match_index_cleanup(struct match_index *index)
{
    arena_cleanup(&index->arena);
    *index = (struct match_index){0};
}

struct match_query match_query_begin(const struct match_index *index, struct arena *arena)
{
    size_t size = index->gates.count * sizeof(uint32_t);
    struct match_query query = {index, arena_allocate(arena, size),
                                arena_zeroed(arena, index->gated_nodes)};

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
