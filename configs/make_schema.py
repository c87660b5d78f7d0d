#!/usr/bin/python3
"""Prints schema.json. The keys under `residual:` and `health:` come from the elements.

GST_PLUGIN_PATH=build/lib/gstreamer-1.0 configs/make_schema.py > configs/schema.json
"""

import json
from typing import Any

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GObject, Gst

Schema = dict[str, Any]

TEXT: Schema = {"type": ["string", "number"], "minLength": 1}
# Any number or switch may also be quoted, or come from the environment.
NUMBER_AS_TEXT = r"^[-+]?[0-9.]+$|\$\{"
SWITCH_AS_TEXT = r"^(true|false|yes|no|on|off)$|\$\{"
DURATION_AS_TEXT = r"^[0-9.]+ ?(ms|s|m|min|h)?$|\$\{"


def number(kind: str, low: float, high: float, as_text: str = NUMBER_AS_TEXT) -> Schema:
    return {
        "type": [kind, "string"],
        "minimum": low,
        "maximum": high,
        "pattern": as_text,
    }


def duration(low: float, high: float) -> Schema:
    return number("number", low, high, DURATION_AS_TEXT)


def one_of(words: list[str]) -> Schema:
    return {"anyOf": [{"enum": words}, {"type": "string", "pattern": r"\$\{"}]}


SWITCH: Schema = {"type": ["boolean", "string"], "pattern": SWITCH_AS_TEXT}


def section(
    keys: dict[str, Schema], *required: str, shorthand: Schema | None = None
) -> Schema:
    """A map with these keys only. It may be left empty if it requires none."""
    types = ["object"] if required else ["object", "null"]
    schema: Schema = {"type": types, "additionalProperties": False, "properties": keys}
    if required:
        schema["required"] = list(required)
    return (
        schema | shorthand | {"type": types + shorthand["type"]}
        if shorthand
        else schema
    )


def described(description: str, schema: Schema) -> Schema:
    return {"description": description} | schema


def from_property(element: Gst.Element, spec: Any) -> Schema:
    kind = spec.value_type.fundamental
    if kind == GObject.TYPE_BOOLEAN:
        return SWITCH
    if kind == GObject.TYPE_INT:
        return number("integer", spec.minimum, spec.maximum)
    if kind == GObject.TYPE_DOUBLE and spec.name.endswith(("learn", "hold")):
        return duration(spec.minimum, spec.maximum)
    if kind == GObject.TYPE_DOUBLE:
        return number("number", spec.minimum, spec.maximum)
    if kind == GObject.TYPE_ENUM:
        values = element.get_property(spec.name).__enum_values__.values()
        return one_of([value.value_nick for value in values])
    return (
        {"type": ["string", "array", "object"]}
        if spec.name in ("filters", "ignore", "objects", "roi")
        else TEXT
    )


def element_keys(factory: str) -> dict[str, Schema]:
    element = Gst.ElementFactory.make(factory)
    return {
        spec.name: described(spec.blurb, from_property(element, spec))
        for spec in sorted(element.list_properties(), key=lambda spec: str(spec.name))
        if spec.owner_type == element.__gtype__
        and spec.flags & GObject.ParamFlags.WRITABLE
        and spec.name != "camera"
    }


def source() -> Schema:
    location = described("test, a file's path, /dev/videoN, csi://N or a URI", TEXT)
    keys = {
        "uri": location,
        "pipeline": described("gst-launch text that gives raw video", TEXT),
        "width": number("integer", 1, 16384),
        "height": number("integer", 1, 16384),
        "fps": number("number", 0.001, 10000),
        "format": described("For /dev/videoN: mjpeg, raw or a pixel format", TEXT),
        "duration": described("For test: when the scene ends", duration(0.001, 86400)),
        "latency": described("For RTSP: the jitter buffer", duration(0, 5)),
        "live": described("Whether to rebuild the source when it stops", SWITCH),
        "interval": described("For a snapshot URL: how often", duration(0.1, 86400)),
        "decode": described("Which frames to decode", one_of(["all", "keyframes"])),
        "tls": described(
            "For rtsps and https: whose certificate to trust",
            section({"ca": TEXT, "verify": SWITCH}),
        ),
    }
    return section(keys, shorthand=location) | {
        "type": ["object", "string", "number"],
        "if": {"type": "object"},
        "then": {"oneOf": [{"required": ["uri"]}, {"required": ["pipeline"]}]},
    }


def outputs() -> Schema:
    tiles = described("Also give every tile's sums", SWITCH)
    path = described('A file to append to, or "-" for standard output', TEXT)
    interval = described(
        "Summaries this often, in place of records", duration(1, 86400)
    )
    listen = described("An IP address and a port", TEXT)
    url = described("Where to post each event", TEXT)

    def file(**keys: Schema) -> Schema:
        return section({"path": path, **keys}, "path", shorthand=path)

    web = {
        "listen": listen,
        "username": TEXT,
        "password": described("Needed on any address but loopback", TEXT),
        "hosts": described(
            "Further names to answer to", {"type": "array", "items": TEXT}
        ),
        "tls": section({"certificate": TEXT, "key": TEXT}, "certificate", "key"),
    }
    webhook = {"url": url, "tls": section({"ca": TEXT}, "ca")}
    mqtt = {
        "host": TEXT,
        "port": number("integer", 1, 65535),
        "topic": described("The prefix of every topic", TEXT),
        "client-id": TEXT,
        "username": TEXT,
        "password": TEXT,
        "tls": section(
            {"ca": TEXT, "certificate": TEXT, "key": TEXT}, shorthand=SWITCH
        ),
        "rate": described(
            "Records a second, for each camera", number("number", 0, 1000)
        ),
        "tiles": tiles,
        "commands": described("Take relearn, acknowledge and snooze", SWITCH),
        "home-assistant": described("Announce the cameras to Home Assistant", SWITCH),
    }
    return section(
        {
            "jsonl": file(tiles=tiles, interval=interval),
            "csv": file(tiles=tiles),
            "prometheus": section({"listen": listen}),
            "mqtt": section(mqtt, "host"),
            "events": file(),
            "webhook": section(webhook, "url", shorthand=url),
            "web": section(web),
        }
    )


def configuration() -> Schema:
    shared: dict[str, Schema] = {
        "residual": {"$ref": "#/definitions/residual"},
        "health": {"$ref": "#/definitions/health"},
        "timeout": described(
            "How long a live source may be silent", duration(0.1, 86400)
        ),
        "pictures": described("Whether pictures may be taken", SWITCH),
    }
    then = described("gst-launch text that continues the pipeline", TEXT)
    camera = section({"source": source(), **shared, "then": then}, "source")
    limits = {"minProperties": 1, "maxProperties": 256}
    keys: dict[str, Schema] = {
        "version": {"enum": [1, "1"]},
        "cameras": {"type": "object", **limits, "additionalProperties": camera},
        "defaults": section(shared),
        "outputs": outputs(),
        "state-directory": described(
            "Where baselines, pictures and events are kept", TEXT
        ),
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "gst-residual configuration",
        **section(keys, "version", "cameras"),
        "patternProperties": {"^x-": {}},
        "definitions": {
            "residual": section(element_keys("residual")),
            "health": section(element_keys("residualhealth"), shorthand=SWITCH),
        },
    }


if __name__ == "__main__":
    Gst.init([])
    print(json.dumps(configuration(), indent=2))
