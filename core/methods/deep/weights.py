"""Pretrained weights, from Hugging Face or a folder: safetensors only, and never a model's own code."""

from pathlib import Path

import huggingface_hub as hub

from mammobench.core.errors import UnavailableError
from mammobench.core.methods import progress

# Fixed commits: stored scores stay valid, and a cached copy is used without asking the network.
REVISIONS = {
    "microsoft/resnet-18": "65a5785d9156231087c481e0c7dd33a5ff6f7e3e",
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "facebook/dinov2-base": "f9e44c814b77203eaa57a6bdbbd535f21ede1415",
}
FILES = ("config.json", "model.safetensors")


def folder_of(repository: str) -> Path:
    """Where one of the catalogue's models lies, once it is downloaded."""
    hub.logging.set_verbosity_error()
    return [_fetch(repository, name) for name in FILES][-1].parent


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
