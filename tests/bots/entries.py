"""Entries as students send them: the least that plays, in each compiled language, with no bot.toml.

Each finds a message's id, and answers every `act` with the action 1.
"""

HELLO = r"{\"type\":\"hello\",\"protocol\":1}"

C = f"""#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {{
    char line[9999];
    for (puts("{HELLO}"); !fflush(stdout) && fgets(line, sizeof line, stdin);) {{
        if (!strstr(line, "\\"id\\":")) break;
        int id = atoi(strstr(line, "\\"id\\":") + 5);
        printf("{{\\"type\\":\\"%s\\",\\"id\\":%d,\\"action\\":%d}}\\n",
               strstr(line, "\\"legal\\"") ? "action" : "ready", id, (int) pow(id, 0));
    }}
}}
"""

RUST = f"""use std::io::BufRead;
fn main() {{
    println!("{{}}", "{HELLO}");
    for line in std::io::stdin().lock().lines().map(Result::unwrap) {{
        let id = match line.split("\\"id\\":").nth(1) {{ Some(rest) => rest, None => break }};
        let id = id.split([',', '}}']).next().unwrap();
        let kind = if line.contains("\\"legal\\"") {{ "action" }} else {{ "ready" }};
        println!("{{{{\\"type\\":\\"{{kind}}\\",\\"id\\":{{id}},\\"action\\":1}}}}");
    }}
}}
"""

GO = """package main

import ("encoding/json"; "os")

func main() {
    in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
    out.Encode(map[string]any{"type": "hello", "protocol": 1})
    for {
        var message struct { Type string; Id int }
        if in.Decode(&message) != nil || message.Type == "quit" { return }
        kind := "ready"
        if message.Type == "act" { kind = "action" }
        out.Encode(map[string]any{"type": kind, "id": message.Id, "action": choose()})
    }
}
"""
GO_CHOOSE = "func choose() int { return 1 }\n"

JAVA = f"""import java.util.Scanner;
/** The public class Wrong is only in this comment. */
public class Mine {{
    static class Inner {{ }}
    public static void main(String[] arguments) {{
        System.out.println("{HELLO}");
        for (Scanner in = new Scanner(System.in); in.hasNextLine();) {{
            String line = in.nextLine();
            if (!line.contains("\\"id\\":")) break;
            String id = line.split("\\"id\\":")[1].split("[,}}]")[0];
            String kind = line.contains("\\"legal\\"") ? "action" : "ready";
            System.out.println(
                "{{\\"type\\":\\"" + kind + "\\",\\"id\\":" + id + ",\\"action\\":1}}");
        }}
    }}
}}
"""

KOTLIN = f"""fun main() {{
    println("{HELLO}")
    while (true) {{
        val line = readLine() ?: break
        val id = Regex("\\"id\\":([0-9]+)").find(line)?.groupValues?.get(1) ?: break
        val kind = if ("\\"legal\\"" in line) "action" else "ready"
        println("{{\\"type\\":\\"$kind\\",\\"id\\":$id,\\"action\\":1}}")
    }}
}}
"""

CSHARP = f"""using System;
using System.Text.RegularExpressions;
class Program {{
    static void Main() {{
        Console.WriteLine("{HELLO}");
        for (string line; (line = Console.ReadLine()) != null && line.Contains("\\"id\\":");) {{
            var id = Regex.Match(line, "\\"id\\":([0-9]+)").Groups[1].Value;
            var kind = line.Contains("\\"legal\\"") ? "action" : "ready";
            Console.WriteLine(
                "{{\\"type\\":\\"" + kind + "\\",\\"id\\":" + id + ",\\"action\\":1}}");
        }}
    }}
}}
"""

PYTHON = """import json, sys
print(json.dumps({"type": "hello", "protocol": 1}), flush=True)
for message in map(json.loads, sys.stdin):
    if message["type"] == "quit":
        break
    kind = "action" if message["type"] == "act" else "ready"
    print(json.dumps({"type": kind, "id": message["id"], "action": 1}), flush=True)
"""
