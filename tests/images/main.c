/* Usage: images gfx7|gfx10 [PATTERN], where the pattern picks tests by name. */
#include "tests/images/trial.h"
#include "tests/opcodes/ledger.h"

#include <stdio.h>

gcnspv_isa tested_isa;

static struct {
    uint64_t hidden;
    vulkan_engine *engine;
} engines[8];

vulkan_engine *engine_without(uint64_t features)
{
    size_t i = 0;
    while (i < COUNT(engines) - 1 && engines[i].engine && engines[i].hidden != features)
        i++;
    if (!engines[i].engine) {
        case_error error;
        vulkan_engine_options options = {.validate = true,
                                         .hidden_features = features,
                                         .context_flags = GCNSPV_CONTEXT_VALIDATE_IR};
        engines[i].hidden = features;
        engines[i].engine = vulkan_engine_create(&options, &error);
        if (!engines[i].engine)
            fail_msg("%s", error.text);
    }
    assert_int_equal(engines[i].hidden, features);
    return engines[i].engine;
}

int main(int count, char **arguments)
{
    if (count < 2 || (strcmp(arguments[1], "gfx7") != 0 && strcmp(arguments[1], "gfx10") != 0)) {
        fputs("usage: images gfx7|gfx10 [PATTERN]\n", stderr);
        return 2;
    }
    tested_isa = strcmp(arguments[1], "gfx7") == 0 ? GCNSPV_ISA_GFX7 : GCNSPV_ISA_GFX1013;
    if (count > 2)
        cmocka_set_test_filter(arguments[2]);
    int failures = run_known_answer_tests();
    failures += run_opcode_tests();
    failures += run_sampling_tests();
    failures += run_access_tests();
    failures += run_format_tests();
    failures += run_descriptor_tests();
    for (size_t i = 0; i < COUNT(engines); i++)
        vulkan_engine_destroy(engines[i].engine);
    return ledger_close(tested_isa == GCNSPV_ISA_GFX7 ? "images-gfx7" : "images-gfx10", failures);
}
