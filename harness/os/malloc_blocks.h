// The little that can be found out about ordinary host memory, to explain a bad argument.
#ifndef OS_MALLOC_BLOCKS_H
#define OS_MALLOC_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The pointer that is stored at `address`, or 0 if none can be.
uint64_t host_pointer_at(uint64_t address);

// A large block from malloc has its pages to itself. Its size, if one starts at `address`; else 0.
size_t size_of_mapped_malloc_block(uint64_t address);
// Whether `size` bytes are certainly more than the block from malloc that starts at `address`.
// If so, sets the block's size, as malloc rounded it.
bool overruns_malloc_block(uint64_t address, size_t size, size_t *block_size);
// The size of the block from malloc that certainly starts at `address`, or 0.
size_t size_of_malloc_block(uint64_t address);
// Of a block that had at least `size` bytes, whether they have certainly been freed since.
bool malloc_block_is_freed(uint64_t address, size_t size);
// Whether this starts with that many pointers to blocks of one size.
bool is_table_of_rows(uint64_t table, size_t rows);
// Whether the program has an array of that many pointers to blocks of one size, this one first.
bool is_first_of_rows(uint64_t address, size_t rows);

#endif
