/* What the outputs of plan and status have in common. */
#pragma once

#include "cli/reports/survey.h"
#include "cli/terminal/table.h"
#include "json/build.h"

#define TALLY_HEADINGS \
    "MATCHED,NEEDS RECREATION,PENDING,SKIPPED,UP TO DATE,CHANGED,KEPT OWN,LEFTOVER"

void tally_add_cells(struct table *table, const struct tally *tally);

/* As a policy's status.pods. */
struct json_object *tally_build(const struct tally *tally);

/* Start from `AUTO(row_table) rows = {0}`, and give `table` its headings. */
struct row_table {
    struct table table;
    struct map first_shown; /* from a long list of differences to the workload that has it */
};

/* Fills all cells but the last: namespace, workload, policy, topic and pods. */
void row_table_open(struct row_table *rows, const struct row *row, enum style style,
                    const char *topic);

/* Fills the last cell, of a new row if the present one is full. */
void row_table_add_cause(struct row_table *rows, struct text cause);

/* Goes below the last cause. A long list is printed once, and after that referred to. */
void row_table_add_differences(struct row_table *rows, const struct row *row,
                               const struct differences *differences);

void row_table_cleanup(struct row_table *rows);

/* Appends the note's rule and detail, or the detail alone where that names the rule's key. */
void note_describe_briefly(struct buffer *out, const struct note *note);

/* Sets "podsExamined", and "partial" if it is. */
void survey_build(struct json_object *root, const struct survey *survey);

void subject_build(struct json_object *entry, const struct subject *subject);

/* Sets "policy", "mode", "target", "pods" and "notes". */
void row_build(struct json_object *entry, const struct row *row);
