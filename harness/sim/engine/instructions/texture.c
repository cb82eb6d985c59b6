// A fetch has three steps. The coordinate becomes a texel number, or two with a weight each. The
// address mode brings each number inside the texture. Then the texels are converted and blended.
//
// The hardware does this in fixed point, with 8 bits after the point, and so do we: a linear filter
// can tell only 256 positions between two texels.
#include "sim/engine/instructions/texture.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "sim/memory/handle.h"
#include "sim/memory/written.h"

enum { FRACTION_BITS = 8, ONE = 1 << FRACTION_BITS, OUTSIDE = -1, NEAR_BYTES = 512 };

const Texture *texture_find(uint64_t handle) {
    const Handle *found = handle_find(HANDLE_TEXTURE, handle);
    return found ? found->object : NULL;
}

Allocation *texture_memory(const Texture *texture) {
    return texture->memory;
}

// ---- Addressing

// The two texels that a coordinate lies between. `weight`, out of ONE, is the second one's.
typedef struct {
    int64_t texels[2];
    int weight;
} Between;

static int64_t modulo(int64_t number, int64_t period) {
    return (number % period + period) % period;
}

static inline int64_t bring_inside(int64_t texel, int64_t size, AddressMode mode) {
    if (texel >= 0 && texel < size) return texel;
    switch (mode) {
    case ADDRESS_WRAP: return modulo(texel, size);
    case ADDRESS_MIRROR: return MIN(modulo(texel, 2 * size), modulo(-1 - texel, 2 * size));
    case ADDRESS_CLAMP: return texel < 0 ? 0 : size - 1;
    default: return OUTSIDE;
    }
}

static inline __attribute__((always_inline)) Between locate(const Texture *texture, int axis,
                                                            float coordinate, bool gathers) {
    int64_t size = texture->size[axis];
    double position = isnan(coordinate) ? 0 : MIN(MAX(coordinate, -0x1p31), 0x1p31);
    AddressMode mode = texture->address_mode[axis];
    // A normalized coordinate keeps 21 bits, so i / width can land just short of texel i.
    if (texture->normalized_coordinates)
        position = floor(position * 0x1p21) / 0x1p21 * (double)size;
    if (mode == ADDRESS_CLAMP && !gathers) position = MIN(MAX(position, 0.5), (double)size - 0.5);
    if (!texture->linear_filter && !gathers)
        return (Between){.texels = {bring_inside((int64_t)floor(position), size, mode)}};
    // A texel's centre is at n + 0.5, and that is where the filter gives it alone.
    int64_t fixed = (int64_t)floor((position - 0.5) * ONE + 0.5);
    int64_t first = fixed >> FRACTION_BITS;
    return (Between){{bring_inside(first, size, mode), bring_inside(first + 1, size, mode)},
                     (int)(fixed & (ONE - 1))};
}

// Turns a direction into a place on the face that it points at, and returns the face's number.
static int onto_face(float at[3]) {
    float x = at[0], y = at[1], z = at[2];
    int axis = fabsf(z) >= MAX(fabsf(x), fabsf(y)) ? 2 : fabsf(y) >= fabsf(x);
    int face = 2 * axis + (at[axis] < 0);
    const float across[] = {-z, z, x, x, x, -x}, down[] = {-y, -y, z, -z, -y, -y};
    float length = fabsf(at[axis]);
    at[0] = (across[face] / length + 1) / 2;
    at[1] = (down[face] / length + 1) / 2;
    return face;
}

// ---- Formats

static uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint32_t widen_half(uint32_t half) {
    uint32_t sign = half >> 15 << 31;
    uint32_t magnitude = (half & 0x7FFF) << 13;
    bool finite = (half & 0x7C00) != 0x7C00;
    return sign | (finite ? bits_of(float_of(magnitude) * 0x1p112F) : magnitude | 0x7F800000);
}

static inline uint32_t convert(const Texture *texture, const uint8_t *channel) {
    TexelFormat format = texture->format;
    uint32_t raw = channel[0];
    if (format.channel_bytes == 4) {
        memcpy(&raw, channel, sizeof raw);
        return raw;
    }
    if (format.channel_bytes == 2) raw |= (uint32_t)channel[1] << 8;
    if (format.kind == CHANNEL_FLOAT) return widen_half(raw);
    int unused = 32 - 8 * (int)format.channel_bytes;
    bool is_signed = format.kind == CHANNEL_SIGNED;
    int32_t value = is_signed ? (int32_t)(raw << unused) >> unused : (int32_t)raw;
    if (!texture->normalized_values) return (uint32_t)value;
    return bits_of(MAX((float)value / (float)(UINT32_MAX >> (unused + is_signed)), -1));
}

static inline FaultKind read_texel(const Texture *texture, int64_t x, int64_t y, int64_t z,
                                   uint32_t channels[4]) {
    if (x == OUTSIDE || y == OUTSIDE || z == OUTSIDE) {
        memcpy(channels, texture->border, sizeof texture->border);
        return NO_FAULT;
    }
    TexelFormat format = texture->format;
    size_t offset = texture->offset + (size_t)(z * texture->size[1] + y) * texture->pitch +
                    (size_t)x * texel_bytes(format);
    if (offset + texel_bytes(format) > texture->memory->size) return FAULT_TEXEL_PAST_END;
    for (size_t i = 0; i < format.channels; i++)
        channels[i] = convert(texture, texture->memory->bytes + offset + i * format.channel_bytes);
    const uint8_t *written = texture->memory->written;
    return !written || any_written(written, offset, texel_bytes(format)) ? NO_FAULT
                                                                         : FAULT_TEXEL_UNWRITTEN;
}

// ---- Filtering

// A blend of 8- or 16-bit texels has 16 bits too.
static inline float round_to_format(TexelFormat format, double value) {
    if (format.channel_bytes == 4 || !isfinite(value)) return (float)value;
    int exponent = 0;
    if (format.kind == CHANNEL_FLOAT) frexp(value, &exponent);
    double steps = format.kind == CHANNEL_FLOAT    ? ldexp(1, 11 - exponent)
                   : format.kind == CHANNEL_SIGNED ? INT16_MAX
                                                   : UINT16_MAX;
    return (float)(round(value * steps) / steps);
}

static inline int share(int whole, int weight) {
    return (whole * weight + ONE / 2) >> FRACTION_BITS;
}

// A product of weights is rounded to 8 bits too, and the eight still add up to ONE.
static void weigh_corners(Between x, Between y, Between z, int weights[8]) {
    for (int slice = 0; slice < 2; slice++, weights += 4) {
        int whole = slice ? z.weight : ONE - z.weight;
        int right = share(whole, x.weight), left = whole - right;
        weights[3] = share(right, y.weight);
        weights[1] = right - weights[3];
        weights[0] = share(left, ONE - y.weight);
        weights[2] = left - weights[0];
    }
}

static inline FaultKind blend(const Texture *texture, Between x, Between y, Between z,
                              uint32_t channels[4]) {
    int weights[8];
    weigh_corners(x, y, z, weights);
    double sums[4] = {0};
    FaultKind mistake = NO_FAULT;
    for (int corner = 0; corner < (z.weight ? 8 : 4); corner++) {
        if (!weights[corner]) continue;
        uint32_t texel[4] = {0};
        FaultKind found = read_texel(texture, x.texels[corner % 2], y.texels[corner / 2 % 2],
                                     z.texels[corner / 4], texel);
        if (found) mistake = found;
        for (size_t i = 0; i < texture->format.channels; i++)
            sums[i] += (double)float_of(texel[i]) * weights[corner];
    }
    for (size_t i = 0; i < texture->format.channels; i++)
        channels[i] = bits_of(round_to_format(texture->format, sums[i] / ONE));
    return mistake;
}

static FaultKind gather(const Texture *texture, Between x, Between y, int channel,
                        uint32_t channels[4]) {
    static const int columns[] = {0, 1, 1, 0}, rows[] = {1, 1, 0, 0};
    FaultKind mistake = NO_FAULT;
    for (int corner = 0; corner < 4; corner++) {
        uint32_t texel[4] = {0};
        FaultKind found =
            read_texel(texture, x.texels[columns[corner]], y.texels[rows[corner]], 0, texel);
        if (found) mistake = found;
        channels[corner] = texel[channel];
    }
    return mistake;
}

static FaultKind sample(const Texture *texture, const TexelRequest *request, uint32_t channels[4]) {
    enum { FACES = 6 };
    if (request->by_index) {
        bool inside = request->index >= 0 && request->index < texture->size[0];
        return inside ? read_texel(texture, request->index, 0, 0, channels) : NO_FAULT;
    }
    float at[3] = {request->at[0], request->at[1], request->at[2]};
    Between z = {.texels = {MIN(request->layer, texture->size[2] - 1)}};
    if (texture->shape == SHAPE_CUBES)
        z.texels[0] = FACES * MIN(request->layer, texture->size[2] / FACES - 1) + onto_face(at);
    if (texture->shape == SHAPE_VOLUME) z = locate(texture, 2, at[2], false);
    Between x = locate(texture, 0, at[0], request->gathered);
    Between y = locate(texture, 1, at[1], request->gathered);
    if (request->is_row) y = (Between){{0}, 0};
    if (request->gathered) return gather(texture, x, y, request->gathered - 1, channels);
    if (texture->linear_filter) return blend(texture, x, y, z, channels);
    return read_texel(texture, x.texels[0], y.texels[0], z.texels[0], channels);
}

static bool gives_float(const Texture *texture) {
    return texture->format.kind == CHANNEL_FLOAT || texture->normalized_values;
}

FaultKind texture_fetch(const Texture *texture, const TexelRequest *request, uint32_t channels[4]) {
    memset(channels, 0, 4 * sizeof *channels);
    if (texture->memory->freed) return FAULT_TEXTURE_FREED;
    if (request->by_index != texture->is_buffer)
        return texture->is_buffer ? FAULT_TEXTURE_NEEDS_INDEX : FAULT_TEXTURE_NEEDS_COORDINATES;
    if (request->shape != texture->shape) return FAULT_TEXTURE_OF_OTHER_SHAPE;
    FaultKind mistake = sample(texture, request, channels);
    if (request->wants_float != gives_float(texture))
        return gives_float(texture) ? FAULT_TEXTURE_GIVES_FLOATS : FAULT_TEXTURE_GIVES_INTEGERS;
    return mistake;
}

// ---- A warp at a time: the same steps, each as a loop that the compiler vectorises

typedef struct {
    int32_t texels[2][WARP_SIZE], weights[WARP_SIZE];
} Betweens;

static bool bring_all_inside(int32_t *texels, int32_t size, AddressMode mode) {
    uint32_t outside = 0;
    FOR_EACH_LANE(lane) outside |= (uint32_t)texels[lane] >= (uint32_t)size;
    if (outside && mode != ADDRESS_BORDER)
        FOR_EACH_LANE(lane) texels[lane] = (int32_t)bring_inside(texels[lane], size, mode);
    return !outside || mode != ADDRESS_BORDER;
}

static bool locate_all(const Texture *texture, int axis, const uint32_t *coordinates,
                       Betweens *restrict found) {
    double positions[WARP_SIZE], size = (double)texture->size[axis];
    AddressMode mode = texture->address_mode[axis];
    float limit = 0x1p22F / (texture->normalized_coordinates ? (float)size : 1);
    uint32_t too_far = 0;
    FOR_EACH_LANE(lane) too_far |= !(fabsf(float_of(coordinates[lane])) < limit);
    if (too_far) return false;
    FOR_EACH_LANE(lane) positions[lane] = float_of(coordinates[lane]);
    if (texture->normalized_coordinates)
        FOR_EACH_LANE(lane) positions[lane] = floor(positions[lane] * 0x1p21) / 0x1p21 * size;
    if (mode == ADDRESS_CLAMP)
        FOR_EACH_LANE(lane) positions[lane] = MIN(MAX(positions[lane], 0.5), size - 0.5);
    if (!texture->linear_filter) {
        FOR_EACH_LANE(lane) found->texels[0][lane] = (int32_t)floor(positions[lane]);
        return bring_all_inside(found->texels[0], (int32_t)size, mode);
    }
    FOR_EACH_LANE(lane) {
        int32_t fixed = (int32_t)floor((positions[lane] - 0.5) * ONE + 0.5);
        found->weights[lane] = fixed & (ONE - 1);
        found->texels[0][lane] = fixed >> FRACTION_BITS;
        found->texels[1][lane] =
            (fixed + ONE - 1) >> FRACTION_BITS; // the same, if it has no weight
    }
    return bring_all_inside(found->texels[0], (int32_t)size, mode) &&
           bring_all_inside(found->texels[1], (int32_t)size, mode);
}

static bool read_all(const Texture *texture, const int32_t *x, const int32_t *y,
                     uint32_t channels[restrict 4][WARP_SIZE]) {
    const Allocation *memory = texture->memory;
    TexelFormat format = texture->format;
    uint32_t offsets[WARP_SIZE], lowest = UINT32_MAX, highest = 0, are_written = 1;
    FOR_EACH_LANE(lane) {
        offsets[lane] = (uint32_t)texture->offset + (uint32_t)y[lane] * (uint32_t)texture->pitch +
                        (uint32_t)x[lane] * (uint32_t)texel_bytes(format);
        lowest = MIN(lowest, offsets[lane]);
        highest = MAX(highest, offsets[lane]);
    }
    size_t span = highest - lowest + texel_bytes(format);
    if (lowest + span > memory->size) return false;
    if (memory->written && (span > NEAR_BYTES || !all_written(memory->written, lowest, span)))
        FOR_EACH_LANE(lane) are_written &= memory->written[offsets[lane] / 8] >> offsets[lane] % 8;
    for (size_t i = 0; i < format.channels; i++) {
        const uint8_t *bytes = memory->bytes + i * format.channel_bytes;
        if (format.channel_bytes == 4)
            FOR_EACH_LANE(lane) memcpy(&channels[i][lane], bytes + offsets[lane], 4);
        else
            FOR_EACH_LANE(lane) channels[i][lane] = convert(texture, bytes + offsets[lane]);
    }
    return are_written;
}

static bool blend_all(const Texture *texture, const Betweens *x, const Betweens *y,
                      uint32_t channels[restrict 4][WARP_SIZE]) {
    TexelFormat format = texture->format;
    int32_t weights[4][WARP_SIZE];
    double sums[4][WARP_SIZE];
    FOR_EACH_LANE(lane) {
        int right = x->weights[lane], left = ONE - right;
        weights[3][lane] = share(right, y->weights[lane]);
        weights[1][lane] = right - weights[3][lane];
        weights[0][lane] = share(left, ONE - y->weights[lane]);
        weights[2][lane] = left - weights[0][lane];
    }
    for (size_t i = 0; i < format.channels; i++)
        FOR_EACH_LANE(lane) sums[i][lane] = 0;
    for (int corner = 0; corner < 4; corner++) {
        const int32_t *weight = weights[corner];
        int32_t counts = 0;
        FOR_EACH_LANE(lane) counts |= weight[lane];
        if (!counts) continue;
        if (!read_all(texture, x->texels[corner % 2], y->texels[corner / 2], channels))
            return false;
        for (size_t i = 0; i < format.channels; i++)
            FOR_EACH_LANE(lane)
                sums[i][lane] +=
                    (double)float_of(channels[i][lane] & -(uint32_t)(weight[lane] != 0)) *
                    weight[lane];
    }
    for (size_t i = 0; i < format.channels; i++) {
        if (format.channel_bytes == 4)
            FOR_EACH_LANE(lane) channels[i][lane] = bits_of((float)(sums[i][lane] / ONE));
        else
            FOR_EACH_LANE(lane)
                channels[i][lane] = bits_of(round_to_format(format, sums[i][lane] / ONE));
    }
    return true;
}

bool texture_fetch_warp(const Texture *texture, const TexelRequest *request, const uint32_t *x,
                        const uint32_t *y, uint32_t channels[4][WARP_SIZE]) {
    size_t end = texture->offset + (size_t)texture->size[1] * texture->pitch +
                 (size_t)texture->size[0] * texel_bytes(texture->format);
    if (texture->memory->freed || request->by_index != texture->is_buffer ||
        request->shape != SHAPE_FLAT || texture->shape != SHAPE_FLAT || request->gathered ||
        request->wants_float != gives_float(texture) || end > INT32_MAX)
        return false;
    for (size_t i = texture->format.channels; i < 4; i++)
        FOR_EACH_LANE(lane) channels[i][lane] = 0;
    Betweens across, down;
    if (request->by_index) {
        memcpy(across.texels[0], x, sizeof across.texels[0]);
        return bring_all_inside(across.texels[0], (int32_t)texture->size[0], ADDRESS_BORDER) &&
               read_all(texture, across.texels[0], (int32_t[WARP_SIZE]){0}, channels);
    }
    if (!locate_all(texture, 0, x, &across) || !locate_all(texture, 1, y, &down)) return false;
    return texture->linear_filter ? blend_all(texture, &across, &down, channels)
                                  : read_all(texture, across.texels[0], down.texels[0], channels);
}
