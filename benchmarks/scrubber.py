"""The scrubber beside detect-secrets, on the generated cases of the tests. Prints JSON.

usage: python benchmarks/scrubber.py      (needs detect-secrets)

The scrubber was developed against these cases and detect-secrets was not, which favours the scrubber.
detect-secrets only reports, so any report on a text counts as finding its secret.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from detect_secrets.core.scan import scan_file
from detect_secrets.settings import default_settings

from wellkept.secrets.scrubber import scrub

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import made_up
import secret_forms


def share(hits):
    return round(sum(hits) / len(hits), 3)


def is_reported(text, file):
    file.write_text(text, encoding="utf-8")
    return any(scan_file(str(file)))


def main():
    rng = random.Random(100)
    secrets = [case for _ in range(5) for case in made_up.secrets_in_places(rng)]
    secrets += [case for prefix in secret_forms.PREFIXES for case in secret_forms.files(rng, prefix)]
    secrets += secret_forms.filled(secret_forms.lines(secret_forms.OTHERS), rng)
    secrets += [(f"$ {command}\n{output}", secret) for command, output, secret in secret_forms.outputs(rng)]
    harmless = [*made_up.look_alikes(rng), *secret_forms.lines(secret_forms.HARMLESS)]
    ours = {
        "found": share([not made_up.survives(secret, scrub(text)) for text, secret in secrets]),
        "look_alikes_kept": share([scrub(text) == text for text in harmless]),
    }
    with tempfile.TemporaryDirectory() as folder, default_settings() as settings:
        # This filter would send what is found to the vendors.
        settings.disable_filters("detect_secrets.filters.common.is_ignored_due_to_verification_policies")
        file = Path(folder, "case.txt")
        theirs = {
            "found": share([is_reported(text, file) for text, _ in secrets]),
            "look_alikes_kept": share([not is_reported(text, file) for text in harmless]),
        }
    print(
        json.dumps(
            {
                "secrets": len(secrets),
                "look_alikes": len(harmless),
                "wellkept": ours,
                "detect-secrets": theirs,
            }
        )
    )


if __name__ == "__main__":
    main()
