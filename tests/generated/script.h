/* A generated program: instructions and labels, each of which belongs to a node of a tree of
 * statements. The program stays valid whichever statements are removed. */
#ifndef GCNSPV_TESTS_GENERATED_SCRIPT_H
#define GCNSPV_TESTS_GENERATED_SCRIPT_H

#include "tests/alu/program.h"

#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

enum { MAX_ITEMS = 1024, MAX_STATEMENTS = 512, MAX_LABELS = 512, MAX_FUNCTIONS = 2 };

/* A function can call only those defined before it. They come after it, so offsets are positive. */
enum {
    SECTION_PROLOGUE,
    SECTION_MAIN,
    SECTION_FIRST_FUNCTION = SECTION_MAIN + MAX_FUNCTIONS,
    SECTION_TABLES,
    SECTION_COUNT
};

/* The user SGPRs, and the memory that they lead to. */
enum {
    S_INPUT = 0,  /* a V# */
    S_OUTPUT = 4, /* a V#, with a row for each lane of the dispatch */
    S_TABLE = 8,  /* points to TABLE_ENTRIES V#s of parts of the input */
    S_USER_VALUES = 10,
    USER_SGPRS = 14,
    S_GROUP_ID = USER_SGPRS,
    S_WAVE_INFO,
    INPUT_BYTES = 8192,
    TABLE_ENTRIES = 4,
    ROW_BYTES = 32,
    MAX_THREADS = 256,
    LDS_BYTES = 8192
};

typedef uint16_t label;

typedef enum item_kind {
    ITEM_INSTRUCTION,
    ITEM_INITIALIZER, /* of its dst; left out if no instruction names that register */
    ITEM_LABEL,
    ITEM_BRANCH,
    ITEM_DISTANCE,   /* an instruction whose literal is `target` less `origin` */
    ITEM_TABLE_ENTRY /* a word that holds the same */
} item_kind;

typedef struct item {
    item_kind kind;
    uint16_t statement;
    uint8_t section;
    label target;
    label origin;
    gcn_inst inst;
} item;

typedef struct script {
    uint64_t seed;
    gcn_target target;
    uint32_t group_size[3];
    uint32_t group_count;
    uint32_t item_count;
    item items[MAX_ITEMS];
    /* Statement 0 is the root, and must stay. A parent comes before its children. */
    uint32_t statement_count;
    uint16_t parents[MAX_STATEMENTS];
    bool is_removed[MAX_STATEMENTS]; /* its own instructions: its labels and children remain */
} script;

static inline uint32_t group_threads(const script *s)
{
    return s->group_size[0] * s->group_size[1] * s->group_size[2];
}

/* With the lanes of the last wave that are not launched. */
static inline uint32_t group_lanes(const script *s)
{
    uint32_t wave = s->target.wave_size;
    return (group_threads(s) + wave - 1) / wave * wave;
}

void script_generate(script *s, uint64_t seed);

/* Returns the number of instructions. */
uint32_t script_assemble(const script *s, program *out);

#endif
