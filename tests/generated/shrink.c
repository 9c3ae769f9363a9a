/* Greedy shrinking: drop a statement with its children, or else alone, until none can go. */
#include "tests/generated/trial.h"

#include <string.h>

static bool is_within(const script *s, uint32_t statement, uint32_t ancestor)
{
    while (statement > ancestor)
        statement = s->parents[statement];
    return statement == ancestor;
}

/* Returns whether any instruction went. */
static bool remove_statement(script *s, uint32_t statement, bool with_children)
{
    bool changed = false;
    for (uint32_t i = 0; i < s->item_count; i++) {
        uint32_t owner = s->items[i].statement;
        if (owner == statement || (with_children && is_within(s, owner, statement))) {
            changed |= !s->is_removed[owner];
            s->is_removed[owner] = true;
        }
    }
    return changed;
}

static bool still_fails(vulkan_engine *engine, const script *s, trial *failure)
{
    trial t = run_trial(engine, s);
    if (t.verdict != failure->verdict)
        return false;
    *failure = t;
    return true;
}

static bool try_without(vulkan_engine *engine, script *s, trial *failure, uint32_t statement,
                        bool with_children)
{
    bool before[MAX_STATEMENTS];
    memcpy(before, s->is_removed, sizeof before);
    if (remove_statement(s, statement, with_children) && still_fails(engine, s, failure))
        return true;
    memcpy(s->is_removed, before, sizeof before);
    return false;
}

static bool has_children(const script *s, uint32_t statement)
{
    return statement + 1 < s->statement_count && s->parents[statement + 1] == statement;
}

void shrink(vulkan_engine *engine, script *s, trial *failure)
{
    for (bool shrank = true; shrank;) {
        shrank = false;
        for (uint32_t i = 1; i < s->statement_count; i++)
            shrank |= try_without(engine, s, failure, i, true) ||
                      (has_children(s, i) && try_without(engine, s, failure, i, false));
    }
    uint32_t group_count = s->group_count;
    s->group_count = 1;
    if (group_count > 1 && !still_fails(engine, s, failure))
        s->group_count = group_count;
}
