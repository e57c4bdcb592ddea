"""Runs inside the guest image: says what cloud-init's own code makes of each input on standard input."""

import base64
import datetime
import json
import logging
import math
import sys

import yaml
from cloudinit import helpers
from cloudinit.config import schema
from cloudinit.handlers.cloud_config import CloudConfigPartHandler

logging.disable()
SCHEMA = schema.get_schema()


def plain(value):
    """The value as JSON can hold it. Keys become text, spelt as in JavaScript."""
    if isinstance(value, dict):
        return {key if isinstance(key, str) else json.dumps(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, bytes):
        return {"bytes": base64.b64encode(value).decode()}
    if isinstance(value, datetime.date):
        return str(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def read(text):
    try:
        return {"parses": True, "value": plain(yaml.safe_load(text))}
    except Exception:
        return {"parses": False, "value": None}


def validate(text):
    try:
        config = yaml.safe_load(text)
        if not isinstance(config, dict):
            return False
        schema.validate_cloudconfig_schema(config, SCHEMA, strict=True)
    except schema.SchemaValidationError as error:
        return not error.has_errors()
    except Exception:
        return False
    return True


def merge(parts):
    handler = CloudConfigPartHandler(helpers.Paths({}))
    for part in parts:
        headers = {"Merge-Type": part.get("merge", "")}
        handler.handle_part(None, "text/cloud-config", "part", part["text"], None, headers)
    return plain(handler.cloud_buf)


task = {"read": read, "validate": validate, "merge": merge}[sys.argv[1]]
json.dump([task(item) for item in json.load(sys.stdin)], sys.stdout)
