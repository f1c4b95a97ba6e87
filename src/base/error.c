#include "base/error.h"

void error_format(struct error **error, const char *format, ...)
{
    if (!error)
        return;
    struct error *created = NEW(error);
    created->message = FORMAT_ARGUMENTS(format);
    error_free(*error);
    *error = created;
}

void error_prefix(struct error **error, const char *format, ...)
{
    if (!error || !*error)
        return;
    AUTO_FREE char *context = FORMAT_ARGUMENTS(format);
    AUTO_FREE char *cause = MOVE((*error)->message);
    (*error)->message = xasprintf("%s: %s", context, cause);
}

void error_free(struct error *error)
{
    if (!error)
        return;
    free(error->message);
    free(error);
}
