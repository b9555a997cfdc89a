"""The files that a report spells out for its code to read or import."""

import re
import textwrap
from collections.abc import Mapping, Sequence

from repro.issues.blocks import Block
from repro.sources.imports import imports_of

SIZE_LIMIT = 2**16
# With no folder, so that it is written beside the script.
_NAME = r"(?<![\w./\\-])(\w[\w-]{0,80}\.[a-z]\w{0,5})(?![\w/(]|\.\w)"
_HERE_DOCUMENT = re.compile(rf"(?m)^[^\w\n]*cat\b[^>\n]*> *{_NAME}.*\n((?:.*\n)*?)[^\w\n]*(?:EOF|\^D)[^\w\n]*$")
_LISTED = re.compile(rf"(?m)^[^\w\n]*cat +{_NAME} *\n((?:(?! *(?:\$ |>>>)).*\n)+)")
_HEADING = re.compile(rf"\s*(?:%%writefile|#) *(?:file:? *)?{_NAME}:? *\n")
_SHOWS_A_RESULT = re.compile(
    r"(?i)\b(write|writes|written|saved|saves|creates|produces|generate[sd]|output|result\w*|get|got|gives|prints|shows"
    r"|returns|raises|fails|\w*error|load\w*|read\w*|open\w*)\b"
)
_BINARY = re.compile(r".*\.(zip|gz|np[yz]|pkl|pickle|h5|hdf5|pth?|ckpt|onnx|nc|fits|parquet|xlsx?|png|jpe?g|pdf|mp4)")


def files_in(blocks: Sequence[Block]) -> dict[str, str]:
    """Those that a `cat` shows, and the blocks that their first line or the words before them name."""
    files: dict[str, str] = {}
    for block in (one for one in blocks if one.kind == "fenced" and len(one.text) < SIZE_LIMIT):
        text = textwrap.dedent(block.text)
        found = [*_HERE_DOCUMENT.findall(text), *_LISTED.findall(text)]
        named = re.findall(_NAME, block.lead[-200:])
        if not found and (heading := _HEADING.match(text)):
            found = [(heading[1], text[heading.end() :])]
        elif not found and len(named) == 1 and _is_its_content(named[0], block.lead, text):
            found = [(named[0], text)]
        files = dict(found) | files
    return files


def _is_its_content(name: str, lead: str, text: str) -> bool:
    """And not the code that uses it, or what that shows. A wrong content could raise the very error of the report."""
    is_a_failure = "most recent call" in text or re.search(r"(?m)^[\w.]*(Error|Exception|Warning): ", text)
    return not (_SHOWS_A_RESULT.search(lead) or _BINARY.fullmatch(name) or is_a_failure or name in text)


def with_files(code: str, files: Mapping[str, str]) -> tuple[str, list[str]]:
    """The code, which first writes those that it names or imports; and each edit in words."""
    needed: dict[str, str] = {}
    for user in (users := [code]):
        modules = {f"{module}.py" for module in imports_of([user.encode()])}
        for name, content in files.items():
            is_used = name in modules or re.search(rf"""['"](\./)?{re.escape(name)}['"]""", user)
            if is_used and name not in needed and content.strip() not in code and "__future__" not in code:
                needed[name] = content
                users.append(content)
    writes = [
        f"with open({name!r}, 'w', encoding='utf-8') as file: file.write({text!r})" for name, text in needed.items()
    ]
    return "\n".join([*writes, code]), [f"wrote {name} from the report's text" for name in needed]
