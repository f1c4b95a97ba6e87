/* The forms that the API server asks of a pod's strings, beyond those of policy/syntax.h. */
#pragma once

#include "base/names.h"
#include "policy/field.h"

/* Whether the text matches one of these globs. */
#define FITS(text, ...) matches_one_of(text, NAMES(__VA_ARGS__))

text_fault port_name_fault;
text_fault variable_name_fault;
text_fault data_key_fault;
text_fault name_prefix_fault;
text_fault header_name_fault;
text_fault host_name_fault;
text_fault search_domain_fault;
text_fault descending_path_fault;
text_fault relative_path_fault;
text_fault file_name_fault;
text_fault absolute_path_fault;
text_fault resource_name_fault;
text_fault amount_name_fault;
text_fault field_path_fault;
text_fault address_fault;
text_fault signal_fault;
text_fault sysctl_fault;
text_fault apparmor_name_fault;
text_fault windows_user_fault;
text_fault driver_fault;
text_fault flex_option_fault;
text_fault dataset_fault;
text_fault iscsi_name_fault;
text_fault hosts_and_ports_fault;
text_fault tenant_fault;
text_fault signer_fault;
text_fault bundle_name_fault;
