/* The passes. Each takes its working memory from the scratch arena. */
#ifndef GCNSPV_IR_PASSES_PASSES_H
#define GCNSPV_IR_PASSES_PASSES_H

#include "recompiler/ir/conflicts.h"

/* Puts a function without phis into flow order, and analyzes its flow. Each irreducible region
 * gets one entry and a dispatch variable. Returns the new index of each block, in the scratch
 * arena. */
const uint32_t *ir_order_blocks(workspace *space, ir_function *fn);

/* Replaces every GET and SET with values and phis, in place, and unlinks what is dead. */
void ir_build_ssa(workspace *space, ir_function *fn);

/* Computes lane masks as booleans where the guest computed them as words. In place. */
void ir_recover_masks(workspace *space, ir_function *fn);

/* Likewise for the flag by which a waterfall loop may end. */
void ir_recover_flags(workspace *space, ir_function *fn);

/* Joins the masks that are equal round loops. In place, and every value keeps its number. */
void ir_merge_masks(workspace *space, ir_function *fn);

/* Rebuilds until nothing more comes of it. The result is compact, and `fn` is recycled. */
ir_function *ir_simplify(workspace *space, ir_function *fn);

/* One such rebuild, for where another follows anyway. */
ir_function *ir_simplify_once(workspace *space, ir_function *fn);

/* These two replace wave operations whose answer needs no other lane: the reload of a scalar that
 * was kept in one lane of a VGPR, and any such operation on a uniform value. The first needs a
 * compact function. Both edit it in place, and return whether they did. */
bool ir_forward_spills(workspace *space, ir_function *fn);
bool ir_forward_uniforms(workspace *space, ir_function *fn);

/* False if the first of those would find nothing. */
bool ir_may_have_spills(const ir_function *fn);

/* For pixel shaders, in place. The first turns each SHUFFLE that stays in its quad into a
 * QUAD_READ. The second finds the differences of those that are derivatives. The third makes a
 * branch ask only its quad if it decides whether a neighbour is read, and leaves the function
 * compact if there is none. */
void ir_find_quad_reads(workspace *space, ir_function *fn);
void ir_find_derivatives(ir_function *fn);
void ir_keep_quads_together(workspace *space, ir_function *fn);

/* Where no pixel reads its quad, helpers are as good as never launched, and a vote of the live
 * pixels on a uniform value is uniform. Returns a copy that says so for the per-lane proof, or
 * NULL. Needs a compact function. */
ir_function *ir_without_helpers(workspace *space, const ir_function *fn);

/* Where one does, helpers and discarded pixels may leave after the last such read. The first
 * returns a copy that lets the proof show it, or NULL if that gains nothing. The second takes the
 * branch out of what the proof made of that, in place, if helpers can as well run on. */
ir_function *ir_part_idle_pixels(workspace *space, const ir_function *old, bool has_several_ends);
void ir_keep_helpers_going(ir_function *fn);

bool ir_may_cross_lanes(const ir_function *fn);

/* The origin of a live operation across lanes, or GCNSPV_NO_OFFSET. */
uint32_t ir_find_crossing(workspace *space, const ir_function *fn);

/* Likewise, but only one that makes the proof hopeless. Until ir_forward_uniforms has run, what
 * the lanes share `may_be_uniform`. `is_excused` is NULL, or names shuffles and masks to ignore. */
uint32_t ir_find_sure_crossing(workspace *space, const ir_function *fn, bool may_be_uniform,
                               const bool *is_excused);

/* Gives each aggregated atomic of a dispatch back to its lanes, in place, if that may be all that
 * crosses them. Returns whether it did. What combined their data is then left in stale registers.
 */
bool ir_spread_atomics(workspace *space, ir_function *fn, bool has_one_wave);

/* For a function that was lifted along one lane's flow, which it may recycle. Returns it with
 * no copies but of booleans, or NULL if the lanes may disagree where they must not, or one depends
 * on another. */
ir_function *ir_settle_votes(workspace *space, ir_function *fn, bool rebuilds);

/* Tries to prove that no lane depends on another, so that each can follow its own branches.
 * Returns that function, simplified, or else NULL and the origin of what crosses lanes. Needs flow
 * order and no copies, and leaves the function as it was. */
ir_function *ir_make_per_lane(workspace *space, const ir_function *fn, uint32_t *origin);

/* The same, without giving up at the sight of a sure crossing. */
ir_function *ir_prove_per_lane(workspace *space, const ir_function *fn, uint32_t *origin);

/* Makes a shuffle, in place, of each run of reads that offers every lane's value in turn. */
void ir_recover_shuffles(workspace *space, ir_function *fn);

/* Removes the selects and masks that no lane needs, from such a function that keeps the wave's
 * control flow. Returns the result, simplified, and recycles `fn`. */
ir_function *ir_remove_predicates(workspace *space, ir_function *fn);

typedef enum ir_lockstep {
    IR_LOCKSTEP_KEPT,    /* barriers separate all accesses that may meet across lanes */
    IR_LOCKSTEP_ASSUMED, /* the guest's own barriers are taken to be enough for some */
    IR_LOCKSTEP_LOST     /* a barrier is needed where lanes have parted ways */
} ir_lockstep;

#define IR_LOCKSTEP_CAVEAT                                                                     \
    "the lanes of a wave are not kept in lockstep: the guest's barriers are assumed to order " \
    "this access after those of other lanes"

/* Adds the barriers that a wave's lockstep stood for in LDS, in place. `origin` gets the access
 * that the answer is about. `wave` is what the proof made the function of, or NULL. It `may_gather`
 * if each lane goes through the blocks and the rounds in the wave's order. */
ir_lockstep ir_keep_lockstep(workspace *space, ir_function *fn, const uint32_t group_size[3],
                             const ir_function *wave, bool may_gather, uint32_t *origin);

/* Outside LDS, the origin of a coherent load that may follow a write in `wave` but not in what the
 * proof made of it, or GCNSPV_NO_OFFSET. Emit can't see such an order. */
uint32_t ir_find_lost_exchange(workspace *space, const ir_function *wave, ir_function *alone,
                               const uint32_t group_size[3]);

/* Makes every lane come to the barriers with IR_ORDER_GATHERS, in place. One in a loop needs a
 * shared word of `vote_memory`. Values may then fail to dominate their uses, which only
 * ir_structurize mends. */
void ir_gather_lanes(workspace *space, ir_function *fn, uint32_t vote_memory);

/* The same for the other accesses. Returns a copy with the barriers, or NULL if
 * it needs none. `unordered` gets the origin of an access that can't have one, if any. */
ir_function *ir_order_places(workspace *space, const ir_function *fn, const uint32_t group_size[3],
                             ir_place_fn find_place, void *user, uint32_t *unordered);

/* Whether only some waves of a workgroup may reach a barrier. Needs flow order. */
bool ir_has_uneven_barrier(workspace *space, const ir_function *fn);

typedef struct ir_packing {
    uint32_t subgroup_size;
    const uint32_t *group_size; /* the guest's */
    /* For each memory, the words that a lane has of it, or 0 if lanes share it. */
    const uint32_t *private_words;
    bool has_idle_slots; /* it is worth looking for lanes that are always off */
    bool has_quad_reads;
    bool has_arithmetic;
} ir_packing;

/* Maps each wave of a compact function, whose memory is lowered, onto one host subgroup. The
 * result is compact, unless it is worth simplifying. Spoils `fn`. */
ir_function *ir_lower_packed(workspace *space, ir_function *fn, const ir_packing *packing);

/* The lanes of a vertex or pixel shader's wave that the host has invocations for. */
typedef struct ir_partial_wave {
    uint32_t subgroup_size; /* the largest; with 0, the wave is a quad or else one lane */
    bool has_quads;
    bool has_quad_swaps;
    bool has_arithmetic;
    bool trusts_coarse_derivatives;
    const uint32_t *private_words; /* as in ir_packing */
} ir_partial_wave;

/* Replaces what a compact function, whose memory is lowered, asks of its wave and its quad.
 * Spoils `fn`. */
ir_function *ir_lower_partial(workspace *space, ir_function *fn, const ir_partial_wave *wave);

/* Makes a quad with no live pixel return at once. A host may launch one, and as a wave of its own
 * it would have an empty EXEC, on which a guest's loop may never end. */
ir_function *ir_end_empty_quads(workspace *space, const ir_function *old);

/* These two are for a pixel shader whose memory is lowered. `is_buffer` is by memory. */
bool ir_reads_quad(const ir_function *fn);
ir_function *ir_serve_helpers(workspace *space, ir_function *fn, const bool *is_buffer,
                              const uint32_t *private_words);

/* Gives a function in flow order the nested selections and loops of SPIR-V, in place. */
void ir_structurize(workspace *space, ir_function *fn);

/* Makes each value of a structured function leave its loop through a phi that a driver keeps.
 * ir/edit.h says what a probe is. */
void ir_close_loops(workspace *space, ir_function *fn, ir_inst probe);

/* Makes every address in a device's `memory` seem to differ between invocations, in place. */
void ir_vary_addresses(workspace *space, ir_function *fn, uint32_t memory, ir_inst probe);

bool ir_discards_only_at_end(const ir_function *fn);

/* Whether a host that demotes should take the function's early discards, and not the late ones. */
bool ir_may_discard_early(const ir_function *fn, bool helpers_can_load);

/* For a host on which a discard is a demote. Turns each branch that only discarded pixels take into
 * a discard there. Returns a new function, or `fn` unchanged. Where helpers can't load, none is
 * put before a load that the quad may read. */
ir_function *ir_discard_early(workspace *space, ir_function *fn, bool helpers_can_load);

/* Turns each unrolled long division into a UDIV. Returns `fn` if it has none, and otherwise spoils
 * it and returns a new function. */
ir_function *ir_recover_long_division(workspace *space, ir_function *fn, bool has_int64);

/* Replaces PACK, LOW and HIGH with the host's operations, and keeps 64-bit values whole where that
 * is shorter. It brings no 64-bit integers to a function that computes with none. Returns `fn` if
 * it has none of those three, and otherwise spoils it and returns a new function. */
ir_function *ir_join_pairs(workspace *space, ir_function *fn);

/* For a host that rounds f16 to nearest. Replaces each PACK_HALF of simple arithmetic on halves
 * with ON_HALVES. Returns `fn` if there is none, and otherwise spoils it and returns a new
 * function. */
ir_function *ir_narrow_halves(workspace *space, ir_function *fn);

/* Replaces the IR_FLOAT_INTERMEDIATE steps with copies. Returns the origin of the first, or
 * GCNSPV_NO_OFFSET. */
uint32_t ir_contract_floats(ir_function *fn);

#endif
