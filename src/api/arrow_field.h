/* One column of an Arrow stream, and how its items become cells. */
#pragma once

#include "api/arrow.h"
#include "api/typed_cell.h"

typedef struct {
    const struct ArrowLayout *layout; /* Of its values. */
    const struct ArrowLayout *keys;   /* For a dictionary's indexes, or NULL. */
    xm_type type;
    int scale, bits; /* Of a decimal. */
    GTimeZone *zone; /* Or NULL. */
} ArrowField;

bool arrow_field_init(ArrowField *field, const ArrowSchema *schema, GError **error);
void arrow_field_clear(ArrowField *field);

/* `index` is before the array's own offset is added. */
bool arrow_field_write(const ArrowField *field, const ArrowArray *array, int64_t index,
                       Sheet *sheet, Address at, GError **error);

static inline bool arrow_is_null(const ArrowArray *array, int64_t place)
{
    const uint8_t *validity = array->null_count ? array->buffers[0] : NULL;
    return validity && !(validity[place >> 3] >> (place & 7) & 1);
}
