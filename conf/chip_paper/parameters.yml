# The ensemble paper to the letter. It names no checkpoints and does not publish its stop words.
seed: 0

source:
  path: data/01_raw/chip

categories:
  cleaning:
    drop_punctuation: true
    stop_words: [的, 了, 等, 之, 及其]
    max_characters: 40
  deduplicate: false
  combiner: lightgbm
  final_fit: false

  members:
    ngrams: null
    neural: null
    bert: {kind: transformer, encoder: {name: hfl/chinese-bert-wwm-ext}}
    roberta: {kind: transformer, encoder: {name: hfl/chinese-roberta-wwm-ext}}
    xlnet: {kind: transformer, encoder: {name: hfl/chinese-xlnet-base}, pooling: mean}
    ernie: {kind: transformer, encoder: {name: nghuyong/ernie-1.0-base-zh}}

  transformer:
    ablate: true
    pooling: cls
    encoder_dropout: true
    frozen_layers: null
    gamma: 2
    rebalance: 0
    training:
      encoder_rate: 2.0e-5
      head_rate: 2.0e-5
      weight_decay: 0      # AdamW without decay is Adam
      schedule: constant
      clip_norm: null
      batch_size: 128
      epochs: 30
      patience: 30
      precision: full
