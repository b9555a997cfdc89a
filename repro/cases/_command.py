"""Runs a module as `python -m` does."""

import importlib
import runpy
import sys


def command(module):
    """Import the module now, so that a broken import is `blocked`. Returns a function that runs it."""
    importlib.import_module(module)
    del sys.modules[module]

    def run(*arguments):
        sys.argv = [module, *arguments]
        runpy.run_module(module, run_name="__main__", alter_sys=True)

    return run
