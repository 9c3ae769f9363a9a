/* The generated stages are valid, ask for what they use, and say why a host can't have them. */
#include "tests/ir_text/workbench.h"

#include <spirv-tools/libspirv.h>

#include "recompiler/backend_spirv/bridge.h"

enum { POINT_LIST, LINE_LIST, LINE_STRIP, TRIANGLE_LIST, TRIANGLE_STRIP, TRIANGLE_FAN };
enum { LINE_LIST_WITH_ADJACENCY = 6, PATCH_LIST = 10 };

#define VARYING(kind, location, index, components, interpolation)                \
    {                                                                            \
        GCNSPV_VARYING_##kind, location, index, components, GCNSPV_SCALAR_FLOAT, \
            GCNSPV_INTERPOLATION_##interpolation                                 \
    }

static const gcnspv_varying inputs[] = {
    VARYING(PARAMETER, 0, 7, 4, NONE), VARYING(PARAMETER, 1, 2, 3, NONE),
    VARYING(PARAMETER, 2, 0, 1, NONE), VARYING(LAYER, 3, 0, 1, NONE),
    VARYING(VIEWPORT, 4, 0, 1, NONE),
};

/* Tessellation can serve the first PLAIN of them in quads, and all but the last elsewhere. */
static const gcnspv_varying outputs[] = {
    VARYING(PARAMETER, 0, 7, 4, CENTER),
    VARYING(PARAMETER, 1, 7, 3, LINEAR_CENTROID),
    VARYING(PARAMETER, 2, 2, 2, FLAT),
    VARYING(PARAMETER, 3, 0, 1, SAMPLE),
    VARYING(PARAMETER, 4, 7, 1, VERTEX_0),
    VARYING(PARAMETER, 5, 7, 4, VERTEX_1),
    VARYING(PARAMETER, 6, 2, 3, VERTEX_2),
    VARYING(BARYCENTRIC, 7, 0, 2, CENTER),
    VARYING(BARYCENTRIC, 8, 1, 2, LINEAR_CENTER),
    VARYING(PARAMETER, 9, 2, 3, PER_VERTEX),
};
enum { PARAMETERS = 3, PLAIN = 5 };

static const uint64_t extras = GCNSPV_FEATURE_CLIP_DISTANCE | GCNSPV_FEATURE_CULL_DISTANCE |
                               GCNSPV_FEATURE_VIEWPORTS | GCNSPV_FEATURE_VERTEX_LAYER;

static gcnspv_host host;
static bridge made;

static bridge_plan plan_for(bridge_primitive primitive, uint64_t features)
{
    static const uint32_t lists[] = {POINT_LIST, LINE_LIST, TRIANGLE_LIST, 0, 0};
    host = (gcnspv_host){.spirv_version = 0x10300, .features = features};
    return (bridge_plan){.host = &host,
                         .primitive = primitive,
                         .topology = lists[primitive],
                         .inputs = inputs,
                         .outputs = outputs};
}

static void use_everything(bridge_plan *plan, uint32_t output_count)
{
    plan->input_count = COUNT_OF(inputs);
    plan->output_count = output_count;
    plan->clip_distance_count = 3;
    plan->cull_distance_count = 1;
    plan->has_point_size = true;
}

static void emit(void *plan)
{
    bridge_emit(&bench, plan, &made);
}

static void assert_valid(const bridge_stage *stage)
{
    static const spv_target_env environments[] = {SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_1_SPIRV_1_4,
                                                  SPV_ENV_VULKAN_1_2, SPV_ENV_VULKAN_1_3};
    assert_int_equal(stage->words[1], host.spirv_version);
    spv_context context = spvContextCreate(environments[(host.spirv_version >> 8 & 0xff) - 3]);
    spv_diagnostic diagnostic = NULL;
    if (spvValidateBinary(context, stage->words, stage->word_count, &diagnostic) != SPV_SUCCESS)
        fail_msg("%s", diagnostic->error);
    spvContextDestroy(context);
}

/* Returns the features that the stages require. */
static uint64_t emit_each_version(bridge_plan *plan)
{
    uint64_t features = 0;
    for (host.spirv_version = 0x10300; host.spirv_version <= 0x10600; host.spirv_version += 0x100) {
        assert_string_equal(workbench_try(emit, plan), "");
        for (uint32_t i = 0; i < made.stage_count; i++) {
            assert_valid(&made.stages[i]);
            features |= made.stages[i].required_features;
        }
    }
    return features;
}

static void assert_refused(bridge_plan *plan, const char *cause)
{
    assert_holds(workbench_try(emit, plan), cause);
    assert_int_equal(bench.status, GCNSPV_ERROR_MISSING_FEATURE);
}

static void geometry_shaders(void **state)
{
    (void)state;
    static const uint32_t topologies[] = {POINT_LIST, LINE_LIST, TRIANGLE_LIST, TRIANGLE_LIST,
                                          LINE_LIST_WITH_ADJACENCY};
    for (bridge_primitive primitive = BRIDGE_POINTS; primitive <= BRIDGE_QUADS; primitive++) {
        bridge_plan plan = plan_for(primitive, UINT64_MAX);
        assert_int_equal(emit_each_version(&plan), GCNSPV_FEATURE_GEOMETRY);
        use_everything(&plan, COUNT_OF(outputs));
        assert_int_equal(emit_each_version(&plan),
                         GCNSPV_FEATURE_GEOMETRY | (extras & ~GCNSPV_FEATURE_VERTEX_LAYER));
        assert_int_equal(made.stage_count, 1);
        assert_int_equal(made.stages[0].vulkan_stage, 0x8);
        assert_int_equal(made.topology, topologies[primitive]);
        assert_int_equal(made.patch_control_points, 0);
    }
    bridge_plan fan = plan_for(BRIDGE_TRIANGLES, GCNSPV_FEATURE_GEOMETRY);
    fan.topology = TRIANGLE_FAN;
    emit_each_version(&fan);
    assert_int_equal(made.topology, TRIANGLE_FAN);
}

static void tessellation_shaders(void **state)
{
    (void)state;
    static const uint32_t patch_sizes[] = {1, 2, 3, 3, 4};
    for (bridge_primitive primitive = BRIDGE_LINES; primitive <= BRIDGE_QUADS; primitive++) {
        bridge_plan plan = plan_for(primitive, ~GCNSPV_FEATURE_GEOMETRY);
        assert_int_equal(emit_each_version(&plan), GCNSPV_FEATURE_TESSELLATION);
        use_everything(&plan, primitive == BRIDGE_QUADS ? PLAIN : COUNT_OF(outputs) - 1);
        assert_int_equal(emit_each_version(&plan), GCNSPV_FEATURE_TESSELLATION | extras);
        assert_int_equal(made.stage_count, 2);
        assert_int_equal(made.stages[0].vulkan_stage, 0x2);
        assert_int_equal(made.stages[1].vulkan_stage, 0x4);
        assert_int_equal(made.topology, PATCH_LIST);
        assert_int_equal(made.patch_control_points, patch_sizes[primitive]);
    }
}

static void integer_inputs(void **state)
{
    (void)state;
    gcnspv_varying integers[] = {VARYING(PARAMETER, 0, 7, 4, FLAT),
                                 VARYING(PARAMETER, 1, 2, 2, FLAT), VARYING(LAYER, 2, 0, 1, FLAT)};
    integers[0].type = integers[2].type = GCNSPV_SCALAR_UINT;
    integers[1].type = GCNSPV_SCALAR_SINT;
    bridge_plan plan = plan_for(BRIDGE_RECTANGLES, UINT64_MAX);
    use_everything(&plan, COUNT_OF(integers));
    plan.outputs = integers;
    emit_each_version(&plan);
}

static void what_tessellation_cannot_do(void **state)
{
    (void)state;
    bridge_plan plan = plan_for(BRIDGE_POINTS, ~GCNSPV_FEATURE_GEOMETRY);
    assert_refused(&plan, "points with");
    plan.primitive = BRIDGE_LINES;
    plan.topology = LINE_STRIP;
    assert_refused(&plan, "lines in a strip");
    plan.primitive = BRIDGE_TRIANGLES;
    plan.topology = TRIANGLE_STRIP;
    assert_refused(&plan, "triangles in a strip");
    plan.primitive = BRIDGE_RECTANGLES;
    use_everything(&plan, COUNT_OF(outputs));
    assert_refused(&plan, "vertices apart need GCNSPV_FEATURE_GEOMETRY");
    plan.primitive = BRIDGE_QUADS;
    plan.output_count = PLAIN + 1;
    assert_refused(&plan, "vertices apart need GCNSPV_FEATURE_GEOMETRY");
}

static void missing_features(void **state)
{
    (void)state;
    bridge_plan plan = plan_for(BRIDGE_RECTANGLES, extras);
    assert_refused(&plan, "GCNSPV_FEATURE_GEOMETRY or GCNSPV_FEATURE_TESSELLATION");
    use_everything(&plan, PLAIN);
    for (uint64_t feature = 1; feature; feature <<= 1) {
        host.features = GCNSPV_FEATURE_TESSELLATION | (extras & ~feature);
        if (feature & extras)
            assert_refused(&plan, gcnspv_feature_name(feature));
    }
}

static void an_input_that_nothing_feeds(void **state)
{
    (void)state;
    bridge_plan plan = plan_for(BRIDGE_QUADS, UINT64_MAX);
    use_everything(&plan, PLAIN);
    plan.input_count = PARAMETERS - 1;
    assert_holds(workbench_try(emit, &plan), "no output for");
    assert_int_equal(bench.status, GCNSPV_ERROR_INTERNAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(geometry_shaders), cmocka_unit_test(tessellation_shaders),
        cmocka_unit_test(integer_inputs),   cmocka_unit_test(what_tessellation_cannot_do),
        cmocka_unit_test(missing_features), cmocka_unit_test(an_input_that_nothing_feeds),
    };
    return cmocka_run_group_tests(tests, workbench_set_up, workbench_tear_down);
}
