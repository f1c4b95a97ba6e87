#include "policy/validity/relations.h"

#include "base/map.h"
#include "base/names.h"
#include "pod/resources.h"
#include "policy/gates.h"

#include <math.h>

static void refuse(struct objections *found, const struct visit *object, const char *member,
                   const char *cause)
{
    AUTO_FREE char *path = xasprintf("%.*s.%s", TEXT_ARGS(object->path), member);

    objection_add(found, OBJECTION_INVALID, text_of(path), "%s", cause);
}

static bool has_text(const struct visit *object, const char *member)
{
    return slice_get_string(object->value, member).length;
}

static bool member_is(const struct visit *object, const char *member, const char *word)
{
    return text_is(slice_get_string(object->value, member), word);
}

/* A server that lacks one of them drops it, and so may accept the rest. */
static size_t count_alternatives(struct objections *found, const struct visit *object)
{
    size_t given = 0;

    SCHEMA_EACH(member, object->field)
        if (schema_json_type(member) == SLICE_OBJECT && slice_find(object->value, member->name)) {
            given++;
            if (first_release_with_field(member) > found->since)
                found->since = first_release_with_field(member);
        }
    return given;
}

/* Each member that is an object is one alternative. So may be any that the schema lacks. */
static void check_alternatives(struct objections *found, const struct visit *object)
{
    AUTO(buffer) names = {0};

    SLICE_EACH(member, object->value)
        if (!schema_member(object->field, member->key))
            return;
    SCHEMA_EACH(member, object->field)
        if (schema_json_type(member) == SLICE_OBJECT)
            buffer_printf(&names, "%s%s", names.length ? ", " : "", member->name.data);
    if (count_alternatives(found, object) != 1)
        objection_add(found, OBJECTION_INVALID, object->path, "must have exactly one of %s",
                      buffer_string(&names));
}

/* One with no source is an emptyDir. */
static void check_volume(struct objections *found, const struct visit *volume)
{
    size_t sources = 0;

    if (count_alternatives(found, volume) < 2)
        return;
    SLICE_EACH(member, volume->value) {
        const struct schema *field = schema_member(volume->field, member->key);
        if (field && member->type == SLICE_OBJECT && sources++)
            refuse(found, volume, field->name.data,
                   "a volume has one source, and this has another");
    }
}

static void check_probe(struct objections *found, const struct visit *probe)
{
    if (probe->field != &schemas[SCHEMA_Container_readinessProbe] &&
        slice_integer(slice_get(probe->value, "successThreshold"), 1) > 1)
        refuse(found, probe, "successThreshold", "must be 1, except in a readiness probe");
    check_alternatives(found, probe);
}

static void check_port_names(struct objections *found, const struct visit *container)
{
    AUTO(map) seen = {0};
    size_t index = 0;

    SLICE_EACH(port, slice_get(container->value, "ports")) {
        struct text name = slice_get_string(port, "name");
        if (name.length && map_find(&seen, name)) {
            AUTO_FREE char *member = xasprintf("ports[%zu].name", index);
            refuse(found, container, member, "is the name of an earlier port too");
        } else if (name.length) {
            map_insert(&seen, name);
        }
        index++;
    }
}

static void check_privilege(struct objections *found, const struct visit *context)
{
    const struct slice *escalation = slice_get(context->value, "allowPrivilegeEscalation");

    if (slice_is_true(slice_get(context->value, "privileged")) &&
        slice_is(escalation, SLICE_BOOLEAN) && !slice_is_true(escalation))
        refuse(found, context, "allowPrivilegeEscalation",
               "can't be false in a privileged container");
}

static void check_field_reference(struct objections *found, const struct visit *reference)
{
    struct text path = slice_get_string(reference->value, "fieldPath");
    bool is_variable = reference->field == &schemas[SCHEMA_EnvVarSource_fieldRef];

    if (is_variable && name_index(NAMES("metadata.labels", "metadata.annotations"), path) >= 0)
        refuse(found, reference, "fieldPath",
               "must name one key in a variable, such as metadata.labels['KEY']");
    if (!is_variable &&
        name_index(NAMES("spec.nodeName", "spec.serviceAccountName", "status.hostIP",
                         "status.hostIPs", "status.podIP", "status.podIPs"),
                   path) >= 0)
        refuse(found, reference, "fieldPath", "is only for variables; a volume can have metadata");
}

static void check_variable(struct objections *found, const struct visit *variable)
{
    if (has_text(variable, "value") && slice_get(variable->value, "valueFrom"))
        refuse(found, variable, "valueFrom", "can't stand beside a value");
}

static void check_mount(struct objections *found, const struct visit *mount)
{
    if (has_text(mount, "subPath") && has_text(mount, "subPathExpr"))
        refuse(found, mount, "subPathExpr", "can't stand beside a subPath");
    if ((member_is(mount, "recursiveReadOnly", "Enabled") ||
         member_is(mount, "recursiveReadOnly", "IfPossible")) &&
        !slice_is_true(slice_get(mount->value, "readOnly")))
        refuse(found, mount, "recursiveReadOnly", "needs readOnly: true");
}

static void check_label_keys(struct objections *found, const struct visit *term)
{
    for (const char *const *keys = NAMES("matchLabelKeys", "mismatchLabelKeys"); *keys; keys++)
        if (slice_first(slice_get(term->value, *keys)) && !slice_get(term->value, "labelSelector"))
            refuse(found, term, *keys, "needs a labelSelector");
}

static void check_resource_claim(struct objections *found, const struct visit *claim)
{
    /* Kubernetes 1.30 has them under `source`. */
    if (has_text(claim, "resourceClaimName") == has_text(claim, "resourceClaimTemplateName") &&
        !slice_get(claim->value, "source"))
        objection_add(found, OBJECTION_INVALID, claim->path,
                      "must have exactly one of resourceClaimName, resourceClaimTemplateName");
}

static void check_toleration(struct objections *found, const struct visit *toleration)
{
    bool exists = member_is(toleration, "operator", "Exists");

    if (!exists && !has_text(toleration, "key"))
        refuse(found, toleration, "operator", "must be Exists if there is no key");
    if (exists && has_text(toleration, "value"))
        refuse(found, toleration, "value", "must be empty with the operator Exists");
    if (slice_get(toleration->value, "tolerationSeconds") &&
        !member_is(toleration, "effect", "NoExecute"))
        refuse(found, toleration, "tolerationSeconds", "needs the effect NoExecute");
}

static void check_requirement(struct objections *found, const struct visit *requirement)
{
    struct text test = slice_get_string(requirement->value, "operator");
    bool has_values = slice_first(slice_get(requirement->value, "values"));

    if (!has_values && name_index(NAMES("In", "NotIn", "Gt", "Lt"), test) >= 0)
        refuse(found, requirement, "values", "is required with this operator");
    if (has_values && name_index(NAMES("Exists", "DoesNotExist"), test) >= 0)
        refuse(found, requirement, "values", "must be empty with this operator");
}

static void check_profile(struct objections *found, const struct visit *profile)
{
    bool is_named = slice_get(profile->value, "localhostProfile");

    if (is_named != member_is(profile, "type", "Localhost"))
        refuse(found, profile, "localhostProfile",
               is_named ? "needs the type Localhost" : "is required with the type Localhost");
}

static bool is_extended(struct text resource)
{
    return text_matches_glob(resource, text_of("*/*")) &&
           !text_matches_glob(resource, text_of("*kubernetes.io/*"));
}

static const char *limit_fault(const struct slice *limit)
{
    bool has_fraction = fmod(amount_of(limit), 1000) > 0;

    return has_fraction && is_extended(limit->key) ? "must be a whole number" : NULL;
}

static const char *request_fault(const struct slice *request, const struct slice *limit)
{
    if (amount_of(request) > amount_of(limit))
        return "must not be above its limit";
    if (is_indivisible(request->key) && request->type != SLICE_NULL &&
        (!limit || amount_of(request) < amount_of(limit)))
        return "needs a limit of the same amount, as this resource can't be overcommitted";
    return NULL;
}

static void refuse_amount(struct objections *found, const struct visit *resources,
                          const struct slice *amount, const char *fault)
{
    AUTO(buffer) member = {0};

    if (!fault)
        return;
    buffer_add_text(&member, amount->parent->key);
    path_add_item(&member, &schemas[SCHEMA_ResourceRequirements_limits], amount, 0);
    refuse(found, resources, buffer_string(&member), fault);
}

static void check_amounts(struct objections *found, const struct visit *resources)
{
    const struct slice *limits = slice_get(resources->value, "limits");

    SLICE_EACH(limit, limits)
        refuse_amount(found, resources, limit, limit_fault(limit));
    SLICE_EACH(request, slice_get(resources->value, "requests"))
        if (!found->may_lack_limits || slice_find(limits, request->key))
            refuse_amount(found, resources, request,
                          request_fault(request, slice_find(limits, request->key)));
}

static void (*const checks[SCHEMA_COUNT])(struct objections *, const struct visit *) = {
    [SCHEMA_AppArmorProfile] = check_profile,
    [SCHEMA_Container] = check_port_names,
    [SCHEMA_DownwardAPIVolumeFile] = check_alternatives,
    [SCHEMA_EnvFromSource] = check_alternatives,
    [SCHEMA_EnvVar] = check_variable,
    [SCHEMA_EnvVarSource] = check_alternatives,
    [SCHEMA_LabelSelectorRequirement] = check_requirement,
    [SCHEMA_LifecycleHandler] = check_alternatives,
    [SCHEMA_NodeSelectorRequirement] = check_requirement,
    [SCHEMA_ObjectFieldSelector] = check_field_reference,
    [SCHEMA_PodAffinityTerm] = check_label_keys,
    [SCHEMA_PodResourceClaim] = check_resource_claim,
    [SCHEMA_Probe] = check_probe,
    [SCHEMA_ResourceRequirements] = check_amounts,
    [SCHEMA_SeccompProfile] = check_profile,
    [SCHEMA_SecurityContext] = check_privilege,
    [SCHEMA_Toleration] = check_toleration,
    [SCHEMA_TopologySpreadConstraint] = check_label_keys,
    [SCHEMA_Volume] = check_volume,
    [SCHEMA_VolumeMount] = check_mount,
};

void check_relations(struct objections *found, const struct visit *object)
{
    if (checks[object->field->type])
        checks[object->field->type](found, object);
}
