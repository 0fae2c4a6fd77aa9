/* The conditional formats that fire in written rows: how many templates flag a missing value. */
#include "template/review/audit.h"

#include "base/cancel.h"
#include "base/text.h"
#include "book/style.h"
#include "calc/conditional.h"
#include "template/review/like_rows.h"
#include "template/review/reach.h"

#define RULE_CHARACTERS 120
#define RED_MARGIN 30 /* Of 255: by this much red must outdo green and blue. */
#define NOTE_BYTES 120

/* What the template's colours say of one column. */
typedef struct {
    Tally missing, red;
    const ConditionalRule *red_rule; /* The first that fired on a value. */
    size_t coloured;
} ColumnFlags;

/* The properties that a rule sets, and those of them that show, or show red. */
typedef struct {
    unsigned set, shown, red;
    bool asks; /* It gives an empty cell a colour, where grey would mean "not applicable". */
    bool known;
    /* Whether it looks at the cell that it colours, in the column last asked about. */
    int column;
    bool reads_cell;
} FlagPaint;

typedef enum { LOOK_NOTHING, LOOK_UNSEEN, LOOK_PLAIN, LOOK_ASKING, LOOK_RED } FlagLook;

typedef struct {
    FlagLook look;
    const ConditionalRule *rule; /* The one that does most to it. */
} FiredLook;

typedef struct {
    Audit *audit;
    LikeRows *like;
    FiredLook *looks; /* In the column in hand, for each written row. */
    Conditions *conditions;
    FlagPaint *paints; /* For each rule. */
    Tally coloured;
    GString *coloured_columns;
} RuleWatch;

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
    return (FlagPaint){.set = change.properties,
                       .shown = shown & change.properties,
                       .red = red & change.properties,
                       .asks = !is_grey(to->fill) && tests_for_blank(rule),
                       .known = true};
}

static FlagPaint *paint_for(RuleWatch *watch, const ConditionalRule *rule)
{
    FlagPaint *paint = &watch->paints[rule - &g_array_index(conditions_rules(watch->conditions),
                                                            ConditionalRule, 0)];
    if (!paint->known)
        *paint = paint_of(watch->audit->sheet->book, rule);
    return paint;
}

/* Whether it asks which column it is in, as one rule for all of a table's columns does. */
static bool picks_columns(const char *formula)
{
    return g_regex_match_simple("\\bCOLUMN\\(\\s*\\)", formula, G_REGEX_CASELESS, 0);
}

static bool reads_own_cell(Sheet *sheet, const ConditionalRule *rule, Address at)
{
    if (rule->kind != CONDITION_FORMULA || !rule->formulas[0])
        return true;
    if (!rule_may_read(sheet, rule, at, at))
        return false;
    /* One that looks up what a category requires also covers the category's own column. */
    Address beside = {at.row, at.column == 1 ? 2 : at.column - 1};
    return !picks_columns(rule->formulas[0]) || rule_may_read(sheet, rule, beside, beside);
}

/* A rule that never looks at the cell paints it whether it is filled or not: "required here". */
static bool judges_value(RuleWatch *watch, const ConditionalRule *rule, Address at)
{
    FlagPaint *paint = paint_for(watch, rule);
    if (paint->column != at.column)
        paint->reads_cell = reads_own_cell(watch->audit->sheet, rule, at);
    paint->column = at.column;
    return paint->reads_cell;
}

/* How the cell looks in the end. */
static FiredLook fired_look(RuleWatch *watch, Address at)
{
    ConditionalLook fired = conditions_at(watch->conditions, at);
    FiredLook worst = {.look = fired.fired_count ? LOOK_UNSEEN : LOOK_NOTHING};
    unsigned taken = 0;
    for (int i = 0; i < fired.fired_count; i++) {
        const FlagPaint *paint = paint_for(watch, fired.fired[i]);
        FlagLook look = paint->red & ~taken                    ? LOOK_RED
                        : paint->asks && !(taken & STYLE_FILL) ? LOOK_ASKING
                        : paint->shown & ~taken                ? LOOK_PLAIN
                                                               : LOOK_NOTHING;
        taken |= paint->set;
        if (look > worst.look)
            worst = (FiredLook){.look = look, .rule = fired.fired[i]};
    }
    return worst;
}

/* Whether some rule can mark the cell as missing. */
static bool can_be_flagged(RuleWatch *watch, Address at)
{
    EACH_ITEM (const ConditionalRule, rule, conditions_rules(watch->conditions))
        if (conditional_rule_covers(rule, at) &&
            (paint_for(watch, rule)->red || paint_for(watch, rule)->asks))
            return true;
    return false;
}

static void watch_cell(RuleWatch *watch, ColumnFlags *flags, Address at, FiredLook fired,
                       bool can_excuse)
{
    Audit *audit = watch->audit;
    const ConditionalRule *rule = fired.rule;
    FlagLook look = fired.look;
    if (look == LOOK_NOTHING || audit_is_blamed(audit, at))
        return;
    Value value = sheet_value(audit->sheet, at);
    if (value_is_blank(value) && look >= LOOK_ASKING) {
        /* The fill's own word on the column is reported as that. */
        if (!audit->declared[at.column].required && !audit_other_market_will_do(audit, at))
            tally_blame(audit, &flags->missing, at, value_empty());
        return;
    }
    if (value_is_blank(value) && can_excuse)
        audit_mark(audit, audit->excused, at);
    if (look == LOOK_RED && judges_value(watch, rule, at)) {
        flags->red_rule = flags->red_rule ? flags->red_rule : rule;
        tally_blame(audit, &flags->red, at, value);
    } else if (look != LOOK_UNSEEN && (look != LOOK_RED || paint_for(watch, rule)->red &
                                                               (STYLE_FILL | STYLE_FONT_COLOR))) {
        tally_add(&watch->coloured, at, value_empty());
        flags->coloured++;
    }
}

/* Keeps the list short: titles, then letters, then an ellipsis. */
static void list_column(const Audit *audit, GString *list, int column)
{
    if (list->len > (size_t)2 * NOTE_BYTES) {
        g_string_append(list, g_str_has_suffix(list->str, "…") ? "" : ", …");
        return;
    }
    g_autofree char *title = survey_column_title(audit->survey, column);
    g_string_append_printf(list, "%s%s", list->len ? ", " : "",
                           list->len > NOTE_BYTES ? column_name(column).text : title);
}

static void watch_column(RuleWatch *watch, int column)
{
    Audit *audit = watch->audit;
    ColumnFlags flags = {0};
    bool can_excuse = requirements_only_guide_requires(audit->requirements, column) &&
                      can_be_flagged(watch, (Address){audit->result->first_row, column});
    const guint *firsts = like_rows_in_column(watch->like, column);
    for (unsigned i = 0; i < audit->rows->len; i++) {
        Address at = {audit_row(audit, i), column};
        if (firsts[i] == i && cancel_requested())
            break;
        watch->looks[i] = firsts[i] == i ? fired_look(watch, at) : watch->looks[firsts[i]];
        watch_cell(watch, &flags, at, watch->looks[i], can_excuse);
    }
    audit_report_cells(audit, CODE_FLAGGED_CELL, "empty", &flags.missing, "are empty",
                       "the template marks the cell as missing");
    if (flags.red_rule) {
        g_autofree char *rule = conditional_rule_describe(flags.red_rule);
        g_autofree char *shown = text_shorten(rule, RULE_CHARACTERS);
        g_autofree char *reason =
            g_strconcat("the template marks the value red, by its rule: ", shown, NULL);
        audit_report_cells(audit, CODE_FLAGGED_CELL, "red", &flags.red, "turn red", reason);
    }
    if (flags.coloured)
        list_column(audit, watch->coloured_columns, column);
    tally_clear(&flags.missing);
    tally_clear(&flags.red);
}

bool audit_flags(Audit *audit, GError **error)
{
    g_autoptr(Conditions) conditions = conditions_new(audit->sheet, error);
    if (!conditions)
        return false;
    const GArray *rules = conditions_rules(conditions);
    g_autofree FlagPaint *paints = g_new0(FlagPaint, rules->len);
    g_autoptr(GString) columns = g_string_new(NULL);
    g_autoptr(LikeRows) like = like_rows_new(audit->sheet, rules, audit->rows);
    g_autofree FiredLook *looks = g_new(FiredLook, audit->rows->len);
    RuleWatch watch = {.audit = audit,
                       .like = like,
                       .looks = looks,
                       .conditions = conditions,
                       .paints = paints,
                       .coloured_columns = columns};
    for (int column = 1; column <= audit->survey->column_count; column++)
        if (conditions_reach(conditions, column))
            watch_column(&watch, column);
    if (watch.coloured.count)
        audit_report(
            audit, CODE_FLAGGED_CELL, &watch.coloured,
            "conditional formats colour %zu cell(s), which may mean wanted or not applicable: %s",
            watch.coloured.count, columns->str)
            ->severity = SEVERITY_NOTE;
    return keep_going(error);
}
