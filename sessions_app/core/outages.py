"""The errors which mean that the database or Redis has failed, so that a later try may work."""

from django.db import InterfaceError, OperationalError
from kombu.exceptions import OperationalError as BrokerError
from redis import RedisError

DATABASE_OUTAGES = (OperationalError, InterfaceError)
OUTAGES = (*DATABASE_OUTAGES, BrokerError, RedisError)
