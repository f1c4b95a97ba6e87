#include "cli/testing/policy_test.h"

#include "cli/input/manifests.h"
#include "engine/path.h"
#include "pod/quantity.h"
#include "pod/walk.h"
#include "policy/validity/constraints.h"

#include <ctype.h>
#include <math.h>

#define NO_PATH "isn't a path, such as spec.containers[app].env[TZ]"

const struct schema *const expected_pod_schema = &schemas[SCHEMA_PodTemplateSpec];

bool is_meant_as_test(const struct slice *document)
{
    struct text kind = slice_get_string(document, "kind");
    bool is_ours =
        text_starts_with(slice_get_string(document, "apiVersion"), text_of(POLICY_GROUP));

    if (slice_member(document, text_of("cases")) || name_mistyped(NAMES(POLICY_TEST_KIND), kind))
        return true;
    return is_ours && !slice_member(document, text_of("items")) &&
           !name_mistyped(NAMES(POLICY_KIND, TENANT_POLICY_KIND), kind);
}

/* Elsewhere a null member is an absent one. Here it is most often one whose lines have slipped. */
static bool read_object(struct field object, const char *const *known)
{
    if (!field_object(object, known))
        return false;
    SLICE_EACH(member, object.value)
        if (member->type == SLICE_NULL && name_index(known, member->key) >= 0)
            field_problem(field_given(object, member), "has no value");
    return true;
}

static const char *name_fault(struct text name)
{
    return name.length ? NULL : "must not be empty";
}

static const char *file_fault(struct text path)
{
    if (memchr(path.data, '\0', path.length))
        return "has a null character";
    return text_matches_glob(path, text_of("http*://*")) ? "is a URL, and only files are read"
                                                         : name_fault(path);
}

static struct named_paths read_paths(struct field list, text_fault *fault)
{
    struct fields elements = field_list(list, SIZE_MAX);
    struct named_paths paths = {0};

    VECTOR_EACH(element, &elements) {
        struct text path = field_string(*element, fault);
        if (path.data)
            VECTOR_PUSH(list.scratch, &paths, (struct named_path){element->path, path});
    }
    return paths;
}

static void require_entries(struct field list)
{
    if (field_require(list) && slice_is(list.value, SLICE_ARRAY) && !slice_first(list.value))
        field_problem(list, "must not be empty");
}

static void report_unknown(struct field field, const struct schema *holder)
{
    const char *const *names = member_names(field.scratch, holder);
    struct text key = field.value->key;

    if (holder->type == SCHEMA_PodSpec && name_index(NAMES("template", "jobTemplate"), key) >= 0)
        field_problem(field, "unknown field; describe the pod itself, also for a workload");
    else
        field_problem(field, "unknown field; %s", spelling_advice(field.scratch, names, key));
}

/* A toleration without a key is one for every taint. */
static void check_entry(struct field entry, const struct schema *list)
{
    const struct schema *key = schema_key(list, 0);

    if (entry.value->type == SLICE_NULL)
        field_problem(entry, "has no value");
    else if (key && list->type != SCHEMA_Toleration && entry.value->type == SLICE_OBJECT &&
             !slice_find(entry.value, key->name))
        field_problem(field_member(entry, key->name.data),
                      "is required, to tell which of the pod's %s is meant", list->name.data);
}

/* What field_check_types() leaves. Unlike pod_walk(), it looks at the names of null members too. */
static void check_part(struct field part, const struct schema *schema)
{
    size_t index = 0;

    if (!part.value || part.value->type == SLICE_NULL || schema->type == SCHEMA_FieldsV1)
        return;
    if (schema->type == SCHEMA_Quantity && schema->form == FORM_ONE &&
        isnan(quantity_amount(part.value)))
        field_problem(part, MUST_BE_A_QUANTITY);
    SLICE_EACH(item, part.value->type == schema_json_type(schema) ? part.value : NULL) {
        struct field child = field_child(part, schema, index++, item);
        const struct schema *inner = schema_item(schema, item);
        text_fault *key_fault = constraint_of(schema)->key_fault;
        if (schema->form == FORM_LIST)
            check_entry(child, schema);
        else if (key_fault)
            field_passes(child, item->key, key_fault(item->key));
        if (inner)
            check_part(child, inner);
        else
            report_unknown(child, schema);
    }
}

static void check_against(struct field part, enum schema_id schema)
{
    field_check_types(part, &schemas[schema]);
    check_part(part, &schemas[schema]);
}

/* It may be pasted from the output of render, with an apiVersion and a kind. */
static const struct slice *read_expected_pod(struct field pod)
{
    if (!read_object(pod, NAMES("apiVersion", "kind", "metadata", "spec")))
        return NULL;
    field_choice(field_member(pod, "apiVersion"), NAMES("v1"));
    field_choice(field_member(pod, "kind"), NAMES("Pod"));
    check_against(field_member(pod, "metadata"), SCHEMA_PodTemplateSpec_metadata);
    check_against(field_member(pod, "spec"), SCHEMA_PodTemplateSpec_spec);
    if (!slice_first(slice_get(pod.value, "metadata")) &&
        !slice_first(slice_get(pod.value, "spec")))
        field_problem(pod, "expects nothing; give some of the pod's metadata or spec");
    return pod.value;
}

static bool is_position(const struct path_step *step)
{
    const struct schema *key = schema_key(step->field, 0) ?: &schemas[step->field->type];

    for (size_t i = 0; i < step->word.length; i++)
        if (!isdigit((unsigned char)step->word.data[i]))
            return false;
    /* A port goes by its number, which is never 0. */
    return schema_json_type(key) != SLICE_NUMBER ||
           (schema_key(step->field, 0) && text_is(step->word, "0"));
}

/* Why no map or list such as `holder` has this key, or NULL. */
static const char *fault_of_key(const struct schema *holder, struct text key)
{
    const struct schema *identity = schema_key(holder, 0);
    text_fault *fault =
        identity ? constraint_of(identity)->fault : constraint_of(holder)->key_fault;

    key = path_first_key(holder, key);
    return fault && key.length ? fault(key) : NULL;
}

/* A step that no pod can have would be absent from every pod. */
static const char *impossible_step(struct arena *arena, const struct pattern *pattern)
{
    for (const struct path_step *step = pattern->items + 1; step <= pattern_end(pattern); step++) {
        const struct schema *holder = step[-1].field;
        bool is_entry = holder->form == FORM_LIST && step->field == holder;
        bool is_key = (is_entry || holder->form == FORM_MAP) && !step_is_glob(step);
        const char *fault = is_key ? fault_of_key(holder, step->word) : NULL;
        if (fault)
            return arena_printf(arena, "has the key %s, which %s", quoted(arena, step->word), fault)
                .data;
        if (is_entry && is_position(step))
            return "names an entry by its position; give its name, or [*]";
    }
    return NULL;
}

static void read_absent_path(struct field list, struct named_path written, struct test_case *test)
{
    struct arena *arena = list.scratch;
    struct text rest =
        arena_printf(arena, "%s%s", written.path.data[0] == '.' ? "" : ".", written.path.data);
    struct pattern pattern = {0};
    const char *fault = pattern_read(arena, arena, expected_pod_schema, &rest, &pattern);

    if (!fault)
        fault = rest.length || !pattern.count ? NO_PATH : impossible_step(arena, &pattern);
    list.path = written.field;
    if (field_passes(list, written.path, fault))
        VECTOR_PUSH(arena, &test->expect_absent, (struct absent_path){written, pattern});
}

static const struct slice *read_reasons(struct field list)
{
    struct fields elements = field_list(list, SIZE_MAX);
    const char *names[REASON_COUNT + 1] = {0};
    size_t count = 0;

    for (enum reason reason = 0; reason < REASON_COUNT; reason++)
        if (reasons[reason].coverage == COVERAGE_SKIPPED)
            names[count++] = reasons[reason].name;
    VECTOR_EACH(element, &elements)
        field_choice(*element, names);
    return list.value;
}

static void read_expectations(struct field field, struct test_case *test)
{
    struct field absent = field_member(field, "expectAbsent");
    struct field unchanged = field_member(field, "expectUnchanged");
    struct named_paths paths = read_paths(absent, file_fault);

    test->expect = read_expected_pod(field_member(field, "expect"));
    VECTOR_EACH(path, &paths)
        read_absent_path(absent, *path, test);
    test->expect_skipped = read_reasons(field_member(field, "expectSkipped"));
    test->expect_unchanged = field_has_type(unchanged, SLICE_BOOLEAN) ? unchanged.value : NULL;
}

static struct test_case read_case(struct field field)
{
    struct test_case test = {.field = field.path};
    struct field name = field_member(field, "name"), object = field_member(field, "object");
    size_t earlier = field.policy->problems.count;

    if (!read_object(field, NAMES("name", "manifests", "object", "node", "expect", "expectAbsent",
                                  "expectSkipped", "expectUnchanged")))
        return test;
    test.name = field_string(name, name_fault);
    test.node = field_string(field_member(field, "node"), name_fault);
    test.manifests = read_paths(field_member(field, "manifests"), file_fault);
    test.object = field_has_type(object, SLICE_OBJECT) ? object.value : NULL;
    read_expectations(field, &test);
    /* What seems to be lacking may be what is misspelt. */
    if (field.policy->problems.count > earlier)
        return test;
    field_require(name);
    if (!test.object && !test.manifests.count)
        field_problem(field, "has no pod; give manifests or an object");
    if (!test.expect && !test.expect_absent.count && !test.expect_skipped && !test.expect_unchanged)
        field_problem(field, "expects nothing; give expect, expectAbsent, expectSkipped or "
                             "expectUnchanged");
    return test;
}

static void read_cases(struct field list, struct policy_test *test)
{
    struct fields elements = field_list(list, SIZE_MAX);
    AUTO(map) names = {0};

    VECTOR_EACH(element, &elements) {
        struct text name = VECTOR_PUSH(list.scratch, &test->cases, read_case(*element))->name;
        struct map_entry *seen = name.length ? map_insert(&names, name) : NULL;
        if (seen && seen->value)
            field_problem(field_member(*element, "name"), "%s is a duplicate: %s has it too",
                          field_quote(list, name), (const char *)seen->value);
        else if (seen)
            seen->value = (void *)element->path.data;
    }
}

void policy_test_read(struct policy_test *test, const struct slice *document)
{
    struct field root = {&test->reading, &test->reading.arena, document, text_of("")};
    struct field version = field_member(root, "apiVersion"), kind = field_member(root, "kind");
    struct field policies = field_member(root, "policies"), cases = field_member(root, "cases");

    if (!field_object(root, NAMES("apiVersion", "kind", "metadata", "policies", "cases")))
        return;
    if (field_require(version))
        field_choice(version, NAMES(POLICY_API_VERSION));
    if (field_require(kind))
        field_choice(kind, NAMES(POLICY_TEST_KIND));
    check_against(field_member(root, "metadata"), SCHEMA_PodTemplateSpec_metadata);
    test->name = slice_string_at(document, "metadata.name");
    require_entries(policies);
    test->policies = read_paths(policies, file_fault);
    require_entries(cases);
    read_cases(cases, test);
}

void policy_test_cleanup(struct policy_test *test)
{
    arena_cleanup(&test->reading.arena);
}
