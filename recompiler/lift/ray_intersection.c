/* Tests a ray against one node of a bounding volume hierarchy, which is read as plain memory.
 * docs/opcodes.md gives the nodes' layouts. Lanes meet nodes of different kinds, so both tests are
 * computed and the node's type chooses between them. */
#include "recompiler/lift/ray_intersection.h"

#include "recompiler/lift/floats.h"
#include "recompiler/lift/memory.h"

enum { NODE_BOX_16 = 4, NODE_BOX_32 = 5 }; /* the types below these are triangles */
enum { CHILDREN = 4, SMALL_NODE_WORDS = 16, NODE_WORDS = 28, TRIANGLE_ID_WORD = 15 };

typedef struct vec3 {
    ir_ref at[3];
} vec3;

typedef struct query {
    ir_builder *b;
    ir_ref descriptor[4];
    ir_ref type;
    ir_ref is_inside; /* the hierarchy */
    ir_ref extent;
    vec3 origin;
    vec3 direction;
    vec3 inverse;
    ir_ref node[NODE_WORDS];
} query;

static ir_ref half_of(ir_builder *b, ir_ref word, uint32_t index)
{
    return ir_with_imm(b, IR_OP_UNPACK_HALF, IR_B32, word, index % 2);
}

static void read_ray(lifter *l, query *q, uint32_t first)
{
    q->extent = lift_read_image_address(l, first);
    for (uint32_t i = 0; i < 3; i++)
        q->origin.at[i] = lift_read_image_address(l, first + 1 + i);
    for (uint32_t i = 0; i < 6; i++) {
        ir_ref value = l->inst->image.a16
                           ? half_of(q->b, lift_read_image_address(l, first + 4 + i / 2), i)
                           : lift_read_image_address(l, first + 4 + i);
        (i < 3 ? &q->direction : &q->inverse)->at[i % 3] = value;
    }
}

static ir_ref has_type(const query *q, uint32_t type)
{
    return ir_binary_u32(q->b, IR_OP_IEQ, q->type, type);
}

static word_pair shift_pair(ir_builder *b, ir_op op, word_pair x, uint32_t count)
{
    return int_shift_pair(b, op, x, ir_u32(b, count));
}

/* A pointer holds the node's type in three bits, and above them its place in units of 64 bytes. */
static void load_node(lifter *l, query *q, word_pair pointer)
{
    ir_builder *b = q->b;
    word_pair index = shift_pair(b, IR_OP_SHR, pointer, 3);
    word_pair last = {q->descriptor[2], int_mask(b, q->descriptor[3], 0x3ff)};
    word_pair base = {q->descriptor[0], int_mask(b, q->descriptor[1], 0xff)};
    base = shift_pair(b, IR_OP_SHL, base, 8);
    lift_def carry;
    word_pair start = int_add_pairs(l, base, shift_pair(b, IR_OP_SHL, index, 6), &carry);
    q->type = int_mask(b, pointer.low, 7);
    q->is_inside = int_compare_pairs(b, GCN_COND_LE, GCN_TYPE_U64, index, last);

    ir_ref on = ir_and(b, lift_exec(l), q->is_inside);
    on = ir_and(b, on, ir_binary_u32(b, IR_OP_ULT, q->type, NODE_BOX_32 + 1));
    /* Each 64 bytes lie in one page. Saying so lets their loads share one look-up. */
    for (uint32_t word = 0; word < NODE_WORDS; word++) {
        if (word == SMALL_NODE_WORDS) {
            on = ir_and(b, on, has_type(q, NODE_BOX_32));
            start = int_add_pairs(l, start, (word_pair){ir_u32(b, 4 * word), IR_ZERO}, &carry);
        }
        if (word % 4)
            continue;
        ir_ref address = lift_pointer_address(l, 0, (ir_ref[]){start.low, start.high}, IR_ZERO,
                                              (int32_t)(4 * (word % SMALL_NODE_WORDS)));
        ir_ref words = ir_typed(b, IR_OP_LOAD, IR_B32X4, on, address, IR_NONE);
        for (uint32_t i = 0; i < 4; i++)
            q->node[word + i] = ir_extract(b, words, i);
    }
}

/* ---- Boxes ---- */

typedef struct child {
    ir_ref pointer; /* all ones for a miss */
    ir_ref distance;
} child;

/* From the ray's origin to one of the 24 planes, in lengths of the ray. */
static ir_ref plane_distance(const query *q, uint32_t plane)
{
    ir_builder *b = q->b;
    ir_ref narrow = half_of(b, q->node[CHILDREN + plane / 2], plane);
    ir_ref place = ir_select(b, has_type(q, NODE_BOX_16), narrow, q->node[CHILDREN + plane]);
    ir_ref offset = ir_binary(b, IR_OP_FSUB, place, q->origin.at[plane % 3]);
    return float_undocumented_product(b, offset, q->inverse.at[plane % 3]);
}

/* An axis that gives a NaN, as when the ray runs within a plane, limits nothing. A box with no
 * other axis is a miss, which is how builders switch one off. */
static child test_box(const query *q, uint32_t index, ir_ref growth)
{
    ir_builder *b = q->b;
    ir_ref enters = IR_NONE;
    ir_ref leaves = IR_NONE;
    for (uint32_t axis = 0; axis < 3; axis++) {
        ir_ref low = plane_distance(q, 6 * index + axis);
        ir_ref high = plane_distance(q, 6 * index + 3 + axis);
        ir_ref rises = ir_binary(b, IR_OP_FLE, IR_ZERO, q->inverse.at[axis]);
        ir_ref first = ir_select(b, rises, low, high);
        ir_ref second = ir_select(b, rises, high, low);
        enters = enters ? ir_binary(b, IR_OP_FMAX, enters, first) : first;
        leaves = leaves ? ir_binary(b, IR_OP_FMIN, leaves, second) : second;
    }
    ir_ref is_box = ir_not(b, float_either_is_nan(b, enters, leaves));
    enters = float_with(b, IR_OP_FMAX, enters, 0);
    leaves = ir_binary(b, IR_OP_FMUL, ir_binary(b, IR_OP_FMIN, leaves, q->extent), growth);
    ir_ref hits = ir_and(b, is_box, ir_binary(b, IR_OP_FLE, enters, leaves));
    return (child){ir_select(b, hits, q->node[index], ir_u32(b, UINT32_MAX)), enters};
}

static child choose_child(ir_builder *b, ir_ref condition, child x, child y)
{
    ir_ref pointer = ir_select(b, condition, x.pointer, y.pointer);
    return (child){pointer, ir_select(b, condition, x.distance, y.distance)};
}

static void order_children(ir_builder *b, ir_ref sorts, child *first, child *second)
{
    ir_ref swaps = ir_not(b, ir_binary_u32(b, IR_OP_IEQ, second->pointer, UINT32_MAX));
    swaps = ir_and(b, swaps, ir_binary(b, IR_OP_FLT, second->distance, first->distance));
    swaps = ir_or(b, swaps, ir_binary_u32(b, IR_OP_IEQ, first->pointer, UINT32_MAX));
    swaps = ir_and(b, swaps, sorts);
    child nearer = choose_child(b, swaps, *second, *first);
    *second = choose_child(b, swaps, *first, *second);
    *first = nearer;
}

static void test_boxes(const query *q, ir_ref results[4])
{
    static const uint8_t network[][2] = {{0, 2}, {1, 3}, {0, 1}, {2, 3}, {1, 2}};
    ir_builder *b = q->b;
    ir_ref steps = ir_unary(b, IR_OP_U_TO_F, ir_field(b, IR_OP_UBFE, q->descriptor[1], 23, 8));
    ir_ref growth = float_with(b, IR_OP_FADD, float_with(b, IR_OP_FMUL, steps, 0x1p-24), 1);
    ir_ref sorts = int_is_negative(b, q->descriptor[1]);
    child children[CHILDREN];
    for (uint32_t i = 0; i < CHILDREN; i++)
        children[i] = test_box(q, i, growth);
    for (uint32_t i = 0; i < COUNT_OF(network); i++)
        order_children(b, sorts, &children[network[i][0]], &children[network[i][1]]);
    for (uint32_t i = 0; i < CHILDREN; i++)
        results[i] = children[i].pointer;
}

/* ---- Triangles ---- */

static vec3 difference(ir_builder *b, vec3 x, vec3 y)
{
    for (uint32_t i = 0; i < 3; i++)
        x.at[i] = ir_binary(b, IR_OP_FSUB, x.at[i], y.at[i]);
    return x;
}

static vec3 cross(ir_builder *b, vec3 x, vec3 y)
{
    vec3 result;
    for (uint32_t i = 0; i < 3; i++) {
        ir_ref first = ir_binary(b, IR_OP_FMUL, x.at[(i + 1) % 3], y.at[(i + 2) % 3]);
        ir_ref second = ir_binary(b, IR_OP_FMUL, x.at[(i + 2) % 3], y.at[(i + 1) % 3]);
        result.at[i] = ir_binary(b, IR_OP_FSUB, first, second);
    }
    return result;
}

static ir_ref dot(ir_builder *b, vec3 x, vec3 y)
{
    ir_ref sum = ir_binary(b, IR_OP_FMUL, x.at[0], y.at[0]);
    for (uint32_t i = 1; i < 3; i++)
        sum = ir_binary(b, IR_OP_FADD, sum, ir_binary(b, IR_OP_FMUL, x.at[i], y.at[i]));
    return sum;
}

/* A node's five vertices make a fan of four triangles, and the type says which. */
static vec3 corner_from_origin(const query *q, uint32_t corner)
{
    static const uint8_t vertices[4][3] = {{0, 1, 2}, {1, 3, 2}, {2, 3, 4}, {2, 4, 0}};
    vec3 place;
    for (uint32_t axis = 0; axis < 3; axis++) {
        place.at[axis] = q->node[3 * vertices[0][corner] + axis];
        for (uint32_t type = 1; type < COUNT_OF(vertices); type++)
            place.at[axis] = ir_select(q->b, has_type(q, type),
                                       q->node[3 * vertices[type][corner] + axis], place.at[axis]);
    }
    return difference(q->b, place, q->origin);
}

/* The triangle's byte of the id word has two bits for each barycentric, which name its corner. */
static ir_ref named_weight(const query *q, const ir_ref weights[3], uint32_t first_bit)
{
    ir_builder *b = q->b;
    ir_ref first = ir_binary_u32(b, IR_OP_SHL, q->type, 3);
    ir_ref byte = int_shift(b, IR_OP_SHR, q->node[TRIANGLE_ID_WORD], first);
    ir_ref corner = ir_field(b, IR_OP_UBFE, byte, first_bit, 2);
    ir_ref weight = ir_select(b, ir_binary_u32(b, IR_OP_IEQ, corner, 1), weights[1], weights[0]);
    return ir_select(b, ir_binary_u32(b, IR_OP_IEQ, corner, 2), weights[2], weight);
}

/* A corner's weight is the volume that the ray spans with the opposite edge. Two triangles that
 * share an edge get the same bits for it but for the sign, so no ray slips between them. */
static void test_triangle(const query *q, ir_ref results[4])
{
    ir_builder *b = q->b;
    vec3 corners[3];
    ir_ref weights[3];
    for (uint32_t i = 0; i < 3; i++)
        corners[i] = corner_from_origin(q, i);
    for (uint32_t i = 0; i < 3; i++)
        weights[i] = dot(b, q->direction, cross(b, corners[(i + 2) % 3], corners[(i + 1) % 3]));
    ir_ref total =
        ir_binary(b, IR_OP_FADD, ir_binary(b, IR_OP_FADD, weights[0], weights[1]), weights[2]);
    vec3 edge = difference(b, corners[2], corners[0]);
    ir_ref distance = dot(b, corners[0], cross(b, edge, difference(b, corners[1], corners[0])));

    ir_ref from_behind = float_with(b, IR_OP_FLT, total, 0);
    ir_ref hits = float_with(b, IR_OP_FNE, total, 0);
    for (uint32_t i = 0; i < 4; i++) {
        ir_ref term = float_negate_if(b, from_behind, i < 3 ? weights[i] : distance);
        hits = ir_and(b, hits, ir_binary(b, IR_OP_FLE, IR_ZERO, term));
    }
    ir_ref gives_weights = int_is_nonzero(b, int_mask(b, q->descriptor[3], 1u << 24));
    results[0] = float_constant_if(b, ir_not(b, hits), INFINITY, distance);
    results[1] = float_constant_if(b, ir_not(b, hits), 1, total);
    results[2] =
        ir_select(b, gives_weights, named_weight(q, weights, 0), q->node[TRIANGLE_ID_WORD]);
    ir_ref status = int_constant_if(b, hits, 1, IR_ZERO);
    results[3] = ir_select(b, gives_weights, named_weight(q, weights, 2), status);
}

void lift_ray_intersection(lifter *l)
{
    ir_builder *b = l->b;
    const gcn_inst *inst = l->inst;
    bool is_wide = inst->op == GCN_OP_IMAGE_BVH64_INTERSECT_RAY;
    if (inst->image.d16 || inst->image.lwe || inst->memory.tfe)
        lift_refuse(l, "d16, lwe and tfe have no defined meaning for a ray");
    query q = {.b = b};
    for (uint32_t i = 0; i < 4; i++)
        q.descriptor[i] = lift_read(l, operand_word(inst->memory.base, i));
    word_pair pointer = {lift_read_image_address(l, 0), IR_ZERO};
    if (is_wide)
        pointer.high = lift_read_image_address(l, 1);
    read_ray(l, &q, is_wide ? 2 : 1);
    load_node(l, &q, pointer);

    ir_ref boxes[4];
    ir_ref triangle[4];
    test_boxes(&q, boxes);
    test_triangle(&q, triangle);
    ir_ref is_triangle = ir_binary_u32(b, IR_OP_ULT, q.type, NODE_BOX_16);
    ir_ref is_tested = ir_and(b, q.is_inside, ir_binary_u32(b, IR_OP_ULT, q.type, NODE_BOX_32 + 1));
    for (uint32_t i = 0; i < 4; i++) {
        ir_ref result = ir_select(b, is_triangle, triangle[i], boxes[i]);
        lift_write(l, operand_word(inst->dst, i),
                   ir_select(b, is_tested, result, ir_u32(b, UINT32_MAX)));
    }
}
