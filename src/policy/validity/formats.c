#include "policy/validity/formats.h"

#include "policy/syntax.h"

#include <arpa/inet.h>
#include <ctype.h>

enum {
    LONGEST_PORT_NAME = 15,
    LONGEST_DRIVER = 63,
    LONGEST_HOST_NAME = 64,
    LONGEST_USER = 104,
    LONGEST_NAME = 253,
    LONGEST_DOMAIN = 255,
    LONGEST_PATH = 4095,
    IPV4_PARTS = 4,
};

#define DIGITS "0123456789"
#define LOWERCASE "abcdefghijklmnopqrstuvwxyz" DIGITS
#define ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZ" LOWERCASE

static size_t count_of(struct text text, const char *characters)
{
    size_t count = 0;

    for (size_t i = 0; i < text.length; i++)
        count += text.data[i] && strchr(characters, text.data[i]);
    return count;
}

/* Lowercase letters and digits, with '-' and '_' between them. */
static bool is_word(struct text word)
{
    return text_is_made_of(word, LOWERCASE "-_") && !FITS(word, "-*", "_*", "*-", "*_");
}

static struct text without_suffix(struct text text, const char *suffix)
{
    text.length -= text_ends_with(text, text_of(suffix)) ? strlen(suffix) : 0;
    return text;
}

const char *port_name_fault(struct text name)
{
    bool has_letter = false;

    for (size_t i = 0; i < name.length; i++)
        has_letter |= islower((unsigned char)name.data[i]) != 0;
    if (has_letter && name.length <= LONGEST_PORT_NAME && !dns_label_fault(name) &&
        !text_matches_glob(name, text_of("*--*")))
        return NULL;
    return "isn't a port's name: at most 15 lowercase letters, digits or single '-', with a letter "
           "among them";
}

const char *variable_name_fault(struct text name)
{
    for (size_t i = 0; i < name.length; i++)
        if (name.data[i] < ' ' || name.data[i] > '~' || name.data[i] == '=')
            return "must be printable ASCII, with no '='";
    return NULL;
}

const char *data_key_fault(struct text key)
{
    if (key.length > LONGEST_NAME || !text_is_made_of(key, ALPHANUMERIC "-_."))
        return "must be at most 253 letters, digits, '-', '_' or '.'";
    return FITS(key, ".", "..*") ? "must not be \".\" or start with \"..\"" : NULL;
}

/* The server takes it as the start of a name, and so doesn't look at a last '-' or before it. */
const char *name_prefix_fault(struct text name)
{
    AUTO_FREE char *copy = text_copy(name);

    if (name.length < 2 || !FITS(name, "*-") || strlen(copy) != name.length)
        return dns_subdomain_fault(name);
    copy[name.length - 2] = 'a';
    return dns_subdomain_fault((struct text){copy, name.length - 1});
}

const char *header_name_fault(struct text name)
{
    return text_is_made_of(name, ALPHANUMERIC "-") ? NULL : "must be letters, digits or '-'";
}

const char *host_name_fault(struct text name)
{
    return name.length > LONGEST_HOST_NAME ? "must be at most 64 characters"
                                           : dns_subdomain_fault(name);
}

const char *search_domain_fault(struct text domain)
{
    struct text rest = without_suffix(domain, ".");
    bool valid = rest.length && rest.length <= LONGEST_NAME;

    for (struct text part; valid && text_split(&rest, '.', &part);)
        valid = is_word(text_from(part, FITS(part, "_*")));
    return valid || text_is(domain, ".") ? NULL : "must be a lowercase DNS name";
}

const char *descending_path_fault(struct text path)
{
    for (struct text step; text_split(&path, '/', &step);)
        if (text_is(step, ".."))
            return "must not have \"..\" as a step";
    return NULL;
}

const char *relative_path_fault(struct text path)
{
    return FITS(path, "/*") ? "must be a relative path" : descending_path_fault(path);
}

/* The kubelet keeps names that start with ".." for itself. */
const char *file_name_fault(struct text path)
{
    return relative_path_fault(path) ?: FITS(path, "..*") ? "must not start with \"..\"" : NULL;
}

const char *absolute_path_fault(struct text path)
{
    return FITS(path, "/*") ? NULL : "must be an absolute path";
}

/* A quota puts "requests." in front of an extended resource's name. */
const char *resource_name_fault(struct text name)
{
    AUTO_FREE char *in_quota = xasprintf("requests.%.*s", TEXT_ARGS(name));

    if (FITS(name, "cpu", "memory", "ephemeral-storage", "hugepages-*", "*kubernetes.io/*"))
        return label_key_fault(name);
    if (FITS(name, "*/*") && !FITS(name, "requests.*"))
        return label_key_fault(name) ?: label_key_fault(text_of(in_quota));
    return "must be cpu, memory, ephemeral-storage, hugepages-SIZE, or a name such as "
           "example.com/gpu";
}

const char *amount_name_fault(struct text name)
{
    struct text bound = NO_TEXT;

    text_split(&name, '.', &bound);
    if (FITS(bound, "requests", "limits") &&
        FITS(name, "cpu", "memory", "ephemeral-storage", "hugepages-*"))
        return NULL;
    return "must name a request or a limit, such as limits.cpu";
}

static bool is_subscript(struct text path, const char *start, text_fault *find_fault)
{
    if (!text_starts_with(path, text_of(start)))
        return false;
    struct text rest = text_from(path, strlen(start));
    return FITS(rest, "*']") && !find_fault(without_suffix(rest, "']"));
}

const char *field_path_fault(struct text path)
{
    if (FITS(path, "metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels",
             "metadata.annotations", "spec.nodeName", "spec.host", "spec.serviceAccountName",
             "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs") ||
        is_subscript(path, "metadata.labels['", label_key_fault) ||
        is_subscript(path, "metadata.annotations['", annotation_key_fault))
        return NULL;
    return "isn't a field that the downward API gives, such as spec.nodeName or "
           "metadata.labels['KEY']";
}

static bool is_ipv4(struct text address)
{
    size_t parts = 0;
    int64_t number;

    for (struct text part; text_split(&address, '.', &part); parts++)
        if (!text_is_made_of(part, DIGITS) || !text_to_integer(part, &number) || number > UINT8_MAX)
            return false;
    return parts == IPV4_PARTS;
}

static bool is_ipv6(struct text address)
{
    AUTO_FREE char *copy = text_copy(address);
    size_t length = 0;
    struct in6_addr parsed;

    if (!text_is_made_of(address, DIGITS "abcdefABCDEF:."))
        return false;
    for (size_t i = 0; i < address.length; i++) {
        bool leads = address.data[i] == '0' && (!length || strchr(":.", copy[length - 1])) &&
                     i + 1 < address.length && isxdigit((unsigned char)address.data[i + 1]);
        if (!leads)
            copy[length++] = address.data[i];
    }
    copy[length] = '\0';
    return inet_pton(AF_INET6, copy, &parsed) == 1;
}

/* Unlike inet_pton(), the server takes leading zeros. */
const char *address_fault(struct text address)
{
    return is_ipv4(address) || is_ipv6(address) ? NULL : "must be an IP address, such as 192.0.2.1";
}

const char *signal_fault(struct text name)
{
    enum {
        LAST_AFTER_LEAST = 15,
        LAST_BEFORE_MOST = 14
    };
    struct text offset =
        text_from(name, FITS(name, "SIGRTMIN+*", "SIGRTMAX-*") ? strlen("SIGRTMIN+") : name.length);
    int64_t number;

    if (FITS(name, "SIGABRT", "SIGALRM", "SIGBUS", "SIGCHLD", "SIGCLD", "SIGCONT", "SIGFPE",
             "SIGHUP", "SIGILL", "SIGINT", "SIGIO", "SIGIOT", "SIGKILL", "SIGPIPE", "SIGPOLL",
             "SIGPROF", "SIGPWR", "SIGQUIT", "SIGSEGV", "SIGSTKFLT", "SIGSTOP", "SIGSYS", "SIGTERM",
             "SIGTRAP", "SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGURG", "SIGUSR1", "SIGUSR2",
             "SIGVTALRM", "SIGWINCH", "SIGXCPU", "SIGXFSZ", "SIGRTMIN", "SIGRTMAX") ||
        (text_is_made_of(offset, DIGITS) && !FITS(offset, "0*") &&
         text_to_integer(offset, &number) &&
         number <= (FITS(name, "*+*") ? LAST_AFTER_LEAST : LAST_BEFORE_MOST)))
        return NULL;
    return "must be a signal, such as SIGTERM";
}

const char *sysctl_fault(struct text name)
{
    bool valid = name.length <= LONGEST_NAME;

    for (struct text part; valid && text_split(&name, '.', &part);)
        for (struct text word; valid && text_split(&part, '/', &word);)
            valid = is_word(word);
    return valid ? NULL : "must be a sysctl's name, such as net.core.somaxconn";
}

const char *apparmor_name_fault(struct text name)
{
    if (name.length <= LONGEST_PATH && text_trim(name).length == name.length)
        return NULL;
    return "must be at most 4095 characters, with no white space at either end";
}

static bool is_windows_domain(struct text domain)
{
    enum {
        LONGEST_NETBIOS_NAME = 15
    };
    AUTO_FREE char *copy = text_copy(domain);
    struct text rest = text_lower(copy);

    if (domain.length && domain.length <= LONGEST_NETBIOS_NAME)
        return !FITS(domain, ".*") && !count_of(domain, "/:*?\"<>|");
    for (struct text part; text_split(&rest, '.', &part);)
        if (dns_label_fault(part))
            return false;
    return domain.length <= LONGEST_DOMAIN;
}

const char *windows_user_fault(struct text name)
{
    struct text domain = NO_TEXT;
    bool valid = true;

    for (size_t i = 0; i < name.length; i++)
        valid &= !iscntrl((unsigned char)name.data[i]);
    if (count_of(name, "\\"))
        text_split(&name, '\\', &domain);
    if (valid && (!domain.data || is_windows_domain(domain)) && name.length <= LONGEST_USER &&
        count_of(name, ". ") < name.length && !count_of(name, "\"/\\:;|=,+*?<>@[]"))
        return NULL;
    return "must be a Windows user's name, as USER or DOMAIN\\USER";
}

const char *driver_fault(struct text name)
{
    AUTO_FREE char *copy = text_copy(name);

    if (name.length <= LONGEST_DRIVER && !dns_subdomain_fault(text_lower(copy)))
        return NULL;
    return "must be a DNS name of at most 63 characters";
}

const char *flex_option_fault(struct text key)
{
    AUTO_FREE char *domain = xasprintf(".%.*s", TEXT_ARGS(key));

    domain[strcspn(domain, "/")] = '\0';
    if (FITS(text_lower(domain), "*.kubernetes.io", "*.k8s.io"))
        return "is reserved for kubernetes.io and k8s.io";
    return NULL;
}

const char *dataset_fault(struct text name)
{
    return count_of(name, "/") ? "must not have a '/'" : NULL;
}

/* iqn.YYYY-MM.DOMAIN:NAME */
static bool is_iqn(struct text name)
{
    struct text year = NO_TEXT, month = NO_TEXT, domain = NO_TEXT;
    struct text rest = text_from(name, strlen("iqn."));

    text_split(&rest, '-', &year);
    text_split(&rest, '.', &month);
    text_split(&rest, ':', &domain);
    return year.length == strlen("YYYY") && text_is_made_of(year, DIGITS) &&
           month.length == strlen("MM") && text_is_made_of(month, DIGITS) &&
           text_is_made_of(domain, ALPHANUMERIC "-.") && rest.length &&
           !count_of(rest, ",;*&$| \t\n\f\r");
}

static bool ends_in_digits(struct text name, size_t count)
{
    return name.length == strlen("eui.") + count &&
           text_is_made_of(text_from(name, strlen("eui.")), ALPHANUMERIC);
}

const char *iscsi_name_fault(struct text name)
{
    enum {
        EUI_DIGITS = 16,
        NAA_DIGITS = 32
    };

    if ((FITS(name, "iqn.*") && is_iqn(name)) ||
        (FITS(name, "eui*") && ends_in_digits(name, EUI_DIGITS)) ||
        (FITS(name, "naa*") && ends_in_digits(name, NAA_DIGITS)))
        return NULL;
    return "must be an iqn, an eui or an naa";
}

static bool is_host_and_port(struct text address)
{
    if (!FITS(address, "[*"))
        return count_of(address, ":") == 1 && !count_of(address, "[]");
    return count_of(address, "[]") == 2 && FITS(address, "[*]:*") && !FITS(address, "*]:*:*");
}

const char *hosts_and_ports_fault(struct text list)
{
    for (struct text address; text_split(&list, ',', &address);)
        if (!is_host_and_port(address))
            return "must be HOST:PORT pairs, with commas between them";
    return NULL;
}

const char *tenant_fault(struct text tenant)
{
    return tenant.length > LONGEST_HOST_NAME ? "must be a UUID" : NULL;
}

const char *signer_fault(struct text name)
{
    struct text domain = NO_TEXT;
    bool valid = text_split(&name, '/', &domain) && FITS(domain, "*.*") &&
                 domain.length <= LONGEST_NAME && !dns_subdomain_fault(name);

    for (struct text part; valid && text_split(&domain, '.', &part);)
        valid = !dns_label_fault(part);
    return valid ? NULL : "must be a signer's name, such as example.com/signer";
}

/* Its signer's name may go first, with ':' for '/'. */
const char *bundle_name_fault(struct text name)
{
    const char *colon = text_find_last(name, ':');

    return dns_subdomain_fault(text_from(name, colon ? (size_t)(colon + 1 - name.data) : 0));
}
