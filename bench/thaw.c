/* thaw CASE: lifts and thaws each stage on a warm context, for callgrind to count.
 *
 * It calls `measured` twice, to lift and to thaw, and prints the bytes of the frozen programs. */
#include "tools/common/request.h"

#include <gcnspv/cache.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct stages {
    gcnspv_context *context;
    case_request request;
    void *frozen[CASE_MAX_STAGES];
    size_t sizes[CASE_MAX_STAGES];
    gcnspv_program *programs[CASE_MAX_STAGES];
} stages;

static void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "thaw: %s\n", otherwise);
        exit(EXIT_FAILURE);
    }
}

static void make_programs(stages *s, bool thaws)
{
    for (uint32_t i = 0; i < s->request.info.stage_count; i++) {
        bool lifted_again = false;
        gcnspv_status status =
            thaws
                ? gcnspv_thaw(s->context, s->frozen[i], s->sizes[i], &s->programs[i], &lifted_again)
                : gcnspv_lift(s->context, &s->request.lifts[i], &s->programs[i]);
        require(status == GCNSPV_OK, gcnspv_context_error(s->context));
        require(!lifted_again, "a frozen program was lifted again");
    }
}

/* Not static, so that it keeps its name. */
void measured(stages *s, bool thaws);

__attribute__((noinline)) void measured(stages *s, bool thaws)
{
    make_programs(s, thaws);
}

static void destroy_programs(const stages *s)
{
    for (uint32_t i = 0; i < s->request.info.stage_count; i++)
        gcnspv_program_destroy(s->programs[i]);
}

int main(int argc, char **argv)
{
    static guest_case guest;
    static stages s;
    case_error error;
    size_t total = 0;
    if (argc != 2) {
        fputs("usage: thaw CASE\n", stderr);
        return 2;
    }
    require(case_load(&guest, argv[1], &error), error.text);
    case_request_init(&s.request, &guest);
    require(gcnspv_context_create(NULL, &s.context) == GCNSPV_OK, "out of memory");
    make_programs(&s, false);
    for (uint32_t i = 0; i < guest.stage_count; i++) {
        gcnspv_freeze(s.context, s.programs[i], NULL, &s.sizes[i]);
        s.frozen[i] = malloc(s.sizes[i]);
        require(s.frozen[i] &&
                    gcnspv_freeze(s.context, s.programs[i], s.frozen[i], &s.sizes[i]) == GCNSPV_OK,
                "out of memory");
        total += s.sizes[i];
    }
    destroy_programs(&s);
    for (int thaws = 0; thaws < 2; thaws++) {
        measured(&s, thaws);
        destroy_programs(&s);
    }
    printf("%zu\n", total);
    for (uint32_t i = 0; i < guest.stage_count; i++)
        free(s.frozen[i]);
    gcnspv_context_destroy(s.context);
    case_free(&guest);
    return EXIT_SUCCESS;
}
