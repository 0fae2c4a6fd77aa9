/* The conditional formats that fire in written rows: how many templates flag a missing value. */
#include "template/review/audit.h"

#include "base/cancel.h"
#include "base/text.h"
#include "book/style.h"
#include "calc/conditional.h"

#define RULE_CHARACTERS 120
#define RED_MARGIN 30
#define WARNING_BYTES 900
#define NOTE_BYTES 120

typedef enum { FLAG_MISSING, FLAG_RED_FILLED, FLAG_OTHER, FLAG_KINDS } FlagKind;

typedef struct {
    Tally tally;
    GString *columns;
    const ConditionalRule *rule; /* The first that fired. */
} Flags;

/* The properties that a rule sets, and those of them that show, or show red. */
typedef struct {
    unsigned set, shown, red;
    bool asks; /* It gives an empty cell a colour, where grey would mean "not applicable". */
    bool known;
} FlagPaint;

typedef enum { LOOK_NOTHING, LOOK_PLAIN, LOOK_ASKING, LOOK_RED } FlagLook;

typedef struct {
    Audit *audit;
    Conditions *conditions;
    FlagPaint *paints; /* For each rule. */
    Flags flags[FLAG_KINDS];
} Watch;

static bool is_red(Color color)
{
    int red = color >> 16 & 0xFF, green = color >> 8 & 0xFF, blue = color & 0xFF;
    return color != COLOR_NONE && red >= green + RED_MARGIN && red >= blue + RED_MARGIN;
}

static bool is_grey(Color color)
{
    int red = color >> 16 & 0xFF, green = color >> 8 & 0xFF, blue = color & 0xFF;
    return color == COLOR_NONE ||
           MAX(red, MAX(green, blue)) - MIN(red, MIN(green, blue)) < RED_MARGIN;
}

/* Whether the rule asks if the cell itself is empty. */
static bool tests_for_blank(const ConditionalRule *rule)
{
    const char *formula = rule->formulas[0];
    if (rule->kind == CONDITION_CELL_IS)
        return !g_strcmp0(rule->comparison, "equal") && !g_strcmp0(formula, "\"\"");
    if (rule->kind != CONDITION_FORMULA || !formula)
        return rule->kind == CONDITION_BLANK;
    g_autofree char *own =
        g_strdup_printf("\\$?\\b%s%d\\b", column_name(rule->origin.column).text, rule->origin.row);
    g_autofree char *pattern = g_strdup_printf(
        "(?<!NOT\\()ISBLANK\\(%s|%s\\)*\\s*(=\\s*\"\"|(?<=\\))(=\\s*0|<\\s*1\\b))", own, own);
    return g_regex_match_simple(pattern, formula, G_REGEX_CASELESS, 0);
}

static FlagPaint paint_of(Book *book, const ConditionalRule *rule)
{
    StyleChange change = differential_style_from_xml(book, rule->format);
    const Style *to = &change.to;
    unsigned red =
        (is_red(to->fill) ? STYLE_FILL : 0) | (is_red(to->font.color) ? STYLE_FONT_COLOR : 0);
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (to->borders[side].line != LINE_NONE && is_red(to->borders[side].color))
            red |= STYLE_BORDER_LEFT << side;
    unsigned shown = to->fill != COLOR_NONE && to->fill != COLOR_WHITE ? STYLE_FILL : 0;
    shown |= STYLE_STRIKE | (to->font.color != COLOR_BLACK ? STYLE_FONT_COLOR : 0);
    return (FlagPaint){change.properties, shown & change.properties, red & change.properties,
                       !is_grey(to->fill) && tests_for_blank(rule), true};
}

/* How the cell looks in the end, and the rule that does most to it. */
static FlagLook fired_look(Watch *watch, Address at, const ConditionalRule **rule)
{
    const ConditionalRule *rules = (const void *)conditions_rules(watch->conditions)->data;
    ConditionalLook fired = conditions_at(watch->conditions, at);
    FlagLook worst = LOOK_NOTHING;
    unsigned taken = 0;
    for (int i = 0; i < fired.fired_count; i++) {
        FlagPaint *paint = &watch->paints[fired.fired[i] - rules];
        if (!paint->known)
            *paint = paint_of(watch->audit->sheet->book, fired.fired[i]);
        FlagLook look = paint->red & ~taken                    ? LOOK_RED
                        : paint->asks && !(taken & STYLE_FILL) ? LOOK_ASKING
                        : paint->shown & ~taken                ? LOOK_PLAIN
                                                               : LOOK_NOTHING;
        taken |= paint->set;
        if (look > worst) {
            worst = look;
            *rule = fired.fired[i];
        }
    }
    return worst;
}

/* Keeps the list short: titles, then letters, then an ellipsis. */
static void list_column(const Audit *audit, GString *list, size_t room, int column, size_t rows)
{
    if (list->len > 2 * room) {
        g_string_append(list, g_str_has_suffix(list->str, "…") ? "" : ", …");
        return;
    }
    bool brief = list->len > room;
    g_autofree char *title = survey_column_title(audit->survey, column);
    g_string_append_printf(list, "%s%s", list->len ? ", " : "",
                           brief ? column_name(column).text : title);
    if (!brief && rows < audit->rows->len)
        g_string_append_printf(list, " in %zu row(s)", rows);
}

static void watch_column(Watch *watch, int column)
{
    Audit *audit = watch->audit;
    size_t counts[FLAG_KINDS] = {0};
    for (unsigned i = 0; i < audit->rows->len && !cancel_requested(); i++) {
        Address at = {g_array_index(audit->rows, int, i), column};
        const ConditionalRule *rule = NULL;
        FlagLook look = fired_look(watch, at, &rule);
        if (look == LOOK_NOTHING)
            continue;
        bool empty = value_is_blank(sheet_value(audit->sheet, at));
        FlagKind kind = empty && look >= LOOK_ASKING ? FLAG_MISSING
                        : look == LOOK_RED           ? FLAG_RED_FILLED
                                                     : FLAG_OTHER;
        Flags *flags = &watch->flags[kind];
        flags->rule = flags->rule ? flags->rule : rule;
        tally_add(&flags->tally, at, value_empty());
        counts[kind]++;
    }
    for (FlagKind kind = 0; kind < FLAG_KINDS; kind++)
        if (counts[kind])
            list_column(audit, watch->flags[kind].columns,
                        kind == FLAG_OTHER ? NOTE_BYTES : WARNING_BYTES, column, counts[kind]);
}

static void report_flags(Audit *audit, const Flags *flags, FlagKind kind)
{
    g_autofree char *rule = conditional_rule_describe(flags->rule);
    g_autofree char *shown = text_shorten(rule, RULE_CHARACTERS);
    const Tally *tally = &flags->tally;
    if (kind == FLAG_MISSING)
        audit_report(audit, CODE_FLAGGED_CELL, tally,
                     "the template marks these empty cells as missing: %s", flags->columns->str);
    else if (kind == FLAG_RED_FILLED)
        audit_report(audit, CODE_FLAGGED_CELL, tally,
                     "the template marks these values red: %s; the first rule is: %s",
                     flags->columns->str, shown);
    else
        audit_report(audit, CODE_FLAGGED_CELL, tally,
                     "conditional formats colour %zu cell(s), which may mean wanted or not "
                     "applicable: %s",
                     tally->count, flags->columns->str)
            ->severity = SEVERITY_NOTE;
}

bool audit_flags(Audit *audit, GError **error)
{
    g_autoptr(Conditions) conditions = conditions_new(audit->sheet, error);
    if (!conditions)
        return false;
    const GArray *rules = conditions_rules(conditions);
    g_autofree FlagPaint *paints = g_new0(FlagPaint, rules->len);
    Watch watch = {audit, conditions, paints};
    for (FlagKind kind = 0; kind < FLAG_KINDS; kind++)
        watch.flags[kind].columns = g_string_new(NULL);
    for (int column = 1; column <= audit->survey->column_count; column++)
        if (conditions_reach(conditions, column))
            watch_column(&watch, column);
    for (FlagKind kind = 0; kind < FLAG_KINDS; kind++) {
        if (watch.flags[kind].tally.count)
            report_flags(audit, &watch.flags[kind], kind);
        g_string_free(watch.flags[kind].columns, true);
    }
    return keep_going(error);
}
