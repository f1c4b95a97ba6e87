/* The command line of a server with a fixed reply, as measure_review.py gives it. */
#pragma once

#define ARGUMENTS_USAGE "PORT CERTIFICATE KEY BODY_OF_THE_REPLY"

enum argument {
    ARGUMENT_PORT = 1,
    ARGUMENT_CERTIFICATE,
    ARGUMENT_KEY,
    ARGUMENT_REPLY,
    ARGUMENT_COUNT,
};
