"""`check`: runs the evidence, and what must not get worse, on both sides of a change."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from repro.judging.comparison import Decision, Pair, decide, gather_others, gather_own
from repro.judging.repeats import most_telling
from repro.model.constraints import Constraints
from repro.model.reproduction import Reproduction
from repro.model.results import CaseInfo, CellResult, Subject
from repro.planning import selection
from repro.planning.constraints import both_sides, merged
from repro.running.runner import Runner
from repro.workflows import regressions
from repro.workflows.attempts import Attempt, best_attempt
from repro.workflows.change_tests import ChangeTests
from repro.workflows.changes import Change, installed_code
from repro.workflows.rounds import Rounds

# A test that passes on the base is no evidence. So much of them is repeated, in case one fails only sometimes.
SEARCH_SECONDS = 3


@dataclass(frozen=True)
class Comparison:
    decision: Decision
    evidence: Sequence[CaseInfo]
    base: Subject | None = None
    head: Subject | None = None
    own: Sequence[Pair] = ()
    others: Sequence[Pair] = ()
    cases: Sequence[CaseInfo] = ()
    unreached: Sequence[str] = ()
    """The cases that were left out."""

    @property
    def cells(self) -> list[CellResult]:
        """Of each cell's runs, the one that tells most."""
        pairs = [*self.own, *self.others]
        sides = [*(pair.before for pair in pairs), *(pair.after for pair in pairs)]
        return list({run.id: run for run in map(most_telling, filter(None, sides))}.values())


def compare(
    runner: Runner,
    evidence: Sequence[Reproduction],
    change: Change,
    flags: Constraints,
    least_rounds: int = 1,
    tests: ChangeTests | None = None,
) -> Comparison:
    """`tests` are the change's own, if the user named no reproduction."""
    infos, rounds = [one.info for one in evidence], Rounds(runner)

    def cannot_tell(reason: str) -> Comparison:
        return Comparison(Decision("cannot-tell", reason), infos, change.base.subject, change.head.subject)

    if any(info.distilled for info in infos):
        return cannot_tell("The case is distilled, so it does not run the change. Check with a script of your own.")

    cases = [case for case in selection.cases_for(runner.catalogue, change.base.name) if case not in evidence]

    def attempted(one: Reproduction) -> Attempt:
        seconds = SEARCH_SECONDS if tests and one is tests.edited else math.inf
        gather = partial(gather_own, run_round=rounds, least_rounds=least_rounds, search_seconds=seconds)
        return best_attempt(
            rounds, one, change, flags, gather, partial(regressions.load_ahead, runner, cases, change, flags)
        )

    attempts = list(map(attempted, evidence))
    if tests and tests.edited not in evidence:
        constraints = merged(runner.catalogue.matrix, tests.unedited, flags, [change.base.name])
        attempts.insert(0, Attempt(*both_sides(runner.planner, change.base, change.head, constraints), constraints))
    for attempt in attempts:
        for side, environment in (("base", attempt.before), ("head", attempt.after)):
            if environment.refusal:
                return cannot_tell(f"The {side} was not run. {environment.refusal.detail}")
    first, own = attempts[0], [pair for attempt in attempts for pair in attempt.pairs]
    differ = installed_code(runner, first.before) != installed_code(runner, first.after)
    cases = cases if differ else []
    others = regressions.of_unedited_tests(rounds, tests, change, first) if tests and differ else []
    if tests:
        others += regressions.failing_already(runner, tests, first)
        own = [pair for pair in own if pair not in others]
    of_cases, left_out = regressions.of_cases(rounds, cases, change, flags, first.before)
    others += of_cases
    doubted = [pair for pair in others if pair.before]
    if not any(pair.change(least_rounds) == "broken" for pair in own):
        gather_others(doubted, rounds, least_rounds)
    decision = decide(own, doubted, differ, least_rounds)
    if tests and decision.outcome in ("closes", "partial"):
        decision = _unless_weakened(decision, rounds, tests, change, first, others, least_rounds)
    if change.caveat and decision.outcome not in ("closes", "cannot-tell"):
        decision = Decision("cannot-tell", f"{change.caveat} Without that: {decision.reason}")
    if decision.outcome == "cannot-tell":
        decision = decision._replace(
            reason=" ".join([decision.reason, *dict.fromkeys(one.remark for one in attempts)]).strip()
        )
    ran, unreached = [case.info for case in cases if case not in left_out], [case.name for case in left_out]
    return Comparison(decision, infos, change.base.subject, change.head.subject, own, others, ran, unreached)


def _unless_weakened(
    decision: Decision,
    rounds: Rounds,
    tests: ChangeTests,
    change: Change,
    attempt: Attempt,
    unedited: Sequence[Pair],
    least_rounds: int,
) -> Decision:
    """A test may have been changed on purpose, so one that would now fail is no `breaks`. It is no `closes` either."""
    former = tests.former.without([pair.name for pair in unedited if tests.shares_conftests])
    pairs = [pair for pair in regressions.of_tests(rounds, former, change, attempt) if pair.before]
    gather_others(pairs, rounds, least_rounds)
    for pair in pairs:
        if pair.change(least_rounds) in ("broken", "maybe broken", "unrun"):
            failure = most_telling(pair.after)
            reason = f"The change edits or deletes {pair.name}, which as it was is {failure.verdict} on the head"
            return Decision("cannot-tell", f"{reason}: {failure.detail.rstrip('.')}. Otherwise: {decision.reason}")
    return decision
