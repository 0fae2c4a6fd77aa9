/* The image operation. */
#include "edit/objects/drawings.h"

#define LARGEST_BY_DEFAULT 800.0 /* Pixels. */

typedef struct {
    const char *extension; /* Also the end of its content type. */
    int width, height;
} ImageFile;

static int big_endian(const guint8 *bytes)
{
    return bytes[0] << 8 | bytes[1];
}

static ImageFile read_jpeg(const guint8 *bytes, size_t size)
{
    for (size_t at = 2; at + 9 < size && bytes[at] == 0xFF;) {
        int marker = bytes[at + 1];
        bool is_frame =
            marker >= 0xC0 && marker <= 0xCF && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
        if (is_frame)
            return (ImageFile){"jpeg", big_endian(bytes + at + 7), big_endian(bytes + at + 5)};
        at += marker == 0xFF ? 1 : 2 + (size_t)big_endian(bytes + at + 2);
    }
    return (ImageFile){0};
}

static ImageFile read_picture(GBytes *file)
{
    size_t size;
    const guint8 *bytes = g_bytes_get_data(file, &size);
    if (size < 24)
        return (ImageFile){0};
    if (memcmp(bytes, "\x89PNG\r\n\x1A\n", 8) == 0)
        return (ImageFile){"png", big_endian(bytes + 18), big_endian(bytes + 22)};
    if (memcmp(bytes, "GIF8", 4) == 0)
        return (ImageFile){"gif", bytes[6] | bytes[7] << 8, bytes[8] | bytes[9] << 8};
    return big_endian(bytes) == 0xFFD8 ? read_jpeg(bytes, size) : (ImageFile){0};
}

static bool run_image(OperationCall *call, GError **error)
{
    const char *path = json_get_text(call->arguments, "path", "");
    g_autoptr(GBytes) file = root_read(call->root, path, error);
    if (!file)
        return false;
    ImageFile picture = read_picture(file);
    if (!picture.width || !picture.height)
        return fail(error, FAIL_INPUT, "%s is not a PNG, JPEG or GIF picture", path);
    /* One given side decides the other. */
    double scale = MIN(1, LARGEST_BY_DEFAULT / MAX(picture.width, picture.height));
    scale = json_get_number(call->arguments, "height", scale * picture.height) / picture.height;
    scale = json_get_number(call->arguments, "width", scale * picture.width) / picture.width;
    Anchor anchor;
    if (!drawings_place(call, scale * picture.width, scale * picture.height, &anchor, error))
        return false;
    g_autofree char *pattern = g_strconcat("xl/media/image#.", picture.extension, NULL);
    g_autofree char *type = g_strconcat("image/", picture.extension, NULL);
    return drawings_add(call, DRAWING_PICTURE,
                        package_add(call->book->package, pattern, type, file), &anchor,
                        json_get_text(call->arguments, "description", NULL), error);
}

static const Param image_params[] = {
    {"path", PARAM_TEXT, "A PNG, JPEG or GIF file", .required = true},
    PLACE_PARAMS,
    {"description", PARAM_TEXT, "For screen readers"},
    {0},
};

const Operation image_operations[] = {
    {"image", "Put a picture on a sheet", true, image_params,
     "{\"op\":\"image\",\"path\":\"logo.png\",\"at\":\"F2\",\"width\":120}", run_image},
    {0},
};
