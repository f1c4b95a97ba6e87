#include "json/subset.h"
#include "json/draft.h"

/* A look-up goes through them all. */
enum {
    MOST_MEMBERS = 64
};

static struct subset *find_member(const struct subset *subset, struct text name)
{
    struct subset *member = subset->first;

    while (member && !text_equal(member->name, name))
        member = member->next;
    return member;
}

struct subset *subset_add(struct arena *arena, struct subset *subset, struct text name)
{
    struct subset *member = find_member(subset, name);

    if (member)
        return member;
    member = ARENA_NEW(arena, subset);
    *member = (struct subset){name, .next = subset->first};
    return subset->first = member;
}

const struct subset *subset_member(const struct subset *subset, struct text name)
{
    return !subset || subset->is_whole ? subset : find_member(subset, name);
}

const struct subset *subset_at(const struct subset *subset, const char *path)
{
    struct text rest = text_of(path), name;

    while (subset && text_split(&rest, '.', &name))
        subset = subset_member(subset, name);
    return subset;
}

static size_t count_members(const struct subset *subset)
{
    size_t count = 0;

    for (subset = subset->first; subset; subset = subset->next)
        count++;
    return count;
}

size_t subset_size(const struct subset *subset)
{
    size_t size = subset != NULL;

    for (subset = subset ? subset->first : NULL; subset; subset = subset->next)
        size += subset_size(subset);
    return size;
}

void subset_merge(struct arena *arena, struct subset **subset, const struct subset *other)
{
    if (!other)
        return;
    if (!*subset)
        *subset = ARENA_NEW(arena, subset);
    (*subset)->is_whole |= other->is_whole;
    for (other = other->first; other && !(*subset)->is_whole; other = other->next) {
        struct subset *member = subset_add(arena, *subset, other->name);
        subset_merge(arena, &member, other);
    }
    (*subset)->is_whole |= count_members(*subset) > MOST_MEMBERS;
    if ((*subset)->is_whole)
        (*subset)->first = NULL;
}

struct subset *subset_clone(struct arena *arena, const struct subset *subset)
{
    struct subset *clone = subset ? ARENA_NEW(arena, subset) : NULL;

    if (!subset)
        return NULL;
    *clone = (struct subset){arena_copy(arena, subset->name), .is_whole = subset->is_whole};
    for (const struct subset *member = subset->first; member; member = member->next) {
        struct subset *own = subset_clone(arena, member);
        own->next = clone->first;
        clone->first = own;
    }
    return clone;
}

static bool includes(const struct subset *subset, const struct subset *part)
{
    if (!part || !subset || subset->is_whole || part->is_whole)
        return !part || (subset && subset->is_whole);
    for (part = part->first; part; part = part->next)
        if (!includes(find_member(subset, part->name), part))
            return false;
    return true;
}

bool subset_equal(const struct subset *a, const struct subset *b)
{
    return includes(a, b) && includes(b, a);
}

static const struct slice *outline_of(const struct subset *subset, const struct slice *value)
{
    static const struct slice empty[] = {
        [SLICE_ARRAY] = {.type = SLICE_ARRAY}, [SLICE_OBJECT] = {.type = SLICE_OBJECT}};

    return subset->is_whole || !slice_is_collection(value) ? value : &empty[value->type];
}

static void copy_items(struct draft *draft, struct slice *copy, const struct subset *subset,
                       const struct slice *value)
{
    if (subset->is_whole)
        return;
    SLICE_EACH(entry, value->type == SLICE_ARRAY ? value : NULL)
        copy_items(draft, draft_append(draft, copy, outline_of(subset, entry)), subset, entry);
    for (const struct subset *part = subset->first; part; part = part->next) {
        const struct slice *member = slice_member(value, part->name);
        if (member)
            copy_items(draft, draft_put(draft, copy, member->key, outline_of(part, member)), part,
                       member);
    }
}

struct slice *subset_copy(struct arena *arena, const struct subset *subset,
                          const struct slice *value)
{
    struct slice *copy = slice_copy(arena, outline_of(subset, value));

    copy_items(&(struct draft){.arena = arena}, copy, subset, value);
    return copy;
}
