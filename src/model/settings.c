#include "model/settings.h"

#include "base/option.h"
#include "base/text.h"
#include "host/http.h"
#include "model/dotenv.h"
#include "model/download.h"
#include "model/saved.h"

#define OLLAMA_PORT 11434
#define SHORTEST_REAL_KEY 8 /* Local servers are given keys like "x", which are no secret. */

#define DEFAULT_LOCAL_MODEL                                                                        \
    "https://huggingface.co/unsloth/Qwen3-4B-Instruct-2507-GGUF/resolve/"                          \
    "a06e946bb6b655725eafa393f4a9745d460374c9/Qwen3-4B-Instruct-2507-Q4_K_M.gguf"                  \
    "#sha256=3605803b982cb64aead44f6c1b2ae36e3acdb41d8e46c8a94c6533bc4c67e597"

static const ProviderInfo providers[] = {
    [PROVIDER_OPENAI] = {"openai", "OPENAI_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY", "gpt-6-sol",
                         "https://api.openai.com/v1"},
    [PROVIDER_ANTHROPIC] = {"anthropic", "ANTHROPIC_MODEL", "ANTHROPIC_BASE_URL",
                            "ANTHROPIC_API_KEY", "claude-sonnet-5-5", "https://api.anthropic.com"},
    [PROVIDER_OLLAMA] = {"ollama", "OLLAMA_MODEL", "OLLAMA_HOST", "OLLAMA_API_KEY", NULL,
                         "http://127.0.0.1:11434"},
    [PROVIDER_LOCAL] = {"local", "LOCAL_MODEL", NULL, NULL, DEFAULT_LOCAL_MODEL},
};

typedef enum { FROM_NOWHERE, FROM_FILE, FROM_ENVIRONMENT, FROM_SAVED, FROM_FLAG } Origin;

typedef struct {
    const char *text; /* NULL when it is not set. */
    Origin origin;
} Setting;

typedef struct {
    const ModelChoices *chosen;
    GHashTable *file;
    const json_t *saved; /* By the settings' names, which it alone decides; or NULL. */
} SettingPlaces;

/* Either text may be NULL. An empty value counts as none. */
static Setting find(const SettingPlaces *places, const char *flag, const char *name)
{
    const char *saved = name ? json_get_text(places->saved, name, NULL) : NULL;
    const char *texts[] = {
        [FROM_FILE] = name && !saved ? g_hash_table_lookup(places->file, name) : NULL,
        [FROM_ENVIRONMENT] = name && !saved ? g_getenv(name) : NULL,
        [FROM_SAVED] = saved,
        [FROM_FLAG] = flag,
    };
    for (Origin origin = FROM_FLAG; origin > FROM_NOWHERE; origin--)
        if (texts[origin] && *texts[origin])
            return (Setting){texts[origin], origin};
    return (Setting){0};
}

static bool read_count(const SettingPlaces *places, int flag, const char *name, int *count,
                       GError **error)
{
    const char *text = flag ? NULL : find(places, NULL, name).text;
    gint64 number = flag ? flag : *count;
    if (text && !g_ascii_string_to_signed(text, 10, 1, G_MAXINT, &number, NULL))
        return fail(error, FAIL_USAGE, "%s must be a whole number from 1, not '%s'", name, text);
    *count = (int)number;
    return true;
}

/* Leaves *index alone when the setting is absent. */
static bool read_choice(const char *text, const char *name, const char *const *choices, int count,
                        int *index, GError **error)
{
    for (int i = 0; text && i < count; i++)
        if (!g_ascii_strcasecmp(text, choices[i])) {
            *index = i;
            return true;
        }
    return !text || fail_unknown(error, name, text, choices, count);
}

/* A model's name says more about what the user wants than a key that other programs use too. */
static const char *best_evidence(const SettingPlaces *places, Provider provider, int *weight)
{
    const ProviderInfo *info = &providers[provider];
    const char *names[] = {info->model_setting, info->key_setting,
                           provider == PROVIDER_ANTHROPIC ? "ANTHROPIC_AUTH_TOKEN" : NULL,
                           info->url_setting};
    const int weights[] = {3, 2, 2, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (find(places, NULL, names[i]).text) {
            *weight = weights[i];
            return names[i];
        }
    *weight = 0;
    return NULL;
}

static bool infer_provider(Settings *settings, const SettingPlaces *places, GError **error)
{
    const char *evidence = NULL, *rival = NULL;
    int best = 0;
    for (Provider provider = 0; provider < G_N_ELEMENTS(providers); provider++) {
        int weight;
        const char *name = best_evidence(places, provider, &weight);
        if (weight > best) {
            settings->provider = provider;
            best = weight;
            evidence = name;
            rival = NULL;
        } else if (weight == best) {
            rival = name;
        }
    }
    if (!evidence)
        return fail(error, FAIL_USAGE,
                    "no model is set up. Choose one under Settings in `xlmason web`, or put one of "
                    "these in the environment or in .env:\n"
                    "  PROVIDER=local          an open model on this machine; needs llama.cpp\n"
                    "  OLLAMA_MODEL=NAME       a model that Ollama serves\n"
                    "  OPENAI_API_KEY=KEY      OpenAI; add OPENAI_BASE_URL for another server\n"
                    "  ANTHROPIC_API_KEY=KEY   Anthropic\n"
                    "`fill` works without one, and so does `make` with %s",
                    option_name("spec", NULL).text);
    if (rival)
        return fail(error, FAIL_USAGE,
                    "both %s and %s are set; choose with PROVIDER or %s: openai, "
                    "anthropic, ollama or local",
                    evidence, rival, option_name("provider", NULL).text);
    g_ptr_array_add(settings->notices,
                    g_strdup_printf("PROVIDER is not set; using %s, because %s is",
                                    providers[settings->provider].name, evidence));
    return true;
}

static bool choose_provider(Settings *settings, const SettingPlaces *places, GError **error)
{
    const char *names[G_N_ELEMENTS(providers)];
    for (size_t i = 0; i < G_N_ELEMENTS(providers); i++)
        names[i] = providers[i].name;
    int index = -1;
    if (!read_choice(find(places, places->chosen->provider, "PROVIDER").text, "provider", names,
                     G_N_ELEMENTS(names), &index, error))
        return false;
    if (index < 0)
        return infer_provider(settings, places, error);
    settings->provider = index;
    return true;
}

/* As Ollama reads it: "host", ":port" or a URL, where "any address" means this machine. */
static char *ollama_url(const char *text)
{
    bool has_scheme = strstr(text, "://");
    bool bare_v6 = g_hostname_is_ip_address(text) && strchr(text, ':');
    g_autofree char *url = g_strdup_printf(has_scheme ? "%s"
                                           : bare_v6  ? "http://[%s]"
                                                      : "http://%s",
                                           text);
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (!uri)
        return g_strdup(text);
    const char *host = g_uri_get_host(uri);
    if (!host || !*host || g_str_equal(host, "0.0.0.0"))
        host = "127.0.0.1";
    int port = g_uri_get_port(uri) < 0 && !has_scheme ? OLLAMA_PORT : g_uri_get_port(uri);
    return g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), g_uri_get_userinfo(uri),
                      g_str_equal(host, "::") ? "::1" : host, port, g_uri_get_path(uri), NULL,
                      NULL);
}

static void drop_suffix(char *text, const char *suffix)
{
    while (g_str_has_suffix(text, suffix))
        text[strlen(text) - strlen(suffix)] = 0;
}

static bool read_url(Settings *settings, const char *given, GError **error)
{
    const ProviderInfo *info = settings_provider(settings);
    const char *text = given ? given : info->default_url;
    settings->base_url = settings->provider == PROVIDER_OLLAMA ? ollama_url(text) : g_strdup(text);
    drop_suffix(settings->base_url, "/");
    if (settings->provider != PROVIDER_OPENAI)
        drop_suffix(settings->base_url, "/v1");
    settings->own_service =
        settings->provider != PROVIDER_OLLAMA && g_str_equal(settings->base_url, info->default_url);
    if (!http_is_url(settings->base_url) ||
        !g_uri_is_valid(settings->base_url, G_URI_FLAGS_ENCODED, NULL))
        return fail(error, FAIL_USAGE, "%s must be an http:// or https:// address, such as %s",
                    settings->is_saved ? "the address" : info->url_setting, info->default_url);
    return true;
}

/*
 * A .env file comes with the folder, perhaps from a stranger. So the address in it gets only a key
 * that is in it too.
 */
static bool read_key(Settings *settings, const SettingPlaces *places, Origin url_origin,
                     GError **error)
{
    const ProviderInfo *info = settings_provider(settings);
    const char *names[] = {info->key_setting, settings->provider == PROVIDER_ANTHROPIC
                                                  ? "ANTHROPIC_AUTH_TOKEN"
                                                  : NULL};
    bool file_only = url_origin == FROM_FILE && !settings->own_service;
    for (int i = 0; i < 2 && names[i] && !settings->key; i++) {
        Setting found = find(places, NULL, names[i]);
        const char *key = file_only ? g_hash_table_lookup(places->file, names[i]) : found.text;
        if (key && *key) {
            settings->key = g_strstrip(g_strdup(key));
            settings->key_is_token = i == 1;
        } else if (found.text) {
            g_ptr_array_add(settings->notices,
                            g_strdup_printf("%s from the environment is not sent to the %s from "
                                            ".env; set both in one place to send it",
                                            names[i], info->url_setting));
        }
    }
    if (settings->key && strpbrk(settings->key, "\r\n"))
        return fail(error, FAIL_USAGE, "%s holds a line break", names[settings->key_is_token]);
    if (!settings->key && settings->own_service && settings->is_saved)
        return fail(error, FAIL_USAGE, "this service needs a key; give the one of your account");
    if (!settings->key && settings->own_service)
        return fail(error, FAIL_USAGE, "%s is not set; put it in the environment or in .env",
                    info->key_setting);
    return true;
}

static bool read_server(Settings *settings, const SettingPlaces *places, GError **error)
{
    const ProviderInfo *info = settings_provider(settings);
    Setting url = find(places, places->chosen->base_url, info->url_setting);
    bool local = settings->provider == PROVIDER_LOCAL;
    if (!local &&
        (!read_url(settings, url.text, error) || !read_key(settings, places, url.origin, error)))
        return false;
    const char *model = find(places, places->chosen->model, info->model_setting).text;
    if (!model && !local && !settings->own_service)
        return fail(error, FAIL_USAGE, "%s is not set; name a model that the server has",
                    settings->is_saved ? "the model" : info->model_setting);
    settings->model = g_strdup(model ? model : info->default_model);
    return true;
}

static bool read_manner(Settings *settings, const SettingPlaces *places, GError **error)
{
    static const char *const apis[] = {[API_CHAT] = "chat", [API_RESPONSES] = "responses"};
    static const char *const visions[] = {
        [VISION_UNKNOWN] = "auto", [VISION_OFF] = "off", [VISION_ON] = "on"};
    int api = settings->own_service ? API_RESPONSES : API_CHAT, vision = VISION_UNKNOWN;
    if (settings->provider == PROVIDER_ANTHROPIC || settings->provider == PROVIDER_OLLAMA)
        api = API_MESSAGES;
    else if (!read_choice(find(places, NULL, "OPENAI_PROTOCOL").text, "OPENAI_PROTOCOL", apis,
                          G_N_ELEMENTS(apis), &api, error))
        return false;
    if (!read_choice(find(places, NULL, "MODEL_VISION").text, "MODEL_VISION", visions,
                     G_N_ELEMENTS(visions), &vision, error))
        return false;
    static const char *const guidances[] = {
        [GUIDANCE_AUTO] = "auto", [GUIDANCE_OFF] = "off", [GUIDANCE_ON] = "on"};
    int guidance = GUIDANCE_AUTO;
    if (!read_choice(find(places, NULL, "GUIDED").text, "GUIDED", guidances,
                     G_N_ELEMENTS(guidances), &guidance, error))
        return false;
    settings->guidance = guidance;
    settings->api = api;
    settings->vision = vision;
    settings->effort = g_strdup(find(places, places->chosen->effort, "REASONING_EFFORT").text);
    const char *version = find(places, NULL, "ANTHROPIC_VERSION").text;
    settings->anthropic_version =
        g_strcanon(g_strdup(version ? version : "2026-10-21"), G_CSET_DIGITS "-", '-');
    return true;
}

ModelChoices model_choices(const json_t *options)
{
    return (ModelChoices){
        .provider = json_get_text(options, "provider", NULL),
        .model = json_get_text(options, "model", NULL),
        .base_url = json_get_text(options, "base_url", NULL),
        .effort = json_get_text(options, "effort", NULL),
        .max_turns = json_get_int(options, "max_turns", 0),
        .turn_tokens = json_get_int(options, "max_turn_tokens", 0),
        .job_tokens = json_get_int(options, "max_job_tokens", 0),
        .context_tokens = json_get_int(options, "context_tokens", 0),
        .full_transcript = json_get_flag(options, "full_transcript", false),
    };
}

bool settings_name_a_model(void)
{
    g_autoptr(GHashTable) file = dotenv_read(".env", NULL);
    const SettingPlaces places = {.chosen = &(ModelChoices){0}, .file = file};
    g_autoptr(json_t) saved = saved_model_read(NULL);
    if (!file || !saved || json_object_size(saved) || find(&places, NULL, "PROVIDER").text)
        return true;
    int weight;
    for (Provider provider = 0; provider < G_N_ELEMENTS(providers); provider++)
        if (best_evidence(&places, provider, &weight))
            return true;
    return false;
}

static bool read_workspace(Settings *settings, const SettingPlaces *places, GError **error)
{
    const char *id = find(places, NULL, "ANTHROPIC_WORKSPACE_ID").text;
    if (!id || settings->provider != PROVIDER_ANTHROPIC)
        return true;
    settings->anthropic_workspace = g_strstrip(g_strdup(id));
    return !strpbrk(settings->anthropic_workspace, "\r\n") ||
           fail(error, FAIL_USAGE, "ANTHROPIC_WORKSPACE_ID holds a line break");
}

static bool read_transcript_choice(Settings *settings, const SettingPlaces *places, GError **error)
{
    static const char *const choices[] = {"off", "on"};
    const char *flag = places->chosen->full_transcript ? "on" : NULL;
    int on = false;
    bool read = read_choice(find(places, flag, "FULL_TRANSCRIPT").text, "FULL_TRANSCRIPT", choices,
                            G_N_ELEMENTS(choices), &on, error);
    settings->full_transcript = on;
    return read;
}

static Settings *load_from(const SettingPlaces *places, GError **error)
{
    const ModelChoices *chosen = places->chosen;
    g_autoptr(Settings) settings = g_new(Settings, 1);
    *settings = (Settings){.is_saved = places->saved != NULL,
                           .max_turns = 45,
                           .job_tokens = 1000000,
                           .notices = g_ptr_array_new_with_free_func(g_free)};
    if (!choose_provider(settings, places, error) || !read_server(settings, places, error) ||
        !read_manner(settings, places, error) || !read_workspace(settings, places, error) ||
        !read_transcript_choice(settings, places, error))
        return NULL;
    settings->turn_tokens = settings->own_service ? 32000 : 8192;
    bool read =
        read_count(places, chosen->max_turns, "MAX_TURNS", &settings->max_turns, error) &&
        read_count(places, chosen->turn_tokens, "MAX_TURN_TOKENS", &settings->turn_tokens, error) &&
        read_count(places, chosen->job_tokens, "MAX_JOB_TOKENS", &settings->job_tokens, error) &&
        read_count(places, chosen->context_tokens, "CONTEXT_TOKENS", &settings->context_tokens,
                   error);
    return read ? g_steal_pointer(&settings) : NULL;
}

/* A key or an address alone, in the environment, may well be there for another program. */
static const char *setting_that_overrules_saved(GHashTable *file)
{
    const SettingPlaces places = {.file = file};
    if (find(&places, NULL, "PROVIDER").text)
        return "PROVIDER";
    for (Provider provider = 0; provider < G_N_ELEMENTS(providers); provider++) {
        int weight;
        const char *name = best_evidence(&places, provider, &weight);
        if (name && (name == providers[provider].model_setting ||
                     find(&places, NULL, name).origin == FROM_FILE))
            return name;
    }
    return NULL;
}

/* A saved key goes only to the saved address, and a saved address gets no other key. */
static json_t *saved_by_names(const json_t *saved, GHashTable *file)
{
    const char *provider = json_get_text(saved, "provider", "");
    const char *url = json_get_text(saved, "base_url", ""), *key = json_get_text(saved, "key", "");
    json_t *named = json_pack("{ss}", "PROVIDER", provider);
    for (const ProviderInfo *info = providers; info < providers + G_N_ELEMENTS(providers); info++) {
        if (g_ascii_strcasecmp(info->name, provider))
            continue;
        json_object_set_new(named, info->model_setting,
                            json_text(json_get_text(saved, "model", "")));
        if (!info->url_setting)
            continue;
        json_object_set_new(named, info->url_setting, json_text(url));
        /* But a key that is set for the provider's own address may go there. */
        if (!*key && !*url && !find(&(SettingPlaces){.file = file}, NULL, info->url_setting).text)
            continue;
        json_object_set_new(named, info->key_setting, json_text(key));
        json_object_set_new(named, "ANTHROPIC_AUTH_TOKEN", json_text(""));
    }
    return named;
}

Settings *settings_load(const ModelChoices *chosen, GError **error)
{
    g_autoptr(GHashTable) file = dotenv_read(".env", error);
    if (!file)
        return NULL;
    bool is_chosen_elsewhere = chosen->base_url || setting_that_overrules_saved(file);
    g_autoptr(json_t) saved = is_chosen_elsewhere ? json_object() : saved_model_read(error);
    if (!saved)
        return NULL;
    const char *provider = json_get_text(saved, "provider", NULL);
    bool applies = provider && (!chosen->provider || g_str_equal(chosen->provider, provider));
    g_autoptr(json_t) named = applies ? saved_by_names(saved, file) : NULL;
    return load_from(&(SettingPlaces){.chosen = chosen, .file = file, .saved = named}, error);
}

bool settings_save(const ModelChoices *chosen, const char *key, GError **error)
{
    g_autoptr(GHashTable) file = dotenv_read(".env", error);
    if (!file)
        return false;
    const char *overruling = setting_that_overrules_saved(file);
    if (overruling)
        return fail(error, FAIL_REFUSED,
                    "%s is set in the environment or in .env, and would "
                    "overrule this; remove it first",
                    overruling);
    g_autoptr(json_t) saved =
        saved_model_new(chosen->provider, chosen->model, chosen->base_url, key, error);
    g_autoptr(json_t) named = saved ? saved_by_names(saved, file) : NULL;
    SettingPlaces places = {.chosen = &(ModelChoices){0}, .file = file, .saved = named};
    g_autoptr(Settings) trial = saved ? load_from(&places, error) : NULL;
    return trial && saved_model_write(saved, error);
}

static json_t *describe_in_use(const Settings *settings)
{
    bool is_local = settings->provider == PROVIDER_LOCAL;
    return json_pack("{ss so so*}", "provider", settings_provider(settings)->name, "model",
                     is_local ? json_take_text(download_name(settings->model))
                              : json_text(settings->model),
                     "base_url", is_local ? NULL : json_take_text(settings_shown_url(settings)));
}

json_t *settings_describe(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Settings) settings =
        settings_name_a_model() ? settings_load(&(ModelChoices){0}, &error) : NULL;
    g_autoptr(GHashTable) file = dotenv_read(".env", NULL);
    json_t *defaults = json_object();
    for (const ProviderInfo *info = providers; info < providers + G_N_ELEMENTS(providers); info++)
        json_object_set_new(defaults, info->name,
                            json_pack("{ss? ss?}", "model",
                                      info->url_setting ? info->default_model : NULL, "base_url",
                                      info->default_url));
    return json_pack("{sb so* so* ss* so* so}", "ready", settings != NULL, "problem",
                     error ? json_text(error->message) : NULL, "saved", saved_model_describe(),
                     "overruled_by", file ? setting_that_overrules_saved(file) : NULL, "in_use",
                     settings ? describe_in_use(settings) : NULL, "providers", defaults);
}

void settings_free(Settings *settings)
{
    if (!settings)
        return;
    g_free(settings->model);
    g_free(settings->base_url);
    g_free(settings->key);
    g_free(settings->anthropic_version);
    g_free(settings->anthropic_workspace);
    g_free(settings->effort);
    g_ptr_array_unref(settings->notices);
    g_free(settings);
}

const ProviderInfo *settings_provider(const Settings *settings)
{
    return &providers[settings->provider];
}

GPtrArray *settings_headers(const Settings *settings)
{
    GPtrArray *headers = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *host = NULL;
    g_uri_split_network(settings->base_url, G_URI_FLAGS_ENCODED, NULL, &host, NULL, NULL);
    const char *key_header = "Authorization: Bearer ";
    if (settings->provider == PROVIDER_ANTHROPIC && !settings->key_is_token)
        key_header = "x-api-key: ";
    else if (settings->provider == PROVIDER_OPENAI && host && g_str_has_suffix(host, ".azure.com"))
        key_header = "api-key: ";
    if (settings->key)
        g_ptr_array_add(headers, g_strconcat(key_header, settings->key, NULL));
    if (settings->api == API_MESSAGES)
        g_ptr_array_add(headers,
                        g_strconcat("anthropic-version: ", settings->anthropic_version, NULL));
    if (settings->anthropic_workspace)
        g_ptr_array_add(
            headers, g_strconcat("anthropic-workspace-id: ", settings->anthropic_workspace, NULL));
    g_ptr_array_add(headers, NULL);
    return headers;
}

char *settings_shown_url(const Settings *settings)
{
    g_autoptr(GUri) uri = g_uri_parse(settings->base_url, G_URI_FLAGS_ENCODED, NULL);
    return g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY);
}

char *settings_redact(const Settings *settings, const char *text)
{
    GString *copy = g_string_new(text);
    if (settings && settings->key && strlen(settings->key) >= SHORTEST_REAL_KEY)
        g_string_replace(copy, settings->key, "[key]", 0);
    return g_string_free(copy, false);
}
