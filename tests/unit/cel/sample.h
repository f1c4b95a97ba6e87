/* A pod and other variables for expressions to read. The fuzz target uses them too. */
#pragma once

#include "cel/cel.h"

enum {
    SAMPLE_OBJECT,
    SAMPLE_WORKLOAD,
    SAMPLE_DATA,
    SAMPLE_ZONE,
    SAMPLE_LIMIT,
    SAMPLE_NODE,
    SAMPLE_COUNT,
    SAMPLE_STEPS = 1000 * 1000,
};

/* It is in `data.secret` and the pod's first variable, and no message may have it. */
#define SAMPLE_SECRET "hunter2"

struct sample {
    struct cel_evaluation evaluation;
    struct cel_context context;
    struct cel_variable variables[SAMPLE_COUNT];
    const struct slice *json[SAMPLE_COUNT];
};

/* clang-format off */
#define SAMPLE_JSON(...) #__VA_ARGS__
static const char *const sample_texts[SAMPLE_COUNT] = {
    [SAMPLE_OBJECT] = SAMPLE_JSON({
        "metadata": {"name": "web", "labels": {"team": "shop", "app": "web", "a/b": ""},
                     "creationTimestamp": null},
        "spec": {
            "terminationGracePeriodSeconds": 30, "hostNetwork": false, "tolerations": {"a": 1},
            "future": {"size": 3, "names": ["x", null]},
            "initContainers": [{"name": "setup", "image": "busybox"}],
            "containers": [
                {"name": "app", "image": "example.com/shop/app:1.2", "args": ["-v", "--port=80"],
                 "env": [{"name": "PASSWORD", "value": "hunter2"}, {"name": "EMPTY"}],
                 "resources": {"limits": {"memory": "1.5Gi", "cpu": 0.5}},
                 "ports": [{"containerPort": 80}],
                 "readinessProbe": {"httpGet": {"port": "http"}}},
                {"name": "proxy", "image": "envoy", "resources": {},
                 "readinessProbe": {"httpGet": {"port": 9901}}}]}}),
    [SAMPLE_WORKLOAD] = SAMPLE_JSON({"kind": "Deployment", "name": "web",
                                     "labels": {"b": "2", "a": "1"}}),
    [SAMPLE_DATA] = SAMPLE_JSON({
        "secret": "hunter2", "nothing": null, "twice": 1, "twice": 2, "half": 0.5, "one": 1.0,
        "huge": 12345678901234567890, "rows": [[1, 2], [], [{"a": 3}]], "numbers": [3, 1, 2]}),
    [SAMPLE_ZONE] = "\"north\"",
    [SAMPLE_LIMIT] = "4",
    [SAMPLE_NODE] = "{}",
};
/* clang-format on */

static inline struct cel_value sample_variable(struct cel_evaluation *evaluation, size_t index)
{
    const struct sample *sample = CONTAINER_OF(evaluation, struct sample, evaluation);

    return cel_from_json(evaluation, sample->json[index], sample->variables[index].type);
}

static inline struct sample *sample_new(struct arena *arena)
{
    const struct cel_field pod[] = {{"metadata", cel_schema_type(&schemas[SCHEMA_ObjectMeta])},
                                    {"spec", cel_schema_type(pod_spec_schema)},
                                    {0}};
    const struct cel_field workload[] = {{"kind", &cel_string_type},
                                         {"name", &cel_string_type},
                                         {"labels", &cel_string_map_type},
                                         {0}};
    struct sample *sample = ARENA_NEW(arena, sample);

    *sample = (struct sample){
        .evaluation = {arena, SAMPLE_STEPS, .variable = sample_variable},
        .context = {.variables = sample->variables, .variable_count = SAMPLE_COUNT},
        .variables = {
            [SAMPLE_OBJECT] = {"object", .type = cel_object_type(arena, "Pod", pod)},
            [SAMPLE_WORKLOAD] = {"workload", .type = cel_object_type(arena, "Workload", workload)},
            [SAMPLE_DATA] = {"data", .type = &cel_dyn_type},
            [SAMPLE_ZONE] = {"variables.zone", .type = &cel_string_type},
            [SAMPLE_LIMIT] = {"variables.limit", .type = &cel_int_type},
            [SAMPLE_NODE] = {"node", &cel_dyn_type, .refusal = "is only for labels"},
        }};
    for (size_t i = 0; i < SAMPLE_COUNT; i++)
        sample->json[i] = slice_constant(arena, sample_texts[i]);
    return sample;
}

/* The value as JSON, or else "! " and the error. It spends from the sample's steps. */
static inline struct text sample_run(struct sample *sample, const struct cel_program *program,
                                     enum cel_json_form form)
{
    struct cel_evaluation *evaluation = &sample->evaluation;
    struct cel_value value = cel_evaluate(evaluation, program);
    struct slice *json;

    if (!cel_to_json(evaluation, &value, form, &json))
        return arena_printf(evaluation->arena, "! %s", cel_error_message(evaluation, value).data);
    return json ? json->raw : text_of("null");
}

/* Keeps no more than json/subset.h promises: a value that isn't whole has only its type. */
static inline void sample_write_subset(struct buffer *out, const struct slice *json,
                                       const struct subset *subset)
{
    static const char *const outlines[] = {"null", "false", "0", "\"\"", "[", "{"};

    if (subset->is_whole) {
        slice_write(out, json);
        return;
    }
    /* A message may name the type, and to CEL a double isn't an int. */
    bool is_double = json->type == SLICE_NUMBER && !text_to_integer(json->raw, &(int64_t){0});
    buffer_add(out, is_double ? "0.5" : outlines[json->type]);
    size_t start = out->length;
    SLICE_EACH(item, json) {
        const struct subset *part = item->key.data ? subset_member(subset, item->key) : subset;
        if (!part)
            continue;
        buffer_add(out, out->length > start ? "," : "");
        if (item->key.data)
            buffer_printf(out, "\"%.*s\":", TEXT_ARGS(item->key));
        sample_write_subset(out, item, part);
    }
    if (slice_is_collection(json))
        buffer_add(out, json->type == SLICE_ARRAY ? "]" : "}");
}

/* Cuts the variables down to what the program says that it reads. */
static inline void sample_cut(struct sample *sample, const struct cel_program *program)
{
    struct arena *arena = sample->evaluation.arena;

    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        AUTO(buffer) out = {0};
        if (program->reads[i])
            sample_write_subset(&out, sample->json[i], program->reads[i]);
        sample->json[i] =
            out.length ? slice_constant(arena, arena_copy(arena, buffer_text(&out)).data) : NULL;
    }
}
