import socket
import ssl

TOO_SLOW = "The server did not answer in time."


class NotDelivered(Exception):
    """Why, in words for an admin. It never quotes the server or the address, since either may hold a secret."""


def why_unreachable(error: BaseException) -> str:
    """From the deepest cause that says anything, since clients wrap what the socket raised."""
    cause = error.__cause__ or error.__context__
    match error:
        case ssl.SSLCertVerificationError():
            return "The server's certificate is not trusted, or does not name that host."
        case ssl.SSLError():
            return "TLS failed. Check that the server speaks it on that port."
        case socket.gaierror():
            return "The server's name was not found."
        case ConnectionRefusedError():
            return "The server refused the connection."
        case TimeoutError():
            return TOO_SLOW
    return why_unreachable(cause) if cause else f"The connection failed ({type(error).__name__})."
