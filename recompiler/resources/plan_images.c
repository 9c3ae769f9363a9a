/* Routes each T# and S#. Unlike a V#, one that only the GPU knows has no page table to fall back
 * on, so it must be a choice among known ones or an entry of a table. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/guest_image.h"
#include "recompiler/resources/planner.h"
#include "recompiler/resources/progression.h"
#include "recompiler/support/bits.h"

enum { MAX_TERMS = 8, SAMPLER_WORDS = 4, IMAGE_WORDS = 8 };

/* How far below 0 an index may go when a constant is added to it, as in images[i + 1]. */
enum { ENTRIES_BEFORE = 4 };

/* Where a word was loaded from: known memory, and an offset that the GPU computes. */
typedef struct table_place {
    base_words table; /* steps: a pointer or a V#'s first words, and an offset */
    bool in_buffer;
    ir_ref variable;
    ir_ref reader; /* none, or what takes the variable from one lane */
    ir_ref start;  /* none, or the known first value of a variable that steps through a loop */
    uint32_t constant;
} table_place;

static const ir_inst *inst_at(const planner *p, ir_ref ref)
{
    return ir_at(p->fn, ir_skip_copies(p->fn, ref));
}

/* The known first value of a pointer or an offset that a loop steps forward, unless the steps can
 * be counted from 0. */
static ir_ref known_start(planner *p, ir_ref value)
{
    ir_ref step = IR_NONE;
    ir_ref start = induction_start(p->fn, ir_skip_copies(p->fn, value), &step);
    if (!start || !slice_step(&p->slice, start) || !ir_is_const(p->fn, step))
        return IR_NONE;
    uint32_t stride = ir_at(p->fn, step)->arg[0];
    return stride <= INT32_MAX && find_progression(&p->masks, value).stride != stride ? start
                                                                                      : IR_NONE;
}

static bool take_variable(planner *p, ir_ref value, ir_ref *known, table_place *place)
{
    if (place->variable)
        return false;
    place->variable = value;
    place->start = known_start(p, value);
    if (place->start)
        *known = ir_add(&p->slice.steps, *known, slice_step(&p->slice, place->start));
    return true;
}

/* Splits a sum into what the CPU knows and one term that it doesn't. An offset's last constant
 * stays in that term, which may be negative without it. */
static bool add_terms(planner *p, ir_ref sum, ir_ref *known, table_place *place)
{
    for (uint32_t i = 0; sum && i < MAX_TERMS; i++) {
        sum = ir_skip_copies(p->fn, sum);
        const ir_inst *inst = ir_at(p->fn, sum);
        if (ir_reads_one_lane(inst) && !place->reader && !place->variable) {
            place->reader = sum;
            sum = value_that_is_read(&p->masks, inst);
            continue;
        }
        bool is_sum = inst->op == IR_OP_IADD && !slice_step(&p->slice, sum);
        uint32_t side = is_sum && slice_step(&p->slice, inst->arg[1]);
        ir_ref step = slice_step(&p->slice, is_sum ? inst->arg[side] : sum);
        bool ends_in_constant = side && ir_is_const(p->fn, inst->arg[1]) &&
                                known == &place->table.word[2] && !known_start(p, inst->arg[0]);
        if (!step || ends_in_constant)
            return take_variable(p, sum, known, place);
        *known = ir_add(&p->slice.steps, *known, step);
        sum = is_sum ? inst->arg[1 - side] : IR_NONE;
    }
    return !sum;
}

static bool is_carry_or_sign(const planner *p, const ir_inst *term)
{
    return term->max <= 1 || (term->op == IR_OP_SAR && inst_at(p, term->arg[1])->max == 31) ||
           term->op == IR_OP_UMUL_HIGH || term->op == IR_OP_SMUL_HIGH || term->op == IR_OP_HIGH ||
           term->op == IR_OP_SHR;
}

/* The known part of a pointer's high word, if the rest is what an offset below 4 GiB leaves there.
 */
static ir_ref known_high_word(planner *p, ir_ref high)
{
    ir_ref known = IR_ZERO;
    ir_ref terms[MAX_TERMS + 1] = {high};
    uint32_t count = 1;
    for (uint32_t visits = 0; count && visits < MAX_TERMS; visits++) {
        ir_ref ref = ir_skip_copies(p->fn, terms[--count]);
        const ir_inst *term = ir_at(p->fn, ref);
        ir_ref step = IR_NONE;
        ir_ref start = induction_start(p->fn, ref, &step);
        if (slice_step(&p->slice, ref)) {
            known = ir_add(&p->slice.steps, known, slice_step(&p->slice, ref));
        } else if (term->op == IR_OP_IADD || (start && !slice_step(&p->slice, step))) {
            terms[count++] = start ? start : term->arg[0];
            terms[count++] = start ? step : term->arg[1];
        } else if (ir_reads_one_lane(term)) {
            terms[count++] = value_that_is_read(&p->masks, term);
        } else if (!is_carry_or_sign(p, term)) {
            return IR_NONE;
        }
    }
    return count ? IR_NONE : known;
}

/* If nothing but constants is known of the low word, the variable holds the table's address. */
static bool locate_pointer(planner *p, ir_ref low, ir_ref high, table_place *place)
{
    ir_ref *table = place->table.word;
    table[1] = known_high_word(p, high);
    return table[1] && add_terms(p, low, &table[0], place) &&
           !ir_is_const(p->slice.steps.fn, table[0]);
}

/* Of addr64, either the V#'s base is the table's pointer, or it is zero and the lanes have that. */
static bool locate_wide(planner *p, const ir_inst *address, table_place *place)
{
    ir_builder *steps = &p->slice.steps;
    ir_ref *table = place->table.word;
    ir_ref buffer = slice_step(&p->slice, address->arg[0]);
    if (!buffer)
        return false;
    if (planner_has_no_base(p, buffer))
        return locate_pointer(p, address->arg[2], address->arg[1], place);
    table[0] = ir_extract(steps, buffer, 0);
    table[1] = ir_extract(steps, buffer, 1);
    return known_high_word(p, address->arg[1]) == IR_ZERO &&
           add_terms(p, address->arg[2], &table[2], place);
}

/* The known base of an address, or NULL. A pointer that waits in a VGPR is routed as a choice
 * between itself and what the other lanes hold, of which none may be read. */
static const candidate *sure_holder(planner *p, const ir_inst *address)
{
    uint32_t count = 0;
    const uint32_t *options = route_options(address, p->choices.items, &count);
    if (address_route_of(address) == ROUTE_RESOURCE)
        return &p->candidates.items[options[0]];
    if (address_route_of(address) != ROUTE_CHOICE || address->op != IR_OP_POINTER_ADDRESS)
        return NULL;
    const ir_inst *selector = inst_at(p, address->arg[0]);
    if (ir_reads_one_lane(selector))
        selector = inst_at(p, value_that_is_read(&p->masks, selector));
    if (count > 1 && selector->op != IR_OP_CONST)
        return NULL;
    return &p->candidates.items[options[count > 1 ? selector->arg[0] : 0]];
}

static bool locate_address(planner *p, const ir_inst *address, table_place *place)
{
    bool is_pointer = address->op == IR_OP_POINTER_ADDRESS;
    if ((!is_pointer && address->op != IR_OP_BUFFER_ADDRESS) ||
        !ir_is_const(p->fn, address->arg[3]))
        return false;
    *place = (table_place){.table = {{IR_ZERO, IR_ZERO, IR_ZERO}},
                           .in_buffer = !is_pointer,
                           .constant = ir_at(p->fn, address->arg[3])->arg[0]};
    ir_ref *table = place->table.word;
    const candidate *holder = sure_holder(p, address);
    if (holder && (is_pointer || !address->arg[1] || address->arg[1] == IR_ZERO)) {
        table[0] = planner_base_word(p, holder, 0);
        table[1] = planner_base_word(p, holder, 1);
        table[2] = is_pointer ? holder->steps.word[2] : IR_ZERO;
    } else if (address_route_of(address) == ROUTE_PAGES && is_pointer) {
        if (!locate_pointer(p, address->arg[0], address->arg[1], place))
            return false;
    } else if (address_route_of(address) == ROUTE_PAGES && address->flags & IR_ADDRESS_64) {
        return locate_wide(p, address, place);
    } else {
        return false;
    }
    return add_terms(p, address->arg[2], &table[2], place);
}

/* Gives the place of the descriptor's start, as this word has it. */
static bool locate_word(planner *p, const ir_inst *descriptor, uint32_t word, table_place *place)
{
    const ir_inst *load = ir_at(p->fn, ir_skip_copies(p->fn, descriptor->arg[word / 4]));
    uint32_t position = word % 4;
    ir_ref reader = IR_NONE;
    if (load->op == IR_OP_VECTOR) {
        ir_ref value = ir_skip_copies(p->fn, load->arg[position]);
        /* Each lane may load a descriptor of its own, of which the wave then takes one. */
        reader = ir_reads_one_lane(ir_at(p->fn, value)) ? value : IR_NONE;
        load = ir_at(p->fn, reader ? value_that_is_read(&p->masks, ir_at(p->fn, reader)) : value);
        position = load->op == IR_OP_EXTRACT ? load->imm : 0;
        load = load->op == IR_OP_EXTRACT ? ir_at(p->fn, ir_skip_copies(p->fn, load->arg[0])) : load;
    }
    if ((load->op != IR_OP_LOAD_INVARIANT && load->op != IR_OP_LOAD) || load->imm ||
        load->flags & (IR_ACCESS_BYTE | IR_ACCESS_SHORT))
        return false;
    ir_inst address = *ir_at(p->fn, load->arg[1]);
    for (uint32_t i = 0; load->op == IR_OP_LOAD && i < IR_MAX_OPERANDS; i++)
        address.arg[i] = value_in_lanes(&p->masks, address.arg[i], load->arg[0]);
    if (!locate_address(p, &address, place))
        return false;
    place->constant += 4 * (position - word);
    place->reader = place->reader ? place->reader : reader;
    /* A known address that passed through lanes is a table, of which only the model is used. */
    if (!place->variable && (place->reader || address_route_of(&address) != ROUTE_RESOURCE))
        place->variable = IR_ZERO;
    return place->variable;
}

/* A compiler may put a word's offset in the instruction, or add it to the variable. */
static uint32_t total_constant(const ir_function *fn, const table_place *place, ir_ref *variable)
{
    const ir_inst *sum = ir_at(fn, place->variable);
    bool has_constant =
        (sum->op == IR_OP_IADD || sum->op == IR_OP_OR) && ir_is_const(fn, sum->arg[1]);
    *variable = has_constant ? sum->arg[0] : place->variable;
    return place->constant + (has_constant ? ir_at(fn, sum->arg[1])->arg[0] : 0);
}

static bool read_same_lane(const ir_function *fn, ir_ref x, ir_ref y)
{
    return x == y || (x && y && ir_at(fn, x)->op == ir_at(fn, y)->op &&
                      ir_at(fn, x)->arg[1] == ir_at(fn, y)->arg[1]);
}

static bool same_place(const ir_function *fn, const table_place *x, const table_place *y)
{
    ir_ref variables[2];
    return total_constant(fn, x, &variables[0]) == total_constant(fn, y, &variables[1]) &&
           variables[0] == variables[1] && read_same_lane(fn, x->reader, y->reader) &&
           x->table.word[0] == y->table.word[0] && x->table.word[2] == y->table.word[2];
}

/* The offset from the table's model, as the shader has it where it loads the descriptor. */
static ir_ref insert_offset(planner *p, const table_place *place, uint32_t model, ir_ref descriptor)
{
    ir_function *fn = p->fn;
    ir_ref user = place->reader ? place->reader : descriptor;
    ir_inst added = {.op = place->start ? IR_OP_ISUB : IR_OP_IADD,
                     .type = IR_B32,
                     .origin = ir_at(fn, descriptor)->origin,
                     .arg = {place->variable, place->start}};
    if (!place->start)
        added.arg[1] = ir_add_leaf(
            p->space, fn, (ir_inst){.op = IR_OP_CONST, .type = IR_B32, .arg = {0 - model}});
    ir_ref offset = ir_insert_before(p->space, fn, user, added);
    if (!place->reader)
        return offset;
    added.op = ir_at(fn, user)->op;
    added.arg[0] = offset;
    added.arg[1] = ir_at(fn, user)->arg[1];
    return ir_insert_before(p->space, fn, user, added);
}

static progression progression_of(planner *p, const table_place *place)
{
    ir_ref step = IR_NONE;
    if (place->start && induction_start(p->fn, place->variable, &step))
        return (progression){.stride = ir_at(p->fn, step)->arg[0], .rises = true};
    progression offsets = find_progression(&p->masks, place->variable);
    /* A constant that passed through lanes names the model, so any stride will do. */
    if (!offsets.stride && offsets.constant <= INT32_MAX)
        return (progression){
            .constant = offsets.constant, .stride = 4 * IMAGE_WORDS, .rises = true};
    return offsets;
}

static bool route_by_table(planner *p, ir_ref ref, uint32_t word_count)
{
    /* Compilers clear an S#'s anisotropy and a T#'s compression, and the PS5's adds hints to an
     * S#'s last word. A host needs none of that done. */
    const ir_inst descriptor = *ir_at(p->fn, ref);
    bool is_image = descriptor.op == IR_OP_IMAGE;
    uint32_t editable = is_image ? 1 << 6 : p->shader->isa == GCNSPV_ISA_GFX1013 ? 1 | 1 << 3 : 1;
    table_place place;
    if (!locate_word(p, &descriptor, 1, &place))
        return false;
    for (uint32_t word = 0; word < word_count; word++) {
        table_place other;
        if (!(editable >> word & 1) &&
            (!locate_word(p, &descriptor, word, &other) || !same_place(p->fn, &place, &other)))
            return false;
    }
    const progression offsets = progression_of(p, &place);
    if (!offsets.stride)
        return false;
    /* Entries may overlap. A load ignores an offset's two low bits, so any word may start one. */
    uint32_t stride = offsets.stride % 4 ? 4 : offsets.stride;
    /* The constant is where an array lies among other descriptors, plus what its index adds. */
    uint32_t model =
        offsets.constant <= INT32_MAX ? offsets.constant : stride - 1 - ~offsets.constant % stride;
    model &= offsets.stride % 4 ? ~3u : ~0u;
    uint32_t before = model / stride;
    if (!offsets.rises && !before)
        return false;
    before = offsets.falls ? before : min_u32(before, offsets.is_signed ? ENTRIES_BEFORE : 0);
    ir_builder *steps = &p->slice.steps;
    place.table.word[2] =
        ir_binary_u32(steps, IR_OP_IADD, place.table.word[2], (model & ~3u) + place.constant);
    place.table.word[3] = ir_u32(steps, stride);
    uint32_t table =
        planner_candidate(p, is_image ? SOURCE_IMAGE_TABLE : SOURCE_SAMPLER_TABLE, &place.table);
    planned_resource *planned = &p->candidates.items[table].resource;
    planned->uses |= (slice_is_same_in_group(&p->slice, place.variable) ? 0 : USE_VARYING_ENTRY) |
                     (place.in_buffer ? USE_IN_BUFFER : 0) |
                     (word_count < IMAGE_WORDS ? USE_FOUR_WORDS : 0);
    planned->model_entry = max_u32(planned->model_entry, before);
    planner_set_route(p, ref, ROUTE_TABLE, table, insert_offset(p, &place, model, ref));
    return true;
}

static bool route_by_choice(planner *p, ir_ref ref, resource_source source, bool skips_stale)
{
    const ir_inst descriptor = *ir_at(p->fn, ref);
    choice_words values = {{IR_NONE}};
    for (uint32_t i = 0; i < (source == SOURCE_IMAGE ? IMAGE_WORDS : SAMPLER_WORDS); i++) {
        ir_ref half = ir_skip_copies(p->fn, descriptor.arg[i / 4]);
        const ir_inst *vector = ir_at(p->fn, half);
        if (vector->op == IR_OP_VECTOR)
            values.word[i] = ir_skip_copies(p->fn, vector->arg[i % 4]);
        else if (slice_step(&p->slice, half))
            values.word[i] = half;
        else
            return false;
    }
    uint32_t list = 0;
    ir_ref selector = plan_choice(p, source, &values, skips_stale, &list);
    if (!selector)
        return false;
    planner_set_route(p, ref, ROUTE_CHOICE, list, selector);
    for (uint32_t i = 1; skips_stale && i <= p->choices.items[list]; i++)
        p->candidates.items[p->choices.items[list + i]].resource.uses |= USE_AMONG_STALE;
    return true;
}

void plan_image_route(planner *p, ir_ref ref)
{
    const ir_inst *descriptor = ir_at(p->fn, ref);
    bool is_image = descriptor->op == IR_OP_IMAGE;
    resource_source source = is_image ? SOURCE_IMAGE : SOURCE_SAMPLER;
    base_words values = {
        {descriptor->arg[0], is_image ? descriptor->arg[1] : IR_ZERO, IR_ZERO, IR_ZERO}};
    base_words steps;
    const ir_inst *rest = ir_at(p->fn, values.word[1]);
    bool is_short = !is_image || (rest->op == IR_OP_VECTOR && rest->arg[0] == IR_ZERO &&
                                  rest->arg[1] == IR_ZERO && rest->arg[3] == IR_ZERO);
    if (planner_find_steps(p, &values, &steps))
        planner_set_route(p, ref, ROUTE_RESOURCE, planner_candidate(p, source, &steps), IR_NONE);
    else if (!route_by_choice(p, ref, source, false) &&
             !route_by_table(p, ref, is_short ? SAMPLER_WORDS : IMAGE_WORDS))
        route_by_choice(p, ref, source, true);
}

static void note_descriptor(planner *p, const ir_inst *user, ir_ref ref, uint32_t access,
                            uint32_t uses)
{
    const ir_inst *descriptor = ir_at(p->fn, ref);
    address_route route = address_route_of(descriptor);
    if (route == ROUTE_PAGES)
        workspace_fail(p->space, GCNSPV_ERROR_UNSUPPORTED, user->origin,
                       "the %s is made on the GPU, and is neither one of a few known ones nor an "
                       "entry of a table",
                       descriptor->op == IR_OP_IMAGE ? "T#" : "S#");
    uint32_t count = 0;
    const uint32_t *options = route_options(descriptor, p->choices.items, &count);
    for (uint32_t i = 0; i < count; i++) {
        planned_resource *resource = planner_use(p, options[i]);
        resource->access |= access;
        resource->uses |= uses;
    }
}

void plan_image_use(planner *p, const ir_inst *user, uint32_t access)
{
    p->plan->has_images = true;
    if (ir_has(user, IR_MEMORY)) {
        const ir_inst *address = ir_at(p->fn, user->arg[1]);
        uint32_t uses = USE_TEXELS | (address->imm & IMAGE_LOD ? USE_LEVELS : 0) |
                        (address->imm & IMAGE_PACKED ? USE_OWN_FORMAT : 0) |
                        (user->type == IR_B64 ? USE_ATOMIC_64 : 0) |
                        (user->flags & IR_ACCESS_COHERENT ? USE_ORDER : 0);
        p->plan->uses |= uses & USE_ORDER;
        note_descriptor(p, user, address->arg[0], access | GCNSPV_ACCESS_FORMATTED, uses);
        return;
    }
    uint32_t uses =
        USE_SAMPLES |
        (user->imm & (IMAGE_GATHERS | IMAGE_OFFSET | IMAGE_COMPARE) ? USE_CHOSEN_LEVELS : 0);
    access = GCNSPV_ACCESS_READ | (user->imm & IMAGE_COMPARE ? GCNSPV_ACCESS_DEPTH_COMPARE : 0);
    note_descriptor(p, user, user->arg[0], access | GCNSPV_ACCESS_FORMATTED, uses);
    note_descriptor(p, user, user->arg[1], access, uses);
}
