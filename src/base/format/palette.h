/* Excel's default 56 colours. Files number them from 8 (and repeat the first eight from 0). */
#pragma once

#include <stdint.h>

#define PALETTE_COLORS 56

/* As 0xRRGGBB, for an index from 0 to 55. */
uint32_t palette_color(int index);
