"""Keyword arguments that came, went or moved between releases."""

import inspect


def accepted(function, **keywords):
    """Those of the keywords that this release's function takes."""
    names = inspect.signature(function).parameters
    return {name: value for name, value in keywords.items() if name in names}
