"""Views parse a request and call an action or a selector."""
