// A card is what harness/bench/card measured on one GPU: all the constants of the time model.
// In its file each line has a name, a tab and a value. The name is the field's, with spaces.
#ifndef MODEL_CARD_H
#define MODEL_CARD_H

#include "model/analysis.h"
#include "model/device.h"

// A latency is the nanoseconds that one warp waits. The other times are nanoseconds for each, when
// the whole GPU does nothing else; those of the link are for one multiprocessor alone.
// clang-format off
#define CARD_NUMBERS(X)                                                                            \
    X(architecture) X(multiprocessors) X(resident_threads) X(resident_blocks) X(shared_bytes)      \
    X(reserved_shared_bytes) X(l1_bytes) X(l2_bytes)                                               \
    X(wavefront) X(shared_latency) X(l1_line) X(l1_latency) X(texture_request)                     \
    X(constant_pass) X(constant_miss)                                                              \
    X(link_read_byte) X(link_write_byte) X(link_load)                                              \
    X(l2_read_byte) X(l2_write_byte) X(l2_load) X(l2_store) X(l2_partial_sector) X(l2_latency)     \
    X(dram_read_byte) X(dram_copy_byte) X(dram_lone_load) X(dram_lone_store) X(dram_latency)       \
    X(dram_latency_among_stores) X(dram_latency_scattered)                                         \
    X(atomic) X(atomic_swap) X(atomic_in_turn) X(float_atomic_in_turn) X(atomic_latency)           \
    X(shared_float_atomic) X(shared_float_atomic_retry) X(shared_long_atomic_retry)                \
    X(tensor_fma) X(tensor_latency) X(ldmatrix_wavefront) X(loop_latency)                          \
    X(block) X(block_latency) X(launch) X(launch_and_wait) X(launch_in_a_graph)                    \
    X(small_upload) X(small_download) X(small_pinned_copy) X(small_memset) X(device_allocation)    \
    X(pinning) X(pinning_byte) X(pageable_upload_byte) X(pageable_download_byte) X(pinned_byte)    \
    X(mapped_byte) X(bus_latency)
// These have two lines each: "NAME" and "NAME latency".
#define CARD_INSTRUCTIONS(X)                                                                       \
    X(float_arithmetic) X(half_arithmetic) X(double_arithmetic) X(integer) X(multiply) X(special)  \
    X(double_conversion) X(float_division) X(float_root) X(double_division) X(double_root)         \
    X(integer_division) X(repeated_division) X(long_division) X(shuffle) X(barrier)
// clang-format on

typedef struct {
    double ns, latency;
} InstructionCost;

#define CARD_NUMBER(name) double name;
#define CARD_INSTRUCTION(name) InstructionCost name;
typedef struct {
    const char *name; // "H100"
    CARD_NUMBERS(CARD_NUMBER)
    CARD_INSTRUCTIONS(CARD_INSTRUCTION)
} Card;

// Returns NULL, or what is wrong with the text.
const char *card_parse(Card *card, const char *text);
// The one in the file that WARPWISE_CARD names, or else the H100's.
const Card *modelled_card(void);
const Card *shipped_card(void);

Residency card_residency(const Card *card, BlockNeeds block);
Peaks card_peaks(const Card *card);

#endif
