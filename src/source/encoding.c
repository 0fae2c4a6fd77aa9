#include "source/encoding.h"

#include "base/library.h"
#include "base/option.h"
#include "base/text.h"

#include <string.h>
#include <unicode/ucsdet.h>

// clang-format off
#define ICU_FUNCTIONS(X) \
    X(ucsdet_open) X(ucsdet_setText) X(ucsdet_detectAll) X(ucsdet_getName) \
    X(ucsdet_getConfidence) X(ucsdet_close)
// clang-format on

/* Its C functions are stable. The .deb accepts as many versions. */
#define NEWEST_ICU (U_ICU_VERSION_MAJOR_NUM + 16)

enum {
    SHOWN_CHARACTERS = 40,
    SAMPLE_BYTES = 8000,   /* ICU reads no further. */
    NO_EVIDENCE = 10,      /* ICU's confidence in whatever merely decodes. */
    LEAST_CONFIDENCE = 25, /* Below it, ICU's answer was wrong more often than right. */
    RIVAL_PERCENT = 70,    /* Of the best confidence; docs/sources.md has the measurement. */
};

static const struct {
    const char *bytes, *encoding;
    size_t length;
} MARKS[] = {
    {"\xEF\xBB\xBF", "UTF-8", 3}, {"\xFF\xFE\0\0", "UTF-32LE", 4}, {"\0\0\xFE\xFF", "UTF-32BE", 4},
    {"\xFF\xFE", "UTF-16LE", 2},  {"\xFE\xFF", "UTF-16BE", 2},
};

bool encoding_is_unicode(const char *encoding)
{
    return g_ascii_strncasecmp(encoding, "UTF", 3) == 0;
}

/* A few stray bytes must not turn every accent of a UTF-8 file into two wrong letters. */
static bool is_mostly_utf8(const char *text, size_t length)
{
    size_t sound = 0, broken = 0;
    for (const char *at = text, *end = text + length; at < end;) {
        bool ascii = (unsigned char)*at < 0x80;
        bool valid = *at && g_utf8_get_char_validated(at, end - at) <= 0x10FFFF;
        sound += valid && !ascii;
        broken += !valid;
        at = valid ? g_utf8_next_char(at) : at + 1;
    }
    return sound >= 4 * broken;
}

/* The cells that are not plain ASCII: in a table, the others would drown them. */
static GString *sample_cells(const char *text, size_t length)
{
    GString *cells = g_string_new(NULL);
    for (size_t start = 0, end; start < length && cells->len < SAMPLE_BYTES; start = end + 1) {
        bool foreign = false;
        for (end = start; end < length && !(text[end] && strchr("\n\t,;", text[end])); end++)
            foreign |= !text[end] || (unsigned char)text[end] >= 0x80;
        if (foreign)
            g_string_append_c(g_string_append_len(cells, text + start, (gssize)(end - start)), ' ');
    }
    return cells;
}

/* ICU names a standard where Windows saves a superset of it. */
static const char *as_windows_saves(const char *name)
{
    static const char *const SUPERSETS[] = {
        "ISO-8859-1",   "windows-1252", "ISO-8859-9", "windows-1254", "ISO-8859-8-I",
        "windows-1255", "Shift_JIS",    "cp932",      "EUC-KR",       "cp949"};
    for (size_t i = 0; i < G_N_ELEMENTS(SUPERSETS); i += 2)
        if (g_str_equal(name, SUPERSETS[i]))
            return SUPERSETS[i + 1];
    return name;
}

/* Here Windows moved some letters, and ICU names the standard whenever the bytes allow both. */
static const char *windows_twin(const char *name)
{
    return g_str_equal(name, "ISO-8859-2")   ? "windows-1250"
           : g_str_equal(name, "ISO-8859-7") ? "windows-1253"
                                             : name;
}

/* The first encoding that fits gives the reading. Fails when a later one gives other letters. */
static bool try_encoding(const GString *cells, const char *name, char **reading, char *encoding,
                         GError **error)
{
    gsize read;
    g_autofree char *other =
        g_convert(cells->str, (gssize)cells->len, "UTF-8", name, &read, NULL, NULL);
    if (!*reading && other) {
        *reading = g_steal_pointer(&other);
        g_strlcpy(encoding, name, ENCODING_NAME_SIZE);
    }
    if (!other || g_str_equal(*reading, other))
        return true;
    /* Both are shown from the word in which they first differ. */
    size_t start = 0;
    for (size_t i = 0; (*reading)[i] == other[i]; i++)
        start = other[i] == ' ' ? i + 1 : start;
    g_autofree char *one = text_shorten(*reading + start, SHOWN_CHARACTERS);
    g_autofree char *two = text_shorten(other + start, SHOWN_CHARACTERS);
    return fail(error, FAIL_INPUT,
                "it is not UTF-8, and its encoding is ambiguous: it reads '%s' with %s, but '%s' "
                "with %s. Name the right encoding, which may be neither, or save the file as UTF-8",
                g_strchomp(one), SOURCE_OPTION("encoding", encoding), g_strchomp(two),
                SOURCE_OPTION("encoding", name));
}

static bool detect(const char *text, size_t length, char *encoding, GError **error)
{
    static struct {
        ICU_FUNCTIONS(LIBRARY_POINTER)
    } icu;
    static const char *const names[] = {ICU_FUNCTIONS(LIBRARY_NAME) NULL};
    if (!library_load_any("icui18n", U_ICU_VERSION_MAJOR_NUM, NEWEST_ICU, names, &icu, error))
        return false;
    g_autoptr(GString) cells = sample_cells(text, length);
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = icu.ucsdet_open(&status);
    int count = 0, best = 0;
    const UCharsetMatch **matches = NULL;
    /* A lone sign or word tells no language; then the text around it has to. */
    for (int whole = 0; whole < 2 && best <= NO_EVIDENCE; whole++) {
        icu.ucsdet_setText(detector, whole ? text : cells->str,
                           (int)MIN(whole ? length : cells->len, SAMPLE_BYTES), &status);
        matches = icu.ucsdet_detectAll(detector, &count, &status);
        best = count ? icu.ucsdet_getConfidence(matches[0], &status) : 0;
    }
    g_autofree char *reading = NULL;
    bool sure = true;
    for (int i = 0; i < count && sure; i++) {
        int confidence = icu.ucsdet_getConfidence(matches[i], &status);
        if (confidence <= NO_EVIDENCE || confidence * 100 < best * RIVAL_PERCENT)
            break;
        const char *name = as_windows_saves(icu.ucsdet_getName(matches[i], &status));
        sure = try_encoding(cells, name, &reading, encoding, error);
    }
    if (sure && reading)
        sure = try_encoding(cells, windows_twin(encoding), &reading, encoding, error);
    /* This is also ICU's answer for each language in Latin letters that it does not know. */
    if (sure && reading && best < LEAST_CONFIDENCE && g_str_equal(encoding, "windows-1252")) {
        g_autofree char *shown = text_shorten(reading, SHOWN_CHARACTERS);
        sure =
            fail(error, FAIL_INPUT,
                 "it is not UTF-8, and its encoding is uncertain: it reads '%s' with %s. Name that "
                 "or the right encoding, or save the file as UTF-8",
                 g_strchomp(shown), SOURCE_OPTION("encoding", encoding));
    }
    icu.ucsdet_close(detector);
    return reading ? sure
                   : fail(error, FAIL_INPUT,
                          "it is not UTF-8, and its encoding cannot be told: save it as UTF-8, or "
                          "name the encoding, as in %s",
                          SOURCE_OPTION("encoding", "windows-1252"));
}

void encoding_take_declared(GBytes *file, const char *key, char encoding[ENCODING_NAME_SIZE])
{
    size_t length;
    const char *text = g_bytes_get_data(file, &length);
    if (*encoding || !length || g_utf8_validate_len(text, length, NULL))
        return;
    g_autofree char *head = g_strndup(text, MIN(length, 4096));
    const char *at = strcasestr(head, key);
    if (!at)
        return;
    at += strlen(key);
    at += *at == '"' || *at == '\'';
    g_strlcpy(encoding, at, MIN(strcspn(at, "\"' ;/>") + 1, ENCODING_NAME_SIZE));
    if (g_ascii_strcasecmp(encoding, "iso-8859-1") == 0)
        g_strlcpy(encoding, "WINDOWS-1252", ENCODING_NAME_SIZE);
    if (encoding_is_unicode(encoding))
        *encoding = '\0';
}

static GBytes *repair(const char *text, size_t length)
{
    g_autoptr(GString) kept = g_string_sized_new(length);
    for (size_t i = 0; i < length; i++)
        if (text[i])
            g_string_append_c(kept, text[i]);
    char *valid = g_utf8_make_valid(kept->str, (gssize)kept->len);
    return g_bytes_new_take(valid, strlen(valid));
}

GBytes *encoding_decode(GBytes *file, char encoding[ENCODING_NAME_SIZE], bool *bom, GError **error)
{
    size_t length, skipped = 0;
    const char *text = g_bytes_get_data(file, &length);
    for (size_t i = 0; i < G_N_ELEMENTS(MARKS) && !skipped; i++) {
        if (length >= MARKS[i].length && memcmp(text, MARKS[i].bytes, MARKS[i].length) == 0) {
            g_strlcpy(encoding, MARKS[i].encoding, ENCODING_NAME_SIZE);
            skipped = MARKS[i].length;
        }
    }
    *bom = skipped > 0;
    text = length ? text + skipped : "";
    length -= skipped;

    bool may_be_utf8 = !*encoding || g_ascii_strcasecmp(encoding, "UTF-8") == 0;
    if (may_be_utf8 && g_utf8_validate_len(text, length, NULL)) {
        g_strlcpy(encoding, "UTF-8", ENCODING_NAME_SIZE);
        return length ? g_bytes_new_from_bytes(file, skipped, length) : g_bytes_new_static("", 0);
    }
    if (!*encoding && is_mostly_utf8(text, length))
        g_strlcpy(encoding, "UTF-8", ENCODING_NAME_SIZE);
    if (!*encoding && !detect(text, length, encoding, error))
        return NULL;
    if (g_ascii_strcasecmp(encoding, "UTF-8") == 0)
        return repair(text, length);

    size_t read = 0, written = 0;
    g_autoptr(GError) cause = NULL;
    g_autofree char *converted =
        g_convert(text, (gssize)length, "UTF-8", encoding, &read, &written, &cause);
    if (converted && read == length)
        return repair(converted, written);
    if (g_error_matches(cause, G_CONVERT_ERROR, G_CONVERT_ERROR_NO_CONVERSION))
        fail(error, FAIL_USAGE, "no encoding is named '%s': try utf-8 or windows-1252", encoding);
    else
        fail(error, FAIL_INPUT,
             "byte %zu is not %s text: save the file as UTF-8, or name its encoding with %s",
             read + skipped + 1, encoding, SOURCE_OPTION("encoding", NULL));
    return NULL;
}
