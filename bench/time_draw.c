/* time_draw CASE SIZE COUNT [general]: makes a case's draw COUNT times in one command buffer, on a
 * target of SIZE x SIZE. Prints its passes, and the least CPU nanoseconds that running that took.
 */
#include "tools/vulkan_engine/engine.h"

#include <gcnspv/geometry.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 5) {
        fputs("usage: time_draw CASE SIZE COUNT [general]\n", stderr);
        return 2;
    }
    const vulkan_run_options options = {.emit_flags = argc == 5 ? GCNSPV_EMIT_GENERAL_ROUTE : 0,
                                        .timed_draws = (uint32_t)strtoul(argv[3], NULL, 10)};
    guest_case guest = {0};
    vulkan_report report;
    vulkan_engine *engine = vulkan_engine_create(&(vulkan_engine_options){0}, &report.error);
    bool done = engine && case_load(&guest, argv[1], &report.error);
    guest.draw.size[0] = guest.draw.size[1] = (uint32_t)strtoul(argv[2], NULL, 10);
    done = done && vulkan_engine_run(engine, &guest, &options, &report) == VULKAN_RAN;
    if (done)
        printf("%u %" PRIu64 "\n", gcnspv_result_route(vulkan_engine_result(engine))->pass_count,
               report.nanoseconds);
    else
        fprintf(stderr, "time_draw: %s\n", report.error.text);
    case_free(&guest);
    vulkan_engine_destroy(engine);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
