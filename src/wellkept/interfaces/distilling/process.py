"""Running a coding agent's command line with no terminal, and ending it if it is stuck."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from wellkept.core.errors import Unavailable
from wellkept.interfaces.hooks.process import INSIDE_DISTILLING

# They tie a client to the session, the project or the editor that this process was started from.
_OF_THE_SESSION = ("WELLKEPT_", "CLAUDECODE", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SSE_PORT", "GEMINI_CLI_IDE_", "PWD")
SHOWN = 500  # characters from the end of what a client printed when it failed


class Client:
    """One client's program, run in a folder of wellkept's own. It signs in by itself, as it does for the user."""

    def __init__(self, program: str, folder: Path, timeout: float) -> None:
        if (path := shutil.which(program)) is None:
            raise Unavailable(f"{program} is not on the PATH.")
        self._program, self._path, self._timeout = program, path, timeout
        self.folder = folder

    def run(self, arguments: Sequence[str], given: str = "", variables: Mapping[str, str] = {}) -> str:
        """Its standard output. People's words go in only as `given`, on standard input, where no shell reads them."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_OF_THE_SESSION)}
        try:
            process = subprocess.Popen(
                [self._path, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=self.folder,
                env={**inherited, **variables, INSIDE_DISTILLING: "1"},
                encoding="utf-8",
                errors="replace",
                start_new_session=True,  # so that it has no terminal to ask on
            )
        except OSError as error:
            raise Unavailable(f"{self._program} could not be started: {error.strerror}.") from None
        try:
            output, errors = process.communicate(given, timeout=self._timeout)
        except subprocess.TimeoutExpired:
            raise Unavailable(f"{self._program} gave no answer in {self._timeout:g} seconds, and was ended.") from None
        finally:
            if process.returncode is None:
                _end(process)
        if process.returncode:
            said = (errors.strip() or output.strip())[-SHOWN:]
            raise Unavailable(f"{self._program} exited with status {process.returncode}.\n{said}".strip())
        return output

    def write(self, name: str, content: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content, encoding="utf-8")
        return path


def _end(process: "subprocess.Popen[str]") -> None:
    """With its children, since most clients start from a launcher."""
    with suppress(psutil.Error):
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    process.kill()
    process.wait()
