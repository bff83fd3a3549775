# A stronger test of Chai and Strube, on all of OntoGUM. Its runs are not published:
#   ctlib sweep centering_in_a_resolver -f params/live-graph.yml
#   ctlib book centering_in_a_resolver -f params/live-graph.yml
# Set threshold to the live one among those tried that is best on dev.
centering_in_a_resolver:
  folds: true
  seeds: [0, 1, 2]
  mechanism: edges
  own_centers: true
  threshold: 0.4
  tried: [0.2, 0.4, 0.6, 0.8]
  training: {hidden: 64, average: 0.99, epochs: 6}
  controls: [shuffled, distance, gold-transitions, gold-overlap, aggregated-overlap]
  control_seeds: 1
  second_pass: true
