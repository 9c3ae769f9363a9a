/* Routes, layouts and work buffers, as an emulator meets them. */
#include "tests/cache/samples.h"

#include <gcnspv/vulkan.h>

#define GEOMETRY "../geometry/cases/"

static gcnspv_context *context;

static int set_up(void **unused)
{
    const gcnspv_context_info info = {sizeof info, .flags = GCNSPV_CONTEXT_VALIDATE_IR};
    (void)unused;
    return gcnspv_context_create(&info, &context) != GCNSPV_OK;
}

static int tear_down(void **unused)
{
    (void)unused;
    gcnspv_context_destroy(context);
    return 0;
}

static gcnspv_result *recompile(const sample *s)
{
    gcnspv_result *result = NULL;
    assert_ok(context, gcnspv_recompile(context, &s->request.info, &result));
    return result;
}

static void assert_route(const sample *s, gcnspv_route_kind kind, const char *reason)
{
    gcnspv_result *result = recompile(s);
    const gcnspv_route *route = gcnspv_result_route(result);
    assert_int_equal(route->kind, kind);
    assert_non_null(strstr(route->reason, reason));
    for (uint32_t i = 0; kind != GCNSPV_ROUTE_LONE_STAGE && gcnspv_result_module(result, i); i++)
        assert_int_equal(gcnspv_result_module(result, i)->vulkan_stage ==
                             VK_SHADER_STAGE_COMPUTE_BIT,
                         i < route->pass_count);
    gcnspv_result_destroy(result);
}

static void the_route_has_its_reason(void **unused)
{
    sample *s = open_sample(GEOMETRY "tess_gs_ribbons/gfx7-aco");
    uint64_t features = s->request.host.features;
    (void)unused;
    assert_route(s, GCNSPV_ROUTE_NATIVE, "fits");
    s->request.host.features = features & ~GCNSPV_FEATURE_GEOMETRY;
    assert_route(s, GCNSPV_ROUTE_GENERAL, "no geometry stage");
    s->request.host.features = features & ~GCNSPV_FEATURE_TESSELLATION;
    assert_route(s, GCNSPV_ROUTE_GENERAL, "no tessellation");
    s->request.info.flags = GCNSPV_EMIT_GENERAL_ROUTE;
    assert_route(s, GCNSPV_ROUTE_GENERAL, "asked");
    close_sample(s);
    s = open_sample("textured_quad/gfx7-aco");
    s->request.info.flags = GCNSPV_EMIT_GENERAL_ROUTE;
    assert_route(s, GCNSPV_ROUTE_PLAIN, "neither");
    close_sample(s);
}

static void a_stage_may_stand_alone_but_not_be_missing(void **unused)
{
    sample *s = open_sample(GEOMETRY "tess_gs_ribbons/gfx7-llvm");
    gcnspv_recompile_info *info = &s->request.info;
    gcnspv_result *result = NULL;
    (void)unused;
    for (uint32_t i = 0; i < 5; i++) {
        info->stages = s->request.stage_pointers + i;
        info->stage_count = 1;
        assert_route(s, GCNSPV_ROUTE_LONE_STAGE, "not given");
        info->stages++;
        info->stage_count = 5 - i;
        if (i == 4)
            continue;
        assert_int_equal(gcnspv_recompile(context, info, &result), GCNSPV_ERROR_ARGUMENT);
        assert_non_null(strstr(gcnspv_context_error(context), "the draw lacks its"));
    }
    close_sample(s);
}

static void stages_of_one_pipeline_share_no_binding_or_push_constant(void **unused)
{
    sample *s = open_sample(GEOMETRY "tess_quads/gfx7-aco");
    gcnspv_result *result = recompile(s);
    const gcnspv_module *local = gcnspv_result_module(result, 0);
    const gcnspv_module *hull = gcnspv_result_module(result, 1);
    (void)unused;
    assert_true(local->binding_count && local->push_constant_size && hull->push_constant_size);
    assert_int_equal(gcnspv_module_binding(hull, 0)->binding, local->binding_count);
    assert_int_equal(hull->push_constant_offset, local->push_constant_size);
    assert_int_equal(hull->topology, VK_PRIMITIVE_TOPOLOGY_PATCH_LIST);
    assert_int_equal(hull->patch_control_points, 4);
    gcnspv_result_destroy(result);

    const gcnspv_layout own = {sizeof own, 0, 40, .push_constant_offset = 32,
                               .push_constant_size = 8};
    s->request.stages[1].layout = &own;
    result = recompile(s);
    assert_int_equal(gcnspv_module_binding(gcnspv_result_module(result, 1), 0)->binding, 40);
    assert_int_equal(gcnspv_result_module(result, 1)->push_constant_offset, 32);
    gcnspv_result_destroy(result);
    close_sample(s);
}

static void work_is_sized_for_the_draw(void **unused)
{
    sample *s = open_sample(GEOMETRY "tess_gs_ribbons/gfx10.1-aco");
    gcnspv_result *result = recompile(s);
    gcnspv_draw_info draw = {sizeof draw, .vertex_count = 16, .instance_count = 1};
    gcnspv_work work = {.struct_size = sizeof work};
    gcnspv_work smaller = work;
    (void)unused;
    assert_int_equal(gcnspv_result_plan_work(result, &draw, &work), GCNSPV_OK);
    assert_int_equal(work.pass_count, gcnspv_result_route(result)->pass_count);
    draw.max_tessellated = 100;
    draw.index_size = 2;
    draw.first_index = 5;
    assert_int_equal(gcnspv_result_plan_work(result, &draw, &smaller), GCNSPV_OK);
    assert_true(smaller.size < work.size / 10);
    assert_true(smaller.index_source == 10 && smaller.index_bytes == 32);
    draw.vertex_count = draw.instance_count = UINT32_MAX;
    assert_int_equal(gcnspv_result_plan_work(result, &draw, &work), GCNSPV_ERROR_LIMIT);
    draw.instance_count = 1;
    draw.vertex_count = 1 << 28;
    assert_int_equal(gcnspv_result_plan_work(result, &draw, &work), GCNSPV_ERROR_LIMIT);
    draw.index_size = 3;
    assert_int_equal(gcnspv_result_plan_work(result, &draw, &work), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(gcnspv_result_plan_work(result, NULL, &work), GCNSPV_ERROR_ARGUMENT);
    const gcnspv_vulkan_work_info empty = {sizeof empty, .work = &smaller};
    assert_int_equal(gcnspv_vulkan_record_passes(&empty), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(gcnspv_vulkan_record_draw(NULL), GCNSPV_ERROR_ARGUMENT);
    gcnspv_result_destroy(result);
    close_sample(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_route_has_its_reason),
        cmocka_unit_test(a_stage_may_stand_alone_but_not_be_missing),
        cmocka_unit_test(stages_of_one_pipeline_share_no_binding_or_push_constant),
        cmocka_unit_test(work_is_sized_for_the_draw),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
