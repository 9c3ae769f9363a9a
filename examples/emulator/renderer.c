#include "renderer.h"

#include <gcnspv/containers.h>
#include <string.h>

enum { USER_SGPRS = 16, PUSH_BYTES = 128 };

/* A hardware stage, and the first of the registers with its code's address and its user SGPRs. */
typedef struct unit {
    gcnspv_stage stage;
    uint32_t address, user_data;
} unit;

static const unit dispatch_units[] = {{GCNSPV_STAGE_COMPUTE, 0x2e0c, 0x2e40}};
static const unit draw_units[] = {{GCNSPV_STAGE_VERTEX, 0x2c48, 0x2c4c},
                                  {GCNSPV_STAGE_PIXEL, 0x2c08, 0x2c0c}};

typedef struct bound_shader {
    uint32_t user_data[USER_SGPRS];
    gcnspv_resolve_info resolve;
    gcnspv_entry_stage stage;
} bound_shader;

static void check(const renderer *r, gcnspv_status status)
{
    const char *cause = gcnspv_context_error(r->context);
    require(status == GCNSPV_OK, *cause ? cause : gcnspv_status_name(status));
}

static gcnspv_state *state_of(renderer *r, const gcnspv_program *program)
{
    for (uint32_t i = 0; i < r->program_count; i++)
        if (r->programs[i] == program)
            return r->states[i];
    require(r->program_count < MOST_PROGRAMS, "the game has too many shaders");
    r->programs[r->program_count] = program;
    check(r, gcnspv_state_create(program, &r->states[r->program_count]));
    return r->states[r->program_count++];
}

/* Registers give only the code's address. The console's trailer has its size, and a hash. */
static const gcnspv_program *find_program(renderer *r, gcnspv_stage stage,
                                          const gcnspv_resolve_info *resolve)
{
    size_t mapped = guest_mapped(resolve->code_address);
    require(mapped, "a shader's code is unmapped");
    gcnspv_container found = {.struct_size = sizeof found};
    gcnspv_container_parse(r->guest->memory + (resolve->code_address - GUEST_BASE), mapped, &found);
    require(found.status == GCNSPV_OK, found.message);
    const gcnspv_lift_info info = {
        .struct_size = sizeof info,
        .isa = GCNSPV_ISA_GFX7,
        .stage = stage,
        .code = found.code,
        .code_size = found.block_size,
        .registers = resolve->registers,
        .register_count = resolve->register_count,
        .flags = GCNSPV_LIFT_IGNORE_DRAW_STATE,
        /* For a fetch shader. */
        .user_data = resolve->user_data,
        .user_data_count = USER_SGPRS,
        .read = guest_read,
        .read_user = r->guest,
    };
    const gcnspv_program *program;
    check(r, gcnspv_cache_lift(r->context, r->cache, &info, found.hash, &program));
    return program;
}

static void resolve_shader(renderer *r, const unit *u, bound_shader *shader)
{
    const guest *g = r->guest;
    for (uint32_t i = 0; i < USER_SGPRS; i++)
        shader->user_data[i] = guest_register(g, u->user_data + i);
    shader->resolve = (gcnspv_resolve_info){
        .struct_size = sizeof shader->resolve,
        .user_data = shader->user_data,
        .user_data_count = USER_SGPRS,
        .code_address = (uint64_t)guest_register(g, u->address + 1) << 40 |
                        (uint64_t)guest_register(g, u->address) << 8,
        .read = guest_read,
        .read_user = r->guest,
        .buffer_alignment = r->device->host->storage_buffer_alignment,
        .buffer_address_bits = 40,
        .registers = g->registers,
        .register_count = g->register_count,
    };
    const gcnspv_program *program = find_program(r, u->stage, &shader->resolve);
    gcnspv_state *state = state_of(r, program);
    check(r, gcnspv_resolve(state, &shader->resolve));
    /* A resource may reach past what is mapped. */
    const gcnspv_resource *resource;
    for (uint32_t i = 0; (resource = gcnspv_state_resource(state, i)); i++)
        if (resource->size)
            check(r, gcnspv_state_place_buffer(state, i, resource->host_offset,
                                               guest_mapped(resource->address)));
    shader->stage = (gcnspv_entry_stage){sizeof shader->stage, program, state, &shader->resolve};
}

static void bind_module(const device *d, const pipeline *p, const gcnspv_module *module,
                        const gcnspv_state *state, const VkDescriptorSet sets[SETS])
{
    for (uint32_t i = 0; i < module->binding_count; i++) {
        const gcnspv_binding *binding = gcnspv_module_binding(module, i);
        const gcnspv_resource *resource = gcnspv_state_resource(state, binding->resource);
        const VkDescriptorBufferInfo range =
            gcnspv_vulkan_buffer_info(resource, d->buffer, resource->address - GUEST_BASE);
        VkDescriptorType type = gcnspv_vulkan_layout_binding(module, binding).descriptorType;
        const VkWriteDescriptorSet write = {
            TYPE(WRITE_DESCRIPTOR_SET),     .dstSet = sets[binding->set],
            .dstBinding = binding->binding, .descriptorCount = 1,
            .descriptorType = type,         .pBufferInfo = &range};
        vkUpdateDescriptorSets(d->handle, 1, &write, 0, NULL);
    }
    /* More data than this would have needed a binding, which pipeline_build refuses. */
    uint32_t data[PUSH_BYTES / 4];
    gcnspv_module_write_data(module, state, data);
    if (module->push_constant_size)
        vkCmdPushConstants(d->commands, p->layout, module->vulkan_stage,
                           module->push_constant_offset, module->push_constant_size, data);
}

static void bind(const device *d, const pipeline *p, VkPipelineBindPoint point,
                 const gcnspv_state *const *states)
{
    const VkDescriptorSetAllocateInfo info = {
        TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = d->descriptors,
        .descriptorSetCount = SETS, .pSetLayouts = p->set_layouts};
    VkDescriptorSet sets[SETS];
    CHECK(vkAllocateDescriptorSets(d->handle, &info, sets));
    vkCmdBindPipeline(d->commands, point, p->handle);
    const gcnspv_module *module;
    for (uint32_t i = 0; (module = gcnspv_result_module(p->result, i)); i++)
        if (module->stage_index != GCNSPV_NO_STAGE)
            bind_module(d, p, module, states[module->stage_index], sets);
    vkCmdBindDescriptorSets(d->commands, point, p->layout, 0, SETS, sets, 0, NULL);
}

static void draw(const renderer *r, const launch *launch)
{
    const device *d = r->device;
    struct {
        float scale, offset;
    } axes[2];
    uint32_t words[4];
    for (uint32_t i = 0; i < 4; i++)
        words[i] = guest_register(r->guest, GCNSPV_REG_PA_CL_VPORT_XSCALE + i);
    memcpy(axes, words, sizeof axes);
    const VkViewport viewport = {axes[0].offset - axes[0].scale,
                                 axes[1].offset - axes[1].scale,
                                 2 * axes[0].scale,
                                 2 * axes[1].scale,
                                 0,
                                 1};
    const VkRenderingAttachmentInfo target = {TYPE(RENDERING_ATTACHMENT_INFO),
                                              .imageView = d->target_view,
                                              .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    const VkRenderingInfo rendering = {
        TYPE(RENDERING_INFO), .renderArea.extent = {TARGET_SIDE, TARGET_SIDE}, .layerCount = 1,
        .colorAttachmentCount = 1, .pColorAttachments = &target};
    vkCmdSetViewport(d->commands, 0, 1, &viewport);
    vkCmdBeginRendering(d->commands, &rendering);
    vkCmdDraw(d->commands, launch->counts[0], launch->counts[1], 0, 0);
    vkCmdEndRendering(d->commands);
}

void renderer_launch(void *user, const launch *launch)
{
    renderer *r = user;
    uint32_t count = launch->is_draw ? 2 : 1;
    bound_shader shaders[2];
    const gcnspv_entry_stage *stages[2];
    const gcnspv_state *states[2];
    for (uint32_t i = 0; i < count; i++) {
        resolve_shader(r, launch->is_draw ? &draw_units[i] : &dispatch_units[i], &shaders[i]);
        stages[i] = &shaders[i].stage;
        states[i] = shaders[i].stage.state;
    }
    gcnspv_entry *entry = gcnspv_cache_find(r->target, states, count);
    if (!entry)
        check(r, gcnspv_cache_add(r->context, r->target, stages, count, &entry));
    fixed_state fixed = {launch->is_draw ? guest_register(r->guest, GCNSPV_REG_CB_BLEND0_CONTROL)
                                         : 0};
    const pipeline *p = worker_request(&r->worker, entry, fixed);

    /* A draw that is left out spoils a frame. The game may depend on a dispatch's results. */
    if (!launch->is_draw) {
        worker_wait(&r->worker, p);
        bind(r->device, p, VK_PIPELINE_BIND_POINT_COMPUTE, states);
        vkCmdDispatch(r->device->commands, launch->counts[0], launch->counts[1], launch->counts[2]);
    } else if (worker_is_ready(&r->worker, p)) {
        bind(r->device, p, VK_PIPELINE_BIND_POINT_GRAPHICS, states);
        draw(r, launch);
    } else {
        r->skipped_draws++;
    }
    device_barrier(r->device);
}

/* An entry may be from another device or driver. One from this is its own twin. */
static void request_saved_pipelines(renderer *r)
{
    for (gcnspv_entry *entry = NULL, *twin; (entry = gcnspv_cache_next_entry(r->cache, entry));) {
        check(r, gcnspv_entry_retarget(r->context, entry, r->target, &twin));
        for (gcnspv_attachment *saved = NULL;
             (saved = gcnspv_entry_next_attachment(twin, saved));) {
            size_t size;
            const fixed_state *fixed = gcnspv_attachment_bytes(saved, &size);
            if (size == sizeof *fixed)
                worker_request(&r->worker, twin, *fixed);
        }
    }
}

void renderer_start(renderer *r, guest *g, const device *d, const char *cache_path)
{
    *r = (renderer){.guest = g, .device = d};
    require(gcnspv_context_create(NULL, &r->context) == GCNSPV_OK, "out of memory");
    const gcnspv_target_info target = {sizeof target, .host = d->host};
    check(r, gcnspv_cache_create(r->context, &r->cache));
    check(r, gcnspv_cache_target(r->context, r->cache, &target, &r->target));
    check(r,
          gcnspv_cache_load(r->context, r->cache, cache_path, GCNSPV_LOAD_WITHOUT_COMPILING, NULL));
    worker_start(&r->worker, d);
    request_saved_pipelines(r);
    worker_wait(&r->worker, r->worker.last);
}

void renderer_stop(renderer *r, const char *cache_path)
{
    worker_stop(&r->worker);
    check(r, gcnspv_cache_save(r->context, r->cache, cache_path));
    for (uint32_t i = 0; i < r->program_count; i++)
        gcnspv_state_destroy(r->states[i]);
    gcnspv_cache_destroy(r->cache);
    gcnspv_context_destroy(r->context);
}
