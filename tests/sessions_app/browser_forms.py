"""A page's form, as a browser would post it."""

from html.parser import HTMLParser


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.open, self.is_inert = [], None, False

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name = given.get("name")
        if tag == "form":
            self.forms.append({})
        self.is_inert |= tag == "template"
        if self.is_inert or "disabled" in given:
            return
        if tag == "input" and name and given.get("type") != "file":
            is_box = given.get("type") in ("checkbox", "radio")
            if not is_box or "checked" in given:
                self.forms[-1].setdefault(name, []).append(given.get("value", "on" if is_box else ""))
        elif tag in ("textarea", "select") and name:
            self.open = (tag, self.forms[-1].setdefault(name, []))
        elif tag == "option" and self.open and ("selected" in given or not self.open[1]):
            self.open[1][:] = [given["value"]]

    def handle_data(self, data):
        if self.open and self.open[0] == "textarea":
            self.open[1].append(data.removeprefix("\n").replace("\n", "\r\n"))

    def handle_endtag(self, tag):
        self.is_inert &= tag != "template"
        if tag in ("textarea", "select"):
            self.open = None


def form_of(response, having="opened_with"):
    parser = _Fields()
    parser.feed(response.text)
    return next(form for form in parser.forms if having in form)
