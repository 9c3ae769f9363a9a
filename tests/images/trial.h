/* A compute shader of many image instructions, which runs on Vulkan and on the reference engine. */
#ifndef GCNSPV_TESTS_IMAGES_TRIAL_H
#define GCNSPV_TESTS_IMAGES_TRIAL_H

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "tests/images/inputs.h"
#include "tools/vulkan_engine/engine.h"

#include <cmocka.h>

/* How far a float in 0..1 may be from the reference's, whose arithmetic is exact. Integers and
 * stored bytes must be equal. */
#define CONVERTED 0x1p-22 /* one texel: the rounding of a float division */
/* Weights have 8 bits of fraction on each axis, as Direct3D requires and lavapipe reports, and
 * texels of 8 bits may be filtered to 8 bits. Our LODs are quarters, which Vulkan keeps exactly. */
#define FILTERED (3 / 256.0 + 1 / 255.0)
#define DEGAMMA (1 / 255.0)      /* half a step of the encoded value, where the curve is steepest */
#define DECOMPRESSED (2 / 255.0) /* endpoints and their blend are each rounded to 8 bits */
#define HALVED 0x1p-10           /* Vulkan rounds to a half in either direction */

enum { MAX_PROBES = 160, MAX_CHOICES = 4, MAX_COLUMNS = 224, MAX_WORDS = 8192 };

/* How the descriptors get into SGPRs. All but the first choose among several. */
typedef enum route {
    DIRECT,
    SELECTED, /* s_cselect, by the workgroup's number */
    BRANCHED, /* a phi, likewise */
    INDEXED,  /* a table, likewise */
    WATERFALL /* a table, by the lane's number */
} route;

typedef uint32_t answers[LANES][4];

/* One instruction. Zero gives each field its plainest value. */
typedef struct probe {
    gcn_op op;
    const texture *image;
    const sampler *sampler;
    const inputs *inputs; /* NULL for the usual ones */
    unsigned dmask;       /* 0 for all, or for a gather and a comparison the first */
    bool a16, d16, nsa, unorm, r128, tfe, lwe, glc, is_alias;
    const shape *addressed_as; /* NULL for the image's shape */
    uint64_t idle_lanes;       /* off in EXEC */
    route route;
    unsigned image_count; /* `image` and `sampler` are arrays where these are 2 or more */
    unsigned sampler_count;
    double bound; /* 0 for the one that the format and the sampler give */
    /* What both engines must give, in the VGPRs. It must last until the trial ends. */
    const answers *known;
} probe;

typedef struct probe_record {
    size_t position; /* of the instruction, in words */
    char subject[96];
    double bound; /* 0 for equal bits */
    bool d16;
    unsigned result; /* its first slot */
    unsigned slots;
    const answers *known;
} probe_record;

typedef struct trial {
    guest_case guest;
    uint32_t wave_size;
    uint32_t groups;
    uint64_t hidden_features;
    vulkan_run_options options;
    bool skips_reference; /* then every probe needs known answers */
    bool skips_vulkan;
    const char *refusal;  /* Vulkan must fail, with this in its message */
    bool may_lack_format; /* or it may, if the device has no image of a format */

    uint32_t words[MAX_WORDS];
    size_t word_count;
    uint32_t (*descriptors)[8];
    unsigned descriptor_count;
    unsigned table_count;
    uint32_t (*columns)[LANES][4]; /* operands, which are loaded four at a time */
    unsigned column_count;
    uint32_t (*border_colors)[4];
    texture textures[MAX_PROBES];
    unsigned texture_count;
    unsigned slot_count;
    probe_record probes[MAX_PROBES];
    unsigned probe_count;
} trial;

/* ---- main.c ---- */

/* The generation that this run of the program tests. */
extern gcnspv_isa tested_isa;

vulkan_engine *engine_without(uint64_t features);

int run_opcode_tests(void);
int run_sampling_tests(void);
int run_access_tests(void);
int run_format_tests(void);
int run_descriptor_tests(void);
int run_known_answer_tests(void);

/* ---- trial.c ---- */

/* There is one trial at a time. It has one workgroup of 64 threads. */
trial *begin_trial(gcnspv_isa isa);
const texture *add_texture(trial *t, texture description);
#define TEXTURE(t, ...) add_texture(t, (texture){.format = __VA_ARGS__})
#define SAMPLER(...) (&(const sampler){__VA_ARGS__})
void *add_memory(trial *t, uint64_t address, size_t size);

/* Fails if a probe or a stored byte differs, after naming every one that does. */
void finish_trial(trial *t);

/* ---- program.c ---- */

#define CODE_ADDRESS 0x100000000ull
#define DESCRIPTOR_ADDRESS 0x200000000ull
#define COLUMN_ADDRESS 0x300000000ull
#define RESULT_ADDRESS 0x400000000ull
#define BORDER_ADDRESS 0x500000000ull
#define TEXTURE_ADDRESS 0x10600000000ull /* it needs word 1 of a T# too */

enum {
    MAX_DESCRIPTORS = 256,
    TABLE_SPACING = 0x200,
    DESCRIPTOR_BYTES = 0x8000,
    SLOT_BYTES = LANES * 16
};

void begin_program(trial *t);
void add_probe(trial *t, const probe *p);
void end_program(trial *t);

#define PROBE(t, opcode, ...) add_probe(t, &(probe){.op = GCN_OP_IMAGE_##opcode, __VA_ARGS__})

#endif
