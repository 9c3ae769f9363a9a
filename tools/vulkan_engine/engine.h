/* Runs cases on a Vulkan device, through the public API alone, as an emulator would.
 *
 * An engine is slow to create and cheap to reuse, also after a failed run. volk keeps its function
 * pointers in globals, so one thread at a time may use a process's engines. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_ENGINE_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_ENGINE_H

#include "tools/common/case.h"

typedef struct vulkan_engine_options {
    bool validate;            /* with the validation layers, where they are installed */
    uint64_t hidden_features; /* GCNSPV_FEATURE_* bits that neither the profile nor device has */
    uint32_t context_flags;   /* GCNSPV_CONTEXT_* */
    const char *skip_passes;  /* as in gcnspv_context_info */
    /* Bits that need nothing enabled, and that the profile leaves out: GCNSPV_FEATURE_TEXEL_BUFFERS
     */
    uint64_t added_features;
} vulkan_engine_options;

/* The other ways in which an emulator may use the library. */
typedef struct vulkan_run_options {
    /* NULL for the default. A pixel shader gets the next set, and the push constants that follow.
     */
    const gcnspv_layout *layout;
    bool generic;    /* emit with no state, and specialize the pipeline */
    bool specialize; /* with `generic`: gcnspv_specialize applies the constants, not the driver */
    uint32_t emit_flags;  /* GCNSPV_EMIT_* */
    bool unlinked;        /* emit the pixel shader apart from the other stages */
    bool reuse_programs;  /* lift nothing, and resolve the programs of the last run that lifted */
    uint32_t timed_draws; /* if not 0, makes the draw so many times, and times that */
} vulkan_run_options;

typedef enum vulkan_outcome {
    VULKAN_RAN,     /* the case's segments and targets hold the results */
    VULKAN_REFUSED, /* the library gave an error status */
    VULKAN_FAILED   /* a Vulkan call failed, or the validation layers reported an error */
} vulkan_outcome;

typedef struct vulkan_report {
    gcnspv_status status; /* GCNSPV_OK unless the case was refused */
    uint32_t offset;      /* of the refused instruction, or GCNSPV_NO_OFFSET */
    case_error error;     /* "" if the case ran */
    /* What the modules recorded of their accesses through the page table. */
    uint32_t unmapped_pages;
    uint64_t unmapped_address; /* of one of those */
    uint64_t nanoseconds; /* of timed draws: the least CPU time that the process took for them */
} vulkan_report;

typedef struct vulkan_engine vulkan_engine;

/* The GCNSPV_FEATURE_* bit of that name, in any letter case, or 0. */
uint64_t vulkan_feature_named(const char *name);

/* Takes a real GPU when there is one, else a CPU device such as lavapipe. NULL on failure. */
vulkan_engine *vulkan_engine_create(const vulkan_engine_options *options, case_error *error);
void vulkan_engine_destroy(vulkan_engine *engine);

const char *vulkan_engine_device_name(const vulkan_engine *engine);
uint32_t vulkan_engine_subpixel_bits(const vulkan_engine *engine);
/* Whether the validation layers are on. */
bool vulkan_engine_validates(const vulkan_engine *engine);
const gcnspv_host *vulkan_engine_host(const vulkan_engine *engine);

/* `options` may be NULL. The segments change only if the case ran. */
vulkan_outcome vulkan_engine_run(vulkan_engine *engine, guest_case *guest,
                                 const vulkan_run_options *options, vulkan_report *report);

/* The latest run's modules, and the first of them, valid until the next run. NULL if the case was
 * refused. An unlinked pixel shader is not among them. */
const gcnspv_result *vulkan_engine_result(const vulkan_engine *engine);
const gcnspv_module *vulkan_engine_module(const vulkan_engine *engine);

#endif
