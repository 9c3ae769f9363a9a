/* Machine code as hex text, which shaderdump reads. */
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

#include "tools/shaderdump/hex_text.h"

static bool run(const uint8_t *bytes, size_t size)
{
    hex_text text = read_hex_text(bytes, size);
    bool accepted = text.bytes && !text.error;
    if (accepted)
        free(copy_of(text.bytes, text.size, 0));
    free(text.bytes);
    free(text.error);
    return accepted;
}

static void give_seeds(seed_fn take)
{
    static const char *const texts[] = {
        "7e000280 bf810000\n",
        "\xef\xbb\xbf"
        "80 02 00 7E\r\n00 00 81 BF\r\n",
        "/* code */\nstatic const uint32_t code[2] = {\n    0x7e000280u, // v_mov\n    "
        "0xbf810000,\n};\n",
        "00000000: 8002 007e 0000 81bf                      ...~....\n",
        "00000000  80 02 00 7e 80 02 00 7e  80 02 00 7e 80 02 00 7e  |...~...~...~...~|\n*\n"
        "00000020  00 00 81 bf                                       |....|\n00000024\n",
        "v_mov_b32 v0, 0 // 000000000000: 7E000280\ns_endpgm // 000000000004: BF810000\n",
        "v_mov_b32 v0, 0 ; encoding: [0x80,0x02,0x00,0x7e]\ns_endpgm ; encoding: "
        "[0x00,0x00,0x81,0xbf]\n",
        "code = b\"\\x80\\x02\\x00\\x7e\\x00\\x00\\x81\\xbf\"\n",
        "0x1000:\t0x7e000280\t0xbf810000\n",
    };
    static const char utf16[] = {'\xff', '\xfe', 'b', 0,   'f', 0,   '8', 0,   '1',
                                 0,      '0',    0,   '0', 0,   '0', 0,   '0', 0};
    for (uint32_t i = 0; i < COUNT(texts); i++)
        take(texts[i], strlen(texts[i]));
    take(utf16, sizeof utf16);
}

const fuzz_target hex_target = {"hex", give_seeds, mutate_text, run};
