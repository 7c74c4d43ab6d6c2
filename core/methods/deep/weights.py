"""Pretrained weights, from Hugging Face or a folder: safetensors only, and never a model's own code."""

import hashlib
from pathlib import Path

import huggingface_hub as hub

from mammobench.core.errors import InputError, UnavailableError
from mammobench.core.methods import progress

# Fixed commits: stored scores stay valid, and a cached copy is used without asking the network.
REVISIONS = {
    "microsoft/resnet-18": "65a5785d9156231087c481e0c7dd33a5ff6f7e3e",
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "facebook/dinov2-base": "f9e44c814b77203eaa57a6bdbbd535f21ede1415",
}
FILES = ("config.json", "model.safetensors")
WEIGHTS = "model*.safetensors*"  # one file, or several with their index


def folder_of(model: str) -> Path:
    """Where a model lies, once it is downloaded. It has a name on Hugging Face, or an absolute path."""
    hub.logging.set_verbosity_error()
    if model in REVISIONS:
        return [_fetch(model, name) for name in FILES][-1].parent
    folder = Path(model) if Path(model).is_absolute() else _latest(model)
    if not ((folder / FILES[0]).is_file() and any(folder.glob(WEIGHTS))):
        raise InputError(
            f"{model} needs a config.json and a model.safetensors, as `save_pretrained` writes them. "
            "Weights in other formats can run code, so they are not read."
        )
    return folder


def digest_of(folder: Path) -> str:
    """Covers the architecture and every weight."""
    digest = hashlib.sha256()
    for path in (folder / FILES[0], *sorted(folder.glob(WEIGHTS))):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def _latest(repository: str) -> Path:
    """Offline, the hub gives the copy that it has."""
    try:
        return Path(hub.snapshot_download(repository, allow_patterns=[FILES[0], WEIGHTS]))
    except Exception as error:
        raise UnavailableError(
            f"{repository} is not a folder, and could not be had from Hugging Face ({type(error).__name__}). "
            "Check the name and the connection. A gated model needs `hf auth login` first."
        ) from error


def _fetch(repository: str, name: str) -> Path:
    revision = REVISIONS[repository]
    if isinstance(cached := hub.try_to_load_from_cache(repository, name, revision=revision), str):
        return Path(cached)
    progress.report(f"downloading {repository}")
    try:
        # A download retries for a long time when offline; this one request does not.
        hub.get_hf_file_metadata(hub.hf_hub_url(repository, name, revision=revision), timeout=5)
        return Path(hub.hf_hub_download(repository, name, revision=revision))
    except Exception as error:  # the hub raises OSError, and whatever its HTTP library does
        raise UnavailableError(
            f"The weights of {repository} are not on this computer and could not be downloaded from "
            f"Hugging Face ({type(error).__name__}). Run the method once while online, and they are kept."
        ) from error
