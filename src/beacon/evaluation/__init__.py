"""Controls, slices and comparisons. It computes numbers and renders nothing."""
