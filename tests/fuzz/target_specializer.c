/* Any words as a SPIR-V module. What the specializer makes of a valid one must be valid. The
 * header's generator word chooses the flags and the constants' values. */
#include "tests/fuzz/fuzz.h"

#include <gcnspv/specializer.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

#include "tools/common/request.h"

enum { HEADER_WORDS = 5, CHOICE_WORD = 2, MOST_VALUES = 64, LARGEST_SEED = 8000 };

static bool specialize(const gcnspv_specializer *specializer, const uint32_t *words, size_t count)
{
    gcnspv_constant_value values[MOST_VALUES];
    gcnspv_specialize_info info = {sizeof info, words[CHOICE_WORD] % 8, values, 0};
    const gcnspv_constant *constant = NULL;
    for (uint32_t i = 0;
         i < MOST_VALUES && (constant = gcnspv_specializer_constant(specializer, i)); i++)
        if (words[CHOICE_WORD] >> (3 + i % 29) & 1)
            values[info.value_count++] = (gcnspv_constant_value){
                constant->id, constant->default_bits ^ (1 + words[CHOICE_WORD] / (i + 8) % 3)};
    gcnspv_specializer_error error = {0, ""};
    gcnspv_spirv *spirv = NULL;
    gcnspv_status status = gcnspv_specialize(specializer, &info, &spirv, &error);
    bool is_fit = status == GCNSPV_OK ? !spirv_fault(spirv->words, spirv->word_count)
                                      : status != GCNSPV_ERROR_INTERNAL;
    if (!is_fit && !spirv_fault(words, count))
        finding("from a valid module: %s",
                spirv ? spirv_fault(spirv->words, spirv->word_count) : error.text);
    REQUIRE(status == GCNSPV_OK || *error.text);
    gcnspv_spirv_destroy(spirv);
    return status == GCNSPV_OK;
}

static bool run(const uint8_t *bytes, size_t size)
{
    uint32_t *words = copy_of(bytes, size & ~(size_t)3, 0);
    const gcnspv_specializer_info info = {
        .struct_size = sizeof info, .words = words, .word_count = size / 4};
    gcnspv_specializer_error error = {0, ""};
    gcnspv_specializer *specializer = NULL;
    gcnspv_status status = gcnspv_specializer_create(&info, &specializer, &error);
    REQUIRE(status == GCNSPV_OK || *error.text);
    bool accepted = status == GCNSPV_OK && specialize(specializer, words, size / 4);
    gcnspv_specializer_destroy(specializer);
    free(words);
    return accepted;
}

typedef struct instruction {
    uint32_t at;
    uint32_t length;
} instruction;

/* One of those with this opcode, or with any for SpvOpMax. Its length is 0 if there is none. */
static instruction pick(const uint32_t *words, uint32_t count, uint32_t opcode)
{
    instruction picked = {0, 0};
    for (uint32_t at = HEADER_WORDS, seen = 0; at < count;) {
        uint32_t length = words[at] >> SpvWordCountShift;
        if (!length || length > count - at)
            break;
        if ((opcode == SpvOpMax || opcode == (words[at] & SpvOpCodeMask)) && one_in(++seen))
            picked = (instruction){at, length};
        at += length;
    }
    return picked;
}

/* An operand mostly comes from an instruction of the same opcode, and so has the right kind. */
static size_t mutate(uint8_t *bytes, size_t size)
{
    static uint32_t words[FUZZ_MAX_SIZE / 4];
    uint32_t count = (uint32_t)(size / 4);
    memcpy(words, bytes, size);
    instruction a = pick(words, count, SpvOpMax);
    if (a.length < 2 || one_in(16))
        return mutate_binary(bytes, size);
    instruction b = pick(words, count, one_in(4) ? SpvOpMax : words[a.at] & SpvOpCodeMask);
    uint32_t operand = one_in(2) ? a.length - 1 : 1 + random_below(a.length - 1);
    switch (random_below(12)) {
    case 0: return replace_bytes(bytes, size, 4 * (size_t)a.at, 4 * (size_t)a.length, NULL, 0);
    case 1:
        return replace_bytes(bytes, size, 4 * (size_t)a.at, 0, words + b.at, 4 * (size_t)b.length);
    case 2: words[a.at] += random_below(9) - 4; break;
    case 3: words[a.at] ^= random_below(512); break;
    case 4: words[a.at + operand] = mutate_word(words[a.at + operand]); break;
    case 5: words[a.at + operand] = words[b.at + random_below(b.length)]; break;
    case 6:
    case 7: words[CHOICE_WORD] = random_word(); break;
    default: words[a.at + operand] = words[b.at + (operand < b.length ? operand : 0)]; break;
    }
    memcpy(bytes, words, size);
    return size;
}

static seed_fn take_seed;

static void give_text(const void *text, size_t size)
{
    give_assembled(text, size, take_seed);
}

static void give_generic(guest_case *guest, const char *name, seed_fn take)
{
    case_request request;
    gcnspv_context *context = NULL;
    gcnspv_result *result = NULL;
    const gcnspv_module *module = NULL;
    if (!strstr(name, "gfx7"))
        return;
    case_request_init(&request, guest);
    for (uint32_t i = 0; i < guest->stage_count; i++)
        request.stages[i].resolve = NULL;
    REQUIRE(gcnspv_context_create(NULL, &context) == GCNSPV_OK);
    gcnspv_recompile(context, &request.info, &result);
    for (uint32_t i = 0; result && (module = gcnspv_result_module(result, i)); i++)
        if (4 * module->word_count <= LARGEST_SEED)
            take(module->words, 4 * module->word_count);
    gcnspv_result_destroy(result);
    gcnspv_context_destroy(context);
}

static void give_seeds(seed_fn take)
{
    take_seed = take;
    give_files(SAMPLES "/modules/*.spv", take);
    give_files(GCNSPV_SOURCE_DIR "/tests/specializer/modules/*.spvasm", give_text);
    for_each_case(400, give_generic, take);
}

const fuzz_target specializer_target = {"specializer", give_seeds, mutate, run};
