// JSON values to text and back.
#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/utf8.h"

enum { MAX_DEPTH = 64, MOST_DIGITS = 10 };

// The simulator lives inside the learner's program, whose locale may write 0.5 as 0,5.
static locale_t use_c_locale(void) {
    static locale_t c_locale;
    if (!c_locale) c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return uselocale(c_locale);
}

// How many characters at its start are ASCII, and need no escape.
static int plain_length(const char *string) {
    const char *end = string;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\') end++;
    return (int)(end - string);
}

static void write_string(Text *out, const char *string) {
    text_append(out, "\"", 1);
    while (*string) {
        uint32_t character = ' ';
        int length = plain_length(string);
        if (!length) length = utf8_decode(string, &character);
        if (!length)
            utf8_add(out, REPLACEMENT_CHARACTER);
        else if (character == '"' || character == '\\')
            text_add(out, "\\%c", *string);
        else if (character == '\n')
            text_append(out, "\\n", 2);
        else if (character < ' ' || (character >= 0x7F && character < 0xA0))
            text_add(out, "\\u%04x", character);
        else
            text_append(out, string, (size_t)length);
        string += length ? length : 1;
    }
    text_append(out, "\"", 1);
}

// Most numbers are counts, and a result may have a million. printf and strtod are slow at those.
static void write_count(Text *out, uint32_t count) {
    char digits[MOST_DIGITS], *end = digits + sizeof digits, *first = end;
    do *--first = (char)('0' + count % 10);
    while (count /= 10);
    text_append(out, first, (size_t)(end - first));
}

static void write_number(Text *out, double number) {
    char digits[32] = "null";
    if (!signbit(number) && number <= UINT32_MAX && number == (uint32_t)number) {
        write_count(out, (uint32_t)number);
        return;
    }
    if (isfinite(number)) {
        snprintf(digits, sizeof digits, "%.15g", number);
        if (strtod(digits, NULL) != number) snprintf(digits, sizeof digits, "%.17g", number);
    }
    text_append(out, digits, strlen(digits));
}

static void write_value(Text *out, const Json *value) {
    switch (value ? value->type : JSON_NULL) {
    case JSON_NULL: text_add(out, "null"); return;
    case JSON_BOOL: text_add(out, value->number != 0 ? "true" : "false"); return;
    case JSON_NUMBER: write_number(out, value->number); return;
    case JSON_STRING: write_string(out, value->string); return;
    case JSON_ARRAY:
    case JSON_OBJECT: break;
    }
    bool is_object = value->type == JSON_OBJECT;
    text_append(out, is_object ? "{" : "[", 1);
    JSON_EACH(item, value) {
        if (is_object) {
            write_string(out, item->key);
            text_append(out, ": ", 2);
        }
        write_value(out, item);
        if (item->next) text_append(out, ", ", 2);
    }
    text_append(out, is_object ? "}" : "]", 1);
}

void json_write(Text *out, const Json *value) {
    locale_t previous = use_c_locale();
    write_value(out, value);
    uselocale(previous);
}

static bool accept(const char **at, const char *word) {
    while (**at == ' ' || **at == '\t' || **at == '\r' || **at == '\n') ++*at;
    if (**at != *word || (word[1] && !starts_with(*at, word))) return false;
    *at += word[1] ? strlen(word) : 1;
    return true;
}

static bool parse_code_unit(const char **at, uint32_t *unit) {
    char digits[5] = {0};
    if (!starts_with(*at, "\\u")) return false;
    for (int i = 0; i < 4; i++) {
        digits[i] = (*at)[2 + i];
        if (!isxdigit((unsigned char)digits[i])) return false;
    }
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    *at += 6;
    return true;
}

static bool parse_escape(const char **at, Text *out) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    uint32_t character, low;
    if (parse_code_unit(at, &character)) {
        const char *after = *at;
        if (character >> 10 == 0x36 && parse_code_unit(&after, &low) && low >> 10 == 0x37) {
            character = 0x10000 + ((character & 0x3FF) << 10 | (low & 0x3FF));
            *at = after;
        }
        utf8_add(out, character ? character : REPLACEMENT_CHARACTER);
        return true;
    }
    const char *letter = (*at)[1] ? strchr(letters, (*at)[1]) : NULL;
    if (!letter) return false;
    text_append(out, &meanings[letter - letters], 1);
    *at += 2;
    return true;
}

static char *parse_string(const char **at) {
    if (!accept(at, "\"")) return NULL;
    Text string = {0};
    do {
        size_t plain = strcspn(*at, "\"\\");
        text_append(&string, *at, plain);
        *at += plain;
    } while (**at == '\\' && parse_escape(at, &string));
    if (accept(at, "\"")) return text_take(&string);
    text_free(&string);
    return NULL;
}

static Json *parse_value(const char **at, int depth);

static Json *parse_items(const char **at, Json *container, const char *close, int depth) {
    if (accept(at, close)) return container;
    bool is_object = container->type == JSON_OBJECT;
    while (depth < MAX_DEPTH) {
        char *key = is_object ? parse_string(at) : NULL;
        Json *item = !is_object || (key && accept(at, ":")) ? parse_value(at, depth + 1) : NULL;
        if (!item) {
            free(key);
            break;
        }
        json_push(container, item)->key = key;
        if (accept(at, close)) return container;
        if (!accept(at, ",")) break;
    }
    json_free(container);
    return NULL;
}

static Json *parse_count(const char **at) {
    const char *end = *at;
    double count = 0;
    for (; *end >= '0' && *end <= '9' && end < *at + MOST_DIGITS; end++)
        count = 10 * count + (*end - '0');
    if (end == *at || (*end != ',' && *end != '}' && *end != ']')) return NULL;
    *at = end;
    return json_number(count);
}

static Json *parse_value(const char **at, int depth) {
    if (accept(at, "null")) return json_null();
    if (accept(at, "true")) return json_bool(true);
    if (accept(at, "false")) return json_bool(false);
    if (accept(at, "[")) return parse_items(at, json_array(), "]", depth);
    if (accept(at, "{")) return parse_items(at, json_object(), "}", depth);
    if (**at == '"') {
        char *string = parse_string(at);
        Json *value = string ? json_string(string) : NULL;
        free(string);
        return value;
    }
    Json *count = parse_count(at);
    if (count) return count;
    char *end;
    double number = strtod(*at, &end);
    if (end == *at || end > *at + strspn(*at, "+-.0123456789eE")) return NULL;
    *at = end;
    return json_number(number);
}

Json *json_parse(const char *text) {
    locale_t previous = use_c_locale();
    Json *value = parse_value(&text, 0);
    uselocale(previous);
    if (!text[strspn(text, " \t\r\n")]) return value;
    json_free(value);
    return NULL;
}
