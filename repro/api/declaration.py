"""The `case` decorator."""

from typing import Any, Callable, Dict, List, Mapping, NamedTuple, Optional, Sequence, Union

from repro.api.symptoms import Symptom

Body = Callable[..., None]


class Declaration(NamedTuple):
    body: Body
    report: Optional[str]
    duplicates: List[str]
    needs: List[str]
    symptom: Symptom
    module: Optional[str]
    params: Dict[str, Sequence[Any]]
    param_needs: Dict[Any, str]
    varies: List[str]
    workaround: str
    control: str
    reporter: Dict[str, str]
    causes: Dict[str, str]
    note: str
    silence_is_the_fix: str
    writer: Optional[Body]
    hides: List[str]
    distilled: bool
    fresh: bool
    intermittent: int
    timeout: Optional[float]


def case(
    report: Optional[str],
    *,
    needs: Union[str, Sequence[str]],
    symptom: Symptom,
    duplicates: Union[str, Sequence[str]] = (),
    module: Optional[str] = None,
    params: Optional[Mapping[str, Sequence[Any]]] = None,
    param_needs: Optional[Mapping[Any, str]] = None,
    varies: Union[str, Sequence[str]] = (),
    workaround: str = "",
    control: str = "",
    reporter: Optional[Mapping[str, str]] = None,
    causes: Optional[Mapping[str, str]] = None,
    note: str = "",
    silence_is_the_fix: str = "",
    writer: Optional[Body] = None,
    hides: Union[str, Sequence[str]] = (),
    distilled: bool = False,
    fresh: bool = False,
    intermittent: int = 0,
    timeout: Optional[float] = None,
) -> Callable[[Body], Declaration]:
    """Declare a function as the reproduction of a report. docs/adding-a-case.md explains each argument."""

    def declare(body: Body) -> Declaration:
        return Declaration(
            body=body,
            report=report,
            duplicates=_listed(duplicates),
            needs=_listed(needs),
            symptom=symptom,
            module=module,
            params=dict(params or {}),
            param_needs=dict(param_needs or {}),
            varies=_listed(varies),
            workaround=workaround,
            control=control,
            reporter=dict(reporter or {}),
            causes=dict(causes or {}),
            note=note,
            silence_is_the_fix=silence_is_the_fix,
            writer=writer,
            hides=_listed(hides),
            distilled=distilled,
            fresh=fresh,
            intermittent=intermittent,
            timeout=timeout,
        )

    return declare


def _listed(names: Union[str, Sequence[str]]) -> List[str]:
    return [names] if isinstance(names, str) else list(names)
