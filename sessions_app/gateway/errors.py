from http import HTTPStatus

from django.http import JsonResponse


class GatewayError(Exception):
    """An error in OpenAI's shape. The message is for the caller, and never quotes their text."""

    def __init__(
        self,
        status: int,
        message: str,
        type: str = "invalid_request_error",
        param: str | None = None,
        code: str | None = None,
        *,
        should_retry: bool | None = None,
        headers: dict[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status, self.message, self.type, self.param, self.code = status, message, type, param, code
        may_pass = status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR
        self.should_retry = may_pass if should_retry is None else should_retry
        self.headers = headers or {}

    def body(self) -> dict[str, dict[str, str | None]]:
        return {"error": {"message": self.message, "type": self.type, "param": self.param, "code": self.code}}

    def response(self) -> JsonResponse:
        headers = {"x-should-retry": str(self.should_retry).lower(), **self.headers}
        return JsonResponse(self.body(), status=self.status, headers=headers)
