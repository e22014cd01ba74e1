# ClinicalTrials.gov records on a laptop CPU. With a GPU, remove the caps and draws_per_epoch.
source:
  path: data/01_raw/studies.jsonl.gz

disease:
  name: breast cancer

curation:
  caps:
    not_eligible_other_cancer: 3000
    not_eligible_non_cancer: 3000
    eligible_other_cancer: 3000
    eligible_non_cancer: 3000

training:
  draws_per_epoch: 8000
