/* A listing's "S,M,L" is three variants to a template that has a row for each. */
#include "base/array.h"
#include "base/text.h"
#include "source/field.h"
#include "tools/interview/state.h"

enum { SAMPLE_CHARACTERS = 80 };

static bool takes_one_option(const Interview *interview, int column)
{
    const Meaning *meaning = requirements_meaning(interview->requirements, column);
    return (meaning_is(meaning, MEANING_OPTION) || meaning_is(meaning, MEANING_SIZE)) &&
           !(meaning->qualifiers & QUALIFIER_NAME);
}

/* "2,5 x 3,6" has decimal commas, and "38,39,40" has none. */
static bool has_only_decimal_commas(const char *text)
{
    for (const char *comma = text; (comma = strchr(comma, ',')); comma++) {
        const char *after = comma + 1 + strspn(comma + 1, DIGITS);
        if (comma == text || !g_ascii_isdigit(comma[-1]) || after == comma + 1 || *after == ',')
            return false;
    }
    return !strpbrk(text, "|;\n");
}

/* A value that shows the field to list options, or nothing. A few may well be "Black, matt". */
static Value find_list(Records *records, int field)
{
    Value first = value_empty();
    if (!field_evidence(records, field)->has_separators)
        return first;
    int values = 0, pairs = 0;
    for (int row = 0; row < records->count; row++) {
        Value value = records_value(records, row, field);
        if (value_is_blank(value))
            continue;
        values++;
        if (value.kind != VALUE_TEXT || has_only_decimal_commas(value.text))
            continue;
        g_autoptr(json_t) items = records_items(records, field, value, NULL);
        if (json_array_size(items) > 2)
            return value;
        if (json_array_size(items) == 2 && !pairs++)
            first = value;
    }
    return pairs * 2 > values ? first : value_empty();
}

static bool is_settled(const Interview *interview, const Records *records, int field)
{
    EACH_ITEM (const FillAnswer, answer, interview->job->answers)
        if ((answer->kind == ANSWER_EXPAND || answer->kind == ANSWER_KEEP_WHOLE) &&
            records_find(records, answer->text) == field)
            return true;
    return false;
}

static bool ask_about_source(const Interview *interview, const Feeds *feeds, int column,
                             GPtrArray *open)
{
    const json_t *rule = feeds_rule(feeds, column, true);
    const char *name = rule ? feeds->columns[column].proposal->field : NULL;
    if (!name || !feeds->records || feeds->columns[column].basis == FEED_PLANNED ||
        json_object_get(rule, "item") || json_object_get(rule, "separator") ||
        !takes_one_option(interview, column))
        return false;
    int field = records_find(feeds->records, name);
    if (field < 0 || is_settled(interview, feeds->records, field))
        return false;
    Value list = find_list(feeds->records, field);
    if (value_is_blank(list))
        return false;
    FillQuestion *question =
        question_add(open, interview, QUESTION_ITEMS, column,
                     "'%s' lists several options in one record. Are they variants?", name);
    g_ptr_array_add(question->samples, value_quote(list, SAMPLE_CHARACTERS));
    question_offer(question, "Write a row for each", "each repeats the record's other fields",
                   (FillAnswer){.kind = ANSWER_EXPAND, .text = name});
    question_offer(question, "Write them as they are, in one cell", NULL,
                   (FillAnswer){.kind = ANSWER_KEEP_WHOLE, .text = name});
    question_offer(question, "Leave it empty", NULL,
                   (FillAnswer){.kind = ANSWER_FIELD, .text = ""});
    return true;
}

bool ask_about_items(const Interview *interview, int column, GPtrArray *open)
{
    EACH_ITEM (const InterviewSource, source, interview->sources)
        if (ask_about_source(interview, source->feeds, column, open))
            return true;
    return false;
}
