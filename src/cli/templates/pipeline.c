#include "cli/templates/pipeline.h"

#include "cli/terminal/json_output.h"
#include "cli/terminal/terminal.h"
#include "json/draft.h"

static const char FUNCTION_CONFIG[] = "functionConfig";

static bool is_resource_list(const struct slice *object)
{
    return text_is(slice_get_string(object, "kind"), "ResourceList") &&
           text_starts_with(slice_get_string(object, "apiVersion"),
                            text_of("config.kubernetes.io/"));
}

bool pipeline_take_function_config(struct policy_files *files, const struct settings *settings,
                                   const struct manifests *manifests, struct error **error)
{
    VECTOR_EACH(whole, &manifests->documents) {
        const struct slice *config = slice_get(whole->document.root, FUNCTION_CONFIG);
        if (!is_resource_list(whole->document.root))
            continue;
        if (manifests->documents.count > 1)
            return error_set(error, "%s: a ResourceList must be the only document", whole->file);
        if (!config)
            continue;
        struct manifest part = {whole->file, yaml_part(&files->arena, &whole->document,
                                                       text_of(FUNCTION_CONFIG), config)};
        policy_files_add(files, &part, settings->namespace ?: "default");
    }
    return files->count || files->unreadable ||
           error_set(error, "render needs -p POLICIES, or a ResourceList whose functionConfig is "
                            "a policy; see --help");
}

void pipeline_replace(struct arena *arena, struct slice *object, const struct slice *changed)
{
    AUTO(buffer) json = {0};

    /* A plain copy would borrow its strings from the rules. */
    slice_write(&json, changed);
    draft_replace(&(struct draft){.arena = arena}, object,
                  slice_constant(arena, arena_copy(arena, buffer_text(&json)).data));
}

static bool has_replacement(const struct slice *object)
{
    SLICE_EACH(item, slice_get(object, "items"))
        if (has_replacement(item))
            return true;
    return object->state == SLICE_REPLACED;
}

void pipeline_print_yaml(const struct manifests *manifests)
{
    /* Helm 4 takes a post-renderer with no output for broken. */
    if (!manifests->documents.count)
        print_verbatim(text_of("# There are no manifests.\n"));
    VECTOR_EACH(whole, &manifests->documents) {
        AUTO(buffer) out = {0};
        buffer_add(&out, "---\n");
        yaml_write_back(&out, &whole->document, has_replacement(whole->document.root));
        print_verbatim(buffer_text(&out));
    }
}

void pipeline_print_json(const struct manifests *manifests)
{
    AUTO(arena) arena = {0};

    if (manifests->documents.count == 1)
        print_json(manifests->documents.items[0].document.root);
    else if (!manifests->count)
        print_json(
            slice_constant(&arena, "{\"apiVersion\":\"v1\",\"kind\":\"List\",\"items\":[]}"));
    else
        for (size_t i = 0; i < manifests->count; i++)
            print_json_list_item(manifests->items[i].document.root, i, manifests->count);
}
