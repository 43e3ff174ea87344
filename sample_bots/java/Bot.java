// Speaks the arena's protocol as JSON lines. The moves are chosen in Strategy.java.
// Standard output is for answers alone: log with System.err.

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

public class Bot {
    public static void main(String[] args) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        send(Map.of("type", "hello", "protocol", 1));
        for (String line; (line = input.readLine()) != null; ) {
            var message = (Map<?, ?>) Json.read(line);
            Object type = message.get("type"), id = message.get("id");
            if (type.equals("quit")) return;
            if (type.equals("start")) Strategy.start(message);
            if (!type.equals("act")) {
                send(Map.of("type", "ready", "id", id));
                continue;
            }
            try {
                var view = (Map<?, ?>) message.get("view");
                var legal = (List<?>) message.get("legal");
                Object action = Strategy.choose(view, legal);
                send(Map.of("type", "action", "id", id, "action", action));
            } catch (RuntimeException error) {
                error.printStackTrace();
                send(Map.of("type", "error", "id", id, "message", error.toString()));
            }
        }
    }

    private static void send(Map<String, Object> answer) {
        System.out.println(Json.write(answer));
        System.out.flush();
    }
}
