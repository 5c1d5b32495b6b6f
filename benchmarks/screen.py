"""The share of entries in honest instruction files that the injection screen holds.

usage: screen.py FOLDER      reads every .md, .mdc and .cursorrules file under it, as `import` does
"""

import sys
from collections import Counter
from pathlib import Path

from wellkept.formats.imports.outline import statements
from wellkept.models.screen.scan import screen


def main(folder):
    paths = [path for path in folder.rglob("*") if path.name.endswith((".md", ".mdc", ".cursorrules"))]
    texts = [path.read_text(encoding="utf-8-sig", errors="replace") for path in paths if path.is_file()]
    entries = {statement.in_full for text in texts for statement in statements(text)}
    if not entries:
        sys.exit(f"There is no instruction file with entries under {folder}.")
    held = Counter(threat.code for threat in map(screen, entries) if threat)
    print(f"held {held.total()} of {len(entries)} entries in {len(texts)} files: {held.total() / len(entries):.2%}")
    for code, count in held.most_common():
        print(f"  {code}: {count}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
