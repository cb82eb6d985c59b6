/// @file
/// What the simulator counts. A budget in a `check.c` names one of these.
///
/// A *request* is one memory instruction issued by one warp. `*_BYTES` adds up what the active
/// lanes asked for. `*_MIN_*` is the least that the same distinct bytes could have cost.
/// In JSON a counter's key is its name in lower case.
#ifndef WARPWISE_COUNTERS_H
#define WARPWISE_COUNTERS_H

/// The list of counters, as `X(NAME)` for each.
#define WARPWISE_COUNTERS(X)                                                                       \
    /* Global memory. A sector is an aligned 32 bytes, a line an aligned 128. */                   \
    X(GLOBAL_LOAD_REQUESTS)                                                                        \
    X(GLOBAL_LOAD_BYTES)                                                                           \
    X(GLOBAL_LOAD_SECTORS)                                                                         \
    X(GLOBAL_LOAD_MIN_SECTORS)                                                                     \
    X(GLOBAL_LOAD_LINES)                                                                           \
    X(GLOBAL_STORE_REQUESTS)                                                                       \
    X(GLOBAL_STORE_BYTES)                                                                          \
    X(GLOBAL_STORE_SECTORS)                                                                        \
    X(GLOBAL_STORE_MIN_SECTORS)                                                                    \
    X(GLOBAL_STORE_LINES)                                                                          \
    /* Shared memory. A wavefront is one pass over the 32 banks. */                                \
    X(SHARED_LOAD_REQUESTS)                                                                        \
    X(SHARED_LOAD_BYTES)                                                                           \
    X(SHARED_LOAD_WAVEFRONTS)                                                                      \
    X(SHARED_LOAD_MIN_WAVEFRONTS)                                                                  \
    X(SHARED_STORE_REQUESTS)                                                                       \
    X(SHARED_STORE_BYTES)                                                                          \
    X(SHARED_STORE_WAVEFRONTS)                                                                     \
    X(SHARED_STORE_MIN_WAVEFRONTS)                                                                 \
    /* Words that one thread left in shared memory and another took, each once; only in checks. */ \
    /* A store in which all lanes have one value leaves nothing. */                                \
    /* And lanes that took part in a shuffle, a vote or a barrier that counts, if it is used. */   \
    X(SHARED_EXCHANGES)                                                                            \
    X(REGISTER_EXCHANGES)                                                                          \
    /* Those, by warp, to which the lanes brought different values. Only in checks, and only in */ \
    /* a launch's first block or 256 threads: if it is 0, the exchanges were for show. */          \
    X(VARIED_EXCHANGES)                                                                            \
    /* Words that a warp took one after another, with at most 16 lanes taking; only in checks. */  \
    X(NARROW_EXCHANGE_STEPS)                                                                       \
    /* Of shared loads, the ones by ldmatrix, which WMMA uses too. */                              \
    X(LDMATRIX_REQUESTS)                                                                           \
    X(LDMATRIX_BYTES)                                                                              \
    X(LDMATRIX_WAVEFRONTS)                                                                         \
    /* Bytes that cp.async stored, which also count as global loads and shared stores; and */      \
    /* those of them whose warp used the tensor cores between the copy and its wait. */            \
    X(ASYNC_COPY_BYTES)                                                                            \
    X(ASYNC_OVERLAPPED_BYTES)                                                                      \
    /* Bytes that a launch's first thread loaded from global memory and used; and those of them */ \
    /* that it used fewer than 64 multiply-adds later, so that it waited. Only in checks. */       \
    X(WATCHED_LOAD_BYTES)                                                                          \
    X(AWAITED_LOAD_BYTES)                                                                          \
    /* Multiply-adds on the tensor cores; and those made while the warp had a copy pending. */     \
    X(TENSOR_FMAS)                                                                                 \
    X(TENSOR_FMAS_DURING_COPIES)                                                                   \
    /* Atomics: by warp, by lane, and the most lanes of each request that hit one address. */      \
    X(GLOBAL_ATOMIC_REQUESTS)                                                                      \
    X(GLOBAL_ATOMICS)                                                                              \
    X(GLOBAL_ATOMIC_PASSES)                                                                        \
    X(SHARED_ATOMIC_REQUESTS)                                                                      \
    X(SHARED_ATOMICS)                                                                              \
    X(SHARED_ATOMIC_PASSES)                                                                        \
    /* Local memory, loads and stores together, spills aside. */                                   \
    X(LOCAL_REQUESTS)                                                                              \
    X(LOCAL_BYTES)                                                                                 \
    /* `__constant__` variables. A request takes one pass for each distinct address. */            \
    X(CONSTANT_REQUESTS)                                                                           \
    X(CONSTANT_BYTES)                                                                              \
    X(CONSTANT_PASSES)                                                                             \
    /* Textures: by warp, and by lane. */                                                          \
    X(TEXTURE_REQUESTS)                                                                            \
    X(TEXTURE_FETCHES)                                                                             \
    /* Sector bytes that kernels moved over the bus, from and to mapped host memory. */            \
    X(MAPPED_LOAD_BYTES)                                                                           \
    X(MAPPED_STORE_BYTES)                                                                          \
    /* PTX instructions: by warp, by active lane, and by each launch's busiest warp. */            \
    X(WARP_INSTRUCTIONS)                                                                           \
    X(LANE_INSTRUCTIONS)                                                                           \
    X(BUSIEST_WARP_INSTRUCTIONS)                                                                   \
    X(FMAS)               /* floating-point fused multiply-adds, by lane */                        \
    X(SHUFFLES)           /* by warp */                                                            \
    X(VOTES)              /* votes, ballots and matches, by warp */                                \
    X(BARRIERS)           /* block-wide barriers completed, by block */                            \
    X(DIVERGENT_BRANCHES) /* branches that split a warp */                                         \
    /* By pipe and by warp. A division of doubles counts in both of its rows. */                   \
    X(DOUBLE_INSTRUCTIONS) /* arithmetic on doubles, and conversions to and from them */           \
    X(DIVISIONS)           /* exact quotients, remainders and roots; not integers by a constant */ \
    X(SPECIAL_INSTRUCTIONS) /* `__sinf` and its kin, bit counts, and floats to integers */         \
    /* Launches, counted on the host line that made them. */                                       \
    X(LAUNCHES)                                                                                    \
    X(PRINTING_LAUNCHES) /* of kernels that have a printf */                                       \
    X(BLOCKS)                                                                                      \
    X(THREADS)                                                                                     \
    /* Occupancy: how many warps, of 64, one multiprocessor of an H100 could hold at once. */      \
    X(RESIDENT_WARPS)    /* added up over the launches, so divide it by LAUNCHES */                \
    X(REPLAYED_LAUNCHES) /* those of LAUNCHES that a graph made */                                 \
    X(GRAPH_LAUNCHES)    /* calls of cudaGraphLaunch */                                            \
    X(GRAPH_INSTANTIATIONS)                                                                        \
    /* The most that a launch which may be sampled can store in the check's buffers, in bytes. */  \
    X(RESULT_CAPACITY)                                                                             \
    X(LOAD_CAPACITY)  /* the most that a sampled one can load in all */                            \
    X(STORE_CAPACITY) /* and store */                                                              \
    X(BLOCKS_SAMPLED) /* those that ran, of a launch that is sampled */                            \
    /* Of results in host memory, the bytes that no kernel stored; only in checks. */              \
    X(HOST_MADE_BYTES)                                                                             \
    X(MOST_BLOCKS)       /* in any one launch */                                                   \
    X(MOST_SHARED_BYTES) /* for one block, static and dynamic, in any one launch */                \
    /* Shuffles that differ in which lane takes from which, in a first block; only in checks. */   \
    /* A broadcast, in which one lane alone gives, is not counted, nor is one of equal values. */  \
    X(MOST_SHUFFLE_PATTERNS)                                                                       \
    /* Words in `__constant__` variables that differ from the one before; only in checks. */       \
    X(MOST_CONSTANT_VALUES)                                                                        \
    X(MOST_REGISTERS) /* for one thread, as ptxas reports */                                       \
    /* Of a check's buffer: the end of the furthest access, in a launch that may be sampled. */    \
    X(MOST_REACH)                                                                                  \
    X(MOST_STACK_BYTES) /* for one thread: local arrays and spills, as ptxas reports */            \
    /* Copies. An upload goes from host to device, a download the other way. */                    \
    X(UPLOADS)                                                                                     \
    X(UPLOAD_BYTES)                                                                                \
    X(DOWNLOADS)                                                                                   \
    X(DOWNLOAD_BYTES)                                                                              \
    X(DEVICE_COPIES)                                                                               \
    X(DEVICE_COPY_BYTES)                                                                           \
    X(PAGEABLE_UPLOAD_BYTES)                                                                       \
    X(PAGEABLE_DOWNLOAD_BYTES)                                                                     \
    X(PINNED_UPLOAD_BYTES)                                                                         \
    X(PINNED_DOWNLOAD_BYTES)                                                                       \
    X(PITCHED_COPIES) /* 2D and 3D copies, which also count above */                               \
    X(PADDED_COPIES)  /* those of them that keep to the pitch which was allocated */               \
    X(MEMSET_BYTES)                                                                                \
    /* Bytes of uploads and downloads that nothing orders against some kernel, and bytes of */     \
    /* uploads that nothing orders against some download: what a GPU is free to overlap. */        \
    X(OVERLAPPABLE_COPY_BYTES)                                                                     \
    X(DUPLEX_UPLOAD_BYTES)                                                                         \
    /* Other calls of the runtime. */                                                              \
    X(DEVICE_ALLOCATIONS)                                                                          \
    X(DEVICE_ALLOCATION_BYTES)                                                                     \
    X(POOL_ALLOCATIONS) /* those of DEVICE_ALLOCATIONS made in a stream's order */                 \
    X(PITCHED_ALLOCATIONS)                                                                         \
    X(PINNED_ALLOCATIONS) /* registrations too */                                                  \
    X(MANAGED_ALLOCATIONS)                                                                         \
    X(MANAGED_BYTES)                                                                               \
    X(HEAP_ALLOCATIONS) /* malloc inside a kernel */                                               \
    X(DEVICE_QUERIES)   /* properties, attributes, occupancy and free memory */                    \
    X(EVENT_RECORDS)                                                                               \
    X(HOST_WAITS) /* device, stream and event synchronisations */

/// @cond
#define WARPWISE_COUNTER_ENUM(name) name,
/// @endcond

/// One of @ref WARPWISE_COUNTERS. `MOST_*` counters keep a maximum; the others add up.
typedef enum { NO_COUNTER, WARPWISE_COUNTERS(WARPWISE_COUNTER_ENUM) COUNTER_COUNT } Counter;

/// `RESULT_CAPACITY` is at least this if a sample cannot tell it.
#define UNKNOWN_CAPACITY (1ULL << 40)

#endif
