categories:              # --pipeline=categories; also reads source.path
  cleaning:              # in addition to normalization and removing the list marker
    drop_punctuation: false
    stop_words: []
    max_characters: null
  deduplicate: true      # training rows only
  redraw_validation: false  # true: ignore the source's validation split, and sample a new one
  combiner: best         # best (by cross-validation) | voting | lightgbm | linear
  final_fit: false       # true: the saved members also train on the validation rows, which
                         # leaves only a test split to evaluate them

  members:               # any number; null removes one
    ngrams:
      kind: ngrams
      analyzer: char     # char | word
      longest: 3         # the maximum n-gram length
      strength: 0.5      # the linear SVM's C; higher is less regularization
      ablate: true       # also train on 25% less data and, if a transformer, with cross-entropy
    neural:
      kind: transformer
      ablate: true

  student:               # a small network for text in another script, distilled from multilingual members
    path: null           # criteria in that script; a row with a `label` column keeps its own category
    statements: 30000    # the maximum number that the members label
    chip_examples: false # also train on the built-in English examples of CHIP 2019's smaller categories
    network:             # a transformer, as below
      gamma: 0
      frozen_layers: 1
      training: {encoder_rate: 2.0e-4, epochs: 2, draws_per_epoch: 20000}

  transformer:           # the defaults of transformer members; `encoder` defaults to the top-level one
    multilingual: false  # true: scores text in any script, not only the corpus's
    chip_examples: false # also train on the built-in English examples of CHIP 2019's categories
    pooling: mean        # cls | mean
    dropout: 0.1
    encoder_dropout: false
    frozen_layers: 0
    gamma: 2             # focal loss; 0 is cross-entropy
    contrastive_weight: 0  # the weight of a supervised contrastive loss on the pooled vectors
    rebalance: 0.35      # a row is sampled (largest class size / its class size) ** rebalance times
    training:
      encoder_rate: 1.0e-4
      head_rate: 2.0e-3
      weight_decay: 0.01
      schedule: linear
      clip_norm: 1.0
      batch_size: 32
      epochs: 4
      draws_per_epoch: null
      patience: 2
      f1_threshold: null
      precision: mixed
      adversarial_epsilon: 0
      averaged_epochs: null
