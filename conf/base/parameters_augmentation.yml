neighbours:
  max_k: 15              # the largest k_neighbors that the shared neighbour graph supports
  top_m: 5               # a point's score is its mean cosine similarity to this many nearest rows
  margin: null           # if set, the score must exceed the same score against negatives by this much

smote:                   # M2, M2.5 and the controls
  k_neighbors: 5
  ratio: 1.0             # minority count / majority count after oversampling

filter:                  # M2.5
  threshold: 0.85
  scale: cosine          # cosine | quantile (the fraction of points to reject)

samplers: {}             # additional variants, from imbalanced-learn: see docs/extending.md
