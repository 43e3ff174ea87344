// Reads the parts of a message.

#pragma once

#include <msgpack.h>
#include <stdbool.h>
#include <string.h>

typedef msgpack_object Value;

static inline bool is(Value value, const char *text) {
    return value.type == MSGPACK_OBJECT_STR && value.via.str.size == strlen(text) &&
           memcmp(value.via.str.ptr, text, value.via.str.size) == 0;
}

static inline Value get(Value map, const char *key) {
    for (uint32_t i = 0; i < map.via.map.size; i++)
        if (is(map.via.map.ptr[i].key, key)) return map.via.map.ptr[i].val;
    return (Value){.type = MSGPACK_OBJECT_NIL};
}

static inline int length(Value list) { return (int)list.via.array.size; }
static inline Value at(Value list, int place) { return list.via.array.ptr[place]; }
static inline int number(Value value) { return (int)value.via.i64; }
