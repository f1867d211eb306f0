export const HELP = `Dagshift finds the traps in a move from Dagster to Airflow 3, without running your code.

Usage: dagshift COMMAND [PATH] [options]      PATH is a file or folder; the default is .

  check       Report traps in Dagster and Airflow code
                --format text|json|sarif|github
                --complete               also fail until every row matches or is accepted
                --baseline FILE          report only findings that FILE does not list
                --write-baseline FILE    list today's findings in FILE
  report      Print the equivalence table
                --format md|html|csv|json    --out FILE
  convert     Write an Airflow project
                --out DIR                default: the output setting, airflow_project
                --dry-run                only list what would be written
  simulate    List the runs and partition keys on both engines
                --format text|json       --from ISO --to ISO    default: the week from now
                --preset clock-change|unpause                   --only NAME
                --late ASSET[=MINUTES]   --fail ASSET   --twice ASSET   --run-minutes N
                --history FILE           replay Dagster materializations (CSV or JSON Lines)
  inventory   Print the definitions that Dagster would load, as JSON
  explain     Print the page of a rule, or the list of rules:  dagshift explain [RULE]
  lsp         Start the language server:  dagshift lsp --stdio

Every command takes:
  --now ISO                    the present, such as 2027-01-14T00:00:00Z
  --env NAME=VALUE             an environment variable to assume; all others count as unset
  --airflow-version VERSION    the target: 3.0, 3.1, 3.2 or 3.3
  --root DIR --entry MODULE[:ATTR]    read one code location only

Exit status: 0 clean, 1 warnings or errors found, 2 could not do the job.
`;
