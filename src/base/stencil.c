#include "base/stencil.h"

#include "base/intern.h"

enum {
    DIGIT_BITS = 4,
    BASE = 1 << DIGIT_BITS,
};

static const char DIGITS[BASE] = {'0', '1', '2', '3', '4', '5', '6', '7',
                                  '8', '9', 'a', 'b', 'c', 'd', 'e', 'f'};

bool stenciled_set(struct stenciled *kept, struct map *stencils, struct text text)
{
    const struct stenciled before = *kept;
    AUTO(buffer) stencil = {0};

    *kept = (struct stenciled){0};
    buffer_add_text(&stencil, text);
    for (size_t i = 0, taken = 0; i < stencil.length && taken < STENCIL_DIGITS; i++) {
        const char *digit = memchr(DIGITS, stencil.data[i], BASE);

        if (!digit)
            continue;
        kept->digits[taken / 2] |= (digit - DIGITS) << taken % 2 * DIGIT_BITS;
        stencil.data[i] = '0';
        taken++;
    }
    kept->stencil = intern(stencils, buffer_text(&stencil));
    const bool differs = kept->stencil != before.stencil ||
                         memcmp(kept->digits, before.digits, sizeof(before.digits)) != 0;
    intern_release(stencils, before.stencil);
    return differs;
}

void stenciled_write(struct buffer *out, const struct stenciled *kept)
{
    size_t i = out->length;

    buffer_add_text(out, map_key(kept->stencil));
    for (size_t given = 0; i < out->length && given < STENCIL_DIGITS; i++) {
        if (out->data[i] != '0')
            continue;
        out->data[i] = DIGITS[(kept->digits[given / 2] >> given % 2 * DIGIT_BITS) % BASE];
        given++;
    }
}

void stenciled_release(struct stenciled *kept, struct map *stencils)
{
    intern_release(stencils, MOVE(kept->stencil));
}
