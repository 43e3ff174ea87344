// Chooses a Racehorse move: bids on its best suit, and as a defender gangs up on the pitcher.

#include "messages.h"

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

static bool racehorse;

static void start(Value message) { racehorse = is(get(message, "game"), "racehorse"); }

static Value choose(Value view, Value legal) {
    if (!racehorse) return at(legal, 0);
    bool bidding = is(get(view, "phase"), "bid");
    Value best = at(legal, 0);
    for (int i = 1; i < length(legal); i++) {
        Value move = at(legal, i);
        if (bidding ? can_bid(move, get(view, "hand")) : appeal(move, view) > appeal(best, view))
            best = move;
    }
    return best;
}
