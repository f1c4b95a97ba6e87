#include "cel/plain.h"

#include "base/utf8.h"
#include "cel/number.h"
#include "pod/exact_amount.h"

bool cel_write_plain(struct cel_evaluation *evaluation, struct buffer *out, struct cel_value value)
{
    switch (value.kind) {
    case CEL_NULL:
        return cel_write(evaluation, out, text_of("null"));
    case CEL_BOOL:
        return cel_write(evaluation, out, text_of(value.integer ? "true" : "false"));
    case CEL_INT:
    case CEL_UINT:
        return cel_write_integer(evaluation, out, value, 10);
    case CEL_DOUBLE:
        return cel_write_double(evaluation, out, value.real, CEL_NOTATION_GO);
    case CEL_STRING:
    case CEL_BYTES:
        return cel_write(evaluation, out, cel_text(value));
    case CEL_TYPE:
        return cel_write(evaluation, out, text_of(cel_kind_name((enum cel_kind)value.integer)));
    case CEL_IMAGE:
        return cel_write(evaluation, out, value.image->full);
    case CEL_QUANTITY:
        if (!cel_spend(evaluation, CEL_STEPS_FOR_AN_AMOUNT))
            return false;
        exact_amount_write(out, value.amount);
        return true;
    default:
        return false;
    }
}

bool cel_is_utf8(struct cel_evaluation *evaluation, struct text bytes)
{
    return cel_spend_decoding(evaluation, bytes.length) && utf8_is_valid(bytes);
}
