"""What a report shows its code to print: after prompts, in blocks of their own, or in a sentence."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from repro.issues.blocks import Block
from repro.issues.leads import is_a_wish, is_healthy, is_the_past
from repro.issues.snippets import Pieces, Snippet, has_blocks_of_code
from repro.judging import printed
from repro.judging.reported import ReportedOutput

_IN_A_SENTENCE = re.compile(
    r"(?i)\b(prints?|printed|(outputs?|result)( is)?|returns?|gives?( me)?|produc(es|ing)|get|got|shows?|actual\w*"
    r"|(printed|prints|shown|displayed|rendered|parsed) (as|to)|yields|evaluates to)\W*$"
)
_NOT_PRINTED = re.compile(r"\s*(\$ |>|PS )|.*Warning: |\s+(logger|warnings)\.\w+\(")
_WARNED = re.compile(r"(?m)^.*:\d+: \w*Warning: .*(\n  .*)?")
_ABOUT_THE_MACHINE = re.compile(r"(?i)^\W*(system info|(\w+ )?versions?\W*$)|\bpip (freeze|list)\b|show_versions")
_VERSION_LINE = re.compile(r"\W*[A-Za-z][\w -]{0,40}[:= ]+v?\d+\.\d+\.\d")


class Outputs(NamedTuple):
    sure: Sequence[ReportedOutput] = ()
    hinted: Sequence[ReportedOutput] = ()
    """They may be what is wished for, which only the reporter's own release is known not to print."""
    examples: Sequence[Snippet] = ()
    """If there are several, which must all run for that."""


class _Example(NamedTuple):
    snippet: Snippet | None
    outputs: list[ReportedOutput]
    is_healthy: bool
    is_wished: bool = False


def outputs_in(pieces: Pieces) -> Outputs:
    """Reporters set right examples beside the wrong one, and seldom say which is which. So all of them must show."""
    examples = _examples(pieces)
    actual = {line for one in examples if not one.is_wished for line in _shown_lines(one.snippet)}
    examples = [one for one in examples if not (one.is_wished and actual.intersection(_shown_lines(one.snippet)))]
    coded = [one for one in examples if one.snippet]
    if len(coded) > 1:
        lines = tuple(line for one in coded for line in one.outputs[0].wrong)
        found = [] if all(one.is_healthy for one in coded) else [ReportedOutput(lines, is_scattered=True)]
    else:
        found = [output for one in examples if not one.is_healthy for output in one.outputs]
    together = [one.snippet for one in coded if one.snippet and len(coded) > 1]
    if any(one.is_wished for one in examples):
        return Outputs(hinted=found, examples=together)
    return Outputs([*found, *(() if together else _in_sentences(pieces))], examples=together)


def _examples(pieces: Pieces) -> list[_Example]:
    """A block of output belongs to the code before it."""
    shown = [
        block
        for block, snippet in pieces
        if not snippet and block.kind in ("fenced", "output") and "most recent call" not in block.text
        if not (_describes_the_machine(block) or block.is_a_foil)
    ]
    wished = [_lines(block) for block in shown if is_a_wish(block.lead)]
    examples: dict[str, _Example] = {}
    code, lead = None, ""
    has_blocks = has_blocks_of_code(pieces)
    for block, snippet in pieces:
        if block.kind == "inline" and has_blocks:
            break
        if snippet:
            code, lead = snippet, block.lead
        if snippet and snippet.output and not (_describes_the_machine(block) or block.is_a_foil):
            output = ReportedOutput(printed.lines_in(_WARNED.sub("", snippet.output)), is_scattered=True)
            is_wished = is_a_wish(lead) and not is_healthy(lead)
            examples.setdefault(snippet.code + snippet.output, _Example(snippet, [output], is_healthy(lead), is_wished))
        elif block in shown and not is_a_wish(block.lead) and (wrong := _lines(block)) not in wished:
            right = next((right for right in wished if len(right) == len(wrong)), ())
            is_right = is_healthy(block.lead) or (is_healthy(lead) and not block.lead.strip())
            example = examples.setdefault(code.code + code.output if code else "", _Example(code, [], is_right))
            example.outputs.append(ReportedOutput(wrong, right))
    # The word "Output:" before a fence announces an empty block, which must not stand for the example.
    for one in examples.values():
        one.outputs[:] = [output for output in one.outputs if printed.says_something(output.wrong)]
    return [one for one in examples.values() if one.outputs]


def _in_sentences(pieces: Pieces) -> Iterator[ReportedOutput]:
    for block, _ in pieces:
        clause = re.split(r"[.,;] |\bbut\b", block.lead)[-1]
        is_right = block.is_a_foil or is_a_wish(clause) or is_the_past(clause)
        if block.kind == "inline" and _IN_A_SENTENCE.search(clause) and not is_right:
            yield ReportedOutput(printed.lines_in(block.text))


def _shown_lines(snippet: Snippet | None) -> list[str]:
    *before, last = (snippet.code if snippet else "").strip().split("\n")
    return [*(line for line in before if re.match(r"p?print\(", line)), last]


def _describes_the_machine(block: Block) -> bool:
    lines = [line for line in block.text.split("\n") if line.strip()]
    is_a_list = len(lines) > 1 and 2 * sum(bool(_VERSION_LINE.match(line)) for line in lines) > len(lines)
    return is_a_list or bool(_ABOUT_THE_MACHINE.search(block.lead))


def _lines(block: Block) -> printed.Lines:
    kept = "\n".join(line for line in block.text.rstrip().split("\n") if not _NOT_PRINTED.match(line))
    return printed.lines_in(kept + (printed.ANY if block.is_cut else ""))
