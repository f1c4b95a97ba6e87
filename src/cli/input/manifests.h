/* The objects in the files, folders and standard input that -p and -f name. */
#pragma once

#include "kube/resource.h"
#include "policy/validity/objection.h"
#include "yaml/yaml.h"

#define STANDARD_INPUT "-"
/* Of our API group, but only ever in files. */
#define POLICY_TEST_KIND "PodMutationTest"

struct manifest {
    const char *file;
    struct yaml_document document; /* an object with a kind and an apiVersion */
};

struct manifests {
    VECTOR_FIELDS(struct manifest);
    VECTOR(struct manifest) documents; /* the same as they were in the files, with lists whole */
};

/* Refuses a flag's value that can't be meant as a path. */
bool manifests_check_path(struct text path, struct error **error);

/*
 * Appends the objects in order, with lists flattened. It reads all that it can, prints every
 * problem to standard error, and is false if there was one.
 */
bool manifests_read(struct arena *arena, const struct texts *paths, bool recursive,
                    struct manifests *manifests);

/*
 * Its three steps, which report in the same way: from a path to its files, from a file to its
 * documents, and from a document to its objects. `files` and `documents` must start empty.
 */
bool manifests_list_files(struct arena *arena, struct text path, bool recursive,
                          struct texts *files);
bool manifests_read_documents(struct arena *arena, const char *path,
                              struct yaml_documents *documents);
bool manifests_add(struct arena *arena, struct manifest manifest, struct manifests *manifests);

/* What messages call the file at this path. */
const char *manifests_file_name(const char *path);

/* Prints "FILE:LINE:COLUMN: FIELD: CAUSE" to standard error. The field may be empty. */
void manifest_report(const struct manifest *manifest, struct text field, const char *format, ...)
    PRINTF_LIKE(3, 4);

/*
 * Whether an objection is only a warning. A release that is newer than those we know may take more
 * values, so there `kubernetes`, the minor release or 0, makes a difference.
 */
bool objection_is_warning(const struct objection *objection, int kubernetes);

/* By API group and kind. RESOURCE_COUNT for one that we don't know. */
enum resource manifest_resource(const struct slice *object);
