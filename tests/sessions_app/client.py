from django.test import Client

# A new one lists every static file.
_HANDLER = Client().handler


def new_client():
    client = Client()
    client.handler = _HANDLER
    return client
