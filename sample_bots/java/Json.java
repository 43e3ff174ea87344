// Just enough JSON for the arena's messages, as Map, List, String, Long, Double, Boolean and null.

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

final class Json {
    private final String text;
    private int at = 0;

    private Json(String text) {
        this.text = text;
    }

    /** Reads valid JSON, such as the arena sends. It does not look for mistakes. */
    static Object read(String text) {
        return new Json(text).value();
    }

    static String write(Object value) {
        if (value instanceof Map<?, ?> map) {
            var members = new StringJoiner(",", "{", "}");
            for (var entry : map.entrySet()) {
                members.add(String.join(":", write(entry.getKey()), write(entry.getValue())));
            }
            return members.toString();
        }
        if (value instanceof List<?> list) {
            var items = new StringJoiner(",", "[", "]");
            for (Object item : list) items.add(write(item));
            return items.toString();
        }
        if (value instanceof String string) {
            var quoted = new StringBuilder("\"");
            for (char c : string.toCharArray()) {
                boolean plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
                quoted.append(plain ? c : String.format("\\u%04x", (int) c));
            }
            return quoted.append('"').toString();
        }
        return String.valueOf(value);
    }

    private Object value() {
        if (take('{')) {
            var map = new LinkedHashMap<Object, Object>();
            while (!take('}')) map.put(value(), value());
            return map;
        }
        if (take('[')) {
            var list = new ArrayList<Object>();
            while (!take(']')) list.add(value());
            return list;
        }
        return take('"') ? string() : word();
    }

    /** Skips separators, then takes `wanted` if it comes next. */
    private boolean take(char wanted) {
        while (" \t\r\n,:".indexOf(text.charAt(at)) >= 0) at++;
        if (text.charAt(at) != wanted) return false;
        at++;
        return true;
    }

    private String string() {
        var chars = new StringBuilder();
        for (char c; (c = text.charAt(at++)) != '"'; chars.append(c)) {
            if (c != '\\') continue;
            c = text.charAt(at++);
            if (c == 'u') {
                c = (char) Integer.parseInt(text, at, at + 4, 16);
                at += 4;
            } else {
                c = "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(c));
            }
        }
        return chars.toString();
    }

    private Object word() {
        int start = at;
        while (at < text.length() && " \t\r\n,]}".indexOf(text.charAt(at)) < 0) at++;
        String word = text.substring(start, at);
        if (word.equals("null")) return null;
        if (word.equals("true") || word.equals("false")) return Boolean.valueOf(word);
        boolean whole = word.indexOf('.') < 0 && word.indexOf('e') < 0 && word.indexOf('E') < 0;
        if (whole) return Long.valueOf(word);
        return Double.valueOf(word);
    }
}
