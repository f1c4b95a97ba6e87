/*
 * Node transfers at a binding. Most clusters drop a Binding's labels, so the pod itself is patched
 * while the call waits: its containers then find the values at their first start.
 */
#pragma once

#include "webhook/admission.h"

/* Replies, now or later. Whatever goes wrong the binding is allowed, and the reconciler repairs. */
void binding_admit(struct admission *admission);
