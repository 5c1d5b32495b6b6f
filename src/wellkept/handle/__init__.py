"""The public operations, one file an area. `operation.py` says how to add one.

Flows are imported where they are called: a hook process has about 100 ms, and needs one of them.
"""

from wellkept.handle.base import OPERATIONS, Handle

__all__ = ["OPERATIONS", "Handle"]
