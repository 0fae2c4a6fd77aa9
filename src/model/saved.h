/* The model that was set up on the page, in a file that only the user can read. */
#pragma once

#include "base/json.h"

/* {"provider", "model", "base_url", "key"}, as far as they were given; {} when none was saved. */
json_t *saved_model_read(GError **error);
/* The same with "has_key" in place of the key; NULL when none was saved. */
json_t *saved_model_describe(void);
/* What to save, from texts that may be empty. It has the earlier key if that may be kept. */
json_t *saved_model_new(const char *provider, const char *model, const char *base_url,
                        const char *key, GError **error);
bool saved_model_write(const json_t *saved, GError **error);
bool saved_model_forget(GError **error);
