# Really trains, on the bundled sample and with no download. It shows that everything runs:
# the sample is far too small for any finding.
corpus: sample
store: store
window: 5
permutations: 100

strong_vs_weak:
  strong: {embedding: one-hot, epochs: 10}
  weak: {embedding: one-hot, fraction: 0.5, epochs: 1}
