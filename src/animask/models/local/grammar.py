"""JSON Schema to a llama.cpp grammar for JSON without white space.

llama.cpp's own translation lets the model indent, and on a CPU each token of indentation costs as much as a
word.
"""

import json
import math
from collections.abc import Mapping
from typing import Any

_Schema = Mapping[str, Any]

# A small model that opens a quotation inside a string would close the string instead, so none may end on a
# comma, a colon or a space. One that writes a brace has forgotten to close it, and would run on.
_BASICS = r"""
escape ::= "\\" ["\\/nt]
char ::= [^"\\{}\x00-\x1f\x7f] | escape
last ::= [^"\\{}\x00-\x1f\x7f ,:，：] | escape
sentence ::= ([^"\\{}\x00-\x1f\x7f.!?。！？] | escape | "Mr." | "Mrs." | "Ms." | "Dr." | "St.")* [.!?。！？]
natural ::= "0" | [1-9] [0-9]{0,14}
fraction ::= ("." [0-9]{1,6})?
"""
_LISTED = 200
"""A range of integers up to this long is spelled out, so that its bounds hold."""
_COUNTED = 600
"""llama.cpp refuses long counted repetitions. `max_tokens` bounds those."""


def grammar(schema: _Schema) -> str:
    """Properties come in the schema's order, and all are written."""
    rules: dict[str, str] = {}
    root = _value(schema, rules)
    return "\n".join((f"root ::= {root}", *(f"{name} ::= {body}" for body, name in rules.items()))) + _BASICS


def _value(schema: _Schema, rules: dict[str, str]) -> str:
    return rules.setdefault(_body(schema, rules), f"value{len(rules)}")


def _body(schema: _Schema, rules: dict[str, str]) -> str:
    kind = schema.get("type")
    if "const" in schema or "enum" in schema:
        return " | ".join(_literal(_json(value)) for value in schema.get("enum", [schema.get("const")]))
    if "anyOf" in schema or isinstance(kind, list):
        choices = schema.get("anyOf") or [{**schema, "type": each} for each in schema["type"]]
        return " | ".join(_value(choice, rules) for choice in choices)
    match kind:
        case "object":
            members = [
                f"{_literal(_json(name) + ':')} {_value(member, rules)}"
                for name, member in schema.get("properties", {}).items()
            ]
            return '"{" ' + ' "," '.join(members) + ' "}"'
        case "array":
            return _array(_value(schema["items"], rules), schema.get("minItems", 0), schema.get("maxItems"))
        case "string":
            return _string(schema.get("minLength", 0), schema.get("maxLength"))
        case "integer" | "number":
            return _number(schema)
        case "boolean":
            return '"true" | "false"'
        case "null":
            return '"null"'
    raise ValueError(f"No grammar for the schema {_json(dict(schema))}")


def _string(least: int, most: int | None) -> str:
    """Past `most` characters the sentence is finished, and the string ends with it."""
    if most == 0:
        return _literal('""')
    if most is None or most > _COUNTED:
        text = f"char{_times(max(least - 1, 0), None)} last"
    else:
        text = f"char{_times(max(least - 1, 0), most - 1)} (last | sentence)"
    return rf'"\"" ({text}){"" if least else "?"} "\""'


def _array(item: str, least: int, most: int | None) -> str:
    if most == 0:
        return '"[]"'
    items = item
    if most != 1:
        items += f' ("," {item}){_times(max(least - 1, 0), None if most is None else most - 1)}'
    return f'"[" {items} "]"' if least else f'"[" ({items})? "]"'


def _number(schema: _Schema) -> str:
    low, high = schema.get("minimum"), schema.get("maximum")
    whole = schema["type"] == "integer"
    if whole and low is not None and high is not None and high - low <= _LISTED:
        return " | ".join(f'"{number}"' for number in range(math.ceil(low), math.floor(high) + 1))
    sign = "" if low is not None and low >= 0 else '"-"? '
    return f"{sign}natural" if whole else f"{sign}natural fraction"


def _times(least: int, most: int | None) -> str:
    return f"{{{least},{'' if most is None or most > _COUNTED else most}}}"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _literal(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
