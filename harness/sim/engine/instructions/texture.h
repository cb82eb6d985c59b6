// The texture unit: addressing, filtering and format conversion.
#ifndef SIM_ENGINE_INSTRUCTIONS_TEXTURE_H
#define SIM_ENGINE_INSTRUCTIONS_TEXTURE_H

#include "sim/engine/fault_kinds.h"
#include "sim/lanes.h"
#include "sim/memory/allocation.h"

// These two are in the order of the runtime's own enums.
typedef enum { CHANNEL_SIGNED, CHANNEL_UNSIGNED, CHANNEL_FLOAT } ChannelKind;
typedef enum { ADDRESS_WRAP, ADDRESS_CLAMP, ADDRESS_MIRROR, ADDRESS_BORDER } AddressMode;

typedef struct {
    ChannelKind kind;
    size_t channels, channel_bytes;
} TexelFormat;

static inline size_t texel_bytes(TexelFormat format) {
    return format.channels * format.channel_bytes;
}

// A layer, or a face of a cube, lies as a slice of a volume does.
typedef enum { SHAPE_FLAT, SHAPE_VOLUME, SHAPE_LAYERS, SHAPE_CUBES } TextureShape;

typedef struct Texture {
    Allocation *memory;
    size_t offset, pitch; // in bytes: to the first texel, and from row to row
    int64_t size[3];      // in texels
    TextureShape shape;
    TexelFormat format;
    bool is_buffer; // over linear memory, which only tex1Dfetch reads
    AddressMode address_mode[3];
    bool normalized_coordinates, linear_filter;
    bool normalized_values; // integers are read as floats in [0, 1] or [-1, 1]
    uint32_t border[4];
} Texture;

typedef struct {
    TextureShape shape;
    bool by_index; // tex1Dfetch gives `index`; the others give `at`
    int32_t index;
    float at[3];
    uint32_t layer;
    bool is_row;      // of a 1D layer, which has no border above or below it
    int gathered;     // a channel, from 1, to give of each of the four texels around the place
    bool wants_float; // the kernel reads the result as float, and not as an integer
} TexelRequest;

// NULL unless `handle` is a live texture object.
const Texture *texture_find(uint64_t handle);
Allocation *texture_memory(const Texture *texture);

// Gives the bits of the four channels, and returns what is wrong with the fetch.
FaultKind texture_fetch(const Texture *texture, const TexelRequest *request, uint32_t channels[4]);

// A quicker form for a whole warp, of the usual fetches. `x` and `y` are the bits of each lane's
// coordinates, or `x` is its index. Returns false if any lane needs texture_fetch.
bool texture_fetch_warp(const Texture *texture, const TexelRequest *request, const uint32_t *x,
                        const uint32_t *y, uint32_t channels[4][WARP_SIZE]);

#endif
