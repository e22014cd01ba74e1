# The Kaggle corpus on a laptop CPU. With a GPU, remove the caps and draws_per_epoch.
source:
  path: data/01_raw/labeledEligibilitySample1000000.csv

disease:
  name: breast cancer

curation:
  caps:
    not_eligible_other_cancer: 2000
    not_eligible_non_cancer: 500
    eligible_other_cancer: 2000
    eligible_non_cancer: 500

model:
  frozen_layers: 0

training:
  encoder_rate: 1.0e-4
  draws_per_epoch: 8000
