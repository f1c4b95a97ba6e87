/*
 * A variable is moved only if that resolves a reference and breaks none, so our output is in order
 * for every rule that looks at it again, and a cycle is left as it is.
 *
 * So with URL=$(AGENT) above HOST in the pod, a rule's AGENT=$(HOST) goes last, and URL stays
 * unresolved. $$(NAME) is no reference. A container that a rule adds keeps its `env` in the order
 * in which it was written. If a rule changes a pod whose author gave one of its variables the very
 * same value, that variable counts as the rule's.
 */
#include "engine/merge/variables.h"

#include "engine/replay/replay.h"
#include "pod/containers.h"
#include "pod/references.h"

enum {
    VISIT_STEPS = 2,
    USE_STEPS = 4,
    NEW_USE_STEPS = 16, /* more, for the first use of a name */
    NAME_STEPS = 8,     /* to file a name */
};

static const struct schema *const env_schema = &schemas[SCHEMA_Container_env];

/* One container's `env`, in one rule's turn. */
struct variables {
    const struct turn *turn;
    struct run *run;
    struct slice *list;
};

static struct text name_of(const struct slice *variable)
{
    return slice_get_string(variable, "name");
}

/* The value, paid for. It is absent once the budget is spent. */
static struct text read_value(struct run *run, const struct slice *variable)
{
    struct text value = slice_get_string(variable, "value");

    return budget_read(&run->budget, value.length) ? value : NO_TEXT;
}

static void *look_up(struct run *run, const struct hash_index *names, struct text name)
{
    return names->count && budget_spend(&run->budget, 2 + name.length / BYTES_READ_IN_A_STEP)
               ? hash_index_get(names, name)
               : NULL;
}

static void add_name(struct run *run, struct hash_index *names, struct text name)
{
    if (budget_spend(&run->budget, NAME_STEPS))
        *hash_index_slot(run->arena, names, name) = names;
}

static void add_references(struct run *run, struct hash_index *names, const struct slice *variable)
{
    REFERENCES_EACH(name, read_value(run, variable))
        add_name(run, names, name);
}

static bool refers_to(struct run *run, const struct slice *variable, struct text name)
{
    REFERENCES_EACH(each, read_value(run, variable))
        if (name.data && text_equal(each, name))
            return true;
    return false;
}

static bool refers_to_any(struct run *run, const struct slice *variable,
                          const struct hash_index *names)
{
    REFERENCES_EACH(name, names->count ? read_value(run, variable) : NO_TEXT)
        if (look_up(run, names, name))
            return true;
    return false;
}

static struct slices definitions(const struct variables *env, struct text name)
{
    return list_find(env->run->arena, &env->run->budget, env->list, env_schema, name);
}

static struct slice *first_definition(const struct variables *env, struct text name)
{
    struct slices found = definitions(env, name);

    return found.count ? found.items[0] : NULL;
}

static bool is_first_definition(const struct variables *env, const struct slice *variable)
{
    return first_definition(env, name_of(variable)) == variable;
}

/* NULL for a name that the pod repeats: its entries stay put, since each has its own readers. */
static struct slice *sole_definition(const struct variables *env, struct text name)
{
    struct slices found = definitions(env, name);

    return found.count == 1 ? found.items[0] : NULL;
}

/* Not every record lists entries, so all count that are as a rule of the record gives them. */
static bool is_ours(struct run *run, const struct slice *entry)
{
    const struct edit *won = journal_winner(&run->journal, entry);

    if (!won || won->kind == EDIT_KEEP)
        return false;
    return edit_changes(won) || (budget_spend(&run->budget, VISIT_STEPS) &&
                                 record_hash_of(&run->record, won->rule).data);
}

/* The first release never moved one. */
static void move_before(const struct variables *env, struct slice *variable, struct slice *before)
{
    struct run *run = env->run;
    size_t changes = run->journal.changes;

    journal_move(&run->journal, env->turn->rule, variable, before);
    run->corrections.edits += run->journal.changes - changes;
}

/* Moves one of ours behind those that it refers to, but never past a use of it. */
static void postpone(const struct variables *env, struct text name)
{
    struct run *run = env->run;
    struct slice *variable = sole_definition(env, name), *last_needed = NULL;
    struct hash_index needed = {0};

    if (!variable)
        return;
    add_references(run, &needed, variable);
    for (struct slice *later = variable; (later = slice_skip_removed(later->next));) {
        if (!budget_spend(&run->budget, VISIT_STEPS) || refers_to(run, later, name))
            break;
        if (look_up(run, &needed, name_of(later)) && is_first_definition(env, later))
            last_needed = later;
    }
    if (last_needed)
        move_before(env, variable, last_needed->next);
}

/* A variable on its way up the list, with all that it has met and can't do without. */
struct convoy {
    struct slices members;     /* the last in the list is first */
    struct hash_index needed;  /* what they refer to */
    struct hash_index authors; /* the names of those that aren't ours */
};

static void join(struct run *run, struct convoy *convoy, struct slice *variable)
{
    VECTOR_PUSH(run->arena, &convoy->members, variable);
    add_references(run, &convoy->needed, variable);
    if (!is_ours(run, variable))
        add_name(run, &convoy->authors, name_of(variable));
}

/* The entries from the first use of `variable` up to itself. */
static struct slices early_stretch(const struct variables *env, const struct slice *variable)
{
    struct slices stretch = {0};
    struct text name = name_of(variable);

    CHARGED_EACH(entry, env->list, &env->run->budget, 1) {
        if (entry == variable)
            break;
        if (stretch.count || refers_to(env->run, entry, name))
            VECTOR_PUSH(env->run->arena, &stretch, entry);
    }
    return stretch;
}

/*
 * Moves a variable ahead of the earliest use that it can reach, among ours or among the author's.
 * The author's own move only for one of ours, and only if they resolve each other as before.
 */
static void advance(const struct variables *env, struct text name, bool for_ours)
{
    struct run *run = env->run;
    struct slice *variable = sole_definition(env, name), *use = NULL;
    struct slices stretch = variable ? early_stretch(env, variable) : (struct slices){0};
    struct convoy convoy = {0};
    size_t moving = 0;

    if (stretch.count)
        join(run, &convoy, variable);
    while (stretch.count && budget_spend(&run->budget, VISIT_STEPS)) {
        struct slice *entry = stretch.items[--stretch.count];
        if (look_up(run, &convoy.needed, name_of(entry))) {
            if (!sole_definition(env, name_of(entry)))
                break;
            join(run, &convoy, entry);
            continue;
        }
        bool is_own = is_ours(run, entry);
        if (!is_own && refers_to_any(run, entry, &convoy.authors))
            break;
        if (is_own == for_ours && (is_own || !convoy.authors.count) &&
            refers_to(run, entry, name)) {
            use = entry;
            moving = convoy.members.count;
        }
    }
    while (moving && !budget_is_spent(&run->budget))
        move_before(env, convoy.members.items[--moving], use);
}

/* The names of variables that come after a use of them, and of ours that have such a use. */
struct disorder {
    struct texts late_for_ours, late_for_authors, early;
    struct hash_index is_early;
};

static void note_late(struct run *run, struct disorder *disorder, const struct slice *variable,
                      struct slices users)
{
    bool for_ours = false, for_authors = false;

    VECTOR_EACH(user, &users) {
        bool is_own = is_ours(run, *user);
        for_ours |= is_own;
        for_authors |= !is_own;
        if (is_own && !look_up(run, &disorder->is_early, name_of(*user))) {
            add_name(run, &disorder->is_early, name_of(*user));
            VECTOR_PUSH(run->arena, &disorder->early, name_of(*user));
        }
    }
    if (for_ours)
        VECTOR_PUSH(run->arena, &disorder->late_for_ours, name_of(variable));
    if (for_authors && is_ours(run, variable))
        VECTOR_PUSH(run->arena, &disorder->late_for_authors, name_of(variable));
}

static void note_use(struct run *run, struct hash_index *users_by_name, struct text name,
                     struct slice *user)
{
    if (!budget_spend(&run->budget, USE_STEPS))
        return;
    void **users = hash_index_slot(run->arena, users_by_name, name);
    if (!*users) {
        budget_spend(&run->budget, NEW_USE_STEPS);
        *users = ARENA_NEW(run->arena, slices);
    }
    VECTOR_PUSH(run->arena, (struct slices *)*users, user);
}

static struct disorder find_disorder(const struct variables *env)
{
    struct run *run = env->run;
    struct disorder disorder = {0};
    struct hash_index users_by_name = {0};

    CHARGED_EACH(entry, env->list, &run->budget, 1) {
        struct slices *users = look_up(run, &users_by_name, name_of(entry));
        if (users && is_first_definition(env, entry))
            note_late(run, &disorder, entry, *users);
        REFERENCES_EACH(name, read_value(run, entry))
            note_use(run, &users_by_name, name, entry);
    }
    return disorder;
}

/* Most rules have no part in any reference, and then the list isn't read. */
static bool has_references(const struct variables *env, const struct slice *given)
{
    struct run *run = env->run;

    SLICE_EACH(variable, given) {
        struct text value = slice_get_string(variable, "value");
        if (next_reference(&value).data ||
            list_refers_to(run->arena, &run->budget, env->list, name_of(variable)))
            return true;
    }
    return false;
}

/* Whether the rule found one of its variables in place, which is ours once the rule is recorded. */
static bool may_adopt(const struct variables *env, const struct slice *given)
{
    SLICE_EACH(variable, given) {
        const struct edit *won =
            journal_winner(&env->run->journal, first_definition(env, name_of(variable)));
        if (won && won->kind == EDIT_AGREE && !env->turn->recorded)
            return true;
    }
    return false;
}

void order_variables(const struct turn *turn, struct slice *container, const struct slice *given)
{
    const struct variables env = {turn, turn->run, given ? slice_get(container, "env") : NULL};

    if (!slice_is(env.list, SLICE_ARRAY) || !has_references(&env, given))
        return;
    if (may_adopt(&env, given))
        turn_watch(turn, is_any_change);
    struct disorder disorder = find_disorder(&env);
    VECTOR_EACH(name, &disorder.early)
        postpone(&env, *name);
    VECTOR_EACH(name, &disorder.late_for_ours)
        advance(&env, *name, true);
    VECTOR_EACH(name, &disorder.late_for_authors)
        advance(&env, *name, false);
}

/* In a running pod, one that only a new pod would get hides nothing yet. */
static bool was_given(const struct variables *env, struct text name)
{
    struct run *run = env->run;
    const struct slice *variable = first_definition(env, name);
    const struct edit *won = journal_winner(&run->journal, variable);
    struct slices all = definitions(env, name);
    const struct edit *last =
        all.count ? journal_winner(&run->journal, all.items[all.count - 1]) : NULL;

    /* One that was only joined to hid the same before. */
    return won && won->rule == env->turn->rule && !(last && last->part) && is_ours(run, variable) &&
           (run->moment == MOMENT_CREATE || !edit_changes(won) || replay_spot_at(run, variable));
}

static bool may_come_from(struct run *run, const struct slice *sources, struct text name)
{
    CHARGED_EACH(source, sources, &run->budget, VISIT_STEPS + name.length / BYTES_READ_IN_A_STEP) {
        struct text prefix = slice_get_string(source, "prefix");
        if (name.length > prefix.length && (!prefix.length || text_starts_with(name, prefix)) &&
            !is_ours(run, source))
            return true;
    }
    return false;
}

/* It is kept first among the rule's notes, where the next container finds it without a search. */
static void note_once(const struct turn *turn, const struct slice *container, struct text name)
{
    struct notes *notes = turn->notes;

    /* The pod is as it should be, so its policy's status and Events have nothing to say of it. */
    if (turn->run->moment == MOMENT_RECONCILE && !turn->run->engine->explain)
        return;
    if (notes->count && notes->items->reason == REASON_MAY_HIDE_ENV_FROM)
        return;
    turn_note(turn, REASON_MAY_HIDE_ENV_FROM,
              "%.*s may hide a variable that container \"%.*s\" has from envFrom", NAME_ARGS(name),
              NAME_ARGS(container_name(container)));
    struct note note = notes->items[notes->count - 1];
    memmove(notes->items + 1, notes->items, (notes->count - 1) * sizeof(note));
    notes->items[0] = note;
}

void note_hidden_sources(const struct turn *turn, struct slice *container,
                         const struct slice *given)
{
    const struct slice *sources = given ? slice_get(container, "envFrom") : NULL;
    const struct variables env = {turn, turn->run, sources ? slice_get(container, "env") : NULL};

    SLICE_EACH(variable, sources ? given : NULL)
        if (may_come_from(turn->run, sources, name_of(variable)) &&
            was_given(&env, name_of(variable))) {
            note_once(turn, container, name_of(variable));
            return;
        }
}
