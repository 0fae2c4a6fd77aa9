/* Every finding code: constant, name, severity, its scope (check/finding.h), and its meaning. */
#pragma once

// clang-format off
#define FINDING_CODES(X) \
    /* Filling a template. */ \
    X(OVERWROTE_CELLS, "overwrote_cells", WARNING, UPLOAD, "a write replaced content") \
    X(IN_HEADER_BAND, "in_header_band", ERROR, UPLOAD, "rows were written above the data start") \
    X(NOT_IN_LIST, "not_in_list", WARNING, UPLOAD, "a value is not in its cell's dropdown list") \
    X(BREAKS_RULE, "breaks_rule", WARNING, UPLOAD, "a value breaks a number, date, length or custom validation") \
    X(BREAKS_LIMIT, "breaks_limit", WARNING, UPLOAD, "a value breaks a limit that the template states in words, or a declared rule") \
    X(INVALID_VALUE, "invalid_value", WARNING, UPLOAD, "a barcode, price, stock or web address cannot be right") \
    X(ERROR_VALUE, "error_value", ERROR, UPLOAD, "a written cell holds an error value such as #N/A") \
    X(MISSING_REQUIRED, "missing_required", WARNING, UPLOAD, "a written row lacks a column that the template or the fill requires") \
    X(DUPLICATE_VALUE, "duplicate_value", WARNING, UPLOAD, "an SKU, a variant's options, or a value in a column that was declared unique repeats") \
    X(LOCKED_CELL, "locked_cell", WARNING, UPLOAD, "a write went into a cell that the template locks") \
    X(OUTSIDE_COLUMNS, "outside_columns", WARNING, UPLOAD, "a write went right of the template's last column, or under a merged cell") \
    X(GAP_ABOVE, "gap_above", WARNING, UPLOAD, "an empty row lies above a written row") \
    X(BEYOND_RULES, "beyond_rules", WARNING, UPLOAD, "rows were written below the end of the template's validations") \
    X(EXAMPLES_LEFT, "examples_left", WARNING, UPLOAD, "example rows would upload as products (a note for earlier products)") \
    X(DEFAULT_LEFT, "default_left", WARNING, UPLOAD, "one of the template's own defaults still stands in a written row") \
    X(FLAGGED_CELL, "flagged_cell", WARNING, UPLOAD, "a conditional format marks a written row's cell red (a note for other colours)") \
    X(FLAGGED_ROW, "flagged_row", WARNING, UPLOAD, "the template's own error or status formula objects to a written row") \
    X(HIDDEN_ROW, "hidden_row", WARNING, UPLOAD, "a product was written into a hidden row") \
    X(UNCHECKED_RULE, "unchecked_rule", NOTE, UPLOAD, "a validation could not be evaluated") \
    X(RUNS_AS_FORMULA, "runs_as_formula", WARNING, UPLOAD, "a spreadsheet would run a cell of a CSV or TSV result as a formula") \
    X(TEMPLATE_DAMAGED, "template_damaged", ERROR, UPLOAD, "the draft differs from the template outside its data (a warning when only its looks do)") \
    /* Sources and mappings. */ \
    X(SOURCE_CONFLICT, "source_conflict", WARNING, UPLOAD, "a mapped price or currency is not the one that the page shows, or that the column names; or variants repeat their listing's stock or codes") \
    X(SOURCE_GAP, "source_gap", WARNING, UPLOAD, "a join or an expression found nothing for some records, whose cells stay empty") \
    /* A plan's replay. */ \
    X(NEW_VALUE, "new_value", WARNING, UPLOAD, "a value is neither in its rule's table nor among those that are known to pass it") \
    X(PRICE_JUMP, "price_jump", WARNING, UPLOAD, "a price has moved about tenfold or more since the plan's last run") \
    X(CATALOGUE_HALVED, "catalogue_halved", WARNING, UPLOAD, "there are at most half as many products as in the plan's last run") \
    X(UNCONFIRMED_CHOICE, "unconfirmed_choice", WARNING, UPLOAD, "a model on your own machine chose categories that nobody has seen") \
    X(STALE_CORRECTION, "stale_correction", WARNING, UPLOAD, "the source's value has changed since a product's cell was corrected, and is written in the correction's place") \
    /* Any workbook. */ \
    X(FORMULA_ERROR, "formula_error", WARNING, ANY, "a formula gives an error value, or calls an unknown function") \
    X(CIRCULAR_REFERENCE, "circular_reference", ERROR, ANY, "formulas depend on themselves, and iteration is off") \
    X(INCONSISTENT_FORMULA, "inconsistent_formula", WARNING, ANY, "one cell breaks its row's or column's formula pattern, or a formula misses its input") \
    X(SHORT_RANGE, "short_range", WARNING, ANY, "a total leaves out rows or takes in a heading, or a formula's ranges slide or are out of step") \
    X(SHORT_SUMMARY, "short_summary", WARNING, ANY, "the groups of a summary do not add up to the data that they summarise") \
    X(CHECK_FAILED, "check_failed", WARNING, LOOKS, "one of the workbook's own checks, which says \"OK\" when it holds, says that it fails") \
    X(NUMBER_AS_TEXT, "number_as_text", WARNING, ANY, "text that looks like a number sits in a column of numbers") \
    X(CLIPPED, "clipped", WARNING, ANY, "a number would show as ####, or text is cut off (a note in a filled template)") \
    X(PLACEHOLDER, "placeholder", WARNING, ANY, "\"TBD\", \"Sample data\", lorem ipsum and the like") \
    X(CHART_SOURCE, "chart_source", WARNING, LOOKS, "a chart points at nothing, or at no numbers") \
    X(OVERLAP, "overlap", WARNING, LOOKS, "a chart covers data or another chart") \
    X(SPLIT_CHART, "split_chart", NOTE, LOOKS, "a chart prints across two pages") \
    X(NOT_CALCULATED, "not_calculated", WARNING, ANY, "a formula cannot be calculated here (a note when the file holds its last value)") \
    X(CALLS_OUT, "calls_out", WARNING, ANY, "a formula runs a program, fetches from the web or puts cell data into a link") \
    X(LOW_CONTRAST, "low_contrast", WARNING, LOOKS, "text can hardly be read against its fill") \
    X(MIXED_FORMATS, "mixed_formats", NOTE, LOOKS, "a few numbers of a column have another number format than the rest") \
    X(OFF_DESIGN, "off_design", WARNING, DESIGN, "a table lacks the design system's title bar, header, frozen panes or formulas") \
    X(SIGNATURE_VOID, "signature_void", NOTE, ANY, "the original was digitally signed, and has been changed") \
    X(STALE_PIVOT, "stale_pivot", NOTE, CHANGE, "the source of a pivot table that only Excel can refresh was changed; its figures read #N/A until Excel does") \
    X(CORRUPT, "corrupt", ERROR, ANY, "Excel would refuse or repair the file") \
    /* The audit of a model. */ \
    X(TYPED_CONSTANT, "typed_constant", WARNING, AUDIT, "an assumption is typed into a formula") \
    X(HIDDEN_FIGURE, "hidden_figure", WARNING, AUDIT, "formulas read a figure in a hidden row, column or sheet (a note for a hidden sheet's own formulas)") \
    X(UNUSED_INPUT, "unused_input", WARNING, AUDIT, "no formula reads an input that stands among used ones") \
    X(SIGN_SLIP, "sign_slip", WARNING, AUDIT, "a cost raises a result, or one figure of a row has the other sign") \
    X(UNIT_SLIP, "unit_slip", WARNING, AUDIT, "a percentage, a scale or a length of time disagrees with its label or its row") \
    /* The store gate. */ \
    X(NO_CHANGE, "no_change", ERROR, CHANGE, "the draft holds nothing new (a warning in an edit)") \
    X(VALIDATOR_FAILED, "validator_failed", ERROR, ANY, "the validator did not exit 0 and print OK") \
    X(EXPECT_FAILED, "expect_failed", ERROR, ANY, "an expected formula is not TRUE") \
    X(UNPROVEN, "unproven", ERROR, DESIGN, "there is no validator or expectation, or it also passes on an empty workbook")
// clang-format on
