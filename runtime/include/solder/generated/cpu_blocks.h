/* Moves the elements of a quantized port to and from a buffer of floats. */
#ifndef SOLDER_GENERATED_CPU_BLOCKS_H
#define SOLDER_GENERATED_CPU_BLOCKS_H

#include <solder/generated/linear.h>

enum { SOLDER_LARGEST_BLOCK = 1024 };

/* Generated from the op table, for one block. A list of them ends in one with no elements. */
typedef struct solder_codec {
    solder_type type;
    int elements, bytes;
    void (*decode)(char *block, float *floats);
    void (*encode)(char *block, float *floats); /* spoils the floats */
} solder_codec;

/* NULL after a fault. */
static inline const solder_codec *solder_codec_of(solder_walk *walk, const solder_port *port)
{
    for (const solder_codec *codec = walk->vectors->codecs; codec->elements > 0; codec++)
        if (codec->type == port->type)
            return codec;
    walk->status = SOLDER_FAILED;
    return NULL;
}

static inline void solder_decode_run(const solder_codec *codec, char *data, solder_place place,
                                     float *to)
{
    float floats[SOLDER_LARGEST_BLOCK];
    int64_t number = 0, at = place.offset;
    for (int64_t done = 0; done < place.run;) {
        const int64_t laps = solder_quick_quotient(at, codec->elements);
        number += laps;
        at -= laps * codec->elements;
        const bool is_whole = place.step == 1 && at == 0 && place.run - done >= codec->elements;
        codec->decode(data + number * codec->bytes, is_whole ? to + done : floats);
        if (is_whole) {
            at = codec->elements;
            done += at;
        }
        for (; done < place.run && at < codec->elements; at += place.step)
            to[done++] = floats[at];
    }
}

SOLDER_SHARED void solder_decode_blocks(solder_walk *walk, const solder_port *port, int64_t first,
                                        int64_t count, float *to)
{
    const solder_codec *codec = solder_codec_of(walk, port);
    for (int64_t done = 0; done < count;) {
        solder_place place = solder_seek(port, first + done);
        place.run = solder_least(place.run, count - done);
        if (place.offset >= 0 && codec)
            solder_decode_run(codec, port->data, place, to + done);
        else
            memset(to + done, 0, (size_t)place.run * sizeof(float));
        if (place.offset < 0 && (!walk->skips || place.offset != SOLDER_SKIPPED))
            walk->status = SOLDER_INVALID;
        done += place.run;
    }
}

/* The positions are whole blocks. */
SOLDER_SHARED void solder_encode_blocks(solder_walk *walk, const solder_port *port, int64_t first,
                                        int64_t count, float *from)
{
    const solder_codec *codec = solder_codec_of(walk, port);
    for (int64_t done = 0; codec && done < count;) {
        const solder_place place = solder_seek(port, first + done);
        const int64_t end = done + solder_least(place.run, count - done);
        if (place.offset < 0)
            walk->status = SOLDER_INVALID;
        for (int64_t number = place.offset / SOLDER_ENCODED_BLOCK; done < end;
             done += SOLDER_ENCODED_BLOCK, number++)
            if (place.offset >= 0)
                codec->encode(port->data + number * codec->bytes, from + done);
    }
}

#endif
