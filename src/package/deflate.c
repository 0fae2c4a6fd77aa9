#include "package/deflate.h"

#include "base/cancel.h"
#include "base/watch.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdatomic.h>

enum { RELAY_BUFFERS = 4, THREAD_FROM = 1 << 20 };

/* Small pieces touch few fresh pages, and large ones wake the other thread less often. */
static size_t piece_size(size_t whole)
{
    return CLAMP(whole / 16, 32 << 10, 256 << 10);
}

uint32_t bytes_checksum(GBytes *bytes)
{
    return crc32_gzip_refl(0, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

/* Passes buffers from one thread to another, and back for reuse. An empty one ends the stream. */
typedef struct {
    GAsyncQueue *full, *spare;
    GThread *thread;
} Relay;

static void buffer_free(void *buffer)
{
    g_string_free(buffer, true);
}

static void relay_start(Relay *relay, GThreadFunc work, void *data)
{
    relay->full = g_async_queue_new_full(buffer_free);
    relay->spare = g_async_queue_new_full(buffer_free);
    for (int i = 0; i < RELAY_BUFFERS; i++)
        g_async_queue_push(relay->spare, g_string_new(NULL));
    relay->thread = watch_start_worker("zip", work, data);
}

static void relay_stop(Relay *relay)
{
    if (relay->thread)
        g_thread_join(relay->thread);
    g_clear_pointer(&relay->full, g_async_queue_unref);
    g_clear_pointer(&relay->spare, g_async_queue_unref);
}

typedef struct {
    struct inflate_state *state;
    const Packed *packed;
    size_t size;
    uint32_t crc;
    bool damaged;
    atomic_bool abandoned;
    Relay relay;
} Inflater;

/* Leaves the piece empty at the end. */
static void inflate_piece(Inflater *inflater, GString *piece)
{
    struct inflate_state *state = inflater->state;
    g_string_set_size(piece, MIN(piece_size(inflater->packed->size), inflater->packed->size + 1));
    size_t length = 0;
    if (!inflater->packed->deflated) {
        length = MIN(piece->len, state->avail_in);
        if (length)
            memcpy(piece->str, state->next_in + inflater->size, length);
        state->avail_in -= (uint32_t)length;
    } else if (state->block_state != ISAL_BLOCK_FINISH && !inflater->damaged) {
        state->next_out = (uint8_t *)piece->str;
        state->avail_out = (uint32_t)piece->len;
        inflater->damaged = isal_inflate(state) != ISAL_DECOMP_OK;
        length = piece->len - state->avail_out;
    }
    inflater->size += length;
    inflater->damaged |= inflater->size > inflater->packed->size;
    g_string_truncate(piece, inflater->damaged || inflater->abandoned ? 0 : length);
    inflater->crc = crc32_gzip_refl(inflater->crc, (uint8_t *)piece->str, piece->len);
}

static void *inflate_ahead(void *data)
{
    Inflater *inflater = data;
    for (bool more = true; more;) {
        GString *piece = g_async_queue_pop(inflater->relay.spare);
        inflate_piece(inflater, piece);
        more = piece->len > 0;
        g_async_queue_push(inflater->relay.full, piece);
    }
    return NULL;
}

bool packed_stream(const Packed *packed, PieceReader read, void *data, GError **error)
{
    g_autofree struct inflate_state *state = g_new(struct inflate_state, 1);
    isal_inflate_init(state);
    state->next_in = (uint8_t *)g_bytes_get_data(packed->bytes, NULL);
    state->avail_in = (uint32_t)g_bytes_get_size(packed->bytes);
    Inflater *inflater = &(Inflater){state, packed};
    Relay *relay = &inflater->relay;
    if (packed->size >= THREAD_FROM)
        relay_start(relay, inflate_ahead, inflater);

    g_autoptr(GString) own = g_string_new(NULL);
    GError *problem = NULL;
    size_t done = 0;
    for (bool more = true; more;) {
        GString *piece = relay->thread ? g_async_queue_pop(relay->full) : own;
        if (!relay->thread)
            inflate_piece(inflater, piece);
        more = piece->len > 0;
        progress_report("reading", done += piece->len, packed->size);
        if (more && !inflater->abandoned)
            inflater->abandoned =
                !keep_going(&problem) || !read(data, piece->str, piece->len, &problem);
        if (relay->thread)
            g_async_queue_push(relay->spare, piece);
    }
    relay_stop(relay);
    progress_end();
    if (problem) {
        g_propagate_error(error, problem);
        return false;
    }
    return inflater->abandoned ||
           (inflater->size == packed->size && inflater->crc == packed->crc) ||
           fail(error, FAIL_INPUT, "its compressed data is damaged");
}

struct Deflater {
    struct isal_zstream stream;
    GString *buffer, *output;
    size_t pumped, size; /* Handed over, and packed. */
    uint32_t crc;
    bool may_be_spent;
    Relay relay;
    uint8_t level_memory[ISAL_DEF_LVL2_DEFAULT];
};

/* A workbook has many small parts, and fresh pages for each would cost more than packing it. */
static GPrivate spare_deflater = G_PRIVATE_INIT(g_free);

Deflater *deflater_new(void)
{
    Deflater *deflater = g_private_get(&spare_deflater);
    g_private_set(&spare_deflater, NULL);
    if (!deflater)
        deflater = g_new(Deflater, 1);
    isal_deflate_init(&deflater->stream);
    deflater->stream.level = 2;
    deflater->stream.level_buf = deflater->level_memory;
    deflater->stream.level_buf_size = sizeof deflater->level_memory;
    deflater->buffer = g_string_sized_new(4096);
    deflater->output = g_string_new(NULL);
    deflater->pumped = deflater->size = deflater->crc = 0;
    deflater->may_be_spent = false;
    deflater->relay = (Relay){0};
    return deflater;
}

void deflater_prefer_near_matches(Deflater *deflater)
{
    deflater->stream.hist_bits = 14;
}

void deflater_allow_spending(Deflater *deflater)
{
    deflater->may_be_spent = true;
}

GString *deflater_buffer(Deflater *deflater)
{
    return deflater->buffer;
}

static void deflate_piece(Deflater *deflater, GString *piece, bool last)
{
    struct isal_zstream *stream = &deflater->stream;
    GString *output = deflater->output;
    deflater->size += piece->len;
    deflater->crc = crc32_gzip_refl(deflater->crc, (uint8_t *)piece->str, piece->len);
    stream->next_in = (uint8_t *)piece->str;
    stream->avail_in = (uint32_t)piece->len;
    stream->end_of_stream = last;
    do {
        size_t used = output->len;
        stream->avail_out = (uint32_t)(piece->len / 2 + 4096);
        g_string_set_size(output, used + stream->avail_out);
        stream->next_out = (uint8_t *)output->str + used;
        isal_deflate(stream);
        g_string_truncate(output, output->len - stream->avail_out);
    } while (last ? stream->internal_state.state != ZSTATE_END : stream->avail_in > 0);
    g_string_truncate(piece, 0);
}

static void *deflate_behind(void *data)
{
    Deflater *deflater = data;
    for (bool more = true; more;) {
        GString *piece = g_async_queue_pop(deflater->relay.full);
        more = piece->len > 0;
        if (more)
            deflate_piece(deflater, piece, false);
        g_async_queue_push(deflater->relay.spare, piece);
    }
    return NULL;
}

void deflater_pump(Deflater *deflater)
{
    Relay *relay = &deflater->relay;
    if (deflater->buffer->len < piece_size(deflater->pumped))
        return;
    deflater->pumped += deflater->buffer->len;
    if (!relay->full && deflater->pumped >= THREAD_FROM / 4)
        relay_start(relay, deflate_behind, deflater);
    if (!relay->thread) {
        deflate_piece(deflater, deflater->buffer, false);
        return;
    }
    /* The contents change places, so that the caller's pointer to the buffer stays good. */
    GString *piece = g_async_queue_pop(relay->spare), emptied = *piece;
    *piece = *deflater->buffer;
    *deflater->buffer = emptied;
    g_async_queue_push(relay->full, piece);
}

Packed deflater_finish(Deflater *deflater)
{
    if (deflater->relay.thread)
        g_async_queue_push(deflater->relay.full, g_string_new(NULL));
    relay_stop(&deflater->relay);
    deflate_piece(deflater, deflater->buffer, true);
    Packed packed = {.bytes = g_string_free_to_bytes(deflater->output),
                     .deflated = true,
                     .crc = deflater->crc,
                     .size = deflater->size,
                     .may_be_spent = deflater->may_be_spent};
    g_string_free(deflater->buffer, true);
    g_private_replace(&spare_deflater, deflater);
    return packed;
}
