#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    READ_SIZE = 16 * 1024
};

bool file_read_descriptor(int descriptor, size_t limit, struct buffer *out, struct error **error)
{
    for (size_t total = 0; total <= limit;) {
        ssize_t got = read(descriptor, buffer_reserve(out, READ_SIZE), READ_SIZE);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return error_set(error, "%s", strerror(errno));
        if (got > 0) {
            out->length += (size_t)got;
            total += (size_t)got;
        }
    }
    return error_set(error, "larger than the limit of %zu bytes", limit);
}

bool file_read(const char *path, size_t limit, struct buffer *out, struct error **error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        return error_set(error, "%s: %s", path, strerror(errno));
    bool complete = file_read_descriptor(descriptor, limit, out, error);
    close(descriptor);
    return complete || error_wrap(error, "%s", path);
}

bool file_is_missing(const char *path)
{
    return access(path, F_OK) < 0 && (errno == ENOENT || errno == ENOTDIR);
}
