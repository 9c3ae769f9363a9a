/* SPIR-V for the specializer. A refusal must name its word, and what is valid must stay so. */
#include "tests/fuzz/fuzz.h"

#include <gcnspv/specializer.h>

#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, GENERATOR_WORD = 2, BOUND_WORD = 3, MAX_VALUES = 32, MAX_BOUND = 1 << 16 };

/* The generator's word means nothing to a module, so it chooses the flags and the values. */
static void specialize(const gcnspv_specializer *specializer, const uint32_t *words, size_t count,
                       uint32_t choice)
{
    gcnspv_constant_value values[MAX_VALUES];
    gcnspv_specialize_info info = {sizeof info, choice & 7, values, 0};
    const gcnspv_constant *constant;
    for (uint32_t i = 0; i < MAX_VALUES && (constant = gcnspv_specializer_constant(specializer, i));
         i++) {
        choice = choice * 1664525 + 1013904223;
        if (choice >> 31)
            values[info.value_count++] = (gcnspv_constant_value){
                constant->id, constant->default_bits ^ (choice >> 24 & (1u << i % 3 * 2))};
    }
    gcnspv_spirv *spirv;
    gcnspv_specializer_error error;
    gcnspv_status status = gcnspv_specialize(specializer, &info, &spirv, &error);
    REQUIRE(status == GCNSPV_OK || (status != GCNSPV_ERROR_INVALID_CODE && error.word < count));
    /* Other values may break a rule that the defaults keep. */
    if (spirv && !info.value_count && !spirv_fault(words, count)) {
        const char *fault = spirv_fault(spirv->words, spirv->word_count);
        if (fault)
            finding("a valid module came out invalid: %s", fault);
    }
    gcnspv_spirv_destroy(spirv);
}

static bool run(const uint8_t *bytes, size_t size)
{
    uint32_t *words = copy_of(bytes, size, 0);
    const gcnspv_specializer_info info = {sizeof info, .words = words, .word_count = size / 4};
    gcnspv_specializer *specializer;
    gcnspv_specializer_error error;
    bool is_accepted = gcnspv_specializer_create(&info, &specializer, &error) == GCNSPV_OK;
    if (is_accepted)
        specialize(specializer, words, info.word_count, words[GENERATOR_WORD]);
    else
        REQUIRE(error.word <= info.word_count && strncmp(error.text, "word ", 5) == 0);
    gcnspv_specializer_destroy(specializer);
    free(words);
    return is_accepted;
}

typedef struct instruction {
    uint32_t at;
    uint32_t length;
} instruction;

/* A random one, with that opcode unless it is 0. Its length is 0 if there is none. */
static instruction pick(const uint32_t *words, size_t count, uint32_t opcode)
{
    instruction chosen = {0};
    uint32_t seen = 0;
    for (uint32_t at = HEADER_WORDS, length; at < count; at += length) {
        length = words[at] >> 16;
        if (!length || length > count - at)
            break;
        if ((!opcode || (words[at] & 0xffff) == opcode) && one_in(++seen))
            chosen = (instruction){at, length};
    }
    return chosen;
}

/* Mostly keeps the grammar, so that the passes are reached. */
static size_t mutate(uint8_t *bytes, size_t size)
{
    static uint32_t words[FUZZ_MAX_SIZE / 4];
    memcpy(words, bytes, size);
    instruction a = pick(words, size / 4, 0);
    if (!a.length || one_in(16))
        return mutate_binary(bytes, size);
    instruction twin = pick(words, size / 4, words[a.at] & 0xffff);
    instruction other = pick(words, size / 4, 0);
    uint32_t operand = a.length > 1 ? 1 + random_below(a.length - 1) : 0;
    uint32_t *word = &words[a.at + operand];
    switch (random_below(12)) {
    case 0: return replace_bytes(bytes, size, a.at * 4ull, a.length * 4ull, words, 0);
    case 1:
        return replace_bytes(bytes, size, a.at * 4ull, one_in(2) ? a.length * 4ull : 0,
                             &words[other.at], other.length * 4ull);
    case 2: words[a.at] += random_below(9) - 4; break;
    case 3: *word = mutate_word(*word); break;
    case 4: *word = words[other.at + random_below(other.length)]; break;
    case 5: *word += random_below(7) - 3; break;
    case 6: words[GENERATOR_WORD] = random_word(); break;
    default: *word = words[twin.at + (operand < twin.length ? operand : 0)];
    }
    words[BOUND_WORD] %= MAX_BOUND; /* a large one only costs time */
    memcpy(bytes, words, size);
    return size;
}

static void give_seeds(seed_fn take)
{
    give_files(SPIRV_SAMPLES "/*.spv", take);
}

const fuzz_target specializer_target = {"specializer", give_seeds, mutate, run};
