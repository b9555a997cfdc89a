"""What to ask the reporter of an issue that was not reproduced."""

from repro.issues.drafts import Draft
from repro.workflows.reading import Reading
from repro.workflows.reproducing import Run

_SCRIPT = "Could you post a complete script that shows it, from the imports on?"
_SYMPTOM = "Could you post the whole traceback, or what the script prints and what it should print?"
_VERSIONS = "Could you post the output of `python --version` and `pip freeze`?"
WHICH_RELEASE = f"Do you run an older release, or code that is not released? {_VERSIONS}"


def questions_without_a_run(reading: Reading, library: str | None) -> list[str]:
    if library is None:
        return ["Which package is this about, and which version of it?", *([] if reading.has_code else [_SCRIPT])]
    if reading.has_code and reading.involved and reading.involved[0].is_a_guess and not reading.is_contained:
        return [f"Is your {library} the package of that name on the index? If so, --across={library} runs it here."]
    return [_SCRIPT]


def questions_about(draft: Draft) -> list[str]:
    lacks = f"The code uses {', '.join(draft.undefined[:6])} without defining it. " if draft.undefined else ""
    return [lacks + _SCRIPT]


def questions_after(run: Run, reporters_release: str | None) -> list[str]:
    """`run` is the one nearest to what the reporter did."""
    result, draft, reported = run.result, run.candidate.draft, run.candidate.script.rules.reported
    where, module = f"{run.revision.name} {run.revision.subject.id}", run.judgement.missing_module.partition(".")[0]
    questions = questions_about(draft) if draft.undefined else []
    # Where the package is there, it is a part of it that this release lacks.
    is_absent = module == run.judgement.missing_module
    if is_absent and module in run.candidate.script.imports and result.verdict == "blocked":
        flag = f"--with={module.replace('_', '-')}"
        return [
            *questions,
            f"Where does {module} come from? Could you show it without that? (If it is on the index, {flag} adds it.)",
        ]
    if reported and not reported.is_definite:
        happens = "runs to its end" if result.verdict == "pass" else f"ends with: {result.detail.rstrip('.')}"
        return [*questions, f"On {where} the code {happens}. {_SYMPTOM}"]
    if run.is_through_noise:
        return [f"On {where} it prints the same, apart from values that vary. Could you seed those, or add an assert?"]
    if result.verdict == "pass":
        questions.append(f"On {where} the code runs to its end, and does not show what you describe. {_VERSIONS}")
    elif not draft.undefined:
        ending = f"On {where} it ends otherwise: {result.detail.rstrip('.')}."
        questions.append(" ".join(filter(None, (ending, "" if reported else result.advice, _VERSIONS))))
    return questions if reporters_release or _VERSIONS in questions[-1] else [*questions, _VERSIONS]
