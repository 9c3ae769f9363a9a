/* What the files of the lower-memory pass share. An access goes down three steps:
 *
 *   site   its address, with the resource or memory that it names     (site.c)
 *   span   the guest's byte offset of one part, and its range check    (addressing.c)
 *   slot   the element of host memory that holds that part             (slots.c) */
#ifndef GCNSPV_LOWERING_LOWERING_H
#define GCNSPV_LOWERING_LOWERING_H

#include "recompiler/ir/rebuild.h"
#include "recompiler/lowering/lower.h"
#include "recompiler/support/bits.h"

/* A memory's number is kept plus 1, so that 0 means that it has none yet. */
typedef uint32_t lazy_memory;

/* LDS, GDS, scratch or indexed VGPRs. */
typedef struct local_memory {
    spirv_memory_kind kind;
    gcnspv_binding_kind binding; /* of a buffer */
    uint32_t words;
    /* Spare words may follow: zeros for reads outside, then room for writes outside. */
    bool has_spares;
    uint32_t zeros;
    bool has_pairs; /* its elements are two words each */
    lazy_memory memory;
} local_memory;

/* A V# that the GPU loads from a table. */
typedef struct table_read {
    ir_ref descriptor;
    ir_ref offset;
} table_read;

typedef struct lowering {
    workspace *space;
    ir_builder *b;
    const shader_info *shader;
    const resource_plan *plan;
    const resource_key *keys;
    const gcnspv_host *host;
    const gcnspv_layout *layout;
    const draw_target *draw;
    ir_discard unused_discards;
    bool is_cpu;
    bool lanes_are_threads; /* a per-lane dispatch, for a GPU */
    uint32_t dispatch;
    memory_interface *out;
    const ir_function *old;
    ir_rebuild_view view;

    LIST(ir_inst) addresses; /* what an address is lowered to is its index here */
    lazy_memory *resource_memories;
    /* The latest offset that was shifted into an index: the words of an access all ask for it. */
    struct {
        ir_ref bytes;
        uint32_t shift;
        uint32_t block;
        ir_ref index;
    } latest;
    uint32_t fenced_block; /* where no buffer was used since the last fence, or the start */
    uint32_t uniform_buffer_count;
    lazy_memory push;
    lazy_memory overflow;
    lazy_memory device_memory;
    uint32_t paged_access; /* the plan's, and that of the pointers that the key has adrift */
    uint32_t page_table;   /* these two come with the device memory */
    uint32_t faults;
    LIST(table_read) table_reads;
    uint32_t manual_inputs; /* a bit for each input of which a pixel shader reads single vertices */
    bool may_run_per_sample;
    bool may_drop_inputs; /* some that are read here may turn out not to be used */
    local_memory lds;
    local_memory own_word; /* shared */
    bool gathers;          /* it has met a barrier with IR_ORDER_GATHERS */
    local_memory gds;
    local_memory work;
    local_memory scratch;
    local_memory registers;
} lowering;

/* A V#'s fields as values: constants where the key has them. */
typedef struct buffer_fields {
    ir_ref stride;
    ir_ref records; /* none until a check needs it */
    ir_ref mode;    /* word 3, or none where the key has its fields */
    ir_ref index_shift;
    ir_ref element_shift;
    /* Booleans. */
    ir_ref is_bound;
    ir_ref swizzles;
    ir_ref checks_bytes;
    ir_ref checks_index;
    ir_ref checks_offset;
} buffer_fields;

typedef enum site_target {
    TARGET_NOTHING,
    TARGET_BINDING,
    TARGET_ARRAY,
    TARGET_LOCAL,
    TARGET_PAGES
} site_target;

typedef struct site {
    site_target target;
    uint32_t resource; /* of a binding */
    uint32_t facts;    /* its KEY_* */
    local_memory *local;
    /* Of pages: the pointer. Of an array: the host offset, and the element. Of a binding or local
     * memory: none, or how far into it offsets count from. */
    ir_ref base[2];
    ir_ref limit; /* of local memory: none, or a size in bytes that may be below its own */

    bool is_scalar;
    bool words_wrap; /* an access's later words may come round to offset 0 */
    /* While its words are moved: whether one check holds for all, and how far the last one lies. */
    bool has_one_check;
    uint32_t last_skip;
    ir_ref on;
    ir_ref valid; /* whether any access is in range */
    ir_ref index; /* or none */
    ir_ref offset;
    ir_ref extra; /* the scalar offset, which is added without wrapping */
    buffer_fields buffer;
} site;

/* bytes + extra + skip, without wrapping. */
typedef struct span {
    ir_ref bytes;
    ir_ref extra;
    uint32_t skip;
} span;

typedef struct slot {
    uint32_t memory;
    ir_ref index;
    ir_ref ok; /* where this is false the index is garbage, and a read must give 0 */
} slot;

typedef enum slot_purpose { SLOT_READ, SLOT_WRITE, SLOT_MODIFY } slot_purpose;

static inline const ir_inst *inst_of(const lowering *l, ir_ref ref)
{
    return ir_at(l->b->fn, ref);
}

static inline uint32_t max_of(const lowering *l, ir_ref ref)
{
    return inst_of(l, ref)->max;
}

static inline ir_ref truth(bool value)
{
    return value ? IR_TRUE : IR_FALSE;
}

/* Skips the builder in the common case. */
static inline ir_ref plus(lowering *l, ir_ref x, uint32_t constant)
{
    return constant ? ir_binary_u32(l->b, IR_OP_IADD, x, constant) : x;
}

static inline ir_ref scaled(lowering *l, ir_ref count, uint32_t factor)
{
    if (factor <= 1)
        return factor ? count : IR_ZERO;
    return is_power_of_two(factor) ? ir_binary_u32(l->b, IR_OP_SHL, count, trailing_zeros(factor))
                                   : ir_binary_u32(l->b, IR_OP_IMUL, count, factor);
}

/* Whether any of the mask's bits is set. */
static inline ir_ref is_set(lowering *l, ir_ref word, uint32_t mask)
{
    ir_ref bits = ir_binary_u32(l->b, IR_OP_AND, word, mask);
    return ir_not(l->b, ir_binary(l->b, IR_OP_IEQ, bits, IR_ZERO));
}

/* Whether SPIR-V has an instruction for the atomic. The others are loops. */
static inline bool is_single_atomic(const ir_inst *atomic)
{
    return atomic->flags >> IR_ATOMIC_SHIFT <= IR_ATOMIC_XOR;
}

/* log2 of the bytes of the host's element for so many words. Three are read as four. */
static inline uint32_t element_shift(uint32_t words)
{
    return words == 1 ? 2 : words == 2 ? 3 : 4;
}

static inline bool starts_at_a_word(const site *s)
{
    return s->target == TARGET_LOCAL || bit_field(s->facts, KEY_ALIGNMENT, 3);
}

static inline bool host_checks_range(const lowering *l, const site *s)
{
    return s->target == TARGET_BINDING && l->host->features & GCNSPV_FEATURE_ROBUST_BUFFERS &&
           starts_at_a_word(s) && !(s->facts & KEY_LARGE);
}

static inline bool has_own_checks(const site *s)
{
    return s->buffer.checks_bytes != IR_FALSE || s->buffer.checks_index != IR_FALSE ||
           s->buffer.checks_offset != IR_FALSE;
}

/* interface.c */
_Noreturn void lowering_refuse(const lowering *l, const char *reason);
void add_caveat(lowering *l, gcnspv_caveat_kind kind, const char *text);
uint32_t add_memory(lowering *l, spirv_memory memory);
uint32_t add_buffer(lowering *l, gcnspv_binding_kind kind, uint32_t resource, uint32_t access);
bool may_be_aliased(const lowering *l, uint32_t resource);
uint32_t resource_memory(lowering *l, const site *s);
/* Returns its port. link_trim_inputs gives it its size. */
uint32_t find_input(lowering *l, gcnspv_varying wanted);
ir_ref read_datum(lowering *l, gcnspv_data_source source, uint32_t index);
ir_ref read_constant(lowering *l, gcnspv_data_source source, uint32_t index, uint32_t max);
ir_ref host_access(lowering *l, ir_inst access, ir_ref on, slot place);

/* lane_order.c. Returns a copy of the old function with barriers, or NULL if it needs none. */
ir_function *order_lanes(lowering *l, const bool *live);

/* lanes.c. The second is for when lanes are threads, and builds any instruction. */
ir_ref lane_index(const lowering *l);
ir_ref lower_for_thread(const lowering *l, ir_inst *inst);

/* site.c. `resource` stands in for the address's own, for each option of a choice. */
void open_site(lowering *l, const ir_inst *access, const ir_inst *address, uint32_t resource,
               site *s);
bool is_scratch_resource(const lowering *l, uint32_t resource);

/* addressing.c */
ir_ref add_saturating(lowering *l, ir_ref x, ir_ref y);
ir_ref in_range(lowering *l, site *s, uint32_t skip, ir_ref last_byte);
ir_ref check_bytes(lowering *l, site *s, uint32_t skip, uint32_t bytes);
span locate(lowering *l, const site *s, uint32_t skip);
/* log2 of what is known to divide the offset of a site that has no swizzle. */
uint32_t site_alignment(const lowering *l, const site *s);

/* slots.c. `shift` is log2 of the element's bytes. */
slot find_slot(lowering *l, const site *s, span where, uint32_t shift, ir_ref ok,
               slot_purpose purpose);
ir_ref byte_in_word(lowering *l, const site *s, span where);
ir_ref element_index(lowering *l, ir_ref bytes, uint32_t shift);

/* pages.c */
bool is_reached_by_pages(const lowering *l, uint32_t resource);
uint32_t find_paged_access(const lowering *l);
slot page_slot(lowering *l, const site *s, span where, uint32_t shift, ir_ref ok);

/* local_memory.c */
slot local_slot(lowering *l, const site *s, span where, uint32_t shift, ir_ref ok,
                slot_purpose purpose);
/* Finds one slot from which `count` words in a row can be reached with no further check. */
bool find_local_run(lowering *l, const site *s, uint32_t count, slot_purpose purpose, slot *first);
/* The first of the elements that `count` words lie in, where those are pairs. */
slot find_pairs(lowering *l, const site *s, uint32_t count, slot_purpose purpose);
void prepare_local_memories(lowering *l);

/* Gives the module that memory, with at least so many words. */
uint32_t local_memory_number(lowering *l, local_memory *local, uint32_t words);
void set_spare_zeros(lowering *l);

/* plain_access.c. move_words, for a site with no check left. Returns false if it is not plain. */
bool move_plain_words(lowering *l, const ir_inst *access, const site *s, uint32_t count,
                      ir_ref data, ir_ref *loaded);

/* access.c. `ok` is the guest's range check. */
ir_ref host_read(lowering *l, const ir_inst *access, const site *s, ir_ref on, slot place,
                 uint32_t words);
void host_write(lowering *l, ir_ref on, slot place, ir_ref data);
ir_ref first_words(lowering *l, ir_ref element, uint32_t count);
ir_ref read_element(lowering *l, const ir_inst *access, const site *s, span where, ir_ref ok,
                    uint32_t words);
void write_element(lowering *l, const ir_inst *access, const site *s, span where, ir_ref ok,
                   ir_ref data);
void write_bits(lowering *l, const ir_inst *access, const site *s, span where, ir_ref ok,
                ir_ref mask, ir_ref bits);
void write_narrow(lowering *l, const ir_inst *access, const site *s, span where, ir_ref ok,
                  uint32_t bytes, ir_ref data);
/* Stores `data`, or loads if that is none. With no `ok` each word has a check of its own. */
ir_ref move_words(lowering *l, const ir_inst *access, site *s, ir_ref ok, uint32_t count,
                  ir_ref data);
ir_ref lower_access(lowering *l, ir_inst *access);
/* Joins the results of a choice's options. `so_far` is none for the first. */
ir_ref take_option(lowering *l, ir_ref is_chosen, ir_ref value, ir_ref so_far);

/* images/ */
ir_ref lower_texel_access(lowering *l, const ir_inst *access);
ir_ref lower_sample(lowering *l, const ir_inst *inst);

/* stages/. The last two take a STAGE_INPUT, and for pixels a use of a parameter too. */
uint32_t needed_vertex_words(const lowering *l, uint32_t target); /* a bit for each */
uint32_t needed_pixel_words(const lowering *l, uint32_t target);
void lower_vertex_export(lowering *l, uint32_t target, ir_ref words[4]);
void lower_pixel_export(lowering *l, uint32_t target, ir_ref words[4]);
void open_vertex_outputs(lowering *l);
void open_pixel_outputs(lowering *l);
void survey_pixel_inputs(lowering *l, const word_list *inputs,
                         const bool *live); /* or all, if NULL */
ir_ref lower_vertex_input(lowering *l, const ir_inst *inst);
ir_ref lower_pixel_input(lowering *l, const ir_inst *inst);

/* texel_buffers.c. The second stores four channels, or loads them if `data` is none. */
bool is_texel_buffer(const lowering *l, const site *s);
ir_ref move_texel(lowering *l, const ir_inst *access, const site *s, ir_ref ok, ir_ref data);

/* uniform_buffers.c. The first says whether the site's new memory becomes one. */
bool claim_uniform_buffer(lowering *l, const site *s, const spirv_memory *memory);
ir_ref read_uniform_buffer(lowering *l, slot place, uint32_t words);

/* elements.c. Returns false if the element's channels must be reached one by one. */
bool move_element(lowering *l, const ir_inst *access, site *s, uint32_t format, uint32_t selects,
                  ir_ref *loaded);

/* formatted.c */
ir_ref lower_formatted(lowering *l, const ir_inst *access, site *s);

/* Whether it is a load that would not give 0 for the zeros that the host reads out of range. */
bool format_needs_own_check(const lowering *l, const ir_inst *access, const site *s);

#endif
