"""Variables in memory, behind the channel over which a task reaches the API server. Airflow's own code runs above it."""

from airflow.sdk.exceptions import AirflowRuntimeError, ErrorType
from airflow.sdk.execution_time import task_runner
from airflow.sdk.execution_time.comms import ErrorResponse, GetVariable, PutVariable, VariableResult


class VariableServer:
    def __init__(self, before_each=lambda: None):
        self.values, self.unreachable, self.before_each = {}, (), before_each
        task_runner.SUPERVISOR_COMMS = self

    def send(self, msg):
        if not isinstance(msg, GetVariable | PutVariable):
            return None
        self.before_each()
        if msg.key in self.unreachable:
            raise AirflowRuntimeError(ErrorResponse(error=ErrorType.API_SERVER_ERROR))
        if isinstance(msg, PutVariable):
            self.values[msg.key] = msg.value
            return None
        if msg.key not in self.values:
            return ErrorResponse(error=ErrorType.VARIABLE_NOT_FOUND)
        return VariableResult(key=msg.key, value=self.values[msg.key])
