/*
 * Which model to use, and how much of it: from flags, then the environment, then .env. The model
 * that was saved on the page serves, as a whole, when none of those chooses one.
 */
#pragma once

#include "base/json.h"

typedef enum { PROVIDER_OPENAI, PROVIDER_ANTHROPIC, PROVIDER_OLLAMA, PROVIDER_LOCAL } Provider;
typedef enum { API_CHAT, API_RESPONSES, API_MESSAGES } Api;
typedef enum { VISION_UNKNOWN, VISION_OFF, VISION_ON } Vision;
typedef enum { GUIDANCE_AUTO, GUIDANCE_OFF, GUIDANCE_ON } Guidance;

typedef struct {
    const char *name;
    const char *model_setting, *url_setting, *key_setting;
    const char *default_model, *default_url;
} ProviderInfo;

typedef struct {
    Provider provider;
    Api api;
    char *model;       /* For PROVIDER_LOCAL, the path or URL of a GGUF file. */
    char *base_url;    /* Without a final slash. */
    bool own_service;  /* The base URL is OpenAI's or Anthropic's own. */
    char *key;         /* May be NULL. */
    bool key_is_token; /* ANTHROPIC_AUTH_TOKEN, which goes in another header. */
    bool is_saved;     /* They were chosen on the page. */
    char *anthropic_version;
    char *anthropic_workspace; /* May be NULL. */
    char *effort;              /* May be NULL. */
    bool full_transcript;      /* Is kept even when the job succeeds. */
    Vision vision;
    Guidance guidance; /* Whether the engine leads a fill. */
    int max_turns;
    int turn_tokens;    /* What the model may write in one turn. */
    int job_tokens;     /* Read and written, in the whole job. */
    int context_tokens; /* 0 to ask the server. */
    GPtrArray *notices; /* What the user should know about these choices. */
} Settings;

/* What the user's command says, which comes before the environment. NULL or 0 for nothing. */
typedef struct {
    const char *provider, *model, *base_url, *effort;
    int max_turns, turn_tokens, job_tokens, context_tokens;
    bool full_transcript;
} ModelChoices;

/* From an object with keys such as "provider" and "max_turns", whose texts it borrows. */
ModelChoices model_choices(const json_t *options);

/* Whether anything is set or saved about a model, be it right or wrong. */
bool settings_name_a_model(void);

Settings *settings_load(const ModelChoices *chosen, GError **error);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/*
 * Checks and saves the provider, model and base URL, which are texts. With an empty `key`, the one
 * saved before is kept only if the provider and the base URL stay the same.
 */
bool settings_save(const ModelChoices *chosen, const char *key, GError **error);
/*
 * What a form needs, which never includes the key: {"ready", "problem", "saved", "overruled_by",
 * "in_use", "providers"}.
 */
json_t *settings_describe(void);

const ProviderInfo *settings_provider(const Settings *settings);
/* Of every request to the server, as an HttpRequest takes them. */
GPtrArray *settings_headers(const Settings *settings);
/* The base URL, without any password in it. */
char *settings_shown_url(const Settings *settings);
/* A copy of the text without the key. */
char *settings_redact(const Settings *settings, const char *text);
