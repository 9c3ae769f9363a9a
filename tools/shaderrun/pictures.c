#include "tools/shaderrun/pictures.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { RGB = 3, DIMMING = 4 };

/* A target's layers, one below the other. */
typedef struct picture {
    uint32_t width, height;
    uint8_t *pixels;
} picture;

/* An integer shows its lowest byte. */
static double brightness(const target_format *format, const uint8_t *texel, uint32_t channel)
{
    if (format->channels == 1)
        channel = 0;
    double value = channel < format->channels ? target_format_channel(format, texel, channel) : 0;
    if (format->number_format == GCNSPV_NUMBER_UINT || format->number_format == GCNSPV_NUMBER_SINT)
        return (uint8_t)(int64_t)value;
    return 255 * fmin(fmax(value, 0), 1);
}

static void paint(const case_draw *draw, const case_target *target, const picture *out)
{
    size_t texel_size = target_format_bytes(&target->format);
    for (size_t i = 0; i < (size_t)out->width * out->height * RGB; i++) {
        double sum = 0;
        for (size_t sample = 0; sample < draw->samples; sample++)
            sum += brightness(&target->format,
                              target->bytes + (i / RGB * draw->samples + sample) * texel_size,
                              (uint32_t)(i % RGB));
        out->pixels[i] = (uint8_t)lround(sum / draw->samples);
    }
}

/* Dims the picture to grey, and makes its wrong pixels red. Returns whether there were any. */
static bool mark_differences(const guest_case *guest, uint32_t target, const picture *out)
{
    size_t pixel_count = (size_t)out->width * out->height;
    bool differs = false;
    for (uint8_t *pixel = out->pixels; pixel < out->pixels + pixel_count * RGB; pixel += RGB)
        memset(pixel, (pixel[0] + pixel[1] + pixel[2]) / (RGB * DIMMING), RGB);
    for (size_t i = 0; i < guest->expectation_count; i++) {
        const case_expectation *expectation = &guest->expectations[i];
        if (!expectation->is_target || expectation->target != target || !expectation->bytes)
            continue;
        size_t element_size = case_type_size(expectation->type);
        for (size_t at = 0; at < expectation->size; at += element_size) {
            if (case_element_passes(guest, expectation, at / element_size))
                continue;
            memcpy(out->pixels + at / (expectation->size / pixel_count) * RGB,
                   (const uint8_t[RGB]){255, 0, 0}, RGB);
            differs = true;
        }
    }
    return differs;
}

static void write_bytes(void *file, void *bytes, int size)
{
    (void)fwrite(bytes, 1, (size_t)size, file);
}

/* The two tags go before the path's ".png". */
static bool save(const picture *image, const char *path, const char *target_tag,
                 const char *kind_tag, case_error *error)
{
    const char *extension = strrchr(path, '.');
    char name[FILENAME_MAX];
    if (!extension || strcasecmp(extension, ".png") != 0)
        extension = path + strlen(path);
    if (snprintf(name, sizeof name, "%.*s%s%s%s", (int)(extension - path), path, target_tag,
                 kind_tag, extension) >= (int)sizeof name)
        return case_fail(error, "--png: the path is too long");
    FILE *file = fopen(name, "wb");
    bool written = file &&
                   stbi_write_png_to_func(write_bytes, file, (int)image->width, (int)image->height,
                                          RGB, image->pixels, 0) &&
                   !ferror(file);
    if (file && fclose(file) != 0)
        written = false;
    if (!written)
        return case_fail(error, "can't write %s: %s", name, strerror(errno));
    printf("wrote %s\n", name);
    return true;
}

bool save_pictures(const guest_case *guest, const char *path, case_error *error)
{
    static const char *const tags[CASE_TARGETS] = {".0", ".1", ".2", ".3",     ".4",
                                                   ".5", ".6", ".7", ".depth", ".stencil"};
    const case_draw *draw = &guest->draw;
    picture image = {case_scaled(draw->size[0], draw->scale[0]),
                     case_scaled(draw->size[1], draw->scale[1]) * draw->layers, NULL};
    /* stb counts its bytes in an int, and doubles its buffer as it compresses. */
    if (((uint64_t)image.width * RGB + 1) * image.height > INT_MAX / 4)
        return case_fail(error, "--png: a picture of %u by %u pixels is too large", image.width,
                         image.height);
    image.pixels = calloc((size_t)image.width * image.height, RGB);
    if (!image.pixels)
        return case_fail(error, "out of memory");
    bool saved = true;
    uint32_t count = 0;
    for (uint32_t i = 0; saved && i < CASE_TARGETS; i++) {
        if (!draw->targets[i].bytes)
            continue;
        const char *tag = count++ ? tags[i] : "";
        paint(draw, &draw->targets[i], &image);
        saved = save(&image, path, tag, "", error) &&
                (!mark_differences(guest, i, &image) || save(&image, path, tag, ".diff", error));
    }
    free(image.pixels);
    return count ? saved : case_fail(error, "--png: the draw has no target");
}
