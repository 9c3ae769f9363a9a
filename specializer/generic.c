/* The one function that knows the rest of the library. */
#include <gcnspv/specializer.h>

void gcnspv_module_write_constants(const gcnspv_module *module, const gcnspv_state *state,
                                   gcnspv_constant_value *values)
{
    for (uint32_t i = 0; i < module->constant_count; i++)
        values[i] = (gcnspv_constant_value){
            i, gcnspv_state_datum(state, gcnspv_module_constant(module, i))};
}
