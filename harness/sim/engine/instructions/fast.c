// The common instructions, each as one loop over all 32 lanes, which the compiler vectorises.
// Inactive lanes are computed too, and their results thrown away.
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdalign.h>
#include <stdlib.h>

#include "sim/engine/code.h"
#include "sim/engine/instructions/arithmetic.h"

// A result may share its slot with a source, but each lane touches only its own element.
#ifdef __clang__
#define LANES_ARE_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define LANES_ARE_INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;
__extension__ typedef unsigned __int128 u128;

#define LESSER(a, b) (isnan(b) || (a) < (b) || ((a) == (b) && signbit(a)) ? (a) : (b))
#define GREATER(a, b) (isnan(b) || (a) > (b) || ((a) == (b) && !signbit(a)) ? (a) : (b))

static inline float lesser(float a, float b) {
    return LESSER(a, b);
}

// A CPU divides whole vectors only of reals. A double is precise enough for 32 bits.
static inline u32 quotient(u32 a, u32 b) {
    return (u32)((double)a / MAX(b, 1));
}

static inline u32 signed_quotient(s32 a, s32 b) {
    return b == -1 ? -(u32)a : (u32)(s32)((double)a / ((u32)b + 1 > 1 ? b : 1));
}

static inline u32 reversed(u32 a) {
    a = (a & 0x55555555) << 1 | (a >> 1 & 0x55555555);
    a = (a & 0x33333333) << 2 | (a >> 2 & 0x33333333);
    return __builtin_bswap32((a & 0x0F0F0F0F) << 4 | (a >> 4 & 0x0F0F0F0F));
}

static inline u32 chosen_byte(u32 a, u32 b, u32 choice) {
    u32 byte = (choice & 4 ? b : a) >> 8 * (choice & 3) & 0xFF;
    return choice & 8 ? (byte >> 7) * 0xFF : byte;
}

static inline s32 truncated(float a) {
    return isnan(a) ? 0 : a >= 0x1p31F ? INT32_MAX : a <= -0x1p31F ? INT32_MIN : (s32)a;
}

static inline u32 truncated_unsigned(float a) {
    return !(a > 0) ? 0 : a >= 0x1p32F ? UINT32_MAX : (u32)a;
}

static inline float flushed(float a) {
    return fabsf(a) < FLT_MIN ? copysignf(0, a) : a;
}

// What an approximate instruction with .ftz gives; see is_tiny in floating.c.
static inline u32 flushed_bits(double a) {
    return float_bits(fabsf((float)(2 * a)) < 2 * FLT_MIN ? copysignf(0, (float)a) : (float)a);
}

static inline float roughly_divided(float a, float b) {
    return fabsf(b) > 0x1p126F ? a * copysignf(0, b) : a / b;
}

// As a float with .ftz gives it; see `fused` in floating.c.
static inline u32 flushed_fma(float a, float b, float c) {
    float near = fmaf(a, b, c);
    return flushed_bits(fabsf(near) == FLT_MIN ? (double)a * b + c : near);
}

// By way of a float whose last bit says whether anything was lost, so that it is rounded only once.
__attribute__((always_inline)) static inline u32 half_fma(u32 a, u32 b, u32 c) {
    float product = half_as_float(a) * half_as_float(b), addend = half_as_float(c), // both exact
        near = product + addend, taken = near - product,
          lost = (product - (near - taken)) + (addend - taken);
    u32 is_inexact = lost != 0, is_too_far = (lost < 0) != (near < 0);
    return nearest_half(isfinite(near) ? (float_bits(near) - (is_inexact & is_too_far)) | is_inexact
                                       : float_bits(near));
}

#define OVER_BYTES(term) (u32)(term(0) + term(8) + term(16) + term(24))
#define DISTANCE(at) abs((s32)(a >> (at)&0xFF) - (s32)(b >> (at)&0xFF))
#define PRODUCT(at) ((int8_t)(a >> (at)) * (int8_t)(b >> (at)))
#define FTZ(operator) flushed_bits((double)flushed(a) operator flushed(b))
#define HALF(operator, a, b) nearest_half(float_bits(half_as_float(a) operator half_as_float(b)))
#define HALVES(operator) HALF(operator, a, b) | HALF(operator, a>> 16, b >> 16) << 16

// X(mnemonic, handler, bits of the result, types of the sources a, b and c, expression)
// A fourth source, d, has 32 bits.
// clang-format off
#define FAST_ARITHMETIC(X)                                                                         \
    X("mov.b32 mov.u32 mov.s32 mov.f32 mov.pred mov.b16 mov.u16 cvt.u16.u32", mov_32, 32, u32, u32, u32, a)           \
    X("mov.b64 mov.u64 mov.s64 mov.f64 cvta.to.global.u64 cvta.global.u64", mov_64, 64, u64, u64, u64, a) \
    X("add.s32 add.u32 add.s16 add.u16", add_32, 32, u32, u32, u32, a + b)                                 \
    X("add.s64 add.u64", add_64, 64, u64, u64, u64, a + b)                                         \
    X("add.u64", add_to_shared_address, 64, u32, u64, u64, a + b) \
    X("sub.s32 sub.u32 sub.s16 sub.u16", sub_32, 32, u32, u32, u32, a - b)                                         \
    X("sub.s64 sub.u64", sub_64, 64, u64, u64, u64, a - b)                                         \
    X("neg.s32 neg.s16", neg_32, 32, u32, u32, u32, -a)                                                    \
    X("mul.lo.s32 mul.lo.u32 mul.lo.s16 mul.lo.u16", mul_32, 32, u32, u32, u32, a * b)                                   \
    X("mul.lo.s64 mul.lo.u64", mul_64, 64, u64, u64, u64, a * b)                                   \
    X("mul.hi.s32", mul_high_s32, 32, s32, s32, s32, (s64)a * b >> 32)                             \
    X("mul.hi.u32", mul_high_u32, 32, u32, u32, u32, (u64)a * b >> 32)                             \
    X("mul.wide.s32", mul_wide_s32, 64, s32, s32, s32, (s64)a * b)                                 \
    X("mul.wide.u32", mul_wide_u32, 64, u32, u32, u32, (u64)a * b)                                 \
    X("mad.lo.s32 mad.lo.u32 mad.lo.s16", mad_32, 32, u32, u32, u32, a * b + c)                               \
    X("mad.lo.s64 mad.lo.u64", mad_64, 64, u64, u64, u64, a * b + c)                               \
    X("div.u32", div_u32, 32, u32, u32, u32, b ? quotient(a, b) : UINT32_MAX) \
    X("rem.u32", rem_u32, 32, u32, u32, u32, b ? a - quotient(a, b) * b : UINT32_MAX) \
    X("div.s32", div_s32, 32, s32, s32, s32, b ? signed_quotient(a, b) : UINT32_MAX) \
    X("rem.s32", rem_s32, 32, s32, s32, s32, b ? (u32)a - signed_quotient(a, b) * (u32)b : UINT32_MAX) \
    X("min.s32", min_s32, 32, s32, s32, s32, MIN(a, b))                                            \
    X("max.s32", max_s32, 32, s32, s32, s32, MAX(a, b))                                            \
    X("min.u32", min_u32, 32, u32, u32, u32, MIN(a, b))                                            \
    X("max.u32", max_u32, 32, u32, u32, u32, MAX(a, b))                                            \
    X("and.b32 and.b16 and.pred", and_32, 32, u32, u32, u32, a & b)                                \
    X("and.b64", and_64, 64, u64, u64, u64, a & b)                                                 \
    X("or.b32 or.b16 or.pred", or_32, 32, u32, u32, u32, a | b)                                    \
    X("or.b64", or_64, 64, u64, u64, u64, a | b)                                                   \
    X("xor.b32 xor.b16 xor.pred", xor_32, 32, u32, u32, u32, a ^ b)                                        \
    X("xor.b64", xor_64, 64, u64, u64, u64, a ^ b)                                                 \
    X("not.b32 not.b16", not_32, 32, u32, u32, u32, ~a)                                                    \
    X("not.pred", not_predicate, 32, u32, u32, u32, a ^ 1)                                         \
    X("shl.b32 shl.b16", shl_32, 32, u32, u32, u32, (a << (b & 31)) & -(u32)(b < 32))                      \
    X("shl.b64", shl_64, 64, u64, u32, u32, (a << (b & 63)) & -(u64)(b < 64))                      \
    X("shr.u32", shr_u32, 32, u32, u32, u32, (a >> (b & 31)) & -(u32)(b < 32))                     \
    X("shr.u64", shr_u64, 64, u64, u32, u32, (a >> (b & 63)) & -(u64)(b < 64))                     \
    X("shr.s32", shr_s32, 32, s32, u32, u32, a >> MIN(b, 31))                                      \
    X("selp.b32 selp.u32 selp.s32 selp.f32 selp.b16 selp.u16", select_32, 32, u32, u32, u32, c ? a : b) \
    X("selp.b64 selp.u64 selp.s64 selp.f64", select_64, 64, u64, u64, u32, c ? a : b)              \
    X("cvt.s64.s32", widen_s32, 64, s32, s32, s32, (s64)a)                                         \
    X("cvt.u64.u32", widen_u32, 64, u32, u32, u32, a)                                              \
    X("cvt.s64.s32", widen_low_half, 64, u64, u64, u64, (s64)(s32)a) \
    X("cvt.u32.u64 cvt.u16.u64", narrow_64, 32, u64, u64, u64, a)                                              \
    X("cvt.u32.u16", widen_u16, 32, u32, u32, u32, a & UINT16_MAX)                                 \
    X("cvt.rn.f32.s32", float_of_s32, 32, s32, s32, s32, float_bits((float)a))                     \
    X("cvt.rn.f32.u32", float_of_u32, 32, u32, u32, u32, float_bits((float)a))                     \
    X("cvt.f64.f32", double_of_float, 64, float, float, float, double_bits(a))                     \
    X("cvt.rn.f32.f64", float_of_double, 32, double, double, double, narrowed_bits(a))             \
    X("cvt.f32.f16", float_of_half, 32, u32, u32, u32, float_bits(half_as_float(a)))               \
    X("cvt.f32.bf16", float_of_bfloat, 32, u32, u32, u32, a << 16) \
    X("cvt.rn.f16.f32", half_of_float, 32, u32, u32, u32, nearest_half(a))                         \
    X("cvt.rn.bf16.f32", bfloat_of_float, 32, u32, u32, u32, nearest_bfloat(a))                    \
    X("cvt.rn.f16x2.f32", halves_of_floats, 32, u32, u32, u32, nearest_half(a) << 16 | nearest_half(b)) \
    X("cvt.rna.tf32.f32", tf32_of_float, 32, u32, u32, u32, ((a & INT32_MAX) > 0x7F800000 ? a : a + 0x1000) & TF32_KEPT) \
    X("abs.s32", abs_s32, 32, s32, s32, s32, a < 0 ? -(u32)a : (u32)a)                             \
    X("popc.b32", popc_32, 32, u32, u32, u32, __builtin_popcount(a))                               \
    X("mul.wide.u16", mul_wide_u16, 32, u32, u32, u32, (a & UINT16_MAX) * (b & UINT16_MAX))        \
    X("min.f32", min_f32, 32, float, float, float, float_bits(lesser(a, b)))                       \
    X("max.f32", max_f32, 32, float, float, float, float_bits(-lesser(-a, -b)))                    \
    X("rcp.rn.f32", rcp_f32, 32, float, float, float, float_bits(1 / a))                           \
    X("div.rn.f64", div_f64, 64, double, double, double, double_bits(a / b))                       \
    X("cvt.rzi.s32.f32", s32_of_float, 32, float, float, float, truncated(a))                      \
    X("add.f32 add.rn.f32", add_f32, 32, float, float, float, float_bits(a + b))                   \
    X("sub.f32 sub.rn.f32", sub_f32, 32, float, float, float, float_bits(a - b))                   \
    X("mul.f32 mul.rn.f32", mul_f32, 32, float, float, float, float_bits(a * b))                   \
    X("div.rn.f32", div_f32, 32, float, float, float, float_bits(a / b))                           \
    X("fma.rn.f32", fma_f32, 32, float, float, float, float_bits(fmaf(a, b, c)))                   \
    X("sqrt.rn.f32", sqrt_f32, 32, float, float, float, float_bits(sqrtf(a)))                      \
    X("neg.f32", neg_f32, 32, float, float, float, float_bits(-a))                                 \
    X("abs.f32", abs_f32, 32, float, float, float, float_bits(fabsf(a)))                           \
    X("shr.u16", shr_u16, 32, u32, u32, u32, (a & UINT16_MAX) >> MIN(b, 31))                       \
    X("shr.s64", shr_s64, 64, s64, u32, u32, a >> MIN(b, 63))                                      \
    X("neg.s64", neg_64, 64, u64, u64, u64, -a)                                                    \
    X("not.b64", not_64, 64, u64, u64, u64, ~a)                                                    \
    X("min.s64", min_s64, 64, s64, s64, s64, MIN(a, b))                                            \
    X("max.s64", max_s64, 64, s64, s64, s64, MAX(a, b))                                            \
    X("min.u64", min_u64, 64, u64, u64, u64, MIN(a, b))                                            \
    X("max.u64", max_u64, 64, u64, u64, u64, MAX(a, b))                                            \
    X("div.u64", div_u64, 64, u64, u64, u64, b ? a / b : UINT64_MAX)                               \
    X("rem.u64", rem_u64, 64, u64, u64, u64, b ? a % b : UINT64_MAX)                               \
    X("div.s64", div_s64, 64, s64, s64, s64, !b ? UINT64_MAX : b == -1 ? -(u64)a : (u64)(a / b)) \
    X("rem.s64", rem_s64, 64, s64, s64, s64, !b ? -1 : b == -1 ? 0 : a % b) \
    X("bfi.b64", insert_field_64, 64, u64, u64, u32, c > 63 ? b : b ^ ((b ^ a << (c & 63)) & low_bits(UINT64_MAX, d) << (c & 63))) \
    X("cvt.rn.f32.u64", float_of_u64, 32, u64, u64, u64, float_bits((float)a)) \
    X("cvt.rn.f64.s64", double_of_s64, 64, s64, s64, s64, double_bits((double)a)) \
    X("mul.hi.u64", mul_high_u64, 64, u64, u64, u64, (u128)a * b >> 64)                            \
    X("mad.wide.s32", mad_wide_s32, 64, s32, s32, u64, (u64)((s64)a * b) + c)                      \
    X("mad.wide.u32", mad_wide_u32, 64, u32, u32, u64, (u64)a * b + c)                             \
    X("mul24.lo.u32", mul24_u32, 32, u32, u32, u32, (a & 0xFFFFFF) * (b & 0xFFFFFF))               \
    X("mul24.lo.s32", mul24_s32, 32, u32, u32, u32, sign_extend(a, 24) * sign_extend(b, 24))       \
    X("shf.l.wrap.b32", funnel_left, 32, u32, u32, u32, ((u64)b << 32 | a) << (c & 31) >> 32)      \
    X("shf.r.wrap.b32", funnel_right, 32, u32, u32, u32, ((u64)b << 32 | a) >> (c & 31))           \
    X("bfe.u32", field_u32, 32, u32, u32, u32, low_bits((u64)a >> MIN(b & 0xFF, 32), c & 0xFF))    \
    X("clz.b32", clz_32, 32, u32, u32, u32, a ? __builtin_clz(a) : 32)                             \
    X("bfind.shiftamt.u32", leading_zeros, 32, u32, u32, u32, a ? __builtin_clz(a) : -1) \
    X("brev.b32", reverse_32, 32, u32, u32, u32, reversed(a)) \
    X("bfi.b32", insert_field, 32, u32, u32, u32, b ^ ((b ^ a << (c & 31)) & (u32)(low_bits(UINT32_MAX, d & 0xFF) << MIN(c & 0xFF, 32)))) \
    X("prmt.b32", permute_32, 32, u32, u32, u32, chosen_byte(a, b, c) | chosen_byte(a, b, c >> 4) << 8 | chosen_byte(a, b, c >> 8) << 16 | chosen_byte(a, b, c >> 12) << 24) \
    X("vabsdiff4.u32.u32.u32.add", byte_distances, 32, u32, u32, u32, c + OVER_BYTES(DISTANCE)) \
    X("dp4a.s32.s32", byte_products, 32, u32, u32, u32, c + OVER_BYTES(PRODUCT)) \
    X("mul.wide.s16", mul_wide_s16, 32, u32, u32, u32, (int16_t)a * (int16_t)b) \
    X("shr.s16", shr_s16, 32, u32, u32, u32, (int16_t)a >> MIN(b, 31)) \
    X("min.u16", min_u16, 32, u32, u32, u32, MIN(a & UINT16_MAX, b & UINT16_MAX)) \
    X("max.u16", max_u16, 32, u32, u32, u32, MAX(a & UINT16_MAX, b & UINT16_MAX)) \
    X("mul.hi.s64", mul_high_s64, 64, s64, s64, s64, (u128)a * (u128)b >> 64) \
    X("min.f64", min_f64, 64, double, double, double, double_bits(LESSER(a, b))) \
    X("max.f64", max_f64, 64, double, double, double, double_bits(GREATER(a, b))) \
    X("cvt.s32.s16", widen_s16, 32, u32, u32, u32, (int16_t)a)                                     \
    X("cvt.s32.s8 cvt.s16.s8", widen_s8, 32, u32, u32, u32, (int8_t)a)                             \
    X("cvt.u32.u8 cvt.u16.u8", widen_u8, 32, u32, u32, u32, a & UINT8_MAX)                         \
    X("cvt.u64.u16", widen_u16_far, 64, u32, u32, u32, a & UINT16_MAX)                             \
    X("cvt.rn.f32.u16", float_of_u16, 32, u32, u32, u32, float_bits((float)(a & UINT16_MAX)))      \
    X("cvt.rn.f32.s16", float_of_s16, 32, u32, u32, u32, float_bits((int16_t)a))                   \
    X("cvt.rn.f64.s32", double_of_s32, 64, s32, s32, s32, double_bits(a))                          \
    X("cvt.rn.f64.u32", double_of_u32, 64, u32, u32, u32, double_bits(a))                          \
    X("cvt.rzi.u32.f32", u32_of_float, 32, float, float, float, truncated_unsigned(a))             \
    X("cvt.rni.s32.f32", nearest_s32, 32, float, float, float, truncated(nearbyintf(a)))           \
    X("cvt.rni.f32.f32", nearest_f32, 32, float, float, float, float_bits(nearbyintf(a)))          \
    X("cvt.rzi.f32.f32", trunc_f32, 32, float, float, float, float_bits(truncf(a)))                \
    X("cvt.rmi.f32.f32", floor_f32, 32, float, float, float, float_bits(floorf(a)))                \
    X("cvt.sat.f32.f32", saturate_f32, 32, float, float, float, float_bits(a > 0 ? MIN(a, 1) : 0)) \
    X("copysign.f32", copysign_f32, 32, u32, u32, u32, (a & 1U << 31) | (b & INT32_MAX))           \
    X("div.approx.f32", rough_div_f32, 32, float, float, float, float_bits(roughly_divided(a, b))) \
    X("rsqrt.approx.f32", rsqrt_f32, 32, float, float, float, float_bits((float)(1 / sqrt(a))))    \
    X("ex2.approx.f32", exp2_f32, 32, float, float, float, float_bits((float)exp2(a)))             \
    X("lg2.approx.f32", log2_f32, 32, float, float, float, float_bits((float)log2(a)))             \
    X("sin.approx.f32", sin_f32, 32, float, float, float, float_bits((float)sin(a)))               \
    X("cos.approx.f32", cos_f32, 32, float, float, float, float_bits((float)cos(a)))               \
    X("ex2.approx.ftz.f32", exp2_ftz, 32, float, float, float, flushed_bits(exp2(flushed(a))))     \
    X("rcp.approx.ftz.f32", rcp_ftz, 32, float, float, float, flushed_bits(1.0 / flushed(a)))      \
    X("rsqrt.approx.ftz.f32", rsqrt_ftz, 32, float, float, float, flushed_bits(1 / sqrt(flushed(a)))) \
    X("add.ftz.f32 add.rn.ftz.f32", add_ftz, 32, float, float, float, FTZ(+))                      \
    X("sub.ftz.f32 sub.rn.ftz.f32", sub_ftz, 32, float, float, float, FTZ(-))                      \
    X("mul.ftz.f32 mul.rn.ftz.f32", mul_ftz, 32, float, float, float, FTZ(*))                      \
    X("fma.rn.ftz.f32", fma_ftz, 32, float, float, float, flushed_fma(flushed(a), flushed(b), flushed(c))) \
    X("div.approx.ftz.f32", rough_div_ftz, 32, float, float, float, fabsf(b) > 0x1p126F ? float_bits(a * copysignf(0, b)) : FTZ(/)) \
    X("min.ftz.f32", min_ftz, 32, float, float, float, float_bits(lesser(flushed(a), flushed(b)))) \
    X("max.ftz.f32", max_ftz, 32, float, float, float, float_bits(-lesser(-flushed(a), -flushed(b)))) \
    X("neg.ftz.f32", neg_ftz, 32, float, float, float, float_bits(-flushed(a)))                    \
    X("abs.ftz.f32", abs_ftz, 32, float, float, float, float_bits(fabsf(flushed(a))))              \
    X("sqrt.approx.ftz.f32", sqrt_ftz, 32, float, float, float, float_bits(sqrtf(flushed(a))))     \
    X("lg2.approx.ftz.f32", log2_ftz, 32, float, float, float, flushed_bits(log2(flushed(a))))     \
    X("tanh.approx.f32", tanh_f32, 32, float, float, float, float_bits((float)tanh(a)))            \
    X("cvta.shared.u64", generic_of_shared, 64, u64, u64, u64, a + SHARED_WINDOW)                  \
    X("cvta.to.shared.u64", shared_of_generic, 64, u64, u64, u64, a - SHARED_WINDOW)               \
    X("add.f16 add.f16x2", add_f16, 32, u32, u32, u32, HALVES(+))                                  \
    X("sub.f16 sub.f16x2", sub_f16, 32, u32, u32, u32, HALVES(-))                                  \
    X("mul.f16 mul.f16x2", mul_f16, 32, u32, u32, u32, HALVES(*))                                  \
    X("fma.rn.f16 fma.rn.f16x2", fma_f16, 32, u32, u32, u32, half_fma(a, b, c) | half_fma(a >> 16, b >> 16, c >> 16) << 16) \
    X("sqrt.rn.f64", sqrt_f64, 64, double, double, double, double_bits(sqrt(a)))                   \
    X("rcp.rn.f64", rcp_f64, 64, double, double, double, double_bits(1 / a))                       \
    X("neg.f64", neg_f64, 64, double, double, double, double_bits(isnan(a) ? a : -a))              \
    X("abs.f64", abs_f64, 64, double, double, double, double_bits(isnan(a) ? a : fabs(a)))         \
    X("add.f64 add.rn.f64", add_f64, 64, double, double, double, double_bits(a + b))               \
    X("sub.f64 sub.rn.f64", sub_f64, 64, double, double, double, double_bits(a - b))               \
    X("mul.f64 mul.rn.f64", mul_f64, 64, double, double, double, double_bits(a * b))               \
    X("fma.rn.f64", fma_f64, 64, double, double, double, double_bits(fma(a, b, c)))

// `holds` is the instruction's set of outcomes, and `as` may be a cast.
#define OUTCOME(as) (as a < as b ? holds & IF_LESS : as a == as b ? holds & IF_EQUAL : as a > as b ? holds & IF_GREATER : holds & IF_UNORDERED) != 0
#define FAST_COMPARISONS(X)                                                                        \
    X("s32", compare_s32, 32, s32, s32, s32, OUTCOME())                                            \
    X("u32 b32", compare_u32, 32, u32, u32, u32, OUTCOME())                                        \
    X("s64", compare_s64, 32, s64, s64, s64, OUTCOME())                                            \
    X("u64 b64", compare_u64, 32, u64, u64, u64, OUTCOME())                                        \
    X("u16 b16", compare_u16, 32, u32, u32, u32, OUTCOME((uint16_t)))                              \
    X("s16", compare_s16, 32, u32, u32, u32, OUTCOME((int16_t)))                                   \
    X("f64", compare_f64, 32, double, double, double, OUTCOME())                                   \
    X("ftz.f32", compare_ftz, 32, float, float, float, (a = flushed(a), b = flushed(b), OUTCOME())) \
    X("f32", compare_f32, 32, float, float, float, OUTCOME())
// clang-format on

static inline Lanes nan_lanes_32(const u32 *results) {
    Lanes lanes = 0;
    FOR_EACH_LANE(lane) lanes |= -(u32)(results[lane] == FLOAT_NAN) & bit_of_lane[lane];
    return lanes;
}

static inline Lanes nan_lanes_64(const u64 *results) {
    Lanes lanes = 0;
    FOR_EACH_LANE(lane)
        lanes |= -(u32)((results[lane] >> 32 & 0x7FF80000) == 0x7FF80000) & bit_of_lane[lane];
    return lanes;
}

#define IS_REAL(type) _Generic((type)0, float : true, double : true, default : false)

#define DEFINE_HANDLER(mnemonics, name, bits, A, B, C, expression)                                 \
    static void name(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {              \
        alignas(64) u##bits spare[WARP_SIZE];                                                      \
        u##bits *results = lanes == ALL_LANES ? (u##bits *)(registers + step->d) : spare;          \
        const void *as = registers + step->a, *bs = registers + step->b,                           \
                   *cs = registers + step->c;                                                      \
        const u32 *ds = (const u32 *)(registers + step->in->sources[3].slot);                      \
        u32 holds = step->in->comparison;                                                          \
        LANES_ARE_INDEPENDENT FOR_EACH_LANE(lane) {                                                \
            A a = ((const A *)as)[lane];                                                           \
            B b = ((const B *)bs)[lane];                                                           \
            C c = ((const C *)cs)[lane];                                                           \
            u32 d = ds[lane];                                                                      \
            results[lane] = (u##bits)(expression);                                                 \
            (void)b, (void)c, (void)d, (void)holds, (void)warp;                                    \
        }                                                                                          \
        if (lanes != ALL_LANES) set_lanes_##bits(registers + step->d, spare, lanes);               \
        Lanes nans =                                                                               \
            IS_REAL(A) && sizeof(A) == (bits) / 8 ? nan_lanes_##bits(results) & lanes : 0;         \
        if (nans) announce_nans(step, registers, nans, warp);                                      \
    }

FAST_ARITHMETIC(DEFINE_HANDLER)
FAST_COMPARISONS(DEFINE_HANDLER)

// The maths library's expf rounds one step down.
static void fma_down_f32(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    fesetround(FE_DOWNWARD);
    fma_f32(step, registers, lanes, warp);
    fesetround(FE_TONEAREST);
}

// A mov that joins two halves or takes them apart, as each shuffle of a double and each bfloat16
// does.
static void join_halves(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    (void)warp;
    const u32 *low = (const u32 *)(registers + step->a), *high = (const u32 *)(registers + step->b);
    alignas(64) u64 wide[WARP_SIZE];
    alignas(64) u32 narrow[WARP_SIZE];
    if (step->in->results[0].wide) {
        FOR_EACH_LANE(lane) wide[lane] = (u64)high[lane] << 32 | low[lane];
        set_lanes_64(registers + step->d, wide, lanes);
    } else {
        FOR_EACH_LANE(lane) narrow[lane] = high[lane] << 16 | (low[lane] & UINT16_MAX);
        set_lanes_32(registers + step->d, narrow, lanes);
    }
}

static void split_halves(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    (void)warp;
    const u64 *wide = (const u64 *)(registers + step->a);
    const u32 *narrow = (const u32 *)(registers + step->a);
    alignas(64) u32 low[WARP_SIZE], high[WARP_SIZE];
    if (step->in->sources[0].wide)
        FOR_EACH_LANE(lane) low[lane] = (u32)wide[lane], high[lane] = (u32)(wide[lane] >> 32);
    else
        FOR_EACH_LANE(lane) low[lane] = narrow[lane] & UINT16_MAX, high[lane] = narrow[lane] >> 16;
    set_lanes_32(registers + step->d, low, lanes);
    set_lanes_32(registers + step->in->results[1].slot, high, lanes);
}

static Handler *halves_handler(const Instruction *in) {
    bool joins = in->source_count == 2;
    const Operand *whole = joins ? in->results : in->sources,
                  *halves = joins ? in->sources : in->results;
    if (halves[0].wide || halves[1].wide || !halves[0].value || !halves[1].value ||
        type_bits(in->type) != (whole->wide ? 64 : 32))
        return NULL;
    return joins ? join_halves : split_halves;
}

#define DESCRIBE_HANDLER(mnemonics, name, bits, A, B, C, expression)                               \
    {mnemonics, name, (bits) / 8, {sizeof(A), sizeof(B), sizeof(C), 4}},
const FastForm fast_arithmetic[] = {
    FAST_ARITHMETIC(DESCRIBE_HANDLER){"fma.rm.f32", fma_down_f32, 4, {4, 4, 4}}, {0}};
const FastForm fast_comparisons[] = {FAST_COMPARISONS(DESCRIBE_HANDLER){0}};

static bool lists(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = words; (at = strstr(at, word)); at++) {
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
    }
    return false;
}

static bool operands_fit(const FastForm *form, const Instruction *in) {
    bool fit = in->result_count == 1 && !in->predicate_result.value &&
               in->results[0].wide == (form->result_bytes == 8);
    for (int k = 0; fit && k < in->source_count; k++)
        fit =
            k < 4 && !in->sources[k].negated && in->sources[k].wide == (form->source_bytes[k] == 8);
    return fit && (in->opcode != OP_MOV || in->source_count == 1);
}

Handler *fast_handler(const Instruction *in) {
    if (in->opcode == OP_CLOCK) return NULL; // it is spelt as a mov
    if (in->opcode == OP_MOV && in->result_count + in->source_count == 3) return halves_handler(in);
    bool compares = in->opcode == OP_SETP && in->type && in->mode == MODE_NONE;
    const char *word = compares ? strchr(in->mnemonic + strlen("setp."), '.') : NULL;
    word = word ? word + 1 : in->mnemonic;
    for (const FastForm *form = compares ? fast_comparisons : fast_arithmetic; form->run; form++) {
        if (operands_fit(form, in) && lists(form->mnemonics, word)) return form->run;
    }
    return NULL;
}
