#include "guest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NOP = 0x10,
    DISPATCH_DIRECT = 0x15,
    DRAW_INDEX_AUTO = 0x2d,
    NUM_INSTANCES = 0x2f,
    EVENT_WRITE = 0x46,
    SET_CONTEXT_REG = 0x69,
    SET_SH_REG = 0x76,
    SET_UCONFIG_REG = 0x79
};
enum { FILLER_TYPE = 2, COMMAND_TYPE = 3, LONGEST_BODY = 0x4000 };

void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fflush(stdout);
        fprintf(stderr, "emulator: %s\n", otherwise);
        _Exit(EXIT_FAILURE);
    }
}

size_t guest_mapped(uint64_t address)
{
    return address - GUEST_BASE < GUEST_SIZE ? (size_t)(GUEST_BASE + GUEST_SIZE - address) : 0;
}

bool guest_read(void *user, uint64_t address, void *out, size_t size)
{
    const guest *g = user;
    bool is_mapped = guest_mapped(address) && size <= guest_mapped(address);
    if (is_mapped)
        memcpy(out, g->memory + (address - GUEST_BASE), size);
    return is_mapped;
}

uint32_t guest_register(const guest *g, uint32_t offset)
{
    return g->places[offset] ? g->registers[g->places[offset] - 1].value : 0;
}

static void set_registers(guest *g, uint32_t bank, const uint32_t *body, uint32_t count)
{
    for (uint32_t i = 1, offset = bank + (body[0] & 0xffff); i < count; i++, offset++) {
        require(offset < REGISTER_OFFSETS, "a packet sets a register that doesn't exist");
        if (!g->places[offset])
            g->places[offset] = ++g->register_count;
        g->registers[g->places[offset] - 1] = (gcnspv_register){offset, body[i]};
    }
}

void guest_run(guest *g, uint64_t address, uint32_t word_count, launch_fn run, void *user)
{
    static uint32_t body[LONGEST_BODY];
    g->instances = 1;
    for (uint32_t header, at = 0; at < word_count;) {
        require(guest_read(g, address + 4ull * at++, &header, 4), "the commands are unmapped");
        if (header >> 30 == FILLER_TYPE)
            continue;
        uint32_t count = (header >> 16 & 0x3fff) + 1;
        require(header >> 30 == COMMAND_TYPE && count <= word_count - at &&
                    guest_read(g, address + 4ull * at, body, 4 * (size_t)count),
                "a packet is malformed");
        at += count;
        require((header >> 8 & 0xff) != DISPATCH_DIRECT || count >= 3,
                "a dispatch lacks its counts");
        switch (header >> 8 & 0xff) {
        case SET_SH_REG: set_registers(g, 0x2c00, body, count); break;
        case SET_CONTEXT_REG: set_registers(g, 0xa000, body, count); break;
        case SET_UCONFIG_REG: set_registers(g, 0xc000, body, count); break;
        case NUM_INSTANCES: g->instances = body[0]; break;
        case DISPATCH_DIRECT: run(user, &(launch){false, {body[0], body[1], body[2]}}); break;
        case DRAW_INDEX_AUTO: run(user, &(launch){true, {body[0], g->instances}}); break;
        case NOP:
        case EVENT_WRITE: break; /* every launch waits for the one before */
        default: require(false, "a packet has an opcode that this example doesn't know");
        }
    }
}
