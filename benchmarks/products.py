"""How each product is installed and pointed at a scripted model, with its own network calls switched off."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.programs import NODE

WORKYARD = str(Path(sys.executable).with_name("workyard"))
PACKAGES = ("opencode-ai@1.19.5", "@mariozechner/pi-coding-agent@0.73.1")
PEERS = Path(__file__).parents[1] / ".tools/peers"
Launch = tuple[list[str], dict[str, str]]


@dataclass(frozen=True)
class Product:
    name: str
    launch: Callable[[Path, str], Launch]
    """Given a home folder and the model's URL."""
    shell: str
    shell_extras: dict[str, str] = field(default_factory=dict)


def install_peers() -> None:
    stamp, programs = PEERS / "installed", Path(sys.executable).parent
    if not stamp.exists() or stamp.read_text() != str(PACKAGES):
        install = [programs / "npm", "install", "--prefix", PEERS, "--no-audit", "--loglevel=error"]
        path = {"PATH": f"{programs}:{os.environ['PATH']}"}
        subprocess.run([*install, *PACKAGES], env=os.environ | path, check=True)
        stamp.write_text(str(PACKAGES))


def _workyard(home: Path, url: str) -> Launch:
    """Its defaults: the sandbox, snapshots and synced commits are all on."""
    variables = {"WORKYARD_HOME": str(home / "data"), "WORKYARD_MODEL": "scripted", "WORKYARD_BASE_URL": url}
    return [WORKYARD, "run", "Go", "--max-steps", "10000", "--context-window", "10000000"], variables


def _opencode(home: Path, url: str) -> Launch:
    server = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": url}, "models": {"scripted": {}}}
    config = {"model": "local/scripted", "provider": {"local": server}, "share": "disabled"}
    variables = {"OPENCODE_CONFIG_CONTENT": json.dumps(config)}
    for feature in ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH"):
        variables[f"OPENCODE_DISABLE_{feature}"] = "1"
    return [str(PEERS / "node_modules/.bin/opencode"), "run", "--title", "Benchmark", "Go"], variables


def _pi(home: Path, url: str) -> Launch:
    server = {"api": "openai-completions", "baseUrl": url, "apiKey": "none", "models": [{"id": "scripted"}]}
    (folder := home / ".pi/agent").mkdir(parents=True, exist_ok=True)
    (folder / "models.json").write_text(json.dumps({"providers": {"local": server}}))
    pi = [str(NODE), str(PEERS / "node_modules/.bin/pi")]
    return [*pi, "--model", "local/scripted", "--print", "Go"], {"PI_OFFLINE": "1"}


PRODUCTS = [
    Product("Workyard", _workyard, "shell"),
    Product("OpenCode", _opencode, "bash", {"description": "A step"}),
    Product("pi", _pi, "bash"),
]
