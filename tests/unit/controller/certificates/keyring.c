#include "controller/certificates/keyring.h"
#include "suite.h"
#include "json/draft.h"

#define START 1700000000.0
#define LIFETIME 600.0

static struct arena arena;
static struct keyring keyring;
static struct texts names;

static void clean_up(void)
{
    arena_cleanup(&arena);
}

static void call_us(const char *name)
{
    names = (struct texts){0};
    VECTOR_PUSH(&arena, &names, text_of(name));
}

/* Goes through the stored form, as replicas do. */
static bool renew(double age, double lifetime, enum trust trust)
{
    if (!keyring_renew(&arena, &keyring, &(struct renewal){START + age, lifetime, &names, trust}))
        return false;
    keyring = keyring_read(&arena, keyring_write(&arena, &keyring));
    return true;
}

static struct text bundle(void)
{
    return secret_entry(&arena, keyring_write(&arena, &keyring), SECRET_BUNDLE);
}

static void set_up(void)
{
    call_us("podmutator.system.svc");
    ck_assert(renew(0, LIFETIME, TRUST_NOT_YET));
}

START_TEST(the_certificate_is_renewed_halfway_under_the_same_authority)
{
    struct text first_bundle = bundle();

    ck_assert(x509_is_for(keyring.server.certificate, "podmutator.system.svc"));
    ck_assert(!x509_is_for(keyring.server.certificate, "other.system.svc"));
    ck_assert(!renew(LIFETIME / 2 - 1, LIFETIME, TRUST_NOT_YET));
    ck_assert(renew(LIFETIME / 2, LIFETIME, TRUST_NOT_YET));
    ck_assert(x509_validity(keyring.server.certificate).expires == START + 1.5 * LIFETIME);
    ck_assert(text_equal(bundle(), first_bundle));
}

START_TEST(a_new_authority_waits_until_it_is_trusted)
{
    struct text first_bundle = bundle();

    ck_assert(renew(1.5 * LIFETIME, LIFETIME, TRUST_NOT_YET));
    ck_assert(renew(2.9 * LIFETIME, LIFETIME, TRUST_NOT_YET));
    struct text staged_bundle = bundle();
    struct text old_certificate = keyring.server.certificate;
    ck_assert(x509_is_trusted(old_certificate, first_bundle));

    ck_assert(renew(2.9 * LIFETIME, LIFETIME, TRUST_ESTABLISHED));
    ck_assert(!x509_is_trusted(keyring.server.certificate, first_bundle));
    ck_assert(x509_is_trusted(keyring.server.certificate, staged_bundle));
    ck_assert(x509_is_trusted(old_certificate, bundle()));

    ck_assert(renew(3.5 * LIFETIME, LIFETIME, TRUST_NOT_YET));
    ck_assert(!x509_is_trusted(old_certificate, bundle()));
}

START_TEST(with_no_word_of_trust_others_get_a_lifetime_to_copy_the_bundle)
{
    struct text first_bundle = bundle();

    ck_assert(renew(1.5 * LIFETIME, LIFETIME, TRUST_UNKNOWN));
    ck_assert(renew(2.4 * LIFETIME, LIFETIME, TRUST_UNKNOWN));
    ck_assert(x509_is_trusted(keyring.server.certificate, first_bundle));
    ck_assert(renew(2.6 * LIFETIME, LIFETIME, TRUST_UNKNOWN));
    ck_assert(!x509_is_trusted(keyring.server.certificate, first_bundle));
}

START_TEST(after_a_long_outage_everything_is_new)
{
    ck_assert(renew(1.5 * LIFETIME, LIFETIME, TRUST_NOT_YET));
    ck_assert(renew(100 * LIFETIME, LIFETIME, TRUST_NOT_YET));
    ck_assert(x509_validity(keyring.authority.certificate).issued == START + 100 * LIFETIME);
    ck_assert(keyring.server.key.data && text_equal(bundle(), keyring.authority.certificate));
}

START_TEST(what_was_issued_by_a_clock_that_ran_ahead_is_replaced)
{
    const double day = 24 * 3600, year = 365 * day;
    const double lead = _i ? 10 * year : 0.6 * year;

    ck_assert(renew(day, year, TRUST_NOT_YET));
    struct text first_bundle = bundle();
    ck_assert(renew(lead, year, TRUST_NOT_YET));
    ck_assert(renew(day, year, TRUST_NOT_YET));
    ck_assert(x509_validity(keyring.server.certificate).issued == START + day);
    ck_assert(x509_validity(keyring.authority.certificate).issued == START + day);
    ck_assert_int_eq(text_equal(bundle(), first_bundle), lead < year);
    ck_assert(!renew(day - 1800, year, TRUST_NOT_YET));
}

START_TEST(replicas_with_different_settings_agree)
{
    call_us("::1");
    ck_assert(renew(1, LIFETIME / 10, TRUST_NOT_YET));
    ck_assert(!renew(1, LIFETIME / 10, TRUST_NOT_YET));
    call_us("podmutator.system.svc");
    ck_assert(!renew(1, LIFETIME, TRUST_NOT_YET));
    call_us("127.0.0.1");
    ck_assert(renew(1, LIFETIME, TRUST_NOT_YET));
    ck_assert(x509_is_for(keyring.server.certificate, "::1"));
    ck_assert(renew(LIFETIME / 10, LIFETIME / 10, TRUST_NOT_YET));
}

START_TEST(a_spoiled_entry_makes_its_pair_absent)
{
    static const char *const keys[] = {SECRET_CERTIFICATE, SECRET_KEY, SECRET_BUNDLE, "ca.key"};
    struct slice *data = keyring_write(&arena, &keyring);

    draft_put(&(struct draft){.arena = &arena}, data, text_of(keys[_i]),
              DRAFT_STRING(text_of("anVuaw==")));
    keyring = keyring_read(&arena, data);
    ck_assert_ptr_null(keyring.server.key.data);
    ck_assert_int_eq(keyring.authority.key.data != NULL, _i < 2);
}

SUITE(certificates_keyring)
{
    tcase_add_checked_fixture(tests, set_up, clean_up);
    tcase_add_test(tests, the_certificate_is_renewed_halfway_under_the_same_authority);
    tcase_add_test(tests, a_new_authority_waits_until_it_is_trusted);
    tcase_add_test(tests, with_no_word_of_trust_others_get_a_lifetime_to_copy_the_bundle);
    tcase_add_test(tests, after_a_long_outage_everything_is_new);
    tcase_add_loop_test(tests, what_was_issued_by_a_clock_that_ran_ahead_is_replaced, 0, 2);
    tcase_add_test(tests, replicas_with_different_settings_agree);
    tcase_add_loop_test(tests, a_spoiled_entry_makes_its_pair_absent, 0, 4);
}
