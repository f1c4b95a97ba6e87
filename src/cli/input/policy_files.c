#include "cli/input/policy_files.h"

#include "cli/terminal/terminal.h"
#include "engine/kinds.h"
#include "policy/critique.h"
#include "policy/dry_run/dry_run.h"

#include <strings.h>

/* Either half is enough, so that a typo in the other is reported rather than passed over. */
static bool is_meant_as_policy(const struct slice *object)
{
    AUTO_FREE char *kind = text_copy(slice_get_string(object, "kind"));

    return strcasecmp(kind, POLICY_KIND) == 0 ||
           text_starts_with(slice_get_string(object, "apiVersion"), text_of(POLICY_GROUP));
}

void policy_files_read(struct policy_files *files, const struct texts *paths, bool recursive)
{
    struct manifests manifests = {0};

    files->unreadable = !manifests_read(&files->arena, paths, recursive, &manifests);
    VECTOR_EACH(manifest, &manifests)
        if (is_meant_as_policy(manifest->document.root))
            VECTOR_PUSH(&files->arena, files,
                        (struct policy_file){.manifest = *manifest,
                                             .policy = policy_compile(manifest->document.root)});
    if (paths->count && !files->count && !files->unreadable) {
        print_line(stderr, STYLE_PLAIN, "%s: no " POLICY_KIND " found%s", paths->items[0].data,
                   paths->count > 1 ? ", here or in the other files" : "");
        files->unreadable = true;
    }
}

/* A server's verdict stands, but of a bad quantity it doesn't say where it is. */
static bool adds_to_verdict(const struct objection *objection, bool is_refused)
{
    return objection->kind == OBJECTION_POINTLESS ||
           (is_refused && objection->kind == OBJECTION_UNREADABLE);
}

/* We can't tell what a release lacks if it isn't named, or is later than those that we know. */
static bool concerns_release(const struct objection *objection, int kubernetes)
{
    return objection->kind != OBJECTION_GATED ||
           (kubernetes && kubernetes <= NEWEST_KUBERNETES && kubernetes < objection->since);
}

static void critique(struct arena *arena, struct policy_file *file, int kubernetes)
{
    struct policy *policy = file->policy;
    struct objections found = policy_critique(&policy->arena, policy, file->manifest.document.root);
    bool is_refused = policy->problems.count;

    VECTOR_EACH(objection, &found) {
        struct policy_problem problem = {objection->path, objection->cause};
        bool is_news = file->is_judged ? adds_to_verdict(objection, is_refused)
                                       : concerns_release(objection, kubernetes);
        if (!is_news)
            continue;
        if (objection_is_warning(objection, kubernetes))
            VECTOR_PUSH(arena, &file->warnings, problem);
        else
            VECTOR_PUSH(&policy->arena, &policy->problems, problem);
    }
}

void policy_files_critique(struct policy_files *files, int kubernetes)
{
    VECTOR_EACH(file, files)
        critique(&files->arena, file, kubernetes);
}

struct placed_problem {
    struct yaml_position position;
    const struct policy_problem *problem;
    size_t number; /* problems come before warnings */
};

static int compare_places(const void *left, const void *right)
{
    const struct placed_problem *a = left, *b = right;

    if (a->position.line != b->position.line)
        return a->position.line < b->position.line ? -1 : 1;
    if (a->position.column != b->position.column)
        return a->position.column < b->position.column ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static void report_problems(const struct policy_file *file)
{
    size_t problems = file->policy->problems.count, count = problems + file->warnings.count;
    AUTO_FREE struct placed_problem *placed = xcalloc(count, sizeof(struct placed_problem));

    for (size_t i = 0; i < count; i++) {
        placed[i].number = i;
        placed[i].problem =
            i < problems ? &file->policy->problems.items[i] : &file->warnings.items[i - problems];
        placed[i].position = yaml_locate(&file->manifest.document, placed[i].problem->field);
    }
    qsort(placed, count, sizeof(struct placed_problem), compare_places);
    for (size_t i = 0; i < count; i++)
        manifest_report(
            &file->manifest, placed[i].problem->field, "%s%s",
            placed[i].number < problems ? "" : "warning: ", placed[i].problem->cause.data);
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

enum exit_status policy_files_report(const struct policy_files *files)
{
    enum exit_status status = EXIT_STATUS_OK;
    AUTO(map) seen = {0};

    VECTOR_EACH(file, files) {
        if (file->policy->problems.count || file->warnings.count)
            report_problems(file);
        if (file->policy->problems.count)
            status = EXIT_STATUS_INVALID;
        else
            warn_if_repeated(&seen, file);
    }
    return files->unreadable ? EXIT_STATUS_USAGE : status;
}

void policy_files_install(const struct policy_files *files, struct ruleset *rules)
{
    VECTOR_EACH(file, files) {
        dry_run_offline(file->policy);
        ruleset_put(rules, file->policy);
    }
}

void policy_files_cleanup(struct policy_files *files)
{
    VECTOR_EACH(file, files)
        policy_free(file->policy);
    arena_cleanup(&files->arena);
}
