"""Airflow's scheduler accepts only the timetables that a plugin lists."""

from airflow.plugins_manager import AirflowPlugin

from include.timetables import LastPartitionTimetable


class PartitionTimetablePlugin(AirflowPlugin):
    name = "partition_timetable"
    timetables = [LastPartitionTimetable]
