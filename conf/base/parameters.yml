seed: 42                 # for sampling, search and training; the split uses split.seed
experiment: null         # the subdirectory for outputs; null is the environment's name
device: auto             # auto | cpu | mps | cuda | cuda:N; auto prefers CUDA, then MPS
checkpoint_seconds: 120  # the interval between training checkpoints
tracking: true           # log each model to MLflow, if the extra `tracking` is installed
