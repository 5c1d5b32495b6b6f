"""Commands for the server, its tokens and the console."""

import typer

app = typer.Typer()
