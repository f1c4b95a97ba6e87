/* Parts of pods for the suites of this layer, from YAML. */
#pragma once

#include "suite.h"
#include "yaml/yaml.h"

static inline struct slice *parsed(struct arena *arena, const char *yaml)
{
    struct yaml_documents documents = {0};

    ck_assert(yaml_read(arena, "test", text_of(yaml), &documents, NULL));
    return documents.items[0].root;
}
