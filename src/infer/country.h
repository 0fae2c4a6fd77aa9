/* Countries by their ISO 3166 codes, and by their names in the vocabulary's languages. */
#pragma once

/* "DE" for "Allemagne", "Германия", "DEU" or "de"; else NULL. Interned. */
const char *country_code(const char *text);
