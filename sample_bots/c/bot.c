// A Racehorse bot on libzmq and msgpack-c: bids on its best suit, and gangs up on the pitcher.

#include <msgpack.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zmq.h>

typedef msgpack_object Value;

// Reading messages

static bool is(Value value, const char *text) {
    return value.type == MSGPACK_OBJECT_STR && value.via.str.size == strlen(text) &&
           memcmp(value.via.str.ptr, text, value.via.str.size) == 0;
}

static Value get(Value map, const char *key) {
    for (uint32_t i = 0; i < map.via.map.size; i++)
        if (is(map.via.map.ptr[i].key, key)) return map.via.map.ptr[i].val;
    return (Value){.type = MSGPACK_OBJECT_NIL};
}

static int length(Value list) { return (int)list.via.array.size; }
static Value at(Value list, int place) { return list.via.array.ptr[place]; }
static int number(Value value) { return (int)value.via.i64; }

// Choosing a move

enum { TEN = 10, JACK, QUEEN, KING, ACE };

// A card is its rank and its suit, such as "TH".
static int rank(Value card) {
    static const char ranks[] = "23456789TJQKA";
    return (int)(strchr(ranks, card.via.str.ptr[0]) - ranks) + 2;
}

static char suit(Value card) { return card.via.str.ptr[1]; }

static int strength(Value hand, char trump) {
    static const int extra[] = {[TEN] = 1, [JACK] = 1, [QUEEN] = 1, [KING] = 2, [ACE] = 3};
    int sum = 0;
    for (int i = 0; i < length(hand); i++)
        if (suit(at(hand, i)) == trump) sum += 1 + extra[rank(at(hand, i))];
    return sum;
}

// What capturing the card is worth, towards Game, Jack and Low.
static int prize(Value card, char trump) {
    static const int game_value[] = {[TEN] = 10, [JACK] = 1, [QUEEN] = 2, [KING] = 3, [ACE] = 4};
    bool point = suit(card) == trump && (rank(card) == JACK || rank(card) <= 4);
    return game_value[rank(card)] + (point ? 25 : 0);
}

static bool beats(Value card, Value other, char trump) {
    return suit(card) == suit(other) ? rank(card) > rank(other) : suit(card) == trump;
}

// How good the card is to play now. The highest is played.
static int appeal(Value card, Value view) {
    if (get(view, "trump").type == MSGPACK_OBJECT_NIL)
        return 100 * strength(get(view, "hand"), suit(card)) + rank(card);
    char trump = get(view, "trump").via.str.ptr[0];
    int pitcher = number(get(view, "pitcher"));
    bool pitching = number(get(view, "seat")) == pitcher;
    int thrift = -prize(card, trump) - rank(card) - (suit(card) == trump ? 20 : 0);
    Value trick = get(view, "trick");
    if (length(trick) == 0) {
        bool draws_trumps = pitching && suit(card) == trump && rank(card) >= QUEEN;
        return draws_trumps ? rank(card) : thrift;
    }
    Value top = at(trick, 0);
    bool pitcher_played = false;
    for (int i = 0; i < length(trick); i++) {
        Value play = at(trick, i);  // A seat and its card.
        if (beats(at(play, 1), at(top, 1), trump)) top = play;
        if (number(at(play, 0)) == pitcher) pitcher_played = true;
    }
    bool wins = beats(card, at(top, 1), trump);
    if (pitching) return wins ? rank(card) : thrift;
    bool pitcher_loses = pitcher_played && (number(at(top, 0)) != pitcher || wins);
    return pitcher_loses ? prize(card, trump) : thrift;
}

static bool can_bid(Value bid, Value hand) {
    int needed = is(bid, "2") ? 6 : is(bid, "3") ? 9 : is(bid, "4") ? 13 : 99;
    for (int i = 0; i < length(hand); i++)
        if (strength(hand, suit(at(hand, i))) >= needed) return true;
    return false;
}

static Value choose(Value view, Value legal) {
    bool bidding = is(get(view, "phase"), "bid");
    Value best = at(legal, 0);
    for (int i = 1; i < length(legal); i++) {
        Value move = at(legal, i);
        if (bidding ? can_bid(move, get(view, "hand")) : appeal(move, view) > appeal(best, view))
            best = move;
    }
    return best;
}

// Speaking the protocol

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
    bool racehorse = false;
    for (;;) {
        require(zmq_msg_recv(&frame, socket, 0) >= 0, "receive a message");
        int read = msgpack_unpack_next(&unpacked, zmq_msg_data(&frame), zmq_msg_size(&frame), NULL);
        require(read == MSGPACK_UNPACK_SUCCESS, "read a message");
        Value message = unpacked.data, type = get(message, "type");
        msgpack_object_kv id = {text("id"), get(message, "id")};
        if (is(type, "quit")) return 0;
        if (is(type, "start")) racehorse = is(get(message, "game"), "racehorse");
        if (is(type, "act")) {
            Value legal = get(message, "legal");
            Value pick = racehorse ? choose(get(message, "view"), legal) : at(legal, 0);
            msgpack_object_kv reply[] = {{text("type"), text("action")}, id, {text("action"), pick}};
            send_map(socket, reply, 3);
        } else {
            msgpack_object_kv reply[] = {{text("type"), text("ready")}, id};
            send_map(socket, reply, 2);
        }
    }
}
