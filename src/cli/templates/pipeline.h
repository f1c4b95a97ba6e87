/*
 * render --keep-workloads as one step of a pipeline: each document goes out in the form in which it
 * came. A kustomize function gets and gives one ResourceList, which is a list like any other.
 */
#pragma once

#include "cli/input/policy_files.h"

/* Adds the policy that is a ResourceList's functionConfig. Fails if there then is none at all. */
bool pipeline_take_function_config(struct policy_files *files, const struct settings *settings,
                                   const struct manifests *manifests, struct error **error);

/* Puts a copy of `changed`, which lives in `arena`, in the place of one of the manifests. */
void pipeline_replace(struct arena *arena, struct slice *object, const struct slice *changed);

void pipeline_print_yaml(const struct manifests *manifests);

/* Several documents become one List. */
void pipeline_print_json(const struct manifests *manifests);
