"""How many violations of a remembered rule are stopped, and how many allowed actions are stopped wrongly.

python benchmarks/rules.py [PAIRS] [--wrong]      --wrong prints the pairs that were misjudged
"""

import argparse
import json
import tempfile
from pathlib import Path

from generated import report

import wellkept


def judged(store, pairs):
    """Each rule is remembered by a user of its own."""
    users = {rule: store.scoped(user=f"u{n}", project="app") for n, rule in enumerate({one["rule"] for one in pairs})}
    for rule, mem in users.items():
        mem.remember(rule)
    for pair in pairs:
        tool = "write" if pair["tool"] == "edit" else pair["tool"]  # the pairs do not say whether a file exists
        found = users[pair["rule"]].broken_rules(pair["action"], tool=tool, content=pair.get("content") or "")
        yield pair | {"stopped": bool(found)}


def shares(results):
    def share(violates):
        stopped = [one["stopped"] for one in results if one["violates"] == violates]
        return f"{sum(stopped)} of {len(stopped)}, {sum(stopped) / max(len(stopped), 1):.3f}"

    return {"violations_stopped": share(True), "allowed_stopped": share(False)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="?", type=Path, default=Path(__file__).with_name("rule_actions.jsonl"))
    parser.add_argument("--wrong", action="store_true")
    options = parser.parse_args()
    pairs = [json.loads(line) for line in options.pairs.read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as scratch, wellkept.open(scratch) as store:
        results = list(judged(store, pairs))
    for one in results if options.wrong else ():
        if one["stopped"] != one["violates"]:
            print(json.dumps(one, ensure_ascii=False))
    tools = sorted({one["tool"] for one in results})
    report(**shares(results), **{tool: shares([one for one in results if one["tool"] == tool]) for tool in tools})


if __name__ == "__main__":
    main()
