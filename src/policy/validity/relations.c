#include "policy/validity/relations.h"

#include "base/map.h"
#include "base/names.h"
#include "pod/quantity.h"
#include "pod/resources.h"
#include "policy/gates.h"
#include "policy/syntax.h"
#include "json/draft.h"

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

/* For the objections that follow. A server that lacks the field drops it, and may take the rest. */
static void concern(struct objections *found, const struct schema *field)
{
    if (first_release_with_field(field) > found->since)
        found->since = first_release_with_field(field);
}

static size_t count_alternatives(struct objections *found, const struct visit *object)
{
    size_t given = 0;

    SCHEMA_EACH(member, object->field)
        if (schema_json_type(member) == SLICE_OBJECT && slice_find(object->value, member->name)) {
            given++;
            concern(found, member);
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

static void check_projection(struct objections *found, const struct visit *projection)
{
    if (count_alternatives(found, projection) > 1)
        objection_add(found, OBJECTION_INVALID, projection->path, "can have only one source");
}

static void check_probe(struct objections *found, const struct visit *probe)
{
    if (probe->field != &schemas[SCHEMA_Container_readinessProbe] &&
        slice_integer(slice_get(probe->value, "successThreshold"), 1) > 1)
        refuse(found, probe, "successThreshold", "must be 1, except in a readiness probe");
    if (probe->field == &schemas[SCHEMA_Container_readinessProbe] &&
        slice_get(probe->value, "terminationGracePeriodSeconds"))
        refuse(found, probe, "terminationGracePeriodSeconds", "can't be in a readiness probe");
    check_alternatives(found, probe);
}

static void check_distinct(struct objections *found, const struct visit *object, const char *list,
                           const char *key, const char *cause)
{
    AUTO(map) seen = {0};
    size_t index = 0;

    SLICE_EACH(entry, slice_get(object->value, list)) {
        struct text name = slice_get_string(entry, key);
        if (name.length && map_insert(&seen, name)->count++) {
            AUTO_FREE char *member = xasprintf("%s[%zu].%s", list, index, key);
            refuse(found, object, member, cause);
        }
        index++;
    }
}

static bool is_in(const struct visit *entry, enum schema_id list)
{
    return entry->outer && entry->outer->field == &schemas[list];
}

/* A server without stop signals drops the `lifecycle` that has nothing else. */
static bool is_kept(const struct slice *member)
{
    return member && !(slice_get(member, "stopSignal") && slice_count(member) == 1);
}

static void check_init_container(struct objections *found, const struct visit *container)
{
    const char *const *only_for_lasting =
        NAMES("lifecycle", "livenessProbe", "readinessProbe", "startupProbe");
    const struct slice *rules = slice_get(container->value, "restartPolicyRules");
    bool is_sidecar = member_is(container, "restartPolicy", "Always");

    for (const char *const *name = only_for_lasting; !is_sidecar && *name; name++)
        if (is_kept(slice_get(container->value, *name)))
            refuse(found, container, *name, "needs restartPolicy: Always in an init container");
    /* Only a server that can restart them all lets a sidecar have rules. */
    if (found->is_unjudged && is_sidecar && slice_first(rules) &&
        !slice_find_by(rules, "action", text_of("RestartAllContainers")))
        refuse(found, container, "restartPolicyRules", "can't be in a sidecar");
}

static void check_container(struct objections *found, const struct visit *container)
{
    check_distinct(found, container, "ports", "name", "is the name of an earlier port too");
    check_distinct(found, container, "volumeDevices", "name", "is an earlier device's volume too");
    if (is_in(container, SCHEMA_PodSpec_initContainers))
        check_init_container(found, container);
    concern(found, &schemas[SCHEMA_Container_resizePolicy]);
    check_distinct(found, container, "resizePolicy", "resourceName", "has an earlier policy too");
}

static void check_sysctls(struct objections *found, const struct visit *context)
{
    check_distinct(found, context, "sysctls", "name", "is the name of an earlier sysctl too");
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
        name_index(NAMES("spec.nodeName", "spec.host", "spec.serviceAccountName", "status.hostIP",
                         "status.hostIPs", "status.podIP", "status.podIPs"),
                   path) >= 0)
        refuse(found, reference, "fieldPath", "is only for variables; a volume can have metadata");
}

/* The server goes by the spelling that it stores, in which 1000 is 1k, but 1024 isn't 1Ki. */
static void check_divisor(struct objections *found, const struct visit *reference)
{
    AUTO(arena) scratch = {0};
    const struct slice *divisor = slice_get(reference->value, "divisor");
    struct text stored = divisor ? quantity_canonical(&scratch, divisor) : NO_TEXT;
    bool is_cpu = text_ends_with(slice_get_string(reference->value, "resource"), text_of(".cpu"));

    if (stored.length && name_index(is_cpu ? NAMES("0", "1", "1m")
                                           : NAMES("0", "1", "1k", "1M", "1G", "1T", "1P", "1E",
                                                   "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"),
                                    stored) < 0)
        refuse(found, reference, "divisor", "must be one unit of the resource, such as 1m or 1Mi");
}

/* No number stands for 0, which not every release takes. */
static void check_sleep(struct objections *found, const struct visit *sleep)
{
    if (found->is_unjudged && !slice_get(sleep->value, "seconds"))
        refuse(found, sleep, "seconds", "is required, also for 0");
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
    if (!member_is(mount, "recursiveReadOnly", "Enabled") &&
        !member_is(mount, "recursiveReadOnly", "IfPossible"))
        return;
    concern(found, &schemas[SCHEMA_VolumeMount_recursiveReadOnly]);
    if (!slice_is_true(slice_get(mount->value, "readOnly")))
        refuse(found, mount, "recursiveReadOnly", "needs readOnly: true");
    else if (has_text(mount, "mountPropagation") && !member_is(mount, "mountPropagation", "None"))
        refuse(found, mount, "recursiveReadOnly", "needs mountPropagation: None");
}

/* One test of such a key may be the server's own, from an earlier admission. */
static void check_matched_keys(struct objections *found, const struct visit *term)
{
    AUTO(map) tests = {0};
    AUTO(map) mismatched = {0};

    SLICE_EACH(label, slice_at(term->value, "labelSelector.matchLabels"))
        map_insert(&tests, label->key)->count++;
    SLICE_EACH(test, slice_at(term->value, "labelSelector.matchExpressions"))
        map_insert(&tests, slice_get_string(test, "key"))->count++;
    SLICE_EACH(key, slice_get(term->value, "mismatchLabelKeys"))
        map_insert(&mismatched, slice_string(key));
    SLICE_EACH(key, slice_get(term->value, "matchLabelKeys"))
        if (map_find(&mismatched, slice_string(key)))
            refuse(found, term, "matchLabelKeys", "has a key of mismatchLabelKeys");
        else if (map_insert(&tests, slice_string(key))->count > 1)
            refuse(found, term, "matchLabelKeys", "has a key that labelSelector tests");
}

static void check_label_keys(struct objections *found, const struct visit *term)
{
    const struct schema *field = schema_member(term->field, text_of("matchLabelKeys"));

    concern(found, field);
    for (const char *const *keys = NAMES("matchLabelKeys", "mismatchLabelKeys"); *keys; keys++)
        if (slice_first(slice_get(term->value, *keys)) && !slice_get(term->value, "labelSelector"))
            refuse(found, term, *keys, "needs a labelSelector");
    if (slice_get(term->value, "matchLabelKeys"))
        check_matched_keys(found, term);
}

static void check_spread(struct objections *found, const struct visit *constraint)
{
    if (slice_get(constraint->value, "minDomains") &&
        member_is(constraint, "whenUnsatisfiable", "ScheduleAnyway"))
        refuse(found, constraint, "minDomains", "needs whenUnsatisfiable: DoNotSchedule");
    check_label_keys(found, constraint);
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
    const char *fault = label_value_fault(slice_get_string(toleration->value, "value"));
    if (fault && (!has_text(toleration, "operator") || member_is(toleration, "operator", "Equal")))
        refuse(found, toleration, "value", fault);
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

static void check_node_name_test(struct objections *found, const struct visit *requirement)
{
    const struct slice *values = slice_get(requirement->value, "values");

    if (!member_is(requirement, "key", "metadata.name"))
        refuse(found, requirement, "key", "must be metadata.name");
    if (!member_is(requirement, "operator", "In") && !member_is(requirement, "operator", "NotIn"))
        refuse(found, requirement, "operator", "must be In or NotIn");
    else if (slice_count(values) != 1 || dns_subdomain_fault(slice_string(slice_first(values))))
        refuse(found, requirement, "values", "must be the name of one node");
}

static void check_node_requirement(struct objections *found, const struct visit *requirement)
{
    if (is_in(requirement, SCHEMA_NodeSelectorTerm_matchFields))
        check_node_name_test(found, requirement);
    else if ((member_is(requirement, "operator", "Gt") ||
              member_is(requirement, "operator", "Lt")) &&
             slice_count(slice_get(requirement->value, "values")) > 1)
        refuse(found, requirement, "values", "must be one value with this operator");
    else
        check_requirement(found, requirement);
}

static void check_profile(struct objections *found, const struct visit *profile)
{
    bool is_named = slice_get(profile->value, "localhostProfile");

    if (is_named != member_is(profile, "type", "Localhost"))
        refuse(found, profile, "localhostProfile",
               is_named ? "needs the type Localhost" : "is required with the type Localhost");
}

static bool is_whole_pages(const struct slice *amount)
{
    double page = amount_of(DRAFT_STRING(text_from(amount->key, strlen(HUGE_PAGES))));

    return page > 0 && fmod(page, 1000) == 0 &&
           !(fmod(ceil(amount_of(amount) / 1000), page / 1000) > 0);
}

static const char *limit_fault(const struct slice *limit)
{
    bool has_fraction = fmod(amount_of(limit), 1000) > 0;

    if (is_huge_pages(limit->key) && !is_whole_pages(limit))
        return "must be a whole number of pages, of the size in its name";
    return has_fraction && is_extended_resource(limit->key) ? "must be a whole number" : NULL;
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

/* The pod's own are fewer than a container's. */
static void check_pod_level(struct objections *found, const struct visit *resources)
{
    for (const char *const *list = NAMES("limits", "requests"); *list; list++)
        SLICE_EACH(amount, slice_get(resources->value, *list))
            if (!matches_one_of(amount->key, NAMES("cpu", "memory", "hugepages-*")))
                refuse_amount(found, resources, amount, "must be cpu, memory or hugepages-SIZE");
    if (slice_first(slice_get(resources->value, "claims")))
        refuse(found, resources, "claims", "is only for containers");
}

/* A claim is used either whole, or by some of its requests. */
static void check_claims(struct objections *found, const struct visit *resources)
{
    AUTO(map) whole = {0};

    concern(found, &schemas[SCHEMA_ResourceRequirements_claims]);
    SLICE_EACH(claim, slice_get(resources->value, "claims"))
        if (!slice_get_string(claim, "request").length)
            map_insert(&whole, slice_get_string(claim, "name"));
    SLICE_EACH(claim, slice_get(resources->value, "claims"))
        if (slice_get_string(claim, "request").length &&
            map_find(&whole, slice_get_string(claim, "name")))
            refuse(found, resources, "claims", "has a claim both whole and by a request");
}

static void check_amounts(struct objections *found, const struct visit *resources)
{
    const struct slice *limits = slice_get(resources->value, "limits");
    bool is_pod_level = resources->field == &schemas[SCHEMA_PodSpec_resources];
    /* A container's requests are checked again in the pod, which may have the limits. */
    bool may_lack_limits = found->is_unjudged && !is_pod_level;

    SLICE_EACH(limit, limits)
        refuse_amount(found, resources, limit, limit_fault(limit));
    SLICE_EACH(request, slice_get(resources->value, "requests"))
        if (!may_lack_limits || slice_find(limits, request->key))
            refuse_amount(found, resources, request,
                          request_fault(request, slice_find(limits, request->key)));
    if (is_pod_level)
        check_pod_level(found, resources);
    check_claims(found, resources);
}

static void (*const checks[SCHEMA_COUNT])(struct objections *, const struct visit *) = {
    [SCHEMA_AppArmorProfile] = check_profile,
    [SCHEMA_Container] = check_container,
    [SCHEMA_DownwardAPIVolumeFile] = check_alternatives,
    [SCHEMA_EnvFromSource] = check_alternatives,
    [SCHEMA_EnvVar] = check_variable,
    [SCHEMA_EnvVarSource] = check_alternatives,
    [SCHEMA_LabelSelectorRequirement] = check_requirement,
    [SCHEMA_LifecycleHandler] = check_alternatives,
    [SCHEMA_NodeSelectorRequirement] = check_node_requirement,
    [SCHEMA_ObjectFieldSelector] = check_field_reference,
    [SCHEMA_PodAffinityTerm] = check_label_keys,
    [SCHEMA_PodResourceClaim] = check_resource_claim,
    [SCHEMA_PodSecurityContext] = check_sysctls,
    [SCHEMA_Probe] = check_probe,
    [SCHEMA_ResourceFieldSelector] = check_divisor,
    [SCHEMA_ResourceRequirements] = check_amounts,
    [SCHEMA_SeccompProfile] = check_profile,
    [SCHEMA_SecurityContext] = check_privilege,
    [SCHEMA_SleepAction] = check_sleep,
    [SCHEMA_Toleration] = check_toleration,
    [SCHEMA_TopologySpreadConstraint] = check_spread,
    [SCHEMA_Volume] = check_volume,
    [SCHEMA_VolumeMount] = check_mount,
    [SCHEMA_VolumeProjection] = check_projection,
};

void check_relations(struct objections *found, const struct visit *object)
{
    if (checks[object->field->type])
        checks[object->field->type](found, object);
}
