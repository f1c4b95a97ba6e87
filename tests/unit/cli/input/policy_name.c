#include "suite.h"

#include "cli/input/policy_name.h"

static const struct {
    const char *word;
    enum resource kind;
    const char *as_tenants; /* with -n shop */
} examples[] = {
    {"tier", RESOURCE_COUNT, "shop/tier"},
    {"pmp/tier", RESOURCE_POLICY, "shop/tier"},
    {"podmutationpolicy.podmutator.dev/tier", RESOURCE_POLICY, "shop/tier"},
    {"npmp/tier", RESOURCE_TENANT_POLICY, "shop/tier"},
    {"namespacedpodmutationpolicy.podmutator.dev/tier", RESOURCE_TENANT_POLICY, "shop/tier"},
    {"NamespacedPodMutationPolicies/tier", RESOURCE_TENANT_POLICY, "shop/tier"},
    {"bank/tier", RESOURCE_TENANT_POLICY, "bank/tier"},
    {"jobs/tier", RESOURCE_TENANT_POLICY, "jobs/tier"},
};

START_TEST(a_name_is_read_as_kubectl_spells_it)
{
    AUTO(arena) arena = {0};
    struct policy_name name = policy_name_read(text_of(examples[_i].word));

    ck_assert_int_eq(name.kind, examples[_i].kind);
    ck_assert_str_eq(policy_name_in(&arena, name, "shop").data, examples[_i].as_tenants);
}
END_TEST

SUITE(policy_name)
{
    tcase_add_loop_test(tests, a_name_is_read_as_kubectl_spells_it, 0, COUNT_OF(examples));
}
