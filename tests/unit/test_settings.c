/* The hosted services, which no test may call: what would be sent, and where. */
#include "unit.h"

#include "model/protocol.h"

#include <unistd.h>

static Settings *settings_for(const char *provider, const char *base_url)
{
    ModelChoices chosen = {
        .provider = provider, .base_url = base_url, .model = base_url ? "m" : NULL};
    return settings_load(&chosen, NULL);
}

static void assert_key_header(const Settings *settings, const char *expected)
{
    g_autoptr(GPtrArray) headers = settings_headers(settings);
    assert_string_equal(headers->pdata[0], expected);
}

TEST(only_openais_own_service_gets_responses)
{
    g_autoptr(Settings) own = settings_for("openai", NULL);
    g_autoptr(Settings) spelled = settings_for("openai", "https://api.openai.com/v1/");
    g_autoptr(Settings) other = settings_for("openai", "https://models.example/v1");
    assert_true(own->api == API_RESPONSES && spelled->api == API_RESPONSES && own->model);
    assert_int_equal(other->api, API_CHAT);
    assert_key_header(own, "Authorization: Bearer o");
}

TEST(azure_takes_its_own_header)
{
    g_autoptr(Settings) azure = settings_for("openai", "https://a.openai.azure.com/openai/v1");
    assert_key_header(azure, "api-key: o");
}

TEST(anthropics_base_has_no_version)
{
    g_autoptr(Settings) own = settings_for("anthropic", "https://api.anthropic.com/v1");
    assert_true(own->own_service && own->api == API_MESSAGES);
    assert_string_equal(own->base_url, "https://api.anthropic.com");
    assert_key_header(own, "x-api-key: a");
}

TEST(ollamas_default_port_holds_only_without_a_scheme)
{
    const char *hosts[][2] = {{"box", "http://box:11434"},
                              {"https://box", "https://box"},
                              {"0.0.0.0", "http://127.0.0.1:11434"},
                              {"::", "http://[::1]:11434"}};
    for (size_t i = 0; i < G_N_ELEMENTS(hosts); i++) {
        g_autoptr(Settings) settings = settings_for("ollama", hosts[i][0]);
        assert_string_equal(settings->base_url, hosts[i][1]);
    }
}

TEST(the_chat_cache_key_goes_only_to_openai)
{
    g_autoptr(json_t) tools = json_array();
    g_autoptr(Conversation) conversation = conversation_new(&chat_protocol, "", tools);
    for (int own = 0; own < 2; own++) {
        RequestOptions options = {&(Settings){.own_service = own}, .cache_key = "k"};
        g_autoptr(json_t) request = chat_protocol.request(conversation, &options);
        assert_int_equal(json_object_get(request, "prompt_cache_key") != NULL, own);
    }
}

int main(void)
{
    /* Neither the developer's settings nor a .env may take part. */
    if (clearenv() || chdir("/usr"))
        return 1;
    g_setenv("OPENAI_API_KEY", "o", true);
    g_setenv("ANTHROPIC_API_KEY", "a", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_openais_own_service_gets_responses),
        cmocka_unit_test(azure_takes_its_own_header),
        cmocka_unit_test(anthropics_base_has_no_version),
        cmocka_unit_test(ollamas_default_port_holds_only_without_a_scheme),
        cmocka_unit_test(the_chat_cache_key_goes_only_to_openai),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
