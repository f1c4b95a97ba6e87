#include "cli/input/policy_files.h"

#include "base/sort.h"
#include "cli/terminal/terminal.h"
#include "engine/kinds.h"
#include "policy/critique/critique.h"
#include "policy/dry_run/dry_run.h"
#include "json/draft.h"

#include <strings.h>

/* Either half is enough, so that a typo in the other is reported rather than passed over. */
static bool is_meant_as_policy(const struct slice *object)
{
    AUTO_FREE char *kind = text_copy(slice_get_string(object, "kind"));

    if (strcmp(kind, POLICY_TEST_KIND) == 0)
        return false;
    return strcasecmp(kind, POLICY_KIND) == 0 || strcasecmp(kind, TENANT_POLICY_KIND) == 0 ||
           text_starts_with(slice_get_string(object, "apiVersion"), text_of(POLICY_GROUP));
}

/* As kubectl, it takes an empty name for none. What has the wrong type is left for the compiler. */
static const struct slice *with_namespace(struct arena *arena, const struct slice *object,
                                          const char *namespace)
{
    const struct slice *metadata = slice_get(object, "metadata");
    const struct slice *own = slice_get(metadata, "namespace");
    struct draft draft = {.arena = arena};

    if (!text_is(slice_get_string(object, "kind"), TENANT_POLICY_KIND) ||
        (metadata && !slice_is(metadata, SLICE_OBJECT)) ||
        (own && (!slice_is(own, SLICE_STRING) || own->string.length)))
        return object;
    struct slice *copy = slice_copy(arena, object);
    draft_put(&draft, draft_ensure(&draft, copy, "metadata", SLICE_OBJECT), text_of("namespace"),
              DRAFT_STRING(arena_copy(arena, text_of(namespace))));
    return copy;
}

void policy_files_add(struct policy_files *files, const struct manifest *manifest,
                      const char *namespace)
{
    if (!is_meant_as_policy(manifest->document.root))
        return;
    const struct slice *resource =
        with_namespace(&files->arena, manifest->document.root, namespace);

    VECTOR_PUSH(&files->arena, files,
                (struct policy_file){*manifest, resource, .policy = policy_compile(resource)});
}

void policy_files_read(struct policy_files *files, const struct settings *settings,
                       const struct kube_client *client)
{
    const struct texts *paths = &settings->policies;
    const char *usual = client ? kube_client_namespace(client) : "default";
    struct manifests manifests = {0};

    files->unreadable = !manifests_read(&files->arena, paths, settings->recursive, &manifests);
    VECTOR_EACH(manifest, &manifests)
        policy_files_add(files, manifest, settings->namespace ?: usual);
    if (paths->count && !files->count && !files->unreadable) {
        print_line(stderr, STYLE_PLAIN, "%s: no " POLICY_KIND " found%s", paths->items[0].data,
                   paths->count > 1 ? ", here or in the other files" : "");
        files->unreadable = true;
    }
}

static struct policy_warnings examine(struct policy_file *file, const struct settings *settings)
{
    const struct cache_options *options = &settings->operator;
    struct installation installation = {
        .namespace = options->namespace,
        .watch_namespaces = options->watch_namespaces,
        .exclude_namespaces = options->exclude_namespaces,
        .fails_closed = settings->fails_closed,
        .tenancy = {settings->tenants != TENANTS_OFF, options->tenancy.node_labels},
    };
    struct circumstances known = {&installation, settings->kubernetes,
                                  settings->kubernetes > NEWEST_KUBERNETES,
                                  file->is_judged ? DRY_RUNS_ANSWERED : DRY_RUNS_NOT_MADE};

    return policy_critique(file->policy, file->resource, &known);
}

struct located_problem {
    struct yaml_position position;
    const struct policy_problem *problem;
    const char *prefix;
};

static int compare_positions(const void *left, const void *right)
{
    const struct located_problem *a = left, *b = right;

    if (a->position.line != b->position.line)
        return a->position.line < b->position.line ? -1 : 1;
    return (a->position.column > b->position.column) - (a->position.column < b->position.column);
}

static void report_problems(const struct policy_file *file, const struct policy_warnings *warnings)
{
    const struct yaml_document *document = &file->manifest.document;
    AUTO(arena) arena = {0};
    VECTOR(struct located_problem) all = {0};

    VECTOR_EACH(problem, &file->policy->problems)
        VECTOR_PUSH(&arena, &all,
                    (struct located_problem){yaml_locate(document, problem->field), problem, ""});
    VECTOR_EACH(warning, warnings)
        VECTOR_PUSH(
            &arena, &all,
            (struct located_problem){yaml_locate(document, warning->field), warning, "warning: "});
    sort_stably(all.items, all.count, sizeof(struct located_problem), compare_positions);
    VECTOR_EACH(each, &all)
        manifest_report(&file->manifest, each->problem->field, "%s%s", each->prefix,
                        each->problem->cause.data);
}

static void warn_if_repeated(struct map *seen, const struct policy_file *file)
{
    struct map_entry *entry = map_insert(seen, file->policy->name);
    const struct manifest *earlier = entry->value;

    if (earlier)
        manifest_report(&file->manifest, text_of("metadata.name"),
                        "warning: replaces the policy of the same name at %s:%u", earlier->file,
                        yaml_locate(&earlier->document, NO_TEXT).line);
    entry->value = (void *)&file->manifest;
}

enum exit_status policy_files_check(struct policy_files *files, const struct settings *settings)
{
    enum exit_status status = EXIT_STATUS_OK;
    AUTO(map) seen = {0};

    VECTOR_EACH(file, files) {
        struct policy_warnings warnings = examine(file, settings);
        report_problems(file, &warnings);
        if (file->policy->problems.count)
            status = EXIT_STATUS_INVALID;
        else
            warn_if_repeated(&seen, file);
    }
    return files->unreadable ? EXIT_STATUS_USAGE : status;
}

void policy_files_place(struct policy_files *files, const struct settings *settings,
                        struct places *places)
{
    VECTOR_EACH(file, files) {
        const struct policy *policy = file->policy;
        file->place = place_by_settings(settings, policy->name);
        if (file->place || policy->problems.count || places_take(places, policy->name))
            continue;
        file->place = PLACE_TOO_MANY;
        manifest_report(&file->manifest, text_of("metadata.name"),
                        "warning: the policy does nothing: only a namespace's oldest %d are in "
                        "force, and %s has as many before this one",
                        TENANT_MOST_POLICIES, policy->namespace.data);
    }
}

enum exit_status policy_files_check_and_place(struct policy_files *files,
                                              const struct settings *settings)
{
    enum exit_status status = policy_files_check(files, settings);
    AUTO(places) places = {0};

    policy_files_place(files, settings, &places);
    return status;
}

void policy_files_install(const struct policy_files *files, struct ruleset *rules)
{
    VECTOR_EACH(file, files) {
        dry_run_offline(file->policy);
        if (file->place == PLACE_GIVEN)
            ruleset_put(rules, file->policy);
    }
}

void policy_files_cleanup(struct policy_files *files)
{
    VECTOR_EACH(file, files)
        policy_free(file->policy);
    arena_cleanup(&files->arena);
}
