// Copies to and from arrays, and 3D copies. Each end is a box at some position in an array or in
// pitched memory. All but the 3D copy give positions and widths in bytes; that one gives texels.
#include "base/alloc.h"
#include "sim/runtime/api/array.h"
#include "sim/runtime/api/copy_calls.h"
#include "sim/runtime/api/memory.h"

typedef struct {
    bool in_array;
    cudaArray_const_t array;
    struct cudaPitchedPtr pointer;
    struct cudaPos position; // x is in bytes
} Place;

static Place in_array(cudaArray_const_t array, size_t x, size_t y) {
    return (Place){true, array, .position = {x, y, 0}};
}

static Place in_rows(const void *pointer, size_t pitch) {
    return (Place){.pointer = {(void *)pointer, .pitch = pitch}};
}

static bool fits(size_t start, size_t length, size_t room) {
    return start <= room && length <= room - start;
}

static cudaError_t find_in_array(Place *place, struct cudaExtent box) {
    Array *array;
    TRY(array_resolve(place->array, &array));
    size_t row_bytes = array_row_bytes(array);
    size_t rows = MAX(array->extent.height, 1);
    struct cudaPos at = place->position;
    place->pointer =
        (struct cudaPitchedPtr){as_pointer(array->memory->address), row_bytes, 0, rows};
    if (fits(at.x, box.width, row_bytes) && fits(at.y, box.height, rows) &&
        fits(at.z, box.depth, MAX(array->extent.depth, 1)))
        return cudaSuccess;
    return refuse((Mistake){cudaErrorInvalidValue, .about = array->memory,
                            .cause = "An array is allocated in texels, width first. A 2D copy's "
                                     "width is in bytes and its height in rows."},
                  "copies %s rows of %s bytes, which do not fit there in an array of %s rows of %s",
                  SIZE(box.height), SIZE(box.width), SIZE(rows), SIZE(row_bytes));
}

static cudaError_t find_side(Place place, struct cudaExtent box, Side *side) {
    if (place.in_array) TRY(find_in_array(&place, box));
    struct cudaPos at = place.position;
    *side = volume_side(place.pointer);
    side->address += at.z * side->slice_pitch + at.y * side->pitch + at.x;
    if (at.x && side->pitch && !fits(at.x, box.width, side->pitch))
        return REFUSE_VALUE("If either end is an array, both positions are in its texels.",
                            "copies rows of %s bytes from byte %s on, but a pointer's pitch is %s",
                            SIZE(box.width), SIZE(at.x), SIZE(side->pitch));
    if (box.depth <= 1 || fits(at.y, box.height, place.pointer.ysize)) return cudaSuccess;
    return REFUSE_VALUE("The last argument of make_cudaPitchedPtr is the rows in one slice.",
                        "copies slices of %s rows, but a pointer's slices have %s",
                        SIZE(box.height), SIZE(place.pointer.ysize));
}

static cudaError_t copy_box(Place to, Place from, struct cudaExtent box, enum cudaMemcpyKind kind,
                            Schedule schedule) {
    Transfer transfer = {.extent = box, .kind = kind, .pitched = true};
    TRY(require_direction(kind, to.in_array, from.in_array));
    TRY(find_side(to, box, &transfer.to));
    TRY(find_side(from, box, &transfer.from));
    return transfer_copy(transfer, schedule);
}

static struct cudaExtent flat(size_t width, size_t height) {
    return (struct cudaExtent){width, height, 1};
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t dst, size_t wOffset, size_t hOffset, const void *src,
                                size_t spitch, size_t width, size_t height,
                                enum cudaMemcpyKind kind) {
    API_CALL();
    return copy_box(in_array(dst, wOffset, hOffset), in_rows(src, spitch), flat(width, height),
                    kind, BLOCKING);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t dst, size_t wOffset, size_t hOffset,
                                     const void *src, size_t spitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind, cudaStream_t stream) {
    API_CALL();
    return copy_box(in_array(dst, wOffset, hOffset), in_rows(src, spitch), flat(width, height),
                    kind, ASYNC_IN(stream));
}

cudaError_t cudaMemcpy2DFromArray(void *dst, size_t dpitch, cudaArray_const_t src, size_t wOffset,
                                  size_t hOffset, size_t width, size_t height,
                                  enum cudaMemcpyKind kind) {
    API_CALL();
    return copy_box(in_rows(dst, dpitch), in_array(src, wOffset, hOffset), flat(width, height),
                    kind, BLOCKING);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *dst, size_t dpitch, cudaArray_const_t src,
                                       size_t wOffset, size_t hOffset, size_t width, size_t height,
                                       enum cudaMemcpyKind kind, cudaStream_t stream) {
    API_CALL();
    return copy_box(in_rows(dst, dpitch), in_array(src, wOffset, hOffset), flat(width, height),
                    kind, ASYNC_IN(stream));
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t dst, size_t wOffsetDst, size_t hOffsetDst,
                                     cudaArray_const_t src, size_t wOffsetSrc, size_t hOffsetSrc,
                                     size_t width, size_t height, enum cudaMemcpyKind kind) {
    API_CALL();
    return copy_box(in_array(dst, wOffsetDst, hOffsetDst), in_array(src, wOffsetSrc, hOffsetSrc),
                    flat(width, height), kind, BLOCKING);
}

// The older forms copy a run of bytes, which goes on from one row of the array to the next.
static cudaError_t copy_run(Place to, Place from, size_t size, enum cudaMemcpyKind kind,
                            Schedule schedule) {
    Transfer transfer = {.extent = flat(size, 1), .kind = kind};
    TRY(require_direction(kind, to.in_array, from.in_array));
    TRY(find_side(to, flat(0, 0), &transfer.to));
    TRY(find_side(from, flat(0, 0), &transfer.from));
    return transfer_copy(transfer, schedule);
}

cudaError_t cudaMemcpyToArray(cudaArray_t dst, size_t wOffset, size_t hOffset, const void *src,
                              size_t count, enum cudaMemcpyKind kind) {
    API_CALL();
    return copy_run(in_array(dst, wOffset, hOffset), in_rows(src, 0), count, kind, BLOCKING);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t dst, size_t wOffset, size_t hOffset, const void *src,
                                   size_t count, enum cudaMemcpyKind kind, cudaStream_t stream) {
    API_CALL();
    return copy_run(in_array(dst, wOffset, hOffset), in_rows(src, 0), count, kind,
                    ASYNC_IN(stream));
}

cudaError_t cudaMemcpyFromArray(void *dst, cudaArray_const_t src, size_t wOffset, size_t hOffset,
                                size_t count, enum cudaMemcpyKind kind) {
    API_CALL();
    return copy_run(in_rows(dst, 0), in_array(src, wOffset, hOffset), count, kind, BLOCKING);
}

cudaError_t cudaMemcpyFromArrayAsync(void *dst, cudaArray_const_t src, size_t wOffset,
                                     size_t hOffset, size_t count, enum cudaMemcpyKind kind,
                                     cudaStream_t stream) {
    API_CALL();
    return copy_run(in_rows(dst, 0), in_array(src, wOffset, hOffset), count, kind,
                    ASYNC_IN(stream));
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t dst, size_t wOffsetDst, size_t hOffsetDst,
                                   cudaArray_const_t src, size_t wOffsetSrc, size_t hOffsetSrc,
                                   size_t count, enum cudaMemcpyKind kind) {
    API_CALL();
    return copy_run(in_array(dst, wOffsetDst, hOffsetDst), in_array(src, wOffsetSrc, hOffsetSrc),
                    count, kind, BLOCKING);
}

// Notes the size of an array's texels in `unit`.
static cudaError_t find_unit(const Place *place, const char *role, size_t *unit) {
    if (place->in_array == (place->pointer.ptr != NULL))
        return REFUSE_VALUE("Zero the cudaMemcpy3DParms first, and then set one of the two.",
                            "needs either an array or a pointer as its %s", role);
    if (!place->in_array) return cudaSuccess;
    Array *array;
    TRY(array_resolve(place->array, &array));
    *unit = texel_bytes(array->format);
    return cudaSuccess;
}

cudaError_t copy_volume(const struct cudaMemcpy3DParms *p, Schedule schedule) {
    REQUIRE_POINTER(p);
    Place to = {p->dstArray != NULL, p->dstArray, p->dstPtr, p->dstPos};
    Place from = {p->srcArray != NULL, p->srcArray, p->srcPtr, p->srcPos};
    size_t unit = 1;
    TRY(find_unit(&to, "destination", &unit));
    TRY(find_unit(&from, "source", &unit));
    // The reference says that a pointer's position is in bytes, but beside an array it is not.
    to.position.x = saturating_product(to.position.x, unit);
    from.position.x = saturating_product(from.position.x, unit);
    struct cudaExtent box = p->extent;
    box.width = saturating_product(box.width, unit);
    return copy_box(to, from, box, p->kind, schedule);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *p) {
    API_CALL();
    return copy_volume(p, BLOCKING);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *p, cudaStream_t stream) {
    API_CALL();
    return copy_volume(p, ASYNC_IN(stream));
}
