source:
  path: demo             # a file, directory or glob, or a list of them; `demo` is built in
  encoding: null         # null is UTF-8
  columns: {}            # role: column name, for unrecognized headers, e.g. {text: rule, label: verdict}
  eligible_label: null   # the positive label or labels (a|b), if not recognized automatically
  not_eligible_label: null  # the negative ones, if the table has more than two labels

disease:
  name: auto             # a disease, `none`, or `auto`: a table's own labels, else breast cancer
  synonyms: []
  vocabulary: null       # a file, or a list of files, that extends the vocabulary
  reads: condition       # the text to match: condition (the statement if it has none) | statement

curation:
  other_eligible: negative  # eligible statements of other diseases: negative | drop
  conflicts: keep           # one statement under both labels: keep | eligible_wins
  imbalance: null           # negatives per positive in training; null keeps the ratio
  caps:                     # the maximum row count of each subtype; null keeps all
    eligible_target: null
    not_eligible_target: null
    not_eligible_other_cancer: null
    not_eligible_non_cancer: null
    eligible_other_cancer: null
    eligible_non_cancer: null

split:
  by: group              # group (trial, else criterion) | statement | date
  calibration: 0.1       # held out first; validation and test are fractions of the remainder
  validation: 0.15
  test: 0.15
  folds: 5               # of the cross-validation that replaces the split if labels are few
  seed: 0
