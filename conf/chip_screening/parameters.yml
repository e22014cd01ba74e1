# Training methods for `python -m benchmarks.chip`. Each member changes one thing in the first.
source:
  path: data/01_raw/chip

encoder: {name: google-bert/bert-base-chinese, max_length: 64, layers: 4}

categories:
  transformer:
    training: {encoder_rate: 2.0e-4, head_rate: 1.0e-3, batch_size: 128, epochs: 4}
  members:
    ngrams: null
    neural: null
    baseline: {kind: transformer}
    two_epochs: {kind: transformer, training: {epochs: 2}}
    eight_epochs: {kind: transformer, training: {epochs: 8}}
    encoder_dropout: {kind: transformer, encoder_dropout: true}
    adversarial: {kind: transformer, training: {adversarial_epsilon: 0.03}}
    averaged: {kind: transformer, training: {averaged_epochs: 3}}
    contrastive: {kind: transformer, contrastive_weight: 0.2}
