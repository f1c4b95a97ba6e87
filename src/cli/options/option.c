#include "cli/options/option.h"

#include "base/clock.h"
#include "base/names.h"
#include "engine/engine.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>

bool option_is_list(const struct option *option)
{
    return option->type == OPTION_LIST || option->type == OPTION_REPEATED;
}

void option_join(struct buffer *out, const char *const *names, const char *separator)
{
    for (size_t i = 0; names[i]; i++)
        buffer_printf(out, "%s%s", i ? separator : "", names[i]);
}

static void *member_of(const struct option *option, const struct invocation *invocation)
{
    return (char *)invocation->settings + option->offset;
}

void option_reset(const struct option *option, struct invocation *invocation)
{
    if (option_is_list(option))
        *(struct texts *)member_of(option, invocation) = (struct texts){0};
}

static bool read_boolean(struct text value, bool *result, struct error **error)
{
    *result = text_is(value, "true");
    return *result || text_is(value, "false") ||
           error_set(error, "'%.*s' is neither true nor false", TEXT_ARGS(value));
}

static bool read_choice(const char *const *choices, struct text value, int *result,
                        struct error **error)
{
    AUTO(buffer) valid = {0};

    *result = name_index(choices, value);
    if (*result >= 0)
        return true;
    option_join(&valid, choices, ", ");
    return error_set(error, "'%.*s' is not one of: %s", TEXT_ARGS(value), buffer_string(&valid));
}

static bool read_integer(struct text value, int *result, struct error **error)
{
    int64_t number = 0;

    if (!text_to_integer(value, &number) || number < 0 || number > INT_MAX)
        return error_set(error, "'%.*s' is not a whole number from 0 to %d", TEXT_ARGS(value),
                         INT_MAX);
    *result = (int)number;
    return true;
}

static bool read_number(struct text value, double *result, struct error **error)
{
    AUTO_FREE char *string = text_copy(value);
    char *end = NULL;

    *result = strtod(string, &end);
    return (end != string && !*end && isfinite(*result) && *result >= 0) ||
           error_set(error, "'%s' is not a number of 0 or more", string);
}

static bool read_duration(struct text value, double *result, struct error **error)
{
    return duration_parse(value, result) ||
           error_set(error, "'%.*s' is not a duration such as 500ms, 15s or 1h30m",
                     TEXT_ARGS(value));
}

/* What may follow the minor release is the vendor's affair: 1.34+, v1.34.3-eks-1. */
static bool read_release(struct text value, int *result, struct error **error)
{
    AUTO_FREE char *string = text_copy(value);
    const char *rest = string + (*string == 'v');
    const char *minor = strncmp(rest, "1.", 2) == 0 ? rest + 2 : "";
    size_t digits = strspn(minor, "0123456789");
    const char *after = minor + digits;
    bool ends_well = !*after || *after == '+' || *after == '-' ||
                     (*after == '.' && isdigit((unsigned char)after[1]));

    if (!ends_well || !read_integer((struct text){minor, digits}, result, NULL))
        return error_set(error, "'%s' is not a version of Kubernetes, such as 1.34 or v1.34.3",
                         string);
    return *result >= OLDEST_KUBERNETES ||
           error_set(error, "%s is older than 1.%d, the oldest that podmutator supports", string,
                     OLDEST_KUBERNETES);
}

static bool assign_one(const struct option *option, struct text value,
                       struct invocation *invocation, struct error **error)
{
    void *member = member_of(option, invocation);

    if (option->check && !option->check(value, error))
        return false;
    switch (option->type) {
    case OPTION_BOOLEAN:
        return read_boolean(value, member, error);
    case OPTION_CHOICE:
        return read_choice(option->choices, value, member, error);
    case OPTION_INTEGER:
        return read_integer(value, member, error);
    case OPTION_NUMBER:
        return read_number(value, member, error);
    case OPTION_DURATION:
        return read_duration(value, member, error);
    case OPTION_RELEASE:
        return read_release(value, member, error);
    case OPTION_REPEATED:
    case OPTION_LIST:
        VECTOR_PUSH(&invocation->arena, (struct texts *)member,
                    arena_copy(&invocation->arena, value));
        return true;
    default:
        *(const char **)member = value.length ? arena_copy(&invocation->arena, value).data : NULL;
        return true;
    }
}

bool option_assign(const struct option *option, struct text value, struct invocation *invocation,
                   struct error **error)
{
    if (option->type != OPTION_LIST)
        return assign_one(option, value, invocation, error);
    for (struct text item; text_split(&value, ',', &item);) {
        item = text_trim(item);
        if (item.length && !assign_one(option, item, invocation, error))
            return false;
    }
    return true;
}
