/* Splitting text at delimiters. */
#include "calc/functions/textual.h"

#include <math.h>

enum { BEFORE, AFTER };

typedef struct {
    size_t start, end;
} TextSpan;

typedef struct {
    Value *texts;
    size_t count;
    bool ignores_case;
} Delimiters;

static CellError read_delimiters(Call *call, int index, bool ignores_case, Delimiters *out)
{
    const Operand *operand = call_operand(call, index);
    *out = (Delimiters){.ignores_case = ignores_case};
    if (operand_size(operand) > MAX_CELL_TEXT)
        return ERR_VALUE;
    out->texts = ARENA_NEW(call->arena, Value, operand_size(operand));
    for (; out->count < operand_size(operand); out->count++) {
        out->texts[out->count] = call_to_text(call, operand_item(operand, out->count));
        if (out->texts[out->count].kind == VALUE_ERROR)
            return out->texts[out->count].error;
    }
    return ERR_NONE;
}

/* The end of the delimiter if the text starts with it, or NULL. */
static const char *past_delimiter(const char *text, Value delimiter, bool ignores_case)
{
    if (!ignores_case)
        return strncmp(text, delimiter.text, delimiter.length) ? NULL : text + delimiter.length;
    for (const char *at = delimiter.text; *at; at = g_utf8_next_char(at)) {
        if (g_unichar_toupper(g_utf8_get_char(at)) != g_unichar_toupper(g_utf8_get_char(text)))
            return NULL;
        text = g_utf8_next_char(text);
    }
    return text;
}

/* Where the delimiters stand within a span of the text. Of two at one place, the first listed. */
static GArray *find_delimiters(const char *text, TextSpan within, const Delimiters *delimiters)
{
    GArray *spans = g_array_new(false, false, sizeof(TextSpan));
    for (const char *at = text + within.start; at < text + within.end;) {
        const char *end = NULL;
        for (size_t i = 0; i < delimiters->count && !end; i++)
            end = past_delimiter(at, delimiters->texts[i], delimiters->ignores_case);
        if (end && end <= text + within.end)
            g_array_append_vals(spans, &(TextSpan){at - text, end - text}, 1);
        at = end ? end : g_utf8_next_char(at);
    }
    return spans;
}

static bool has_empty(const Delimiters *delimiters)
{
    for (size_t i = 0; i < delimiters->count; i++)
        if (delimiters->texts[i].length == 0)
            return true;
    return false;
}

static bool is_switch(const Call *call, int index)
{
    return call_int(call, index) == 0 || call_int(call, index) == 1;
}

static Value not_found(const Call *call, const Delimiters *delimiters)
{
    size_t length = call_value(call, 0).length;
    if (call_given(call, 2) && length > 0 && delimiters->count == 1 &&
        delimiters->texts[0].length > length)
        return value_error(ERR_VALUE);
    if (!call_given(call, 5))
        return value_error(ERR_NA);
    return call_value(call, 5).kind == VALUE_EMPTY ? value_text("") : call_value(call, 5);
}

static Value fn_text_beside(Call *call)
{
    Value text = call_value(call, 0);
    int instance = (int)floor(CLAMP(call_number(call, 2), -1e9, 1e9)), ordinal = ABS(instance);
    Delimiters delimiters;
    CellError error = read_delimiters(call, 1, call_int(call, 3), &delimiters);
    if (error)
        return value_error(error);
    if (instance == 0 || !is_switch(call, 3) || !is_switch(call, 4) ||
        (text.length && ordinal > textual_length(text.text, text.text + text.length, IN_UNITS)))
        return value_error(ERR_VALUE);
    TextSpan first = {0, 0}, last = {text.length, text.length}, found = instance > 0 ? first : last;
    if (!has_empty(&delimiters)) {
        g_autoptr(GArray) spans =
            find_delimiters(text.text, (TextSpan){0, text.length}, &delimiters);
        int count = (int)spans->len;
        if (ordinal > count + call_int(call, 4))
            return not_found(call, &delimiters);
        if (ordinal <= count)
            found = g_array_index(spans, TextSpan, instance > 0 ? instance - 1 : count + instance);
        else
            found = instance > 0 ? last : first;
    }
    if (call->function->variant == BEFORE)
        return call_copy_text(call, text.text, found.start);
    return value_text_sized(text.text + found.end, text.length - found.end);
}

/* The spans between the delimiters. */
static GArray *split(const char *text, TextSpan within, const Delimiters *delimiters,
                     bool skips_empty)
{
    GArray *spans = find_delimiters(text, within, delimiters);
    g_array_append_vals(spans, &(TextSpan){within.end, within.end}, 1);
    guint count = 0;
    EACH_ITEM (const TextSpan, delimiter, spans) {
        TextSpan piece = {within.start, delimiter->start};
        within.start = delimiter->end;
        /* This may overwrite the delimiter. */
        if (!skips_empty || piece.end > piece.start)
            g_array_index(spans, TextSpan, count++) = piece;
    }
    return g_array_set_size(spans, count);
}

static Operand lay_out(Call *call, const GPtrArray *rows, guint columns)
{
    Value padding = call_given(call, 5) ? call_value(call, 5) : value_error(ERR_NA);
    Array *result = call_new_array(call, rows->len, columns);
    for (guint row = 0; result && row < rows->len; row++) {
        const GArray *cells = rows->pdata[row];
        const TextSpan *spans = (const TextSpan *)cells->data;
        for (guint i = 0; i < columns; i++)
            *array_at(result, row, i) =
                i < cells->len ? call_copy_text(call, call_text(call, 0) + spans[i].start,
                                                spans[i].end - spans[i].start)
                               : padding;
    }
    return operand_array(result);
}

static Operand fn_textsplit(Call *call)
{
    Value text = call_value(call, 0);
    Delimiters across = {0}, down = {0};
    CellError error = ERR_NONE;
    if (call_given(call, 1))
        error = read_delimiters(call, 1, call_int(call, 4), &across);
    if (!error && call_given(call, 2))
        error = read_delimiters(call, 2, call_int(call, 4), &down);
    if (error || text.length == 0 || across.count + down.count == 0 || has_empty(&across) ||
        has_empty(&down) || !is_switch(call, 4))
        return operand_error(error ? error : ERR_VALUE);
    g_autoptr(GArray) lines =
        split(text.text, (TextSpan){0, text.length}, &down, call_flag(call, 3));
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    guint columns = 0;
    EACH_ITEM (const TextSpan, line, lines) {
        GArray *cells = split(text.text, *line, &across, call_flag(call, 3));
        columns = MAX(columns, cells->len);
        g_ptr_array_add(rows, cells);
    }
    return columns ? lay_out(call, rows, columns) : operand_error(ERR_CALC);
}

#define BESIDE "text:t delimiter:g [instance_num:n~1] [match_mode:i] [match_end:i] [if_not_found:e]"

const Function text_split_functions[] = {
    {"TEXTBEFORE", BESIDE, fn_text_beside, .flags = FUNCTION_NEWER, .variant = BEFORE,
     .examples = {{"TEXTBEFORE(\"a-b-c\",\"-\",-1)", "a-b"},
                  {"TEXTBEFORE(\"aXb\",\"x\")", "#N/A"},
                  {"TEXTBEFORE(\"aXb\",\"x\",,1)", "a"}}},
    {"TEXTAFTER", BESIDE, fn_text_beside, .flags = FUNCTION_NEWER, .variant = AFTER,
     .examples = {{"TEXTAFTER(\"a-b+c\",{\"+\",\"-\"},2)", "c"},
                  {"TEXTAFTER(\"abc\",\"-\",-1,,1)", "abc"}}},
    {"TEXTSPLIT",
     "text:t col_delimiter:g [row_delimiter:g] [ignore_empty:b] [match_mode:i] [pad_with:e]",
     .general = fn_textsplit, .flags = FUNCTION_NEWER | FUNCTION_ARRAY,
     .examples = {{"TEXTSPLIT(\"a,b;c\",\",\",\";\")", "{a,b;c,#N/A}"},
                  {"TEXTSPLIT(\"a  b\",\" \",,TRUE)", "{a,b}"}}},
    {0},
};
