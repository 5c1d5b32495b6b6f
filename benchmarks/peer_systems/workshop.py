"""Makes each system's environment, and starts its process there with a throw-away home and no telemetry."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import constants, hf_hub_download

from peer_systems.catalogue import ENVIRONMENTS

BENCHMARKS = Path(__file__).resolve().parents[1]
MODEL, WEIGHTS = "Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"
SPACY_MODEL = (
    "https://github.com/explosion/spacy-models/releases/download/"
    "en_core_web_sm-3.8.0/en_core_web_sm-3.8.0-py3-none-any.whl"
)
QUIET = {
    "MEM0_TELEMETRY": "False",
    "ANONYMIZED_TELEMETRY": "False",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
}


class Workshop:
    def __init__(self, folder):
        self.folder = folder.resolve()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.variables = QUIET | {
            "HF_HUB_CACHE": constants.HF_HUB_CACHE,
            "PEERS_WEIGHTS": hf_hub_download(MODEL, WEIGHTS),
            "PEERS_TOKENIZER": hf_hub_download(MODEL, "tokenizer.json"),
            "PEERS_VECTORS": str(self.folder / "vectors.db"),
        }

    def install(self, names, spacy_model=None):
        """Returns the names of the environments that could not be made. uv has printed why."""
        self._make("wellkept", "--reinstall-package", "wellkept", BENCHMARKS.parent)
        failed = set()
        for name in names:
            try:
                self._make(name, *ENVIRONMENTS[name])
                if name == "mem0-hybrid":
                    self._add_spacy_model(name, spacy_model)
            except subprocess.CalledProcessError:
                failed.add(name)
        return failed

    def versions(self, environment):
        listed = json.loads(_uv("pip", "list", "--python", self._python(environment), "--format", "json"))
        return {package["name"]: package["version"] for package in listed}

    def version(self, environment):
        package = re.match(r"[\w-]+", ENVIRONMENTS[environment][0])[0]
        return f"{package} {self.versions(environment)[package]}"

    def installed_bytes(self, environment):
        """Without bytecode, Python itself or the embedding model."""
        files = self._packages(environment).rglob("*")
        return sum(file.stat().st_size for file in files if file.is_file() and file.suffix != ".pyc")

    def scratch(self):
        return tempfile.TemporaryDirectory(dir=self.folder)

    @contextmanager
    def running(self, system, store):
        """A function that calls a method of `worker.Session` in a new process, with the store open."""
        log = self.folder / f"{system.environment}.log"
        command = [self._python(system.environment), "-m", "peer_systems.worker"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with self.scratch() as home, log.open("a") as errors:
            variables = self.variables | {"HOME": home, "TMPDIR": home}
            with subprocess.Popen(command, cwd=BENCHMARKS, env=variables, stderr=errors, **pipes) as process:

                def call(method, *arguments):
                    print(json.dumps([method, arguments]), file=process.stdin, flush=True)
                    if not (reply := process.stdout.readline()):
                        raise RuntimeError(f"{system.name} stopped in {method}. See {log}.")
                    return json.loads(reply)

                call("open", system.adapter, str(store), system.options)
                yield call

    def _make(self, environment, *requirements):
        if not self._python(environment).exists():
            _uv("venv", "--python", sys.executable, self.folder / "envs" / environment)
        self._add(environment, *requirements)

    def _add_spacy_model(self, environment, folder):
        for part in folder.glob("en_core_web_sm*") if folder else ():
            shutil.copytree(part, self._packages(environment) / part.name, dirs_exist_ok=True)
        if "en-core-web-sm" not in self.versions(environment):
            self._add(environment, SPACY_MODEL)

    def _add(self, environment, *requirements):
        _uv("pip", "install", "--compile-bytecode", "--python", self._python(environment), *requirements)

    def _python(self, environment):
        return self.folder / "envs" / environment / "bin" / "python"

    def _packages(self, environment):
        return next((self.folder / "envs" / environment).glob("lib/*/site-packages"))


def _uv(*arguments):
    return subprocess.run(["uv", "--quiet", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout
