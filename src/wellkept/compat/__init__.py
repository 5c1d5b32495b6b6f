"""wellkept behind other frameworks' interfaces: one module for each."""
