#include "spec/mention.h"

/* Reading names */

bool mention_is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '.' || byte == '$' || (byte & 0x80);
}

const char *mention_skip_word(const char *at)
{
    while (mention_is_word_byte(*at))
        at++;
    return at;
}

const char *mention_skip_quoted(const char *at)
{
    char quote = *at++;
    for (; *at && (*at != quote || at[1] == quote); at++)
        at += *at == quote;
    return at + (*at != '\0');
}

/* From "[" past its partner. Also takes Excel's [@Net] and [@[Net price]]. */
static const char *read_bracket(const char *at, Mention *mention)
{
    const char *end = at;
    for (int depth = 0; *end && (depth += (*end == '[') - (*end == ']'));)
        end++;
    if (!*end)
        return NULL;
    mention->this_row = at[1] == '@';
    const char *start = at + 1 + mention->this_row;
    int inner = *start == '[' && end[-1] == ']';
    mention->name =
        g_strstrip(g_strndup(start + inner, (size_t)MAX(end - start - inner - inner, 0)));
    return end + 1;
}

static size_t longer_prefix(const char *at, const char *name, size_t best)
{
    size_t length = strlen(name);
    return length > best && g_ascii_strncasecmp(at, name, length) == 0 &&
                   mention_skip_word(at + length) == at + length
               ? length
               : best;
}

/* The longest name of a table, or else of a column or figure, that the text starts with. */
static size_t known_prefix(const Blueprint *blueprint, const char *at, bool of_table)
{
    size_t length = 0;
    EACH (SpecTable, table, blueprint->tables) {
        if (of_table)
            length = longer_prefix(at, table->sheet_name, longer_prefix(at, table->name, length));
        else
            EACH (SpecColumn, column, table->columns)
                length = longer_prefix(at, column->field.name, length);
    }
    EACH (Figure, figure, blueprint->figures)
        length = of_table ? length : longer_prefix(at, figure->field.name, length);
    return length;
}

Figure *mention_figure(Blueprint *blueprint, const FormulaSite *place, const char *name)
{
    Figure *found = NULL;
    EACH (Figure, figure, blueprint->figures) {
        bool nearer = !found || (figure->page == place->page && found->page != figure->page);
        if (nearer && figure != place->figure && names_alike(figure->field.name, name))
            found = figure;
    }
    return found;
}

static bool is_known(Blueprint *blueprint, const FormulaSite *place, const char *name)
{
    Address cell;
    const SpecTable *own = place->table;
    if (own && table_find(own, name, NULL, NULL))
        return true;
    /* Q1 is a column's name only where that is likelier than a cell. */
    return (!own || !address_parse(name, &cell, NULL)) &&
           (mention_figure(blueprint, place, name) ||
            blueprint_table_with(blueprint, place->page, name, NULL, NULL));
}

const char *mention_read(Blueprint *blueprint, const FormulaSite *place, const char *at,
                         Mention *mention)
{
    if (*at == '[')
        return read_bracket(at, mention);
    bool quoted = *at == '\'';
    if (!quoted && (!mention_is_word_byte(*at) || g_ascii_isdigit(*at) || *at == '$' || *at == '.'))
        return NULL;
    const char *word_end = quoted ? mention_skip_quoted(at) : mention_skip_word(at);
    const char *table_end =
        quoted ? word_end : MAX(word_end, at + known_prefix(blueprint, at, true));
    const char *bracket = table_end + (*table_end == '!');
    if (*bracket == '[') {
        mention->table = g_strndup(at + quoted, (size_t)MAX(table_end - at - quoted - quoted, 0));
        return read_bracket(bracket, mention);
    }
    const char *end = quoted ? word_end : MAX(word_end, at + known_prefix(blueprint, at, false));
    if (*end == '(' || *end == '!')
        return NULL;
    mention->name = g_strndup(at + quoted, (size_t)MAX(end - at - quoted - quoted, 0));
    return is_known(blueprint, place, mention->name) ? end : NULL;
}

/* Finding what they name */

Target mention_column(Blueprint *blueprint, const FormulaSite *place, const Mention *mention,
                      bool avoid_self, GError **error)
{
    const char *group = place->column ? place->column->group : NULL;
    SpecTable *own = place->table ? place->table : place->figure->table, *table = NULL;
    if (mention->table) {
        table = blueprint_find_table(blueprint, mention->table, error);
    } else {
        const SpecColumn *column = own ? table_find(own, mention->name, group, NULL) : NULL;
        if (column && (column != place->column || !avoid_self))
            table = own;
        else if (own && own->from && table_find(own->from, mention->name, NULL, NULL))
            table = own->from;
        else
            table = blueprint_table_with(blueprint, place->page, mention->name, own,
                                         column ? NULL : error);
        if (!table && column)
            fail(error, FAIL_USAGE, "[%s] is this very cell; for the row above write PREV([%s])",
                 mention->name, mention->name);
    }
    return (Target){table, table ? table_find(table, mention->name, group, error) : NULL};
}
