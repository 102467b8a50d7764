class Refused(Exception):
    """A request that CAMP will not carry out. The message is for the user, and never quotes their text."""

    status = 400
