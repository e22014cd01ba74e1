# pyswarms reads this through LOG_CFG, and so leaves logging alone and writes no report.log.
version: 1
incremental: true
