_categories: ${param:experiment}/categories/seed_${param:seed}
_member: ${param:experiment}/{member}/seed_${param:seed}

category_source:
  type: beacon.datasets.CategorySourceDataset
  path: .
  files: ${param:source.path}
  options: ${param:source}
  metadata: {kedro-viz: {layer: raw}}

"{member}.member_encoder":
  type: beacon.datasets.MemberEncoderDataset
  path: .
  member: "{member}"
  members: ${param:categories.members}
  device: ${param:device}
  metadata: {kedro-viz: {layer: raw}}

student_source:
  type: beacon.datasets.CategorySourceDataset
  path: .
  files: ${param:categories.student.path}
  options: {encoding: null, columns: {}, eligible_label: null}
  metadata: {kedro-viz: {layer: raw}}

student_encoder:
  type: beacon.datasets.EncoderDataset
  path: .
  choice: ${param:categories.student.network.encoder}
  device: ${param:device}
  metadata: {kedro-viz: {layer: raw}}

student_checkpoints:
  type: beacon.datasets.CheckpointDataset
  path: data/06_models/${_categories}/checkpoints
  every_seconds: ${param:checkpoint_seconds}
  metadata: {kedro-viz: {layer: raw}}

student_rows:
  type: beacon.datasets.TableDataset
  filepath: data/07_model_output/${_categories}/student_rows.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

student_weights:
  type: beacon.datasets.TensorDataset
  filepath: data/06_models/${_categories}/student_weights.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

category_corpus:
  type: beacon.datasets.TableDataset
  filepath: data/03_primary/${param:experiment}/category_corpus.parquet
  versioned: true
  metadata: {kedro-viz: {layer: primary}}

category_corpus_summary:
  type: beacon.datasets.JsonDataset
  filepath: data/03_primary/${param:experiment}/category_corpus_summary.json
  versioned: true
  metadata: {kedro-viz: {layer: primary}}

"{member}.member_weights":
  type: beacon.datasets.TensorDataset
  filepath: data/06_models/${_member}/member_weights.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: models}}

"{member}.member_history":
  type: beacon.datasets.JsonDataset
  filepath: data/06_models/${_member}/member_history.json
  versioned: true
  metadata: {kedro-viz: {layer: models}}

"{member}.final_weights":
  type: beacon.datasets.TensorDataset
  filepath: data/06_models/${_member}/final_weights.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: models}}

"{member}.member_logits":
  type: beacon.datasets.TensorDataset
  filepath: data/07_model_output/${_member}/member_logits.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

category_predictions:
  type: beacon.datasets.TableDataset
  filepath: data/07_model_output/${_categories}/category_predictions.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

reduced_predictions:
  type: beacon.datasets.TableDataset
  filepath: data/07_model_output/${_categories}/reduced_predictions.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

category_panels:
  type: beacon.datasets.JsonDataset
  filepath: data/07_model_output/${_categories}/category_panels.json
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

categorizer:
  type: beacon.datasets.CategorizerDataset
  filepath: data/06_models/${_categories}/categorizer
  versioned: true
  metadata: {kedro-viz: {layer: screening}}

final_categories:
  type: beacon.datasets.TableDataset
  filepath: data/07_model_output/${_categories}/final_categories.parquet
  versioned: true
  metadata: {kedro-viz: {layer: screening}}

category_submission:
  type: beacon.datasets.TextDataset
  filepath: data/08_reporting/${_categories}/category_submission.tsv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

category_results:
  type: beacon.datasets.JsonDataset
  filepath: data/08_reporting/${_categories}/category_results.json
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

category_tables:
  type: beacon.datasets.TextDirectoryDataset
  filepath: data/08_reporting/${_categories}/category_tables
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

category_report:
  type: beacon.datasets.TextDataset
  filepath: data/08_reporting/${_categories}/category_report.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
