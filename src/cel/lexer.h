/* An expression's text as tokens. */
#pragma once

#include "cel/value.h"

enum cel_token_kind {
    CEL_TOKEN_END,
    CEL_TOKEN_SYMBOL, /* punctuation, an operator, or `in` */
    CEL_TOKEN_WORD,
    CEL_TOKEN_QUOTED_FIELD, /* its text lacks the backquotes */
    CEL_TOKEN_LITERAL,
};

struct cel_token {
    enum cel_token_kind kind;
    struct cel_position position;
    struct text text;
    /* An int is its magnitude, in `natural`: whether that fits depends on a sign before it. */
    struct cel_value literal;
};

struct cel_tokens {
    VECTOR_FIELDS(struct cel_token);
};

/* The last token is CEL_TOKEN_END. They live in `scratch`, and the literals' texts in `arena`. */
bool cel_tokenize(struct arena *arena, struct arena *scratch, struct text source,
                  struct cel_tokens *tokens, struct error **error);
