class BadRecognizer(Exception):
    """An entry of CAMP_RECOGNIZERS cannot be used, and why."""


class RecognizerFailed(Exception):
    """An operator's recognizer gave no answer, so the text is not screened. The message holds none of the text."""
