/* The IR's text. What parses must print, and that must parse to the same. */
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

#include "recompiler/ir/text.h"
#include "tools/common/request.h"

static bool reprint(workspace *space, const char *text)
{
    if (setjmp(space->escape))
        return false;
    const ir_function *fn = ir_parse(space, text);
    if (setjmp(space->escape))
        finding("what was printed does not parse: %s", space->reason);
    const char *printed = ir_print(space, fn);
    char *kept =
        memcpy(NEW_LASTING(space, char, strlen(printed) + 1), printed, strlen(printed) + 1);
    REQUIRE(strcmp(ir_print(space, ir_parse(space, kept)), kept) == 0);
    return true;
}

static bool run(const uint8_t *bytes, size_t size)
{
    static workspace space;
    char *text = copy_of(bytes, size, 1);
    workspace_init(&space, allocator_default());
    bool parsed = reprint(&space, text);
    REQUIRE(parsed || *space.reason);
    workspace_release(&space);
    free(text);
    return parsed;
}

static void give_message(void *user, const gcnspv_message *message)
{
    if (message->kind == GCNSPV_MESSAGE_IR && strlen(message->text) < 8000)
        (*(seed_fn *)user)(message->text, strlen(message->text));
}

static void give_case(guest_case *guest, const char *name, seed_fn take)
{
    const gcnspv_context_info info = {.struct_size = sizeof info,
                                      .message = give_message,
                                      .message_user = &take,
                                      .print_after = "lift,ssa,resources,structurize"};
    case_request request;
    gcnspv_context *context = NULL;
    gcnspv_result *result = NULL;
    (void)name;
    case_request_init(&request, guest);
    REQUIRE(gcnspv_context_create(&info, &context) == GCNSPV_OK);
    gcnspv_recompile(context, &request.info, &result);
    gcnspv_result_destroy(result);
    gcnspv_context_destroy(context);
}

static void give_seeds(seed_fn take)
{
    for_each_case(400, give_case, take);
}

const fuzz_target ir_target = {"ir", give_seeds, mutate_text, run};
