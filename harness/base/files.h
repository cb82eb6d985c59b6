// Whole files and folders. A function that fails returns false or NULL and leaves errno set.
// Returned strings are the caller's to free.
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include "base/alloc.h"
#include "base/text.h"

typedef LIST(char *) Strings; // owns its strings
void strings_free(Strings *strings);

bool is_file(const char *path);
bool is_folder(const char *path);
bool path_exists(const char *path); // as either

bool file_append_to(Text *text, const char *path); // keeps zero bytes
char *file_read(const char *path);

// Readers see the old contents or the new, never a part: not after a crash, nor on a full disk.
bool file_write(const char *path, const char *bytes, size_t length);
bool file_write_string(const char *path, const char *string);
bool write_all(int descriptor, const void *bytes, size_t length);

bool make_folders(const char *path);   // with its parents; true if it was there already
bool remove_tree(const char *path);    // follows no link; true if it was not there
Strings list_folder(const char *path); // names in byte order, without those that start with '.'

const char *path_name(const char *path); // "a/b.cu" gives "b.cu", in place
char *path_folder(const char *path);     // "a/b.cu" gives "a", and "b.cu" gives "."

// Waits for an exclusive lock, creating the file. Closing the descriptor releases it.
int file_lock(const char *path);

#endif
