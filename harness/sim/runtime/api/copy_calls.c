// The API's many spellings of a copy and of a memset, in terms of transfer.h. Those for arrays are
// in array_copies.c.
#include "sim/runtime/api/copy_calls.h"

#include "sim/runtime/ranges.h"

static Side side(const void *pointer, size_t pitch) {
    return (Side){(uintptr_t)pointer, .pitch = pitch};
}

cudaError_t copy_flat(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                      Schedule schedule) {
    Transfer transfer = {side(to, size), side(from, size), {size, 1, 1}, .kind = kind};
    return transfer_copy(transfer, schedule);
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind) {
    API_CALL();
    return copy_flat(dst, src, count, kind, BLOCKING);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    API_CALL();
    return copy_flat(dst, src, count, kind, ASYNC_IN(stream));
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice,
                                size_t count, cudaStream_t stream) {
    API_CALL();
    TRY(require_ordinal(dstDevice));
    TRY(require_ordinal(srcDevice));
    return copy_flat(dst, src, count, cudaMemcpyDeviceToDevice, ASYNC_IN(stream));
}

cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count) {
    LOCKED_CALL();
    return cudaMemcpyPeerAsync(dst, dstDevice, src, srcDevice, count, NULL);
}

cudaError_t cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                         size_t height, enum cudaMemcpyKind kind) {
    API_CALL();
    Transfer transfer = {side(dst, dpitch), side(src, spitch), {width, height, 1}, kind, true};
    return transfer_copy(transfer, BLOCKING);
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
    API_CALL();
    Transfer transfer = {side(dst, dpitch), side(src, spitch), {width, height, 1}, kind, true};
    return transfer_copy(transfer, ASYNC_IN(stream));
}

cudaError_t copy_to_symbol(const void *symbol, const void *from, size_t size, size_t offset,
                           enum cudaMemcpyKind kind, Schedule schedule) {
    Allocation *variable;
    TRY(symbol_resolve(symbol, &variable));
    TRY(require_direction(kind, true, false));
    return copy_flat(as_pointer(variable->address + offset), from, size, kind, schedule);
}

cudaError_t copy_from_symbol(void *to, const void *symbol, size_t size, size_t offset,
                             enum cudaMemcpyKind kind, Schedule schedule) {
    Allocation *variable;
    TRY(symbol_resolve(symbol, &variable));
    TRY(require_direction(kind, false, true));
    return copy_flat(to, as_pointer(variable->address + offset), size, kind, schedule);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *src, size_t count, size_t offset,
                               enum cudaMemcpyKind kind) {
    API_CALL();
    return copy_to_symbol(symbol, src, count, offset, kind, BLOCKING);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t count,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream) {
    API_CALL();
    return copy_to_symbol(symbol, src, count, offset, kind, ASYNC_IN(stream));
}

cudaError_t cudaMemcpyFromSymbol(void *dst, const void *symbol, size_t count, size_t offset,
                                 enum cudaMemcpyKind kind) {
    API_CALL();
    return copy_from_symbol(dst, symbol, count, offset, kind, BLOCKING);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t count, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
    API_CALL();
    return copy_from_symbol(dst, symbol, count, offset, kind, ASYNC_IN(stream));
}

static cudaError_t fill_bytes(Side to, struct cudaExtent extent, int value, Schedule schedule) {
    return transfer_fill((Fill){to, extent, (uint8_t)value, 1}, schedule);
}

static cudaError_t fill_flat(void *to, int value, size_t size, Schedule schedule) {
    if (!size && (value < -1 || value > UINT8_MAX))
        refuse((Mistake){.cause = "The order is pointer, value, size in bytes."},
               "sets 0 bytes to %d, which does nothing", value);
    else if (value < INT8_MIN || value > UINT8_MAX) {
        uint32_t byte = (uint32_t)value & UINT8_MAX;
        if (byte * 0x01010101U != (uint32_t)value)
            refuse((Mistake){.cause = "It sets bytes, not ints or floats. To fill an array with "
                                      "any value but 0 or -1, launch a kernel."},
                   "is given the value %d, of which only the lowest byte is used", value);
    }
    return fill_bytes(side(to, size), (struct cudaExtent){size, 1, 1}, value, schedule);
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count) {
    API_CALL();
    return fill_flat(devPtr, value, count, BLOCKING);
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
    API_CALL();
    return fill_flat(devPtr, value, count, ASYNC_IN(stream));
}

cudaError_t cudaMemset2D(void *devPtr, size_t pitch, int value, size_t width, size_t height) {
    API_CALL();
    struct cudaExtent extent = {width, height, 1};
    return fill_bytes(side(devPtr, pitch), extent, value, BLOCKING);
}

cudaError_t cudaMemset2DAsync(void *devPtr, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
    API_CALL();
    struct cudaExtent extent = {width, height, 1};
    return fill_bytes(side(devPtr, pitch), extent, value, ASYNC_IN(stream));
}

Side volume_side(struct cudaPitchedPtr pointer) {
    return (Side){(uintptr_t)pointer.ptr, pointer.pitch,
                  .slice_pitch = saturating_product(pointer.pitch, pointer.ysize)};
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr pitchedDevPtr, int value, struct cudaExtent extent) {
    API_CALL();
    return fill_bytes(volume_side(pitchedDevPtr), extent, value, BLOCKING);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr pitchedDevPtr, int value,
                              struct cudaExtent extent, cudaStream_t stream) {
    API_CALL();
    return fill_bytes(volume_side(pitchedDevPtr), extent, value, ASYNC_IN(stream));
}
