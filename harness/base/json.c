// Building and reading JSON values; json_text.c turns them into text and back.
#include "base/json.h"

#include <stdlib.h>

#include "base/alloc.h"

static Json *make(JsonType type, double number) {
    Json *value = alloc_zeroed(1, sizeof *value);
    value->type = type;
    value->number = number;
    return value;
}

Json *json_null(void) {
    return make(JSON_NULL, 0);
}

Json *json_bool(bool value) {
    return make(JSON_BOOL, value);
}

Json *json_number(double value) {
    return make(JSON_NUMBER, value);
}

Json *json_string(const char *value) {
    if (!value) return json_null();
    Json *string = make(JSON_STRING, 0);
    string->string = copy_string(value);
    return string;
}

Json *json_array(void) {
    return make(JSON_ARRAY, 0);
}

Json *json_object(void) {
    return make(JSON_OBJECT, 0);
}

Json *json_copy(const Json *value) {
    if (!value) return json_null();
    Json *copy = make(value->type, value->number);
    if (value->string) copy->string = copy_string(value->string);
    JSON_EACH(item, value) {
        Json *child = json_push(copy, json_copy(item));
        if (item->key) child->key = copy_string(item->key);
    }
    return copy;
}

void json_free(Json *value) {
    if (!value) return;
    for (Json *item = value->first, *next; item; item = next) {
        next = item->next;
        json_free(item);
    }
    free(value->string);
    free(value->key);
    free(value);
}

Json *json_push(Json *array, Json *value) {
    *(array->last ? &array->last->next : &array->first) = value;
    return array->last = value;
}

static Json *put(Json *object, Json *value) {
    for (Json **link = &object->first; *link; link = &(*link)->next) {
        Json *old = *link;
        if (!same_string(old->key, value->key)) continue;
        value->next = old->next;
        *link = value;
        if (object->last == old) object->last = value;
        json_free(old);
        return value;
    }
    return json_push(object, value);
}

Json *json_set(Json *object, const char *key, Json *value) {
    value->key = copy_string(key);
    return put(object, value);
}

void json_merge(Json *object, Json *more) {
    for (Json *item = more->first, *next; item; item = next) {
        next = item->next;
        item->next = NULL;
        put(object, item);
    }
    free(more);
}

Json *json_first(const Json *container) {
    return container ? container->first : NULL;
}

size_t json_length(const Json *container) {
    size_t length = 0;
    JSON_EACH(item, container) length++;
    return length;
}

Json *json_at(const Json *array, size_t index) {
    JSON_EACH(item, array) {
        if (index-- == 0) return item;
    }
    return NULL;
}

Json *json_get(const Json *object, const char *key) {
    JSON_EACH(item, object) {
        if (same_string(item->key, key)) return item;
    }
    return NULL;
}
