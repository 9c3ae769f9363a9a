/* Nearly every plan only copies, and reads all that it asks for. That has a loop of its own. Any
 * other instruction, and all of them once a read has failed, take the careful way. */
#include "recompiler/backend_vm/one_lane.h"

#include "recompiler/backend_vm/lane_math.h"

/* Scalar loads ignore a pointer's lowest two bits, and every address its highest 16. */
#define ADDRESS_BITS 0xffffffffffffu

void vm_prepare_one_lane(vm_one_lane *m, const vm_code *code)
{
    m->entry = vm_entry(code);
    memset(m->frame, 0, sizeof(*m->frame) * m->frame_words);
    memcpy(m->frame + VM_PLAN_INPUTS, code->words, 4 * (size_t)(m->entry - code->words));
    m->ranges_end = m->ranges;
}

ALWAYS_INLINE uint32_t *word_at(uint32_t *frame, uint32_t place)
{
    return (uint32_t *)(void *)((char *)frame + place);
}

ALWAYS_INLINE uint64_t address_of(uint32_t *frame, const uint32_t *pointer, uint64_t offset)
{
    uint64_t high = *word_at(frame, pointer[1]);
    return (((*word_at(frame, pointer[0]) & ~3u) | high << 32) + offset) & ADDRESS_BITS;
}

/* clang-format off */
#define CASE(name, result) case VM_OP_##name: return (result);
/* clang-format on */
#define NARROW(name, operands, result) CASE(name, (uint32_t)(result))
#define WIDE(name, results, operands, result) CASE(name, result)

static uint64_t calculate(vm_op op, const uint32_t words[4])
{
    uint32_t a = words[0], b = words[1], c = words[2], d = words[3];
    uint64_t x = a | (uint64_t)b << 32, y = c | (uint64_t)d << 32;
    switch (op) {
#include "recompiler/backend_vm/integer_ops.def"
    default: return 0;
    }
}

static bool is_unreadable(const vm_one_lane *m, uint32_t place)
{
    return m->has_failed && m->unreadable[place / 4];
}

static void set_word(vm_one_lane *m, uint32_t place, uint32_t word, bool unreadable)
{
    m->frame[place / 4] = word;
    m->unreadable[place / 4] = unreadable;
}

static bool any_is_unreadable(const vm_one_lane *m, const uint32_t *places, uint32_t count)
{
    for (uint32_t i = 0; m->has_failed && i < count; i++)
        if (m->unreadable[places[i] / 4])
            return true;
    return false;
}

/* What a select passes over doesn't count. The last two of its operands are the sides. */
static bool result_is_unreadable(const vm_one_lane *m, vm_op op, const uint32_t *places,
                                 const uint32_t *words)
{
    uint32_t count = vm_ops[op].operands;
    if (op != VM_OP_SELECT && (op < VM_OP_IEQ_SELECT || op > VM_OP_SLT_SELECT))
        return any_is_unreadable(m, places, count);
    uint32_t probe[4] = {words[0], words[1]};
    probe[count - 2] = 1;
    probe[count - 1] = 0;
    return any_is_unreadable(m, places, count - 2) ||
           is_unreadable(m, places[calculate(op, probe) ? count - 2 : count - 1]);
}

static void run_arithmetic(vm_one_lane *m, const uint32_t *inst)
{
    vm_op op = vm_op_of(inst);
    const uint32_t *operands = inst + VM_FIRST_PLACE + vm_ops[op].results;
    uint32_t words[4] = {0};
    for (uint32_t i = 0; i < vm_ops[op].operands; i++)
        words[i] = m->frame[operands[i] / 4];
    bool unreadable = m->has_failed && result_is_unreadable(m, op, operands, words);
    uint64_t result = calculate(op, words);
    for (uint32_t i = 0; i < vm_ops[op].results; i++)
        set_word(m, inst[VM_FIRST_PLACE + i], (uint32_t)(result >> 32 * i), unreadable);
}

/* The words of a read. Those past `count` are 0. */
typedef struct fetched {
    uint32_t count;
    uint32_t words[VM_MAX_RUN];
    bool unreadable[VM_MAX_RUN];
} fetched;

/* Only the words that something depends on must be there. */
static void read_each_word(vm_one_lane *m, gcnspv_read_fn read, void *user, uint64_t address,
                           fetched *out)
{
    if (!m->has_failed)
        memset(m->unreadable, 0, m->frame_words);
    m->has_failed = true;
    for (uint32_t i = 0; i < out->count; i++)
        out->unreadable[i] = !read(user, (address + 4 * i) & ADDRESS_BITS, &out->words[i], 4);
}

static void run_fetch(vm_one_lane *m, const uint32_t *inst, gcnspv_read_fn read, void *user)
{
    bool is_run = vm_op_of(inst) == VM_OP_FETCH_RUN;
    uint32_t count = is_run ? vm_flags(inst) : vm_result_count(inst);
    const uint32_t *operands = inst + VM_FIRST_PLACE + vm_result_count(inst);
    uint32_t limit = m->frame[operands[0] / 4];
    uint64_t offset = is_run
                          ? inst[VM_IMM]
                          : (uint64_t)(m->frame[operands[3] / 4] & ~3u) + m->frame[operands[4] / 4];
    uint64_t address = address_of(m->frame, operands + 1, offset);
    bool is_lost = any_is_unreadable(m, operands, is_run ? 3 : 5);

    fetched got;
    got.count = is_lost ? 0 : limit < count ? limit : count;
    memset(got.unreadable, is_lost, count);
    if (got.count) {
        *m->ranges_end++ = (gcnspv_range){address, 4 * got.count};
        if (!read(user, address, got.words, 4 * got.count))
            read_each_word(m, read, user, address, &got);
    }
    for (uint32_t i = 0; i < count; i++)
        set_word(m, is_run ? inst[VM_FIRST_PLACE] + 4 * i : inst[VM_FIRST_PLACE + i],
                 i < got.count && !got.unreadable[i] ? got.words[i] : 0, got.unreadable[i]);
}

static void run_moves(vm_one_lane *m, const uint32_t *inst)
{
    const uint32_t *places = inst + VM_FIRST_PLACE;
    bool is_run = vm_op_of(inst) == VM_OP_COPY;
    uint32_t count = is_run ? vm_flags(inst) : vm_length(inst) - VM_FIRST_PLACE - 1;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t source = is_run ? places[1] + 4 * i : places[1 + i];
        set_word(m, places[0] + 4 * i, m->frame[source / 4], is_unreadable(m, source));
    }
}

/* Returns the next instruction that the quick loop may run. */
NOT_INLINED static const uint32_t *run_carefully(vm_one_lane *m, const uint32_t *inst,
                                                 gcnspv_read_fn read, void *user)
{
    do {
        if (vm_op_of(inst) < VM_ARITHMETIC_COUNT)
            run_arithmetic(m, inst);
        else if (vm_op_of(inst) <= VM_OP_FETCH_RUN)
            run_fetch(m, inst, read, user);
        else
            run_moves(m, inst);
        inst += vm_length(inst);
    } while (m->has_failed && vm_op_of(inst) != VM_OP_END);
    return inst;
}

ALWAYS_INLINE bool fetch_run(vm_one_lane *m, const uint32_t *inst, gcnspv_read_fn read, void *user)
{
    const uint32_t *places = inst + VM_FIRST_PLACE;
    uint32_t *outputs = word_at(m->frame, places[0]);
    size_t size = 4 * vm_flags(inst);
    if (!*word_at(m->frame, places[1])) {
        memset(outputs, 0, size);
        return true;
    }
    uint64_t address = address_of(m->frame, places + 2, inst[VM_IMM]);
    *m->ranges_end++ = (gcnspv_range){address, size};
    if (read(user, address, outputs, size))
        return true;
    m->ranges_end--;
    return false;
}

ALWAYS_INLINE void gather(uint32_t *frame, const uint32_t *inst, const uint32_t *end)
{
    uint32_t *output = word_at(frame, inst[VM_FIRST_PLACE]);
    for (const uint32_t *source = inst + VM_FIRST_PLACE + 1; source != end; source++)
        *output++ = *word_at(frame, *source);
}

void vm_run_one_lane(vm_one_lane *m, gcnspv_read_fn read, void *read_user)
{
    enum { FETCH_RUN_LENGTH = VM_FIRST_PLACE + 4 };
    m->has_failed = false;
    m->ranges_end = m->ranges;
    for (const uint32_t *inst = m->entry;;) {
        vm_op op = vm_op_of(inst);
        if (op == VM_OP_FETCH_RUN && fetch_run(m, inst, read, read_user)) {
            inst += FETCH_RUN_LENGTH;
        } else if (op == VM_OP_END) {
            return;
        } else if (op == VM_OP_GATHER || op == VM_OP_MOVE) {
            gather(m->frame, inst, inst + vm_length(inst));
            inst += vm_length(inst);
        } else if (op == VM_OP_COPY) {
            memcpy(word_at(m->frame, inst[VM_FIRST_PLACE]),
                   word_at(m->frame, inst[VM_FIRST_PLACE + 1]), 4 * vm_flags(inst));
            inst += vm_length(inst);
        } else {
            inst = run_carefully(m, inst, read, read_user);
        }
    }
}
