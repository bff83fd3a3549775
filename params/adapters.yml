# Chai and Strube's variants and the positive control on a fine-tuned encoder, on the official split.
# These runs are published too, so nothing trains:
#   ctlib book centering_in_a_resolver -f params/adapters.yml
centering_in_a_resolver:
  folds: false
  seeds: [0]
  tried: []
  training:
    {hidden: 64, average: 0.99, epochs: 4, adapters: 16, trained_layers: 8, encoder_learning_rate: 0.0007}
  controls: [gold-overlap]
  their_model: false
  second_pass: false
