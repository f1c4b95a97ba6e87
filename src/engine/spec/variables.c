#include "engine/spec/variables.h"

bool is_env_list(const struct schema *list)
{
    return list == &schemas[SCHEMA_Container_env];
}
