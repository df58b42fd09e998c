/* A message follows its size, so it is encoded twice: first into a stream that only counts. */
#include "report/pprof_wire.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static bool write_compressed(pb_ostream_t *stream, const pb_byte_t *bytes, size_t size)
{
    return gzfwrite(bytes, 1, size, stream->state) == size;
}

bool wire_open(struct wire *wire, int fd)
{
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    gzFile file = gzdopen(copy, "w3"); /* the default takes far longer, to save a tenth */
    if (!file && copy >= 0)
        close(copy);
    *wire = (struct wire){
        .stream = {.callback = write_compressed, .state = file, .max_size = SIZE_MAX}};
    return file != NULL;
}

static void note(struct wire *wire, bool is_written)
{
    if (!is_written && !wire->error)
        wire->error = errno ? errno : EIO;
}

bool wire_close(struct wire *wire)
{
    note(wire, gzclose_w(wire->stream.state) == Z_OK);
    errno = wire->error;
    return !wire->error;
}

typedef bool encoder(pb_ostream_t *out, const struct wire_field *field);

static bool encode_with_size(pb_ostream_t *out, const struct wire_field *field, encoder *encode)
{
    pb_ostream_t counter = PB_OSTREAM_SIZING;
    return encode(&counter, field) && pb_encode_tag(out, PB_WT_STRING, field->tag) &&
           pb_encode_varint(out, counter.bytes_written) && encode(out, field);
}

static bool encode_number(pb_ostream_t *out, const struct wire_field *field)
{
    return pb_encode_tag(out, PB_WT_VARINT, field->tag) && pb_encode_varint(out, field->number);
}

static bool encode_bytes(pb_ostream_t *out, const struct wire_field *field)
{
    return pb_encode_tag(out, PB_WT_STRING, field->tag) &&
           pb_encode_string(out, field->bytes, field->count);
}

static bool encode_packed(pb_ostream_t *out, const struct wire_field *field)
{
    bool ok = true;
    for (size_t i = 0; ok && i < field->count; i++)
        ok = pb_encode_varint(out, field->numbers[i]);
    return ok;
}

static bool encode_fields(pb_ostream_t *out, const struct wire_field *message)
{
    bool ok = true;
    for (size_t i = 0; ok && i < message->count; i++) {
        const struct wire_field *field = &message->fields[i];
        ok = field->fields    ? encode_with_size(out, field, encode_fields)
             : field->numbers ? encode_with_size(out, field, encode_packed)
             : field->bytes   ? encode_bytes(out, field)
                              : encode_number(out, field);
    }
    return ok;
}

void wire_put_number(struct wire *wire, uint32_t tag, uint64_t number)
{
    struct wire_field field = {tag, .number = number};
    note(wire, !wire->error && encode_number(&wire->stream, &field));
}

void wire_put_message(struct wire *wire, uint32_t tag, const struct wire_field *fields,
                      size_t count)
{
    struct wire_field message = {tag, .fields = fields, .count = count};
    note(wire, !wire->error && encode_with_size(&wire->stream, &message, encode_fields));
}

size_t wire_pack_before(uint8_t *end, uint64_t number)
{
    uint8_t bytes[WIRE_LONGEST_NUMBER];
    pb_ostream_t out = pb_ostream_from_buffer(bytes, sizeof bytes);
    pb_encode_varint(&out, number);
    memcpy(end - out.bytes_written, bytes, out.bytes_written);
    return out.bytes_written;
}

uint64_t wire_put_string(struct wire *wire, uint32_t tag, const char *text)
{
    struct wire_field field = {tag, .bytes = (const uint8_t *)text, .count = strlen(text)};
    note(wire, !wire->error && encode_bytes(&wire->stream, &field));
    return wire->string_count++;
}
