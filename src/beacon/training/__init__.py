"""Encoders, batching, the classifier and the one training loop."""

# An exported network's files. They are defined here so that scoring imports no PyTorch.
GRAPH, GRAPH_INPUT, TOKENIZER = "model.onnx", "ids", "tokenizer.json"
GRAPH_WEIGHTS = "beacon_graph.weights"  # onnx rejects a name that exists in the working directory
