/* Tries the model as a job would use it, for `doctor` and the page's settings. */
#pragma once

#include "model/settings.h"

typedef enum { HEALTH_OK, HEALTH_NOTE, HEALTH_FAULT } Health;

/* "ok", "note" or "fault". */
const char *health_name(Health health);

/* Takes each check as it is made. No message holds the key. */
typedef struct {
    void (*take)(void *data, const char *check, Health health, const char *message);
    void *data;
} CheckupListener;

/* A local server's log goes in `folder`. False when it is the model's server that fails. */
bool checkup_model(const ModelChoices *chosen, const char *folder, CheckupListener listener);
