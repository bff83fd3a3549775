# Each claim of the published book, by chapter: for each measure, its verdict and each
# condition's "value low high", to the digits that the book prints.
centering_in_a_resolver:
  "11a":
    "":
      verdict: holds
      estimates:
        - 3.78 3.37 4.20  # All clusters: s2e+se − s2e > 0
  "11b":
    "":
      verdict: undecided
      estimates:
        - -0.18 -0.49 0.12  # All clusters: s2e+se_ct − s2e+se > 0
  "11c":
    "":
      verdict: undecided
      estimates:
        - -0.08 -0.37 0.20  # All clusters: their model − s2e+se > 0
  "12a":
    "":
      verdict: undecided
      estimates:
        - -0.08 -0.38 0.22  # Clusters with a pronoun: s2e+se_ct − s2e+se > 0
  "12b":
    "":
      verdict: undecided
      estimates:
        - 0.47 -0.32 1.26  # GAP: s2e+se_ct − s2e+se < 0.5
  "13":
    "":
      verdict: undecided
      estimates:
        - -0.33 -0.86 0.20  # Formal − informal genres: s2e+se_ct − s2e+se > 0
  "14":
    "":
      verdict: undecided
      estimates:
        - -0.027 -0.073 0.018  # Slope on spread: s2e+se_ct − s2e+se > 0
embeddings:
  "5":
    paper:
      verdict: holds
      estimates:
        - 0.032 0.011 0.053  # r: contextual − static > 0
        - 0.048 0.022 0.074  # r: contextual − one-hot > 0
    calibrated:
      verdict: holds
      estimates:
        - 0.216 0.099 0.332  # r: contextual − static > 0
        - 0.427 0.207 0.647  # r: contextual − one-hot > 0
  "6a":
    paper:
      verdict: holds
      estimates:
        - 0.14 0.03 0.25  # Share by epoch 2: contextual − static > 0
        - 0.10 0.01 0.18  # Share by epoch 2: contextual − one-hot > 0
    calibrated:
      verdict: undecided
      estimates:
        - 0.01 -0.49 0.51  # Share by epoch 2: contextual − static > 0
        - -0.47 -1.09 0.16  # Share by epoch 2: contextual − one-hot > 0
  "6b":
    paper:
      verdict: undecided
      estimates:
        - -1.4 -4.6 1.9  # At epoch 1: one-hot − static > 0
    calibrated:
      verdict: undecided
      estimates:
        - -2.0 -4.3 0.4  # At epoch 1: one-hot − static > 0
  "7":
    paper:
      verdict: fails
      estimates:
        - 1.6 -0.7 4.0  # Slope: contextual − static < 0
        - 2.5 0.6 4.3  # Slope: contextual − one-hot < 0
    calibrated:
      verdict: fails
      estimates:
        - 4.6 1.7 7.5  # Slope: contextual − static < 0
        - 2.3 -0.6 5.2  # Slope: contextual − one-hot < 0
  "8":
    paper:
      verdict: undecided
      estimates:
        - -0.013 -0.182 0.157  # MI: contextual − static < 0
        - 0.131 -0.030 0.292  # MI: contextual − one-hot < 0
    calibrated:
      verdict: undecided
      estimates:
        - 0.065 -0.049 0.179  # MI: contextual − static < 0
        - 0.057 -0.058 0.173  # MI: contextual − one-hot < 0
recency:
  "9":
    paper:
      verdict: fails
      estimates:
        - -0.035 -0.071 0.001  # Gain in r > 0
        - -0.214 -0.356 -0.073  # Gain in MI > 0
    calibrated:
      verdict: undecided
      estimates:
        - 0.001 -0.057 0.060  # Gain in r > 0
        - -0.060 -0.197 0.076  # Gain in MI > 0
  "10":
    "":
      verdict: holds
      estimates:
        - 8.8 0.8 16.7  # Causal − list or contrast > 0
scaling:
  "3":
    paper:
      verdict: holds
      estimates:
        - 0.921 0.908 0.934  # r > 0
        - 0.941 0.818 1.065  # MI − MI of shuffled pairs > 0
    calibrated:
      verdict: holds
      estimates:
        - 0.829 0.776 0.881  # r > 0
        - 0.573 0.441 0.705  # MI − MI of shuffled pairs > 0
  "4a":
    paper:
      verdict: undecided
      estimates:
        - -0.063 -0.154 0.029  # Slope above 50 − slope below < 0
    calibrated:
      verdict: fails
      estimates:
        - 0.129 0.047 0.211  # Slope above 50 − slope below < 0
  "4b":
    paper:
      verdict: fails
      estimates:
        - 0.291 0.216 0.366  # Slope above 50 − ¼ slope below < 0
    calibrated:
      verdict: fails
      estimates:
        - 0.230 0.154 0.307  # Slope above 50 − ¼ slope below < 0
strong_vs_weak:
  "1":
    paper:
      verdict: holds
      estimates:
        - 82.8 81.9 83.7  # Gold ¬NOCB > 50
        - 81.9 80.9 83.0  # Gold KP > 50
        - 78.3 77.1 79.4  # Gold Cheap > 50
        - 69.9 68.0 71.7  # Gold Coherence > 50
        - 79.9 78.7 81.2  # Gold Salience > 50
        - 75.2 73.5 76.9  # Gold Transition > 50
    calibrated:
      verdict: holds
      estimates:
        - 75.0 73.5 76.6  # Gold ¬NOCB > 50
        - 74.7 72.8 76.5  # Gold KP > 50
        - 68.8 67.2 70.4  # Gold Cheap > 50
        - 61.8 60.0 63.6  # Gold Coherence > 50
        - 71.7 69.9 73.6  # Gold Salience > 50
        - 68.2 66.0 70.4  # Gold Transition > 50
  "2a":
    paper:
      verdict: holds
      estimates:
        - -0.9 -1.7 0.0  # Grammatical, cluster-only: strong − gold < 2
        - 0.1 -0.7 0.9  # Grammatical, include-singleton: strong − gold < 2
        - -0.8 -1.7 0.0  # Semantic, cluster-only: strong − gold < 2
        - 0.0 -0.7 0.8  # Semantic, include-singleton: strong − gold < 2
    calibrated:
      verdict: holds
      estimates:
        - -12.7 -16.3 -9.2  # Grammatical, cluster-only: strong − gold < 2
        - -9.2 -12.5 -5.9  # Grammatical, include-singleton: strong − gold < 2
        - -12.4 -15.4 -9.4  # Semantic, cluster-only: strong − gold < 2
        - -8.8 -11.3 -6.3  # Semantic, include-singleton: strong − gold < 2
  "2b":
    paper:
      verdict: holds
      estimates:
        - 16.1 14.3 17.9  # Grammatical, cluster-only: strong − weak > 5
        - 14.7 12.9 16.6  # Grammatical, include-singleton: strong − weak > 5
        - 16.2 14.4 18.0  # Semantic, cluster-only: strong − weak > 5
        - 14.8 13.0 16.6  # Semantic, include-singleton: strong − weak > 5
    calibrated:
      verdict: undecided
      estimates:
        - 7.7 4.3 11.2  # Grammatical, cluster-only: strong − weak > 5
        - 8.4 5.2 11.7  # Grammatical, include-singleton: strong − weak > 5
        - 8.1 4.6 11.5  # Semantic, cluster-only: strong − weak > 5
        - 8.9 6.0 11.7  # Semantic, include-singleton: strong − weak > 5
which_centering:
  "P1a":
    "":
      verdict: holds
      estimates:
        - 57.2 55.4 59.1  # With a Cb, direct > 50
        - 60.1 58.3 61.9  # With a Cb, indirect > 50
  "P1b":
    "":
      verdict: fails
      estimates:
        - 31.1 29.6 32.6  # With a Cb, direct > 50
        - 33.5 32.0 34.9  # With a Cb, indirect > 50
  "P2":
    "":
      verdict: holds
      estimates:
        - 5.5 4.4 6.5  # Grammatical − random > 0
        - 2.9 1.8 3.9  # Linear − random > 0
  "P3":
    "":
      verdict: holds
      estimates:
        - 20.9 17.7 24.1  # Continue − retain > 0
        - 13.1 11.5 14.8  # Retain − smooth shift > 0
        - 2.4 1.1 3.6  # Smooth shift − rough shift > 0
  "P4a":
    "":
      verdict: holds
      estimates:
        - 2.9 0.7 5.1  # Best − usual > 0
  "P4b":
    "":
      verdict: holds
      estimates:
        - 3.6 1.3 6.0  # Best − random > 0
pronouns:
  "P5":
    "":
      verdict: holds
      estimates:
        - 2.92 2.56 3.33  # The subject's odds ratio > 1
  "P6a":
    "":
      verdict: undecided
      estimates:
        - 0.98 0.85 1.14  # The Cb's odds ratio > 1
  "P6b":
    "":
      verdict: undecided
      estimates:
        - -0.02 -0.05 0.00  # Bits gained in 100 mentions > 0
ratings:
  "P7":
    "":
      verdict: holds
      estimates:
        - 0.27 0.24 0.31  # ρ > 0
  "P8a":
    alone:
      verdict: holds
      estimates:
        - 0.11 0.08 0.15  # ρ > 0
    after length:
      verdict: holds
      estimates:
        - 0.07 0.03 0.10  # ρ > 0
    after grammar:
      verdict: holds
      estimates:
        - 0.04 0.00 0.08  # ρ > 0
  "P8b":
    "":
      verdict: fails
      estimates:
        - -0.16 -0.21 -0.11  # Its ρ less that of length > 0
  "P9a":
    alone:
      verdict: fails
      estimates:
        - 0.18 0.14 0.21  # ρ < 0
    after length:
      verdict: fails
      estimates:
        - 0.15 0.11 0.19  # ρ < 0
  "P9b":
    alone:
      verdict: undecided
      estimates:
        - 0.04 0.00 0.08  # ρ < 0
    after length:
      verdict: undecided
      estimates:
        - -0.02 -0.06 0.02  # ρ < 0
  "P9c":
    alone:
      verdict: undecided
      estimates:
        - 0.03 -0.01 0.07  # ρ < 0
    after length:
      verdict: undecided
      estimates:
        - -0.01 -0.05 0.03  # ρ < 0
