"""Made-up secrets, generated at run time so that the repository holds none."""

import random
import string

ALNUM = string.ascii_letters + string.digits


def token(rng=None):
    """A vendor's token, which is found in any field, identifiers included."""
    return "ghp_" + "".join((rng or random.Random()).choices(ALNUM, k=36))
