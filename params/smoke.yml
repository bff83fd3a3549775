# Really trains, on the bundled sample and with no download. It shows that everything runs:
# the sample is far too small for any finding.
corpus: sample
store: store
window: 5
permutations: 100
calibrate: true

embeddings:
  one-hot: {hidden: 32, ffnn: 32, learning_rate: 0.01}
fractions: [0.5, 1.0]
seeds: [0, 1]
epochs: 4
resolvers:
  s2e: {model: s2e, embedding: one-hot, hidden: 32, ffnn: 32, epochs: 2}

strong_vs_weak: &pair
  strong: {embedding: one-hot, epochs: 10}
  weak: {embedding: one-hot, fraction: 0.5, epochs: 1}

centering_in_a_resolver:
  training: {embedding: one-hot, hidden: 16, learning_rate: 0.01, epochs: 2}
  tried: [0.2]
  gap: false
  transfer: sample

what_it_measures:
  resolver: {embedding: one-hot, epochs: 10}

baselines:
  resolver: {embedding: one-hot, epochs: 10}
  language_model: ""

calibration: &readers
  strong: {embedding: one-hot, epochs: 10}
  nearsighted: {embedding: one-hot, hidden: 32, ffnn: 32, antecedents: 2, epochs: 2}
  reach: 12

which_centering: {treebank: sample}

choices:
  <<: [*pair, *readers]
  windows: []
  reread_strong: true
