/* The flags of every command but run. Each command's table lists those it takes. */
#pragma once

#include "cache/cache.h"
#include "cli/options/command.h"

/* Whether a cluster's operator has --tenant-policies. Unless it is known not to, it is taken to. */
enum tenants_switch {
    TENANTS_UNKNOWN,
    TENANTS_OFF,
    TENANTS_ON,
};

struct settings {
    struct texts policies, manifests, removals;
    const char *namespace, *node;
    int output;     /* an index in the command's own choices */
    int kubernetes; /* the minor release; 0 if it isn't given */
    bool recursive, server, keep_workloads;
    struct kube_client_options client;
    struct cache_options operator; /* how the operator is run */
    struct {
        bool namespace, watch_namespaces, exclude_namespaces, default_pod_security;
        struct {
            bool node_labels;
        } tenancy;
    } given;                     /* which members of `operator` come from flags */
    bool fails_closed;           /* a cluster's operator has --failure-policy=Fail */
    enum tenants_switch tenants; /* in place of `operator.tenancy.is_on` */
    int refusal; /* the status with which a server withheld the operator's settings, or 0 */
};

/* The forms in which plan, explain and status report. */
enum report_format {
    REPORT_TEXT,
    REPORT_JSON,
};

#define SETTING(member) .offset = offsetof(struct settings, member)

/* clang-format off */
#define RECURSIVE_OPTION \
    {.name = "recursive", .letter = 'R', .type = OPTION_BOOLEAN, SETTING(recursive), \
     .help = "Read folders' subfolders too."}

#define OUTPUT_OPTION(formats, default_format) \
    {.name = "output", .letter = 'o', .type = OPTION_CHOICE, SETTING(output), \
     .choices = (formats), .fallback = (default_format), .help = "The form of the output."}

#define REPORT_OUTPUT_OPTION OUTPUT_OPTION(((const char *const[]){"text", "json", NULL}), "text")

#define MANIFESTS_OPTION \
    {.name = "filename", .letter = 'f', .type = OPTION_REPEATED, SETTING(manifests), \
     .placeholder = "PATH", .check = manifests_check_path, \
     .help = "A file or folder of manifests, or - for standard input. May be repeated."}

#define NAMESPACE_OPTION(description) \
    {.name = "namespace", .letter = 'n', .type = OPTION_STRING, SETTING(namespace), \
     .placeholder = "NAME", .help = (description)}

#define KUBERNETES_OPTION(usual) \
    {.name = "kubernetes-version", .type = OPTION_RELEASE, SETTING(kubernetes), \
     .placeholder = "VERSION", \
     .help = "The release whose rules to follow, such as 1.34; by default, " usual "."}
#define OFFLINE_KUBERNETES_OPTION KUBERNETES_OPTION("the newest that is known")
#define LIVE_KUBERNETES_OPTION KUBERNETES_OPTION("the API server's")

#define CLIENT_OPTIONS \
    {.name = "kubeconfig", .type = OPTION_STRING, SETTING(client.kubeconfig), \
     .placeholder = "FILE", .help = "The kubeconfig; by default, the one that kubectl uses."}, \
    {.name = "context", .type = OPTION_STRING, SETTING(client.context), \
     .placeholder = "NAME", .help = "The kubeconfig's context; by default, the current one."}

#define CLUSTER_FIRST " A cluster that is read gives the default."
#define OPERATOR_SETTING(member) \
    SETTING(operator.member), .given_offset = offsetof(struct settings, given.member)

#define OPERATOR_OPTIONS \
    {.name = "operator-namespace", .type = OPTION_STRING, OPERATOR_SETTING(namespace), \
     .placeholder = "NAME", .fallback = "podmutator-system", \
     .help = "The operator's own namespace." CLUSTER_FIRST}, \
    {.name = "watch-namespaces", .type = OPTION_LIST, OPERATOR_SETTING(watch_namespaces), \
     .placeholder = "NAMES", .help = "As the operator is run." CLUSTER_FIRST}, \
    {.name = "exclude-namespaces", .type = OPTION_LIST, OPERATOR_SETTING(exclude_namespaces), \
     .placeholder = "NAMES", .fallback = "kube-system", \
     .help = "As the operator is run." CLUSTER_FIRST}, \
    {.name = "default-pod-security", .type = OPTION_CHOICE, \
     OPERATOR_SETTING(default_pod_security), .choices = pod_security_names, \
     .fallback = "privileged", .help = "As the operator is run." CLUSTER_FIRST}, \
    {.name = "tenant-node-labels", .type = OPTION_LIST, OPERATOR_SETTING(tenancy.node_labels), \
     .placeholder = "GLOBS", .fallback = DEFAULT_TENANT_NODE_LABELS, \
     .check = tenancy_check_node_label, .help = "As the operator is run." CLUSTER_FIRST}
/* clang-format on */
