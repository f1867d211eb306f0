"""Tasks that carry an update between DAGs with partition keys and DAGs without."""

from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sdk import Asset, XComArg, task

from include.runs import record_key


def start_dag(dag_id: str, *, task_id: str) -> TriggerDagRunOperator:
    """Starts a run that has no key, whatever key this run has."""
    return TriggerDagRunOperator(
        task_id=task_id, trigger_dag_id=dag_id, logical_date=None
    )


def signal(outlets: list[Asset], *, task_id: str, keyed: bool = False) -> XComArg:
    """Updates its outlets and does nothing else; if `keyed`, with the task's key."""

    @task(task_id=task_id, outlets=outlets)
    def update() -> None:
        if keyed:
            record_key(*outlets)

    return update()
