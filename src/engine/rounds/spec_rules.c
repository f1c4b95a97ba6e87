#include "engine/rounds/spec_rules.h"

#include "engine/differences/differences.h"
#include "engine/differences/leftovers.h"
#include "engine/replay/replay.h"
#include "engine/replay/succession.h"
#include "engine/rounds/rounds.h"
#include "engine/spec/images.h"

void spec_rules_apply(struct run *run)
{
    const struct journal start = run->journal;

    play_rounds(run, true);
    differences_collect(run, start.edits.count);
    differences_report(run);
    size_t idle_changes = images_idle_changes(run);
    if (idle_changes && run->journal.changes == start.changes + idle_changes)
        journal_rollback(&run->journal, &start);
}

void spec_rules_compare(struct run *run)
{
    succession_of_rules(run);
    const struct mark start = run_mark(run);
    play_rounds(run, replay_begin(run));
    differences_collect(run, start.journal.edits.count);
    if (run->replay)
        leftovers_report(run);
    differences_report(run);
    run_rollback(run, &start);
    if (run->replay) {
        replay_end(run);
        succession_of_places(run);
    }
}
