"""A script that builds the project in its working folder through the hooks of PEP 517.

    build_wheel.py SETTINGS_AS_JSON

It leaves a wheel in the output folder, or else a list of further packages that the backend asks for. The hooks are
called directly because `build` would have to come from the user's index, in a version for each old Python."""

import importlib
import importlib.util
import json
import os
import re
import shlex
import sys
import sysconfig
import traceback
from functools import reduce
from typing import Any, Callable, Dict


def main(settings: Dict[str, Any]) -> None:
    output = os.path.abspath(settings["output"])
    os.makedirs(output)
    os.chdir(settings["project"])
    sys.path[:1] = map(os.path.abspath, settings["backend_path"])
    if importlib.util.find_spec("setuptools_scm") and not os.path.exists("PKG-INFO"):
        # It would ask git which files to package. A checkout's copy has no history, and holds just those files.
        with open("MANIFEST.in", "a") as manifest:
            manifest.write("\ngraft .\n")

    _quote_prefix()

    def backend() -> Any:
        module, _, inner = settings["backend"].partition(":")
        return reduce(getattr, filter(None, inner.split(".")), importlib.import_module(module))

    def ask() -> None:
        wanted: Any = getattr(backend(), "get_requires_for_build_wheel", list)()
        if wanted and set(wanted) - set(settings["present"]):
            with open(os.path.join(output, "requires.json"), "w") as listing:
                json.dump(list(wanted), listing)

    if not settings["asked"]:
        _in_child(ask)
    if not os.listdir(output):
        _in_child(lambda: backend().build_wheel(output))


def _quote_prefix() -> None:
    """The interpreter's compiler flags name its folder, and would be split at a space in that."""
    sysconfig.get_config_vars()
    recorded = [
        vars(module)["build_time_vars"] for name, module in sys.modules.items() if name.startswith("_sysconfigdata")
    ]
    for variables in [sysconfig.get_config_vars(), *recorded]:
        for name, value in variables.items():
            if isinstance(value, str) and re.search(r"^(CC|CXX|OPT)$|FLAGS|SHARED", name):
                variables[name] = value.replace(sys.base_prefix, shlex.quote(sys.base_prefix))


def _in_child(hook: Callable[[], object]) -> None:
    """A backend expects a new process for each hook."""
    child = os.fork()
    if child == 0:
        try:
            hook()
        except BaseException as error:
            sys.stderr.write("".join(traceback.format_exception_only(type(error), error)))
            os._exit(1)
        os._exit(0)
    if os.waitpid(child, 0)[1]:
        sys.exit(1)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
