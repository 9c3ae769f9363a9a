#include "tools/common/load.h"
#include "tools/common/register_names.h"

#include <string.h>
#include <strings.h>

#define MAX_SCALE 16

bool load_address(const json_field *object, uint64_t *address)
{
    json_field field = json_member(object, "address");
    return json_integer(&field, CASE_ADDRESS_MASK, address);
}

bool load_scale(const json_field *object, float scale[2])
{
    json_field field = json_member(object, "scale");
    double factors[2];
    if (!field.value)
        return true;
    if (!json_numbers(&field, 2, factors))
        return false;
    for (int axis = 0; axis < 2; axis++) {
        if (factors[axis] < 1.0 / MAX_SCALE || factors[axis] > MAX_SCALE)
            return JSON_FAIL(&field, "a factor must be from 1/%d to %d", MAX_SCALE, MAX_SCALE);
        scale[axis] = (float)factors[axis];
    }
    return true;
}

bool load_registers(const json_field *registers, case_stage *stage)
{
    if (!registers->value)
        return true;
    if (!json_object(registers, NULL))
        return false;
    for (const cJSON *child = registers->value->child; child; child = child->next) {
        json_field field = json_member(registers, child->string);
        uint32_t offset = register_offset(child->string);
        uint32_t value;
        if (!offset)
            return JSON_FAIL(&field, "unknown register");
        bool for_compute = strncasecmp(child->string, "COMPUTE_", strlen("COMPUTE_")) == 0;
        if (for_compute != (stage->stage == GCNSPV_STAGE_COMPUTE))
            return JSON_FAIL(&field, "is not a register of this stage");
        if (!json_word(&field, &value))
            return false;
        if (!case_set_register(stage, offset, value))
            return JSON_FAIL(registers, "has more than %d registers", CASE_MAX_REGISTERS);
    }
    return true;
}
