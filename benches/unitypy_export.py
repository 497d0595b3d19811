"""Export a Unity file or folder as a user of UnityPy would: unitypy_export.py json|png SOURCE FOLDER."""

import contextlib
import json
import sys
import warnings
from pathlib import Path

import UnityPy  # type: ignore[import-untyped, import-not-found, unused-ignore]

# Pillow's fastest level gives files of about the size that assetfs writes.
PNG_LEVEL = 1


def main() -> None:
    form, source, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
    warnings.simplefilter("ignore")
    vars(UnityPy.config)["FALLBACK_UNITY_VERSION"] = "2022.3.10f1"
    folder.mkdir()
    for number, item in enumerate(UnityPy.load(source).objects):
        # UnityPy raises many kinds of error for an object that it cannot read.
        with contextlib.suppress(Exception):
            if form == "json":
                text = json.dumps(item.read_typetree(), indent=2, default=lambda data: bytes(data).hex())
                (folder / f"{number}.json").write_text(text, encoding="utf-8")
            elif item.type.name == "Texture2D":
                item.read().image.save(folder / f"{number}.png", compress_level=PNG_LEVEL)


if __name__ == "__main__":
    main()
