"""A scripted model that records every request.

A request belongs to the conversation whose prompt it contains, and gets the step after those in
its transcript. So retries, subagents and a client's side requests cannot put a script out of step.
"""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .wires import Call, Say, offered_tools, wire_for

STEP_DEADLINE_S = 60
# How long the model must be left alone for the client to count as idle.
QUIET_S = 6


class Conversation:
    """A prompt, the model's steps, and what the model was shown.

    A step is a Say, a Call, or a function of this conversation that returns one. The function
    may block, which is how a test holds the model back until something has happened.
    """

    def __init__(self, prompt, steps):
        self.prompt = prompt
        self.steps = steps
        self.requests = []
        self.fault = None
        self._changed = threading.Condition()

    @property
    def transcript(self):
        return self.requests[-1] if self.requests else []

    def texts(self, *kinds):
        return [entry.text for entry in self.transcript if entry.kind in kinds]

    @property
    def calls(self):
        return self.texts("call")

    @property
    def results(self):
        return self.texts("result")

    def shown(self, after_step=0):
        """All that the client put before the model once it had taken that many steps."""
        taken = itertools.accumulate(entry.kind in ("say", "call") for entry in self.transcript)
        return "\n".join(
            entry.text
            for entry, steps in zip(self.transcript, taken)
            if steps >= after_step and entry.kind not in ("say", "call")
        )

    def wait_until(self, predicate, timeout=STEP_DEADLINE_S):
        """Whether `predicate()` came true in time. It is tried after each request."""
        with self._changed:
            met = self._changed.wait_for(lambda: self.fault or predicate(), timeout)
        if self.fault:
            raise self.fault
        return bool(met)

    def stays_idle(self):
        asked = len(self.requests)
        return not self.wait_until(lambda: len(self.requests) > asked, QUIET_S)

    def is_finished(self):
        """Whether the last step has been asked for."""
        return bool(self.requests) and len(self.texts("say", "call")) >= len(self.steps) - 1

    def answer(self, transcript, tools):
        with self._changed:
            self.requests.append(transcript)
            self._changed.notify_all()
        taken = len(self.texts("say", "call"))
        step = self.steps[taken] if taken < len(self.steps) else Say("Nothing more to do.")
        try:
            step = step(self) if callable(step) else step
            assert not isinstance(step, Call) or step.name in tools, f"{step.name} is not offered"
            return step
        except Exception as fault:
            with self._changed:
                self.fault = fault
                self._changed.notify_all()
            return Say("The script failed.")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        wire = wire_for(self.path)
        if wire is None:
            self.send_error(404)
            return
        reply = self.server.reply(wire, json.loads(body)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


class Model(ThreadingHTTPServer):
    """Serves on a sandbox's loopback, and keeps each request's body in its `logs` folder."""

    def __init__(self, sandbox):
        super().__init__(sandbox.model_socket.getsockname(), Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = sandbox.model_socket
        self._logs = sandbox.logs
        self._serials = itertools.count(1)
        self._conversations = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def script(self, *steps):
        """A new conversation. Give its `prompt` to a client, or to a subagent."""
        conversation = Conversation(f"Do job number {len(self._conversations) + 1}.", steps)
        self._conversations.append(conversation)
        return conversation

    def reply(self, wire, body):
        serial = next(self._serials)
        (self._logs / f"request-{serial}.json").write_text(json.dumps(body, indent=1))
        transcript = list(wire.transcript(body))
        tools = offered_tools(body)
        # A side request, as for a title, quotes the prompt but has no tools or a format to fill.
        is_aside = not tools or "format" in body.get("text", {})
        conversation = None if is_aside else self._conversation_of(transcript)
        step = conversation.answer(transcript, tools) if conversation else Say("ok")
        return wire.reply(step, serial, body)

    def _conversation_of(self, transcript):
        asked = (entry.text for entry in transcript if entry.kind == "user")
        return next((c for text in asked for c in self._conversations if c.prompt in text), None)
