"""A program: has cloud-init split, merge and validate each user data of its input. None is run."""

import json
import sys
import tempfile
from pathlib import Path

import yaml
from cloudinit import handlers, helpers, user_data
from cloudinit.config import schema
from cloudinit.handlers.cloud_config import CloudConfigPartHandler


def read(text, folder):
    paths, scripts = helpers.Paths({"cloud_dir": folder, "run_dir": folder}), {}
    hooks = []
    merger = CloudConfigPartHandler(paths)
    merger.cloud_fn = f"{folder}/merged"

    def take(_, name, payload, headers):
        if (content_type := headers["Content-Type"]) == "text/x-shellscript":
            scripts[name] = payload
        elif content_type == "text/cloud-boothook":
            hooks.append(payload)
        else:
            assert content_type == "text/cloud-config", content_type
            merger.handle_part(None, content_type, name, payload, "always", headers)

    handlers.walk(user_data.UserDataProcessor(paths).process(text.encode()), take, None)
    merger.handle_part(None, handlers.CONTENT_END, None, None, "always", {})
    config, problem = yaml.safe_load(Path(merger.cloud_fn).read_text()) or {}, None
    try:
        schema.validate_cloudconfig_schema(config, schema.get_schema(), strict=True)
    except schema.SchemaValidationError as error:
        problem = str(error)
    return {"config": config, "scripts": scripts, "hooks": hooks, "problem": problem}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps({name: read(text, folder) for name, text in json.load(sys.stdin).items()}))
