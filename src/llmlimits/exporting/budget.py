"""How many tokens a reply gets when the user does not say."""

# A tokenizer may spend a token on each character, and another on the space after it.
TOKENS_PER_CHARACTER = 2

_LEAST_TOKENS = 4096


def token_budget(longest_answer: int) -> int:
    """A power of two, of which an answer of so many characters takes at most half."""
    needed = 2 * TOKENS_PER_CHARACTER * longest_answer
    return max(_LEAST_TOKENS, 1 << (needed - 1).bit_length())
