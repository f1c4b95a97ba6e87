#include "engine/tenants/view.h"

#include "json/draft.h"

enum {
    LABEL_STEPS = 4
};

static const struct slice *visible_node(struct arena *arena, struct budget *budget,
                                        const struct tenancy *tenancy, const struct slice *node)
{
    struct draft draft = {.arena = arena};
    struct slice *visible = slice_copy(arena, DRAFT_EMPTY(SLICE_OBJECT));
    struct slice *labels = draft_ensure(
        &draft, draft_ensure(&draft, visible, "metadata", SLICE_OBJECT), "labels", SLICE_OBJECT);

    CHARGED_EACH(label, slice_at(node, "metadata.labels"), budget, LABEL_STEPS)
        if (tenant_sees_node_label(tenancy, label->key))
            draft_put(&draft, labels, label->key, label);
    return visible;
}

struct fact tenants_view(struct arena *arena, struct budget *budget, const struct tenancy *tenancy,
                         struct fact fact)
{
    if (fact.state == FACT_FAILED)
        fact.failure = text_of("the request failed");
    if (fact.state == FACT_FOUND && fact.query.kind == FACT_NODE) {
        fact.object = visible_node(arena, budget, tenancy, fact.object);
        fact.is_partial = true;
    }
    return fact;
}
