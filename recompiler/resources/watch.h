/* From one draw to the next, most descriptors change in their address and their size alone. A watch
 * says which bits may do so while all else that resolve found of the resource holds, its key too.
 * Then resolve needs only a masked compare and a few sums. */
#ifndef GCNSPV_RESOURCES_WATCH_H
#define GCNSPV_RESOURCES_WATCH_H

#include <stdbool.h>
#include <stdint.h>

#define ANY_RECORDS ((uint64_t)1 << 32)

typedef struct resource_watch {
    const uint32_t *words;      /* in the plan's frame */
    const uint32_t *last_words; /* a T#'s last four there, or else zeros */
    uint64_t fixed[2];          /* the bits that must stay, two words in each */
    /* Word 2 less 1 must be below this. With 0, which a change by the caller sets, it never is. */
    uint64_t record_limit;
    uint64_t record_bytes; /* what each further record adds to the sizes */
    uint64_t address_unit;
    uint64_t address_mask;
    bool is_cube; /* then words 4 and 5, which count its layers, must stay too */

    /* The quickest test: `words`, and words 2 and 3 as they were. Or else two that differ. */
    const uint32_t *steady_words;
    uint64_t steady_pair;

    /* A weaker claim: only what follows from a placement or a scale is stale. */
    uint64_t shape[2];
    uint64_t shape_record_limit;

    /* Of one whose address is not simply its first words: all holds while the first four are those
     * in `fixed`. Its limits are 0. */
    bool holds_while_still;
} resource_watch;

#endif
