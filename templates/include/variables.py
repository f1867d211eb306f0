"""State in Airflow's Variables. A read or write that did not reach the API server raises.

Airflow's own calls hide that. Since 3.1.1, `Variable.get` takes an outage for a missing
Variable and gives the default; before 3.3, `Variable.set` only logs a failure.
"""

import json
from typing import Any

from airflow.sdk import Variable


def read(name: str, default: Any = None) -> Any:
    """From JSON. Airflow would give the default for text that is not JSON, too."""
    text = read_text(name)
    try:
        return default if text is None else json.loads(text)
    except ValueError as error:
        raise ValueError(f"The Variable {name} must hold JSON: {error}") from error


def write(name: str, value: Any) -> None:
    write_text(name, json.dumps(value))


def read_text(name: str) -> str | None:
    """None only if the API server says that there is no such Variable."""
    text = Variable.get(name, None)
    return _ask_server(name) if text is None else text


def write_text(name: str, text: str) -> None:
    from airflow.sdk.execution_time.context import _set_variable

    _set_variable(name, text)


def _ask_server(name: str) -> str | None:
    from airflow.sdk.exceptions import AirflowRuntimeError, ErrorType
    from airflow.sdk.execution_time.comms import ErrorResponse, GetVariable
    from airflow.sdk.execution_time.task_runner import SUPERVISOR_COMMS

    if not hasattr(SUPERVISOR_COMMS, "send"):  # Early 3.0, which hides no outage.
        return None
    try:
        answer = SUPERVISOR_COMMS.send(GetVariable(key=name))
        if isinstance(answer, ErrorResponse):
            raise AirflowRuntimeError(answer)
    except AirflowRuntimeError as error:
        if error.error.error == ErrorType.VARIABLE_NOT_FOUND:
            return None
        raise
    return answer.value
