#include "recompiler/lift/fetch.h"

#include "recompiler/support/bits.h"

enum { MAX_FETCH_WORDS = 16384, ADDRESS_BITS = 48 };

uint64_t fetch_address(const fetch_shader *fetch, const uint32_t *user_data, uint32_t count)
{
    uint64_t address = 0;
    for (uint32_t i = 0; i < 2; i++) {
        fetch_word word = fetch->address[i];
        uint32_t bits = !word.is_user_sgpr   ? word.value
                        : word.value < count ? user_data[word.value]
                                             : 0;
        address |= (uint64_t)bits << 32 * i;
    }
    return address & (((uint64_t)1 << ADDRESS_BITS) - 4);
}

static void read_word(const gcnspv_lift_info *info, workspace *space, uint64_t start,
                      word_list *words, uint32_t origin)
{
    uint64_t address = start + 4 * (uint64_t)words->count;
    if (words->count == MAX_FETCH_WORDS)
        workspace_fail(space, GCNSPV_ERROR_LIMIT, origin,
                       "the fetch shader does not return within %d words", MAX_FETCH_WORDS);
    if (!info->read(info->read_user, address, &LIST_ADD(space, *words), sizeof(uint32_t)))
        workspace_fail(space, GCNSPV_ERROR_ARGUMENT, origin,
                       "the fetch shader's memory at 0x%llx can't be read",
                       (unsigned long long)address);
}

/* Reads no further than its last return, since what follows may be unmapped, or may change. */
static word_list read_code(const gcnspv_lift_info *info, guest_code *code, uint64_t start,
                           uint32_t origin)
{
    word_list words = {0};
    int64_t furthest_target = 0;
    for (uint32_t next = 0;;) {
        gcn_inst inst;
        gcn_status status = GCN_TRUNCATED;
        while (status == GCN_TRUNCATED) {
            read_word(info, code->space, start, &words, origin);
            status = gcn_decode(code->target, words.items, words.count, next, &inst);
        }
        /* Exploring it will name the fault. */
        if (status != GCN_OK)
            return words;
        gcn_flow flow = gcn_inst_flow(&inst);
        next = words.count;
        if (flow == GCN_FLOW_JUMP || flow == GCN_FLOW_BRANCH || flow == GCN_FLOW_CALL)
            furthest_target = gcn_branch_target(&inst) > furthest_target ? gcn_branch_target(&inst)
                                                                         : furthest_target;
        bool stops = flow == GCN_FLOW_INDIRECT || flow == GCN_FLOW_END || flow == GCN_FLOW_JUMP;
        if (stops && furthest_target < 4 * (int64_t)next)
            return words;
    }
}

static bool same_word(fetch_word x, fetch_word y)
{
    return x.is_user_sgpr == y.is_user_sgpr && x.value == y.value;
}

bool fetch_note_call(fetch_shader *fetch, const gcnspv_lift_info *info, guest_code *code,
                     const fetch_word address[2], uint32_t origin)
{
    if (fetch->is_called) {
        if (!same_word(address[0], fetch->address[0]) || !same_word(address[1], fetch->address[1]))
            workspace_fail(code->space, GCNSPV_ERROR_UNSUPPORTED, origin,
                           "the shader calls more than one routine through its user SGPRs");
        return true;
    }
    *fetch = (fetch_shader){.address = {address[0], address[1]}, .is_called = true};
    if (!info->read) {
        fetch->is_replaced = true;
        return info->stage == GCNSPV_STAGE_VERTEX || info->stage == GCNSPV_STAGE_PRIMITIVE ||
               info->stage == GCNSPV_STAGE_LOCAL || info->stage == GCNSPV_STAGE_EXPORT;
    }
    uint64_t start = fetch_address(fetch, info->user_data, info->user_data_count);
    word_list words = read_code(info, code, start, origin);
    fetch->offset = code_append(code, words.items, words.count);
    fetch->words = (const uint32_t *)(const void *)(code->bytes + fetch->offset);
    fetch->size = 4 * words.count;
    return true;
}
