"""A stand-in for the agents' models, on loopback.

Usage: model.py PORT [CERTIFICATE KEY]. With the last two it speaks TLS, and wants that API key.
It answers RUN<COMMAND>RUN with a call of the agent's shell tool, RUN<Read
PATH>RUN with one of Claude Code's Read tool, and anything else with ANSWER<WORDS>, which lists every
MARK-word in the request.
"""
import http.server
import json
import os
import re
import ssl
import sys


def pending_command(turns, result):
    """The command of the last RUN<>, unless a tool's result follows it."""
    text = json.dumps(turns)
    runs = list(re.finditer(r"RUN<(.*?)>RUN", text))
    if not runs or result in text[runs[-1].end():]:
        return None
    return json.loads('"%s"' % runs[-1].group(1))


def answer(request):
    return "ANSWER<%s>" % " ".join(sorted(set(re.findall(r"MARK-[a-z0-9]+", json.dumps(request)))))


def anthropic(request):
    tools = [tool["name"] for tool in request.get("tools", [])]
    command = "Bash" in tools and pending_command(request["messages"], '"tool_result"')
    if command:
        name, arguments = (("Read", {"file_path": command[5:]}) if command.startswith("Read ")
                           else ("Bash", {"command": command, "description": "Run it"}))
        block = {"type": "tool_use", "id": "toolu_" + os.urandom(8).hex(), "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": answer(request)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    return [
        {"type": "message_start", "message": {
            "id": "msg_" + os.urandom(8).hex(), "type": "message", "role": "assistant",
            "model": request["model"], "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "usage": usage,
         "delta": {"stop_reason": "tool_use" if command else "end_turn"}},
        {"type": "message_stop"}]


def openai(request):
    command = pending_command(request["input"], '"function_call_output"')
    if command:
        item = {"type": "function_call", "call_id": "call_" + os.urandom(8).hex(),
                "name": "exec_command", "arguments": json.dumps({"cmd": command})}
    else:
        item = {"type": "message", "role": "assistant", "id": "msg_" + os.urandom(8).hex(),
                "content": [{"type": "output_text", "text": answer(request)}]}
    response = {"id": "resp_" + os.urandom(8).hex()}
    return [{"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response}]


SHELL_TOOLS = {"bash", "execute", "run_commands", "run_shell_command", "run_terminal_command"}


def shell_call(tool, command):
    """Any other argument that the tool requires gets a value of its type."""
    schema = tool["parameters"]
    fillers = {"string": "low", "integer": 30, "number": 30, "boolean": False}
    arguments = {name: fillers.get(schema["properties"][name].get("type"))
                 for name in schema.get("required", [])}
    arguments.update({"commands": [command]} if "commands" in schema["properties"] else {"command": command})
    return {"index": 0, "id": "call_" + os.urandom(8).hex(), "type": "function",
            "function": {"name": tool["name"], "arguments": json.dumps(arguments)}}


def chat(request):
    tools = [tool["function"] for tool in request.get("tools", [])
             if tool.get("function", {}).get("name", "").lower() in SHELL_TOOLS]
    command = tools and pending_command(request["messages"], '"tool_call_id"')
    delta = {"tool_calls": [shell_call(tools[0], command)]} if command else {"content": answer(request)}
    chunk = {"id": "chat_" + os.urandom(8).hex(), "object": "chat.completion.chunk", "created": 1,
             "model": request["model"]}
    return [dict(chunk, choices=[{"index": 0, "delta": dict(delta, role="assistant")}]),
            dict(chunk, usage={"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
                 choices=[{"index": 0, "delta": {}, "finish_reason": "tool_calls" if command else "stop"}])]


def gemini(request):
    command = "tools" in request and pending_command(request["contents"], '"functionResponse"')
    part = ({"functionCall": {"name": "run_shell_command", "args": {"command": command}}} if command
            else {"text": answer(request)})
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


APIS = {"/messages": anthropic, "/responses": openai, "/chat/completions": chat,
        ":streamGenerateContent": gemini}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.split("?")[0]
        if sys.argv[3:] and sys.argv[3] not in str(self.headers):
            return self.send_error(401)
        for ending, reply in APIS.items():
            if path.endswith(ending):
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.end_headers()
                for event in reply(json.loads(body)):
                    name = "event: %s\n" % event["type"] if "type" in event else ""
                    self.wfile.write(("%sdata: %s\n\n" % (name, json.dumps(event))).encode())
                if reply is chat:
                    self.wfile.write(b"data: [DONE]\n\n")
                return
        self.send_error(404)

    def log_message(self, *_):
        pass


server = http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
if sys.argv[2:]:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[2])
    server.socket = context.wrap_socket(server.socket, server_side=True)
print("ready", flush=True)
server.serve_forever()
