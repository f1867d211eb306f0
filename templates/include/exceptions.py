"""Airflow's exceptions, which moved in 3.2."""

try:
    from airflow.sdk.exceptions import (
        AirflowFailException,
        AirflowRescheduleException,
        AirflowSkipException,
    )
except ImportError:
    from airflow.exceptions import (
        AirflowFailException,
        AirflowRescheduleException,
        AirflowSkipException,
    )

__all__ = ["AirflowFailException", "AirflowRescheduleException", "AirflowSkipException"]
