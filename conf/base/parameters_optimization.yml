search:                  # M3; the first three keys are [lower, upper] bounds
  k_neighbors: [3, 15]
  ratio: [0.25, 1.0]
  threshold: [0.70, 0.95]
  scale: cosine          # cosine | quantile (the fraction of points to reject)
  particles: 10
  iterations: 10
  inertia: 0.7
  cognitive: 1.4
  social: 1.4
  objective: auprc       # auprc | cost | precision_at_recall
  false_positive_cost: 1 # for cost
  false_negative_cost: 5
  recall: 0.95           # for precision_at_recall
