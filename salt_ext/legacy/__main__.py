"""Print the line of minion config that makes the old names ours on Salt 3006 and 3007."""

import json

from salt_ext.legacy import FOLDER

if __name__ == "__main__":
    print(f"module_dirs: {json.dumps([str(FOLDER)])}")
