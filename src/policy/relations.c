#include "policy/relations.h"

#include "base/names.h"
#include "pod/resources.h"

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

/* Each member that is an object is one alternative. So may be any that the schema lacks. */
static void check_alternatives(struct objections *found, const struct visit *object)
{
    AUTO(buffer) names = {0};
    size_t given = 0;

    SLICE_EACH(member, object->value)
        if (!schema_member(object->field, member->key))
            return;
    SCHEMA_EACH(member, object->field)
        if (schema_json_type(member) == SLICE_OBJECT) {
            given += slice_find(object->value, member->name) != NULL;
            buffer_printf(&names, "%s%s", names.length ? ", " : "", member->name.data);
        }
    if (given != 1)
        objection_add(found, OBJECTION_INVALID, object->path, "must have exactly one of %s",
                      buffer_string(&names));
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

static void check_amounts(struct objections *found, const struct visit *resources)
{
    const struct slice *limits = slice_get(resources->value, "limits");

    SLICE_EACH(request, slice_get(resources->value, "requests"))
        if (amount_of(request) > amount_of(slice_find(limits, request->key))) {
            AUTO_FREE char *member = xasprintf("requests[\"%.*s\"]", NAME_ARGS(request->key));
            refuse(found, resources, member, "must not be above its limit");
        }
}

static void (*const checks[SCHEMA_COUNT])(struct objections *, const struct visit *) = {
    [SCHEMA_AppArmorProfile] = check_profile,
    [SCHEMA_DownwardAPIVolumeFile] = check_alternatives,
    [SCHEMA_EnvFromSource] = check_alternatives,
    [SCHEMA_EnvVar] = check_variable,
    [SCHEMA_EnvVarSource] = check_alternatives,
    [SCHEMA_LabelSelectorRequirement] = check_requirement,
    [SCHEMA_LifecycleHandler] = check_alternatives,
    [SCHEMA_NodeSelectorRequirement] = check_requirement,
    [SCHEMA_Probe] = check_alternatives,
    [SCHEMA_ResourceRequirements] = check_amounts,
    [SCHEMA_SeccompProfile] = check_profile,
    [SCHEMA_Toleration] = check_toleration,
    [SCHEMA_VolumeMount] = check_mount,
};

void check_relations(struct objections *found, const struct visit *object)
{
    if (checks[object->field->type])
        checks[object->field->type](found, object);
}
