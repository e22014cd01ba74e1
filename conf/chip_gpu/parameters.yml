# CHIP 2019 task 3 on a GPU.
source:
  path: data/01_raw/chip

split:
  validation: 0.08

categories:
  redraw_validation: true  # the official validation rows flatter
  combiner: voting
  transformer:
    encoder_dropout: true
    contrastive_weight: 0
    training:
      encoder_rate: 8.0e-5
      head_rate: 1.0e-3
      batch_size: 128
      epochs: 4
      adversarial_epsilon: 0.03
      averaged_epochs: 1
  members:
    ngrams: null
    neural: null
    bert:
      kind: transformer
      encoder: {name: google-bert/bert-base-chinese, max_length: 64}
    multilingual:
      kind: transformer
      encoder: {name: sentence-transformers/paraphrase-multilingual-mpnet-base-v2, max_length: 64}
      multilingual: true
    xlm_roberta:
      kind: transformer
      encoder: {name: FacebookAI/xlm-roberta-base, max_length: 64}
      training: {encoder_rate: 6.0e-5}
    bert_cls:
      kind: transformer
      encoder: {name: google-bert/bert-base-chinese, max_length: 64}
      pooling: cls
      gamma: 0
