// What the checks of 15.1 and 15.2 share: random weights, and a layer of GPT-2 on the CPU.
#include <math.h>

#include "check.h"

enum { DIM = 64, MAX_WIDTH = 2048, MAX_TOKENS = 1024 };

// The reference can make these mistakes on purpose, so that a check can recognise them.
typedef enum {
    NO_MISTAKE,
    HALF_A_BLOCK,
    NO_GELU,
    BIAS_AFTER_GELU,
    NOT_ADDED,
    ONLY_ITSELF,
    NOT_ITSELF
} Mistake;

// Where each part of a layer starts, in floats. A norm has its gain and then its bias, and a
// linear layer its rows and then its bias.
typedef struct {
    size_t norm1, qkv, merge, norm2, up, down, end;
} Layout;

static inline Layout layout_for(size_t width) {
    Layout at = {.qkv = 2 * width};
    at.merge = at.qkv + 3 * width * (width + 1);
    at.norm2 = at.merge + width * (width + 1);
    at.up = at.norm2 + 2 * width;
    at.down = at.up + 4 * width * (width + 1);
    at.end = at.down + width * (4 * width + 1);
    return at;
}

// Keeps a row's dot product near 1, as training does.
static inline void scale_rows(float *rows, size_t outputs, size_t inputs) {
    float scale = 2 / sqrtf((float)inputs);
    for (size_t i = 0; i < outputs * inputs && !in_probe(); i++) rows[i] *= scale;
}

static inline float *random_layer(size_t width) {
    Layout at = layout_for(width);
    float *weights = INPUT(float, "weights", .count = at.end);
    scale_rows(weights + at.qkv, 3 * width, width);
    scale_rows(weights + at.merge, width, width);
    scale_rows(weights + at.up, 4 * width, width);
    scale_rows(weights + at.down, width, 4 * width);
    return weights;
}

// A trained model has a few hidden values that are far larger than the rest.
static inline void add_outliers(float *weights, size_t width) {
    static const float outliers[] = {5, -5, 12, -12, 45, -45};
    float *bias = weights + layout_for(width).down - 4 * width;
    for (size_t i = 0; i < sizeof outliers / sizeof *outliers; i++) bias[7 * i] = outliers[i];
}

// What is added to float `col` of every key, where 5 is added to every query. The scores of an even
// head are then near -200, and those of an odd one near 200.
static inline float key_shift(size_t col) {
    return col / DIM % 2 ? 5 : -5;
}

static inline void shift_scores(float *weights, size_t width) {
    float *bias = weights + layout_for(width).merge - 3 * width;
    for (size_t col = 0; col < width; col++) bias[col] = 5, bias[width + col] = key_shift(col);
}

static inline void negate(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) values[i] = -values[i];
}

static inline double dot(const float *a, const float *b, int n) {
    double parts[8] = {0}, sum = 0;
    for (int i = 0; i < n; i += 8)
        for (int p = 0; p < 8; p++) parts[p] += (double)a[i + p] * b[i + p];
    for (int p = 0; p < 8; p++) sum += parts[p];
    return sum;
}

static inline void normalize(const float *norm, const float *x, float *y, int width) {
    double mean = 0, variance = 0;
    for (int i = 0; i < width; i++) mean += (double)x[i] / width;
    for (int i = 0; i < width; i++) variance += (x[i] - mean) * (x[i] - mean) / width;
    for (int i = 0; i < width; i++)
        y[i] = (float)((x[i] - mean) / sqrt(variance + 1e-5) * norm[i] + norm[width + i]);
}

static inline void linear(const float *rows, const float *in, float *out, int outputs, int inputs) {
    const float *bias = rows + (size_t)outputs * inputs;
    for (int o = 0; o < outputs; o++)
        out[o] = (float)(bias[o] + dot(rows + (size_t)o * inputs, in, inputs));
}

static inline float gelu(double h) {
    return (float)(0.5 * h * (1 + tanh(0.7978845608028654 * (h + 0.044715 * h * h * h))));
}

// One head: `qkv` points at its part of the first token's query.
static inline void attend(const float *qkv, float *out, int position, size_t width,
                          Mistake mistake) {
    int first = mistake == ONLY_ITSELF ? position : 0, last = position - (mistake == NOT_ITSELF);
    double scores[MAX_TOKENS], top = -INFINITY, sum = 0, mix[DIM] = {0};
    for (int j = first; j <= last; j++) {
        scores[j] = dot(qkv + 3 * width * position, qkv + (3 * j + 1) * width, DIM) / sqrt(DIM);
        if (scores[j] > top) top = scores[j];
    }
    for (int j = first; j <= last; j++) {
        double weight = exp(scores[j] - top);
        sum += weight;
        for (int d = 0; d < DIM; d++) mix[d] += weight * qkv[(3 * j + 2) * width + d];
    }
    for (int d = 0; d < DIM; d++) out[d] = (float)(mix[d] / sum);
}

// Takes one token from `x` to `y`, and writes its row of `qkv`, whose earlier rows are filled.
static inline void layer_on_cpu(const float *weights, const float *x, float *y, float *qkv,
                                int position, int width, Mistake mistake) {
    Layout at = layout_for(width);
    float normal[MAX_WIDTH] = {0}, mixed[MAX_WIDTH] = {0}, change[MAX_WIDTH] = {0};
    float hidden[4 * MAX_WIDTH] = {0};

    normalize(weights + at.norm1, x, normal, width);
    linear(weights + at.qkv, normal, qkv + (size_t)position * 3 * width, 3 * width, width);
    for (int col = 0; col < width; col += DIM)
        attend(qkv + col, mixed + col, position, width, mistake);
    linear(weights + at.merge, mixed, change, width, width);
    for (int i = 0; i < width; i++) y[i] = x[i] + change[i];
    if (mistake == HALF_A_BLOCK) return;

    normalize(weights + at.norm2, y, normal, width);
    linear(weights + at.up, normal, hidden, 4 * width, width);
    const float *bias = weights + at.down - 4 * (size_t)width;
    for (int i = 0; i < 4 * width && mistake != NO_GELU; i++)
        hidden[i] =
            mistake == BIAS_AFTER_GELU ? gelu(hidden[i] - bias[i]) + bias[i] : gelu(hidden[i]);
    linear(weights + at.down, hidden, change, width, 4 * width);
    for (int i = 0; i < width; i++) y[i] = mistake == NOT_ADDED ? change[i] : y[i] + change[i];
}
