#include "pod/containers.h"

#include "base/names.h"

const char *const container_lists[] = {INIT_CONTAINERS, "containers", NULL};
const char *const secret_fields[] = {"env", "args", "command", NULL};

bool runs_to_completion(const struct slice *container)
{
    return container_is_init(container) &&
           !text_is(slice_get_string(container, "restartPolicy"), "Always");
}

const struct slice *security_setting(const struct slice *spec, const struct slice *container,
                                     const char *name)
{
    const struct slice *own = slice_get(slice_get(container, "securityContext"), name);

    return own ? own : slice_get(slice_get(spec, "securityContext"), name);
}

bool debug_container_may_have(struct text field)
{
    return name_index(NAMES("lifecycle", "livenessProbe", "ports", "readinessProbe", "resizePolicy",
                            "resources", "restartPolicy", "restartPolicyRules", "startupProbe"),
                      field) < 0;
}
