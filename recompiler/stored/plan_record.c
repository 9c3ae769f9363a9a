/* A resource plan, and the checks of all that resolve and lowering take from one on trust. */
#include <string.h>

#include "recompiler/stored/stored.h"
#include "recompiler/support/limits.h"

enum { MAX_ZEROS = 4, MAX_REGISTER_WORDS = 256 };

void write_plan(writer *w, const resource_plan *plan)
{
    resource_plan flat;
    memcpy(&flat, plan, sizeof(flat));
    flat.code.words = NULL;
    flat.resources = NULL;
    flat.choices = NULL;
    PUT_ARRAY(w, &flat, 1);
    PUT_ARRAY(w, plan->code.words, plan->code.word_count);
    PUT_ARRAY(w, plan->resources, plan->resource_count);
    PUT_ARRAY(w, plan->choices, plan->choice_words);
}

void read_plan(workspace *space, stored_bytes *parts, resource_plan *plan)
{
    memcpy(plan, TAKE_STRUCT(space, parts, resource_plan), sizeof(*plan));
    plan->code.words = TAKE_ARRAY(space, parts, uint32_t, &plan->code.word_count);
    plan->resources = TAKE_ARRAY(space, parts, planned_resource, &plan->resource_count);
    plan->choices = TAKE_ARRAY(space, parts, uint32_t, &plan->choice_words);
}

static bool resource_is_sound(const resource_plan *plan, const planned_resource *resource)
{
    return resource->max_end <= 2 * (uint64_t)UINT32_MAX &&
           (!is_image_or_sampler(resource) || plan->has_images) &&
           (!(is_table(resource) || is_image_table(resource)) ||
            (has_constant_word(resource, 3) && table_stride(resource)));
}

static bool is_boolean(const bool *field)
{
    return *(const uint8_t *)field <= 1;
}

static bool local_use_is_sound(const local_use *use)
{
    return use->zeros_needed <= MAX_ZEROS && is_boolean(&use->has_wide_atomics) &&
           is_boolean(&use->is_in_pairs);
}

void check_plan(workspace *space, const resource_plan *plan)
{
    STORED_REQUIRE(space,
                   is_boolean(&plan->reads_code_address) && is_boolean(&plan->has_images) &&
                       is_boolean(&plan->has_own_shared_word) && local_use_is_sound(&plan->lds) &&
                       local_use_is_sound(&plan->scratch) && local_use_is_sound(&plan->registers) &&
                       plan->register_words <= MAX_REGISTER_WORDS &&
                       plan->resource_count <= MOST_DESCRIPTORS,
                   "the plan");
    const char *fault = verify_plan(plan);
    STORED_REQUIRE(space, !fault, fault);
    for (uint32_t i = 0; i < plan->resource_count; i++)
        STORED_REQUIRE(space, resource_is_sound(plan, &plan->resources[i]), "a resource");
}
