/* What the tests of this folder share. */
#ifndef GCNSPV_TESTS_VULKAN_SUPPORT_H
#define GCNSPV_TESTS_VULKAN_SUPPORT_H

#include "tools/vulkan_engine/engine.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline void assert_mentions(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is not in: %s", part, text);
}

/* With the validation layers and the IR validator. */
static inline vulkan_engine *create_strict_engine(uint64_t hidden_features)
{
    const vulkan_engine_options options = {
        .validate = true,
        .hidden_features = hidden_features,
        .context_flags = GCNSPV_CONTEXT_VALIDATE_IR,
    };
    case_error error;
    vulkan_engine *engine = vulkan_engine_create(&options, &error);
    if (!engine || !vulkan_engine_validates(engine))
        fail_msg("%s", engine ? "the validation layers are not installed" : error.text);
    return engine;
}

#endif
