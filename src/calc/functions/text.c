/* Measuring, cutting, joining and cleaning text. */
#include "calc/functions/textual.h"
#include "calc/lazy.h"

#include "base/value/coerce.h"

#define MAX_PATTERN_LENGTH 255

enum { LOWER_CASE, UPPER_CASE, PROPER_CASE };

static int character_length(const char *at, Measure measure)
{
    if ((unsigned char)*at < 0xE0)
        return 1;
    bool is_double = (unsigned char)*at >= 0xF0 ||
                     (measure == IN_DOUBLE_BYTES && g_unichar_iswide(g_utf8_get_char(at)));
    return is_double ? 2 : 1;
}

int64_t textual_length(const char *start, const char *end, Measure measure)
{
    int64_t length = 0;
    for (; start < end; start = g_utf8_next_char(start))
        length += character_length(start, measure);
    return length;
}

const char *textual_skip(const char *text, int64_t length, Measure measure)
{
    for (; length > 0 && *text; text = g_utf8_next_char(text))
        length -= character_length(text, measure);
    return text;
}

Value textual_result(Call *call, const GString *text)
{
    return text->len > MAX_TEXT_BYTES ? value_error(ERR_VALUE)
                                      : call_copy_text(call, text->str, text->len);
}

Operand textual_array(Call *call, const GArray *values, int columns)
{
    int rows = (int)values->len / columns;
    Array *array = call_new_array(call, rows, columns);
    if (array)
        memcpy(array->values, values->data, values->len * sizeof(Value));
    return operand_array(array);
}

static const char *end_of(Value text)
{
    return text.text + text.length;
}

static Value fn_len(Call *call)
{
    Value text = call_value(call, 0);
    return value_number(textual_length(text.text, end_of(text), call->function->variant));
}

/* A character of two units goes to the part that holds its first. */
static void find_part(Call *call, int64_t skipped, int64_t length, const char **start,
                      const char **end)
{
    Measure measure = call->function->variant;
    *start = textual_skip(call_text(call, 0), skipped, measure);
    *end = textual_skip(call_text(call, 0), skipped + length, measure);
}

static Value cut(Call *call, int64_t skipped, int length_index)
{
    if (skipped < 0 || call_number(call, length_index) < 0)
        return value_error(ERR_VALUE);
    const char *start, *end;
    find_part(call, skipped, call_int(call, length_index), &start, &end);
    size_t length = (size_t)(end - start);
    return *end ? call_copy_text(call, start, length) : value_text_sized(start, length);
}

static Value fn_left(Call *call)
{
    return cut(call, 0, 1);
}

static Value fn_mid(Call *call)
{
    return cut(call, call_int(call, 1) - 1, 2);
}

static Value fn_right(Call *call)
{
    if (call_number(call, 1) < 0)
        return value_error(ERR_VALUE);
    Value text = call_value(call, 0);
    const char *start = end_of(text);
    for (int left = call_int(call, 1); left > 0 && start > text.text;) {
        start = g_utf8_prev_char(start);
        left -= character_length(start, call->function->variant);
    }
    return value_text_sized(start, (size_t)(end_of(text) - start));
}

static Value fn_replace(Call *call)
{
    if (call_number(call, 1) < 1 || call_number(call, 2) < 0)
        return value_error(ERR_VALUE);
    const char *text = call_text(call, 0), *start, *end;
    find_part(call, call_int(call, 1) - 1, call_int(call, 2), &start, &end);
    g_autoptr(GString) out = g_string_new_len(text, start - text);
    g_string_append(g_string_append(out, call_text(call, 3)), end);
    return textual_result(call, out);
}

static Value find(Call *call, bool with_wildcards)
{
    Measure measure = call->function->variant;
    Value text = call_value(call, 1);
    int skipped = call_int(call, 2) - 1;
    const char *wanted = call_text(call, 0), *start = textual_skip(text.text, skipped, measure);
    if (skipped < 0 || (!*start && skipped > textual_length(text.text, start, measure)))
        return value_error(ERR_VALUE);
    const char *found = with_wildcards ? wildcard_search(wanted, start) : strstr(start, wanted);
    return found ? value_number(textual_length(text.text, found, measure) + 1)
                 : value_error(ERR_VALUE);
}

static Value fn_find(Call *call)
{
    return find(call, false);
}

static Value fn_search(Call *call)
{
    Value pattern = call_value(call, 0);
    if (textual_length(pattern.text, end_of(pattern), IN_UNITS) > MAX_PATTERN_LENGTH)
        return value_error(ERR_VALUE);
    return find(call, true);
}

static Value fn_substitute(Call *call)
{
    Value old = call_value(call, 1), new = call_value(call, 2);
    int instance = call->count > 3 ? call_int(call, 3) : 0;
    if (call->count > 3 && instance < 1)
        return value_error(ERR_VALUE);
    const char *rest = call_text(call, 0), *found = old.length ? strstr(rest, old.text) : NULL;
    for (int i = 1; found && i < instance; i++)
        found = strstr(found + 1, old.text);
    if (!found)
        return call_value(call, 0);
    g_autoptr(GString) out = g_string_new(NULL);
    while (found && out->len <= MAX_TEXT_BYTES) {
        g_string_append_len(g_string_append_len(out, rest, found - rest), new.text, new.length);
        rest = found + old.length;
        found = instance ? NULL : strstr(rest, old.text);
    }
    return textual_result(call, g_string_append(out, rest));
}

static Value fn_rept(Call *call)
{
    Value text = call_value(call, 0);
    double times = call_number(call, 1);
    if (times < 0 || (double)call_int(call, 1) * text.length > MAX_TEXT_BYTES)
        return value_error(ERR_VALUE);
    size_t length = (size_t)call_int(call, 1) * text.length;
    char *out = arena_alloc(call->arena, length + 1);
    for (size_t at = 0; at < length; at += text.length)
        memcpy(out + at, text.text, text.length);
    out[length] = '\0';
    return value_text_sized(out, length);
}

static Value fn_concatenate(Call *call)
{
    size_t length = 0;
    for (int i = 0; i < call->count; i++)
        length += call_value(call, i).length;
    if (length > MAX_TEXT_BYTES)
        return value_error(ERR_VALUE);
    char *out = arena_alloc(call->arena, length + 1), *end = out;
    for (int i = 0; i < call->count; i++)
        end = g_stpcpy(end, call_text(call, i));
    return value_text_sized(out, (size_t)(end - out));
}

typedef struct {
    Call *call;
    GString *out;
    const Operand *delimiters; /* Used in turn; NULL when all are empty. */
    bool skips_empty;
    size_t count;
    CellError error;
} Joiner;

static void append_as_text(Joiner *joiner, Value value)
{
    Value text = call_to_text(joiner->call, value);
    if (text.kind == VALUE_ERROR)
        joiner->error = text.error;
    else if (g_string_append_len(joiner->out, text.text, text.length)->len > MAX_TEXT_BYTES)
        joiner->error = ERR_VALUE;
}

static void join_value(Joiner *joiner, Value value)
{
    if (joiner->skips_empty && value_is_blank(value))
        return;
    const Operand *delimiters = joiner->delimiters;
    if (delimiters && joiner->count > 0)
        append_as_text(joiner,
                       operand_item(delimiters, (joiner->count - 1) % operand_size(delimiters)));
    joiner->count++;
    append_as_text(joiner, value);
}

static void join_grid(Joiner *joiner, const Operand *grid)
{
    for (size_t i = 0; i < operand_size(grid) && !joiner->error; i++)
        join_value(joiner, operand_item(grid, i));
}

static void join_operand(Joiner *joiner, const Operand *operand)
{
    if (joiner->skips_empty) {
        const Value *usual = lazy_usual(operand);
        Operand values = usual && value_is_blank(*usual) ? lazy_unusual_values(operand) : *operand;
        for (Cursor cursor = cursor_start(&values); !joiner->error && cursor_next(&cursor);)
            join_value(joiner, cursor.value);
    } else if (operand_is_reference(operand)) {
        for (int i = 0; i < operand->area_count; i++) {
            Area area = operand_areas(operand)[i];
            Operand grid = operand_area(area.sheet, area.range);
            join_grid(joiner, &grid);
        }
    } else {
        join_grid(joiner, operand);
    }
}

static Value join(Call *call, int first, const Operand *delimiters, bool skips_empty)
{
    g_autoptr(GString) out = g_string_new(NULL);
    Joiner joiner = {call, out, delimiters, skips_empty || !delimiters};
    for (int i = first; i < call->count; i++)
        join_operand(&joiner, call_operand(call, i));
    return joiner.error ? value_error(joiner.error) : textual_result(call, out);
}

static Value fn_concat(Call *call)
{
    return join(call, 0, NULL, true);
}

static Value fn_textjoin(Call *call)
{
    const Operand *delimiters = NULL;
    for (Cursor cursor = cursor_start(call_operand(call, 0)); cursor_next(&cursor);) {
        if (cursor.value.kind == VALUE_ERROR)
            return cursor.value;
        if (!value_is_blank(cursor.value))
            delimiters = call_operand(call, 0);
    }
    return join(call, 2, delimiters, !call_given(call, 1) || call_flag(call, 1));
}

static Value fn_trim(Call *call)
{
    Value text = call_value(call, 0);
    char *out = arena_alloc(call->arena, text.length + 1), *end = out;
    for (const char *at = text.text; *at; at++)
        if (*at != ' ' || (end > out && at[1] && at[1] != ' '))
            *end++ = *at;
    *end = '\0';
    return value_text_sized(out, (size_t)(end - out));
}

static Value fn_clean(Call *call)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = call_text(call, 0); *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character >= ' ' && (character < 0x80 || character > 0x9F))
            g_string_append_unichar(out, character);
    }
    return textual_result(call, out);
}

/* Letter by letter, as in Excel: ß stays ß. */
static Value fn_change_case(Call *call)
{
    Value text = call_value(call, 0);
    int wanted = call->function->variant;
    char *out = arena_alloc(call->arena, text.length + text.length / 2 + 1), *end = out;
    bool upper = wanted != LOWER_CASE;
    for (const char *at = text.text; *at; at = g_utf8_next_char(at)) {
        bool is_letter;
        if ((unsigned char)*at < 0x80) {
            is_letter = g_ascii_isalpha(*at);
            *end++ = (char)(!is_letter ? *at : upper ? *at & ~0x20 : *at | 0x20);
        } else {
            gunichar character = g_utf8_get_char(at);
            is_letter = g_unichar_isalpha(character);
            end += g_unichar_to_utf8(
                upper ? g_unichar_toupper(character) : g_unichar_tolower(character), end);
        }
        if (wanted == PROPER_CASE)
            upper = !is_letter;
    }
    *end = '\0';
    return value_text_sized(out, (size_t)(end - out));
}

static Value fn_exact(Call *call)
{
    return value_boolean(value_identical(call_value(call, 0), call_value(call, 1)));
}

#define FINDING "find_text:t within_text:t [start_num:i=1]"

const Function text_functions[] = {
    {"LEN", "text:t", fn_len, .examples = {{"LEN(\"Größe\")", "5"}, {"LEN(\"😀\")", "2"}}},
    {"LENB", "text:t", fn_len, .variant = IN_DOUBLE_BYTES, .examples = {{"LENB(\"a東京\")", "5"}}},
    {"LEFT", "text:t [num_chars:n=1]", fn_left,
     .examples = {{"LEFT(\"Größe\",3)", "Grö"}, {"LEFT(\"a\",-1)", "#VALUE!"}}},
    {"LEFTB", "text:t [num_bytes:n=1]", fn_left, .variant = IN_DOUBLE_BYTES,
     .examples = {{"LEFTB(\"東京都\",4)", "東京"}}},
    {"RIGHT", "text:t [num_chars:n=1]", fn_right, .examples = {{"RIGHT(\"Größe\",2)", "ße"}}},
    {"RIGHTB", "text:t [num_bytes:n=1]", fn_right, .variant = IN_DOUBLE_BYTES,
     .examples = {{"RIGHTB(\"東京都\",2)", "都"}}},
    {"MID", "text:t start_num:i num_chars:n", fn_mid,
     .examples = {{"MID(\"Fluid Flow\",7,20)", "Flow"}, {"MID(\"a\",0,1)", "#VALUE!"}}},
    {"MIDB", "text:t start_num:i num_bytes:n", fn_mid, .variant = IN_DOUBLE_BYTES,
     .examples = {{"MIDB(\"東京都\",3,2)", "京"}}},
    {"REPLACE", "old_text:t start_num:i num_chars:n new_text:t", fn_replace,
     .examples = {{"REPLACE(\"abcdef\",2,3,\"*\")", "a*ef"}}},
    {"REPLACEB", "old_text:t start_num:i num_bytes:n new_text:t", fn_replace,
     .variant = IN_DOUBLE_BYTES, .examples = {{"REPLACEB(\"東京都\",1,4,\"京\")", "京都"}}},
    {"FIND", FINDING, fn_find,
     .examples = {{"FIND(\"m\",\"Miriam\")", "6"}, {"FIND(\"x\",\"a\")", "#VALUE!"}}},
    {"FINDB", FINDING, fn_find, .variant = IN_DOUBLE_BYTES,
     .examples = {{"FINDB(\"京\",\"東京\")", "3"}}},
    {"SEARCH", FINDING, fn_search, .examples = {{"SEARCH(\"m?r\",\"A Miriam\")", "3"}}},
    {"SEARCHB", FINDING, fn_search, .variant = IN_DOUBLE_BYTES,
     .examples = {{"SEARCHB(\"A\",\"東a\")", "3"}}},
    {"SUBSTITUTE", "text:t old_text:t new_text:t [instance_num:i]", fn_substitute,
     .examples = {{"SUBSTITUTE(\"a-b-c\",\"-\",\"+\")", "a+b+c"},
                  {"SUBSTITUTE(\"a-b-c\",\"-\",\"+\",2)", "a-b+c"}}},
    {"REPT", "text:t number_times:n", fn_rept,
     .examples = {{"REPT(\"ab\",3)", "ababab"}, {"REPT(\"ab\",1E+300)", "#VALUE!"}}},
    {"CONCATENATE", "text:t...", fn_concatenate,
     .examples = {{"CONCATENATE(\"a\",1.5,TRUE)", "a1.5TRUE"}}},
    {"CONCAT", "text:r^...", fn_concat, .flags = FUNCTION_NEWER,
     .examples = {{"CONCAT({\"a\",\"b\";\"c\",\"d\"},1)", "abcd1"}}},
    {"TEXTJOIN", "delimiter:r ignore_empty:b text:r^...", fn_textjoin, .flags = FUNCTION_NEWER,
     .examples = {{"TEXTJOIN(\"-\",TRUE,\"a\",\"\",\"b\")", "a-b"},
                  {"TEXTJOIN({\"-\",\"+\"},FALSE,{\"a\",\"\",\"b\"})", "a-+b"}}},
    {"TRIM", "text:t", fn_trim, .examples = {{"TRIM(\"  a   b \")", "a b"}}},
    {"CLEAN", "text:t", fn_clean, .examples = {{"CLEAN(\"a\"&CHAR(10)&\"b\")", "ab"}}},
    {"LOWER", "text:t", fn_change_case, .variant = LOWER_CASE,
     .examples = {{"LOWER(\"ÉTÉ\")", "été"}}},
    {"UPPER", "text:t", fn_change_case, .variant = UPPER_CASE,
     .examples = {{"UPPER(\"Größe\")", "GRÖßE"}}},
    {"PROPER", "text:t", fn_change_case, .variant = PROPER_CASE,
     .examples = {{"PROPER(\"2-way o'NEIL\")", "2-Way O'Neil"}}},
    {"EXACT", "text1:t text2:t", fn_exact, .examples = {{"EXACT(\"Word\",\"word\")", "FALSE"}}},
    {0},
};
