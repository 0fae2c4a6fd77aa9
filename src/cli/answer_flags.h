/* A fill's answers as flags, and back. Each answer on a terminal has a flag that says the same. */
#pragma once

#include "cli/command.h"
#include "template/mapping/answer.h"

/* For use inside a list of Options. */
// clang-format off
#define ANSWER_OPTIONS \
    {"yes", NULL, "Take the sure proposals without seeing them; a model serves only --ask", 'y'}, \
    {"map", "COLUMN=FIELD", "Feed a column from a field; COLUMN= leaves it empty", .repeats = true}, \
    {"set", "COLUMN=VALUE", "Write one value in every row", .repeats = true}, \
    {"default", "COLUMN=VALUE", "Write a value where the field is empty", .repeats = true}, \
    {"translate", "COLUMN:OLD=NEW", "Write NEW, such as a list's entry, where the field has OLD", .repeats = true}, \
    {"correct", "COLUMN:KEY=VALUE", "Write a value for one product, named by its SKU", .repeats = true}, \
    {"replace", "COLUMN:OLD=NEW", "Write NEW in each cell that would get OLD, whatever feeds it", .repeats = true}, \
    {"rate", "COLUMN=NUMBER", "Multiply the field by an exchange rate", .repeats = true}, \
    {"unit", "COLUMN=UNIT", "Name the field's unit, to convert it to the column's", .repeats = true}, \
    {"read-as", "COLUMN=text|number", "Say how the column's field is read, where that is in doubt", .repeats = true}, \
    {"shorten", "COLUMN=LENGTH", "Cut longer text at the end of a word", .repeats = true}, \
    {"ask", "COLUMN[:FIELDS][=TASK]", "Decide a column for each product, such as its category", .repeats = true}, \
    {"reword", "COLUMN=LENGTH", "Have longer text shortened for each product", .repeats = true}, \
    {"answer", "COLUMN:TITLE=VALUE", "Give your own decision for one product", .repeats = true}, \
    {"expand", "FIELD", "Write a row for each item of a field such as \"S,M,L\"", .repeats = true}, \
    {"keep-whole", "FIELD", "Take such a field for one value", .repeats = true}, \
    {"renamed-field", "OLD=NEW", "Tell a plan what one of its fields is called now; OLD= if it is gone", .repeats = true}, \
    {"renamed-column", "OLD=NEW", "The same for one of its columns", .repeats = true}, \
    {"rule", "COLUMN=RULE", "Check a rule of your own, such as \"max 80 characters\"", .repeats = true}, \
    {"accept", "WARNING...", "Let a warning through: CODE, CODE:COLUMN or CODE:COLUMN:CAUSE"}, \
    {"ready-only", NULL, "Store the products that pass, and put the others in a to-do workbook"}
// clang-format on

/* A new list of FillAnswers. */
GArray *answers_from_flags(const json_t *options, GError **error);

/* Quoted for a shell: --map 'Product name=Title'. */
char *answer_as_flag(const FillAnswer *answer);

/* The invocation's command line for a shell, with these answers in place of its own. */
char *fill_command_line(const Invocation *invocation, const char *template, const GArray *answers);
