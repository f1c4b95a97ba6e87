#include "net/route.h"
#include "suite.h"

static const struct {
    const char *server, *server_name, *proxy;
    struct route expected;
} cases[] = {
    {"a.example:6443",
     NULL,
     NULL,
     {.base_url = "https://a.example:6443", .proxy = "http://u:%40@q:80/"}},
    {"https://b.example/k8s/c/",
     NULL,
     NULL,
     {.base_url = "https://b.example:443/k8s/c", .proxy = ""}},
    {"http://a.example",
     NULL,
     NULL,
     {.base_url = "http://a.example:80", .proxy = "socks4a://r:3/"}},
    {"https://127.0.0.2:1", NULL, NULL, {.base_url = "https://127.0.0.2:1", .proxy = ""}},
    {"https://localhost:1",
     NULL,
     "socks5://p:2",
     {.base_url = "https://localhost:1", .proxy = "socks5h://p:2/"}},
    {"https://[fd00::1]:1",
     "kubernetes",
     NULL,
     {"https://kubernetes:1", "Host: [fd00::1]:1", "::[fd00::1]:1", "", true}},
};

START_TEST(plans_a_route)
{
    AUTO(arena) arena = {0};
    struct route route;

    unsetenv("HTTP_PROXY");
    unsetenv("http_proxy");
    setenv("HTTPS_PROXY", "u:%40@q", true);
    setenv("ALL_PROXY", "socks4a://r:3", true);
    setenv("NO_PROXY", "b.example, fd00::1", true);
    ck_assert(
        route_plan(&arena, cases[_i].server, cases[_i].server_name, cases[_i].proxy, &route, NULL));
    ck_assert_str_eq(route.base_url, cases[_i].expected.base_url);
    ck_assert_pstr_eq(route.host_header, cases[_i].expected.host_header);
    ck_assert_pstr_eq(route.connect_to, cases[_i].expected.connect_to);
    ck_assert_pstr_eq(route.proxy, cases[_i].expected.proxy);
}

START_TEST(a_bad_proxy_variable_is_named_but_not_quoted)
{
    AUTO(arena) arena = {0};
    AUTO(error) *error = NULL;

    setenv("HTTPS_PROXY", "http://u:secret@q:port", true);
    setenv("NO_PROXY", "b.example", true);
    ck_assert(route_plan(&arena, "b.example", NULL, NULL, &(struct route){0}, NULL));
    ck_assert(!route_plan(&arena, "a.example", NULL, NULL, &(struct route){0}, &error));
    ck_assert_str_eq(error->message, "HTTPS_PROXY: the proxy's address is not a URL");
}

SUITE(route)
{
    tcase_add_test(tests, a_bad_proxy_variable_is_named_but_not_quoted);
    tcase_add_loop_test(tests, plans_a_route, 0, COUNT_OF(cases));
}
