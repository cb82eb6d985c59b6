// Device memory is an address that the host cannot touch, paired with a backing store that only the
// simulator knows. The addresses come, in rising order, from a part of the address space that Linux
// does not hand out, so they cost nothing to reserve and host code faults on them. Pinned and
// managed memory is mapped at its address, since the host may use it too.
#include "sim/memory/allocation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "os/mapping.h"
#include "sim/memory/written.h"

#define FIRST_ADDRESS UINT64_C(0x200000000000)
#define LAST_ADDRESS UINT64_C(0x400000000000)

enum { KIB = 1024, MIB = KIB * KIB, HUGE_PAGE = 2 * MIB, SLACK = 64 };

typedef struct {
    Allocation allocation; // first, so that an Allocation is also its Record
    uint8_t *store;
    size_t full_size; // before any narrowing
} Record;

typedef struct {
    uint64_t start; // of the empty space before the allocation
    Allocation *allocation;
} Territory;

MemoryPool device_memory = {.capacity = (size_t)4096 * MIB};
MemoryPool device_heap = {.capacity = (size_t)8 * MIB};
bool memory_is_sparse, unset_values_are_ignored;

static LIST(Territory) territories;
static LIST(Allocation *) everything, registered, variables;
static uint64_t next_address = FIRST_ADDRESS;
static size_t live[MEMORY_REGISTERED + 1];

Allocation *allocation_holding(uint64_t address, size_t size) {
    Allocation *allocation = allocation_near(address);
    bool holds = allocation && allocation_holds(allocation, address, size);
    return holds && !allocation->freed ? allocation : NULL;
}

bool is_variable(const Allocation *allocation) {
    return allocation->name && allocation->kind != MEMORY_DEVICE &&
           allocation->kind != MEMORY_PINNED;
}

bool host_can_touch(const Allocation *allocation) {
    return allocation->kind >= MEMORY_MANAGED;
}

bool is_simulated_address(uint64_t address) {
    return address >= FIRST_ADDRESS && address < LAST_ADDRESS;
}

bool allocation_holds(const Allocation *allocation, uint64_t address, size_t size) {
    uint64_t offset = address - allocation->address;
    return offset <= allocation->size && size <= allocation->size - offset;
}

static MemoryPool *pool_of(MemoryKind kind) {
    if (kind == MEMORY_HEAP) return &device_heap;
    return kind == MEMORY_PINNED || kind == MEMORY_REGISTERED ? NULL : &device_memory;
}

static size_t charge_for(MemoryKind kind, size_t size) {
    return kind == MEMORY_HEAP ? round_up(MAX(size, 1), 16) : size;
}

// `address` is 0 for anywhere.
static uint8_t *map_zeroed(uint64_t address, size_t size) {
    void *store = os_map_lazily(address, size);
    if (store && address && store != as_pointer(address)) {
        os_unmap(store, size);
        return NULL;
    }
    if (store && size >= HUGE_PAGE && !memory_is_sparse) os_prefer_huge_pages(store, size);
    return store;
}

static bool is_mapped(const Record *record) {
    return host_can_touch(&record->allocation) || record->full_size >= HUGE_PAGE;
}

// The slack lets a vector load that starts in bounds run over the end.
static uint8_t *make_store(const Record *record) {
    size_t size = record->full_size + SLACK;
    if (!is_mapped(record)) return calloc(size, 1);
    return map_zeroed(host_can_touch(&record->allocation) ? record->allocation.base : 0, size);
}

static void release_store(Record *record) {
    if (is_mapped(record))
        os_unmap(record->store, record->full_size + SLACK);
    else
        free(record->store);
}

// The first allocations get 8 GiB on each side, beyond the reach of any int index into floats.
// Later ones get less, so that the addresses never run out.
static size_t margin_for_next(void) {
    size_t margin = ((size_t)8192 * MIB) / (1 + territories.count / 256);
    return round_up(margin, margin > HUGE_PAGE ? HUGE_PAGE : 64 * KIB);
}

static Record *new_record(MemoryKind kind, uint64_t address, size_t size, SourceLine origin) {
    Record *record = alloc_zeroed(1, sizeof *record);
    record->full_size = size;
    record->allocation = (Allocation){
        .address = address, .base = address, .size = size, .kind = kind, .allocated_at = origin};
    return record;
}

static Allocation *admit(Record *record) {
    Allocation *allocation = &record->allocation;
    MemoryPool *pool = pool_of(allocation->kind);
    if (pool) pool->used += charge_for(allocation->kind, allocation->size);
    allocation->bytes = record->store;
    live[allocation->kind]++;
    if (!allocation->freed) LIST_PUSH(everything, allocation);
    return allocation;
}

Allocation *allocation_create(MemoryKind kind, size_t size, const char *name, SourceLine origin) {
    const MemoryPool *pool = pool_of(kind);
    size_t margin = margin_for_next();
    if (size > (size_t)64 * KIB * MIB || next_address + 2 * margin + size > LAST_ADDRESS)
        return NULL;
    if (pool && pool->used + charge_for(kind, size) > pool->capacity) return NULL;

    Record *record = new_record(kind, next_address + margin, size, origin);
    record->store = make_store(record);
    if (!record->store) {
        free(record);
        return NULL;
    }
    Allocation *allocation = admit(record);
    if (name) allocation_name(allocation, name);
    allocation->excused = name != NULL;
    if (!name && !host_can_touch(allocation) && !unset_values_are_ignored)
        allocation->written = written_create(size);
    LIST_PUSH(territories, (Territory){next_address, allocation});
    next_address += 2 * margin + round_up(size, size > HUGE_PAGE ? HUGE_PAGE : 64 * KIB);
    return allocation;
}

Allocation *allocation_register(void *memory, size_t size, SourceLine origin) {
    Record *record = new_record(MEMORY_REGISTERED, (uintptr_t)memory, size, origin);
    record->store = memory;
    LIST_PUSH(registered, &record->allocation);
    return admit(record);
}

static void unregister(const Allocation *allocation) {
    size_t i = 0;
    while (registered.items[i] != allocation) i++;
    registered.items[i] = registered.items[--registered.count];
}

void allocation_free(Allocation *allocation, SourceLine origin) {
    Record *record = (Record *)allocation;
    if (allocation->kind == MEMORY_REGISTERED)
        unregister(allocation);
    else
        release_store(record);
    MemoryPool *pool = pool_of(allocation->kind);
    if (pool) pool->used -= charge_for(allocation->kind, record->full_size);
    live[allocation->kind]--;
    free(allocation->written);
    allocation->bytes = allocation->written = record->store = NULL;
    allocation->freed = true;
    allocation->freed_at = origin;
}

bool allocation_revive(Allocation *allocation) {
    Record *record = (Record *)allocation;
    if (device_memory.used + allocation->size > device_memory.capacity) return false;
    record->store = make_store(record);
    if (!record->store) return false;
    admit(record);
    allocation->written = written_create(allocation->size);
    allocation->freed = false;
    return true;
}

void allocation_narrow(Allocation *allocation, uint64_t address, size_t size) {
    size_t skipped = address - allocation->address;
    if (!skipped && size == allocation->size) return;
    if (allocation->written) {
        uint8_t *written = written_create(size);
        if (any_written(allocation->written, skipped, size))
            written_copy(written, 0, allocation->written, skipped, size);
        free(allocation->written);
        allocation->written = written;
    }
    allocation->bytes += skipped;
    allocation->address = address;
    allocation->size = size;
}

void allocation_assume_written(Allocation *allocation) {
    free(allocation->written);
    allocation->written = NULL;
}

void allocation_name(Allocation *allocation, const char *name) {
    if (!same_string(allocation->name, name)) allocation->name = copy_string(name);
    if (!allocation->counts) allocation->counts = alloc_zeroed(1, sizeof *allocation->counts);
}

Allocation *allocation_registered_within(uint64_t address, size_t size) {
    for (size_t i = 0; i < registered.count; i++) {
        Allocation *allocation = registered.items[i];
        if (address - allocation->address < allocation->size ||
            allocation->address - address < size)
            return allocation;
    }
    return NULL;
}

Allocation *allocation_near(uint64_t address) {
    if (address < FIRST_ADDRESS || address >= next_address)
        return allocation_registered_within(address, 1);
    size_t low = 0;
    for (size_t count = territories.count; count > 1; count -= count / 2) {
        if (territories.items[low + count / 2].start <= address) low += count / 2;
    }
    return territories.items[low].allocation;
}

void variable_set_stand_in(Allocation *variable, uint64_t address) {
    variable->stand_in = address;
    size_t size = MIN(variable->size, STAND_IN_BYTES_KEPT);
    variable->first_of_stand_in = memcpy(alloc_zeroed(size + 1, 1), as_pointer(address), size);
    LIST_PUSH(variables, variable);
}

Allocation *variable_at(size_t index) {
    return index < variables.count ? variables.items[index] : NULL;
}

// The newest comes first: a library that was unloaded may have left the same address behind.
Allocation *variable_behind_host_address(uint64_t address) {
    for (size_t i = variables.count; i--;) {
        if (address - variables.items[i]->stand_in < variables.items[i]->size)
            return variables.items[i];
    }
    return NULL;
}

Allocation *allocation_at(size_t index) {
    return index < everything.count ? everything.items[index] : NULL;
}

size_t live_allocations(MemoryKind kind) {
    return live[kind];
}

static void describe_size(Text *out, const Allocation *allocation) {
    bool typed = allocation->element && allocation->size % allocation->element_bytes == 0;
    int64_t count =
        (int64_t)(typed ? allocation->size / allocation->element_bytes : allocation->size);
    text_add(out, "%s %s%s", grouped(count).chars, typed ? allocation->element : "byte",
             plural(count));
}

void allocation_describe(Text *out, const Allocation *allocation) {
    if (allocation->name) {
        text_add(out, "`%s` (", allocation->name);
        describe_size(out, allocation);
        text_add(out, ")");
        return;
    }
    static const char *const how[] = {
        [MEMORY_DEVICE] = "allocated",
        [MEMORY_VARIABLE] = "declared",
        [MEMORY_CONSTANT] = "declared",
        [MEMORY_HEAP] = "allocated by a kernel",
        [MEMORY_ARRAY] = "of the array allocated",
        [MEMORY_MANAGED] = "of managed memory allocated",
        [MEMORY_PINNED] = "of pinned memory allocated",
        [MEMORY_REGISTERED] = "of host memory registered",
    };
    text_add(out, "the ");
    describe_size(out, allocation);
    text_add(out, " %s", how[allocation->kind]);
    SourceLine at = allocation->allocated_at;
    if (at.file)
        text_add(out, " on line %d", at.line);
    else
        text_add(out, " earlier");
}

Description described(const Allocation *allocation) {
    Text text = {0};
    allocation_describe(&text, allocation);
    Description description;
    snprintf(description.chars, sizeof description.chars, "%s", text_string(&text));
    text_free(&text);
    return description;
}
