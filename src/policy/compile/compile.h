/* Compiles a policy, and the parts that kinds of rule have in common. */
#pragma once

#include "policy/kind.h"
#include "policy/syntax.h"

/* `kinds` is in the order in which rules run, and ends with NULL. */
struct policy *compile_policy(const struct slice *resource, const struct rule_kind *const *kinds);

void compile_match(struct field field);
struct selector compile_selector(struct field field, enum key_type type);
/* `default_types` are bits of enum container_type. */
struct container_selector compile_container_selector(struct field field, unsigned default_types);
struct volume_selector compile_volume_selector(struct field field);
struct texts compile_volume_types(struct field field);

/* For a glob of a DNS label, of a DNS subdomain and of an image. */
text_fault name_glob_fault, pod_glob_fault, image_glob_fault;

/* Each of these is a kind's `compile`. */
void compile_volume_injection(struct field field, struct rule *rule);
void compile_label_transfer(struct field field, struct rule *rule);
void compile_label(struct field field, struct rule *rule);
void compile_annotation(struct field field, struct rule *rule);
void compile_overlay(struct field field, struct rule *rule);
void compile_removal(struct field field, struct rule *rule);
void compile_image_rewrite(struct field field, struct rule *rule);

/* For a value that is written out, or computed. */
const char *annotation_value_fault(const struct metadata_rule *annotation, struct text value);
