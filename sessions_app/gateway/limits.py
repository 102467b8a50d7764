"""Where the gateway is, and how much one call may hold. The guards read this before Django is set up."""

LARGEST_BODY = 2 * 1024 * 1024
MOST_CHARACTERS = 400_000
MOST_MESSAGES = 2_000
# Of content parts or tool calls in a message, and of tools.
MOST_ITEMS = 128
DEEPEST = 40


def is_gateway_path(path: str) -> bool:
    return path == "/v1" or path.startswith("/v1/")
