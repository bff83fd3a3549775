# Chai and Strube's graph through their own aggregation, on the official split, with centers that
# share the sentences' projection. These runs are published too, so nothing trains:
#   ctlib book centering_in_a_resolver -f params/aggregation.yml
centering_in_a_resolver:
  folds: false
  mechanism: aggregation
  own_centers: false
  threshold: 0.8
  tried: []
  second_pass: false
  training: {average: 0.995, epochs: 10}
  controls: [shuffled, query, both, gold-transitions, gold-overlap]
  control_seeds: 3
