#include "template/rejection/wording.h"

#include "base/text.h"
#include "infer/vocabulary.h"
#include "template/product_keys.h"

enum {
    HEADING_BYTES = 160, /* A longer text is a sentence. */
    SENTENCE_WORDS = 3,  /* Less than this is a piece of the message before it. */
    STRAY_WORDS = 2,     /* That a heading about errors may have beside the known ones. */
    COUNTER_WORDS = 6,   /* "2 errors were found in this row" */
};

/* The meanings of headings and statuses, in the order of their names below. */
enum {
    SAYS_ERROR = 1 << 0,
    SAYS_WARNING = 1 << 1,
    SAYS_MESSAGE = 1 << 2,
    SAYS_DESCRIPTION = 1 << 3,
    SAYS_CODE = 1 << 4,
    SAYS_KIND = 1 << 5,
    SAYS_STATUS = 1 << 6,
    SAYS_COUNT = 1 << 7,
    SAYS_NUMBER = 1 << 8,
    SAYS_FIELD = 1 << 9,
    SAYS_LINE = 1 << 10,
    SAYS_RECORD = 1 << 11,
    SAYS_INDEX = 1 << 12,
    SAYS_KEY = 1 << 13,
    SAYS_VALUE = 1 << 14,
    SAYS_FILLER = 1 << 15,
    SAYS_FAILED = 1 << 16,
    SAYS_PASSED = 1 << 17,
};

static const char *const MEANINGS[] = {
    "error", "warning", "message", "description", "code", "kind",  "status", "count",  "number",
    "field", "line",    "record",  "index",       "key",  "value", "filler", "failed", "passed",
};

typedef struct {
    unsigned says, opens; /* Anywhere in the text; at its start. */
    int unknown;          /* Its other words. */
} Wording;

static unsigned bit_of(const char *meaning)
{
    for (size_t i = 0; i < G_N_ELEMENTS(MEANINGS); i++)
        if (g_str_equal(MEANINGS[i], meaning))
            return 1u << i;
    return 0;
}

/* "non-critical error" is no "error", and "not successful" no "successful". */
static bool lies_in_longer(const Sense *sense, const GArray *senses)
{
    EACH_ITEM (const Sense, other, senses)
        if (sense_lies_in(sense, other) && bit_of(other->meaning))
            return true;
    return false;
}

/* Korean has long compounds, but spaces between them. */
static bool is_unspaced(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return script_is_unspaced(character) &&
           g_unichar_get_script(character) != G_UNICODE_SCRIPT_HANGUL;
}

/* In a folded text. `known` marks the bytes to pass over, or is NULL. */
static int count_words(const char *folded, const bool *known)
{
    int words = 0;
    for (const char *at = folded, *end; *at; at = *end ? end + 1 : end) {
        end = at + strcspn(at, " ");
        int characters = 0, unknown = 0;
        for (const char *next = at; next < end; next = g_utf8_next_char(next), characters++)
            unknown += known && known[next - folded] ? 0 : 1;
        if (is_unspaced(at))
            words += (unknown + 1) / 2;
        else if (unknown == characters)
            words++;
    }
    return words;
}

int message_length(const char *text)
{
    g_autofree char *folded = vocabulary_fold(text);
    return count_words(folded, NULL);
}

static Wording wording_of(const char *text)
{
    g_autofree char *start = text_shorten(text, HEADING_BYTES), *folded = vocabulary_fold(start);
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    vocabulary_find(vocabulary_of("rejections"), folded, senses);
    g_autofree bool *known = g_new0(bool, strlen(folded) + 1);
    Wording wording = {0};
    EACH_ITEM (const Sense, sense, senses) {
        unsigned bit = bit_of(sense->meaning);
        if (!bit || lies_in_longer(sense, senses))
            continue;
        wording.says |= bit;
        wording.opens |= sense->opens ? bit : 0;
        memset(known + sense->start, true, (size_t)(sense->end - sense->start));
    }
    wording.unknown = count_words(folded, known);
    return wording;
}

static HeadingRole role_of(unsigned says, bool names_severity)
{
    if (says & SAYS_COUNT)
        return HEADING_COUNT;
    if (says & (SAYS_LINE | SAYS_RECORD | SAYS_INDEX) &&
        !(says & (SAYS_MESSAGE | SAYS_DESCRIPTION | SAYS_STATUS | SAYS_KIND)))
        return HEADING_LINE;
    /* "Category code" is a product's. */
    if (says & SAYS_VALUE || (says & SAYS_CODE && says & SAYS_KIND && !names_severity))
        return HEADING_NONE;
    if (says & SAYS_FIELD && !(says & SAYS_MESSAGE))
        return HEADING_FIELD;
    if (says & SAYS_CODE && !(says & SAYS_DESCRIPTION))
        return says & SAYS_STATUS && !(says & SAYS_MESSAGE) ? HEADING_STATUS : HEADING_CODE;
    if (says & SAYS_NUMBER)
        return names_severity ? HEADING_CODE : HEADING_NONE;
    if (says & SAYS_KIND)
        return HEADING_STATUS;
    if (says & SAYS_MESSAGE)
        return HEADING_MESSAGE;
    if (says & SAYS_DESCRIPTION)
        return names_severity || says & SAYS_STATUS ? HEADING_MESSAGE : HEADING_DESCRIPTION;
    return says & SAYS_STATUS ? HEADING_STATUS : names_severity ? HEADING_MESSAGE : HEADING_NONE;
}

ReportHeading report_heading(const char *text)
{
    if (!*text || strlen(text) > HEADING_BYTES)
        return (ReportHeading){0};
    Wording wording = wording_of(text);
    bool says_error = wording.says & (SAYS_ERROR | SAYS_FAILED);
    ReportHeading heading = {
        .severity = says_error                    ? SEVERITY_ERROR
                    : wording.says & SAYS_WARNING ? SEVERITY_WARNING
                                                  : SEVERITY_NOTE,
        .counting = wording.says & SAYS_LINE     ? COUNTED_LINES
                    : wording.says & SAYS_RECORD ? COUNTED_RECORDS
                                                 : COUNTED_SOMEHOW,
    };
    /* Products have a "Safety warning" and a "Gift message", but hardly an error of any kind. */
    bool is_plain = wording.says & SAYS_ERROR || (says_error && wording.says & SAYS_MESSAGE);
    if (wording.unknown <= (is_plain ? STRAY_WORDS : 0))
        heading.role = role_of(wording.says, heading.severity != SEVERITY_NOTE);
    if (heading.role && !(wording.says & SAYS_KEY && !heading.severity))
        return heading;
    Meaning meaning = meaning_of_name(text);
    bool is_code = meaning_is(&meaning, MEANING_BARCODE) ||
                   (meaning.kind != MEANING_TITLE && product_key_rank(&meaning, false));
    /* A bare "ID" is often the marketplace's own, so it comes after the report's words for a key.
     */
    int rank = is_code && meaning.kind == MEANING_SKU        ? 2 + product_key_rank(&meaning, false)
               : wording.says & SAYS_KEY && !wording.unknown ? 2
               : is_code                                     ? 1
                                                             : 0;
    return rank ? (ReportHeading){.role = HEADING_KEY, .key_rank = rank} : heading;
}

static Standing standing_from(unsigned says)
{
    bool has_failed = says & (SAYS_ERROR | SAYS_FAILED);
    if (has_failed && !(says & SAYS_PASSED))
        return STANDING_FAILED;
    if (has_failed || says & SAYS_WARNING)
        return STANDING_WARNED;
    return says & SAYS_PASSED ? STANDING_PASSED : STANDING_UNKNOWN;
}

Standing standing_of(const char *status)
{
    return standing_from(wording_of(status).says);
}

Standing standing_alone(const char *text)
{
    if (strlen(text) > HEADING_BYTES)
        return STANDING_UNKNOWN;
    Wording wording = wording_of(text);
    unsigned verdicts = SAYS_ERROR | SAYS_WARNING | SAYS_FAILED | SAYS_PASSED | SAYS_FILLER;
    return wording.unknown || wording.says & ~verdicts ? STANDING_UNKNOWN
                                                       : standing_from(wording.says);
}

Standing standing_at_start(const char *message)
{
    return standing_from(wording_of(message).opens);
}

/* Splitting */

static bool only_counts(const char *line)
{
    if (!strpbrk(line, DIGITS) || message_length(line) > COUNTER_WORDS)
        return false;
    Wording wording = wording_of(line);
    /* The number is its one unknown word. */
    return wording.unknown == 1 && wording.says & (SAYS_ERROR | SAYS_WARNING);
}

static const GRegex *compiled(const GRegex **kept, const char *pattern)
{
    if (g_once_init_enter(kept))
        g_once_init_leave(kept, g_regex_new(pattern, 0, 0, NULL));
    return *kept;
}

/* "1. ", "2) ", "- ", "• " */
static const char *past_bullet(const char *line)
{
    static const GRegex *bullet;
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    if (g_regex_match(compiled(&bullet, "^(\\d{1,2}[.)](?!\\d)|[-•*](?= ))\\s*"), line, 0, &match))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    return line + end;
}

/* At semicolons, if each part is a sentence; and before each further "2004|". */
static void add_sentences(GPtrArray *messages, const char *line)
{
    static const GRegex *semicolon, *code;
    bool has_codes = g_ascii_isdigit(*line) && line[strspn(line, DIGITS)] == '|';
    g_auto(GStrv) parts = g_regex_split(has_codes ? compiled(&code, "[,;]\\s*(?=\\d+\\|)")
                                                  : compiled(&semicolon, "(?:; +|；| \\| )(?=.)"),
                                        line, 0);
    bool are_sentences = true;
    for (char **part = parts; *part && parts[1] && !has_codes; part++)
        are_sentences &= message_length(*part) >= SENTENCE_WORDS &&
                         (part == parts || !g_unichar_islower(g_utf8_get_char(*part)) ||
                          g_unichar_islower(g_utf8_get_char(line)));
    for (char **part = parts; *part && are_sentences; part++)
        g_ptr_array_add(messages, g_strstrip(g_strdup(*part)));
    if (!are_sentences)
        g_ptr_array_add(messages, g_strdup(line));
}

GPtrArray *messages_split(const char *text)
{
    GPtrArray *messages = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    bool is_numbered = false;
    for (char **line = lines; *line; line++) {
        if (!*g_strstrip(*line) || (line == lines && lines[1] && only_counts(*line)))
            continue;
        const char *start = past_bullet(*line);
        char **last = messages->len ? (char **)&messages->pdata[messages->len - 1] : NULL;
        bool is_item = g_ascii_isdigit(**line) && start != *line;
        bool goes_on =
            last && !is_item &&
            (is_numbered || g_str_has_suffix(*last, ":") || message_length(start) < SENTENCE_WORDS);
        is_numbered |= is_item;
        if (goes_on) {
            g_autofree char *before = *last;
            *last = g_strconcat(before, " ", *line, NULL);
        } else if (is_item) {
            g_ptr_array_add(messages, g_strdup(start));
        } else {
            add_sentences(messages, start);
        }
    }
    return messages;
}

bool message_says(const char *message, const char *meaning)
{
    return vocabulary_has(vocabulary_of("rejections"), message, meaning);
}

Remedy message_remedy(const char *message)
{
    return message_says(message, "approval")      ? REMEDY_APPROVAL
           : message_says(message, "passing")     ? REMEDY_RESEND
           : message_says(message, "consequence") ? REMEDY_FOLLOWS
                                                  : REMEDY_EDIT;
}
