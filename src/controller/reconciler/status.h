/* The controller `status`: writes a policy's status when it differs, at most once a second. */
#pragma once

#include "controller/reconciler/reports.h"

/* Takes up the reports that have changed. It writes on a later turn. */
void statuses_review(struct reconciler *reconciler);

/* The report's policy has been deleted: cancels any write. */
void status_stop(struct report *report);

/* Stops them all, and drops the gauges of pod counts, which only the leader knows. */
void statuses_cleanup(struct reconciler *reconciler);
