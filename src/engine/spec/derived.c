#include "engine/spec/derived.h"

#include "pod/containers.h"

/* The server refuses a pod in which these disagree with their class. */
static const struct {
    const char *cause, *derived;
} class_fields[] = {
    {"priorityClassName", "priority"},
    {"priorityClassName", "preemptionPolicy"},
    {"runtimeClassName", "overhead"},
};

static bool has_changed(const struct run *run, size_t first_edit, const char *field)
{
    EDITS_EACH(edit, &run->journal, first_edit)
        if (edit_changes(edit) && edit->place->parent == run->spec &&
            text_is(edit->place->key, field))
            return true;
    return false;
}

void drop_derived(const struct turn *turn, size_t first_edit)
{
    struct run *run = turn->run;

    for (size_t i = 0; i < COUNT_OF(class_fields); i++)
        if (has_changed(run, first_edit, class_fields[i].cause))
            journal_remove(&run->journal, turn->rule,
                           slice_member(run->spec, text_of(class_fields[i].derived)));
}

bool is_about_to_be_derived(struct run *run, const struct slice *object, struct text key)
{
    return run->is_further_round && text_is(object->key, "requests") &&
           object->parent->parent != run->spec &&
           slice_find(slice_get(object->parent, "limits"), key);
}
