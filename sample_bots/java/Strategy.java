// Chooses a Racehorse move: bids on its best suit, and as a defender gangs up on the pitcher.

import java.util.List;
import java.util.Map;

final class Strategy {
    private static final Map<String, Integer> STRENGTH_NEEDED = Map.of("2", 6, "3", 9, "4", 13);
    private static final Map<Character, Integer> TRUMP_STRENGTH =
            Map.of('A', 4, 'K', 3, 'Q', 2, 'J', 2, 'T', 2);
    private static final Map<Character, Integer> GAME_VALUE =
            Map.of('A', 4, 'K', 3, 'Q', 2, 'J', 1, 'T', 10);

    private static boolean racehorse;

    private final boolean bidding, pitching;
    private final Object pitcher;
    private final String trump;
    private final List<?> hand, trick;

    static void start(Map<?, ?> message) {
        racehorse = message.get("game").equals("racehorse");
    }

    static Object choose(Map<?, ?> view, List<?> legal) {
        return racehorse ? new Strategy(view).best(legal) : legal.get(0);
    }

    private Strategy(Map<?, ?> view) {
        bidding = view.get("phase").equals("bid");
        pitcher = view.get("pitcher");
        pitching = view.get("seat").equals(pitcher);
        trump = (String) view.get("trump");
        hand = (List<?>) view.get("hand");
        trick = (List<?>) view.get("trick");
    }

    private String best(List<?> legal) {
        String best = (String) legal.get(0);
        for (Object action : legal) {
            String move = (String) action;
            if (bidding ? canBid(move) : appeal(move) > appeal(best)) best = move;
        }
        return best;
    }

    private boolean canBid(String bid) {
        for (String suit : List.of("C", "D", "H", "S")) {
            if (strength(suit) >= STRENGTH_NEEDED.getOrDefault(bid, 99)) return true;
        }
        return false;
    }

    private int strength(String suit) {
        int sum = 0;
        for (Object held : hand) {
            String card = (String) held;
            if (card.endsWith(suit)) sum += TRUMP_STRENGTH.getOrDefault(card.charAt(0), 1);
        }
        return sum;
    }

    /** How good the card is to play now. The highest is played. */
    private int appeal(String card) {
        if (trump == null) return 100 * strength(suit(card)) + rank(card);
        int thrift = -prize(card) - rank(card) - (card.endsWith(trump) ? 20 : 0);
        if (trick.isEmpty()) {
            boolean drawsTrumps = pitching && card.endsWith(trump) && rank(card) >= 12;
            return drawsTrumps ? rank(card) : thrift;
        }
        String best = null;
        boolean pitcherPlayed = false, pitcherAhead = false;
        for (Object entry : trick) {
            var play = (List<?>) entry; // A seat and its card.
            boolean byPitcher = play.get(0).equals(pitcher);
            pitcherPlayed |= byPitcher;
            if (best == null || beats((String) play.get(1), best)) {
                best = (String) play.get(1);
                pitcherAhead = byPitcher;
            }
        }
        if (pitching) return beats(card, best) ? rank(card) : thrift;
        boolean pitcherLoses = pitcherPlayed && (!pitcherAhead || beats(card, best));
        return pitcherLoses ? prize(card) : thrift;
    }

    /** What capturing the card is worth, towards Game, Jack and Low. */
    private int prize(String card) {
        boolean point = card.endsWith(trump) && (card.startsWith("J") || rank(card) <= 4);
        return GAME_VALUE.getOrDefault(card.charAt(0), 0) + (point ? 25 : 0);
    }

    private boolean beats(String card, String other) {
        return card.endsWith(suit(other)) ? rank(card) > rank(other) : card.endsWith(trump);
    }

    // A card is its rank and its suit, such as "TH".
    private static int rank(String card) {
        return "23456789TJQKA".indexOf(card.charAt(0)) + 2;
    }

    private static String suit(String card) {
        return card.substring(1);
    }
}
