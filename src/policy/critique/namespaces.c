#include "policy/critique/namespaces.h"

#include "policy/critique/contradiction.h"
#include "policy/syntax.h"

enum {
    MOST_CAUSES = 3
};

struct search {
    struct field field;
    const struct installation *installation;
    struct texts causes; /* one for each way into a namespace that is shut */
};

const char *why_left_alone(const struct installation *installation, struct text namespace)
{
    if (text_is(namespace, installation->namespace))
        return "is the operator's own namespace, which it leaves alone";
    if (texts_match_glob(&installation->exclude_namespaces, namespace))
        return "is in the operator's --exclude-namespaces";
    if (installation->watch_namespaces.count &&
        !texts_contain(&installation->watch_namespaces, namespace))
        return "is not in the operator's --watch-namespaces";
    return NULL;
}

static const char *why_shut(const struct search *search, struct text name)
{
    const struct match *match = &search->field.policy->match;

    if (texts_match_glob(&match->exclude_namespaces, name))
        return "is in excludeNamespaces";
    if (text_is_glob(name))
        return why_left_alone(search->installation, name);
    if (dns_label_fault(name))
        return "can't be the name of a namespace";
    if (!selector_allows(&match->namespace_selector, text_of(NAME_LABEL), name))
        return "fails namespaceSelector";
    return why_left_alone(search->installation, name);
}

static bool is_open(struct search *search, struct text name)
{
    struct arena *scratch = search->field.scratch;
    const char *cause = why_shut(search, name);

    if (cause)
        VECTOR_PUSH(scratch, &search->causes,
                    arena_printf(scratch, "%s %s", quoted(scratch, name), cause));
    return !cause;
}

/* A glob stands for endless names, unless the selector or the operator has a list of them. */
static bool globs_are_open(struct search *search, const struct texts *globs)
{
    const struct requirement *choices =
        selector_choices(&search->field.policy->match.namespace_selector, text_of(NAME_LABEL));
    const struct texts *names =
        choices ? &choices->values : &search->installation->watch_namespaces;
    size_t causes = search->causes.count;

    VECTOR_EACH(name, names)
        if (texts_match_glob(globs, *name) && is_open(search, *name))
            return true;
    if (search->causes.count == causes)
        VECTOR_PUSH(search->field.scratch, &search->causes,
                    text_of(choices ? "no name that namespaceSelector allows fits a glob"
                                    : "no name in the operator's --watch-namespaces fits a glob"));
    return !names->count;
}

/* As only `*` is special, a glob that fits another's text fits all that the other does. */
static bool is_wholly_excluded(const struct search *search, struct text glob)
{
    return texts_match_glob(&search->field.policy->match.exclude_namespaces, glob) ||
           texts_match_glob(&search->installation->exclude_namespaces, glob);
}

static bool finds_a_namespace(struct search *search)
{
    const struct match *match = &search->field.policy->match;
    struct texts all = {&(struct text){"*", 1}, .count = 1}, globs = {0};

    VECTOR_EACH(entry, match->namespaces.count ? &match->namespaces : &all) {
        if (text_is_glob(*entry) && !is_wholly_excluded(search, *entry))
            VECTOR_PUSH(search->field.scratch, &globs, *entry);
        else if (is_open(search, *entry))
            return true;
    }
    return globs.count && globs_are_open(search, &globs);
}

static const char *member_to_blame(const struct match *match)
{
    if (match->namespaces.count)
        return "namespaces";
    return selector_choices(&match->namespace_selector, text_of(NAME_LABEL)) ? "namespaceSelector"
                                                                             : "excludeNamespaces";
}

void critique_namespaces(struct objections *found, struct field field,
                         const struct installation *installation)
{
    struct search search = {field, installation, {0}};
    AUTO(buffer) causes = {0};

    if (finds_a_namespace(&search))
        return;
    for (size_t i = 0; i < search.causes.count && i < MOST_CAUSES; i++)
        buffer_printf(&causes, "%s%s", i ? "; " : "", search.causes.items[i].data);
    if (search.causes.count > MOST_CAUSES)
        buffer_printf(&causes, "; and %zu more", search.causes.count - MOST_CAUSES);
    objection_add(found, OBJECTION_POINTLESS,
                  field_member(field, member_to_blame(&field.policy->match)).path,
                  "the policy matches no pod: %s", buffer_string(&causes));
}
