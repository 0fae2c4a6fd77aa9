/* What a cell can hold. */
#pragma once

#include "base/error.h"

#include <string.h>

typedef enum { VALUE_EMPTY, VALUE_NUMBER, VALUE_TEXT, VALUE_BOOLEAN, VALUE_ERROR } ValueKind;

/* Numbered as ERROR.TYPE numbers them. */
typedef enum {
    ERR_NONE,
    ERR_NULL,
    ERR_DIV0,
    ERR_VALUE,
    ERR_REF,
    ERR_NAME,
    ERR_NUM,
    ERR_NA,
    ERR_GETTING_DATA,
    ERR_SPILL,
    ERR_CONNECT,
    ERR_BLOCKED,
    ERR_UNKNOWN,
    ERR_FIELD,
    ERR_CALC,
} CellError;

/* Text is borrowed, valid UTF-8 and terminated; `length` counts its bytes. */
typedef struct {
    ValueKind kind;
    uint32_t length;
    union {
        double number;
        const char *text;
        bool boolean;
        struct {
            CellError error;
            uint32_t picture; /* See value_is_picture. */
        };
    };
} Value;

static inline Value value_empty(void)
{
    return (Value){.kind = VALUE_EMPTY};
}

static inline Value value_number(double number)
{
    return (Value){.kind = VALUE_NUMBER, .number = number};
}

static inline Value value_text_sized(const char *text, size_t length)
{
    return (Value){.kind = VALUE_TEXT, .length = (uint32_t)length, .text = text};
}

static inline Value value_text(const char *text)
{
    return value_text_sized(text, strlen(text));
}

static inline Value value_boolean(bool boolean)
{
    return (Value){.kind = VALUE_BOOLEAN, .boolean = boolean};
}

static inline Value value_error(CellError error)
{
    return (Value){.kind = VALUE_ERROR, .error = error};
}

/*
 * A picture that is placed in a cell. As in the file, it is #VALUE! with a number that says which
 * picture. So references and lookups pass it on, and calculating with it gives a plain #VALUE!.
 */
static inline bool value_is_picture(Value value)
{
    return value.kind == VALUE_ERROR && value.picture;
}

/* Nothing, or text of no characters. */
static inline bool value_is_blank(Value value)
{
    return value.kind == VALUE_EMPTY || (value.kind == VALUE_TEXT && value.length == 0);
}

/* As a condition takes it: TRUE, or any number but 0. */
static inline bool value_is_true(Value value)
{
    return value.kind == VALUE_BOOLEAN ? value.boolean
                                       : value.kind == VALUE_NUMBER && value.number != 0;
}

/* The same kind and the same content, letter case included. */
bool value_identical(Value a, Value b);

/* Unformatted: a number in its exact shortest form, TRUE, #N/A, or the text itself. */
void value_append(GString *out, Value value);
char *value_to_string(Value value);
/* The same without outer spaces, as a product's key is compared. */
char *value_trimmed(Value value);
/* For messages: 'shortened text…'. */
char *value_quote(Value value, size_t characters);

/* Of a VALUE_ERROR: "#N/A", or "[picture]". */
const char *value_error_name(Value value);
const char *cell_error_name(CellError error);
CellError cell_error_parse(const char *text, size_t length); /* ERR_NONE when it is none. */

static inline uint64_t hash_mix(uint64_t hash, uint64_t more)
{
    hash = (hash ^ more) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 29;
}

/* Equal for identical values, and all but never for others. */
uint64_t value_hash(Value value);
