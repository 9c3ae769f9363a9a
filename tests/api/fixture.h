/* A shader from tests/memory/resolve.s, and the API's structs that describe it. */
#ifndef GCNSPV_TESTS_API_FIXTURE_H
#define GCNSPV_TESTS_API_FIXTURE_H

#include "tests/memory/pieces.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define ISA GCNSPV_ISA_GFX10_3
enum { TABLE_ENTRIES = 8 };

typedef struct fixture {
    guest_case guest;
    case_stage *stage;
    uint32_t (*table)[4]; /* its first two V#s are 256 plain bytes each, and disjoint */
    gcnspv_lift_info lift;
    gcnspv_resolve_info resolve;
    gcnspv_host host;
    gcnspv_layout layout;

    gcnspv_context *context;
    gcnspv_program *program;
    gcnspv_state *state;
    gcnspv_result *result;
} fixture;

/* Fills the structs, and creates no handle. */
void describe_shader(fixture *f, const char *pieces);

/* Also lifts and resolves it. */
void open_shader(fixture *f, const char *pieces);
void close_shader(fixture *f);

void set_entry(fixture *f, uint32_t entry, buffer_view view);
void resolve_again(fixture *f);

gcnspv_status emit_with(const fixture *f, gcnspv_context *context, const gcnspv_state *state,
                        gcnspv_result **result);
gcnspv_status recompile_with(const fixture *f, gcnspv_context *context, gcnspv_result **result);

/* Replaces f->result. */
const gcnspv_module *emit_module(fixture *f, const gcnspv_state *state);

bool modules_are_equal(const gcnspv_result *a, const gcnspv_result *b);

#endif
