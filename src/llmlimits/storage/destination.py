"""Where a build goes: a local folder, or a URL that fsspec opens."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import cast
from urllib.parse import urlsplit

from llmlimits.scoring.errors import InputError
from llmlimits.storage import object_store, replacement
from llmlimits.storage.workspace import Workspace


def destination(out: str) -> Path:
    """A URL gives a `UPath`, which has a Path's methods."""
    if "://" not in out:
        return Path(out)
    from upath import UPath
    from upath.implementations.cloud import CloudPath

    try:
        if any(urlsplit(url).password or urlsplit(url).query for url in out.split("::")):
            raise InputError("keep secrets out of --out: the store's own settings supply them.")
        place = UPath(out)
        if place.protocol in ("file", "local"):
            return Path(place.path)
        if isinstance(place, CloudPath):  # A listing goes stale as other machines write.
            place = UPath(out, use_listings_cache=False)
        # Making a folder would create a mistyped bucket.
        is_there = place.fs.exists(place.anchor or "/")
    except InputError:
        raise
    except ImportError as missing:
        raise InputError(f'cannot open {out}: {missing}. For S3: pip install ".[dask]"') from None
    except Exception as failure:  # Each store's client has errors of its own.
        raise InputError(f"cannot open {out}: {failure}.") from None
    if not is_there:
        raise InputError(f"cannot open {out}: {place.anchor} does not exist, or is closed to you.")
    return cast(Path, place)


def replacing(folder: Path, key: str | None) -> AbstractContextManager[Workspace]:
    """A workspace whose draft takes the place of `folder` if the block succeeds.

    With a key, it outlasts an interruption, and the next build with that key goes on in it.
    """
    store = replacement if isinstance(folder, Path) else object_store
    workspace: AbstractContextManager[Workspace] = store.replacing(folder, key)
    return workspace
