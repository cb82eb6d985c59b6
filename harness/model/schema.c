#include "model/schema.h"

#include <stdlib.h>
#include <string.h>

#include "base/intern.h"

typedef LIST(char) AnyList;

static char *item_at(const Schema *schema, const void *value, size_t index) {
    const char *items = schema->form == FORM_ARRAY ? value : ((const AnyList *)value)->items;
    return (char *)items + index * schema->item->size;
}

static size_t item_count(const Schema *schema, const void *value) {
    return schema->form == FORM_ARRAY ? schema->count : ((const AnyList *)value)->count;
}

static bool is_empty(const Schema *schema, const void *value) {
    if (schema->form == FORM_TEXT) return !((const Text *)value)->length;
    if (schema->form == FORM_LIST || schema->form == FORM_MAP) return !item_count(schema, value);
    if (schema == &optional_number_schema) return !((const OptionalNumber *)value)->given;
    bool empty = true;
    for (size_t i = 0; schema->form == FORM_STRUCT && i < schema->count; i++)
        empty &= is_empty(schema->fields[i].schema, (const char *)value + schema->fields[i].offset);
    for (size_t i = 0; schema->form != FORM_STRUCT && i < schema->size; i++)
        empty &= !((const char *)value)[i];
    return empty;
}

static void write_field(Json *object, const SchemaField *field, const char *record) {
    if (field->only_if && !field->only_if(record)) return;
    bool empty = field->presence != REQUIRED && is_empty(field->schema, record + field->offset);
    if (empty && field->presence == OMIT_IF_EMPTY) return;
    Json *json = empty ? json_null() : schema_to_json(field->schema, record + field->offset);
    if (field->key)
        json_set(object, field->key, json);
    else
        json_merge(object, json);
}

Json *schema_to_json(const Schema *schema, const void *value) {
    switch (schema->form) {
    case FORM_SCALAR: return schema->write(value);
    case FORM_ENUM: return json_string(schema->names[*(const int *)value]);
    case FORM_TEXT: return json_string(text_string(value));
    case FORM_POINTER:
        value = *(void *const *)value;
        return value ? schema_to_json(schema->item, value) : json_null();
    case FORM_STRUCT: {
        Json *object = json_object();
        for (size_t i = 0; i < schema->count; i++) write_field(object, &schema->fields[i], value);
        return object;
    }
    default: {
        Json *all = schema->form == FORM_MAP ? json_object() : json_array();
        for (size_t i = 0; i < item_count(schema, value); i++) {
            const void *item = item_at(schema, value, i);
            Json *json = json_push(all, schema_to_json(schema->item, item));
            if (schema->form == FORM_MAP) json->key = copy_string(*(const char *const *)item);
        }
        return all;
    }
    }
}

static void read_value(const Schema *schema, void *value, const Json *json);

static void read_fields(const Schema *schema, char *record, const Json *object) {
    for (const SchemaField *field = schema->fields; field < schema->fields + schema->count;
         field++) {
        if (field->only_if && !field->only_if(record)) continue;
        void *member = record + field->offset;
        read_value(field->schema, member, field->key ? json_get(object, field->key) : object);
        if (field->schema == &string_schema && field->presence == REQUIRED &&
            !*(const char **)member)
            *(const char **)member = "";
    }
}

static void read_list(const Schema *schema, AnyList *list, const Json *json) {
    if (!json || !json->first ||
        json->type != (schema->form == FORM_MAP ? JSON_OBJECT : JSON_ARRAY))
        return;
    list->capacity = MIN(json_length(json), schema->count);
    list->items = alloc_zeroed(list->capacity, schema->item->size);
    for (json = json->first; list->count < list->capacity; json = json->next) {
        void *item = item_at(schema, list, list->count++);
        read_value(schema->item, item, json);
        if (schema->form == FORM_MAP) *(const char **)item = interned(json->key);
        if (schema->item == &string_schema && !json->string) *(const char **)item = "";
    }
}

static void read_value(const Schema *schema, void *value, const Json *json) {
    const char *string = json ? json->string : NULL;
    switch (schema->form) {
    case FORM_SCALAR:
        if (schema->read) schema->read(value, json);
        break;
    case FORM_ENUM:
        for (size_t i = 0; string && i < schema->count; i++)
            if (same_string(schema->names[i], string)) *(int *)value = (int)i;
        break;
    case FORM_TEXT:
        if (string) text_append(value, string, strlen(string));
        break;
    case FORM_STRUCT: read_fields(schema, value, json); break;
    case FORM_POINTER:
        if (!json || json->type != JSON_OBJECT) break;
        *(void **)value = alloc_zeroed(1, schema->item->size);
        read_value(schema->item, *(void **)value, json);
        break;
    case FORM_ARRAY:
        for (size_t i = 0; i < schema->count; i++)
            read_value(schema->item, item_at(schema, value, i), json_at(json, i));
        break;
    default: read_list(schema, value, json);
    }
}

void schema_from_json(const Schema *schema, void *value, const Json *json) {
    read_value(schema, memset(value, 0, schema->size), json);
}

static void copy_value(const Schema *schema, void *to, const void *from);

static void copy_list(const Schema *schema, AnyList *to, const AnyList *from) {
    if (!from->count) return;
    to->count = to->capacity = from->count;
    to->items = alloc_zeroed(to->count, schema->item->size);
    for (size_t i = 0; i < to->count; i++) {
        char *item = item_at(schema, to, i), *original = item_at(schema, from, i);
        if (schema->form == FORM_MAP) copy_value(&string_schema, item, original);
        copy_value(schema->item, item, original);
    }
}

static void copy_value(const Schema *schema, void *to, const void *from) {
    switch (schema->form) {
    case FORM_SCALAR:
    case FORM_ENUM:
        memcpy(to, from, schema->size);
        if (schema == &string_schema) *(const char **)to = interned(*(const char *const *)from);
        break;
    case FORM_TEXT:
        if (((const Text *)from)->length) text_add(to, "%s", text_string(from));
        break;
    case FORM_STRUCT:
        for (const SchemaField *field = schema->fields; field < schema->fields + schema->count;
             field++)
            copy_value(field->schema, (char *)to + field->offset,
                       (const char *)from + field->offset);
        break;
    case FORM_POINTER:
        if (!*(void *const *)from) break;
        *(void **)to = alloc_zeroed(1, schema->item->size);
        copy_value(schema->item, *(void **)to, *(void *const *)from);
        break;
    case FORM_ARRAY:
        for (size_t i = 0; i < schema->count; i++)
            copy_value(schema->item, item_at(schema, to, i), item_at(schema, from, i));
        break;
    default: copy_list(schema, to, from);
    }
}

void schema_copy(const Schema *schema, void *to, const void *from) {
    copy_value(schema, memset(to, 0, schema->size), from);
}

void schema_free(const Schema *schema, void *value) {
    if (schema->form == FORM_TEXT) text_free(value);
    for (size_t i = 0; schema->form == FORM_STRUCT && i < schema->count; i++)
        schema_free(schema->fields[i].schema, (char *)value + schema->fields[i].offset);
    if (schema->form == FORM_POINTER && *(void **)value) {
        schema_free(schema->item, *(void **)value);
        free(*(void **)value);
    }
    for (size_t i = 0; schema->form >= FORM_ARRAY && i < item_count(schema, value); i++)
        schema_free(schema->item, item_at(schema, value, i));
    if (schema->form >= FORM_LIST) free(((AnyList *)value)->items);
    if (schema->form != FORM_STRUCT) memset(value, 0, schema->size);
}

void schema_each_file(const Schema *schema, void *value,
                      void (*visit)(const char **file, void *context), void *context) {
    for (size_t i = 0; schema->form == FORM_STRUCT && i < schema->count; i++) {
        void *member = (char *)value + schema->fields[i].offset;
        if (same_string(schema->fields[i].key, "file") && *(const char **)member)
            visit(member, context);
        schema_each_file(schema->fields[i].schema, member, visit, context);
    }
    if (schema->form == FORM_POINTER && *(void **)value)
        schema_each_file(schema->item, *(void **)value, visit, context);
    for (size_t i = 0; schema->form >= FORM_ARRAY && i < item_count(schema, value); i++)
        schema_each_file(schema->item, item_at(schema, value, i), visit, context);
}

char *schema_print(const Schema *schema, const void *value) {
    Text text = {0};
    Json *json = schema_to_json(schema, value);
    json_write(&text, json);
    json_free(json);
    return text_take(&text);
}

bool schema_parse(const Schema *schema, void *value, const char *text) {
    Json *json = text ? json_parse(text) : NULL;
    bool parsed = json != NULL;
    schema_from_json(schema, value, json);
    json_free(json);
    return parsed;
}
