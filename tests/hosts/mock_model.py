"""A model that follows a script, served on loopback in the streaming formats of Anthropic, OpenAI and Google."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from threading import Thread
from typing import NamedTuple
from urllib.parse import urlsplit

LAST_WORDS = "That is all."
SUMMARY = "<state_snapshot><summary>The work so far.</summary></state_snapshot>"
_ASKS_FOR_SUMMARY = ("create a detailed summary", "CHECKPOINT COMPACTION", "distilling chat history")


class Call(NamedTuple):
    tool: str
    arguments: dict | str
    """Text, for a tool that takes no JSON."""
    namespace: str | None = None
    tokens: int = 10
    """How full the model says that its context is. Hosts compact by this."""


class MockModel:
    """Answers each request with the script's next call. When none is left, it ends the turn."""

    def __init__(self):
        self.url = None
        self.script = []
        self.requests = []
        """Each request that offered tools. Hosts make others on the side, such as for a title."""
        self._numbers = count()

    def events(self, path, request):
        answer, text = LAST_WORDS, json.dumps(request)
        if any(words in text for words in _ASKS_FOR_SUMMARY):
            answer = SUMMARY
        elif request.get("tools"):
            self.requests.append(request)
            answer = self.script.pop(0) if self.script else LAST_WORDS
        return _FORMATS[path.replace(":", "/").rpartition("/")[2]](answer, f"call_{next(self._numbers)}")


@contextmanager
def serving():
    model = MockModel()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if not (path := urlsplit(self.path).path).endswith(tuple(_FORMATS)):
                self.send_error(404)
                return
            self.send_response(200)
            if path.endswith(":generateContent"):  # The one form that is no stream.
                self.end_headers()
                self.wfile.write(json.dumps(*model.events(path, request)).encode())
                return
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in model.events(path, request):
                lines = [f"event: {event['type']}"] if "type" in event else []
                self.wfile.write("\n".join([*lines, f"data: {json.dumps(event)}", "", ""]).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        model.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            server.shutdown()


def _anthropic(answer, call_id):
    if isinstance(answer, Call):
        start = {"type": "tool_use", "id": call_id, "name": answer.tool, "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(answer.arguments)}, "tool_use"
    else:
        start, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer}, "end_turn"
    usage = {"input_tokens": _tokens(answer), "output_tokens": 10}
    message = {"type": "message", "id": f"m_{call_id}", "role": "assistant", "model": "mock", "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": start}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _openai(answer, call_id):
    match answer:
        case Call(tool, str(text)):
            item = {"type": "custom_tool_call", "call_id": call_id, "name": tool, "input": text}
        case Call(tool, arguments, namespace):
            item = {"type": "function_call", "call_id": call_id, "name": tool, "arguments": json.dumps(arguments)}
            item |= {"namespace": namespace} if namespace else {}
        case _:
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer}]}
    usage = {"input_tokens": _tokens(answer), "output_tokens": 0, "total_tokens": _tokens(answer)}
    yield {"type": "response.created", "response": {"id": f"r_{call_id}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"r_{call_id}", "usage": usage}}


def _google(answer, call_id):
    part = {"text": answer}
    if isinstance(answer, Call):
        part = {"functionCall": {"id": call_id, "name": answer.tool, "args": answer.arguments}}
    candidate = {"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}
    yield {"candidates": [candidate], "usageMetadata": {"promptTokenCount": _tokens(answer)}}


def _tokens(answer):
    return answer.tokens if isinstance(answer, Call) else 10


_FORMATS = {"messages": _anthropic, "responses": _openai, "streamGenerateContent": _google, "generateContent": _google}
