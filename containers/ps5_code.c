/* A PS5 shader's code block, and its "barefoot" footer. */
#include "containers/container.h"

enum { FOOTER_HASH = 0x08, FOOTER_CODE_SIZE = 0x14, FOOTER_SL00_SIZE = 0x1c };

bool read_ps5_code(span s, uint64_t at, gcnspv_container *c)
{
    size_t room = c->block_size - PS5_FOOTER_SIZE;
    if (!span_holds(s, at, c->block_size))
        return DAMAGED(c, "truncated: the PS5 code block has %zu bytes, and %zu are left",
                       c->block_size, at < s.size ? (size_t)(s.size - at) : 0);
    if (!HAS_TEXT(s, at + room, PS5_FOOTER_MAGIC))
        return DAMAGED(c, "the PS5 code block has no \"barefoot\" footer where its header says");
    uint32_t length = u32_at(s, at + room + FOOTER_CODE_SIZE);
    if (!length || length % 4 || length > room)
        return DAMAGED(c, "the PS5 footer gives %u bytes of code, in a block with room for %zu",
                       length, room);
    c->hash = u32_at(s, at + room + FOOTER_HASH);
    c->code = s.bytes + at;
    /* Constant tables may lie between the instructions and the sl00 block. */
    uint64_t sl00_size = round_up(u32_at(s, at + room + FOOTER_SL00_SIZE), 16);
    c->code_size = sl00_size + round_up(length, 16) < room ? room : length;
    return true;
}

/* Only the header has the block's size. Without it, the code ends at the last s_code_end before the
 * sl00 block, or else both are taken to be padded to 16 bytes. */
static uint64_t block_start(span s, uint64_t footer, uint32_t length, uint32_t sl00_size)
{
    enum { MAX_CONSTANTS_SIZE = 1 << 20 };
    uint64_t latest = round_up(sl00_size, 4);
    for (uint64_t back = latest; back < latest + MAX_CONSTANTS_SIZE && back + length <= footer &&
                                 !HAS_TEXT(s, footer - back - 4, PS5_FOOTER_MAGIC);
         back += 4)
        if (u32_at(s, footer - back - 4) == S_CODE_END)
            return footer - back - length;
    uint64_t padded = round_up(length, 16) + round_up(sl00_size, 16);
    return padded < footer ? footer - padded : 0;
}

bool find_ps5_code(span s, uint64_t footer, gcnspv_container *c)
{
    uint32_t length = u32_at(s, footer + FOOTER_CODE_SIZE);
    uint32_t sl00_size = u32_at(s, footer + FOOTER_SL00_SIZE);
    if (!span_holds(s, footer, PS5_FOOTER_SIZE) || !length || length % 4 ||
        length > PS5_MAX_BLOCK_SIZE || length + (uint64_t)sl00_size > footer)
        return false;
    uint64_t start = block_start(s, footer, length, sl00_size);
    container_begin(c, GCNSPV_CONTAINER_PS5_CODE, start);
    c->lift_flags = GCNSPV_LIFT_ASSUME_REGISTERS;
    c->size = c->block_size = (size_t)(footer + PS5_FOOTER_SIZE - start);
    read_ps5_code(s, start, c);
    return true;
}
