// Chooses the moves. Log with System.err: standard output is for answers alone.

import java.util.List;
import java.util.Map;

final class Strategy {
    /** Before each game. The message has game, rules, players, seat and seed. */
    static void start(Map<?, ?> message) {}

    /**
     * `view` is what this seat may know. Return one of `legal`, whose first is the default. In a
     * game of open actions it holds only examples, and any valid action is accepted.
     */
    static Object choose(Map<?, ?> view, List<?> legal) {
        return legal.get(legal.size() - 1);
    }
}
