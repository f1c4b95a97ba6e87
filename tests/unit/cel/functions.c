/* Each function, with the corners in which Kubernetes has its own way. */
#include "cel/cases.h"

/* clang-format off */
EXAMPLES(conversions,
    {"[int('+07'), int('-3'), int(-2.9), int(5u), int(5)]", "[7,-3,-2,5,5]"},
    {"int('1 ')", "! can't be read as an int"},
    {"int('9223372036854775808')", "! can't be read"},
    {"int(0.0 / 0.0)", "! out of range"},
    {"[uint('12'), uint(2.9), uint(-0.0), uint(3)]", "[12,2,0,3]"},
    {"uint('+1')", "! can't be read as a uint"},
    {"uint(-0.5)", "! out of range"},
    {"[double('1.'), double('-.5e1'), double('0x1.8p1'), double('1_000'), double(2), double(2u)]",
     "[1,-5,3,1000,2,2]"},
    {"[double('-INF'), double('nan'), double('1e-99999999999')]", "['-Infinity','NaN',0]"},
    {"['', '.', '1e', '1_', '_1', '0x10', '1e999', '-nan', '1,5', ' 1'].exists(s, "
     "type(double(s)) == double)",
     "! can't be read as a double"},
    {"[string(100000.0), string(1e6), string(0.0001), string(0.00001), "
     "string(-0.0), string(1.0 / 0.0)]",
     "['100000','1e+06','0.0001','1e-05','-0','+Inf']"},
    {"[string(5e-324), string(1.7976931348623157e308), string(1.0 / "
     "17592186044416.0), string(1e23)]",
     "['5e-324','1.7976931348623157e+308','5.684341886080802e-14','1e+23']"},
    {"[string(-12), string(12u), string(true), string(b'\\xc3\\xa9'), string('a')]",
     "['-12','12','true','é','a']"},
    {"string(b'\\xed\\xa0\\x80')", "! aren't valid UTF-8"},
    {"[bool('T'), bool('0'), bool(true), size(bytes('é'))]", "[true,false,true,2]"},
    {"bool('yes')", "! can't be read as a bool"})

EXAMPLES(strings,
    {"['aab'.contains('ab'), 'ab'.contains('abc'), 'ab'.startsWith('a'), "
     "'ab'.endsWith('a'), 'a'.endsWith('ba')]",
     "[true,false,true,false,false]"},
    {"['añb'.size(), 'añb'.charAt(1), 'añb'.charAt(3), 'añb'.substring(1), 'añb'.substring(0, 2)]",
     "[3,'ñ','','ñb','añ']"},
    {"'ab'.charAt(3)", "! out of range"},
    {"'ab'.indexOf('a', 3)", "! out of range"},
    {"'ab'.substring(2, 1)", "! would end before it starts"},
    {"['ñaña'.indexOf('a'), 'ñaña'.indexOf('a', 2), 'ñaña'.indexOf('a', 4), "
     "'ñaña'.indexOf('', 4)]",
     "[1,3,-1,4]"},
    {"['ñaña'.lastIndexOf('ñ'), 'ñaña'.lastIndexOf('ñ', 1), 'ñaña'.lastIndexOf('a', "
     "4), 'a'.lastIndexOf('ab')]",
     "[2,0,-1,-1]"},
    {"['@AZ[É'.lowerAscii(), '`az{é'.upperAscii()]", "['@az[É','`AZ{é']"},
    {"['aaa'.replace('aa', 'b'), 'aaa'.replace('a', '', 2), 'aa'.replace('a', 'b', 0)]",
     "['ba','a','aa']"},
    {"['añ'.replace('', '-'), 'abc'.replace('', '-', 2), ''.replace('', '-')]",
     "['-a-ñ-','-a-bc','-']"},
    {"[',a,'.split(','), 'a,b,c'.split(',', 2), 'a'.split(',', 0), ''.split(',')]",
     "[['','a',''],['a','b,c'],[],['']]"},
    {"['añb'.split(''), 'abc'.split('', 2), ''.split('')]", "[['a','ñ','b'],['a','bc'],[]]"},
    {"[['a', 'b'].join(), ['a', '', 'b'].join('/')]", "['ab','a//b']"},
    {"['a', dyn(1)].join()", "! the list has an int"},
    {"['\\u3000 a b\\n'.trim(), ' '.trim()]", "['a b','']"},
    {"strings.quote('a\\t\\\\é')", "'\\'a\\\\t\\\\\\\\é\\''"})

EXAMPLES(format,
    {"'%s has %d%%'.format(['web', 5])", "'web has 5%'"},
    {"'%b %b %o %x %X %x'.format([5, true, 8u, -255, 'é', b'\\x01'])", "'101 1 10 -ff C3A9 01'"},
    {"'%f %.0f %.2f %.1f'.format([1234.5, 2.5, -0.0, -0.01])", "'1,234.500000 2 0.00 -0.0'"},
    {"'%f %f'.format([-1.0 / 0.0, 'NaN'])", "'-∞ NaN'"},
    {"'%e|%.15e|%e'.format([1234.5, 0.05, 1.0 / 0.0])", "'1.234500×10⁰³| 5.000000×10⁻⁰²|     ∞'"},
    {"'%s %s %s %s'.format([null, 1e6, b'a', int])", "'null 1e+06 a int'"},
    {"'%s'.format([[1u, 0.5, 'a\\u00a0\\x01', b'b', 0.0 / 0.0]])",
     "'[1, 0.500000, \\'a\\\\u00a0\\\\x01\\', b\\'b\\', \\'NaN\\']'"},
    {"'%s'.format([{10: [], 9: true, 'a': {}}])", "'{\\'a\\':{}, 10:[], 9:true}'"},
    {"'%s'.format(dyn([1, 2]))", "'1'"},
    {"'%s %s'.format(dyn([1]))", "! fewer items"},
    {"'%d'.format([dyn('1')])",
     "! item 1 of the format's list must be an integer, but it is a string"},
    {"'%f'.format(['1'])", "! must be a double"},
    {"'%s'.format([[optional.none()]])", "! must be anything but an optional"},
    {"'%s'.format([[quantity('1')]])", "! must be anything but"},
    {"('%' + 'q').format([1])", "! must start %s"})

EXAMPLES(lists,
    {"[[1, 1, 2].isSorted(), ['b', 'a'].isSorted(), [].isSorted()]", "[true,false,true]"},
    {"[[2, 1, 3].min(), ['a', 'c', 'b'].max(), [dyn(1), dyn(0.5)].min(), [1.0, 0.0 / 0.0].max()]",
     "[1,'c',0.5,1]"},
    {"[].min()", "! an empty list has no least item"},
    {"dyn([[]]).max()", "! have an order, but the list has a list"},
    {"dyn([null]).isSorted()", "! have an order"},
    {"[[1, 2].sum(), [0.5, 1.0].sum(), type([1u].filter(x, false).sum()), [].sum()]",
     "[3,1.5,'uint',0]"},
    {"[dyn(1), dyn(1.0)].sum()", "! has an int and a double"},
    {"dyn(['a']).sum()", "! sum() takes numbers"},
    {"[9223372036854775807, 1, -1].sum()", "! out of range"},
    {"[[1, 2, 1].indexOf(1), [1, 2, 1].lastIndexOf(1), [[1]].indexOf([2]), "
     "dyn('ab').indexOf('b')]",
     "[0,2,-1,1]"},
    {"[[1, 2, 3].slice(1, 3), [].slice(0, 0)]", "[[2,3],[]]"},
    {"[1].slice(0, 2)", "! slice() needs"},
    {"[[[1], [], [2]].flatten(), [1, [2, [3]]].flatten(1), [[[1]]].flatten(9), [[1]].flatten(0)]",
     "[[1,2],[1,2,[3]],[1],[[1]]]"},
    {"[[1]].flatten(-1)", "! negative"},
    {"[2, 1, 2.0, 'a', 1u, 'a'].distinct()", "[2,1,'a']"},
    {"[['b', 'B', 'a'].sort(), [1, 2].reverse(), lists.range(3), lists.range(-1)]",
     "[['B','a','b'],[2,1],[0,1,2],[]]"},
    {"lists.range(101).map(x, x * 37 % 101).sort() == lists.range(101)", "true"},
    {"[1, 1.0].sort()", "! must have one type"},
    {"['bb', 'a', 'ab', 'c'].sortBy(s, size(s))", "['a','c','bb','ab']"},
    {"[1].sortBy(x, dyn([x]))", "! have an order"},
    {"[sets.contains([1, 2], [2, 2]), sets.contains([1], [1, 3]), sets.contains([], [])]",
     "[true,false,true]"},
    {"[sets.equivalent([1, 2], [2, 1, 1]), sets.equivalent([1], [1, 2]), "
     "sets.equivalent([1, 2], [1])]",
     "[true,false,false]"},
    {"[sets.intersects([1, 2], [2, 3]), sets.intersects([1], [])]", "[true,false]"})

EXAMPLES(quantities,
    {"quantity('1.5Gi').add(quantity('512Mi')).asInteger()", "2147483648"},
    {"[quantity('1000m').isInteger(), quantity('1m').isInteger(), quantity('10E').isInteger()]",
     "[true,false,false]"},
    {"quantity('0.5').asInteger()", "! isn't a whole number"},
    {"[quantity('0.3').asApproximateFloat(), quantity('-1e400').asApproximateFloat()]",
     "[0.3,'-Infinity']"},
    {"[sign(quantity('-1m')), quantity('0Gi').sign(), quantity('1k') == quantity('1e3')]",
     "[-1,0,true]"},
    {"[quantity('1Ki').isGreaterThan(quantity('1k')), "
     "quantity('1e99').isLessThan(quantity('1n'))]",
     "[true,false]"},
    {"[quantity('-1e99').compareTo(quantity('-1')), quantity('0').compareTo(quantity('1e-99'))]",
     "[-1,-1]"},
    {"['0.5', '1500m', '2000', '1024Ki', '0.5Ki', '1.1Ki', '12e2', '1e4', "
     "'-0.1n'].map(s, quantity(s))",
     "['500m','1500m','2k','1Mi','512','1126400m','1200','10e3','-1n']"},
    {"['9Ei', '1000E', '1e99', '0.000', '1.0000000001', "
     "'999999999999999999999Ei'].map(s, string(quantity(s)))",
     "['9223372036854775807','1000E','1e99','0','1000000001n','9223372036854775807']"},
    {"[quantity('1Gi').sub(quantity('1Mi')), quantity('0').add(quantity('1Ki')), "
     "quantity('1').sub(3)]",
     "['1023Mi','1Ki','-2']"},
    {"[quantity('1E').add(quantity('-1n')), quantity('0').sub(-9223372036854775808)]",
     "['999999999999999999999999999n','9223372036854775808']"},
    {"['1234567890123456789012345678901234567', 'e-10'].exists(s, isQuantity(s))", "false"},
    {"quantity('1e40').add(1)", "! more than 36 digits"},
    {"['1', '+1.', '.5m', '1E', '1E3', 'Ki'].all(s, isQuantity(s))", "true"},
    {"['', '1K', '1e', '1e3Ki', ' 1', 'Ei', '1e99999999999', '1.2.3'].exists(s, isQuantity(s))",
     "false"})

EXAMPLES(images,
    {"[image('nginx')].map(i, [i.registry(), i.repository(), i.tag(), i.digest()])",
     "[['docker.io','library/nginx','','']]"},
    {"[image('Example.com:5000/a/b:v1')].map(i, [i.registry(), i.repository(), "
     "i.tag(), string(i)])",
     "[['example.com:5000','a/b','v1','example.com:5000/a/b:v1']]"},
    {"image('a@sha256:' + lists.range(64).map(i, 'f').join()).digest().substring(0, 9)",
     "'sha256:ff'"},
    {"[image('nginx') == image('index.docker.io/library/nginx'), image('a') == image('a:1')]",
     "[true,false]"})

EXAMPLES(patterns_match_as_in_re2,
    {"['abc'.matches('b'), matches('abc', '^b'), 'abc'.matches('^a' + '.c$')]",
     "[true,false,true]"},
    {"['a12b3'.find('[0-9]+'), 'a'.find('b'), 'ab'.find('a|ab'), 'aaa'.find('a+?'), "
     "'aaa'.find('(?U)a+')]",
     "['12','','a','a','a']"},
    {"['a1b22'.findAll(r'\\d+'), 'aaa'.findAll('a', 2), 'aaa'.findAll('a', 0), "
     "'aa'.findAll('^a')]",
     "[['1','22'],['a','a'],[],['a']]"},
    {"['aabaab'.findAll('a+?'), 'aab ab'.findAll('a*b|a'), 'aAb'.find('(?i)a{1,}B'), "
     "'a\\nab'.find('.*b')]",
     "[['a','a','a','a'],['aab','ab'],'aAb','ab']"},
    {"['baab'.findAll('a*'), 'éa'.findAll('')]", "[['','aa',''],['','','']]"},
    {"['a\\n'.matches('a$'), 'a\\nb'.matches('(?m)a$'), 'a\\n'.findAll('(?m)^').size()]",
     "[false,true,2]"},
    {"['\\r'.matches('.'), '\\n'.matches('.'), '\\n'.matches('(?s).')]", "[true,false,true]"},
    {"['\\v'.matches(r'\\s'), '\\v'.matches(r'[\\S]'), '\\n'.matches(r'\\v'), "
     "'é'.matches(r'\\w')]",
     "[false,true,false,false]"},
    {"['É'.matches('(?i)é'), 'aB'.matches('(?i:A)b'), 'a'.matches(r'(?i)\\p{Lu}')]",
     "[true,false,true]"},
    {"['α'.matches(r'\\p{Greek}'), 'α'.matches(r'\\p{^Greek}'), '1'.matches(r'[\\PL]')]",
     "[true,false,true]"},
    {"['-'.matches(r'[\\w-.]'), ']'.matches('[]a]'), 'a'.matches('[[:^alpha:]]'), "
     "':'.matches('[[:a]')]",
     "[true,true,false,true]"},
    {"['āa1_'.findAll(r'[^\\W[:alpha:]]'), 'āa1'.findAll(r'[^\\D\\pL]'), "
     "'āAa'.findAll(r'[\\W[:upper:]]')]",
     "[['1','_'],['1'],['ā','A']]"},
    {"['\\u212a'.matches(r'(?i)\\w'), 'aA1'.findAll('(?i)[[:^lower:]]'), "
     "'\\x00'.matches('[[:cntrl:]]')]",
     "[true,['1'],true]"},
    {"'ā1-a'.findAll(r'(?i)[\\W\\pN]{1,2}')", "['ā1','-']"},
    {"['a{,2}'.matches('^a{,2}$'), 'aa'.matches('^(?P<n>a){2,}$'), 'a'.matches(r'^*\\b+a')]",
     "[true,true,true]"},
    {"['a.*'.matches(r'^\\Qa.*\\E$'), 'A\\n'.matches(r'\\x41\\012'), "
     "'😀'.matches(r'\\x{1F600}'), '\\x00'.matches('\\x00')]",
     "[true,true,true,true]"})

EXAMPLES(patterns_that_re2_lacks_are_refused,
    {"''.matches(r'(a)\\1')", "? column 4: '(a)\\\\1' is not a valid pattern: back-references"},
    {"''.find('a(?=b)')", "? look-arounds"},
    {"''.findAll('(?<!a)b')", "? look-arounds"},
    {"''.matches('a++')", "? possessive"},
    {"''.matches('(?>a)')", "? after (? come only"},
    {"''.matches('(a(?R))')", "? after (? come only"},
    {"''.matches('(?C1)')", "? after (? come only"},
    {"''.matches('(?x)a')", "? after (? come only"},
    {"''.matches('(?i-)')", "? needs a flag"},
    {"''.matches('(*ACCEPT)')", "? has nothing before it"},
    {"''.matches('*.example.com')", "? '.*' matches any text"},
    {"''.matches('a{1001}')", "? more than 1000"},
    {"''.matches('(a{100}){11}')", "? more than 1000"},
    {"''.matches('a{2,1}')", "? wrong order"},
    {"''.matches(r'\\C')", "? unknown escape"},
    {"''.matches(r'[\\b]')", "? unknown escape"},
    {"''.matches(r'\\xg')", "? hexadecimal"},
    {"''.matches('a\\\\')", "? ends with a backslash"},
    {"''.matches('[b-a]')", "? ends before it starts"},
    {"''.matches('[a')", "? lacks its ]"},
    {"''.matches('a)')", "? a ) lacks its ("},
    {"''.matches('[[:vowel:]]')", "? unknown [:class:]"},
    {"''.matches(r'\\p{Elvish}')", "? unknown Unicode"},
    {"''.matches(r'\\p{L&}')", "? needs a Unicode category"})
/* clang-format on */

SUITE(cel_functions)
{
    tcase_add_test(tests, conversions);
    tcase_add_test(tests, strings);
    tcase_add_test(tests, format);
    tcase_add_test(tests, lists);
    tcase_add_test(tests, quantities);
    tcase_add_test(tests, images);
    tcase_add_test(tests, patterns_match_as_in_re2);
    tcase_add_test(tests, patterns_that_re2_lacks_are_refused);
}
