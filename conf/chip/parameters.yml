# CHIP 2019 task 3 on a CPU.
source:
  path: data/01_raw/chip

checkpoint_seconds: 300

split:
  validation: 0.08

categories:
  redraw_validation: true  # the official validation rows flatter
  combiner: linear         # in a plain vote, the confident n-grams outvote the better members
  student:                 # for English; it is trained once it has a path
    chip_examples: true
    statements: 20000
    network: {training: {draws_per_epoch: 16000}}
  members:
    ngrams: {longest: 2, ablate: false}
    neural: null
    bert:
      kind: transformer
      encoder: {name: google-bert/bert-base-chinese, max_length: 64}
      frozen_layers: 2
      training:
        {encoder_rate: 8.0e-5, head_rate: 1.0e-3, batch_size: 48, epochs: 2, draws_per_epoch: 30000}
    multilingual:
      kind: transformer
      encoder: {name: sentence-transformers/paraphrase-multilingual-mpnet-base-v2, max_length: 64}
      multilingual: true
      frozen_layers: 4
      training:
        {encoder_rate: 7.0e-5, head_rate: 1.0e-3, batch_size: 48, epochs: 2, draws_per_epoch: 24000}
