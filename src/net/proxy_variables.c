#include "net/proxy_variables.h"

#include "base/memory.h"
#include "base/names.h"

#include <arpa/inet.h>
#include <limits.h>
#include <netinet/in.h>
#include <sys/socket.h>

enum {
    IPV4_BITS = 32,
    IPV6_BITS = 128,
    /* An IPv4 address is held as ::ffff:1.2.3.4, and as in Go the two spellings are one address. */
    MAPPING_BITS = IPV6_BITS - IPV4_BITS,
};

#define ALWAYS_DIRECT "127.0.0.0/8,::1"

struct destination {
    struct text host, port; /* in lower case */
    bool has_address;
    struct in6_addr address;
};

/* The first that isn't empty. */
static struct proxy_variable first_set(const char *const *names)
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value && *value)
            return (struct proxy_variable){*names, value};
    }
    return (struct proxy_variable){0};
}

static bool parse_address(struct text text, struct in6_addr *address)
{
    bool is_ipv4 = text_find_last(text, '.') && !text_find_last(text, ':');
    AUTO_FREE char *as_ipv6 = xasprintf("%s%.*s", is_ipv4 ? "::ffff:" : "", TEXT_ARGS(text));

    return inet_pton(AF_INET6, as_ipv6, address) == 1;
}

static bool share_bits(const struct in6_addr *a, const struct in6_addr *b, int64_t bits)
{
    for (int bit = 0; bit < bits; bit++)
        if ((a->s6_addr[bit / CHAR_BIT] ^ b->s6_addr[bit / CHAR_BIT]) & 0x80 >> bit % CHAR_BIT)
            return false;
    return true;
}

/* No IPv6 range holds an IPv4 address, not even ::/0. */
static bool is_in_range(const struct destination *server, struct text start, struct text length)
{
    struct in6_addr network;
    int64_t bits = 0;

    if (!server->has_address || !parse_address(start, &network) ||
        !text_to_integer(length, &bits) || length.data[0] == '-' || bits > IPV6_BITS)
        return false;
    if (!text_find_last(start, ':'))
        bits += MAPPING_BITS;
    return bits <= IPV6_BITS && share_bits(&server->address, &network, bits) &&
           (bits >= MAPPING_BITS || !IN6_IS_ADDR_V4MAPPED(&server->address));
}

/* Takes the port off HOST:PORT or [HOST]:PORT. The colons of a bare IPv6 address start none. */
static struct text take_port(struct text *entry)
{
    const char *colon = text_find_last(*entry, ':');

    if (!colon)
        return NO_TEXT;
    struct text host = {entry->data, (size_t)(colon - entry->data)};
    struct text port = text_from(*entry, host.length + 1);
    if (text_matches_glob(host, text_of("[*]")))
        host = (struct text){host.data + 1, host.length - 2};
    else if (text_find_last(host, ':'))
        return NO_TEXT;
    *entry = host;
    return port;
}

/* After "." or "*." a domain stands only for the names under it. */
static bool is_in_domain(struct text host, struct text domain)
{
    if (text_starts_with(domain, text_of("*.")))
        domain = text_from(domain, 1);
    if (!domain.length || !text_ends_with(host, domain))
        return false;
    return domain.data[0] == '.' || host.length == domain.length ||
           host.data[host.length - domain.length - 1] == '.';
}

static bool matches_entry(const struct destination *server, struct text entry)
{
    struct text length = entry, start;
    struct in6_addr address;

    if (text_is(entry, "*"))
        return true;
    if (text_find_last(entry, '/') && text_split(&length, '/', &start))
        return is_in_range(server, start, length);
    struct text port = take_port(&entry);
    if (port.length && !text_equal(port, server->port))
        return false;
    if (!server->has_address)
        return is_in_domain(server->host, entry);
    return parse_address(entry, &address) && share_bits(&server->address, &address, IPV6_BITS);
}

static bool is_listed(const struct destination *server, const char *entries)
{
    AUTO_FREE char *list = text_copy(text_of(entries ? entries : ""));
    struct text rest = text_lower(list);

    for (struct text entry; text_split(&rest, ',', &entry);)
        if (matches_entry(server, text_trim(entry)))
            return true;
    return false;
}

struct proxy_variable proxy_variable_for(bool encrypted, struct text host, struct text port)
{
    AUTO_FREE char *name = text_copy(host);
    struct destination server = {.host = text_lower(name), .port = port};

    server.has_address = parse_address(server.host, &server.address);
    if (text_is(server.host, "localhost") || is_listed(&server, ALWAYS_DIRECT) ||
        is_listed(&server, first_set(NAMES("NO_PROXY", "no_proxy")).value))
        return (struct proxy_variable){0};
    /* kubectl doesn't know ALL_PROXY, but our earlier releases followed it. */
    return first_set(encrypted ? NAMES("HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy")
                               : NAMES("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"));
}
