# The published study. These repeat the notebooks' defaults: copy this file to make your own.
# A top-level key goes to every chapter that declares it. A key named after a chapter holds
# that chapter's own parameters.
corpus: ontogum
store: store
device: auto
window: 10
permutations: 1000
seed: 0

strong_vs_weak:
  strong: {}
  weak: {fraction: 0.05, epochs: 2}
