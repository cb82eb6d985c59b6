// Textures and surfaces: hands each lane's coordinates to the texture unit.
#include "sim/engine/instructions/arithmetic.h"
#include "sim/engine/instructions/texture.h"
#include "sim/engine/worker.h"
#include "sim/memory/handle.h"

static TexelRequest request_of(const Instruction *in) {
    static const TextureShape shapes[] = {SHAPE_FLAT,   SHAPE_FLAT,  SHAPE_VOLUME, SHAPE_LAYERS,
                                          SHAPE_LAYERS, SHAPE_CUBES, SHAPE_CUBES};
    return (TexelRequest){shapes[MAX(in->mode, MODE_1D) - MODE_1D], !is_floating(in->source_type),
                          .is_row = in->mode == MODE_LAYERS_1D, .gathered = in->gathered,
                          .wants_float = is_floating(in->type)};
}

static void read_coordinates(TexelRequest *request, const Instruction *in, const uint8_t *registers,
                             int lane) {
    int first = has_layer(in->mode);
    request->index = (int32_t)read_lane(registers, &in->sources[0], lane);
    if (first) request->layer = (uint32_t)request->index;
    for (int axis = 0; axis < 3 && first + axis < in->source_count; axis++)
        request->at[axis] =
            as_float((uint32_t)read_lane(registers, &in->sources[first + axis], lane));
}

// Idle lanes take the first active one's.
static void read_for_all(uint32_t *restrict values, const uint8_t *registers,
                         const Operand *operand, Lanes lanes) {
    const uint32_t *own = (const uint32_t *)(registers + operand->slot);
    FOR_EACH_LANE(lane) values[lane] = own[first_lane(lanes)];
    set_lanes_32(values, own, lanes);
}

// Returns NULL, and changes nothing, if the lanes must go one by one.
static const Texture *fetch_together(const Instruction *in, const TexelRequest *request,
                                     uint8_t *registers, Lanes lanes) {
    bool is_wide = in->sources[0].wide || in->sources[1].wide;
    for (int k = 0; k < 4; k++) is_wide |= in->results[k].wide;
    if (is_wide || !in->base.wide) return NULL;
    const uint64_t *handles = (const uint64_t *)(registers + in->base.slot);
    uint64_t handle = handles[first_lane(lanes)];
    Lanes others = 0;
    FOR_EACH_LANE(lane) others |= -(uint32_t)(handles[lane] != handle) & bit_of_lane[lane];
    const Texture *texture = others & lanes ? NULL : texture_find(handle);
    alignas(64) uint32_t at[2][WARP_SIZE] = {0}, channels[4][WARP_SIZE];
    for (int axis = 0; axis < MIN(in->source_count, 2); axis++)
        read_for_all(at[axis], registers, &in->sources[axis], lanes);
    if (!texture || !texture_fetch_warp(texture, request, at[0], at[1], channels)) return NULL;
    for (int k = 0; k < 4; k++) set_lanes_32(registers + in->results[k].slot, channels[k], lanes);
    return texture;
}

void run_texture(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    const Instruction *in = step->in;
    const Site *site = step->site;
    Allocation *memories[WARP_SIZE];
    uint64_t handle = 0;
    TexelRequest request = request_of(in);
    const Texture *texture = fetch_together(in, &request, registers, lanes);
    if (texture)
        FOR_EACH_LANE(lane) memories[lane] = texture->memory;
    for (Lanes rest = texture ? 0 : lanes; rest; rest &= rest - 1) {
        int lane = first_lane(rest);
        if (!texture || handle != read_lane(registers, &in->base, lane))
            texture = texture_find(handle = read_lane(registers, &in->base, lane));
        if (!texture)
            stop_at_fault(KERNEL_ILLEGAL_ADDRESS,
                          (Fault){FAULT_NO_TEXTURE, warp, lane, .at = site->at});
        memories[lane] = texture->memory;
        uint32_t channels[4] = {0};
        read_coordinates(&request, in, registers, lane);
        FaultKind mistake = texture_fetch(texture, &request, channels);
        if (mistake) raise_fault((Fault){mistake, warp, lane, .at = site->at});
        for (int k = 0; k < 4; k++) write_lane(registers, &in->results[k], lane, channels[k]);
    }
    NOTIFY(warp->worker, on_fetch, warp, site, memories, lanes);
}

// x is in bytes. Gives 0 for a place that is to be passed over.
static FaultKind texel_address(const Texture *surface, const int64_t at[3], int64_t width,
                               SurfaceEdge edge, uint64_t *address) {
    if (!surface || surface->memory->freed) return FAULT_NO_SURFACE;
    if (at[0] % width) return FAULT_SURFACE_MISALIGNED;
    int64_t pitch = (int64_t)surface->pitch;
    const int64_t last[3] = {pitch - width, surface->size[1] - 1, surface->size[2] - 1};
    const int64_t steps[3] = {1, pitch, pitch * surface->size[1]};
    uint64_t found = surface->memory->address;
    for (int axis = 0; axis < 3; axis++) {
        int64_t inside = MAX(MIN(at[axis], last[axis]), 0);
        if (inside != at[axis] && edge != EDGE_CLAMP)
            return edge == EDGE_TRAP ? FAULT_OUTSIDE_SURFACE : NO_FAULT;
        found += (uint64_t)(inside * steps[axis]);
    }
    *address = found;
    return NO_FAULT;
}

void run_texel_address(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    const Instruction *in = step->in;
    FOR_ACTIVE_LANES(lane, lanes) {
        const Handle *handle =
            handle_find(HANDLE_SURFACE, read_lane(registers, &in->sources[0], lane));
        int64_t at[3], how = (int64_t)read_lane(registers, &in->sources[4], lane);
        for (int axis = 0; axis < 3; axis++)
            at[axis] = (int32_t)read_lane(registers, &in->sources[1 + axis], lane);
        uint64_t address = 0;
        FaultKind mistake =
            texel_address(handle ? handle->object : NULL, at, MAX(how / EDGE_COUNT, 1),
                          (SurfaceEdge)(how % EDGE_COUNT), &address);
        if (mistake)
            stop_at_fault(mistake == FAULT_SURFACE_MISALIGNED ? KERNEL_MISALIGNED
                                                              : KERNEL_ILLEGAL_ADDRESS,
                          (Fault){mistake, warp, lane, .at = line_of(warp->frame->routine, in)});
        write_lane(registers, &in->results[0], lane, address);
    }
}
