#include "tools/shaderspec/values.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/common/escape.h"
#include "tools/common/floats.h"

static float_format format_of(const gcnspv_constant *constant)
{
    return constant->width == 16 ? FLOAT16 : constant->width == 32 ? FLOAT32 : FLOAT64;
}

static uint64_t mask_of(const gcnspv_constant *constant)
{
    return UINT64_MAX >> (64 - constant->width);
}

static const char *type_name(const gcnspv_constant *constant, char buffer[16])
{
    static const char *const kinds[] = {"", "bool", "int", "uint", "float", "encoded"};
    if (constant->kind == GCNSPV_CONSTANT_BOOL)
        return kinds[constant->kind];
    snprintf(buffer, 16, "%s%u", kinds[constant->kind], constant->width);
    return buffer;
}

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    return text;
}

static bool is_hex(const char *text)
{
    return strncasecmp(text, "0x", 2) == 0;
}

/* Decimal, or hexadecimal after 0x. A leading 0 does not make it octal. */
static bool parse_unsigned(const char *text, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, is_hex(text) ? 16 : 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

static bool parse_float(const gcnspv_constant *constant, const char *text, uint64_t *bits)
{
    char *end;
    errno = 0;
    double value = constant->width == 32 ? strtof(text, &end) : strtod(text, &end);
    *bits = float_encode(format_of(constant), value, ROUND_NEAREST_EVEN);
    bool overflows = isinf(float_decode(format_of(constant), *bits)) && (errno || !isinf(value));
    return end != text && !*end && !overflows && !strpbrk(text, "xX");
}

static bool parse_value(const gcnspv_constant *constant, const char *text, uint64_t *bits)
{
    bool is_bool = constant->kind == GCNSPV_CONSTANT_BOOL;
    uint64_t most = is_bool ? UINT32_MAX : mask_of(constant);
    if (is_hex(text))
        return parse_unsigned(text, bits) && *bits <= most;
    if (constant->kind >= GCNSPV_CONSTANT_FLOAT)
        return constant->kind == GCNSPV_CONSTANT_FLOAT && parse_float(constant, text, bits);
    *bits = strcasecmp(text, "true") == 0;
    if (*bits || strcasecmp(text, "false") == 0)
        return true;
    bool is_negative = *text == '-';
    if (!parse_unsigned(text + (is_negative || *text == '+'), bits))
        return false;
    if (constant->kind == GCNSPV_CONSTANT_SIGNED)
        most = most / 2 + is_negative;
    else if (is_negative)
        most = 0;
    bool fits = *bits <= most;
    *bits = is_negative ? 0 - *bits : *bits;
    return fits;
}

static const gcnspv_constant *find_constant(const gcnspv_specializer *specializer, const char *name,
                                            case_error *error)
{
    uint64_t id;
    bool is_id = parse_unsigned(name, &id);
    const gcnspv_constant *found = NULL;
    const gcnspv_constant *alike = NULL;
    const gcnspv_constant *constant;
    for (uint32_t i = 0; (constant = gcnspv_specializer_constant(specializer, i)); i++) {
        alike = *name && strcasecmp(constant->name, name) == 0 ? constant : alike;
        if (is_id ? constant->id != id : !*name || strcmp(constant->name, name) != 0)
            continue;
        if (found && found->id != constant->id) {
            case_fail(error, "constants %u and %u are both named %.60s", found->id, constant->id,
                      name);
            return NULL;
        }
        found = found ? found : constant;
    }
    if (!found && alike)
        case_fail(error, "the module has no constant '%.60s', but has '%.60s'", name, alike->name);
    else if (!found)
        case_fail(error, "the module has no constant '%.60s'; shaderspec MODULE lists them", name);
    return found;
}

bool parse_assignment(const gcnspv_specializer *specializer, char *text,
                      gcnspv_constant_value *value, case_error *error)
{
    char *equals = strrchr(text, '=');
    if (!equals)
        return case_fail(error, "'%.60s' is not ID=VALUE", text);
    *equals = '\0';
    const char *name = trim(text);
    const char *spelled = trim(equals + 1);
    const gcnspv_constant *constant = find_constant(specializer, name, error);
    if (!constant)
        return false;
    value->id = constant->id;
    char buffer[16];
    return parse_value(constant, spelled, &value->bits) ||
           case_fail(error, "constant %.60s has the type %s, which can't be '%.60s'", name,
                     type_name(constant, buffer), spelled);
}

static void spell_default(const gcnspv_constant *constant, char *text, size_t size)
{
    uint64_t bits = constant->default_bits;
    bool is_negative = constant->kind == GCNSPV_CONSTANT_SIGNED && bits >> (constant->width - 1);
    snprintf(text, size, "0x%" PRIx64, bits);
    if (constant->kind == GCNSPV_CONSTANT_BOOL) {
        snprintf(text, size, "%s", bits ? "true" : "false");
    } else if (constant->kind < GCNSPV_CONSTANT_FLOAT) {
        snprintf(text, size, "%s%" PRIu64, is_negative ? "-" : "",
                 is_negative ? (0 - bits) & mask_of(constant) : bits);
    } else if (constant->kind == GCNSPV_CONSTANT_FLOAT) {
        double value = float_decode(format_of(constant), bits);
        /* With as few digits as read back the same. */
        uint64_t again = ~bits;
        for (int digits = 6; digits <= 17 && again != bits && !isnan(value); digits++) {
            snprintf(text, size, "%.*g", digits, value);
            parse_float(constant, text, &again);
        }
    }
}

void print_constants(const gcnspv_specializer *specializer)
{
    const gcnspv_constant *constant = gcnspv_specializer_constant(specializer, 0);
    if (!constant) {
        puts("no specialization constants");
        return;
    }
    printf("%4s  %-8s %-12s %s\n", "id", "type", "default", "name");
    for (uint32_t i = 0; (constant = gcnspv_specializer_constant(specializer, i)); i++) {
        char type[16];
        char value[32];
        spell_default(constant, value, sizeof value);
        printf("%4u  %-8s %-12s ", constant->id, type_name(constant, type), value);
        print_escaped_line(stdout, "", *constant->name ? constant->name : "-");
    }
}
