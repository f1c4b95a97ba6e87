#include "cli/testing/case_input.h"

#include "cli/preview/flaws.h"
#include "cli/preview/manifest_check.h"
#include "cli/preview/workload_pod.h"
#include "pod/pod.h"

/* In a test, "-" is a file like any other. */
struct texts paths_from(struct arena *arena, const struct manifest *test,
                        const struct named_paths *paths)
{
    const char *slash = strrchr(test->file, '/');
    struct text folder = {test->file, slash ? (size_t)(slash + 1 - test->file) : 0};
    struct texts found = {0};

    VECTOR_EACH(named, paths) {
        struct text start = named->path.data[0] == '/' ? NO_TEXT : folder;
        if (!start.length && text_is(named->path, STANDARD_INPUT))
            start = text_of("./");
        VECTOR_PUSH(arena, &found,
                    arena_printf(arena, "%.*s%s", TEXT_ARGS(start), named->path.data));
    }
    return found;
}

/* Render only warns of these. It isn't asked about an object that has one, so none shows twice. */
static bool has_only_known_fields(const struct manifest *manifest)
{
    AUTO(arena) arena = {0};
    struct objections found = find_flaws(&arena, manifest->document.root).objections;

    VECTOR_EACH(objection, &found)
        if (objection->kind == OBJECTION_UNKNOWN)
            manifest_report(manifest, objection->path, "%s", objection->cause.data);
    return !found.counts[OBJECTION_UNKNOWN];
}

static bool read_manifests(struct arena *arena, const struct manifest *test,
                           const struct test_case *test_case, struct manifests *manifests)
{
    struct texts paths = paths_from(arena, test, &test_case->manifests);
    struct text field = arena_printf(arena, "%s.object", test_case->field.data);
    bool are_good = manifests_read(arena, &paths, false, manifests);
    size_t first_inline = manifests->count;

    if (test_case->object)
        are_good &=
            manifests_add(arena,
                          (struct manifest){test->file, yaml_part(arena, &test->document, field,
                                                                  test_case->object)},
                          manifests);
    for (size_t i = 0; i < manifests->count; i++)
        are_good &= (i < first_inline || has_only_known_fields(&manifests->items[i])) &&
                    manifest_check(&manifests->items[i]);
    return are_good;
}

/* "Deployment web" */
static struct text title(struct arena *arena, struct text kind, struct text name)
{
    return arena_printf(arena, "%.*s %.*s", TEXT_ARGS(kind), TEXT_ARGS(name));
}

/* A pod from `kubectl get` comes with its controllers, so that its workload can be found. */
static const struct slice *find_subject(struct arena *arena, const struct manifest *test,
                                        const struct test_case *test_case,
                                        const struct manifests *manifests)
{
    AUTO(map) controllers = {0};
    const struct slice *subject = NULL;
    struct texts titles = {0};

    VECTOR_EACH(manifest, manifests) {
        const struct slice *owner = controller_of(manifest->document.root);
        if (owner && pod_path_prefix(manifest_resource(manifest->document.root)))
            map_insert(&controllers, title(arena, slice_get_string(owner, "kind"),
                                           slice_get_string(owner, "name")));
    }
    VECTOR_EACH(manifest, manifests) {
        const struct slice *object = manifest->document.root;
        struct text own = title(arena, slice_get_string(object, "kind"),
                                slice_string_at(object, "metadata.name"));
        if (pod_path_prefix(manifest_resource(object)) && !map_find(&controllers, own)) {
            subject = object;
            VECTOR_PUSH(arena, &titles, own);
        }
    }
    if (!titles.count)
        manifest_report(test, test_case->field, "has no pod or workload");
    else if (titles.count > 1)
        manifest_report(test, test_case->field,
                        "has %zu pods or workloads, such as %s and %s; a case takes one",
                        titles.count, titles.items[0].data, titles.items[1].data);
    return titles.count == 1 ? subject : NULL;
}

const struct slice *case_read_input(struct arena *arena, const struct manifest *test,
                                    const struct test_case *test_case, struct manifests *manifests)
{
    if (read_manifests(arena, test, test_case, manifests))
        return find_subject(arena, test, test_case, manifests);
    manifest_report(test, test_case->field, "can't run, because of its manifests");
    return NULL;
}
