#include "policy/gates.h"

#include "base/names.h"

#include <ctype.h>

static bool is_one_of(const struct slice *value, const char *const *words)
{
    return name_index(words, slice_string(value)) >= 0;
}

static bool is_not_always(const struct slice *policy)
{
    return is_one_of(policy, NAMES("Never", "OnFailure"));
}

static bool restarts_all(const struct slice *action)
{
    return is_one_of(action, NAMES("RestartAllContainers"));
}

static bool is_comparison(const struct slice *test)
{
    return is_one_of(test, NAMES("Gt", "Lt"));
}

static bool is_no_time(const struct slice *seconds)
{
    return slice_integer(seconds, 1) == 0;
}

static bool is_relaxed_name(const struct slice *value)
{
    struct text name = slice_string(value);

    for (size_t i = 0; i < name.length; i++) {
        unsigned char each = (unsigned char)name.data[i];
        if (!isalpha(each) && !(i && isdigit(each)) && !strchr("-._", each))
            return true;
    }
    return matches_one_of(name, NAMES(".", "..*"));
}

static bool is_relaxed_domain(const struct slice *domain)
{
    return matches_one_of(slice_string(domain), NAMES(".", "*_*"));
}

static const struct gate {
    int release;
    bool (*is_gated)(const struct slice *value); /* NULL if the whole field is */
} gates[SCHEMA_COUNT] = {
    [SCHEMA_ContainerRestartRule_action] = {36, restarts_all},
    [SCHEMA_Container_resizePolicy] = {33, NULL},
    [SCHEMA_Container_restartPolicy] = {35, is_not_always},
    [SCHEMA_Container_restartPolicyRules] = {35, NULL},
    [SCHEMA_EnvFromSource_prefix] = {32, is_relaxed_name},
    [SCHEMA_EnvVarSource_fileKeyRef] = {35, NULL},
    [SCHEMA_EnvVar_name] = {32, is_relaxed_name},
    [SCHEMA_Lifecycle_stopSignal] = {NO_RELEASE_YET, NULL},
    [SCHEMA_PodAffinityTerm_matchLabelKeys] = {31, NULL},
    [SCHEMA_PodAffinityTerm_mismatchLabelKeys] = {31, NULL},
    [SCHEMA_PodDNSConfig_searches] = {33, is_relaxed_domain},
    [SCHEMA_PodSecurityContext_seLinuxChangePolicy] = {33, NULL},
    [SCHEMA_PodSecurityContext_supplementalGroupsPolicy] = {33, NULL},
    [SCHEMA_PodSpec_hostUsers] = {33, NULL},
    [SCHEMA_PodSpec_hostnameOverride] = {35, NULL},
    [SCHEMA_PodSpec_resourceClaims] = {34, NULL},
    [SCHEMA_PodSpec_resources] = {34, NULL},
    [SCHEMA_ResourceRequirements_claims] = {34, NULL},
    [SCHEMA_SecurityContext_procMount] = {33, NULL},
    [SCHEMA_SleepAction_seconds] = {33, is_no_time},
    [SCHEMA_Toleration_operator] = {NO_RELEASE_YET, is_comparison},
    [SCHEMA_VolumeMount_recursiveReadOnly] = {31, NULL},
    [SCHEMA_VolumeProjection_clusterTrustBundle] = {37, NULL},
    [SCHEMA_VolumeProjection_podCertificate] = {37, NULL},
    [SCHEMA_Volume_image] = {35, NULL},
};

int first_release_with_field(const struct schema *field)
{
    const struct gate *gate = &gates[field - schemas];

    return gate->is_gated ? 0 : gate->release;
}

int first_release_with_place(const struct visit *visit)
{
    int latest = 0;

    for (; visit; visit = visit->outer)
        if (visit->field && first_release_with_field(visit->field) > latest)
            latest = first_release_with_field(visit->field);
    return latest;
}

int first_release_with_value(const struct visit *visit)
{
    bool is_word_of_list = visit->outer && visit->field == &schemas[SCHEMA_String];
    const struct gate *gate = &gates[(is_word_of_list ? visit->outer : visit)->field - schemas];

    /* A server without the feature resets the field to this. */
    if (visit->field == &schemas[SCHEMA_SecurityContext_procMount] &&
        is_one_of(visit->value, NAMES("Default")))
        return 0;
    return !gate->is_gated || gate->is_gated(visit->value) ? gate->release : 0;
}
