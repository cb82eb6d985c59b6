#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

static void reserve(Text *text, size_t extra) {
    if (text->chars && text->length + extra < text->capacity) return;
    text->capacity = 2 * (text->length + extra) + 32;
    text->chars = alloc_resize(text->chars, text->capacity, 1);
}

void text_append(Text *text, const char *chars, size_t length) {
    reserve(text, length);
    if (length) memcpy(text->chars + text->length, chars, length);
    text->length += length;
    text->chars[text->length] = '\0';
}

void text_add_list(Text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0) return;
    reserve(text, (size_t)length);
    vsnprintf(text->chars + text->length, (size_t)length + 1, format, arguments);
    text->length += (size_t)length;
}

void text_add(Text *text, const char *format, ...) {
    TEXT_ADD_ARGUMENTS(text, format);
}

const char *text_string(const Text *text) {
    return text->chars ? text->chars : "";
}

char *text_take(Text *text) {
    char *chars = text->chars ? text->chars : copy_string("");
    *text = (Text){0};
    return chars;
}

void text_free(Text *text) {
    free(text->chars);
    *text = (Text){0};
}

char *format_string(const char *format, ...) {
    Text text = {0};
    TEXT_ADD_ARGUMENTS(&text, format);
    return text_take(&text);
}

bool same_string(const char *a, const char *b) {
    return a && b ? *a == *b && strcmp(a, b) == 0 : a == b;
}

bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && strcmp(string + length - tail, suffix) == 0;
}

Digits grouped(int64_t number) {
    char plain[24];
    int length = snprintf(plain, sizeof plain, "%" PRId64, number);
    Digits digits = {{0}};
    char *next = digits.chars;
    for (int i = 0; i < length; i++) {
        *next++ = plain[i];
        int left = length - 1 - i;
        if (left && left % 3 == 0 && plain[i] != '-') *next++ = ',';
    }
    return digits;
}

const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}
