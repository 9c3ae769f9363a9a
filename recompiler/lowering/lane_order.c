/* Lockstep in the buffers and images of a dispatch. It waits for emit, since only the plan
 * knows which descriptors are one, and only the key which of them overlap. */
#include "recompiler/descriptors/descriptor.h"
#include "recompiler/ir/guest_image.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/lowering/lowering.h"
#include "recompiler/support/bits.h"

/* A resource's own region has a lower number. */
enum { ALIASED_BUFFERS = 61, ALIASED_IMAGES, GDS };

typedef struct surveyor {
    const lowering *l;
    const bool *live;
    bool images_may_alias;
} surveyor;

static uint64_t region(uint32_t number)
{
    return (uint64_t)1 << number;
}

static uint32_t facts_of(const lowering *l, uint32_t resource)
{
    return l->keys ? l->keys[resource].facts : 0;
}

static bool is_stored_image(const lowering *l, uint32_t resource)
{
    const planned_resource *planned = &l->plan->resources[resource];
    return is_image_or_sampler(planned) && planned->uses & USE_TEXELS &&
           (!l->keys || facts_of(l, resource) & KEY_STORED);
}

/* The key says whether an image's memory is stored to, but not through which T#. */
static bool reads_a_stored_image(const lowering *l)
{
    for (uint32_t i = 0; i < l->plan->resource_count; i++)
        if (is_stored_image(l, i) && l->plan->resources[i].access & GCNSPV_ACCESS_READ)
            return true;
    return false;
}

static uint64_t regions_of(const surveyor *s, const ir_inst *address)
{
    const lowering *l = s->l;
    if (address_route_of(address) == ROUTE_PAGES)
        return region(ALIASED_BUFFERS);
    uint64_t regions = 0;
    uint32_t count = 0;
    for (const uint32_t *option = route_options(address, l->plan->choices, &count); count--;) {
        uint32_t resource = *option++;
        if (address->op == IR_OP_IMAGE)
            regions |=
                s->images_may_alias && is_stored_image(l, resource) ? region(ALIASED_IMAGES) : 0;
        else if (is_scratch_resource(l, resource))
            continue;
        else if (may_be_aliased(l, resource))
            regions |= region(ALIASED_BUFFERS);
        regions |= region(resource % ALIASED_BUFFERS);
    }
    return regions;
}

static void add_term(ir_place *place, ir_ref value, uint32_t factor)
{
    place->terms[place->count++] = (ir_term){value ? value : IR_ZERO, factor};
}

/* Later words may be anything: only the T# says how many count. */
static uint32_t sure_coordinates(const lowering *l, uint32_t resource, uint32_t mode)
{
    uint32_t type = 8 | bit_field(facts_of(l, resource), KEY_IMAGE_TYPE, 3);
    uint32_t dim = mode & IMAGE_HAS_DIM ? 8 | (mode & IMAGE_DIM) : type;
    if (type == GCNSPV_IMAGE_1D || type == GCNSPV_IMAGE_1D_ARRAY || dim == GCNSPV_IMAGE_1D ||
        dim == GCNSPV_IMAGE_1D_ARRAY || mode & IMAGE_A16)
        return 1;
    return type == GCNSPV_IMAGE_3D && dim == type ? 3 : 2;
}

static void place_texel(const surveyor *s, const ir_inst *address, ir_place *place)
{
    const ir_inst *image = ir_at(s->l->old, address->arg[0]);
    const ir_inst *vector = ir_at(s->l->old, address->arg[1]);
    place->regions = regions_of(s, image);
    if (address_route_of(image) != ROUTE_RESOURCE ||
        (vector->op != IR_OP_VECTOR && vector->type != IR_B32)) {
        add_term(place, IR_ZERO, 1);
        return;
    }
    place->frame = (uint64_t)address->imm << 32 | (1 + image->imm);
    uint32_t count = min_u32(sure_coordinates(s->l, image->imm, address->imm),
                             ir_type_words((ir_type)vector->type));
    for (uint32_t i = 0; i < count; i++)
        add_term(place, vector->op == IR_OP_VECTOR ? vector->arg[i] : address->arg[1], 1);
}

static uint32_t bytes_of(const surveyor *s, const ir_inst *access, uint32_t facts)
{
    if (!access->imm)
        return access_bytes(access, access_type(s->l->old, access));
    uint32_t format = access->imm & IR_FORMAT_OF_INSTRUCTION
                          ? format_of_instruction(s->l->shader->isa, access->imm & IR_FORMAT_MASK)
                          : bit_field(facts, KEY_FORMAT, V_FORMAT_BITS);
    return format ? format_bytes(format) : MAX_FORMAT_BYTES;
}

/* Paged pointers are compared by their low words, which equal addresses share. */
static void place_bytes(const surveyor *s, const ir_inst *access, const ir_inst *address,
                        ir_place *place)
{
    const lowering *l = s->l;
    address_route route = address_route_of(address);
    uint32_t facts = route == ROUTE_RESOURCE ? facts_of(l, address->imm) : 0;
    bool is_buffer = address->op == IR_OP_BUFFER_ADDRESS;
    bool is_indexed = is_buffer && address->arg[1] && !(address->flags & IR_ADDRESS_64);
    place->regions = regions_of(s, address);
    place->size = bytes_of(s, access, facts);
    add_term(place, address->arg[2], 1);
    add_term(place, address->arg[3], 1);
    if (route == ROUTE_PAGES && !is_buffer) {
        place->frame = UINT64_MAX;
        add_term(place, address->arg[0], 1);
    } else if (route == ROUTE_RESOURCE && !(facts & (KEY_SWIZZLES | KEY_ADDS_LANE)) &&
               (l->keys || !is_indexed)) {
        place->frame = 1 + address->imm;
        if (is_indexed)
            add_term(place, address->arg[1],
                     bit_field(l->keys[address->imm].layout, KEY_STRIDE, V_STRIDE_BITS));
    }
}

static bool find_place(void *user, ir_ref ref, ir_place *place)
{
    const surveyor *s = user;
    const ir_inst *access = ir_at(s->l->old, ref);
    const ir_inst *address = ir_at(s->l->old, access->arg[1]);
    if (!s->live[ref] || address->op == IR_OP_LDS_ADDRESS || address->op == IR_OP_SCRATCH_ADDRESS)
        return false;
    *place = (ir_place){.regions = region(GDS)};
    if (address->op == IR_OP_TEXEL_ADDRESS)
        place_texel(s, address, place);
    else if (address->op == IR_OP_GDS_ADDRESS)
        add_term(place, IR_ZERO, 1);
    else
        place_bytes(s, access, address, place);
    return true;
}

ir_function *order_lanes(lowering *l, const bool *live)
{
    if (l->shader->stage != GCNSPV_STAGE_COMPUTE || (l->is_cpu && !l->old->is_per_lane))
        return NULL;
    surveyor s = {l, live, l->plan->has_images && reads_a_stored_image(l)};
    uint32_t unordered = GCNSPV_NO_OFFSET;
    ir_function *ordered =
        ir_order_places(l->space, l->old, l->shader->group_size, find_place, &s, &unordered);
    if (unordered != GCNSPV_NO_OFFSET)
        LIST_ADD_LASTING(l->space, l->out->caveats) =
            (gcnspv_caveat){GCNSPV_CAVEAT_LOCKSTEP, unordered, IR_LOCKSTEP_CAVEAT};
    return ordered;
}
