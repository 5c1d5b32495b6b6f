"""The erase flow: select, delete, purge, look, and give a receipt."""
