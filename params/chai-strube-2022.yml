# The three resolvers of Chai and Strube (2022), on your own copy of OntoNotes:
#   ctlib book centering_in_a_resolver -f params/chai-strube-2022.yml
# They need a GPU, and have not been run at this size. book/manual/resolvers.md lists what the
# settings cannot express.
corpus: ontonotes  # the folder that holds the CoNLL-2012 files
store: store
device: auto

centering_in_a_resolver:
  seeds: [0]
  controls: []
  transfer: ""
  encoder: &encoder allenai/longformer-large-4096
  heads: 8
  centers: 5
  threshold: 0.8
  own_centers: true
  tried: []
  mechanism: aggregation
  second_pass: false
  training: &training
    layers: [24]
    trained_layers: 24
    window: 4096
    hidden: 3072
    ratio: 0.4
    width: 30
    dropout: 0.3
    epochs: 129
    encoder_learning_rate: 1.0e-5
    learning_rate: 3.0e-4

# The same three runs, for the chapters that compare resolvers.
resolvers:
  s2e: {<<: *training, encoder: *encoder, model: s2e}
  s2e+se: {<<: *training, encoder: *encoder, model: s2e+se}
  s2e+se_ct: {<<: *training, encoder: *encoder, model: s2e+se_ct}
