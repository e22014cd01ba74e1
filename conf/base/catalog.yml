# ${param:key} is the merged value of a parameter. docs/storage.md describes the versions.
_run: ${param:experiment}/{variant}/seed_${param:seed}

source:
  type: beacon.datasets.SourceDataset
  path: .
  files: ${param:source.path}
  options: ${param:source}
  metadata: {kedro-viz: {layer: raw}}

external_source:
  type: beacon.datasets.SourceDataset
  path: .
  files: ${param:external.path}
  options: ${param:external}
  metadata: {kedro-viz: {layer: raw}}

vocabulary:
  type: beacon.datasets.VocabularyDataset
  path: .
  files: ${param:disease.vocabulary}
  metadata: {kedro-viz: {layer: raw}}

"stack__{member}.member_encoder":
  type: beacon.datasets.MemberEncoderDataset
  path: .
  member: "{member}"
  members: ${param:stack.members}
  device: ${param:device}
  metadata: {kedro-viz: {layer: raw}}

pretrained_encoder:
  type: beacon.datasets.EncoderDataset
  path: .
  choice: ${param:encoder}
  device: ${param:device}
  metadata: {kedro-viz: {layer: raw}}

statements:
  type: beacon.datasets.TableDataset
  filepath: data/02_intermediate/${param:experiment}/statements.parquet
  versioned: true
  metadata: {kedro-viz: {layer: intermediate}}

source_summary:
  type: beacon.datasets.JsonDataset
  filepath: data/02_intermediate/${param:experiment}/source_summary.json
  versioned: true
  metadata: {kedro-viz: {layer: intermediate}}

corpus:
  type: beacon.datasets.TableDataset
  filepath: data/03_primary/${param:experiment}/corpus.parquet
  versioned: true
  metadata: {kedro-viz: {layer: primary}}

corpus_summary:
  type: beacon.datasets.JsonDataset
  filepath: data/03_primary/${param:experiment}/corpus_summary.json
  versioned: true
  metadata: {kedro-viz: {layer: primary}}

embeddings:
  type: beacon.datasets.TensorDataset
  filepath: data/04_feature/${param:experiment}/embeddings.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: feature}}

neighbour_graph:
  type: beacon.datasets.TensorDataset
  filepath: data/04_feature/${param:experiment}/neighbour_graph.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: feature}}

every_disease_rows:
  type: beacon.datasets.TableDataset
  filepath: data/05_model_input/${param:experiment}/every_disease_rows.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

pair_rows:
  type: beacon.datasets.TableDataset
  filepath: data/05_model_input/${param:experiment}/pair_rows.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

"{variant}.training_set":
  type: beacon.datasets.TableDataset
  filepath: data/05_model_input/${_run}/training_set.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

"{variant}.synthetics":
  type: beacon.datasets.TableDataset
  filepath: data/05_model_input/${_run}/synthetics.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

"{variant}.swarm_evaluations":
  type: beacon.datasets.TableDataset
  filepath: data/05_model_input/${_run}/swarm_evaluations.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

"{variant}.augmentation_summary":
  type: beacon.datasets.JsonDataset
  filepath: data/05_model_input/${_run}/augmentation_summary.json
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

"{variant}.checkpoints":
  type: beacon.datasets.CheckpointDataset
  path: data/06_models/${_run}/checkpoints
  every_seconds: ${param:checkpoint_seconds}
  metadata: {kedro-viz: {layer: model_input}}

"{variant}.weights":
  type: beacon.datasets.TensorDataset
  filepath: data/06_models/${_run}/weights.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: models}}

"{variant}.history":
  type: beacon.datasets.JsonDataset
  filepath: data/06_models/${_run}/history.json
  versioned: true
  metadata: {kedro-viz: {layer: models}}

"{variant}.model":
  type: beacon.datasets.ModelDataset
  filepath: data/06_models/${_run}/model
  versioned: true
  metadata: {kedro-viz: {layer: screening}}

"{variant}.logits":
  type: beacon.datasets.TableDataset
  filepath: data/07_model_output/${_run}/logits.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

"{variant}.pair_logits":
  type: beacon.datasets.TableDataset
  filepath: data/07_model_output/${_run}/pair_logits.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

stack.combination:
  type: beacon.datasets.JsonDataset
  filepath: data/07_model_output/${param:experiment}/stack/seed_${param:seed}/combination.json
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

"{variant}.predictions":
  type: beacon.datasets.TableDataset
  filepath: data/07_model_output/${_run}/predictions.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

"{variant}.run_summary":
  type: beacon.datasets.JsonDataset
  filepath: data/07_model_output/${_run}/run_summary.json
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

baseline_predictions:
  type: beacon.datasets.TableDataset
  filepath: data/07_model_output/${param:experiment}/baseline_predictions.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

# Each run adds its predictions. Loading gives those of every seed of the current configuration.
"{variant}.finished_runs":
  type: beacon.datasets.FinishedRunsDataset
  filepath: data/07_model_output/${param:experiment}/{variant}/finished_runs.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

study:
  type: beacon.datasets.JsonDataset
  filepath: data/08_reporting/${param:experiment}/study.json
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

scores:
  type: pandas.CSVDataset
  filepath: data/08_reporting/${param:experiment}/scores.csv
  metadata: {kedro-viz: {layer: reporting}}

tables:
  type: beacon.datasets.TextDirectoryDataset
  filepath: data/08_reporting/${param:experiment}/tables
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"{name}_figure":
  type: beacon.datasets.FigureDataset
  filepath: data/08_reporting/${param:experiment}/figures/{name}.png
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

report:
  type: beacon.datasets.TextDataset
  filepath: data/08_reporting/${param:experiment}/report.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

# Written by `beacon study --sweep`, from the studies of its settings.
sweep_report:
  type: beacon.datasets.TextDataset
  filepath: data/08_reporting/${param:experiment}/sweep.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

external_scores:
  type: beacon.datasets.JsonDataset
  filepath: data/08_reporting/${param:experiment}/m3/seed_${param:seed}/external_scores.json
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
