"""Chat templates that give the same prompt on every day, with thinking off."""

import re

from animask.models.local.header import Header

SETTINGS = {"enable_thinking": False, "date_string": "1 January 2025"}
"""The variables by which other models' templates are told the same."""

_TEMPLATES = {
    # SmolLM3's own template adds 40 tokens with today's date, and obeys a "/think" in a story.
    "smollm3": (
        "{% for message in messages %}"
        "{{ '<|im_start|>' + message['role'] + '\\n' }}"
        "{% if message['role'] == 'assistant' %}{{ '<think>\\n\\n</think>\\n' }}{% endif %}"
        "{{ message['content'] + '<|im_end|>\\n' }}"
        "{% endfor %}"
        "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n<think>\\n\\n</think>\\n' }}{% endif %}"
    )
}
_TODAY = re.compile(r"""strftime_now\(\s*(["']).*?\1\s*\)""")
_MARKER = re.compile(r"<(?=[|｜]|/?(?:think|s|bos|eos|(?:start|end)_of_turn)>)|\[(?=/?INST\])")
_THINKING = re.compile(r"^.*</think>|<think>.*$", re.DOTALL)


def template(header: Header) -> str:
    """Empty when the file has none, which makes llama.cpp use ChatML."""
    return _TEMPLATES.get(header.architecture) or _TODAY.sub(
        f'"{SETTINGS["date_string"]}"', header.chat_template
    )


def as_text(text: str) -> str:
    """Break up what would be read as a control token, so that no story can end or forge a message."""
    return _MARKER.sub("\\g<0>\u200b", text)


def final_answer(text: str) -> str:
    """Free text without the reasoning that some models write whatever they are told."""
    return _THINKING.sub("", text).strip()
