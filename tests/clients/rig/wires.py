"""The four model APIs, reduced to one shape: a transcript comes in and one step goes out."""

import json
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Say:
    """A step of the model that ends its turn."""

    text: str


@dataclass(frozen=True)
class Call:
    """A step of the model that calls a tool. Only the Responses API has namespaces."""

    name: str
    arguments: dict = field(default_factory=dict)
    namespace: str = ""


@dataclass(frozen=True)
class Entry:
    """Part of a transcript: "system", "user" or "result" text, or the model's "say" or "call"."""

    kind: str
    text: str


def text_of(content):
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text", "") for part in content or [])


def spoken(role, text):
    kinds = {"assistant": "say", "model": "say", "user": "user"}
    return Entry(kinds.get(role, "system"), text)


def named_events(events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


class Anthropic:
    path = "/v1/messages"

    @staticmethod
    def transcript(body):
        yield Entry("system", text_of(body.get("system")))
        for message in body["messages"]:
            content = message["content"]
            for block in [{"text": content}] if isinstance(content, str) else content:
                if block.get("type") == "tool_use":
                    yield Entry("call", block["name"])
                elif block.get("type") == "tool_result":
                    yield Entry("result", text_of(block.get("content")))
                else:
                    yield spoken(message["role"], block.get("text", ""))

    @staticmethod
    def reply(step, serial, body):
        if isinstance(step, Call):
            block = {"type": "tool_use", "id": f"toolu_{serial}", "name": step.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
        else:
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": step.text}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{serial}", "type": "message", "role": "assistant"}
        message.update(model=body["model"], content=[], usage=usage)
        reason = "tool_use" if isinstance(step, Call) else "end_turn"
        return named_events([
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ])


class Responses:
    path = "/v1/responses"

    @staticmethod
    def transcript(body):
        yield Entry("system", body.get("instructions", ""))
        for item in body["input"]:
            kind = item.get("type", "message")
            if kind.endswith("_call"):
                yield Entry("call", item["name"])
            elif kind.endswith("_call_output"):
                yield Entry("result", text_of(item["output"]))
            elif "content" in item:
                yield spoken(item.get("role", "user"), text_of(item["content"]))

    @staticmethod
    def reply(step, serial, _body):
        if isinstance(step, Call):
            item = {"type": "function_call", "call_id": f"call_{serial}", "name": step.name}
            item["arguments"] = json.dumps(step.arguments)
            if step.namespace:
                item["namespace"] = step.namespace
        else:
            item = {"type": "message", "role": "assistant", "id": f"msg_{serial}"}
            item["content"] = [{"type": "output_text", "text": step.text}]
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        return named_events([
            {"type": "response.created", "response": {"id": f"resp_{serial}"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{serial}", "usage": usage}},
        ])


class Gemini:
    path = ":streamGenerateContent"

    @staticmethod
    def transcript(body):
        yield Entry("system", text_of(body.get("systemInstruction", {}).get("parts")))
        for content in body["contents"]:
            for part in content["parts"]:
                if "functionCall" in part:
                    yield Entry("call", part["functionCall"]["name"])
                elif "functionResponse" in part:
                    response = part["functionResponse"]["response"]
                    yield Entry("result", "\n".join(map(str, response.values())))
                else:
                    yield spoken(content["role"], part.get("text", ""))

    @staticmethod
    def reply(step, _serial, _body):
        if isinstance(step, Call):
            part = {"functionCall": {"name": step.name, "args": step.arguments}}
        else:
            part = {"text": step.text}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
        return f"data: {json.dumps({'candidates': [candidate], 'usageMetadata': usage})}\n\n"


class ChatCompletions:
    path = "/v1/chat/completions"

    @staticmethod
    def transcript(body):
        for message in body["messages"]:
            if message["role"] == "tool":
                yield Entry("result", text_of(message["content"]))
            elif message.get("tool_calls"):
                yield from (Entry("call", c["function"]["name"]) for c in message["tool_calls"])
            else:
                yield spoken(message["role"], text_of(message["content"]))

    @staticmethod
    def reply(step, serial, _body):
        if isinstance(step, Call):
            function = {"name": step.name, "arguments": json.dumps(step.arguments)}
            call = {"index": 0, "id": f"call_{serial}", "type": "function", "function": function}
            delta, reason = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
        else:
            delta, reason = {"role": "assistant", "content": step.text}, "stop"
        choices = [{"index": 0, "delta": delta}, {"index": 0, "delta": {}, "finish_reason": reason}]
        chunks = [json.dumps({"id": f"chat_{serial}", "choices": [choice]}) for choice in choices]
        return "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"])


def offered_tools(body):
    """The names of the tools that a request offers directly, in any of the four APIs."""

    def names(tools):
        for tool in tools:
            yield tool.get("function", tool).get("name")
            yield from names(tool.get("tools") or tool.get("functionDeclarations") or [])

    # Codex gives its default model the tools as an item of the input.
    holders = [body, *body.get("input", [])]
    return {name for holder in holders for name in names(holder.get("tools") or [])}


def wire_for(path):
    """The API that a request's path belongs to, or None."""
    wires = (Anthropic, Responses, Gemini, ChatCompletions)
    return next((wire for wire in wires if path.partition("?")[0].endswith(wire.path)), None)
