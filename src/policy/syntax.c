#include "policy/syntax.h"

enum {
    LONGEST_NAME = 63,
    LONGEST_SUBDOMAIN = 253,
};

enum letters {
    LOWERCASE,
    ANY_CASE,
};

static bool is_alphanumeric(char byte, enum letters letters)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') ||
           (letters == ANY_CASE && byte >= 'A' && byte <= 'Z');
}

/* Alphanumeric, but for `punctuation` that is at neither end. */
static bool is_word(struct text word, enum letters letters, const char *punctuation)
{
    for (size_t i = 0; i < word.length; i++) {
        bool inside = i > 0 && i + 1 < word.length;
        if (!is_alphanumeric(word.data[i], letters) &&
            !(inside && word.data[i] && strchr(punctuation, word.data[i])))
            return false;
    }
    return word.length > 0;
}

static bool is_subdomain(struct text name, enum letters letters)
{
    struct text part;

    if (!name.length || name.length > LONGEST_SUBDOMAIN)
        return false;
    while (text_split(&name, '.', &part))
        if (!is_word(part, letters, "-"))
            return false;
    return true;
}

const char *dns_label_fault(struct text name)
{
    if (name.length <= LONGEST_NAME && is_word(name, LOWERCASE, "-"))
        return NULL;
    return "must be 1 to 63 lowercase letters, digits or '-', with no '-' at either end";
}

const char *dns_subdomain_fault(struct text name)
{
    if (is_subdomain(name, LOWERCASE))
        return NULL;
    return "must be 1 to 253 lowercase letters, digits, '-' or '.', with a letter or digit at "
           "each end and beside each '.'";
}

static const char *qualified_name_fault(struct text key, enum letters prefix_letters)
{
    struct text name = key, prefix;

    if (key.length && memchr(key.data, '/', key.length) && text_split(&name, '/', &prefix) &&
        !is_subdomain(prefix, prefix_letters))
        return "must have a lowercase DNS name, such as example.com, before its '/'";
    if (name.length > LONGEST_NAME || !is_word(name, ANY_CASE, "-_."))
        return "must be an optional prefix and '/', then 1 to 63 letters, digits, '-', '_' or "
               "'.', with a letter or digit at each end";
    return NULL;
}

const char *label_key_fault(struct text key)
{
    return qualified_name_fault(key, LOWERCASE);
}

const char *annotation_key_fault(struct text key)
{
    return qualified_name_fault(key, ANY_CASE);
}

const char *label_value_fault(struct text value)
{
    if (!value.length || (value.length <= LONGEST_NAME && is_word(value, ANY_CASE, "-_.")))
        return NULL;
    return "must be at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each "
           "end";
}

#define OURS "is reserved for podmutator itself"
#define CONTROLLERS "is reserved: a workload's controller sets it and relies on it"
#define KUBECTL "is reserved: kubectl sets it and relies on it"
#define SECURITY_PROFILE "is reserved: use an overlay's securityContext for security profiles"

/* The CRD's rules list the same keys. */
static const struct {
    enum key_type type;
    const char *glob, *cause;
} reserved_keys[] = {
    {KEY_LABEL, POLICY_GROUP "/*", OURS},
    {KEY_LABEL, "pod-template-hash", CONTROLLERS},
    {KEY_LABEL, "pod-template-generation", CONTROLLERS},
    {KEY_LABEL, "controller-revision-hash", CONTROLLERS},
    {KEY_LABEL, "controller-uid", CONTROLLERS},
    {KEY_LABEL, "job-name", CONTROLLERS},
    {KEY_LABEL, "batch.kubernetes.io/*", CONTROLLERS},
    {KEY_LABEL, "statefulset.kubernetes.io/pod-name", CONTROLLERS},
    {KEY_LABEL, "apps.kubernetes.io/pod-index", CONTROLLERS},
    {KEY_ANNOTATION, POLICY_GROUP "/*", OURS},
    {KEY_ANNOTATION, "batch.kubernetes.io/*", CONTROLLERS},
    {KEY_ANNOTATION, "kubernetes.io/config.*", "is reserved: the kubelet marks its pods with it"},
    {KEY_ANNOTATION, "container.apparmor.security.beta.kubernetes.io/*", SECURITY_PROFILE},
    {KEY_ANNOTATION, "container.seccomp.security.alpha.kubernetes.io/*", SECURITY_PROFILE},
    {KEY_ANNOTATION, "seccomp.security.alpha.kubernetes.io/*", SECURITY_PROFILE},
    {KEY_ANNOTATION, "scheduler.alpha.kubernetes.io/tolerations",
     "is reserved: use an overlay's tolerations"},
    {KEY_ANNOTATION, "kubectl.kubernetes.io/last-applied-configuration", KUBECTL},
    {KEY_ANNOTATION, "kubectl.kubernetes.io/restartedAt", KUBECTL},
};

const char *key_reservation(enum key_type type, struct text key)
{
    for (size_t i = 0; i < COUNT_OF(reserved_keys); i++)
        if (reserved_keys[i].type == type && text_matches_glob(key, text_of(reserved_keys[i].glob)))
            return reserved_keys[i].cause;
    return NULL;
}

bool is_deletion_cost(struct text text)
{
    int64_t number;

    return text_to_integer(text, &number) && number >= INT32_MIN && number <= INT32_MAX &&
           (text.data[0] != '0' || text.length == 1);
}
