// A host buffer that is too small for a copy wrecks the heap and crashes much later, far from the
// mistake. glibc keeps each block's size in the word before it, which lets us catch that in time.
#include "os/malloc_blocks.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "os/mapping.h"

enum { WORD = sizeof(size_t), BLOCK_HEADER = 2 * WORD, SIZE_FLAGS = 7 };
enum { PREVIOUS_IN_USE = 1, OWN_MAPPING = 2 };

__attribute__((no_sanitize_address)) static uint64_t word_at(uint64_t address) {
    return *(const volatile size_t *)as_pointer(address);
}

uint64_t host_pointer_at(uint64_t address) {
    return address % WORD == 0 && os_is_mapped(address) ? word_at(address) : 0;
}

// The word might be the program's data. It is a size only if the chain of sizes that starts with
// it leads exactly to the end of the heap.
static bool leads_to_end_of_heap(uint64_t header) {
    uint64_t heap_end = (uintptr_t)sbrk(0);
    if (header >= heap_end || heap_end - header > UINT32_MAX) return false;
    for (uint64_t page = 0; header < heap_end;) {
        if (header / 4096 != page && !os_is_mapped(header)) return false;
        page = header / 4096;
        uint64_t size = word_at(header + WORD) & ~(uint64_t)SIZE_FLAGS;
        if (size < (uint64_t)2 * BLOCK_HEADER || size % BLOCK_HEADER || size > heap_end - header)
            return false;
        header += size;
    }
    return true;
}

// The word before `address`, if that could be the start of a block from malloc; else 0.
static uint64_t size_word_before(uint64_t address) {
    bool starts_page = address % os_page_size() == 0;
    if (address % BLOCK_HEADER || (starts_page && !os_is_mapped(address - WORD))) return 0;
    return word_at(address - WORD);
}

size_t size_of_mapped_malloc_block(uint64_t address) {
    uint64_t page_size = os_page_size();
    if (address % page_size != BLOCK_HEADER) return 0;
    uint64_t word = size_word_before(address);
    bool is_one =
        word > page_size && word % page_size == OWN_MAPPING && !word_at(address - BLOCK_HEADER);
    return is_one ? word - OWN_MAPPING - BLOCK_HEADER : 0;
}

bool overruns_malloc_block(uint64_t address, size_t size, size_t *block_size) {
    *block_size = size_of_mapped_malloc_block(address);
    if (*block_size) return size > *block_size;
    uint64_t whole = size_word_before(address) & ~(uint64_t)SIZE_FLAGS;
    if (whole < (uint64_t)2 * BLOCK_HEADER) return false;
    *block_size = whole - WORD;
    return size > *block_size && leads_to_end_of_heap(address - BLOCK_HEADER);
}

static uint64_t whole_size(uint64_t address) {
    return os_is_readable(address - WORD) ? size_word_before(address) & ~(uint64_t)SIZE_FLAGS : 0;
}

size_t size_of_malloc_block(uint64_t address) {
    size_t size;
    return os_is_readable(address) && overruns_malloc_block(address, SIZE_MAX, &size) ? size : 0;
}

// A small block that is freed goes to a cache, with one number as its second word.
static uint64_t mark_of_cached_blocks(void) {
    size_t *block = alloc_resize(NULL, 2, WORD);
    volatile uintptr_t address = (uintptr_t)block;
    ((volatile size_t *)block)[1] = 0;
    free(block);
    return word_at(address + WORD); // NOLINT(clang-analyzer-unix.Malloc)
}

bool malloc_block_is_freed(uint64_t address, size_t size) {
    if (!os_is_mapped(address)) return true;
    if (!os_is_readable(address) || size_of_mapped_malloc_block(address)) return false;
    if (whole_size(address) < size) return true;
    uint64_t next = address + whole_size(address), second = word_at(address + WORD);
    if (next >= (uintptr_t)sbrk(0) || (second && second == mark_of_cached_blocks())) return true;
    return os_is_readable(next - WORD) && !(word_at(next - WORD) & PREVIOUS_IN_USE);
}

static bool has_rows(uint64_t table, size_t rows, size_t stride) {
    uint64_t size = whole_size(host_pointer_at(table));
    for (size_t i = 1; size && i < rows; i++) {
        size_t other = whole_size(host_pointer_at(table + i * stride));
        // malloc gives out a free block whole if what would be left is too small to use.
        if (!other || MAX(other, size) - MIN(other, size) > 2 * (size_t)WORD) return false;
    }
    return size > 0;
}

bool is_table_of_rows(uint64_t table, size_t rows) {
    enum { VECTOR = 3 * WORD }; // a std::vector starts with its pointer
    return has_rows(table, rows, WORD) || has_rows(table, rows, VECTOR);
}

static bool find_table(uint64_t start, uint64_t end, uint64_t first_row, size_t rows) {
    for (uint64_t page = start & -os_page_size(); page < end; page += os_page_size()) {
        if (!os_is_readable(page)) continue;
        for (uint64_t at = page; at < page + os_page_size(); at += WORD) {
            if (word_at(at) == first_row && is_table_of_rows(at, rows)) return true;
        }
    }
    return false;
}

// The table is sought on the stack and in the heap nearby.
bool is_first_of_rows(uint64_t address, size_t rows) {
    enum { REACH = 1 << 20 };
    uint64_t stack = (uintptr_t)__builtin_frame_address(0), heap_end = (uintptr_t)sbrk(0);
    if (find_table(stack, stack + REACH, address, rows)) return true;
    return address < heap_end &&
           find_table(address - MIN(address, REACH), MIN(address + REACH, heap_end), address, rows);
}
