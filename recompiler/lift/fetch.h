/* A fetch shader: code that a shader calls through its user SGPRs. */
#ifndef GCNSPV_LIFT_FETCH_H
#define GCNSPV_LIFT_FETCH_H

#include "recompiler/code.h"

/* One word of its address. */
typedef struct fetch_word {
    bool is_user_sgpr;
    uint32_t value; /* or the SGPR's index */
} fetch_word;

typedef struct fetch_shader {
    fetch_word address[2];
    uint32_t offset; /* where its copy follows the shader's own code, or 0 */
    uint32_t size;
    const uint32_t *words;
    bool is_called;
    bool is_replaced; /* by vertex attributes */
} fetch_shader;

static inline bool fetch_holds(const fetch_shader *fetch, uint32_t offset)
{
    return fetch->offset && offset >= fetch->offset;
}

uint64_t fetch_address(const fetch_shader *fetch, const uint32_t *user_data, uint32_t count);

/* Notes a call. The first one reads the code, and adds it to `code`. Returns false if the caller
 * gave nothing to do it with. */
bool fetch_note_call(fetch_shader *fetch, const gcnspv_lift_info *info, guest_code *code,
                     const fetch_word address[2], uint32_t origin);

#endif
