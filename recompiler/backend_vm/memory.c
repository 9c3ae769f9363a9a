/* READ, WRITE and MODIFY. Nearly every access lies in the window that the one before it used. The
 * others ask the caller where their bytes are, and those that nothing holds are zeros. */
#include <string.h>

#include "recompiler/backend_vm/lane_math.h"
#include "recompiler/backend_vm/machine.h"
#include "recompiler/ir/ir.h"
#include "recompiler/support/bits.h"

enum { MAX_WORDS = 4 };

/* Where each lane finds its word of an operand. */
typedef struct source {
    const uint32_t *words;
    uint32_t lane_mask;
} source;

typedef struct access {
    vm_machine *m;
    vm_view *view;
    vm_window *window;
    source index[2];
    const uint32_t *data; /* the places after those */
    uint64_t lanes;
    uint32_t size; /* in bytes */
    bool writes;
    bool is_far;
    bool is_in_guest;
    size_t lane_stride; /* of private memory */
} access;

static source source_at(char *frame, uint32_t place)
{
    return (source){vm_slot(frame, place), place & VM_VARIES ? VM_MAX_LANES - 1 : 0};
}

static ALWAYS_INLINED uint32_t word_in(source from, uint32_t lane)
{
    return from.words[lane & from.lane_mask];
}

static ALWAYS_INLINED access open_access(vm_machine *m, const vm_wave *w, const uint32_t *inst,
                                         uint32_t words, bool writes)
{
    const vm_memory *memory = &m->kernel->memories[inst[VM_IMM]];
    const uint32_t *operands = inst + VM_FIRST_PLACE + vm_result_count(inst);
    uint32_t narrow = vm_flags(inst) & (VM_ACCESS_BYTE | VM_ACCESS_SHORT);
    bool is_far = vm_flags(inst) & VM_ACCESS_FAR;
    access a = {
        .m = m,
        .view = &m->views[inst[VM_IMM]],
        .window = &m->views[inst[VM_IMM]].windows[writes],
        .index = {source_at(w->frame, operands[1]), source_at(w->frame, operands[1 + is_far])},
        .data = operands + 2 + is_far,
        .lanes = vm_lanes_where(m, w->frame, operands[0]) & w->running.lanes,
        .size = narrow ? narrow : 4 * words,
        .writes = writes,
        .is_far = is_far,
        .is_in_guest = memory->kind <= VM_MEMORY_GUEST};
    if (memory->kind == VM_MEMORY_PRIVATE) {
        *a.window = (vm_window){w->private_memory + memory->offset, 0, memory->bytes};
        a.lane_stride = m->kernel->private_bytes;
    }
    return a;
}

static ALWAYS_INLINED uint64_t offset_of(const access *a, uint32_t lane, uint32_t size)
{
    uint64_t low = word_in(a->index[0], lane);
    return a->is_far ? low | (uint64_t)word_in(a->index[1], lane) << 32 : low * size;
}

static ALWAYS_INLINED bool window_holds(const vm_window *window, uint64_t offset, uint64_t size)
{
    return offset >= window->start && offset + size <= window->start + window->size;
}

static const vm_window *find_mapping(vm_machine *m, uint64_t address, bool writes)
{
    vm_window *recent = m->mappings[writes];
    for (uint32_t i = 0; i < min_u32(m->mapping_count[writes], VM_RECENT_MAPPINGS); i++)
        if (address - recent[i].start < recent[i].size)
            return &recent[i];
    gcnspv_range range = {0, 0};
    uint32_t flags = GCNSPV_ACCESS_READ | (writes ? GCNSPV_ACCESS_WRITE : 0);
    char *host = m->map(m->map_user, address, flags, &range);
    if (!host || address < range.address || address - range.address >= range.size)
        return NULL;
    recent += m->mapping_count[writes]++ % VM_RECENT_MAPPINGS;
    *recent = (vm_window){host, range.address, range.size};
    return recent;
}

/* Moves the window to the byte at the offset. Returns false if there is no such byte. */
static bool move_window(const access *a, uint64_t offset)
{
    const gcnspv_range *guest = &a->view->guest;
    if (window_holds(a->window, offset, 1))
        return true;
    const vm_window *mapping = a->is_in_guest && offset < guest->size
                                   ? find_mapping(a->m, guest->address + offset, a->writes)
                                   : NULL;
    if (!mapping)
        return false;
    uint64_t skipped = mapping->start < guest->address ? guest->address - mapping->start : 0;
    uint64_t start = mapping->start + skipped - guest->address;
    uint64_t size = mapping->size - skipped;
    *a->window = (vm_window){mapping->host + skipped, start,
                             size < guest->size - start ? size : guest->size - start};
    return true;
}

static ALWAYS_INLINED char *place_in_window(const access *a, uint64_t offset, uint32_t lane)
{
    return a->window->host + (offset - a->window->start) + lane * a->lane_stride;
}

static ALWAYS_INLINED bool note_write(const access *a, uint64_t offset, uint32_t size)
{
    uint64_t address = a->view->guest.address + offset;
    bool is_noted = true;
    if (a->is_in_guest && address % 16 + size <= 16)
        is_noted = written_add(&a->m->written, address, size);
    else if (a->is_in_guest)
        for (uint32_t i = 0; i < size && is_noted; i++)
            is_noted = written_add(&a->m->written, address + i, 1);
    if (!is_noted)
        a->m->is_out_of_memory = true;
    return is_noted;
}

/* An element may lie in two mappings, or have only some of its bytes mapped. */
NOT_INLINED static void move_bytes(const access *a, uint64_t offset, uint32_t lane, void *element,
                                   bool writes)
{
    char *bytes = element;
    if (!writes)
        memset(bytes, 0, a->size);
    for (uint32_t i = 0; i < a->size; i++) {
        if (!move_window(a, offset + i))
            continue;
        char *place = place_in_window(a, offset + i, lane);
        if (!writes)
            bytes[i] = *place;
        else if (note_write(a, offset + i, 1))
            *place = bytes[i];
    }
}

/* Whether the window holds all of the element, once it has moved there if it must. */
static ALWAYS_INLINED bool reach(const access *a, uint64_t offset, uint32_t size)
{
    return window_holds(a->window, offset, size) ||
           (move_window(a, offset) && window_holds(a->window, offset, size));
}

static ALWAYS_INLINED void read_element(const access *a, uint32_t lane, uint32_t *element,
                                        uint32_t size)
{
    uint64_t offset = offset_of(a, lane, size);
    if (reach(a, offset, size))
        memcpy(element, place_in_window(a, offset, lane), size);
    else
        move_bytes(a, offset, lane, element, false);
}

/* The usual read: every lane's index is in range, so no lane needs a test. */
static ALWAYS_INLINED bool gather(const access *a, uint32_t *const *results, uint32_t words)
{
    uint32_t lanes = a->m->kernel->code.lanes;
    const uint32_t *indices = a->index[0].words;
    if (a->is_far || !a->index[0].lane_mask || a->window->start ||
        ((uint64_t)a->m->loops->largest(indices, lanes) + 1) * 4 * words > a->window->size)
        return false;
    const char *host = a->window->host;
    size_t stride = a->lane_stride;
    for (size_t lane = 0; lane < lanes; lane++, host += stride) {
        uint32_t element[MAX_WORDS];
        memcpy(element, host + (size_t)indices[lane] * 4 * words, 4 * words);
        for (uint32_t i = 0; i < words; i++)
            results[i][lane] = element[i];
    }
    return true;
}

static ALWAYS_INLINED void read_words(vm_machine *m, const vm_wave *w, const uint32_t *inst,
                                      uint32_t words)
{
    access a = open_access(m, w, inst, words, false);
    uint32_t *results[MAX_WORDS];
    for (uint32_t i = 0; i < words; i++)
        results[i] = vm_slot(w->frame, inst[VM_FIRST_PLACE + i]);
    if (!(inst[VM_FIRST_PLACE] & VM_VARIES)) {
        uint32_t element[MAX_WORDS] = {0};
        if (a.lanes)
            read_element(&a, 0, element, 4 * words);
        for (uint32_t i = 0; i < words; i++)
            vm_set_uniform(results[i], element[i]);
        return;
    }
    if (a.lanes == w->running.lanes && gather(&a, results, words))
        return;
    for (uint64_t rest = w->running.lanes; rest; rest &= rest - 1) {
        uint32_t lane = lowest_bit(rest);
        uint32_t element[MAX_WORDS] = {0};
        if (a.lanes >> lane & 1)
            read_element(&a, lane, element, 4 * words);
        for (uint32_t i = 0; i < words; i++)
            results[i][lane] = element[i];
    }
}

/* Lowering reads only whole words. */
void vm_read(vm_machine *m, const vm_wave *w, const uint32_t *inst)
{
    switch (vm_result_count(inst)) {
    case 1: read_words(m, w, inst, 1); break;
    case 2: read_words(m, w, inst, 2); break;
    case 3: read_words(m, w, inst, 3); break;
    default: read_words(m, w, inst, 4); break;
    }
}

/* A byte or a short is the start of its word, since hosts are little-endian as the guest is. */
static ALWAYS_INLINED void write_elements(const access *a, char *frame, uint32_t size)
{
    uint32_t words = (size + 3) / 4;
    source data[MAX_WORDS];
    for (uint32_t i = 0; i < words; i++)
        data[i] = source_at(frame, a->data[i]);
    for (uint64_t rest = a->lanes; rest; rest &= rest - 1) {
        uint32_t lane = lowest_bit(rest);
        uint32_t element[MAX_WORDS];
        for (uint32_t i = 0; i < words; i++)
            element[i] = word_in(data[i], lane);
        uint64_t offset = offset_of(a, lane, size);
        if (!reach(a, offset, size))
            move_bytes(a, offset, lane, element, true);
        else if (note_write(a, offset, size))
            memcpy(place_in_window(a, offset, lane), element, size);
    }
}

void vm_write(vm_machine *m, const vm_wave *w, const uint32_t *inst)
{
    uint32_t words = vm_length(inst) - VM_FIRST_PLACE - (vm_flags(inst) & VM_ACCESS_FAR ? 3 : 2);
    access a = open_access(m, w, inst, words, true);
    switch (a.size) {
    case 1: write_elements(&a, w->frame, 1); break;
    case 2: write_elements(&a, w->frame, 2); break;
    case 4: write_elements(&a, w->frame, 4); break;
    case 8: write_elements(&a, w->frame, 8); break;
    case 12: write_elements(&a, w->frame, 12); break;
    default: write_elements(&a, w->frame, 16); break;
    }
}

static uint64_t number_in(char *frame, const uint32_t *places, uint32_t words, uint32_t lane)
{
    uint64_t high = words == 2 ? word_in(source_at(frame, places[1]), lane) : 0;
    return word_in(source_at(frame, places[0]), lane) | high << 32;
}

/* Lowering stores part of a word as a MASK_OR, which has then not written the rest. */
static bool note_update(const access *a, uint64_t offset, const vm_update *update)
{
    if (update->kind != IR_ATOMIC_MASK_OR)
        return note_write(a, offset, a->size);
    bool is_noted = true;
    for (uint32_t i = 0; i < a->size && is_noted; i++)
        if ((update->data | update->second) >> 8 * i & 0xff)
            is_noted = note_write(a, offset + i, 1);
    return is_noted;
}

static uint64_t modify_element(const access *a, uint32_t lane, const vm_update *update, bool is_own)
{
    uint64_t offset = offset_of(a, lane, a->size);
    uint64_t old = 0;
    if (!reach(a, offset, a->size)) {
        move_bytes(a, offset, lane, &old, false);
        uint64_t updated = vm_updated(update, old);
        move_bytes(a, offset, lane, &updated, true);
        return old;
    }
    char *place = place_in_window(a, offset, lane);
    if (!note_update(a, offset, update))
        return 0;
    if (!is_own && (uintptr_t)place % a->size == 0)
        return vm_update_shared(update, place);
    memcpy(&old, place, a->size);
    uint64_t updated = vm_updated(update, old);
    memcpy(place, &updated, a->size);
    return old;
}

void vm_modify(vm_machine *m, const vm_wave *w, const uint32_t *inst)
{
    uint32_t words = vm_result_count(inst);
    access a = open_access(m, w, inst, words, true);
    bool is_own = m->kernel->memories[inst[VM_IMM]].kind >= VM_MEMORY_SHARED;
    const shader_info *shader = m->kernel->shader;
    vm_update update = {.kind = vm_flags(inst) >> VM_ATOMIC_SHIFT,
                        .size = a.size,
                        .flushes_inputs = !shader->keeps_input_denormals[words - 1],
                        .flushes_outputs = !shader->keeps_output_denormals[words - 1]};
    for (uint64_t rest = w->running.lanes; rest; rest &= rest - 1) {
        uint32_t lane = lowest_bit(rest);
        uint64_t old = 0;
        if (a.lanes >> lane & 1) {
            update.data = number_in(w->frame, a.data, words, lane);
            update.second = number_in(w->frame, a.data + words, words, lane);
            old = modify_element(&a, lane, &update, is_own);
        }
        for (uint32_t i = 0; i < words; i++, old >>= 32)
            vm_slot(w->frame, inst[VM_FIRST_PLACE + i])[lane] = (uint32_t)old;
    }
}
