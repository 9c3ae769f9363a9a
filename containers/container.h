/* What the readers of the formats share. Offsets count from the start of the caller's bytes. */
#ifndef GCNSPV_CONTAINERS_CONTAINER_H
#define GCNSPV_CONTAINERS_CONTAINER_H

#include "containers/span.h"
#include "portable/compiler.h"

#include <gcnspv/containers.h>

#define PIGLET_MAGIC "\x71\xbc\x91\xe8"
#define SHDR_MAGIC "Shdr"
#define TRAILER_MAGIC "OrbShdr"
#define ELF_MAGIC "\177ELF"
#define PS5_HEADER_MAGIC "1234\x18\0\0\0"
#define PS5_FOOTER_MAGIC "barefoot"

#define PS4_PROLOGUE 0xbeeb03ffu /* s_mov_b32 vcc_hi, with a literal that leads to the trailer */
#define S_CODE_END 0xbf9f0000u   /* pads PS5 code, and psbc's though the PS4 has no such opcode */
#define NOWHERE UINT64_MAX

enum { SB_HEADER_SIZE = 0x24, TRAILER_SIZE = 28, PS5_HEADER_SIZE = 96, PS5_FOOTER_SIZE = 48 };
enum { PS5_MAX_BLOCK_SIZE = 64 << 20 }; /* a search takes a larger one for a coincidence */

/* Fields of VGT_SHADER_STAGES_EN. */
enum {
    STAGES_ES_MASK = 3 << 3,
    STAGES_ES_IS_DOMAIN = 1 << 3,
    STAGES_GS = 1 << 5,
    STAGES_VS_IS_DOMAIN = 1 << 6,
    STAGES_VS_IS_COPY = 2 << 6,
    STAGES_HS_WAVE32 = 1 << 21,
    STAGES_GS_WAVE32 = 1 << 22
};

#define REG_SPI_PS_IN_CONTROL 0xa1b6u

static inline bool is_usable(const gcnspv_container *container)
{
    return container && container->struct_size >= sizeof *container;
}

/* ---- Filling a container. What returns a bool returns false once the status is set. ---- */

void container_begin(gcnspv_container *c, gcnspv_container_kind kind, uint64_t offset);

PRINTF_LIKE(3, 4)
bool container_fail(gcnspv_container *c, gcnspv_status status, const char *format, ...);

#define DAMAGED(c, ...) container_fail(c, GCNSPV_ERROR_INVALID_CODE, __VA_ARGS__)

bool container_set_register(gcnspv_container *c, uint32_t offset, uint32_t value);
uint32_t container_register(const gcnspv_container *c, uint32_t offset);
bool container_set_scratch(gcnspv_container *c, uint32_t words_per_lane);
bool container_add_slot(gcnspv_container *c, gcnspv_usage_slot slot);

/* What an input means depends on the role, so set that first. */
bool container_add_input(gcnspv_container *c, gcnspv_semantic input);
bool container_add_output(gcnspv_container *c, gcnspv_semantic output);

/* SPI_PS_INPUT_CNTL for an input that is fed by that parameter. */
uint32_t pixel_input_control(const gcnspv_semantic *input, uint32_t parameter);

/* ---- The formats ----
 *
 * Signatures also turn up in programs and in text. So each find_* returns false, and may leave
 * anything in the container, unless the fields around the signature look like the format's. */

/* The first place from `from` up to `limit` that may hold a signature, or `limit`. An OrbShdr
 * trailer is seen at its "Shdr". */
size_t next_signature(span s, size_t from, size_t limit);

bool is_trailer(span s, uint64_t at);
/* The nearest trailer after the code's start that can be its own, or NOWHERE. */
uint64_t search_trailer(span s, uint64_t code);
/* The trailer that the code's first instruction points at, or NOWHERE. */
uint64_t prologue_trailer(span s, uint64_t code);
/* Takes the hash and the code's range. */
bool read_trailer(span s, uint64_t code, uint64_t trailer, gcnspv_container *c);
bool read_ps4_slots(span s, uint64_t at, uint32_t count, gcnspv_container *c);
bool read_trailer_slots(span s, uint64_t code, uint64_t trailer, gcnspv_container *c);
bool set_ps4_role(gcnspv_container *c, gcnspv_role role);
gcnspv_role trailer_role(span s, uint64_t trailer);
void read_ps4_code(span s, uint64_t code, uint64_t trailer, gcnspv_container *c);
bool find_ps4_code(span s, uint64_t trailer, gcnspv_container *c);

/* `wrapper` is the .sb header's place, or NOWHERE. Returns the trailer's, or NOWHERE. Even a
 * damaged header has its trailer, which is then no shader of its own. */
uint64_t read_shdr(span s, uint64_t at, uint64_t wrapper, gcnspv_container *c);
uint64_t reflection_size(span s, uint64_t at);
void read_attribute_names(span s, uint64_t at, gcnspv_container *c);
bool may_be_shdr(span s, uint64_t at);
void read_sb(span s, uint64_t at, gcnspv_container *c, uint64_t *end);
void read_piglet(span s, gcnspv_container *c);
/* `end` is set past what belongs to the container for certain. */
bool find_shdr(span s, uint64_t at, gcnspv_container *c, uint64_t *end);

bool read_ps5_header(span s, uint64_t at, uint64_t address, gcnspv_container *c);
/* For a container that has its header. */
bool read_ps5_code(span s, uint64_t at, gcnspv_container *c);
bool find_ps5_header(span s, uint64_t at, gcnspv_container *c);
bool find_ps5_code(span s, uint64_t footer, gcnspv_container *c);
bool find_ps5_elf(span s, uint64_t at, gcnspv_container *c, uint64_t *end);

#endif
