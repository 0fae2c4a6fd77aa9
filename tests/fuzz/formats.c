/* Number formats. The first eight bytes are the number, and the rest is the code. */
#include "fuzz.h"

#include "base/format/format.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    double number;
    if (size < sizeof number)
        return 0;
    memcpy(&number, data, sizeof number);
    g_autofree char *code = fuzz_text(data + sizeof number, size - sizeof number);
    g_autoptr(Format) format = format_new(code);
    const Value values[] = {value_number(isfinite(number) ? number : 0), value_number(45000.999999),
                            value_number(-0.004), value_text("é"), value_boolean(true)};
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        format_append(out, format, values[i], data[0] & 1);
        format_display(out, format, values[i], false, data[1] % 20, &(FormatLook){0});
    }
    g_assert(g_utf8_validate(out->str, (gssize)out->len, NULL));
    return 0;
}
