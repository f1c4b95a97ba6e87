#include "kube/kubeconfig.h"
#include "kube/find_settings.h"
#include "suite.h"

#define SERVER "server: 'https://a'"
#define EXEC "exec: {command: c, apiVersion: client.authentication.k8s.io/"

static bool select_one(struct arena *arena, const char *cluster, const char *user,
                       struct kube_settings *settings, struct error **error)
{
    struct kubeconfig config = {.arena = arena};
    struct text file = arena_printf(arena,
                                    "current-context: x\n"
                                    "contexts: [{name: x, context: {cluster: c, user: u}}]\n"
                                    "clusters: [{name: c, cluster: {%s}}]\n"
                                    "users: [{name: u, user: {%s}}]\n",
                                    cluster, user);

    return kubeconfig_add(&config, "/etc/config", file, error) &&
           kubeconfig_select(&config, NULL, settings, error);
}

static const struct {
    const char *cluster, *user, *expected;
} faults[] = {
    {"", "", "cluster \"c\": server is missing"},
    {"server: 1", "", "server must be a string"},
    {"server: 'ftp://a'", "", "must start with https://"},
    {"server: 'https://u:SECRET@a'", "", "may have no user"},
    {SERVER ", proxy-url: 'ftp://u:SECRET@p'", "", "proxy's URL must start"},
    {SERVER ", proxy-url: 'u SECRET'", "", "proxy's address is not a URL"},
    {SERVER ", tls-server-name: 'a/b'", "", "not a host name"},
    {SERVER ", certificate-authority: f, certificate-authority-data: YQ==", "", "only one of"},
    {SERVER ", certificate-authority: f, insecure-skip-tls-verify: true", "", "only one of"},
    {SERVER ", insecure-skip-tls-verify: 'true'", "", "must be true or false"},
    {SERVER, "token: [SECRET]", "user \"u\": token must be a string"},
    {SERVER, "token: \"SECRET\\0\"", "token has a NUL"},
    {SERVER, "token: *SECRET", "/etc/config:4:"},
    {SERVER, "token: !!int SECRET", "/etc/config:4:"},
    {SERVER, "token: \"SECRET", "/etc/config:"},
    {SERVER, "token: SECRET, username: a", "only one of a token and a username"},
    {SERVER, "client-key-data: '!SECRET'", "client-key-data is not base64"},
    {SERVER, "client-key: f", "must be given together"},
    {SERVER, "auth-provider: {name: oidc}", "use an exec plugin"},
    {SERVER, "as: \"a\\r\\nb: c\"", "as has a control character"},
    {SERVER, "}}, {name: u, user: {", "two of users are named \"u\""},
    {SERVER, "exec: {}", "exec.command is missing"},
    {SERVER, EXEC "v1alpha1}", "exec.apiVersion must be"},
    {SERVER, EXEC "v1}", "exec.interactiveMode must be"},
    {SERVER, EXEC "v1beta1, env: [{value: SECRET}]}", "needs a name"},
};

START_TEST(a_fault_gets_one_line_with_no_secret)
{
    AUTO(arena) arena = {0};
    AUTO(error) *error = NULL;
    struct kube_settings settings;

    ck_assert(!select_one(&arena, faults[_i].cluster, faults[_i].user, &settings, &error));
    ck_assert_msg(strstr(error->message, faults[_i].expected) &&
                      strstr(error->message, "/etc/config") && !strchr(error->message, '\n') &&
                      !strstr(error->message, "SECRET"),
                  "%s", error->message);
}

START_TEST(the_first_file_wins_whole_entries_and_paths_follow_their_file)
{
    AUTO(arena) arena = {0};
    AUTO(error) *error = NULL;
    struct kubeconfig config = {.arena = &arena};
    struct kube_settings settings;

    ck_assert(kubeconfig_add(&config, "empty", text_of(""), NULL));
    ck_assert(kubeconfig_add(&config, "/a/config",
                             text_of("current-context: x\n"
                                     "users: [{name: u, user: {tokenFile: token}}]"),
                             NULL));
    ck_assert(kubeconfig_add(
        &config, "/b/config",
        text_of("current-context: z\n"
                "contexts: [{name: x, context: {cluster: c, user: u, namespace: shop}},\n"
                "           {name: z, context: {cluster: c}}]\n"
                "clusters: [{name: c, cluster: {" SERVER ", certificate-authority: ca}}]\n"
                "users: [{name: u, user: {token: other}}]"),
        NULL));
    ck_assert(kubeconfig_select(&config, NULL, &settings, NULL));
    ck_assert_str_eq(settings.namespace, "shop");
    ck_assert_str_eq(settings.token.path, "/a/token");
    ck_assert_uint_eq(settings.token.data.length, 0);
    ck_assert_str_eq(settings.authority.path, "/b/ca");
    ck_assert(kubeconfig_select(&config, "z", &settings, NULL));
    ck_assert(!material_given(&settings.token));
    ck_assert(!kubeconfig_select(&config, "other", &settings, &error));
    ck_assert_str_eq(error->message, "kubeconfig: empty, /a/config, /b/config: "
                                     "there is no context named \"other\"");
}

START_TEST(a_plain_http_server_gets_no_credentials)
{
    AUTO(arena) arena = {0};
    struct kube_settings settings;

    ck_assert(select_one(&arena, "server: 'http://a'", "token: t", &settings, NULL));
    ck_assert(!material_given(&settings.token));
}

START_TEST(static_credentials_suppress_a_plugin)
{
    AUTO(arena) arena = {0};
    struct kube_settings settings;

    ck_assert(select_one(&arena, SERVER, EXEC "v1beta1, args: ['']}", &settings, NULL));
    ck_assert_uint_eq(settings.plugin.command.count, 2);
    assert_text_eq(settings.plugin.command.items[0], "c");
    ck_assert(select_one(&arena, SERVER, "token: t, " EXEC "v1beta1}", &settings, NULL));
    ck_assert_uint_eq(settings.plugin.command.count, 0);
}

START_TEST(passwords_and_impersonation_become_headers)
{
    AUTO(arena) arena = {0};
    struct kube_settings settings;

    ck_assert(select_one(&arena, SERVER,
                         "username: a, password: b, as: c, as-groups: [d], "
                         "as-user-extra: {e/f: [g]}",
                         &settings, NULL));
    ck_assert_uint_eq(settings.headers.count, 4);
    assert_text_eq(settings.headers.items[0], "Authorization: Basic YTpi");
    assert_text_eq(settings.headers.items[1], "Impersonate-User: c");
    assert_text_eq(settings.headers.items[2], "Impersonate-Group: d");
    assert_text_eq(settings.headers.items[3], "Impersonate-Extra-e%2Ff: g");
}

START_TEST(in_a_cluster_an_ipv6_address_gets_brackets)
{
    AUTO(arena) arena = {0};
    struct kube_settings settings;

    setenv("KUBECONFIG", "/nonexistent", true);
    setenv("KUBERNETES_SERVICE_HOST", "::1", true);
    setenv("KUBERNETES_SERVICE_PORT", "6443", true);
    ck_assert(settings_find(&arena, NULL, NULL, &settings, NULL));
    ck_assert_str_eq(settings.route.base_url, "https://[::1]:6443");
}

SUITE(kubeconfig)
{
    tcase_add_loop_test(tests, a_fault_gets_one_line_with_no_secret, 0, COUNT_OF(faults));
    tcase_add_test(tests, the_first_file_wins_whole_entries_and_paths_follow_their_file);
    tcase_add_test(tests, a_plain_http_server_gets_no_credentials);
    tcase_add_test(tests, static_credentials_suppress_a_plugin);
    tcase_add_test(tests, passwords_and_impersonation_become_headers);
    tcase_add_test(tests, in_a_cluster_an_ipv6_address_gets_brackets);
}
