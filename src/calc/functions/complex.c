/* Complex numbers, which are text such as "3+4i". */
#include "calc/functions/numeric.h"

#include "base/value/coerce.h"
#include "base/value/number.h"

#include <complex.h>

typedef enum {
    REAL_PART,
    IMAGINARY_PART,
    MODULUS,
    ARGUMENT,
    CONJUGATE,
    SQUARE_ROOT,
    EXPONENTIAL,
    LOG_E,
    LOG_2,
    LOG_10,
    SINE,
    COSINE,
    TANGENT,
    HYPERBOLIC_SINE,
    HYPERBOLIC_COSINE,
    RECIPROCAL = 0x100, /* Added to another. */
} Unary;

enum { SUM, PRODUCT, DIFFERENCE, QUOTIENT };

/* CMPLX, which glibc defines only for GCC. Adding a multiple of I would lose the sign of a zero. */
static double complex complex_of(double real, double imaginary)
{
    union {
        double parts[2];
        double complex whole;
    } number = {{real, imaginary}};
    return number.whole;
}

static bool parse_complex(const char *text, size_t length, double complex *out)
{
    double real = 0, imaginary = 0;
    size_t split = length;
    if (length > 0 && strchr("ij", text[length - 1])) {
        for (split = --length; split > 0; split--)
            if (strchr("+-", text[split]) && g_ascii_tolower(text[split - 1]) != 'e')
                break;
        bool is_unit = length - split == (strchr("+-", text[split]) != NULL);
        size_t start = split + (text[split] == '+');
        if (is_unit)
            imaginary = text[split] == '-' ? -1 : 1;
        else if (!number_parse(text + start, length - start, &imaginary))
            return false;
    }
    size_t sign = *text == '+';
    if (split > 0 && !number_parse(text + sign, split - sign, &real))
        return false;
    *out = complex_of(real, imaginary);
    return true;
}

/* `suffix` is 0 until an argument uses i or j. All must use the same. */
static CellError read_complex(Value value, double complex *out, char *suffix)
{
    if (value.kind == VALUE_ERROR || value.kind == VALUE_BOOLEAN)
        return value.kind == VALUE_ERROR ? value.error : ERR_VALUE;
    if (value.kind != VALUE_TEXT) {
        *out = value.kind == VALUE_NUMBER ? value.number : 0;
        return ERR_NONE;
    }
    if (!parse_complex(value.text, value.length, out))
        return ERR_NUM;
    const char *letter = strpbrk(value.text, "ij");
    if (letter && *suffix && *suffix != *letter)
        return ERR_VALUE;
    if (letter)
        *suffix = *letter;
    return ERR_NONE;
}

static Value complex_result(Call *call, double complex z, char suffix)
{
    double real = creal(z), imaginary = cimag(z);
    if (!isfinite(real) || !isfinite(imaginary))
        return value_error(ERR_NUM);
    char text[2 * NUMBER_TEXT_SIZE], *end = text;
    if (real != 0 || imaginary == 0)
        end = coerce_number_to_text(end, real);
    if (imaginary != 0) {
        if (imaginary < 0 || real != 0)
            *end++ = imaginary < 0 ? '-' : '+';
        if (coerce_compare_numbers(fabs(imaginary), 1) != 0)
            end = coerce_number_to_text(end, fabs(imaginary));
        *end++ = suffix ? suffix : 'i';
    }
    return call_copy_text(call, text, (size_t)(end - text));
}

static Value fn_complex(Call *call)
{
    const char *suffix = call_text(call, 2);
    if (*suffix && (suffix[1] || !strchr("ij", *suffix)))
        return value_error(ERR_VALUE);
    return complex_result(call, complex_of(call_number(call, 0), call_number(call, 1)), *suffix);
}

/* In polar form, which leaves the same traces as Excel: the root of -1 is 6.1E-17+i. */
static double complex raised(double complex z, double power)
{
    double size = pow(cabs(z), power), angle = carg(z) * power;
    return complex_of(size * cos(angle), size * sin(angle));
}

static double complex apply(Unary operation, double complex z)
{
    switch (operation) {
    case REAL_PART:
        return creal(z);
    case IMAGINARY_PART:
        return cimag(z);
    case MODULUS:
        return cabs(z);
    case ARGUMENT:
        return carg(z);
    case CONJUGATE:
        return conj(z);
    case SQUARE_ROOT:
        return raised(z, 0.5);
    case EXPONENTIAL:
        return cexp(z);
    case LOG_E:
        return clog(z);
    case LOG_2:
        return clog(z) * M_LOG2E;
    case LOG_10:
        return clog(z) * M_LOG10E;
    case SINE:
        return csin(z);
    case COSINE:
        return ccos(z);
    case TANGENT:
        return ctan(z);
    case HYPERBOLIC_SINE:
        return csinh(z);
    case HYPERBOLIC_COSINE:
        return ccosh(z);
    default:
        return 1 / apply(operation & ~RECIPROCAL, z);
    }
}

static Value fn_unary(Call *call)
{
    double complex z;
    char suffix = 0;
    Unary operation = call->function->variant;
    CellError error = read_complex(call_value(call, 0), &z, &suffix);
    if (error || (operation == ARGUMENT && z == 0))
        return value_error(error ? error : ERR_DIV0);
    z = apply(operation, z);
    return operation <= ARGUMENT ? value_number(creal(z)) : complex_result(call, z, suffix);
}

static Value fn_impower(Call *call)
{
    double complex z;
    char suffix = 0;
    CellError error = read_complex(call_value(call, 0), &z, &suffix);
    if (error || (z == 0 && call_number(call, 1) <= 0))
        return value_error(error ? error : ERR_NUM);
    return complex_result(call, raised(z, call_number(call, 1)), suffix);
}

static Value fn_binary(Call *call)
{
    double complex a, b;
    char suffix = 0;
    CellError error = read_complex(call_value(call, 0), &a, &suffix);
    if (!error)
        error = read_complex(call_value(call, 1), &b, &suffix);
    if (error)
        return value_error(error);
    if (call->function->variant == DIFFERENCE)
        return complex_result(call, a - b, suffix);
    return complex_result(call, a * conj(b) / creal(b * conj(b)), suffix);
}

static Value fn_fold(Call *call)
{
    bool multiplies = call->function->variant == PRODUCT;
    double complex result = multiplies, z;
    char suffix = 0;
    for (int i = 0; i < call->count; i++) {
        const Operand *operand = call_operand(call, i);
        if (multiplies && operand->kind == OPERAND_AREA && operand_size(operand) == 1 &&
            operand_at(operand, 0, 0).kind == VALUE_EMPTY)
            result = 0;
        for (Cursor cursor = cursor_start(operand); cursor_next(&cursor);) {
            CellError error = read_complex(cursor.value, &z, &suffix);
            if (error)
                return value_error(error);
            result = multiplies ? result * z : result + z;
        }
    }
    return complex_result(call, result, suffix);
}

const Function complex_functions[] = {
    {"COMPLEX", "real_num:N i_num:N [suffix:t]", fn_complex,
     .examples = {{"COMPLEX(3,4)", "3+4i"}, {"COMPLEX(0,-1,\"j\")", "-j"}}},
    {"IMREAL", "inumber:v", fn_unary, .variant = REAL_PART,
     .examples = {{"IMREAL(\"6-9i\")", "6"}, {"IMREAL(\"6-9\")", "#NUM!"}}},
    {"IMAGINARY", "inumber:v", fn_unary, .variant = IMAGINARY_PART,
     .examples = {{"IMAGINARY(\"1-j\")", "-1"}, {"IMAGINARY(\"1E+2i\")", "100"}}},
    {"IMABS", "inumber:v", fn_unary, .variant = MODULUS, .examples = {{"IMABS(\"5+12i\")", "13"}}},
    {"IMARGUMENT", "inumber:v", fn_unary, .variant = ARGUMENT,
     .examples = {{"IMARGUMENT(\"3+4i\")", "0.927295218"}}},
    {"IMCONJUGATE", "inumber:v", fn_unary, .variant = CONJUGATE,
     .examples = {{"IMCONJUGATE(\"3+4i\")", "3-4i"}}},
    {"IMSQRT", "inumber:v", fn_unary, .variant = SQUARE_ROOT,
     .examples = {{"IMSQRT(\"3+4i\")", "2+i"}}},
    {"IMEXP", "inumber:v", fn_unary, .variant = EXPONENTIAL,
     .examples = {{"IMREAL(IMEXP(\"1+i\"))", "1.4686939399"}}},
    {"IMLN", "inumber:v", fn_unary, .variant = LOG_E,
     .examples = {{"IMREAL(IMLN(\"1+i\"))", "0.34657359028"}}},
    {"IMLOG2", "inumber:v", fn_unary, .variant = LOG_2,
     .examples = {{"IMREAL(IMLOG2(\"1+i\"))", "0.5"}}},
    {"IMLOG10", "inumber:v", fn_unary, .variant = LOG_10,
     .examples = {{"IMREAL(IMLOG10(\"1+i\"))", "0.15051499783"}}},
    {"IMSIN", "inumber:v", fn_unary, .variant = SINE,
     .examples = {{"IMREAL(IMSIN(\"1+i\"))", "1.2984575814"}}},
    {"IMCOS", "inumber:v", fn_unary, .variant = COSINE,
     .examples = {{"IMREAL(IMCOS(\"1+i\"))", "0.83373002513"}}},
    {"IMTAN", "inumber:v", fn_unary, .flags = FUNCTION_NEWER, .variant = TANGENT,
     .examples = {{"IMREAL(IMTAN(\"1+i\"))", "0.27175258532"}}},
    {"IMSINH", "inumber:v", fn_unary, .flags = FUNCTION_NEWER, .variant = HYPERBOLIC_SINE,
     .examples = {{"IMREAL(IMSINH(\"1+i\"))", "0.63496391478"}}},
    {"IMCOSH", "inumber:v", fn_unary, .flags = FUNCTION_NEWER, .variant = HYPERBOLIC_COSINE,
     .examples = {{"IMREAL(IMCOSH(\"1+i\"))", "0.83373002513"}}},
    {"IMCSC", "inumber:v", fn_unary, .flags = FUNCTION_NEWER, .variant = RECIPROCAL | SINE,
     .examples = {{"IMREAL(IMCSC(\"1+i\"))", "0.62151801717"}}},
    {"IMSEC", "inumber:v", fn_unary, .flags = FUNCTION_NEWER, .variant = RECIPROCAL | COSINE,
     .examples = {{"IMREAL(IMSEC(\"1+i\"))", "0.49833703056"}}},
    {"IMCOT", "inumber:v", fn_unary, .flags = FUNCTION_NEWER, .variant = RECIPROCAL | TANGENT,
     .examples = {{"IMREAL(IMCOT(\"1+i\"))", "0.21762156185"}}},
    {"IMCSCH", "inumber:v", fn_unary, .flags = FUNCTION_NEWER,
     .variant = RECIPROCAL | HYPERBOLIC_SINE,
     .examples = {{"IMREAL(IMCSCH(\"1+i\"))", "0.30393100163"}}},
    {"IMSECH", "inumber:v", fn_unary, .flags = FUNCTION_NEWER,
     .variant = RECIPROCAL | HYPERBOLIC_COSINE,
     .examples = {{"IMREAL(IMSECH(\"1+i\"))", "0.49833703056"}}},
    {"IMPOWER", "inumber:v number:N", fn_impower, .examples = {{"IMPOWER(\"2+i\",2)", "3+4i"}}},
    {"IMSUB", "inumber1:v inumber2:v", fn_binary, .variant = DIFFERENCE,
     .examples = {{"IMSUB(\"13+4i\",\"5+3i\")", "8+i"}}},
    {"IMDIV", "inumber1:v inumber2:v", fn_binary, .variant = QUOTIENT,
     .examples = {{"IMDIV(\"-238+240i\",\"10+24i\")", "5+12i"}}},
    {"IMSUM", "inumber:a...", fn_fold, .variant = SUM,
     .examples = {{"IMSUM(\"3+4i\",\"5-3i\")", "8+i"}, {"IMSUM(\"i\",\"j\")", "#VALUE!"}}},
    {"IMPRODUCT", "inumber:a...", fn_fold, .variant = PRODUCT,
     .examples = {{"IMPRODUCT(\"3+4i\",\"5-3i\")", "27+11i"}}},
    {0},
};
