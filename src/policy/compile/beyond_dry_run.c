#include "policy/compile/beyond_dry_run.h"

#include "policy/compile/holes.h"
#include "policy/validity/pod.h"

/* Of a part's objections, those that no other check would make. */
static bool is_ours_to_report(const struct objection *objection, const struct overlay *overlay,
                              const struct schema *schema)
{
    enum nearness nearness = nearness_to_holes(overlay, objection->path);

    if (objection->kind == OBJECTION_POINTLESS || objection->kind == OBJECTION_GATED ||
        nearness == IN_A_HOLE ||
        (objection->related.data && has_hole_within(overlay, objection->related)))
        return false;
    return schema == &schemas[SCHEMA_Volume] ||
           (nearness == BESIDE_A_HOLE && objection->kind != OBJECTION_UNKNOWN);
}

static void check_part(struct field part, const struct schema *schema,
                       const struct overlay *overlay)
{
    struct objections found = {.arena = part.scratch, .is_unjudged = true};

    find_objections(&found, schema, without_holes(part.scratch, part.value), part.path);
    VECTOR_EACH(objection, &found)
        if (is_ours_to_report(objection, overlay, schema))
            field_problem((struct field){part.policy, part.scratch, NULL, objection->path}, "%s",
                          objection->cause.data);
}

void check_beyond_dry_run(struct field rule, const struct overlay *overlay)
{
    if (overlay->volume.written)
        check_part(field_member(rule, "volume"), &schemas[SCHEMA_Volume], overlay);
    if (!overlay_has_holes(overlay))
        return;
    if (overlay->on_conflict == ON_CONFLICT_SKIP) {
        check_part(field_member(rule, "volumes"), &schemas[SCHEMA_PodSpec_volumes], overlay);
        check_part(field_member(rule, "volumeMounts"), &schemas[SCHEMA_Container_volumeMounts],
                   overlay);
    } else {
        check_part(field_member(rule, "pod"), pod_spec_schema, overlay);
        check_part(field_member(rule, "container"), container_schema, overlay);
    }
}
