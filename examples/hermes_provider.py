"""Two Hermes sessions, less the model. Run it with Hermes's Python. The home and the store are throw-away folders."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

with TemporaryDirectory() as home:
    os.environ.update(HERMES_HOME=home, WELLKEPT_STORE=str(Path(home, "store")))
    plugin = Path(home, "plugins", "wellkept")
    plugin.mkdir(parents=True)
    (plugin / "__init__.py").write_text("from wellkept.compat.hermes import WellkeptMemoryProvider, register\n")

    # Hermes reads its home as it is imported.
    from agent.memory_manager import MemoryManager, build_memory_context_block
    from plugins.memory import load_memory_provider

    def start(session):
        manager = MemoryManager()
        manager.add_provider(load_memory_provider("wellkept"))
        manager.initialize_all(session, platform="cli")
        return manager

    monday = start("monday")
    monday.sync_all("I live in Porto.", "Noted.")
    monday.shutdown_all()

    tuesday = start("tuesday")
    print(build_memory_context_block(tuesday.prefetch_all("Where do I live?")))
    tuesday.shutdown_all()
