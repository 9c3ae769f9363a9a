/* All of the one-lane VM that is not inlined: its setup, its arithmetic, and the careful way. */
#include "recompiler/backend_vm/one_lane.h"

#include "recompiler/backend_vm/lane_math.h"

static bool needs_a_draw(const uint32_t *inst)
{
    if (vm_op_of(inst) >= VM_ARITHMETIC_COUNT && vm_op_of(inst) != VM_OP_GATHER)
        return true;
    for (uint32_t i = VM_FIRST_PLACE + vm_result_count(inst); i < vm_length(inst); i++)
        if (inst[i] / 4 < VM_INPUT_CODE_ADDRESS)
            return true;
    return false;
}

/* Outputs keep what the setup gave them, but registers are used again. */
static bool sets_own_registers(const vm_one_lane *m, uint32_t first_register)
{
    bool *is_set = memset(m->unreadable, false, m->frame_words);
    for (const uint32_t *inst = m->entry; vm_op_of(inst) != VM_OP_END; inst += vm_length(inst)) {
        uint32_t first_operand = VM_FIRST_PLACE + vm_result_count(inst);
        for (uint32_t i = first_operand; i < vm_length(inst); i++)
            if (inst[i] / 4 >= first_register && !is_set[inst[i] / 4])
                return false;
        for (uint32_t i = VM_FIRST_PLACE; i < first_operand; i++)
            is_set[inst[i] / 4] = true;
    }
    return true;
}

void vm_prepare_one_lane(vm_one_lane *m, const vm_code *code)
{
    m->entry = m->setup = vm_entry(code);
    memset(m->frame, 0, sizeof(*m->frame) * m->frame_words);
    memcpy(m->frame + VM_PLAN_INPUTS, code->words, 4 * (size_t)(m->entry - code->words));
    m->ranges_end = m->ranges;
    while (!needs_a_draw(m->entry))
        m->entry += vm_length(m->entry);
    if (m->entry != m->setup &&
        !sets_own_registers(m, m->frame_words - code->slots[false][VM_REGISTER]))
        m->entry = m->setup;
}

void vm_run_setup(vm_one_lane *m)
{
    for (const uint32_t *inst = m->setup; inst != m->entry;)
        inst = (vm_op_of(inst) == VM_OP_GATHER ? vm_gather : vm_run_arithmetic)(m->frame, inst);
}

static ALWAYS_INLINED uint32_t operand(uint32_t *frame, const uint32_t *places, uint32_t index,
                                       size_t count)
{
    return index < count ? *vm_word_at(frame, places[index]) : 0;
}

#define CASE(name, results, count, result)                                                   \
    case VM_OP_##name: {                                                                     \
        const uint32_t *places = inst + VM_FIRST_PLACE + (results);                          \
        uint32_t a = operand(frame, places, 0, count), b = operand(frame, places, 1, count); \
        uint32_t c = operand(frame, places, 2, count), d = operand(frame, places, 3, count); \
        uint64_t x = a | (uint64_t)b << 32, y = c | (uint64_t)d << 32;                       \
        (void)x, (void)y;                                                                    \
        uint64_t whole = (result);                                                           \
        if ((results) == 2)                                                                  \
            *vm_word_at(frame, inst[VM_FIRST_PLACE + 1]) = (uint32_t)(whole >> 32);          \
        *vm_word_at(frame, inst[VM_FIRST_PLACE]) = (uint32_t)whole;                          \
        return places + (count);                                                             \
    }
#define NARROW(name, operands, result) CASE(name, 1, operands, (uint32_t)(result))
#define WIDE(name, results, operands, result) CASE(name, results, (size_t)2 * (operands), result)

const uint32_t *vm_run_arithmetic(uint32_t *frame, const uint32_t *inst)
{
    switch (vm_op_of(inst)) {
#include "recompiler/backend_vm/integer_ops.def"
    default: return inst + vm_length(inst);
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

/* What a select passes over doesn't count. The last two of its operands are the sides, and it is
 * asked which it takes by a run with 1 and 0 for them. */
static bool result_is_unreadable(const vm_one_lane *m, const uint32_t *inst)
{
    vm_op op = vm_op_of(inst);
    uint32_t count = vm_ops[op].operands;
    const uint32_t *places = inst + VM_FIRST_PLACE + vm_ops[op].results;
    if (op != VM_OP_SELECT && (op < VM_OP_IEQ_SELECT || op > VM_OP_SLT_SELECT))
        return any_is_unreadable(m, places, count);
    const uint32_t probe[] = {inst[0], 0, 0, 0, 4, 8, 12};
    uint32_t frame[4] = {m->frame[places[0] / 4], m->frame[places[1] / 4]};
    frame[count - 2] = 1;
    frame[count - 1] = 0;
    vm_run_arithmetic(frame, probe);
    return any_is_unreadable(m, places, count - 2) ||
           is_unreadable(m, places[frame[0] ? count - 2 : count - 1]);
}

static void run_arithmetic(vm_one_lane *m, const uint32_t *inst)
{
    bool unreadable = result_is_unreadable(m, inst);
    vm_run_arithmetic(m->frame, inst);
    for (uint32_t i = 0; i < vm_result_count(inst); i++)
        m->unreadable[inst[VM_FIRST_PLACE + i] / 4] = unreadable;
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
        out->unreadable[i] = !read(user, (address + 4 * i) & VM_ADDRESS_BITS, &out->words[i], 4);
}

static void run_fetch(vm_one_lane *m, const uint32_t *inst, gcnspv_read_fn read, void *user)
{
    bool is_run = vm_op_of(inst) != VM_OP_FETCH;
    uint32_t count = is_run ? vm_flags(inst) : vm_result_count(inst);
    const uint32_t *operands = inst + VM_FIRST_PLACE + vm_result_count(inst);
    uint32_t limit = m->frame[operands[0] / 4];
    uint64_t offset = is_run
                          ? inst[VM_IMM]
                          : (uint64_t)(m->frame[operands[3] / 4] & ~3u) + m->frame[operands[4] / 4];
    uint64_t address = (vm_pointer_at(m->frame, operands + 1) + offset) & VM_ADDRESS_BITS;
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

const uint32_t *vm_run_carefully(vm_one_lane *m, const uint32_t *inst,
                                 const gcnspv_resolve_info *reader)
{
    do {
        if (vm_op_of(inst) < VM_ARITHMETIC_COUNT)
            run_arithmetic(m, inst);
        else if (vm_is_fetch(vm_op_of(inst)))
            run_fetch(m, inst, reader->read, reader->read_user);
        else
            run_moves(m, inst);
        inst += vm_length(inst);
    } while (m->has_failed && vm_op_of(inst) != VM_OP_END);
    return inst;
}
