/* Compression through ISA-L. Large parts are packed or unpacked on a second thread. */
#pragma once

#include "package/package.h"

/* A part's bytes as a zip holds them. */
typedef struct {
    GBytes *bytes;
    bool deflated;
    uint32_t crc;
    size_t size;       /* Unpacked. */
    bool may_be_spent; /* Copying it into a zip frees its pages, so that it is never held twice. */
} Packed;

/* The CRC-32, which takes a fiftieth of the time of g_bytes_hash. */
uint32_t bytes_checksum(GBytes *bytes);

/* Fails when the content is not of the size and checksum declared. */
bool packed_stream(const Packed *packed, PieceReader read, void *data, GError **error);

Deflater *deflater_new(void);
/* Before any input. A cell is most like those just before it, and near matches take fewer bits. */
void deflater_prefer_near_matches(Deflater *deflater);
/* The result may_be_spent. */
void deflater_allow_spending(Deflater *deflater);
/* Append to the buffer, and call deflater_pump now and then. */
GString *deflater_buffer(Deflater *deflater);
void deflater_pump(Deflater *deflater);
/* Frees the deflater. */
Packed deflater_finish(Deflater *deflater);
