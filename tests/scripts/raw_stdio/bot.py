import json

print(json.dumps({"type": "hello", "protocol": 1}), flush=True)
while (message := json.loads(input()))["type"] != "quit":
    answer = {"type": "ready", "id": message["id"]}
    if message["type"] == "act":
        answer.update(type="action", action=message["legal"][0])
    print(json.dumps(answer), flush=True)
