/*
 * From a spec's formulas, which name columns and figures, to Excel's. What [Revenue] means depends
 * on where it stands: this row's cell in a table, the whole column where a function wants a range,
 * a group's sum in a summary, and the column's total in a figure.
 */
#include "spec/mention.h"

#include "base/text.h"
#include "formula/rewrite.h"

#define EVEN_ARGUMENTS 0x55555555U
#define ODD_ARGUMENTS 0xAAAAAAAAU

typedef struct {
    Blueprint *blueprint;
    const FormulaSite *place;
    Traits *traits;
    const char *at;
    GString *out;
    GPtrArray *mentioned; /* Names of the columns that stood for this row's cell. */
    int depth, typed_row;
    GError **error;
} Compiler;

typedef struct {
    bool wants_range;
    bool in_aggregate; /* Within SUM or the like, but not its only argument. */
    bool divides;
} Context;

static bool compile_until_separator(Compiler *compiler, Context outer);

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

/* The same, when the mention is all of an argument. */
static const char *read_lone_mention(const Compiler *compiler, Mention *mention)
{
    const char *end =
        mention_read(compiler->blueprint, compiler->place, skip_spaces(compiler->at), mention);
    end = end ? skip_spaces(end) : NULL;
    return end && (*end == ',' || *end == ')') ? end : NULL;
}

static bool is_total(const FormulaSite *place)
{
    return place->table && place->row == place->table->count;
}

static void note_operand(const Compiler *compiler, const SpecField *field, Context context)
{
    /* Money times anything is money; a date plus anything is a date. */
    static const int weights[] = {[TYPE_PERCENT] = 1, [TYPE_INTEGER] = 2, [TYPE_NUMBER] = 3,
                                  [TYPE_DATE] = 4,    [TYPE_MONTH] = 4,   [TYPE_CURRENCY] = 5};
    const SpecField **slot =
        context.divides ? &compiler->traits->divisor : &compiler->traits->operand;
    if (!*slot || weights[field->type] > weights[(*slot)->type])
        *slot = field;
    compiler->traits->date_operands += field->type >= TYPE_DATE;
    compiler->traits->amounts += type_is_amount(field->type) || field->type == TYPE_UNKNOWN;
    compiler->traits->counts += field->type == TYPE_INTEGER;
}

/* Writing references */

static void write_sheet(const Compiler *compiler, const SpecTable *table)
{
    if (table->page == compiler->place->page)
        return;
    g_autofree char *sheet = sheet_name_quote(table->sheet_name);
    g_string_append_printf(compiler->out, "%s!", sheet);
}

static void write_cell(const Compiler *compiler, Target target, int row)
{
    write_sheet(compiler, target.table);
    /* A rule has no column of its own, and is seen from each of the row's. */
    g_string_append_printf(
        compiler->out, compiler->place->table && !compiler->place->column ? "$%s" : "%s",
        address_name((Address){target.table->header_row + 1 + row, target.column->index}).text);
}

static void write_range(const Compiler *compiler, Target target)
{
    if (target.table->is_excel_table) {
        g_autofree char *reference =
            formula_table_reference(target.table->name, target.column->field.name, 0);
        g_string_append(compiler->out, reference);
        return;
    }
    write_sheet(compiler, target.table);
    g_string_append(compiler->out,
                    range_name_absolute(column_cells(target.table, target.column)).text);
}

static void write_applied(const Compiler *compiler, const char *function, Target target)
{
    g_string_append_printf(compiler->out, "%s(", function);
    write_range(compiler, target);
    g_string_append_c(compiler->out, ')');
}

static void write_total(const Compiler *compiler, Target target)
{
    if (!target.column->total || g_str_equal(target.column->total, "sum") ||
        compiler->place->table) {
        write_applied(compiler, "SUM", target);
        return;
    }
    write_cell(compiler, target, target.table->count);
}

static char *range_text(const Compiler *compiler, Target target)
{
    GString *text = g_string_new(NULL);
    write_range(&(Compiler){.place = compiler->place, .out = text}, target);
    return g_string_free(text, false);
}

static char *key_cell(const FormulaSite *place)
{
    Address key = {place->table->header_row + 1 + place->row, place->table->key->index};
    return g_strconcat("$", address_name(key).text, NULL);
}

/* What picks the cell's group, each after a comma. In the totals, nothing picks a row. */
static char *group_criteria(const Compiler *compiler)
{
    const FormulaSite *place = compiler->place;
    SpecTable *table = place->table;
    GString *criteria = g_string_new(NULL);
    if (!is_total(place)) {
        g_autofree char *range = range_text(compiler, (Target){table->from, table->grouped});
        g_autofree char *key = key_cell(place);
        groups_write_criteria(criteria, table, range, key);
    }
    if (place->column && place->column->is_slice) {
        g_autofree char *range =
            range_text(compiler, (Target){table->from, table->across->grouped});
        g_autofree char *header =
            g_strdup_printf("%s$%d", column_name(place->column->index).text, table->header_row);
        groups_write_criteria(criteria, table->across, range, header);
    }
    return g_string_free(criteria, false);
}

/* The function of the cell's group. `column` is NULL to count. */
static void write_grouped(const Compiler *compiler, const char *function, SpecColumn *column)
{
    SpecTable *table = compiler->place->table;
    g_autofree char *criteria = group_criteria(compiler);
    if (!*criteria) {
        write_applied(compiler, column ? function : "ROWS",
                      (Target){table->from, column ? column : table->grouped});
        return;
    }
    /* A cross table has cells with no rows behind them. */
    bool may_be_empty = table->across && column && g_str_equal(function, "AVERAGE");
    if (may_be_empty)
        g_string_append_printf(compiler->out, "IF(COUNTIFS(%s)=0,\"\",", criteria + 1);
    g_string_append_printf(compiler->out, "%sIFS(", column ? function : "COUNT");
    if (column)
        write_range(compiler, (Target){table->from, column});
    g_string_append_printf(compiler->out, may_be_empty ? "%s))" : "%s)", criteria + !column);
}

static void write_group_sum(const Compiler *compiler, SpecColumn *column)
{
    g_ptr_array_add(compiler->mentioned, (char *)column->field.name);
    write_grouped(compiler, "SUM", column);
}

/* The column's value in the group's first or last row: by date, when the groups are periods. */
static void write_group_end(const Compiler *compiler, bool first, SpecColumn *column)
{
    SpecTable *table = compiler->place->table;
    g_autofree char *values = range_text(compiler, (Target){table->from, column});
    g_autofree char *keys = range_text(compiler, (Target){table->from, table->grouped});
    g_autofree char *criteria = group_criteria(compiler);
    g_autofree char *key =
        table->period ? g_strdup_printf("%sIFS(%s%s)", first ? "MIN" : "MAX", keys, criteria)
                      : key_cell(compiler->place);
    if (first)
        g_string_append_printf(compiler->out, "INDEX(%s,MATCH(%s,%s,0))", values, key, keys);
    else
        g_string_append_printf(compiler->out,
                               "INDEX(%s,SUMPRODUCT(MAX((%s=%s)*ROW(%s)))-ROW(INDEX(%s,1))+1)",
                               values, keys, key, keys, keys);
}

static bool rows_correspond(const SpecTable *a, const SpecTable *b)
{
    const Value *first = table_column(a, 0)->values, *second = table_column(b, 0)->values;
    bool same = a->count == b->count && !a->from && !b->from;
    for (int i = 0; same && first && second && i < a->count; i++)
        same = value_identical(first[i], second[i]);
    return same;
}

static bool write_this_row(Compiler *compiler, Target target)
{
    const FormulaSite *place = compiler->place;
    if (target.table != place->table && !rows_correspond(target.table, place->table))
        return fail(compiler->error, FAIL_USAGE,
                    "'%s' is a column of '%s', whose rows are not this table's; look it up, as in "
                    "XLOOKUP([Key],%s[Key],%s[%s])",
                    target.column->field.name, target.table->name, target.table->name,
                    target.table->name, target.column->field.name);
    if (is_total(place) && !target.column->total)
        return fail(compiler->error, FAIL_USAGE, "'%s' has no total", target.column->field.name);
    g_ptr_array_add(compiler->mentioned, (char *)target.column->field.name);
    write_cell(compiler, target, place->row);
    return true;
}

/* In a statement, a cell names other rows by their labels. */
static bool write_labelled_row(const Compiler *compiler, const char *name, Context context)
{
    const FormulaSite *place = compiler->place;
    bool is_typed_cell = place->column && place->column->has_formula_cells;
    const Value *labels = is_typed_cell ? table_column(place->table, 0)->values : NULL;
    for (int row = 0; labels && row < place->table->count; row++)
        if (row != place->row && labels[row].kind == VALUE_TEXT &&
            names_alike(labels[row].text, name)) {
            note_operand(compiler, &place->column->field, context);
            write_cell(compiler, (Target){place->table, place->column}, row);
            return true;
        }
    return false;
}

static bool compile_mention(Compiler *compiler, const Mention *mention, Context context)
{
    const FormulaSite *place = compiler->place;
    if (place->table && g_str_equal(mention->name, "#") &&
        !mention_column(compiler->blueprint, compiler->place, mention, true, NULL).column) {
        bool alone = compiler->out->len == 1 && !*compiler->at;
        g_string_append_printf(compiler->out, alone ? "ROW()-ROW($A$%d)" : "(ROW()-ROW($A$%d))",
                               place->table->header_row);
        return true;
    }
    bool wants_range =
        !mention->this_row && (context.wants_range || (context.in_aggregate && !place->table));
    g_autoptr(GError) problem = NULL;
    Target target =
        mention_column(compiler->blueprint, compiler->place, mention, !is_total(place), &problem);
    bool is_own = target.column && place->table &&
                  (target.table == place->table || target.table == place->table->from);
    bool is_qualified = mention->table && target.column;
    const Figure *figure =
        is_own || is_qualified || (wants_range && target.column)
            ? NULL
            : mention_figure(compiler->blueprint, compiler->place, mention->name);
    if (!is_own && !mention->table && write_labelled_row(compiler, mention->name, context))
        return true;
    if (figure) {
        if (!context.divides || figure->field.type == TYPE_CURRENCY || !place->table)
            note_operand(compiler, &figure->field, context);
        compiler->traits->has_figure = true;
        g_string_append(compiler->out, figure->defined_name);
        return true;
    }
    if (!target.column) {
        g_propagate_error(compiler->error, g_steal_pointer(&problem));
        return false;
    }
    note_operand(compiler, &target.column->field, context);
    if (wants_range || (context.in_aggregate && !is_own && !mention->this_row))
        write_range(compiler, target);
    else if (!place->table)
        write_total(compiler, target);
    else if (target.table == place->table->from && !field_may_add_up(&target.column->field) &&
             target.column->field.type != TYPE_UNKNOWN)
        return fail(compiler->error, FAIL_USAGE,
                    "a group has many values of '%s'; say which is meant, as in AVERAGE([%s])",
                    mention->name, mention->name);
    else if (target.table == place->table->from)
        write_group_sum(compiler, target.column);
    else
        return write_this_row(compiler, target);
    return true;
}

/* Calls */

static bool is_aggregate(const char *function)
{
    return word_is_one_of(function,
                          "SUM AVERAGE MIN MAX COUNT COUNTA COUNTBLANK MEDIAN MODE PRODUCT "
                          "STDEV STDEV.S STDEV.P VAR VAR.S VAR.P IRR ROWS");
}

/* One bit for each argument that is a range. */
static unsigned range_arguments(const char *function)
{
    static const struct {
        unsigned arguments;
        const char *functions;
    } kinds[] = {
        {~0U, "SUMPRODUCT FILTER UNIQUE SORT SORTBY CORREL SLOPE INTERCEPT XIRR"},
        {1,
         "COUNTIF LARGE SMALL PERCENTILE PERCENTILE.INC QUARTILE QUARTILE.INC PERCENTRANK INDEX"},
        {2, "RANK RANK.EQ RANK.AVG MATCH XMATCH VLOOKUP NPV SUBTOTAL"},
        {5, "SUMIF AVERAGEIF"},
        {6, "XLOOKUP LOOKUP XNPV FORECAST FORECAST.LINEAR"},
        {ODD_ARGUMENTS | 1, "SUMIFS AVERAGEIFS MAXIFS MINIFS"},
        {EVEN_ARGUMENTS, "COUNTIFS"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (word_is_one_of(function, kinds[i].functions))
            return kinds[i].arguments;
    return 0;
}

static bool expect_close(Compiler *compiler)
{
    if (*compiler->at != ')')
        return fail(compiler->error, FAIL_USAGE, "a ')' is missing");
    compiler->at++;
    return true;
}

/* PREV([Balance], first): the row above, and in the first row `first`, or else 0. */
static bool compile_previous(Compiler *compiler, Target target, Context context)
{
    GString *out = compiler->out;
    size_t start = out->len;
    g_string_append(out, *compiler->at == ',' ? "(" : "0");
    if (*compiler->at == ',') {
        compiler->at++;
        if (!compile_until_separator(compiler, context))
            return false;
        bool is_plain = !*mention_skip_word(out->str + start + 1);
        if (is_plain)
            g_string_erase(out, (gssize)start, 1);
        else
            g_string_append_c(out, ')');
    }
    if (compiler->place->row > 0) {
        g_string_truncate(out, start);
        write_cell(compiler, target, compiler->place->row - 1);
    }
    return true;
}

/* The functions that only specs have. */
static bool compile_own_call(Compiler *compiler, const char *function, Context context)
{
    const FormulaSite *place = compiler->place;
    g_auto(Mention) mention = {0};
    const char *end = read_lone_mention(compiler, &mention);
    if (!end)
        return fail(compiler->error, FAIL_USAGE, "%s takes a column, as in %s([Balance])", function,
                    function);
    Target target =
        mention_column(compiler->blueprint, compiler->place, &mention, false, compiler->error);
    if (!target.column)
        return false;
    compiler->at = end;
    note_operand(compiler, &target.column->field, context);
    if (g_str_equal(function, "TOTAL")) {
        write_total(compiler, target);
    } else if (word_is_one_of(function, "FIRST LAST")) {
        write_sheet(compiler, target.table);
        Range cells = column_cells(target.table, target.column);
        g_string_append(
            compiler->out,
            range_name_absolute(
                range_of((Address){*function == 'F' ? cells.top : cells.bottom, cells.left}))
                .text);
    } else if (target.table != place->table || is_total(place)) {
        return fail(compiler->error, FAIL_USAGE, "%s works in the rows of the column's own table",
                    function);
    } else if (g_str_equal(function, "RUNNING")) {
        compiler->traits->carries = true;
        Label column = column_name(target.column->index);
        int top = target.table->header_row + 1;
        g_string_append_printf(compiler->out, "SUM(%s$%d:%s%d)", column.text, top, column.text,
                               top + place->row);
    } else {
        compiler->traits->carries = true;
        return compile_previous(compiler, target, context) && expect_close(compiler);
    }
    return expect_close(compiler);
}

static bool was_mentioned(const Compiler *compiler, const char *name)
{
    EACH (char, earlier, compiler->mentioned)
        if (names_alike(earlier, name))
            return true;
    return false;
}

/* In a summary, SUM([Revenue]) is the group's, except in a share: [Revenue]/SUM([Revenue]). */
static bool compile_group_call(Compiler *compiler, const char *function, Context context)
{
    const SpecTable *table = compiler->place->table;
    bool counts = word_is_one_of(function, "COUNT COUNTA");
    bool is_end = word_is_one_of(function, "FIRST LAST");
    if (!table || !table->from ||
        (!counts && !is_end && !word_is_one_of(function, "SUM AVERAGE MIN MAX")) ||
        (is_end && (is_total(compiler->place) || table->across || table->has_blank_key)))
        return false;
    g_auto(Mention) mention = {0};
    const char *end = counts && *skip_spaces(compiler->at) == ')'
                          ? skip_spaces(compiler->at)
                          : read_lone_mention(compiler, &mention);
    if (!end || *end != ')' ||
        (mention.table &&
         blueprint_find_table(compiler->blueprint, mention.table, NULL) != table->from))
        return false;
    SpecColumn *column = mention.name ? table_find(table->from, mention.name, NULL, NULL) : NULL;
    if (mention.name && (!column || was_mentioned(compiler, mention.name)))
        return false;
    static const SpecField count = {.name = "", .type = TYPE_INTEGER};
    note_operand(compiler, counts ? &count : &column->field, context);
    compiler->traits->averages |= !counts && *function != 'S';
    if (is_end)
        write_group_end(compiler, *function == 'F', column);
    else
        write_grouped(compiler, function, counts ? NULL : column);
    compiler->at = end + 1;
    return true;
}

static bool compile_arguments(Compiler *compiler, const char *function, Context outer)
{
    unsigned ranges = range_arguments(function);
    Traits *traits = compiler->traits;
    for (int index = 0;; index++) {
        g_auto(Mention) mention = {0};
        const char *end =
            index == 0 && is_aggregate(function) ? read_lone_mention(compiler, &mention) : NULL;
        Context context = {outer.wants_range || (ranges >> MIN(index, 30 + index % 2) & 1) ||
                               (end && *end == ')'),
                           outer.in_aggregate || is_aggregate(function), outer.divides};
        /* What is only tested or counted does not decide the result's type. */
        Traits before = *traits;
        bool is_test =
            (index == 0 && word_is_one_of(function, "IF RANK RANK.EQ MATCH XLOOKUP VLOOKUP")) ||
            g_str_has_prefix(function, "COUNT") ||
            (index > 0 && g_str_has_suffix(function, "IFS") && *function != 'I');
        if (!compile_until_separator(compiler, context))
            return false;
        if (is_test)
            *traits =
                (Traits){before.operand, before.divisor,  before.date_operands, before.amounts,
                         before.counts,  traits->carries, traits->averages,     traits->has_figure};
        if (*compiler->at != ',')
            break;
        g_string_append_c(compiler->out, *compiler->at++);
    }
    g_string_append_c(compiler->out, ')');
    return expect_close(compiler);
}

static bool compile_call(Compiler *compiler, const char *open, Context context)
{
    static const SpecField count = {.name = "", .type = TYPE_INTEGER};
    g_autofree char *written = g_ascii_strup(compiler->at, open - compiler->at);
    const char *function = g_str_equal(written, "AVG")        ? "AVERAGE"
                           : g_str_equal(written, "PREVIOUS") ? "PREV"
                                                              : written;
    compiler->at = open + 1;
    if (++compiler->depth > MAX_FORMULA_DEPTH)
        return fail(compiler->error, FAIL_LIMIT, "it nests more than %d deep", MAX_FORMULA_DEPTH);
    bool done = compile_group_call(compiler, function, context);
    if (!done && word_is_one_of(function, "PREV RUNNING TOTAL FIRST LAST")) {
        done = compile_own_call(compiler, function, context);
    } else if (!done) {
        /* COUNT of a text column would be 0, which nobody means. */
        g_auto(Mention) mention = {0};
        Target counted =
            g_str_equal(function, "COUNT") && read_lone_mention(compiler, &mention)
                ? mention_column(compiler->blueprint, compiler->place, &mention, true, NULL)
                : (Target){0};
        g_string_append_printf(
            compiler->out, "%s(",
            counted.column && counted.column->field.type == TYPE_TEXT ? "COUNTA" : function);
        done = compile_arguments(compiler, function, context);
        if (g_str_has_prefix(function, "COUNT"))
            note_operand(compiler, &count, context);
    }
    compiler->depth--;
    return done;
}

/* Plain text */

/* A model does not know where its rows will land, so B2 can only mean "column B of this row". */
static bool compile_address(Compiler *compiler, const char *word, Address cell)
{
    const FormulaSite *place = compiler->place;
    if (!place->table || (compiler->typed_row && compiler->typed_row != cell.row) ||
        cell.column > table_width(place->table))
        return fail(compiler->error, FAIL_USAGE,
                    "name columns and figures in place of addresses like %s, as in "
                    "=[Units]*[Price] or =SUM([Revenue])",
                    word);
    compiler->typed_row = cell.row;
    SpecColumn *column = table_column(place->table, cell.column - 1);
    note_operand(compiler, &column->field,
                 (Context){.divides = g_str_has_suffix(compiler->out->str, "/")});
    return write_this_row(compiler, (Target){place->table, column});
}

static bool compile_word(Compiler *compiler, Context context)
{
    const char *start = compiler->at,
               *end = *start == '\'' ? mention_skip_quoted(start) : mention_skip_word(start);
    if (*end == '(')
        return compile_call(compiler, end, context);
    g_autofree char *word = g_strndup(start, (size_t)(end - start));
    compiler->at = end;
    Address cell;
    if (*end == '!') {
        end = mention_skip_word(end + 1);
        compiler->at = *end == ':' ? mention_skip_word(end + 1) : end;
    } else if (*start == '\'') { /* Text in the wrong quotes. */
        g_autofree char *text = g_strndup(start + 1, (size_t)MAX(end - start - 2, 0));
        g_autofree char *quoted = formula_quote_text(text);
        g_string_append(compiler->out, quoted);
        return true;
    } else if (!strchr(word + 1, '$') && address_parse(word, &cell, NULL)) {
        return compile_address(compiler, word, cell);
    }
    const SpecTable *table = context.wants_range && *end != '!' && !g_ascii_isdigit(*word)
                                 ? blueprint_find_table(compiler->blueprint, word, NULL)
                                 : NULL;
    if (table && table->page) {
        write_sheet(compiler, table);
        g_string_append(compiler->out, range_name_absolute((Range){table->header_row + 1, 1,
                                                                   table->header_row + table->count,
                                                                   table_width(table)})
                                           .text);
    } else {
        g_string_append_len(compiler->out, start, compiler->at - start);
    }
    return true;
}

static bool compile_until_separator(Compiler *compiler, Context outer)
{
    Context context = outer;
    while (*compiler->at && *compiler->at != ',' && *compiler->at != ')') {
        const char *at = compiler->at;
        g_auto(Mention) mention = {0};
        const char *end = mention_read(compiler->blueprint, compiler->place, at, &mention);
        if (end) {
            compiler->at = end;
            if (!compile_mention(compiler, &mention, context))
                return false;
        } else if (*at == '[') {
            return fail(compiler->error, FAIL_USAGE, "a ']' is missing");
        } else if (*at == '(' || *at == '\'' || mention_is_word_byte(*at)) {
            if (!compile_word(compiler, context))
                return false;
        } else {
            end = *at == '"'   ? mention_skip_quoted(at)
                  : *at == '{' ? at + strcspn(at, "}")
                               : at + 1;
            g_string_append_len(compiler->out, at, end - at);
            compiler->at = end;
            context.divides = *at == ' ' ? context.divides : outer.divides || *at == '/';
        }
    }
    return true;
}

char *formula_from_spec(Blueprint *blueprint, const FormulaSite *place, const char *formula,
                        GError **error)
{
    g_autoptr(GString) out = g_string_new("=");
    g_autoptr(GPtrArray) mentioned = g_ptr_array_new();
    Traits unused, *traits = place->traits ? place->traits : &unused;
    *traits = (Traits){0};
    formula = skip_spaces(formula);
    g_autofree char *english = wording_in_english(formula + (*formula == '='));
    Compiler compiler = {blueprint, place, traits, english, out, mentioned, .error = error};
    if (strlen(formula) > MAX_FORMULA_TEXT)
        fail(error, FAIL_LIMIT, "a formula has at most %d characters", MAX_FORMULA_TEXT);
    else if (!compile_until_separator(&compiler, (Context){0}))
        fail_at(error, "%s", formula);
    else if (*compiler.at)
        fail(error, FAIL_USAGE, "%s: there is a '%c' too many", formula, *compiler.at);
    else if (place->column && place->column->is_guarded)
        return wording_guard_divisors(out->str);
    else
        return g_string_free(g_steal_pointer(&out), false);
    return NULL;
}
