#include "policy/compile/compile.h"

#include "policy/compile/expression.h"
#include "policy/compile/recipe.h"
#include "policy/edition.h"
#include "policy/inputs.h"
#include "policy/scope.h"
#include "policy/syntax.h"
#include "json/draft.h"

#include <math.h>

enum {
    MOST_CONCURRENT_ROLLOUTS = 1000,
    DOUBLE_DIGITS = 17,
};

static void want_proof(struct match *match)
{
    match->wants_proof = true;
    VECTOR_EACH(entry, &match->any_of)
        entry->wants_proof = true;
    VECTOR_EACH(entry, &match->exclude)
        entry->wants_proof = true;
}

static void take_in_expressions(struct policy *policy, struct rule *rule, size_t earlier)
{
    AUTO(buffer) recipe = {0};

    rule->expressions = expressions_since(policy, earlier);
    VECTOR_EACH(expression, &rule->expressions)
        rule->inputs |= (*expression)->inputs;
    rule->reads_node |= has_input(rule->inputs, INPUT_NODE);
    if (!rule->expressions.count || !rule->hash.data)
        return;
    buffer_add_text(&recipe, rule->hash);
    recipe_add_expressions(&recipe, policy, rule->expressions);
    rule->hash = recipe_hash(&policy->arena, &recipe);
}

static void compile_rule(struct field field, const struct rule_kind *kind, struct rule *rule)
{
    struct policy *policy = field.policy;
    size_t earlier = policy->cel.expressions.count;

    rule->when =
        compile_condition(field_member(field, "when"), INPUTS_OF_A_RULE | kind->more_inputs);
    kind->compile(field, rule);
    take_in_expressions(policy, rule, earlier);
    kind->add_needs(rule, &policy->needs);
    policy->needs.bindings |= rule->reads_node;
    if (rule_ignores_the_record(rule))
        want_proof(&policy->match);
    VECTOR_PUSH(&policy->arena, &policy->rules, rule);
}

static void compile_rules(struct field spec, const struct rule_kind *kind)
{
    struct fields rules = field_list(field_member(spec, kind->list), POLICY_MOST_RULES);
    struct arena *arena = &spec.policy->arena;

    VECTOR_EACH(field, &rules) {
        if (!field_has_type(*field, SLICE_OBJECT))
            continue;
        struct field identity = field_member(*field, kind->identity);
        struct rule *rule = arena_zeroed(arena, kind->size);
        field_require(identity);
        *rule = (struct rule){kind, spec.policy, .position = field - rules.items,
                              .name = field_string(identity, kind->identity_fault)};
        rule->id = arena_printf(arena, "%s[%.*s]", kind->list, TEXT_ARGS(rule->name));
        field_check_unique(&rules, field, kind->identity);
        compile_rule(*field, kind, rule);
    }
}

/* A removal's selector has no bearing on what it takes from the pod itself. */
static bool is_only_for_debugging(const struct rule *rule)
{
    const struct removal *removal =
        rule->role == ROLE_REMOVES ? (const struct removal *)rule : NULL;

    return rule->containers && rule->containers->types == CONTAINER_DEBUG &&
           !(removal && (removal->pod_fields.count || removal->volumes || removal->takes_token));
}

/* Adds what follows from the policy's other fields to what its rules need. */
static void complete_needs(struct policy *policy)
{
    struct needs *needs = &policy->needs;

    VECTOR_EACH(rule, &policy->rules)
        needs->pods |= !is_only_for_debugging(*rule);
    /* Only the scheduler would hear an audit's warning about a binding. */
    needs->bindings &= !policy->audit;
    needs->workloads = needs->templates;
    if (policy->reconcile.restart_stale_pods)
        needs->workloads |= RESTARTABLE_KINDS;
    match_add_needs(&policy->match, needs);
    add_input_needs(policy);
}

static void compile_reconcile(struct field field)
{
    struct reconcile_options *options = &field.policy->reconcile;

    field_object(field,
                 NAMES("pods", "templates", "stalePods", "maxConcurrentRollouts", "onRemoval"));
    options->patch_pods = !field_choice(field_member(field, "pods"), NAMES("Patch", "Report"));
    options->patch_templates =
        field_choice(field_member(field, "templates"), NAMES("Report", "Patch"));
    options->restart_stale_pods =
        field_choice(field_member(field, "stalePods"), NAMES("Report", "Restart"));
    options->max_concurrent_rollouts =
        field_integer(field_member(field, "maxConcurrentRollouts"), 1, 1, MOST_CONCURRENT_ROLLOUTS);
    options->revert = !field_choice(field_member(field, "onRemoval"), NAMES("Revert", "Retain"));
}

static void compile_failure_policy(struct field field)
{
    struct policy *policy = field.policy;

    policy->fails_closed = field_choice(field, NAMES("Ignore", "Fail"));
    if (policy->fails_closed && !policy->match.namespaces.count && !is_tenants(policy))
        field_problem(field, "Fail needs match.namespaces, since it refuses every pod there while "
                             "the webhook is down");
}

/* As the server stores it: 1.0 is 1, and 5e-1 is 0.5. */
static struct text stored_number(struct arena *arena, struct text written)
{
    double number = strtod(arena_copy(arena, written).data, NULL);
    int64_t integer;

    if (text_to_integer(written, &integer) || !isfinite(number))
        return written;
    if (number == trunc(number))
        return arena_printf(arena, "%.0f", number);
    for (int digits = 1;; digits++) {
        struct text shortest = arena_printf(arena, "%.*g", digits, number);
        if (digits == DOUBLE_DIGITS || strtod(shortest.data, NULL) == number)
            return shortest;
    }
}

static void respell_numbers(struct arena *arena, struct slice *value)
{
    if (value->type == SLICE_NUMBER)
        value->raw = stored_number(arena, value->raw);
    else if (slice_is_collection(value))
        value->raw = NO_TEXT;
    SLICE_EACH(item, value)
        respell_numbers(arena, item);
}

static const char *const *spec_members(struct arena *arena, const struct rule_kind *const *kinds)
{
    VECTOR(const char *) names = {0};

    for (const char *const *name =
             NAMES("mode", "priority", "failurePolicy", "variables", "match", "reconcile");
         *name; name++)
        VECTOR_PUSH(arena, &names, *name);
    for (; *kinds; kinds++)
        VECTOR_PUSH(arena, &names, (*kinds)->list);
    VECTOR_PUSH(arena, &names, NULL);
    return names.items;
}

static void compile_spec(struct field spec, const struct rule_kind *const *kinds)
{
    struct draft draft = {.arena = spec.scratch};
    struct slice holder = {.type = SLICE_ARRAY};

    if (!field_require(spec) || !field_object(spec, spec_members(spec.scratch, kinds)))
        return;
    spec.value = draft_append(&draft, &holder, spec.value);
    respell_numbers(spec.scratch, holder.first);
    /* A policy inherits the rollouts of another with its digest, which must be of its scope. */
    spec.policy->spec_digest =
        spec_digest(spec.value) ^
        (is_tenants(spec.policy) ? text_fingerprint(spec.policy->namespace) : 0);
    scope_check(spec);
    spec.policy->audit = field_choice(field_member(spec, "mode"), NAMES("Enforce", "Audit"));
    spec.policy->priority = field_integer(field_member(spec, "priority"), 0, INT32_MIN, INT32_MAX);
    compile_variables(field_member(spec, "variables"));
    compile_match(field_member(spec, "match"));
    compile_failure_policy(field_member(spec, "failurePolicy"));
    for (; *kinds; kinds++)
        compile_rules(spec, *kinds);
    compile_reconcile(field_member(spec, "reconcile"));
    complete_needs(spec.policy);
}

static struct text copy_or_empty(struct policy *policy, struct text text)
{
    return arena_copy(&policy->arena, text.data ? text : text_of(""));
}

static void compile_namespace(struct field namespace)
{
    field_require(namespace);
    field_string(namespace, dns_label_fault);
    namespace.policy->namespace = copy_or_empty(namespace.policy, slice_string(namespace.value));
}

static void compile_metadata(struct field root)
{
    struct policy *policy = root.policy;
    struct field metadata = field_member(root, "metadata");
    struct field name = field_member(metadata, "name");

    field_has_type(metadata, SLICE_OBJECT);
    field_check_spelling(metadata,
                         NAMES("annotations", "finalizers", "labels", "name", "namespace"));
    field_check_types(field_member(metadata, "labels"), &schemas[SCHEMA_ObjectMeta_labels]);
    field_check_types(field_member(metadata, "annotations"),
                      &schemas[SCHEMA_ObjectMeta_annotations]);
    field_require(name);
    field_string(name, dns_subdomain_fault);
    if (text_is(slice_get_string(root.value, "kind"), TENANT_POLICY_KIND))
        compile_namespace(field_member(metadata, "namespace"));
    policy->name = arena_copy(&policy->arena, scoped_name(root.scratch, root.value));
    policy->uid = copy_or_empty(policy, slice_get_string(metadata.value, "uid"));
    policy->generation = slice_integer(slice_get(metadata.value, "generation"), 0);
}

struct policy *compile_policy(const struct slice *resource, const struct rule_kind *const *kinds)
{
    AUTO(arena) scratch = {0};
    struct policy *policy = NEW(policy);
    struct field root = {policy, &scratch, resource, text_of("")};

    policy->arena.is_lasting = true;
    field_object(root, NAMES("apiVersion", "kind", "metadata", "spec", "status"));
    field_choice(field_member(root, "apiVersion"), NAMES(POLICY_API_VERSION));
    field_choice(field_member(root, "kind"), NAMES(POLICY_KIND, TENANT_POLICY_KIND));
    compile_metadata(root);
    compile_spec(field_member(root, "spec"), kinds);
    return policy;
}
