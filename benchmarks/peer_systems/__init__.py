"""The parts of `peers.py`. The modules named `with_*` each run inside one system's own environment."""
