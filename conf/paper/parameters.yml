# The exact settings of the BEACoN paper. Keys not set here have the paper's values in conf/base.
source:
  path: data/01_raw/labeledEligibilitySample1000000.csv

disease:
  name: breast cancer
  reads: statement

curation:
  other_eligible: drop
  conflicts: eligible_wins
  caps:
    not_eligible_other_cancer: 200000

split:
  by: statement
  calibration: 0

encoder:
  name: dmis-lab/biobert-base-cased-v1.1
  max_length: 128

embedding:
  precision: full

model:
  encoder_dropout: true
  frozen_layers: null

training:
  encoder_rate: 2.0e-5
  head_rate: 2.0e-5
  schedule: constant
  clip_norm: null
  batch_size: 32
  epochs: 5
  patience: 2
  f1_threshold: 0.5
  precision: full

decision:
  threshold: 0.5
  calibrate: false
