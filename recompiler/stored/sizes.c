/* A struct that grows stops the build here, until someone has looked at how its new field is stored
 * and then put the new size in. docs/cache.md says where each kind of field goes. */
#include "recompiler/stored/stored.h"

#define HAS_SIZE(size, expected, files)                                                   \
    _Static_assert(sizeof(void *) != 8 || (size) == (expected), "a new field may belong " \
                                                                "in " files)

HAS_SIZE(sizeof(gcnspv_lift_info), 104,
         "source_record.c, make_key of cache_programs.c, capture_text.c and load_capture.c");
HAS_SIZE(sizeof(gcnspv_resolve_info), 112, "state_record.c, capture_text.c and load_capture.c");
HAS_SIZE(sizeof(gcnspv_host), 64, "target_record.c, capture_text.c and load_capture.c");
HAS_SIZE(sizeof(gcnspv_layout), 24, "target_record.c, capture_text.c and load_capture.c");
HAS_SIZE(sizeof(gcnspv_emit_info), 32, "gcnspv_target_info and target_record.c");
HAS_SIZE(sizeof(pipeline_options), 32, "source_record.c and make_key, if it changes the output");
HAS_SIZE(sizeof(resolved_resource), 264, "write_note of state_record.c, if the caller sets it");

HAS_SIZE(sizeof(gcnspv_program), 608, "lifted_record.c, unless shader_describe sets it");
HAS_SIZE(sizeof(draw_program), 520, "the checks of lifted_record.c, if anything indexes by it");
HAS_SIZE(sizeof(planned_resource), 56, "the checks of plan_record.c, likewise");
HAS_SIZE(offsetof(ir_function, compact), 72, "function_record.h");
HAS_SIZE(sizeof(route_record), 88, "write_route of modules_record.c");
HAS_SIZE(sizeof(module_record), 176, "modules_record.c and copy_result, if it is a pointer");
HAS_SIZE(sizeof(gcnspv_result) - MAX_STAGES * 2 * sizeof(void *), 48,
         "modules_record.c and copy_result");
