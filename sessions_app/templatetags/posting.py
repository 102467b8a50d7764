import secrets

from django import template
from django.template.backends.utils import csrf_input
from django.utils.html import format_html

register = template.Library()


@register.simple_tag(takes_context=True)
def post_fields(context: template.RequestContext) -> str:
    """What every form that posts must hold: Django's CSRF token, and the field by which a repeat is known."""
    field = '{}<input type="hidden" name="submission" value="{}">'
    return format_html(field, csrf_input(context.request), secrets.token_urlsafe())
