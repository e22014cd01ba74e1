stack:                   # --pipeline=beacon_stack
  spare_rows: 200000     # the maximum number of other diseases' rows added beyond curation.caps
  target_repeats: 2      # how many times each target-disease row is repeated among them
  opposites: true        # add each row's opposite, where it is unambiguous

  variants: []           # the variants whose networks are members, such as [m3]
  members:               # trained on every disease; any number, and null removes one
    general: {kind: transformer}
    quick:               # a BiLSTM on the encoder's word embeddings only, fast enough for all rows
      kind: transformer
      encoder: {layers: 0}
      frozen_layers: null
      lstm_size: 64
      training: {encoder_rate: 1.0e-3, head_rate: 3.0e-3, batch_size: 128, draws_per_epoch: 100000}
    ngrams: {kind: ngrams}

  # Member defaults. A transformer takes the rest from `encoder`, `model` and `training`.
  epochs: 3
  draws_per_epoch: 26000 # if epochs * draws is below the row count, only the highest-priority rows are used
  ngrams: {kind: ngrams, analyzer: word, longest: 2, strength: 0.3}
