#include "controller/webhook_config/damage.h"

#include "kube/client.h"

static const struct {
    const char *field; /* of a webhook */
    const char *deed;
} DAMAGES[DAMAGE_COUNT] = {
    [DAMAGE_DELETED] = {NULL, "deleting"},
    [DAMAGE_WEBHOOKS] = {NULL, "changing the list of webhooks in"},
    [DAMAGE_CLIENT_CONFIG] = {"clientConfig", "changing a clientConfig in"},
    [DAMAGE_RULES] = {"rules", "changing the rules in"},
    [DAMAGE_CONDITIONS] = {"matchConditions", "changing the matchConditions in"},
    [DAMAGE_NAMESPACE_SELECTOR] = {"namespaceSelector", "changing a namespaceSelector in"},
    [DAMAGE_OTHER_FIELD] = {NULL, "changing a webhook's settings in"},
    [DAMAGE_ADDED_TERMS] = {NULL, "adding terms to a namespaceSelector in"},
    [DAMAGE_METADATA] = {NULL, "changing our labels or annotations on"},
    [DAMAGE_OWNER] = {NULL, "changing the owner of"},
};

const char *damage_deed(enum damage damage)
{
    return DAMAGES[damage].deed;
}

static bool has_element(const struct slice *list, const struct slice *wanted)
{
    SLICE_EACH(element, list)
        if (slice_equal(element, wanted))
            return true;
    return false;
}

static bool keeps_our_terms(const struct slice *stored, const struct slice *wanted)
{
    SLICE_EACH(term, slice_get(wanted, "matchExpressions"))
        if (!has_element(slice_get(stored, "matchExpressions"), term))
            return false;
    return true;
}

static unsigned field_damage(const struct slice *stored, const struct slice *wanted,
                             struct text field)
{
    const struct slice *found = slice_find(stored, field), *right = slice_find(wanted, field);

    if (slice_equal(found, right))
        return 0;
    if (text_is(field, "namespaceSelector") && keeps_our_terms(found, right))
        return DAMAGE_BIT(DAMAGE_ADDED_TERMS);
    for (enum damage damage = 0; damage < DAMAGE_COUNT; damage++)
        if (DAMAGES[damage].field && text_is(field, DAMAGES[damage].field))
            return DAMAGE_BIT(damage);
    return DAMAGE_BIT(DAMAGE_OTHER_FIELD);
}

static unsigned webhooks_damage(const struct slice *stored_list, const struct slice *wanted_list)
{
    const struct slice *stored = slice_first(stored_list);
    unsigned damage = 0;

    SLICE_EACH(wanted, wanted_list) {
        if (!stored || !slice_equal(slice_get(stored, "name"), slice_get(wanted, "name")))
            return DAMAGE_BIT(DAMAGE_WEBHOOKS);
        SLICE_EACH(member, wanted)
            damage |= field_damage(stored, wanted, member->key);
        SLICE_EACH(member, stored)
            damage |= field_damage(stored, wanted, member->key);
        stored = stored->next;
    }
    return stored ? DAMAGE_BIT(DAMAGE_WEBHOOKS) : damage;
}

static bool has_our_keys(const struct slice *stored, const struct slice *wanted, const char *path)
{
    const struct slice *map = slice_at(stored, path);

    SLICE_EACH(entry, slice_at(wanted, path))
        if (!slice_equal(slice_find(map, entry->key), entry))
            return false;
    return true;
}

/* The garbage collector waits for every owner, so another's would outlast our uninstall. */
static bool has_only_our_owner(const struct slice *stored, const struct slice *wanted)
{
    const struct slice *ours = slice_first(slice_at(wanted, "metadata.ownerReferences"));
    const struct slice *owners = slice_at(stored, "metadata.ownerReferences");

    return !ours || (slice_count(owners) == 1 &&
                     slice_find_by(owners, "uid", slice_get_string(ours, "uid")));
}

unsigned damage_find(const struct slice *stored, const struct slice *wanted)
{
    if (!stored)
        return DAMAGE_BIT(DAMAGE_DELETED);
    unsigned damage = webhooks_damage(slice_get(stored, "webhooks"), slice_get(wanted, "webhooks"));
    if (!has_our_keys(stored, wanted, "metadata.labels") ||
        !has_our_keys(stored, wanted, "metadata.annotations"))
        damage |= DAMAGE_BIT(DAMAGE_METADATA);
    if (!has_only_our_owner(stored, wanted))
        damage |= DAMAGE_BIT(DAMAGE_OWNER);
    return damage;
}

struct text damage_author(const struct slice *stored)
{
    struct text author = NO_TEXT, latest = NO_TEXT;

    SLICE_EACH(entry, slice_at(stored, "metadata.managedFields")) {
        struct text manager = slice_get_string(entry, "manager");
        struct text time = slice_get_string(entry, "time");
        if (!text_is(manager, KUBE_FIELD_MANAGER) && text_compare(time, latest) >= 0) {
            author = manager;
            latest = time;
        }
    }
    return author;
}
