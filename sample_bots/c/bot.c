// Speaks the arena's protocol with libzmq and msgpack-c. The moves are chosen in strategy.h.

#include <stdio.h>
#include <stdlib.h>
#include <zmq.h>

#include "messages.h"
#include "strategy.h"

static Value text(const char *chars) {
    return (Value){.type = MSGPACK_OBJECT_STR, .via.str = {(uint32_t)strlen(chars), chars}};
}

static void require(bool done, const char *what) {
    if (done) return;
    fprintf(stderr, "Could not %s.\n", what);
    exit(1);
}

static void send_map(void *socket, msgpack_object_kv *pairs, uint32_t count) {
    msgpack_sbuffer buffer;
    msgpack_packer packer;
    msgpack_sbuffer_init(&buffer);
    msgpack_packer_init(&packer, &buffer, msgpack_sbuffer_write);
    msgpack_pack_object(&packer, (Value){.type = MSGPACK_OBJECT_MAP, .via.map = {count, pairs}});
    require(zmq_send(socket, buffer.data, buffer.size, 0) >= 0, "send an answer");
    msgpack_sbuffer_destroy(&buffer);
}

int main(void) {
    const char *endpoint = getenv("ARENA_ENDPOINT");
    require(endpoint != NULL, "find ARENA_ENDPOINT: this is a bot, and the arena starts it");
    void *socket = zmq_socket(zmq_ctx_new(), ZMQ_REQ);
    require(zmq_connect(socket, endpoint) == 0, "connect to the arena");
    Value version = {.type = MSGPACK_OBJECT_POSITIVE_INTEGER, .via.u64 = 1};
    msgpack_object_kv hello[] = {{text("type"), text("hello")}, {text("protocol"), version}};
    send_map(socket, hello, 2);

    // A message's strings point into its frame, so both are kept until the next one comes.
    zmq_msg_t frame;
    msgpack_unpacked unpacked;
    zmq_msg_init(&frame);
    msgpack_unpacked_init(&unpacked);
    for (;;) {
        require(zmq_msg_recv(&frame, socket, 0) >= 0, "receive a message");
        int read = msgpack_unpack_next(&unpacked, zmq_msg_data(&frame), zmq_msg_size(&frame), NULL);
        require(read == MSGPACK_UNPACK_SUCCESS, "read a message");
        Value message = unpacked.data, type = get(message, "type");
        msgpack_object_kv id = {text("id"), get(message, "id")};
        if (is(type, "quit")) return 0;
        if (is(type, "start")) start(message);
        if (is(type, "act")) {
            Value pick = choose(get(message, "view"), get(message, "legal"));
            msgpack_object_kv reply[] = {{text("type"), text("action")}, id, {text("action"), pick}};
            send_map(socket, reply, 3);
        } else {
            msgpack_object_kv reply[] = {{text("type"), text("ready")}, id};
            send_map(socket, reply, 2);
        }
    }
}
