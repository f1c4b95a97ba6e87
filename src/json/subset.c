#include "json/subset.h"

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
}
