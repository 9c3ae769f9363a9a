#include "decoder/printer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void gcn_print(gcn_printer *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(p->end, p->room, format, arguments);
    va_end(arguments);
    size_t written = (size_t)length < p->room ? (size_t)length : p->room - 1;
    p->end += written;
    p->room -= written;
}

void gcn_print_separator(gcn_printer *p)
{
    gcn_print(p, p->has_operands ? ", " : " ");
    p->has_operands = true;
}

static void print_range(gcn_printer *p, const char *file, unsigned first, unsigned dwords)
{
    if (dwords > 1)
        gcn_print(p, "%s[%u:%u]", file, first, first + dwords - 1);
    else
        gcn_print(p, "%s%u", file, first);
}

static const char *pair_name(const gcn_printer *p, gcn_operand operand)
{
    switch (operand & ~1) {
    case GCN_VCC_LO: return "vcc";
    case GCN_EXEC_LO: return "exec";
    case GCN_FLAT_SCRATCH_LO: return p->gfx7 ? "flat_scratch" : NULL;
    case GCN_TBA_LO: return p->gfx7 ? "tba" : NULL;
    case GCN_TMA_LO: return p->gfx7 ? "tma" : NULL;
    default: return NULL;
    }
}

static const char *fixed_name(gcn_operand operand, unsigned dwords)
{
    static const char *const floats[] = {"0.5", "-0.5", "1.0", "-1.0",
                                         "2.0", "-2.0", "4.0", "-4.0"};
    switch (operand) {
    case GCN_M0: return "m0";
    case GCN_NULL: return "null";
    case GCN_SHARED_BASE: return "src_shared_base";
    case GCN_SHARED_LIMIT: return "src_shared_limit";
    case GCN_PRIVATE_BASE: return "src_private_base";
    case GCN_PRIVATE_LIMIT: return "src_private_limit";
    case GCN_POPS_EXITING_WAVE_ID: return "src_pops_exiting_wave_id";
    case GCN_FLOAT_INV_2PI: return dwords == 2 ? "0.15915494309189532" : "0.15915494";
    case GCN_VCCZ: return "src_vccz";
    case GCN_EXECZ: return "src_execz";
    case GCN_SCC: return "src_scc";
    case GCN_LDS_DIRECT: return "src_lds_direct";
    case GCN_NONE: return "off";
    default: break;
    }
    bool is_float = operand >= GCN_FLOAT_HALF && operand < GCN_FLOAT_INV_2PI;
    return is_float ? floats[operand - GCN_FLOAT_HALF] : NULL;
}

void gcn_print_value(gcn_printer *p, gcn_operand operand, unsigned dwords)
{
    const char *name = fixed_name(operand, dwords);
    const char *pair = pair_name(p, operand);
    if (name)
        gcn_print(p, "%s", name);
    else if (pair)
        gcn_print(p, "%s%s", pair, dwords == 2 ? "" : operand & 1 ? "_hi" : "_lo");
    else if (gcn_is_vgpr(operand))
        print_range(p, "v", operand - (unsigned)GCN_VGPR0, dwords);
    else if (operand == GCN_LITERAL)
        gcn_print(p, "0x%" PRIx32, p->inst->literal);
    else if (operand >= GCN_INT_0)
        gcn_print(p, "%d", operand <= GCN_INT_64 ? operand - GCN_INT_0 : GCN_INT_64 - operand);
    else if (operand >= GCN_TTMP0)
        print_range(p, "ttmp", operand - (unsigned)GCN_TTMP0, dwords);
    else
        print_range(p, "s", operand, dwords);
}

void gcn_print_operand(gcn_printer *p, gcn_operand operand, unsigned dwords)
{
    gcn_print_separator(p);
    gcn_print_value(p, operand, dwords);
}

void gcn_print_present(gcn_printer *p, gcn_operand operand, unsigned dwords)
{
    if (operand != GCN_NONE)
        gcn_print_operand(p, operand, dwords);
}

void gcn_print_flag(gcn_printer *p, bool is_set, const char *name)
{
    if (is_set)
        gcn_print(p, " %s", name);
}
