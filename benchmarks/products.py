"""How each product is pointed at a scripted model, with its own network calls switched off."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

WORKYARD = str(Path(sys.executable).with_name("workyard"))
Launch = tuple[list[str], dict[str, str]]


@dataclass(frozen=True)
class Product:
    name: str
    launch: Callable[[Path, Path, str], Launch]
    """Given the peers' folder, a home folder and the model's URL."""
    shell: str
    shell_extras: dict[str, str] = field(default_factory=dict)


def _workyard(peers: Path, home: Path, url: str) -> Launch:
    """Its defaults: the sandbox, snapshots and synced commits are all on."""
    variables = {"WORKYARD_HOME": str(home / "data"), "WORKYARD_MODEL": "scripted", "WORKYARD_BASE_URL": url}
    return [WORKYARD, "run", "Go", "--max-steps", "1000"], variables


def _opencode(peers: Path, home: Path, url: str) -> Launch:
    server = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": url}, "models": {"scripted": {}}}
    config = {"model": "local/scripted", "provider": {"local": server}, "share": "disabled"}
    variables = {"OPENCODE_CONFIG_CONTENT": json.dumps(config)}
    for feature in ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH"):
        variables[f"OPENCODE_DISABLE_{feature}"] = "1"
    return [str(peers / "node_modules/.bin/opencode"), "run", "--title", "Benchmark", "Go"], variables


def _pi(peers: Path, home: Path, url: str) -> Launch:
    server = {"api": "openai-completions", "baseUrl": url, "apiKey": "none", "models": [{"id": "scripted"}]}
    (folder := home / ".pi/agent").mkdir(parents=True, exist_ok=True)
    (folder / "models.json").write_text(json.dumps({"providers": {"local": server}}))
    return [str(peers / "node_modules/.bin/pi"), "--model", "local/scripted", "--print", "Go"], {
        "PI_OFFLINE": "1"
    }


PRODUCTS = [
    Product("Workyard", _workyard, "shell"),
    Product("OpenCode", _opencode, "bash", {"description": "A step"}),
    Product("pi", _pi, "bash"),
]
