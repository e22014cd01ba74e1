encoder:
  name: sentence-transformers/all-MiniLM-L6-v2  # a hub name or a directory
  revision: null         # a hub commit, tag or branch; null is the cached copy, else the newest
  max_length: 128        # tokens
  layers: null           # keep only this many of the lowest layers; null keeps all
  lowercase: null        # null follows the tokenizer, or the vocabulary if the tokenizer does not specify it

embedding:
  pooling: cls           # cls | mean
  precision: mixed       # mixed (16-bit products where the hardware supports them) | full
