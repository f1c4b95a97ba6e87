/* What the compiler says of each kind of mistake. */
#include "cel/cases.h"

/* clang-format off */
EXAMPLES(syntax,
    {"", "? column 1: expected a value, but the expression ends"},
    {"1 +", "? column 4: expected a value, but the expression ends"},
    {"1 2", "? column 3: expected an operator, but found '2'"},
    {"(1", "? expected ')', but the expression ends"},
    {"[1 'a']", "? expected ',' or ']', but found a string"},
    {"size(1,)", "? expected a value, but found ')'"},
    {"{1}", "? expected ':'"},
    {"true ? 1", "? expected ':'"},
    {"object.", "? expected the name of a field"},
    {"1 = 1", "? column 3: unexpected '='; did you mean '=='?"},
    {"true and false", "? unexpected 'and'; did you mean '&&'?"},
    {"1 +\n  $a", "? line 2, column 3: unexpected '$'"},
    {"'é' + 'a", "? column 7: the string lacks its closing"},
    {"'\\d'", "? column 2: no such escape"},
    {"'\\ud800'", "? no such escape"},
    {"b'\\u0041'", "? no such escape"},
    {"data.`a+b`", "? a field in backquotes"},
    {"9223372036854775808", "? too large for an int"},
    {"18446744073709551616u", "? too large for a uint"},
    {"1e999", "? too large for a double"},
    {"512Mi", "? an amount is written as quantity('1Gi')"},
    {"if", "? CONDITION ? A : B"},
    {"namespace.name", "? did you mean 'namespaceObject'?"},
    {"Object.spec{a: 1}", "? messages such as spec{...} aren't offered"},
    {"has(data['a'])", "? has() takes a field"},
    {"[1].all(x)", "? all() takes a name, then an expression, as in all(x, x > 0)"},
    {"[1].transformList(i, 1, 2)", "? column 22: transformList() takes two names"},
    {"[1].all(x, x, true)", "? must differ"})

EXAMPLES(names,
    {"objcet.spec", "? column 1: no variable 'objcet'; did you mean 'object'?"},
    {"True", "? did you mean 'true'?"},
    {"nginx", "? expected object, workload, data or variables, and a string needs quotes"},
    {"[1].all(item, itme > 0)", "? did you mean 'item'?"},
    {"[[1].all(x, true), x]", "? no variable 'x'"},
    {"variables.zoen", "? no variable 'variables.zoen'; did you mean 'zone'?"},
    {"variables.other", "? expected zone or limit"},
    {"variables", "? needs a name after it, as in 'variables.zone'"},
    {"has(variables.zone)", "? is always there"},
    {"1 + node.name", "? column 5: 'node' is only for labels"},
    {"object.spec.containers[0].imag",
     "? column 27: no field 'imag' in Container; did you mean 'image'?"},
    {"object.spec.?hostnetwork", "? did you mean 'hostNetwork'?"},
    {"has(object.spec.future)", "? no field 'future' in PodSpec"},
    {"object['status']", "? no field 'status' in Pod; expected metadata or spec"},
    {"object.spec.?securityContext.orValue({}).runAsUsr", "? did you mean 'runAsUser'?"},
    {"object.metadata.labels.app-name == 'a'", "? no variable 'name'; a key with a dot, a slash or"},
    {"object.metadata.?labels.team/name.orValue('')", "? a minus goes in brackets"},
    {"object.metadata.labels.app.kubernetes.io/name", "? string has no fields; a key with a dot"},
    {"object.metadata.labels.a - variables.zone", "? string - string"},
    {"{'a': 8}.a / optional.of(2).value() - lists.range(2)[1]", "3"},
    {"'a'.startswith('a')", "? no function 'startswith'; did you mean 'startsWith'?"},
    {"'a'.length()", "? did you mean 'size'?"},
    {"[1].exist(x, true)", "? did you mean 'exists'?"},
    {"sets.contain([], [])", "? no function 'sets.contain'; did you mean 'sets.contains'?"},
    {"filter([1], x, true)", "? 'filter' is written as in list.filter(...)"},
    {"frobnicate()", "? no function 'frobnicate'"},
    {"timestamp('x')", "? the function 'timestamp' isn't offered here"},
    {"url('x').getHost()", "? the function 'url' isn't offered"},
    {"cel.bind(x, 1, x)", "? the function 'cel.bind' isn't offered"},
    {"authorizer", "? 'authorizer' isn't offered"})

EXAMPLES(types,
    {"'a' + 1", "? column 5: there is no string + int; expected string + string"},
    {"-'a'", "? there is no -string; expected -int or -double"},
    {"1 == '1'", "? both sides must have one type"},
    {"object.spec.nodeName != null", "? is tested with has()"},
    {"object.spec.?nodeName == 'a'",
     "? there is no optional(string) == string; take the value out"},
    {"'a' + object.spec.?nodeName", "? take the value out"},
    {"object.spec.nodeName.orValue('')", "? it needs an optional"},
    {"object.spec.?priority.orValue('')", "? expected optional(A).orValue(A)"},
    {"quantity('1') < quantity('2')", "? quantities have isLessThan()"},
    {"'a'.substring('b')", "? expected string.substring(int) or string.substring(int, int)"},
    {"trim('a')", "? there is no trim(string); expected string.trim()"},
    {"size(1, 2, 3, 4, 5, 6)", "? there is no size(int, int, int, int, ...)"},
    {"1 in object.metadata.labels", "? there is no int in map(string, string)"},
    {"object.spec.containers.image", "? list(Container) has no fields; take one item with [0]"},
    {"variables.limit[0]", "? int has no keys or indexes"},
    {"object.spec.containers['app']", "? column 24: expected an int, but this is of type string"},
    {"object.spec.?hostNetwork && true",
     "? expected a bool, but this is of type optional(bool); take"},
    {"true ? 1 : 'a'", "? both results of ?: must have one type, but they are int and string"},
    {"[true ? 1 : null, true ? {'a': 1} : {'b': 'c'}]", "[1,{'a':1}]"},
    {"object.metadata == object.spec", "? there is no ObjectMeta == PodSpec"},
    {"object.spec.?volumes.all(v, true)",
     "? all() goes over a list or a map, but this is of type optional(list(Volume))"},
    {"[1].optMap(x, x)", "? goes over an optional"},
    {"[1].filter(x, x)", "? expected a bool, but this is of type int"},
    {"[1].sortBy(x, [x])", "? to sort by"},
    {"[1].transformMapEntry(i, x, x)", "? expected a map"},
    {"optional.of(1).optFlatMap(x, x)", "? expected an optional"},
    {"[?1]", "? expected an optional"},
    {"{1.5: 1}", "? as the key, but this is of type double"})

EXAMPLES(constants,
    {"true || quantity('1GB').isInteger()", "? column 9: '1GB' is not a quantity"},
    {"image('UPPER')", "? 'UPPER' is not a reference to an image"},
    {"{'a': 1, 'a': 2}", "? the map gets 'a' as a key twice"},
    {"'%5d'.format(data)", "? must start %s"},
    {"'%.999f'.format([1.0])", "? a precision in a format is from 0 to 255"},
    {"'%s %s'.format([1])", "? fewer items"},
    {"'%s'.format([1, 2])", "? more items"},
    {"'%s %d'.format([1, variables.zone])", "? item 2 of the format's list must be an integer"})
/* clang-format on */

static const struct {
    enum schema_id field; /* SCHEMA_NONE for a condition */
    const char *expression, *problem;
} wishes[] = {
    {SCHEMA_NONE, "data.half > 0 ? data.one : true", NULL},
    {SCHEMA_NONE, "object.spec.?hostNetwork",
     "optional(bool), but bool is wanted; use .hasValue()"},
    {SCHEMA_NONE, "true ? null : true", "column 8: this is of type null"},
    {SCHEMA_PodSpec_hostNetwork, "true ? object.spec.?hostPID : null", NULL},
    {SCHEMA_EnvVar_value, "variables.limit",
     "of type int, but string is wanted; convert it with string()"},
    {SCHEMA_EnvVar_value, "true ? null : 1", "column 15: this is of type int"},
    {SCHEMA_EnvVar_value, "dyn(1)", NULL},
    {SCHEMA_PodSpec_priority, "quantity('1')", "convert it with .asInteger()"},
    {SCHEMA_PodSpec_priority, "'1'", "convert it with int()"},
    {SCHEMA_Container_args, "'-v'", "put it in [...]"},
    {SCHEMA_Container_args, "['-v', 1]", "column 8: this is of type int"},
    {SCHEMA_Container_args, "object.spec.containers[0].?args.orValue([]) + [?data.?a, null]", NULL},
    {SCHEMA_ResourceRequirements_limits, "{'a': quantity('1'), 'b': 2, 'c': '1Gi'}", NULL},
    {SCHEMA_ResourceRequirements_limits, "{'a': true}", "but a quantity is wanted"},
    {SCHEMA_ResourceRequirements_limits, "{1: 1}", "but string is wanted"},
    {SCHEMA_ResourceRequirements_limits, "workload.labels.transformMap(k, v, [v])",
     "a quantity is wanted"},
    {SCHEMA_HTTPGetAction_port, "true ? 80 : dyn('http')", NULL},
    {SCHEMA_ResourceRequirements_limits, "workload.labels.transformMap(k, v, quantity(v))", NULL},
    {SCHEMA_ResourceRequirements_limits, "[1].transformMap(i, x, x)", "map(int, int), but"},
    {SCHEMA_HTTPGetAction_port, "[80]", "but int or string is wanted"},
    {SCHEMA_Container_env, "object.spec.containers[0].env.filter(e, true) + [{'name': 'A'}]", NULL},
    {SCHEMA_Container_env, "[{'nmae': 'x'}]",
     "column 3: no field 'nmae' in EnvVar; did you mean 'name'?"},
    {SCHEMA_Container_env, "true ? [] : [{'valueFrom': {'fieldref': {}}}]",
     "did you mean 'fieldRef'?"},
    {SCHEMA_Container_env, "workload.labels.map(k, {'name': k, 'value': 1})",
     "but string is wanted"},
    {SCHEMA_Container_env, "object.spec.containers[0].env + [{'nmae': 'x'}]", "did you mean"},
    {SCHEMA_Container_env, "[{'nmae': 'x'}].filter(e, true)", "did you mean"},
    {SCHEMA_Container_env, "object.spec.containers", "list(Container), but list(EnvVar) is wanted"},
    {SCHEMA_Container_env, "dyn([{'newer': 1}])", NULL},
    {SCHEMA_EnvVar, "data.?a.optMap(a, {'nmae': a})", "did you mean"},
    {SCHEMA_EnvVar, "optional.of({'nmae': 'a'})", "did you mean"},
    {SCHEMA_EnvVar, "[1].transformMapEntry(i, x, {'nmae': 'a'})", "did you mean"},
    {SCHEMA_EnvVar, "{variables.zone: 1}", NULL},
};

START_TEST(a_result_must_fit_its_place)
{
    AUTO(buffer) wrong = {0};
    AUTO(arena) arena = {0};
    struct cel_context context = sample_new(&arena)->context;

    for (size_t i = 0; i < COUNT_OF(wishes); i++) {
        AUTO(error) *error = NULL;
        context.wanted =
            wishes[i].field ? cel_schema_type(&schemas[wishes[i].field]) : &cel_bool_type;
        cel_compile(&arena, with_quotes(&arena, wishes[i].expression), &context, &error);
        const char *said = error ? error->message : "";
        if (wishes[i].problem ? !strstr(said, with_quotes(&arena, wishes[i].problem).data) : *said)
            buffer_printf(&wrong, "\n%s\n    gives %s", wishes[i].expression, said);
    }
    assert_none_wrong(&wrong);
}
END_TEST

SUITE(cel_messages)
{
    tcase_add_test(tests, syntax);
    tcase_add_test(tests, names);
    tcase_add_test(tests, types);
    tcase_add_test(tests, constants);
    tcase_add_test(tests, a_result_must_fit_its_place);
}
