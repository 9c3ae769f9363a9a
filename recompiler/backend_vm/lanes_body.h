/* Plain loops over a chunk of lanes, which compilers turn into SIMD instructions. The file that
 * includes this defines TARGET, the attributes of each function, and its own `ballot`. */
#include "recompiler/backend_vm/lane_math.h"
#include "recompiler/backend_vm/lanes.h"

/* A uniform operand gives every chunk the same words. */
typedef struct cursor {
    const uint32_t *at;
    size_t step;
} cursor;

/* One that the operation lacks is never read, but must point somewhere. */
static ALWAYS_INLINED cursor open_operand(const uint32_t *places, uint32_t index, uint32_t count,
                                          char *frame)
{
    uint32_t place = places[index < count ? index : 0];
    return (cursor){vm_slot(frame, place), (size_t)(place & VM_VARIES) * VM_CHUNK_LANES};
}

static ALWAYS_INLINED size_t lanes_of(uint32_t place, uint32_t wave_bytes)
{
    return place & VM_VARIES ? wave_bytes / 4 : VM_CHUNK_LANES;
}

static ALWAYS_INLINED uint64_t pair_at(const cursor *low, size_t lane)
{
    return low[0].at[lane] | (uint64_t)low[1].at[lane] << 32;
}

#define OPERAND(index, results, count) \
    open_operand(inst + VM_FIRST_PLACE + (results), index, count, frame)
#define ADVANCE(index) (in[index].at += in[index].step)

/* A result may share an operand's slot, but no lane reads another's word. And unrolled first, the
 * loop would be left to the vectorizer of straight code, which doesn't know that. */
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wpass-failed" /* a call of libm stays a loop */
#define VECTORIZE _Pragma("clang loop vectorize(assume_safety) unroll(disable)")
#elif defined(__GNUC__)
#define VECTORIZE _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#else
#define VECTORIZE
#endif
#define FOR_EACH_LANE VECTORIZE for (size_t i = 0; i < VM_CHUNK_LANES; i++)

#define NARROW(name, count, result)                                                          \
    TARGET static void run_##name(const uint32_t *inst, char *frame, uint32_t wave_bytes)    \
    {                                                                                        \
        cursor in[] = {OPERAND(0, 1, count), OPERAND(1, 1, count), OPERAND(2, 1, count),     \
                       OPERAND(3, 1, count)};                                                \
        uint32_t flush = inst[VM_IMM];                                                       \
        uint32_t *out = vm_slot(frame, inst[VM_FIRST_PLACE]);                                \
        const uint32_t *end = out + lanes_of(inst[VM_FIRST_PLACE], wave_bytes);              \
        do {                                                                                 \
            FOR_EACH_LANE                                                                    \
            {                                                                                \
                uint32_t a = in[0].at[i], b = in[1].at[i], c = in[2].at[i], d = in[3].at[i]; \
                (void)b, (void)c, (void)d, (void)flush;                                      \
                out[i] = (result);                                                           \
            }                                                                                \
            ADVANCE(0), ADVANCE(1), ADVANCE(2), ADVANCE(3);                                  \
        } while ((out += VM_CHUNK_LANES) != end);                                            \
    }

#define WIDE(name, results, count, result)                                                   \
    TARGET static void run_##name(const uint32_t *inst, char *frame, uint32_t wave_bytes)    \
    {                                                                                        \
        cursor in[] = {OPERAND(0, results, 2 * (count)), OPERAND(1, results, 2 * (count)),   \
                       OPERAND(2, results, 2 * (count)), OPERAND(3, results, 2 * (count)),   \
                       OPERAND(4, results, 2 * (count)), OPERAND(5, results, 2 * (count))};  \
        uint32_t flush = inst[VM_IMM];                                                       \
        uint32_t *low = vm_slot(frame, inst[VM_FIRST_PLACE]);                                \
        uint32_t *high = vm_slot(frame, inst[VM_FIRST_PLACE - 1 + (results)]);               \
        size_t lanes = lanes_of(inst[VM_FIRST_PLACE], wave_bytes);                           \
        for (size_t first = 0; first < lanes; first += VM_CHUNK_LANES) {                     \
            FOR_EACH_LANE                                                                    \
            {                                                                                \
                uint64_t x = pair_at(in, i), y = pair_at(in + 2, i), z = pair_at(in + 4, i); \
                (void)y, (void)z, (void)flush;                                               \
                uint64_t whole = (result);                                                   \
                high[first + i] = (uint32_t)(whole >> 32);                                   \
                low[first + i] = (uint32_t)whole;                                            \
            }                                                                                \
            ADVANCE(0), ADVANCE(1), ADVANCE(2), ADVANCE(3), ADVANCE(4), ADVANCE(5);          \
        }                                                                                    \
    }

#include "recompiler/backend_vm/float_ops.def"
#include "recompiler/backend_vm/integer_ops.def"
#undef NARROW
#undef WIDE

static const uint32_t lane_bits[VM_CHUNK_LANES] = {1, 2, 4, 8, 16, 32, 64, 128};

TARGET static void spread(uint32_t *booleans, uint32_t lanes, uint64_t bits)
{
    for (uint32_t first = 0; first < lanes; first += VM_CHUNK_LANES, bits >>= VM_CHUNK_LANES)
        FOR_EACH_LANE booleans[first + i] = mask_if((uint32_t)bits & lane_bits[i]);
}

TARGET static uint32_t largest(const uint32_t *words, uint32_t lanes)
{
    uint32_t most = 0;
    for (size_t i = 0; i < (lanes & ~31u); i++)
        most = words[i] > most ? words[i] : most;
    return most;
}

TARGET static uint64_t ballot(const uint32_t *booleans, uint32_t lanes);

#define NARROW(name, count, result) [VM_OP_##name] = run_##name,
#define WIDE(name, results, count, result) [VM_OP_##name] = run_##name,

static const vm_lane_loops loops = {{
#include "recompiler/backend_vm/float_ops.def"
#include "recompiler/backend_vm/integer_ops.def"
                                    },
                                    ballot,
                                    spread,
                                    largest};
