/* The core of the language, and how it sees JSON. */
#include "cel/cases.h"

#include "json/draft.h"

/* clang-format off */
EXAMPLES(literals,
    {"[017, 0xfF, 7u, -9223372036854775808, 18446744073709551615u]",
     "[17,255,7,-9223372036854775808,18446744073709551615]"},
    {"[.5, 2.50, 1e3, -1.5E-3]", "[0.5,2.5,1000,-0.0015]"},
    {"'\\x41\\101\\u00e9\\U0001F600'", "'AAé😀'"},
    {"[size('\\xff'), size(b'\\xff'), size(r'\\n'), size(br'\\n')]", "[1,1,2,2]"},
    {"'''a\n'b'c'''", "'a\\n\\'b\\'c'"},
    {"'''a\r\nb\r'''", "'a\\nb\\n'"},
    {"1 + // one\n 2", "3"},
    {"[[1,], {'a': 1,}, [,]]", "[[1],{'a':1},[]]"},
    {"{'a-b': {'if': 1}}.`a-b`.if", "1"},
    {"[--3, !!true, -(-3), - 3]", "[3,true,3,-3]"},
    {"[1 + 2 * 3, (1 + 2) * 3, 7 - 2 - 1, 1 < 2 == true, true || false && false]",
     "[7,9,4,true,true]"},
    {"false ? 1 : false ? 2 : 3", "3"},
    {"[int, type(null), type(optional.none()), type(quantity('1')), type(object)]",
     "['int','null_type','optional_type','kubernetes.Quantity','map']"})

EXAMPLES(arithmetic_and_order,
    {"[7 / 2, -7 / 2, -7 % 2, 7u / 2u, 7u % 2u, 7.0 / 2.0, 3u * 2u - 1u + 2u]",
     "[3,-3,-1,3,1,3.5,7]"},
    {"[1.5 + 1.0, 1.5 - 1.0, 1.5 * 3.0, -(1.5)]", "[2.5,0.5,4.5,-1.5]"},
    {"4611686018427387904 * 2", "! column 21: the result is out of range for an int"},
    {"-9223372036854775808 % -1", "! out of range"},
    {"1u - 2u", "! out of range for a uint"},
    {"1 % 0", "! division by zero"},
    {"[1 < 1.5, 2u > -1, 1.0 >= 1u, 'a' <= 'B', b'a' < b'ab', false < true]",
     "[true,true,true,false,true,true]"},
    {"0.0 / 0.0 < 1.0", "! NaN"},
    {"[dyn(1) == 1.0, dyn('1') == 1, [1] == [dyn(1u)], {1: 2} != {1: 3}]",
     "[true,false,true,true]"},
    {"['a' + 'b', [1] + [2], b'a' + b'b' == b'ab']", "['ab',[1,2],true]"},
    {"[2 in [1, 2], 'a' in {'b': 1}, dyn(1.0) in {1u: 0}, dyn(1.5) in {1: 0}]",
     "[true,false,true,false]"},
    {"dyn('a') - dyn(1)", "! column 10: there is no string - int"})

EXAMPLES(errors_give_way_only_to_what_decides,
    {"[1 / 0 > 0 || true, 1 / 0 > 0 && false, false || 1 / 0 > 0 || true]", "[true,false,true]"},
    {"false || 1 / 0 > 0 || [1][2] > 0", "! column 12: division by zero"},
    {"[dyn(1) || true, true ? 1 : 1 / 0]", "[true,1]"},
    {"dyn(1) && true", "! expected a bool, but got an int"},
    {"dyn('a') ? 1 : 2", "! expected a bool, but got a string"},
    {"[[0, 1].exists(x, 1 / x == 1), [0, 1].all(x, 1 / x == 2)]", "[true,false]"},
    {"[0, 1].exists_one(x, 1 / x == 1)", "! division by zero"},
    {"true &&\n  [1][1] > 0\n", "! line 2, column 6: the list has no index 1"},
    {"'é' + string(1 / 0)\n", "! column 16: division"})

EXAMPLES(macros,
    {"[1, 2, 3].filter(x, x != 2).map(x, x * 10)", "[10,30]"},
    {"[1, 2, 3].map(x, x > 1, -x)", "[-2,-3]"},
    {"[[5, 6].all(i, x, x - i == 5), {'a': 1}.exists(k, v, v == 1), [4, "
     "4].existsOne(i, x, x == 4)]",
     "[true,true,false]"},
    {"{'b': 1, 'a': 2}.transformList(k, v, k + string(v))", "['a2','b1']"},
    {"[7, 8].transformMap(i, x, i > 0, x)", "{'1':8}"},
    {"{'a': 'x', 'b': 'y'}.transformMapEntry(k, v, {v: k})", "{'x':'a','y':'b'}"},
    {"[1, 1].transformMapEntry(i, x, {x: i})", "! the map gets the number as a key twice"},
    {"[1].transformMapEntry(i, x, dyn(x))", "! expected a map, but got an int"},
    {"[1].transformMapEntry(i, x, {dyn([]): 1})",
     "! must be a string, an integer or a bool, not a list"},
    {"{'b': 0, 2: 0, true: 0, 'a': 0, 1u: 0}.map(k, k)", "[true,1,2,'a','b']"},
    {"[1].map(x, [2].map(x, x) + [x])", "[[2,1]]"},
    {"[1].map(object, [object, size(.object.spec.containers)])", "[[1,2]]"},
    {"[{'zone': 1}].map(variables, variables.zone)", "[1]"},
    {"dyn(1).all(x, true)", "! expected a list or a map, but got an int"},
    {"dyn({}).sortBy(x, x)", "! expected a list, but got a map"})

EXAMPLES(optionals,
    {"[{'a': 1}.?a, {'a': 1}.?b, [1][?0], [1][?-1], {'a': 1}[?'b']]", "[1,null,1,null,null]"},
    {"[{'a': {'b': 1}}.?a.b, {'a': {'b': 1}}.?a.c, optional.of([1])[5]]", "[1,null,null]"},
    {"[?optional.none(), ?optional.of(1), 2]", "[1,2]"},
    {"{?'a': optional.none(), ?'b': optional.of(1)}", "{'b':1}"},
    {"[?dyn(1)]", "! expected an optional, but got an int"},
    {"[optional.of(1).orValue(1 / 0), optional.none().or(optional.of(2)).value()]", "[1,2]"},
    {"optional.none().value()", "! has no value"},
    {"[optional.of(2).optMap(x, x * 2), optional.of({}).optFlatMap(x, x.?a)]", "[4,null]"},
    {"data.?absent.optMap(x, 1 / 0)", "null"},
    {"dyn(1).optMap(x, x)", "! expected an optional"},
    {"[0, 0u, -0.0, '', b'', false, [], {}, null].exists(x, "
     "optional.ofNonZeroValue(x).hasValue())",
     "false"},
    {"[1, ' ', [0], quantity('0'), int].all(x, optional.ofNonZeroValue(x).hasValue())", "true"},
    {"[optional.unwrap([optional.of(1), optional.none()]), [optional.of(2)].unwrapOpt()]",
     "[[1],[2]]"},
    {"dyn([1]).unwrapOpt()", "! expected optionals"},
    {"[[1, 2].first(), [1, 2].last(), [].first(), [].last()]", "[1,2,null,null]"},
    {"[has(dyn(1).a), dyn(null).?a.hasValue()]", "[false,false]"},
    {"data.one.a", "! a double has no fields"},
    {"dyn(1).a", "! an int has no fields"},
    {"dyn([1]).?a", "! a list has no fields"},
    {"[1][?dyn(0.5)]", "! must be a whole number"})

EXAMPLES(variables,
    {"[object.metadata.name, workload.kind, variables.zone, variables.limit + 1]",
     "['web','Deployment','north',5]"},
    {"object.spec.containers.map(c, c.name)", "['app','proxy']"},
    {"[size(object.spec.containers), object.spec.containers[1].image, "
     "object.spec.containers.last().name]",
     "[2,'envoy','proxy']"},
    {"(object.spec.?initContainers.orValue([]) + object.spec.containers).map(c, c.name)",
     "['setup','app','proxy']"},
    {"object.spec.containers.filter(c, has(c.env))[0].env.map(e, e.?value.hasValue())",
     "[true,false]"},
    {"object.spec.containers.map(c, c.readinessProbe.httpGet.port)", "['http',9901]"},
    {"object.spec.containers[0].resources.limits", "{'cpu':'0.5','memory':'1.5Gi'}"},
    {"object.spec.containers[1].?securityContext.orValue({}).?runAsUser.orValue(7)", "7"},
    {"object.spec.containers[0].env.slice(1, 2) + [{'name': 'A'}]",
     "[{'name':'EMPTY'},{'name':'A'}]"},
    {"object.spec.containers[0].ports == [{'containerPort': 80}]", "true"},
    {"object.spec.hostname",
     "! column 13: the field 'hostname' is not set; test it with has(), or write "
     ".?hostname.orValue(...)"},
    {"object.metadata.labels['tier']", "! column 23: no such key 'tier'"},
    {"[has(object.metadata.creationTimestamp), has(object.spec.hostNetwork), 'a/b' "
     "in object.metadata.labels]",
     "[false,true,true]"},
    {"[object.metadata['name'], 'name' in object.metadata, size(object.metadata), "
     "object.metadata.map(k, k)]",
     "['web',true,2,['labels','name']]"},
    {"object.metadata[variables.limit > 0 ? 'name' : 'uid']", "'web'"},
    {"[object.metadata.labels.map(k, k), workload.labels]",
     "[['a/b','app','team'],{'a':'1','b':'2'}]"},
    {"[dyn(object.spec).future.size + 1, dyn(object.spec).future.names]", "[4,['x',null]]"},
    {"[has(object.spec.tolerations), object.spec.?tolerations.orValue([]).size()]", "[false,0]"},
    {"[has(data.nothing), data.nothing, data.twice, size(data), data.rows[2][0].a]",
     "[true,null,2,8,3]"},
    {"[type(data.twice), type(data.one), type(data.huge), data.one == 1, data.half]",
     "['int','double','double',true,0.5]"},
    {"[data.rows.flatten(), data.numbers.sort(), data.numbers.reverse(), data.numbers.sum()]",
     "[[1,2,{'a':3}],[1,2,3],[2,1,3],6]"},
    {"[data.numbers == [3, 1], data.numbers == [3, 1, 2, 0], data.numbers == data.numbers]",
     "[false,false,true]"})

EXAMPLES(any_value_can_be_shown,
    {"[b'\\xff\\x00', 1.0 / 0.0, -1.0 / 0.0, 0.0 / 0.0, {1: 1, true: 2}]",
     "['/wA=','Infinity','-Infinity','NaN',{'true':2,'1':1}]"},
    {"[1e20, 1e21, 0.000001, 1e-7, -0.0, 0.1 + 0.2]",
     "[100000000000000000000,1e+21,0.000001,1e-07,-0,0.30000000000000004]"},
    {"'\\t\\x00\\\\'", "'\\u0009\\u0000\\\\'"},
    {"optional.of(optional.none())", "null"})

EXAMPLES_AS(only_data_goes_into_a_pod, CEL_JSON_DATA,
    {"{'a': null, 'b': optional.none(), 'c': [null, optional.of(1), optional.none(), 2]}",
     "{'c':[1,2]}"},
    {"[quantity('1.5Gi').add(quantity('512Mi')), image('nginx'), 2.0, 1u]",
     "['2Gi','docker.io/library/nginx',2,1]"},
    {"optional.none()", "null"},
    {"[b'']", "! has bytes, which a pod can't hold"},
    {"{'a': int}", "! has a type"},
    {"1.0 / 0.0", "! isn't finite"},
    {"{1: 'a'}", "! a key that isn't a string"})

EXAMPLES(no_message_quotes_data,
    {"object.metadata.labels[data.secret]", "! no such key; [?...]"},
    {"[1][variables.limit]", "! the list has no such index"},
    {"int(data.secret)", "! the string can't be read as an int"},
    {"uint(-variables.limit)", "! the number is out of range for a uint"},
    {"quantity(data.secret)", "! the string is not a quantity"},
    {"image(data.secret + '!')", "! the string is not a reference"},
    {"''.matches(data.secret + '(')", "! the string is not a valid pattern: a ( lacks its )"},
    {"{data.secret: 1, data.secret: 2}", "! gets the string as a key twice"},
    {"''.charAt(variables.limit)", "! the number is out of range"})
/* clang-format on */

START_TEST(messages_quote_values_if_asked_to)
{
    static const struct example examples[] = {
        {"object.metadata.labels[data.secret]", "! no such key 'hunter2'"},
        {"int(data.secret + '\\n')", "! 'hunter2\\n' can't be read as an int"},
        {"[1][variables.limit]", "! the list has no index 4"},
        {"{true: 1}[false]", "! no such key false"},
        {"{1: 1}[dyn(2u)]", "! no such key 2u"},
    };
    AUTO(buffer) wrong = {0};
    AUTO(arena) arena = {0};
    struct sample *sample = sample_new(&arena);

    sample->evaluation.quotes_values = true;
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        try_example(&wrong, sample, examples[i], CEL_JSON_SHOWN);
    assert_none_wrong(&wrong);
}
END_TEST

START_TEST(each_byte_that_is_not_utf8_is_a_character)
{
    static const struct example examples[] = {
        {"[size(data), size(data.split('')), data.indexOf('b'), data.charAt(4)]", "[6,6,4,'b']"},
        {"[data.upperAscii().trim().substring(0, 2), strings.quote(data).size()]",
         "[\"A\uFFFD\",8]"},
        {"data.matches('a')", "! isn't valid UTF-8"},
        {"'a'.matches(data)", "! isn't valid UTF-8"},
    };
    AUTO(buffer) wrong = {0};
    AUTO(arena) arena = {0};
    struct sample *sample = sample_new(&arena);

    sample->json[SAMPLE_DATA] = slice_constant(&arena, "\"a\x80\xE2\x82"
                                                       "b\xF0\"");
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        try_example(&wrong, sample, examples[i], CEL_JSON_SHOWN);
    assert_none_wrong(&wrong);
}
END_TEST

START_TEST(edits_of_the_json_are_seen)
{
    AUTO(buffer) wrong = {0};
    AUTO(arena) arena = {0};
    struct sample *sample = sample_new(&arena);
    struct slice *data = slice_parse(&arena, text_of("{\"a\":[1,2,3],\"b\":1}"), NULL);
    struct draft draft = {.arena = &arena};

    draft_remove_item(&draft, slice_first(slice_get(data, "a")));
    draft_remove(&draft, data, text_of("b"));
    draft_put(&draft, data, text_of("c"), DRAFT_STRING(text_of("new")));
    sample->json[SAMPLE_DATA] = data;
    try_example(&wrong, sample,
                (struct example){"[data, data.a[0], size(data.a), has(data.b)]",
                                 "[{'a':[2,3],'c':'new'},2,2,false]"},
                CEL_JSON_SHOWN);
    assert_none_wrong(&wrong);
}
END_TEST

SUITE(cel_language)
{
    tcase_add_test(tests, literals);
    tcase_add_test(tests, arithmetic_and_order);
    tcase_add_test(tests, errors_give_way_only_to_what_decides);
    tcase_add_test(tests, macros);
    tcase_add_test(tests, optionals);
    tcase_add_test(tests, variables);
    tcase_add_test(tests, any_value_can_be_shown);
    tcase_add_test(tests, only_data_goes_into_a_pod);
    tcase_add_test(tests, no_message_quotes_data);
    tcase_add_test(tests, messages_quote_values_if_asked_to);
    tcase_add_test(tests, each_byte_that_is_not_utf8_is_a_character);
    tcase_add_test(tests, edits_of_the_json_are_seen);
}
