# A small English student for CHIP 2019's categories, trained on a GPU.
source:
  path: data/01_raw/chip

split:
  validation: 0.02

categories:
  redraw_validation: true
  combiner: voting
  transformer:
    encoder_dropout: true
    training: {head_rate: 1.0e-3, batch_size: 128, adversarial_epsilon: 0.03, averaged_epochs: 1}
  members:
    ngrams: null
    neural: null
    multilingual:
      kind: transformer
      encoder: {name: sentence-transformers/paraphrase-multilingual-mpnet-base-v2, max_length: 64}
      multilingual: true
      chip_examples: true
      frozen_layers: 2
      training: {encoder_rate: 7.0e-5}
  student:
    path: data/01_raw/studies.jsonl.gz
    chip_examples: true
    statements: 60000
    network:
      frozen_layers: 0
      training: {epochs: 4, draws_per_epoch: null}
