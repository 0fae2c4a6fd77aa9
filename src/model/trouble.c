#include "model/trouble.h"

#include "base/text.h"
#include "base/value/number.h"

#include <stdio.h>

#define LONGEST_MESSAGE 600
#define LEAST_TOKEN_LIMIT                                                                          \
    512 /* A smaller number in a refusal is something else, such as its status. */

static const char *const overflow_signs[] = {
    "context_length_exceeded",
    "exceeds the context window",
    "prompt is too long",
    "request_too_large",
    "maximum context length",
    "input token count",
    "greater than the context length",
    "exceed_context_size_error",
    "exceeds the context length",
    "exceeds the available context",
    "exceed context limit",
    NULL,
};

/* Failures that no wait mends, although their status or their place in a stream suggests it. */
static const char *const permanent_signs[] = {
    "insufficient_quota",
    "enforced_spend_limit_reached",
    NULL,
};
static const char *const permanent_event_signs[] = {
    "invalid_request_error", "authentication_error", "permission_error", "invalid_prompt", NULL,
};

/* Only in an error's code or type, since a passing failure may well say "usage policy". */
static const char *const permanent_code_signs[] = {
    "invalid", "policy", "content_filter", "safety", "moderation", "not_found", "image_", NULL,
};

static bool mentions(const char *text, const char *const *signs)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    for (; *signs; signs++)
        if (strstr(lower, *signs))
            return true;
    return false;
}

/* Servers nest their words in several ways, and Gemini puts them in an array. */
static const char *message_in(const json_t *body)
{
    static const char *const keys[] = {"error", "message", "detail"};
    if (json_is_array(body))
        return message_in(json_array_get(body, 0));
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const json_t *inner = json_object_get(body, keys[i]);
        const char *message = inner ? message_in(inner) : NULL;
        if (message)
            return message;
    }
    return json_string_value(body);
}

/* "Sun, 06 Nov 1994 08:49:37 GMT" */
static double seconds_until(const char *date)
{
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    char day[3], month[4], year[5], time[9];
    if (sscanf(date, "%*3s, %2s %3s %4s %8s", day, month, year, time) != 4 ||
        !strstr(months, month))
        return -1;
    g_autofree char *iso = g_strdup_printf(
        "%s-%02d-%sT%sZ", year, (int)(strstr(months, month) - months) / 3 + 1, day, time);
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(iso, NULL);
    return moment ? MAX(g_date_time_to_unix(moment) - g_get_real_time() / 1e6, 0) : -1;
}

/* "1m2.5s", "250ms" or "20 seconds". */
static double read_duration(const char *text)
{
    double seconds = 0;
    while (g_ascii_isdigit(*text)) {
        char *unit;
        double count = g_ascii_strtod(text, &unit);
        unit += *unit == ' ';
        if (g_str_has_prefix(unit, "ms") || g_str_has_prefix(unit, "milli"))
            seconds += count / 1000;
        else if (*unit == 's')
            seconds += count;
        else if (*unit == 'm')
            seconds += count * 60;
        else if (*unit == 'h')
            seconds += count * 3600;
        text = unit + strspn(unit, G_CSET_a_2_z " ");
    }
    return seconds;
}

/* Gemini has a field for it, which it rounds down, and others have only words. Or -1. */
static double wait_in_body(const char *body)
{
    g_autoptr(GRegex) lead =
        g_regex_new("(retry_?delay\"\\s*:\\s*\"|(try again|retry) (in|after) )(?=\\d)", 0, 0, NULL);
    g_autofree char *lower = g_ascii_strdown(body, -1);
    g_autoptr(GMatchInfo) match = NULL;
    double longest = 0;
    for (g_regex_match(lead, lower, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int end;
        g_match_info_fetch_pos(match, 0, NULL, &end);
        double seconds = read_duration(lower + end);
        longest = MAX(longest, seconds);
    }
    return longest > 0 ? longest : -1;
}

static double wait_in_headers(const HttpResponse *response)
{
    const char *precise = http_header(response, "retry-after-ms");
    const char *plain = http_header(response, "retry-after");
    double number;
    if (precise && number_parse(precise, strlen(precise), &number))
        return number / 1000;
    if (!plain)
        return -1;
    return number_parse(plain, strlen(plain), &number) ? number : seconds_until(plain);
}

static bool status_passes(int status)
{
    return status == 408 || status == 409 || status == 429 || status >= 500;
}

static TroubleKind kind_of(const HttpResponse *response, const char *body)
{
    int status = response->status;
    const char *advice = http_header(response, "x-should-retry");
    if (status == 413 || (status != 429 && mentions(body, overflow_signs)))
        return TROUBLE_OVERFLOW;
    if (advice)
        return g_str_equal(advice, "true") ? TROUBLE_PASSING : TROUBLE_PERMANENT;
    return status_passes(status) && !mentions(body, permanent_signs) ? TROUBLE_PASSING
                                                                     : TROUBLE_PERMANENT;
}

Trouble trouble_new(TroubleKind kind, const char *message)
{
    return (Trouble){kind, 0, text_shorten(message, LONGEST_MESSAGE), -1};
}

Trouble trouble_from_response(const HttpResponse *response)
{
    g_autofree char *body = g_strstrip(g_utf8_make_valid(response->body->str, response->body->len));
    g_autoptr(json_t) parsed = json_parse(body, strlen(body), NULL);
    const char *said = message_in(parsed);
    if (!said)
        said = *body == '<' ? "" : body; /* A web page says nothing that the status does not. */
    g_autofree char *message =
        g_strdup_printf("HTTP %d%s%s", response->status, *said ? ": " : "", said);
    Trouble trouble = trouble_new(kind_of(response, body), message);
    trouble.status = response->status;
    trouble.wait_seconds = wait_in_headers(response);
    if (trouble.wait_seconds < 0)
        trouble.wait_seconds = wait_in_body(body);
    return trouble;
}

/* A gateway gives the status that it got as the code. */
static bool has_permanent_code(const json_t *failure)
{
    int status = json_get_int(failure, "code", 0);
    return (status >= 400 && !status_passes(status)) ||
           mentions(json_get_text(failure, "code", ""), permanent_code_signs) ||
           mentions(json_get_text(failure, "type", ""), permanent_code_signs);
}

Trouble trouble_from_event(const json_t *event)
{
    const json_t *inner = json_object_get(event, "error");
    g_autofree char *body = json_compact(inner ? inner : event);
    bool permanent = mentions(body, permanent_signs) || mentions(body, permanent_event_signs) ||
                     has_permanent_code(inner ? inner : event);
    TroubleKind kind = mentions(body, overflow_signs) ? TROUBLE_OVERFLOW
                       : permanent                    ? TROUBLE_PERMANENT
                                                      : TROUBLE_PASSING;
    Trouble trouble = trouble_new(kind, message_in(event) ? message_in(event) : body);
    trouble.wait_seconds = wait_in_body(body);
    return trouble;
}

bool trouble_is_about_token_limit(const Trouble *trouble)
{
    return trouble->kind == TROUBLE_PERMANENT &&
           (trouble->status == 400 || trouble->status == 422) &&
           g_regex_match_simple("max(imum)?[_ ]?((completion|output|new)[_ ]?)?tokens",
                                trouble->message, G_REGEX_CASELESS, 0);
}

int trouble_token_limit(const Trouble *trouble, int asked)
{
    if (!trouble_is_about_token_limit(trouble))
        return 0;
    /* A number on its own, not one in a model's name. Gemini gives the first that is too large. */
    g_autoptr(GRegex) number =
        g_regex_new("(?<![\\w.-])(\\d{1,9})(?![\\w-])( \\(exclusive)?", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int limit = 0;
    for (g_regex_match(number, trouble->message, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *text = g_match_info_fetch(match, 0);
        int named = (int)g_ascii_strtoll(text, NULL, 10);
        if (strchr(text, '('))
            named--;
        if (named >= LEAST_TOKEN_LIMIT && named < asked)
            limit = MAX(limit, named);
    }
    return limit;
}

void trouble_clear(Trouble *trouble)
{
    g_free(trouble->message);
    *trouble = (Trouble){0};
}
