/* Push constants are loaded whole on entry, since an extract is half the size of a pointer and a
 * load. Each view of them is a member of the block: the words that are read of some 16 bytes. */
#include "recompiler/backend_spirv/emitter.h"

static uint32_t member_width(const spirv_view *view)
{
    return view->last_word - view->first_word + 1;
}

static uint32_t load_block(spirv_emitter *e, uint32_t memory)
{
    uint32_t offset = e->target->memories[memory].offset;
    word_list members = {0};
    LIST_ADD(e->space, members) = e->next_id++;
    /* The views are listed in no order, and some drivers want that of their offsets. */
    for (uint32_t word = 0;;) {
        spirv_view *next = NULL;
        for (uint32_t i = e->first_views[memory]; i; i = e->views.items[i].next) {
            spirv_view *view = &e->views.items[i];
            if (view->first_word >= word && (!next || view->first_word < next->first_word))
                next = view;
        }
        if (!next)
            break;
        next->member = members.count - 1;
        SPIRV_PUT(e, decorations, SpvOpMemberDecorate, members.items[0], next->member,
                  SpvDecorationOffset, offset + 4 * next->first_word);
        uint32_t type =
            spirv_type_id(e, spirv_type_of(ir_vector_type(member_width(next)), next->is_float));
        LIST_ADD(e->space, members) = type;
        word = next->last_word + 1;
    }
    uint32_t block = members.items[0];
    spirv_put(e, &e->globals, SpvOpTypeStruct, members.items, members.count);
    SPIRV_DECORATE(e, block, SpvDecorationBlock);
    uint32_t variable =
        spirv_variable(e, SPIRV_IN_PUSH, spirv_pointer_type(e, SPIRV_IN_PUSH, block));
    return SPIRV_MAKE(e, inputs, SpvOpLoad, block, variable);
}

uint32_t spirv_write_push_constant(spirv_emitter *e, const spirv_view *view, uint32_t word)
{
    if (!e->push_constants)
        e->push_constants = load_block(e, view->memory);
    const uint32_t operands[] = {e->push_constants, view->member, word - view->first_word};
    return spirv_make(e, &e->body, SpvOpCompositeExtract,
                      spirv_type_id(e, spirv_element_type(view)), operands,
                      member_width(view) > 1 ? 3 : 2);
}
