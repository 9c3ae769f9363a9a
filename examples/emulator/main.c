/* An emulator's graphics module in small: see docs/integration.md. */
#include "renderer.h"

#include <stb_image_write.h>
#include <stdio.h>
#include <string.h>

/* A game is an image of guest memory. It starts with a count of words, and that many of PM4. */
static uint32_t load_game(guest *g, const char *path)
{
    uint32_t command_words;
    FILE *file = fopen(path, "rb");
    memset(g->memory, 0, GUEST_SIZE);
    require(file && fread(g->memory, 1, GUEST_SIZE, file) >= 4, "can't read the game");
    fclose(file);
    memcpy(&command_words, g->memory, sizeof command_words);
    return command_words;
}

int main(int argc, char **argv)
{
    static device d;
    static guest g;
    static renderer r;
    if (argc != 4) {
        fputs("usage: emulator GAME CACHE_FILE PNG_FILE\n", stderr);
        return 2;
    }
    device_open(&d);
    g.memory = d.mapped;
    uint32_t command_words = load_game(&g, argv[1]), frame = 0;
    renderer_start(&r, &g, &d, argv[2]);
    printf("built %u pipelines from the cache\n", r.worker.count);

    const uint8_t *pixels;
    do {
        r.skipped_draws = 0;
        device_begin_frame(&d);
        guest_run(&g, GUEST_BASE + 4, command_words, renderer_launch, &r);
        pixels = device_end_frame(&d);
        printf("frame %u: %u programs, %u pipelines, %u draws skipped\n", frame++, r.program_count,
               r.worker.count, r.skipped_draws);
        /* A game would go on drawing meanwhile. */
        worker_wait(&r.worker, r.worker.last);
    } while (r.skipped_draws);

    require(stbi_write_png(argv[3], TARGET_SIDE, TARGET_SIDE, 4, pixels, 0), "can't write the PNG");
    renderer_stop(&r, argv[2]);
    device_close(&d);
    return 0;
}
