/* The policies and objects of tests/fuzz/cluster.yaml, read once and never changed. */
#pragma once

#include "engine/engine.h"
#include "yaml/yaml.h"

/* The pod web-0 has this in `env`, `args` and `command`, and nowhere else. */
#define CLUSTER_SECRET "hunter2"

const struct yaml_documents *cluster_objects(void);

/* NULL if there is none. */
const struct slice *cluster_find(const char *kind, struct text name);

/* Has all of the cluster's policies, and its objects for facts. */
struct engine cluster_engine(void);
