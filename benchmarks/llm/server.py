"""A real Ollama server on loopback, with a small model from Hugging Face."""

from __future__ import annotations

import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

from cliare.assist.settings import LONGEST_DEADLINE, Endpoint

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
SECONDS_TO_START = 120
#: It samples greedily and on one thread, so that a run can be repeated.
MODELFILE = '''FROM .
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER top_k 1
PARAMETER repeat_penalty 1
PARAMETER num_predict 60
PARAMETER num_thread 1
'''


@contextmanager
def serving(program: str) -> Iterator[Endpoint]:
    """Downloads the model once, and serves it from a temporary home."""
    from huggingface_hub import snapshot_download

    files = ["config.json", "tokenizer*.json", "model.safetensors"]
    weights = snapshot_download(MODEL, allow_patterns=files)
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    with TemporaryDirectory() as home:
        folder = Path(shutil.copytree(weights, f"{home}/model"))
        (folder / "Modelfile").write_text(MODELFILE)
        env = {"HOME": home, "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
        quietly = {"env": env, "cwd": folder, "stdout": DEVNULL, "stderr": DEVNULL}
        with subprocess.Popen([program, "serve"], start_new_session=True, **quietly) as server:
            try:
                until = time.monotonic() + SECONDS_TO_START
                while subprocess.run([program, "list"], **quietly).returncode:
                    if time.monotonic() > until:
                        raise RuntimeError(f"{program} serve did not start.")
                    time.sleep(0.2)
                subprocess.run([program, "create", "smollm2"], check=True, **quietly)
                yield Endpoint(f"http://{host}/v1", "smollm2", timeout=LONGEST_DEADLINE)
            finally:
                # The model runs in a child of the server.
                os.killpg(server.pid, signal.SIGKILL)


def ollama() -> str | None:
    return shutil.which(os.environ.get("CLIARE_OLLAMA", "ollama"))
