"""The policy page as a browser would post it, and a policy as the release stored it."""

from html.parser import HTMLParser

from sessions_app.models import Policy

ROOT = "/admin/sessions_app/policy/"


class FormReader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.fields, self.inside, self.select, self.textarea = {}, False, None, None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name = None if "disabled" in given else given.get("name")
        if tag == "form":
            self.inside = given.get("id") == "policy-form"
        elif not self.inside:
            return
        elif tag == "select":
            self.select = name
        elif tag == "option" and self.select and ("selected" in given or self.select not in self.fields):
            self.fields[self.select] = given["value"]
        elif tag == "textarea":
            self.textarea = name
        elif tag == "input" and name and given["type"] not in ("checkbox", "radio"):
            self.fields[name] = given.get("value", "")
        elif tag == "input" and name and "checked" in given:
            self.fields[name] = given.get("value", "on")

    def handle_data(self, text):
        if self.textarea:
            self.fields[self.textarea] = text.removeprefix("\n")

    def handle_endtag(self, tag):
        self.textarea = None
        self.inside &= tag != "form"


def as_released(rules):
    newer = ("from_first_message", "allow_sharing", "alert_on_critical")
    return {setting: value for setting, value in rules.to_dict().items() if setting not in newer}


def policy(name="General"):
    return Policy.objects.get(name=name)


def fields_in(page):
    reader = FormReader()
    reader.feed(page)
    return reader.fields


def fields_at(client, url):
    return fields_in(client.get(url).text)


def fields_of(client, name="General"):
    return fields_at(client, f"{ROOT}{policy(name).pk}/change/")


def post(client, name, fields):
    """Gives the problem, if there is one."""
    response = client.post(f"{ROOT}{policy(name).pk}/change/", fields)
    return None if response.status_code == 302 else str(response.context["problem"])


def save(client, of="General", **changes):
    return post(client, of, fields_of(client, of) | changes)
