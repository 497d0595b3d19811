"""validate.py SCHEMAS JSON: validates JSON/Type/**/*.json against SCHEMAS/Type.schema.json."""

import json
import sys
from pathlib import Path

import jsonschema_rs


def main(schemas: Path, tree: Path) -> int:
    valid = invalid = 0
    for folder in sorted(tree.iterdir()):
        validator = jsonschema_rs.validator_for(
            json.loads((schemas / f"{folder.name}.schema.json").read_bytes())
        )
        for file in folder.rglob("*.json"):
            if validator.is_valid(json.loads(file.read_bytes())):
                valid += 1
            else:
                invalid += 1
                print(f"invalid: {file}", file=sys.stderr)
    print(f"{valid} valid, {invalid} invalid")
    return 1 if invalid else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
