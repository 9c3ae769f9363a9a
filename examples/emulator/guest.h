/* The guest's GPU: its memory, its registers, and the command processor that sets them. */
#ifndef EMULATOR_GUEST_H
#define EMULATOR_GUEST_H

#include <gcnspv/gcnspv.h>

#define GUEST_BASE 0x100000000ull
enum { GUEST_SIZE = 1 << 20, REGISTER_OFFSETS = 0x10000 };

typedef struct guest {
    uint8_t *memory; /* GUEST_SIZE bytes */
    /* The registers that were ever set, as gcnspv takes them, and 1 plus the place of each. */
    gcnspv_register registers[REGISTER_OFFSETS];
    uint32_t register_count;
    uint32_t places[REGISTER_OFFSETS];
    uint32_t instances;
} guest;

typedef struct launch {
    bool is_draw;
    uint32_t counts[3]; /* of workgroups, or of vertices and instances */
} launch;

typedef void (*launch_fn)(void *user, const launch *launch);

/* Walks the PM4 packets in that guest memory. */
void guest_run(guest *g, uint64_t address, uint32_t word_count, launch_fn run, void *user);

uint32_t guest_register(const guest *g, uint32_t offset);

/* How many bytes are mapped from there on. */
size_t guest_mapped(uint64_t address);

/* A gcnspv_read_fn, whose `user` is the guest. */
bool guest_read(void *user, uint64_t address, void *out, size_t size);

/* Prints why the example can't go on, and exits, unless the condition holds. */
void require(bool holds, const char *otherwise);

#endif
