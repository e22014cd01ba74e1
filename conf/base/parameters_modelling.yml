model:
  lstm_size: 128
  dropout: 0.2
  encoder_dropout: false
  frozen_layers: 2       # the embeddings and this many layers; null trains everything

training:
  encoder_rate: 2.0e-4
  head_rate: 1.0e-3
  weight_decay: 0.01
  schedule: linear       # linear (10% warm-up, then decay) | constant
  clip_norm: 1.0
  batch_size: 32
  epochs: 3
  draws_per_epoch: null  # the rows sampled per epoch; null is the whole training set
  patience: 2            # stop after this many epochs without a higher validation F1
  f1_threshold: null     # the threshold for that F1; null is each epoch's best threshold
  precision: mixed       # mixed (16-bit products where the hardware supports them) | full
  adversarial_epsilon: 0 # above 0, each step also trains on word embeddings perturbed along the
                         # loss gradient by this fraction of their norm (FGM)
  averaged_epochs: null  # N returns the mean weights of the last N epochs, without early stopping

decision:
  threshold: null        # null maximises validation F1
  calibrate: true        # Platt scaling on validation rows

fast_scoring: [stack, categories]  # the models that also get a cascade; add any variant, such as m3
