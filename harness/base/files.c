#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

void strings_free(Strings *strings) {
    for (size_t i = 0; i < strings->count; i++) free(strings->items[i]);
    free((void *)strings->items);
    *strings = (Strings){0};
}

bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_exists(const char *path) {
    return is_file(path) || is_folder(path);
}

bool file_append_to(Text *text, const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    char chunk[16384];
    ssize_t length;
    while ((length = read(descriptor, chunk, sizeof chunk)) > 0)
        text_append(text, chunk, (size_t)length);
    close(descriptor);
    return length == 0;
}

char *file_read(const char *path) {
    Text text = {0};
    if (file_append_to(&text, path)) return text_take(&text);
    text_free(&text);
    return NULL;
}

bool write_all(int descriptor, const void *bytes, size_t length) {
    for (const char *next = bytes; length;) {
        ssize_t written = write(descriptor, next, length);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return false;
        next += written;
        length -= (size_t)written;
    }
    return true;
}

static bool write_in_place(const char *path, const char *bytes, size_t length, int flags) {
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
    if (descriptor < 0) return false;
    bool written = write_all(descriptor, bytes, length);
    return close(descriptor) == 0 && written;
}

bool file_write(const char *path, const char *bytes, size_t length) {
    struct stat status;
    // Renaming would replace a device, a pipe or a link such as /dev/stdout.
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || starts_with(path, "/dev/std")))
        return write_in_place(path, bytes, length, O_APPEND);
    char *draft = format_string("%s.%d.tmp", path, (int)getpid());
    bool done = write_in_place(draft, bytes, length, O_CREAT | O_TRUNC) && rename(draft, path) == 0;
    int cause = errno;
    if (!done) unlink(draft);
    free(draft);
    errno = cause;
    return done;
}

bool file_write_string(const char *path, const char *string) {
    return file_write(path, string, strlen(string));
}

bool make_folders(const char *path) {
    if (is_folder(path)) return true;
    char *partial = copy_string(path);
    for (char *slash = strchr(partial, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(partial, 0777);
        *slash = '/';
    }
    free(partial);
    return mkdir(path, 0777) == 0 || (errno == EEXIST && is_folder(path));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

bool remove_tree(const char *path) {
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

Strings list_folder(const char *path) {
    Strings names = {0};
    DIR *folder = opendir(path);
    if (!folder) return names;
    for (struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (entry->d_name[0] != '.') LIST_PUSH(names, copy_string(entry->d_name));
    closedir(folder);
    if (names.count) qsort((void *)names.items, names.count, sizeof *names.items, compare_names);
    return names;
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash) return copy_string(".");
    return copy_chars(path, slash == path ? 1 : (size_t)(slash - path));
}

int file_lock(const char *path) {
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    // Some network file systems have no locks. Writes are still whole there, so carry on.
    if (descriptor >= 0)
        while (flock(descriptor, LOCK_EX) != 0 && errno == EINTR) continue;
    return descriptor;
}
