/* Words to nodes: the grammar, the order of the sections, and the definitions of IDs. */
#include <string.h>

#include "specializer/grammar.h"
#include "specializer/parser.h"
#include "specializer/passes.h"

enum { HEADER_WORDS = 5, MAX_BOUND = 0x3fffff, MAX_WORDS = 1 << 28, NEWEST_VERSION = 0x10600 };

enum { CAPABILITY_GRAPH = 4191 };

/* What an OpExtInstImport names, in its `bits`. */
enum { SET_UNKNOWN, SET_GLSL, SET_NON_SEMANTIC, SET_SHADER_DEBUG_INFO, SET_OPENCL_DEBUG_INFO };

typedef struct definition {
    sp_node *node;
    sp_note *notes;
} definition;

/* A use that comes before its definition. A note's target has no slot. */
typedef struct fixup {
    sp_ref *slot;
    const sp_node *user;
    uint32_t id;
} fixup;

typedef struct parser {
    sp_job *job;
    uint32_t bound;
    definition *definitions;
    SP_LIST(fixup) fixups;
    bool *is_id;
    sp_section section;
    sp_capabilities capabilities;
    bool has_memory_model;
    bool has_linkage;
    bool has_groups;
    sp_nodes forward_pointers;
    sp_function *function; /* that is open */
    sp_block *block;       /* likewise */
    bool is_past_phis;     /* of that block */

    /* The instruction at hand. Its operands lack the result and its type. */
    uint32_t offset;
    const sp_opcode *opcode;
    const uint32_t *operands;
    uint32_t count;
} parser;

#define FAIL(p, ...) sp_fail((p)->job->work, GCNSPV_ERROR_INVALID_CODE, (p)->offset, __VA_ARGS__)

static definition *definition_of(const parser *p, uint32_t id)
{
    if (id - 1 >= p->bound - 1)
        FAIL(p, "%s has the ID %u, and the module's bound is %u", p->opcode->name, id, p->bound);
    return &p->definitions[id];
}

static sp_node *defined(const parser *p, uint32_t id)
{
    sp_node *node = definition_of(p, id)->node;
    if (!node)
        FAIL(p, "%s uses the ID %u before it is defined", p->opcode->name, id);
    return node;
}

static void need_operands(const parser *p, uint32_t count)
{
    if (p->count < count)
        FAIL(p, "%s has too few words", p->opcode->name);
}

static uint32_t take_operand(parser *p)
{
    need_operands(p, 1);
    p->count--;
    return *p->operands++;
}

static void match(const parser *p, const char *operands)
{
    sp_match_operands(p->job->work, p->offset, p->opcode, operands, p->operands, p->count,
                      p->is_id);
}

static inline void take_id(parser *p, const sp_node *node, sp_ref *slot, uint32_t id,
                           bool may_look_ahead)
{
    *slot = may_look_ahead ? definition_of(p, id)->node : defined(p, id);
    if (!*slot)
        SP_ADD(p->job->work, p->fixups) = (fixup){slot, node, id};
}

/* A node of the operands that are left, once they are matched. */
static sp_node *make_node(parser *p, sp_arena *arena, bool may_look_ahead)
{
    uint32_t id_count = 0;
    uint32_t end_of_ids = 0;
    for (uint32_t i = 0; i < p->count; i++) {
        id_count += p->is_id[i];
        end_of_ids = p->is_id[i] ? i + 1 : end_of_ids;
    }
    sp_node *node = sp_new_node(p->job, arena, p->opcode->opcode, p->opcode->flags, NULL, id_count);
    node->offset = p->offset;
    node->literal_count = (uint16_t)(p->count - id_count);
    uint32_t *literals = NULL;
    if (node->literal_count)
        node->literals = literals =
            SP_NEW(p->job->work, &p->job->work->lasting, uint32_t, node->literal_count);
    sp_ref *slot = node->in;
    for (uint32_t i = 0; i < p->count; i++) {
        uint32_t word = p->operands[i];
        if (p->is_id[i]) {
            take_id(p, node, slot++, word, may_look_ahead);
        } else if (literals) {
            *literals++ = word;
            /* Switches and entry points are longer, and are written their own way. */
            node->layout |= i < end_of_ids && i < 32 ? 1u << i : 0;
        }
    }
    return node;
}

static void add_note(parser *p, uint32_t target, const sp_node *node)
{
    definition *place = definition_of(p, target);
    sp_note *note = SP_NEW(p->job->work, &p->job->work->lasting, sp_note, 1);
    *note = (sp_note){node, place->notes};
    if (!place->notes)
        SP_ADD(p->job->work, p->fixups) = (fixup){NULL, node, target};
    place->notes = note;
}

/* Groups may say the same thing twice, which decorations of their own may not. */
static bool is_repeated(const sp_node *note, const sp_note *others)
{
    enum { MAX_STEPS = 256 };
    for (uint32_t step = 0; others && step < MAX_STEPS; step++, others = others->next) {
        const sp_node *other = others->node;
        if (other == note ||
            (other->op == note->op && !note->count && !other->count &&
             other->literal_count == note->literal_count &&
             !memcmp(other->literals, note->literals, note->literal_count * sizeof(uint32_t))))
            return true;
    }
    return false;
}

static void define(parser *p, uint32_t id, sp_node *node)
{
    definition *place = definition_of(p, id);
    if (place->node)
        FAIL(p, "the ID %u is defined twice", id);
    place->node = node;
    if (!place->notes || node->op == SpvOpDecorationGroup)
        return;
    /* They were gathered last first. */
    for (sp_note *note = place->notes, *next; note; note = next) {
        next = (sp_note *)note->next;
        if (p->has_groups && is_repeated(note->node, node->notes))
            continue;
        note->next = node->notes;
        node->notes = note;
    }
    sp_apply_notes(p->job, node);
}

static sp_node *as_member_note(parser *p, const sp_node *note, uint32_t member)
{
    sp_work *work = p->job->work;
    if (note->op != SpvOpDecorate && note->op != SpvOpDecorateString)
        FAIL(p, "the group has a decoration that a member can't take");
    /* The opcode, the struct and the member come before the literals. */
    if (3u + note->literal_count > UINT16_MAX)
        sp_fail(work, GCNSPV_ERROR_LIMIT, p->offset, "a member's decoration would be too long");
    sp_node *node = sp_copy_node(p->job, &work->lasting, note, 0);
    uint32_t *literals = SP_NEW(work, &work->lasting, uint32_t, ++node->literal_count);
    literals[0] = member;
    memcpy(literals + 1, note->literals, note->literal_count * sizeof *literals);
    node->op = note->op == SpvOpDecorate ? SpvOpMemberDecorate : SpvOpMemberDecorateString;
    node->literals = literals;
    node->layout = 0;
    return node;
}

static void apply_group(parser *p)
{
    if (defined(p, p->operands[0])->op != SpvOpDecorationGroup)
        FAIL(p, "the ID %u is no decoration group", p->operands[0]);
    p->has_groups = true;
    bool is_for_members = p->opcode->opcode == SpvOpGroupMemberDecorate;
    for (uint32_t i = 1; i < p->count; i += is_for_members ? 2 : 1) {
        if (definition_of(p, p->operands[i])->node)
            FAIL(p, "a group can't decorate the ID %u", p->operands[i]);
        for (const sp_note *note = p->definitions[p->operands[0]].notes; note; note = note->next) {
            if (note->node->flags & SP_DEBUG)
                continue;
            if (++p->job->module.code_size > MAX_BOUND)
                sp_fail(p->job->work, GCNSPV_ERROR_LIMIT, p->offset, "too many group decorations");
            add_note(p, p->operands[i],
                     is_for_members ? as_member_note(p, note->node, p->operands[i + 1])
                                    : note->node);
        }
    }
}

static void parse_note(parser *p)
{
    uint32_t op = p->opcode->opcode;
    match(p, p->opcode->operands);
    if (op == SpvOpGroupDecorate || op == SpvOpGroupMemberDecorate) {
        apply_group(p);
        return;
    }
    uint32_t target = take_operand(p);
    memmove(p->is_id, p->is_id + 1, p->count);
    sp_node *node = make_node(p, &p->job->work->lasting, true);
    node->flags |= p->opcode->section == SP_SECTION_NAMES ? SP_DEBUG : 0;
    add_note(p, target, node);
}

static uint32_t identify_set(const sp_node *import)
{
    if (sp_has_text(import, 0, "GLSL.std.450", true))
        return SET_GLSL;
    if (sp_has_text(import, 0, "OpenCL.DebugInfo.100", true))
        return SET_OPENCL_DEBUG_INFO;
    if (sp_has_text(import, 0, "NonSemantic.Shader.DebugInfo.", false))
        return SET_SHADER_DEBUG_INFO;
    return sp_has_text(import, 0, "NonSemantic.", false) ? SET_NON_SEMANTIC : SET_UNKNOWN;
}

static void add_to_preamble(parser *p, sp_node *node)
{
    sp_module *module = &p->job->module;
    switch (node->op) {
    case SpvOpCapability:
        p->capabilities.int8 |= node->literals[0] == SpvCapabilityInt8;
        p->capabilities.int16 |= node->literals[0] == SpvCapabilityInt16;
        p->capabilities.float16 |= node->literals[0] == SpvCapabilityFloat16;
        p->has_linkage |= node->literals[0] == SpvCapabilityLinkage;
        if (node->literals[0] == SpvCapabilityKernel)
            sp_fail(p->job->work, GCNSPV_ERROR_UNSUPPORTED, p->offset,
                    "the module is an OpenCL kernel, and not for Vulkan");
        if (node->literals[0] == CAPABILITY_GRAPH)
            sp_fail(p->job->work, GCNSPV_ERROR_UNSUPPORTED, p->offset,
                    "the module is a data graph, and not a shader");
        break;
    case SpvOpExtInstImport:
        node->bits = identify_set(node);
        if (node->bits == SET_GLSL && !module->glsl)
            module->glsl = node;
        break;
    case SpvOpMemoryModel:
        if (p->has_memory_model)
            FAIL(p, "the module has two memory models");
        p->has_memory_model = true;
        break;
    case SpvOpExecutionMode:
        module->flushes_denormals |= node->literals[0] == SpvExecutionModeDenormFlushToZero;
        break;
    case SpvOpModuleProcessed: SP_ADD(p->job->work, module->processes) = node; return;
    case SpvOpDecorationGroup: return;
    default: break;
    }
    node->flags |= p->opcode->section == SP_SECTION_SOURCES ? SP_DEBUG : 0;
    SP_ADD(p->job->work, module->preamble) = node;
}

static sp_node *parse_ext_inst(parser *p, sp_arena *arena)
{
    need_operands(p, 2);
    const sp_node *set = defined(p, p->operands[0]);
    uint32_t number = p->operands[1];
    if (set->op != SpvOpExtInstImport)
        FAIL(p, "the ID %u is no instruction set", p->operands[0]);
    match(p, p->opcode->operands);
    if (set->bits == SET_GLSL) {
        if (!number || number >= GLSLstd450Count || !p->block)
            FAIL(p, "GLSL.std.450 has no instruction %u that may stand here", number);
        p->operands += 2;
        p->count -= 2;
        match(p, "i*i");
        sp_node *node = make_node(p, arena, false);
        node->op = (uint16_t)(SP_OP_GLSL + number);
        if (number >= GLSLstd450InterpolateAtCentroid && number <= GLSLstd450InterpolateAtOffset)
            node->flags |= SP_REMOVABLE;
        else if (number != GLSLstd450Modf && number != GLSLstd450Frexp)
            node->flags |= SP_REMOVABLE | SP_PURE;
        return node;
    }
    if (set->bits == SET_OPENCL_DEBUG_INFO) {
        const char *operands = sp_debug_info_operands(number);
        if (!operands)
            FAIL(p, "OpenCL.DebugInfo.100 has no instruction %u", number);
        sp_match_operands(p->job->work, p->offset, p->opcode, operands, p->operands + 2,
                          p->count - 2, p->is_id + 2);
    }
    sp_node *node = make_node(p, arena, !p->block);
    node->flags |= set->bits >= SET_SHADER_DEBUG_INFO ? SP_DEBUG : 0;
    return node;
}

static sp_node *parse_spec_op(parser *p)
{
    const sp_opcode *inner = sp_find_opcode(take_operand(p));
    if (!inner || !inner->has_type || inner->section != SP_SECTION_CODE ||
        inner->opcode == SpvOpFunction || inner->opcode == SpvOpFunctionParameter ||
        inner->opcode == SpvOpFunctionCall || inner->opcode == SpvOpPhi ||
        inner->opcode == SpvOpLoad)
        FAIL(p, "OpSpecConstantOp names no operation that it can do");
    match(p, inner->operands);
    sp_node *node = make_node(p, &p->job->work->lasting, false);
    node->op = inner->opcode;
    node->flags = SP_RESULT | SP_SPEC | SP_SPEC_OP;
    return node;
}

/* The pointer's node is made here, so that a struct can refer to it. */
static sp_node *parse_forward_pointer(parser *p)
{
    match(p, p->opcode->operands);
    if (!definition_of(p, p->operands[0])->node) {
        sp_node *pointer = sp_new_node(p->job, &p->job->work->lasting, SpvOpTypePointer,
                                       SP_RESULT | SP_TYPE | SP_FORWARD, NULL, 1);
        pointer->in[0] = NULL;
        pointer->offset = p->offset;
        pointer->flags |= p->operands[1] == SpvStorageClassPhysicalStorageBuffer ? SP_PLAIN : 0;
        pointer->leaves = 1;
        define(p, p->operands[0], pointer);
        SP_ADD(p->job->work, p->forward_pointers) = pointer;
    }
    return make_node(p, &p->job->work->lasting, false);
}

static sp_node *parse_operands(parser *p, sp_arena *arena)
{
    const char *operands = p->opcode->operands;
    switch (p->opcode->opcode) {
    case SpvOpExtInst:
    case SP_OP_EXT_INST_WITH_FORWARD_REFS: return parse_ext_inst(p, arena);
    case SpvOpSpecConstantOp: return parse_spec_op(p);
    case SpvOpTypeForwardPointer: return parse_forward_pointer(p);
    case SpvOpSwitch: {
        need_operands(p, 2);
        const sp_node *type = defined(p, p->operands[0])->type;
        operands = type && type->width == 64 ? "ii*lli" : operands;
        break;
    }
    default: break;
    }
    /* In code, dominance decides what may be used. */
    bool may_look_ahead = p->block || p->opcode->section <= SP_SECTION_MODES;
    if (!sp_are_ids(operands, p->count)) {
        match(p, operands);
        return make_node(p, arena, may_look_ahead);
    }
    sp_node *node = sp_new_node(p->job, arena, p->opcode->opcode, p->opcode->flags, NULL, p->count);
    node->offset = p->offset;
    for (uint32_t i = 0; i < p->count; i++)
        take_id(p, node, &node->in[i], p->operands[i], may_look_ahead);
    return node;
}

static bool ends_block(uint32_t op)
{
    return (op >= SpvOpBranch && op <= SpvOpUnreachable) || op == SpvOpTerminateInvocation ||
           op == SpvOpIgnoreIntersectionKHR || op == SpvOpTerminateRayKHR ||
           op == SP_OP_EMIT_MESH_TASKS || op == SP_OP_ABORT;
}

static void add_to_block(parser *p, sp_node *node)
{
    sp_block *block = p->block;
    node->block = block;
    p->job->module.code_size++;
    if (node->op == SpvOpLabel || node->op == SpvOpFunctionEnd || node->op == SpvOpFunction ||
        node->op == SpvOpFunctionParameter)
        FAIL(p, "%s is inside a block", p->opcode->name);
    if (ends_block(node->op)) {
        block->exit = node;
        p->block = NULL;
    } else if (block->control) {
        if (!(node->flags & SP_DEBUG))
            FAIL(p, "%s is between a merge instruction and its branch", p->opcode->name);
    } else if (node->op == SpvOpLoopMerge || node->op == SpvOpSelectionMerge) {
        block->control = node;
    } else if (node->op == SpvOpPhi) {
        if (p->is_past_phis)
            FAIL(p, "OpPhi follows another kind of instruction");
        sp_add_phi(block, node);
    } else {
        p->is_past_phis |= !(node->flags & SP_DEBUG);
        sp_append(block, node);
    }
}

static void add_between_blocks(parser *p, sp_node *node)
{
    sp_function *function = p->function;
    if (node->op == SpvOpLabel) {
        p->block = node->block = sp_new_block(p->job);
        p->is_past_phis = false;
        SP_ADD(p->job->work, function->blocks) = p->block;
    } else if (node->op == SpvOpFunctionParameter && !function->blocks.count) {
        SP_ADD(p->job->work, function->parameters) = node;
    } else if (node->op == SpvOpFunctionEnd) {
        if (!function->blocks.count && !p->has_linkage)
            FAIL(p, "the function has no blocks");
        p->function = NULL;
    } else if (node->flags & SP_DEBUG) {
        node->block = sp_new_block(p->job); /* of no function, so that nothing can use it */
    } else {
        FAIL(p, "%s is outside any block", p->opcode->name);
    }
}

static void add_global(parser *p, sp_node *node)
{
    sp_module *module = &p->job->module;
    if (node->op == SpvOpFunction) {
        node->bits = module->functions.count;
        p->function = &SP_ADD(p->job->work, module->functions);
        *p->function = (sp_function){.declaration = node};
    } else if (p->opcode->section == SP_SECTION_CODE) {
        FAIL(p, "%s is outside any function", p->opcode->name);
    } else if (module->functions.count && !(node->flags & SP_DEBUG) && node->op != SpvOpExtInst &&
               node->op != SP_OP_EXT_INST_WITH_FORWARD_REFS) {
        FAIL(p, "%s follows a function", p->opcode->name);
    }
    sp_declare(p->job, node, &p->capabilities);
    SP_ADD(p->job->work, module->globals) = node;
}

static sp_node *complete_pointer(parser *p, sp_node *pointer, const sp_node *node)
{
    if (node->op != SpvOpTypePointer && node->op != SP_OP_UNTYPED_POINTER)
        FAIL(p, "OpTypeForwardPointer declared this as a pointer");
    pointer->op = node->op;
    pointer->count = node->count;
    pointer->in[0] = node->count ? node->in[0] : NULL;
    pointer->literals = node->literals;
    pointer->literal_count = node->literal_count;
    pointer->layout = node->layout;
    pointer->offset = node->offset;
    return pointer;
}

static void parse_instruction(parser *p)
{
    sp_work *work = p->job->work;
    const sp_opcode *opcode = p->opcode;
    sp_section section = opcode->section;
    if (section == SP_SECTION_ANYWHERE)
        section = p->section == SP_SECTION_CODE ? SP_SECTION_CODE : SP_SECTION_GLOBALS;
    if (section < p->section)
        FAIL(p, "%s is too late in the module", opcode->name);
    p->section = section;
    if ((section == SP_SECTION_NAMES || section == SP_SECTION_ANNOTATIONS) && !opcode->flags) {
        parse_note(p);
        return;
    }

    sp_node *type = opcode->has_type ? defined(p, take_operand(p)) : NULL;
    if (type && (!(type->flags & SP_TYPE) || (type->flags & SP_FORWARD && !type->literals)))
        FAIL(p, "the result type of %s is no type", opcode->name);
    uint32_t id = opcode->flags & SP_RESULT ? take_operand(p) : 0;
    /* Merge instructions and exits are shared by every later copy of their block. */
    bool is_passing = p->function && opcode->flags & SP_RESULT;
    sp_node *node = parse_operands(p, is_passing ? &work->scratch : &work->lasting);
    node->type = type;
    if (node->op == SpvOpLine || node->op == SpvOpNoLine)
        node->flags |= SP_DEBUG;
    if (opcode->flags & SP_RESULT) {
        sp_node *early = definition_of(p, id)->node;
        if (early && early->flags & SP_FORWARD && !early->literals)
            node = complete_pointer(p, early, node);
        else
            define(p, id, node);
    }

    if (node->op == SpvOpNop)
        return;
    if (p->block)
        add_to_block(p, node);
    else if (p->function)
        add_between_blocks(p, node);
    else if (section >= SP_SECTION_GLOBALS)
        add_global(p, node);
    else
        add_to_preamble(p, node);
}

static void resolve_fixups(parser *p)
{
    for (uint32_t i = 0; i < p->fixups.count; i++) {
        const fixup *use = &p->fixups.items[i];
        sp_node *node = p->definitions[use->id].node;
        if (!node)
            SP_INVALID(p->job, use->user, "%s uses the ID %u, which is never defined",
                       sp_op_name(use->user), use->id);
        if (!use->slot)
            continue;
        *use->slot = node;
        if (node->op == SpvOpDecorationGroup ||
            (!use->user->block && (node->block || node->op == SpvOpFunctionParameter)))
            SP_INVALID(p->job, use->user, "%s can't use the ID %u", sp_op_name(use->user), use->id);
    }
    for (uint32_t i = 0; i < p->forward_pointers.count; i++)
        if (!p->forward_pointers.items[i]->literals)
            SP_INVALID(p->job, p->forward_pointers.items[i], "the pointer is never defined");
}

static void check_entry_points(parser *p)
{
    sp_module *module = &p->job->module;
    bool has_entry = false;
    for (uint32_t i = 0; i < module->preamble.count; i++) {
        sp_node *node = module->preamble.items[i];
        bool is_mode = node->op == SpvOpExecutionMode || node->op == SpvOpExecutionModeId;
        if (node->op == SpvOpSource && node->count && node->in[0]->op != SpvOpString)
            SP_INVALID(p->job, node, "the file of OpSource is no string");
        if (node->op != SpvOpEntryPoint && !is_mode)
            continue;
        if (node->in[0]->op != SpvOpFunction)
            SP_INVALID(p->job, node, "%s names no function", sp_op_name(node));
        sp_function *function = &module->functions.items[node->in[0]->bits];
        if (is_mode && !function->is_entry)
            SP_INVALID(p->job, node, "%s names no entry point", sp_op_name(node));
        function->is_entry = has_entry = true;
        node->in[0]->flags |= SP_ROOT;
        for (uint32_t k = 1; k < node->count && !is_mode; k++)
            if (!sp_is_variable(node->in[k]))
                SP_INVALID(p->job, node, "the interface lists something that is no variable");
    }
    if (!p->has_memory_model)
        FAIL(p, "the module has no OpMemoryModel");
    if (!has_entry && !p->has_linkage)
        FAIL(p, "the module has no entry point");
}

/* Returns the words in this machine's byte order. */
static const uint32_t *parse_header(parser *p, const uint32_t *words, size_t count)
{
    if (count && words[0] != SpvMagicNumber && words[0] != 0x03022307)
        FAIL(p, "this is not SPIR-V: it starts with 0x%08x", words[0]);
    if (count < HEADER_WORDS)
        FAIL(p, "the module ends inside its header");
    if (count > MAX_WORDS)
        sp_fail(p->job->work, GCNSPV_ERROR_LIMIT, 0, "the module is larger than 1 GiB");
    if (words[0] != SpvMagicNumber) {
        uint32_t *swapped = SP_SCRATCH(p->job->work, uint32_t, count);
        for (size_t i = 0; i < count; i++)
            swapped[i] = words[i] << 24 | (words[i] & 0xff00) << 8 | (words[i] >> 8 & 0xff00) |
                         words[i] >> 24;
        words = swapped;
    }
    p->offset = 1;
    if (words[1] & 0xff0000ff || words[1] < 0x10000)
        FAIL(p, "0x%08x is no version", words[1]);
    if (words[1] > NEWEST_VERSION)
        sp_fail(p->job->work, GCNSPV_ERROR_UNSUPPORTED, 1, "SPIR-V %u.%u is newer than the grammar",
                words[1] >> 16, words[1] >> 8 & 0xff);
    p->offset = 3;
    if (!words[3] || words[3] > MAX_BOUND)
        FAIL(p, "the bound of %u is outside SPIR-V's limits", words[3]);
    p->offset = 4;
    if (words[4])
        FAIL(p, "the header's reserved word is not 0");
    p->job->module.version = words[1];
    p->job->module.generator = words[2];
    p->bound = words[3];
    return words;
}

void sp_parse(sp_job *job, const uint32_t *words, size_t count)
{
    parser p = {.job = job};
    words = parse_header(&p, words, count);
    p.definitions = SP_ZEROED(job->work, definition, p.bound);
    p.is_id = SP_SCRATCH(job->work, bool, count < UINT16_MAX ? count : UINT16_MAX);
    for (p.offset = HEADER_WORDS; p.offset < count;) {
        uint32_t length = words[p.offset] >> SpvWordCountShift;
        uint32_t op = words[p.offset] & SpvOpCodeMask;
        if (!length)
            FAIL(&p, "an instruction has a length of 0");
        if (length > count - p.offset)
            FAIL(&p, "an instruction of %u words runs past the module's end", length);
        p.opcode = sp_find_opcode(op);
        if (!p.opcode)
            FAIL(&p, "the opcode %u is not in the grammar", op);
        p.operands = words + p.offset + 1;
        p.count = length - 1;
        parse_instruction(&p);
        p.offset += length;
    }
    if (p.function)
        FAIL(&p, "the module ends inside a function");
    resolve_fixups(&p);
    check_entry_points(&p);
    for (uint32_t i = 0; i < job->module.functions.count; i++)
        sp_finish_function(job, &job->module.functions.items[i]);
}
