"""Requests to the Hugging Face Hub, with timeouts, bounded retries and errors that say what to do.

Its client is imported only when used, so that scoring a local folder does not need it.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import cache
from json import JSONDecodeError
from typing import Any, TypeVar

from llmlimits.scoring.errors import InputError

Reply = TypeVar("Reply")

HUB_TIMEOUT_SECONDS = 90  # The Hub itself gives up on a commit after 60.
HUB_ATTEMPTS = 5

_LONGEST_WAIT_SECONDS = 300  # The length of its rate limit's window.
# 409 and 412 mean that someone else's commit came first.
_PASSING_STATUSES = {408, 409, 412, 429, 500, 502, 503, 504}


class HubUnreachable(InputError):
    """The Hub gave no usable answer, though it may later."""


class HubChanged(Exception):
    """A repo changed between two requests, so the whole task should be tried again."""


def ask_hub(task: Callable[[], Reply], subject: str, attempts: int = HUB_ATTEMPTS) -> Reply:
    """Runs `task`, which must be safe to repeat. `subject` is what it does, as in "read a/b"."""
    _set_up_client()
    attempt = 1
    while True:
        try:
            return task()
        except InputError:
            raise
        except Exception as failure:
            wait = _wait_after(failure, subject, attempt)
            if attempt == attempts:
                raise HubUnreachable(f"could not {subject}: {_describe(failure)}.") from None
        time.sleep(wait)
        attempt += 1


@cache
def _set_up_client() -> None:
    """The Hub's own client would wait for ever."""
    try:
        import httpx2
        from huggingface_hub import is_offline_mode, set_client_factory
        from huggingface_hub.utils.tqdm import disable_progress_bars
    except ImportError:
        raise InputError('reading the Hub needs: pip install "huggingface-hub>=2.9"') from None

    def before_sending(request: httpx2.Request) -> None:
        if is_offline_mode():
            raise HubUnreachable("the Hub is switched off by HF_HUB_OFFLINE.")
        limits = request.extensions["timeout"]
        request.extensions["timeout"] = {key: limits[key] or HUB_TIMEOUT_SECONDS for key in limits}

    if not sys.stderr.isatty():
        disable_progress_bars()
    hooks = {"request": [before_sending]}
    set_client_factory(
        lambda: httpx2.Client(event_hooks=hooks, follow_redirects=True, timeout=None)
    )


def _wait_after(failure: Exception, subject: str, attempt: int) -> float:
    """How long to wait before another try. Raises if none could succeed."""
    import httpx2
    from huggingface_hub.errors import LocalEntryNotFoundError

    response = _response_to(failure)
    if response is not None and response.status_code not in _PASSING_STATUSES:
        raise InputError(f"could not {subject}: {_explain(response, failure)}") from None
    # An error page in HTML shows up as bad JSON.
    passing = httpx2.TransportError, JSONDecodeError, LocalEntryNotFoundError, HubChanged
    if response is None and not any(isinstance(cause, passing) for cause in _causes(failure)):
        if isinstance(failure, OSError | ValueError | RuntimeError):
            raise InputError(f"could not {subject}: {_describe(failure)}.") from None
        raise failure
    asked = response.headers.get("retry-after", "") if response is not None else ""
    return min(int(asked) if asked.isdecimal() else 1 << (attempt - 1), _LONGEST_WAIT_SECONDS)


def _explain(response: Any, failure: Exception) -> str:
    code = response.headers.get("x-error-code")
    if code == "RevisionNotFound":
        return "the repo has no such tag, branch or commit."
    if code == "RepoNotFound":
        return "the Hub has no such dataset, or it is private and your token cannot see it."
    if response.status_code == 401:
        return "the Hub did not accept the token. Set HF_TOKEN, or run `hf auth login`."
    if response.status_code == 403:
        return (
            "the token lacks permission. Publishing needs write access, and an account that is "
            "the namespace or a member of it; --namespace chooses another."
        )
    return f"{_describe(failure)}."


def _describe(failure: Exception) -> str:
    from huggingface_hub import get_token

    response = _response_to(failure)
    if response is not None and response.status_code in _PASSING_STATUSES:
        return f"the Hub answered {response.status_code} {response.reason_phrase}"
    if isinstance(failure, JSONDecodeError):
        return "the Hub answered with an error page"
    text = " ".join(str(failure.__cause__ or failure).split()) or type(failure).__name__
    token = get_token()
    return (text.replace(token, "[token]") if token else text)[:500].rstrip(".")


def _response_to(failure: Exception) -> Any:
    responses = (getattr(cause, "response", None) for cause in _causes(failure))
    return next((response for response in responses if response is not None), None)


def _causes(failure: BaseException | None) -> Iterator[BaseException]:
    while failure:
        yield failure
        failure = failure.__cause__
