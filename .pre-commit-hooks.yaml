- id: dagshift
  name: dagshift
  description: Find triggers that would fire differently in Airflow than in Dagster.
  entry: dagshift check
  language: node
  files: \.(py|toml|ya?ml|json)$
  pass_filenames: false
