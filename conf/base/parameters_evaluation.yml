report:
  resamples: 2000        # of the bootstrap

external:                # the corpus that --pipeline=external scores; keys as in `source`
  path: null
  encoding: null
  columns: {}
  eligible_label: null
  not_eligible_label: null
