/* The consoles' files: parsed, searched, paired and linked. */
#include "tests/fuzz/fuzz.h"

#include <gcnspv/containers.h>
#include <string.h>

typedef struct file {
    const uint8_t *bytes;
    size_t size;
} file;

static bool lies_in(file f, const void *start, size_t size)
{
    uintptr_t offset = (uintptr_t)start - (uintptr_t)f.bytes;
    return !start || (offset <= f.size && size <= f.size - offset);
}

static bool is_name_in(file f, const char *name)
{
    return !name || lies_in(f, name, strlen(name) + 1);
}

static void check(file f, const gcnspv_container *c)
{
    REQUIRE(c->offset <= f.size && c->size <= f.size - c->offset);
    REQUIRE(lies_in(f, c->code, c->code_size) && lies_in(f, c->code, c->block_size));
    REQUIRE(lies_in(f, c->source, c->source_size));
    REQUIRE(c->register_count <= COUNT(c->registers) && c->slot_count <= COUNT(c->slots));
    REQUIRE(c->input_count <= COUNT(c->inputs) && c->output_count <= COUNT(c->outputs));
    REQUIRE(c->vertex_input_count <= COUNT(c->vertex_inputs));
    REQUIRE(c->status == GCNSPV_OK || *c->message);
    for (const char *text = c->message; *text; text++)
        REQUIRE(*text >= ' ' && *text <= '~');
    for (uint32_t i = 0; i < c->input_count; i++)
        REQUIRE(is_name_in(f, c->input_names[i]));
    for (uint32_t i = 0; i < c->output_count; i++)
        REQUIRE(is_name_in(f, c->output_names[i]));
}

static void lift(const gcnspv_container *c)
{
    gcnspv_lift_info info = {.struct_size = sizeof info};
    gcnspv_context *context = NULL;
    gcnspv_program *program = NULL;
    if (gcnspv_container_lift_info(c, &info) != GCNSPV_OK)
        return;
    REQUIRE(gcnspv_context_create(NULL, &context) == GCNSPV_OK);
    succeeded(context, gcnspv_lift(context, &info, &program));
    gcnspv_program_destroy(program);
    gcnspv_context_destroy(context);
}

static bool run(const uint8_t *bytes, size_t size)
{
    enum { MOST_FINDS = 16 };
    const uint64_t loaded_at = 0x700001000; /* of the sample whose pointers are absolute */
    const file f = {bytes, size};
    gcnspv_container first = {.struct_size = sizeof first}, found = first;
    gcnspv_register registers[GCNSPV_MAX_PIXEL_INPUTS];
    bool accepted = gcnspv_container_parse(bytes, size, &first) == GCNSPV_OK;
    check(f, &first);
    if (accepted)
        lift(&first);
    for (uint64_t address = 0; address <= loaded_at; address += loaded_at) {
        gcnspv_container_parse_ps5(bytes, size, address, bytes, size, &found);
        check(f, &found);
    }
    size_t cursor = 0;
    for (size_t i = 0; i < MOST_FINDS && gcnspv_container_find(bytes, size, &cursor, size, &found);
         i++) {
        REQUIRE(cursor > found.signature_offset);
        if (found.kind == GCNSPV_CONTAINER_PS5_HEADER)
            gcnspv_container_find_code(bytes, size, 0, size, &found);
        check(f, &found);
        gcnspv_container_link(&first, &found, registers);
        gcnspv_container_link(&found, &first, registers);
        accepted |= found.status == GCNSPV_OK;
    }
    return accepted;
}

static seed_fn take_seed;

/* Each sample alone, and after the one before it, for pairs and links. */
static void give_twice(const void *bytes, size_t size)
{
    static uint8_t pair[FUZZ_MAX_SIZE];
    static size_t previous;
    size_t both = replace_bytes(pair, previous, previous, 0, bytes, size);
    take_seed(bytes, size);
    take_seed(pair, both);
    previous = replace_bytes(pair, both, 0, previous, NULL, 0);
}

static void give_seeds(seed_fn take)
{
    take_seed = take;
    give_files(SAMPLES "/containers/*.bin", give_twice);
    give_files(GCNSPV_SOURCE_DIR "/examples/archive.bin", take);
}

const fuzz_target containers_target = {"containers", give_seeds, mutate_binary, run};
