version: 1
disable_existing_loggers: false

formatters:
  plain:
    format: "%(asctime)s %(levelname)s %(message)s"
    datefmt: "%H:%M:%S"

handlers:
  stderr:
    class: logging.StreamHandler
    formatter: plain
    stream: ext://sys.stderr

loggers:
  beacon:
    level: INFO
  kedro:
    level: WARNING
  # It would repeat each error, and warn about --pipeline.
  kedro.pipeline.node:
    level: CRITICAL
  # It would suggest --from-nodes after an error, although the same command resumes.
  kedro.runner:
    level: ERROR
  kedro.framework.session.session:
    level: ERROR
  # It would warn about every run that its Workflow tab does not show.
  kedro_viz:
    level: ERROR

root:
  handlers: [stderr]
